// @ts-check
// What the snapshot says about one control.

/** Stands for a password, whatever its length. */
const CONCEALED = '••••';

/**
 * The value of a field as it is, secret or not.
 * @param {Element} el
 */
function rawValue(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(', ');
  if (el instanceof HTMLInputElement && el.files) return [...el.files].map((file) => file.name).join(', ');
  if (!takesText(el)) return attr(el, 'aria-valuetext') || attr(el, 'aria-valuenow');
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
  return /** @type {HTMLElement} */ (el).innerText.replace(/\n+/g, '\n').trim();
}

/**
 * The value of a field as an agent may see it.
 * @param {Element} el
 */
function valueOf(el) {
  const value = rawValue(el);
  return value && (secretIn(el) ?? (isPassword(el) ? CONCEALED : value));
}

/** @type {(el: Element) => boolean} */
const isPassword = (el) => el instanceof HTMLInputElement && el.type === 'password';

/** @type {(el: Element) => string[]} */
function statesOf(el) {
  const cell = el.parentElement?.matches('[role=gridcell]') ? el.parentElement : el;
  const checked = el instanceof HTMLInputElement && isToggle(el) ? (el.indeterminate ? 'mixed' : String(el.checked)) : attr(el, 'aria-checked');
  const details = el.localName === 'summary' && el.parentElement instanceof HTMLDetailsElement ? el.parentElement : null;
  const expanded = details ? String(details.open) : attr(el, 'aria-expanded');
  /** @type {Record<string, boolean>} */
  const has = {
    checked: checked === 'true',
    unchecked: checked === 'false',
    mixed: checked === 'mixed',
    pressed: attr(el, 'aria-pressed') === 'true',
    selected: el instanceof HTMLOptionElement ? el.selected : (attr(el, 'aria-selected') || attr(cell, 'aria-selected')) === 'true',
    current: !['', 'false'].includes(attr(el, 'aria-current')),
    expanded: expanded === 'true',
    collapsed: expanded === 'false',
    multiple: el.hasAttribute('multiple') || attr(el, 'aria-multiselectable') === 'true',
    multiline: el instanceof HTMLTextAreaElement || attr(el, 'aria-multiline') === 'true',
    disabled: isDisabled(el),
    readonly: isReadOnly(el),
    required: el.hasAttribute('required') || attr(el, 'aria-required') === 'true',
    invalid: attr(el, 'aria-invalid') === 'true' || (isField(el) && el.matches(':user-invalid')),
    draggable: !isField(el) && isDraggable(el),
    'double-click': takesDoubleClick(el),
    // A button keeps the focus after a click, which is no news to anyone.
    focused: el.matches(':focus-visible'),
  };
  const states = Object.keys(has).filter((state) => has[state]);
  const sorted = attr(el.closest('[aria-sort]') ?? el, 'aria-sort');
  if (sorted === 'ascending' || sorted === 'descending') states.push(sorted);
  return isField(el) ? states : states.concat(apparentStates(el, states));
}

/**
 * States that a page shows through styles alone, as far as plain words in the
 * element's classes tell. They are hints, and never make an action fail.
 * @type {(el: Element, known: string[]) => string[]}
 */
function apparentStates(el, known) {
  const wrapper = el.parentElement?.matches('li,td') && el.parentElement.childElementCount === 1 ? el.parentElement : null;
  const classes = `${attr(el, 'class')} ${wrapper ? attr(wrapper, 'class') : ''}`.match(/\S+/g) ?? /** @type {string[]} */ ([]);
  /** @type {(word: RegExp) => string[]} */
  const saying = (word) => classes.filter((name) => word.test(name) && !/[:[]|(^|[-_])(not?|non|un)[-_]/.test(name));
  // "x-active" may as well be a style for the moment of a press, unless it modifies a class x.
  const selected = saying(/((^|[-_])(selected|checked|chosen)|Selected)$/).length > 0 ||
    saying(/(^|[-_])active$/).some((name) => /^(is-|.*(--|__))?active$/.test(name) || classes.includes(name.slice(0, -'-active'.length)));
  const states = [];
  if (selected && !known.includes('current') && !el.matches('[aria-selected],[aria-checked],[aria-pressed],[aria-expanded]')) states.push('looks-selected');
  if (!known.includes('disabled') && (saying(/(^|[-_])(disabled|unavailable)$/).length || styleOf(el).cursor === 'not-allowed')) states.push('looks-disabled');
  return states;
}

/**
 * The actions that fit a control.
 * @type {(el: Element, role: string) => string[]}
 */
function abilitiesOf(el, role) {
  if (isDisabled(el)) return [];
  if (isFileInput(el)) return ['upload'];
  if (el instanceof HTMLSelectElement || role === 'listbox') return ['select'];
  if (role === 'slider') return ['fill', 'drag'];
  const can = ['click'];
  if ((takesText(el) || /^(textbox|searchbox|spinbutton)$/.test(role)) && !isReadOnly(el)) can.push('fill');
  if (role === 'combobox' || attr(el, 'aria-haspopup') === 'listbox') can.push('select');
  if (!isField(el) && (listens(el, 'hover') || opensMenu(el))) can.push('hover');
  if (isDraggable(el) || (role === 'clickable' && [el, el.parentElement].some((part) => part && listens(part, 'press')))) can.push('drag');
  if (listens(el, 'drop')) can.push('upload');
  return can;
}

/**
 * Describes a control.
 * @param {Element} el
 * @param {string} role
 * @param {string} face the text that is drawn in it
 * @returns {Control}
 */
function describe(el, role, face) {
  /** @type {Control} */
  const control = { id: idOf(el), role, name: accessibleName(el, role), states: statesOf(el), can: abilitiesOf(el, role) };
  if (role === 'clickable') control.name = givenName(el, new Set([el])) || face || control.name;
  // A symbol from a style sheet is an icon, whose author may have named it better.
  if (/^[^\p{L}\d]+$/u.test(control.name) && !fold(el.textContent) && ICON_WORDS.test(iconName(el))) control.name = face = '';
  // A widget that is named by its own value says nothing of what it is for.
  if (role === 'combobox' && control.name && face.includes(control.name)) control.name = replacedName(el, face) || control.name;
  if (!control.name) Object.assign(control, { unnamed: true, name: (NAMED_BY_CONTENT.has(role) && face) || guessName(el, face) });
  control.value = valueOf(el) || undefined;
  if (!isField(el)) control.look = lookOf(el);
  if (face !== control.name) control.face = face || undefined;
  if (el instanceof HTMLAnchorElement && el.href) control.href = el.href;
  if (/^\d/.test(face)) control.date = statedDate(el);
  if (control.states.includes('invalid')) control.error = errorOf(el);
  if (isField(el) || role === 'slider' || role === 'spinbutton') describeField(el, control);
  return control;
}

/** @type {(el: Element, control: Control) => void} */
function describeField(el, control) {
  if (el instanceof HTMLSelectElement) control.options = choices(el).map((option) => option.label);
  if (el instanceof HTMLInputElement) {
    if (el.type === 'file' || (takesText(el) && el.type !== 'text')) control.input = el.type;
    if (el.list) control.options = [...el.list.options].map((option) => option.value);
  }
  if (control.role === 'combobox' && !control.value) control.face = drawnValue(el);
  if (!control.value && placeholderOf(el) !== control.name) control.placeholder = placeholderOf(el);
  const slides = control.input === 'range';
  const min = attr(el, 'min') || attr(el, 'aria-valuemin') || (slides ? '0' : '');
  const max = attr(el, 'max') || attr(el, 'aria-valuemax') || (slides ? '100' : '');
  // The largest safe integer stands for no limit.
  const limits = [min, max].map((limit) => (Math.abs(Number(limit)) >= Number.MAX_SAFE_INTEGER ? '' : limit));
  if (limits.some(Boolean)) control.range = limits.join('..');
}

/**
 * The value that a widget draws over its field, or around one that is no more than a caret.
 * @param {Element} el
 */
function drawnValue(el) {
  if (!(el instanceof HTMLInputElement)) return undefined;
  const box = el.getBoundingClientRect(), hints = referenced(el, 'aria-describedby');
  const wrapper = lineage(el).slice(1, 3).find((up) => fold(up.textContent) && !up.querySelector('label'));
  const parts = [...(wrapper?.children ?? [])].filter((part) => !hints.includes(part) && isDrawn(part) && !floats(part) &&
    (box.width <= 30 || hasArea(intersection(box, part.getBoundingClientRect()), 4)));
  return parts.map((part) => fold(/** @type {HTMLElement} */ (part).innerText)).filter(Boolean).join(', ') || undefined;
}

/** @type {(select: HTMLSelectElement) => HTMLOptionElement[]} */
const choices = (select) => [...select.options].filter((option) => !option.hidden && !option.matches(':disabled'));

/**
 * Why a field is invalid. The browser's own message is in no element.
 * @param {Element} el
 */
function errorOf(el) {
  const messages = referenced(el, el.hasAttribute('aria-errormessage') ? 'aria-errormessage' : 'aria-describedby');
  const shown = fold(messages.filter(isDrawn).map((message) => message.textContent).join(' '));
  // The browser's message may quote the value.
  return shown || (isField(el) && !secretIn(el) ? /** @type {HTMLInputElement} */ (el).validationMessage : '');
}

/**
 * A date in the attributes of a calendar's day, or of its cell.
 * @param {Element} el
 */
function statedDate(el) {
  for (const holder of [el, el.firstElementChild, el.parentElement?.childElementCount === 1 ? el.parentElement : null]) {
    for (const { value } of holder?.attributes ?? []) {
      if (/^\d{4}-\d\d-\d\d$/.test(value)) return value;
    }
  }
  return undefined;
}

/** The months in the page's language, long then short, for reading calendars. */
function monthNames() {
  const lang = attr(document.documentElement, 'lang');
  if (/^(en\b|$)/i.test(lang)) return [];
  try {
    // Some languages inflect a month's name when it stands beside a day.
    return /** @type {Intl.DateTimeFormatOptions[]} */ ([{ month: 'long' }, { month: 'short' }, { month: 'long', day: 'numeric' }])
      .map((options) => new Intl.DateTimeFormat(lang, { ...options, calendar: 'gregory' }))
      .flatMap((format) => Array.from({ length: 12 }, (_, month) =>
        format.formatToParts(new Date(2001, month, 15)).find((part) => part.type === 'month')?.value ?? ''));
  } catch {
    return []; // not a language tag
  }
}

/** @type {(codes: Iterable<number>) => number} */
function hashOf(codes) {
  let hash = 0;
  for (const code of codes) hash = (Math.imul(hash, 31) + code) | 0;
  return hash;
}

/**
 * A hash of an element's classes, without those that come with the pointer or are generated.
 * @param {Element} el
 */
function lookOf(el) {
  if (!el.hasAttribute('class')) return undefined;
  const lasting = attr(el, 'class').split(/\s+/).filter((name) => !/\d|hover|focus|ripple|anim|transition/i.test(name));
  return hashOf(Array.from(lasting.sort().join(''), (letter) => letter.charCodeAt(0))) || undefined;
}

/**
 * A hash of what a canvas shows, or zero if it may not be read.
 * @param {HTMLCanvasElement} canvas
 */
function drawingOf(canvas) {
  const size = 128;
  const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(size, size).getContext('2d', { willReadFrequently: true }));
  try {
    copy.imageSmoothingQuality = 'high';
    copy.drawImage(canvas, 0, 0, size, size);
    return hashOf(new Uint32Array(copy.getImageData(0, 0, size, size).data.buffer));
  } catch {
    return 0;
  }
}
