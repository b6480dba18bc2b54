// @ts-check
// Which elements are controls, and of what kind.

/** @param {string} list */
function setOf(list) {
  return new Set(list.split(' '));
}

const CONTROL_ROLES = setOf('button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option ' +
  'treeitem textbox searchbox combobox listbox slider spinbutton');

/** Roles that take their name from their content. */
const NAMED_BY_CONTENT = setOf('button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option ' +
  'treeitem gridcell row columnheader');

/** Roles that are controls only when the page makes them so. */
const CELL_ROLES = setOf('gridcell row columnheader');

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button',
  checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox',
};

/** Inputs whose value is picked, not typed. */
const PICKED_INPUTS = setOf('date time datetime-local month week range color');

const CONTROL_SELECTOR = 'a[href],button,input,select,textarea,summary,[contenteditable],[role],[tabindex],[onclick]';

/** @type {(el: Element) => string} */
const ariaRole = (el) => el.getAttribute('role')?.trim().split(' ', 1)[0].toLowerCase() ?? '';

/** @type {(el: Element) => boolean} */
const isToggle = (el) => el instanceof HTMLInputElement && (el.type === 'checkbox' || el.type === 'radio');

/** @type {(el: Element) => boolean} */
const isFileInput = (el) => el instanceof HTMLInputElement && el.type === 'file';

/** @type {(el: Element) => boolean} */
const isField = (el) => el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement;

/** @type {(el: Element) => boolean} */
const isDropDown = (el) => el instanceof HTMLSelectElement && !el.multiple && el.size <= 1;

/** @type {(el: Element) => boolean} */
const isEditor = (el) =>
  el instanceof HTMLElement && el.isContentEditable && el !== document.documentElement &&
  (el === document.body || !el.parentElement?.isContentEditable);

/**
 * Whether Fill can give an element a value directly.
 * @param {Element} el
 */
function takesText(el) {
  if (el instanceof HTMLInputElement) return !['button', 'checkbox', 'radio'].includes(INPUT_ROLES[el.type]);
  return el instanceof HTMLTextAreaElement || isEditor(el);
}

/**
 * The role of an element that says that it is a control, or else ''.
 * @param {Element} el
 */
function controlRole(el) {
  const role = ariaRole(el);
  if (CONTROL_ROLES.has(role)) return role;
  if (el instanceof HTMLInputElement) {
    if (el.type === 'hidden') return '';
    return el.list && !PICKED_INPUTS.has(el.type) ? 'combobox' : INPUT_ROLES[el.type] ?? 'textbox';
  }
  switch (el.localName) {
    case 'a': return el.hasAttribute('href') || el.hasAttribute('xlink:href') ? 'link' : '';
    case 'button': case 'summary': return 'button';
    case 'select': return isDropDown(el) ? 'combobox' : 'listbox';
    case 'option': return 'option';
    case 'textarea': return 'textbox';
  }
  return (el.hasAttribute('contenteditable') || el === document.body) && isEditor(el) ? 'textbox' : '';
}

const DRAG_CURSORS = /^(grab|grabbing|move|(ew|ns|col|row)-resize)$/;

/** @type {(el: Element) => boolean} */
const isDraggable = (el) => attr(el, 'draggable') === 'true' || DRAG_CURSORS.test(styleOf(el).cursor);

/**
 * Why an element with no control's role may be one all the same, or else ''.
 * 'look' and 'listener' are the page's own signs; 'focus' and 'hover' are weak.
 * @param {Element} el
 * @param {string} outerCursor the cursor of its parent, which it would inherit
 */
function clickSign(el, outerCursor) {
  if (el === document.body || el === document.documentElement) return '';
  const cursor = styleOf(el).cursor;
  if (el instanceof HTMLLabelElement && (el.control || (cursor !== 'pointer' && el.hasAttribute('id')))) return '';
  if (cursor !== outerCursor && (cursor === 'pointer' || DRAG_CURSORS.test(cursor))) return 'look';
  if (attr(el, 'draggable') === 'true') return 'look';
  if (listens(el, 'click') || listens(el, 'press')) return 'listener';
  if (el.matches('[tabindex]:not([tabindex^="-"]),[aria-haspopup],[aria-expanded],[role=gridcell]:is([tabindex],[aria-selected])')) return 'focus';
  return listens(el, 'hover') ? 'hover' : '';
}

/**
 * Whether a clickable element is a list that handles clicks for its entries.
 * @param {Element} el
 */
function handlesEntries(el) {
  const entries = childrenOf(el).filter((node) => node instanceof Element);
  if (entries.length === 0) return false;
  if (entries.every((entry) => entry.matches('li,tr,tbody,thead'))) return true;
  if (el.localName === 'tr') return styleOf(el).cursor !== 'pointer';
  /** @type {(entry: Element) => string} */
  const kind = (entry) => `${entry.localName}.${entry.classList[0] ?? ''}`;
  const enough = entries[0].classList.length || styleOf(el).cursor !== 'pointer' ? 3 : 5;
  return entries.length >= enough && entries.every((entry) => kind(entry) === kind(entries[0]) && fold(entry.textContent));
}

/** @type {(el: Element) => boolean} */
const isDisabled = (el) => el.matches(':disabled') || el.closest('[aria-disabled=true]') !== null;

/** @type {(el: Element) => boolean} */
const isReadOnly = (el) => (isField(el) && el.hasAttribute('readonly')) || attr(el, 'aria-readonly') === 'true';

const HEADINGS = setOf('h1 h2 h3 h4 h5 h6');

/**
 * The level of a heading, or else zero.
 * @param {Element} el
 */
function headingLevel(el) {
  if (HEADINGS.has(el.localName)) return Number(el.localName[1]);
  return ariaRole(el) === 'heading' ? Math.min(Math.max(parseInt(attr(el, 'aria-level')) || 2, 1), 6) : 0;
}

const ALERT_SELECTOR = '[role=alert],[aria-live=assertive]';

/**
 * Whether an element shows an alert or a field's error.
 * @param {Element} el
 */
function isAlert(el) {
  if (el.matches(ALERT_SELECTOR)) return true;
  return /error|invalid/i.test(attr(el, 'class')) && /\b(errors?|invalid)\b/.test(classWords(el)) &&
    !el.querySelector('input,select,textarea,h1,p + p') && !el.closest('label,pre,code');
}
