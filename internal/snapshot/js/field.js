// @ts-check
// Helps real keys give a field its value.

/**
 * The element that takes a value for a target, which may be a label or a wrapper.
 * @param {Element} el
 */
function fieldOf(el) {
  if (isField(el) || takesText(el) || ariaRole(el) === 'slider') return el;
  if (el instanceof HTMLLabelElement && el.control) return el.control;
  const inner = [...descendants(el)].filter((part) => (takesText(part) || isDropDown(part)) && isDrawn(part) && !isKeptForForms(part));
  return inner.length === 1 ? inner[0] : el;
}

/**
 * Whether a field is the unseen one that a widget keeps beside the one that people use.
 * @type {(el: Element) => boolean}
 */
const isKeptForForms = (el) => isField(el) && el.matches('[aria-hidden=true],[hidden]') && styleOf(el).opacity === '0' && !isFileInput(el);

/**
 * How an element gets a value.
 * @param {Element} el
 */
function fieldKind(el) {
  if (el instanceof HTMLSelectElement) return isDropDown(el) ? 'dropdown' : 'list';
  if (el instanceof HTMLInputElement && PICKED_INPUTS.has(el.type)) return el.type;
  if (takesText(el)) return 'text';
  if (ariaRole(el) === 'slider') return 'slider';
  if (/^(menuitem)?(checkbox|switch)$/.test(controlRole(el))) return 'checkbox';
  if (/^(menuitem)?radio$/.test(controlRole(el))) return 'radio';
  // These may open an editor when they are clicked or typed on.
  return /^(textbox|searchbox|combobox|spinbutton|)$/.test(controlRole(el)) && !isField(el) ? 'opener' : 'none';
}

/**
 * The text being typed: the fields that have had some, and the value they held.
 * @type {{fields: Element[], before: string} | undefined}
 */
let entry;

/** Which of a field's own key and input events the page is not to get. @type {RegExp | undefined} */
let muted;

/**
 * Puts a field where the next key must find it. That is done as the key comes,
 * since a framework would undo it at its next render.
 * @type {((event: Event) => void) | undefined}
 */
let staging;

/**
 * Selects what the focused field holds, so that typing replaces it.
 * @param {Element} el the field that was clicked
 * @param {number} length of the text to come
 */
function beginEntry(el, length) {
  // A click may have passed the focus to a field that opened over this one.
  let field = focusedElement();
  if ((!field || !takesText(field)) && el instanceof HTMLElement) el.focus({ preventScroll: true });
  field = focusedElement();
  if (!field || (!takesText(field) && (field !== el || !/^(textbox|searchbox|spinbutton|gridcell)$/.test(ariaRole(el))))) {
    return refuse('invalid', 'does not take text');
  }
  if (field !== el && takesText(el) && !isTwin(el, field) && probe(el, portsOf(el)).point && el instanceof HTMLElement) {
    el.focus({ preventScroll: true });
    field = focusedElement() ?? el;
  }
  entry = { fields: [field], before: rawValue(field) };
  secretFields.delete(field);
  selectAll(field);
  const boxes = field instanceof HTMLInputElement && (field.maxLength > 0 ? field.maxLength < length : isSmall(field));
  return { paced: boxes, multiline: !(field instanceof HTMLInputElement), empty: entry.before === '' };
}

/** @param {Element} field */
function selectAll(field) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else if (isEditor(field)) getSelection()?.selectAllChildren(field);
}

/** @type {(el: Element) => boolean} */
const isSmall = (el) => el.getBoundingClientRect().width < 100 && el.getBoundingClientRect().width > 15;

/**
 * Whether two fields are boxes of one code or number.
 * @type {(a: Element, b: Element) => boolean}
 */
const isTwin = (a, b) => isSmall(a) && isSmall(b) && lineage(a).slice(1, 4).some((up) => holds(up, b));

/**
 * Lets the page pass the focus on from a box that is full, and takes it back
 * from anything else that seizes it between two keys.
 * @param {Element[]} fields
 */
function keepFocus(fields) {
  const last = /** @type {HTMLElement} */ (fields.at(-1)), now = focusedElement();
  if (now === last || !now) return;
  const full = last instanceof HTMLInputElement && last.maxLength > 0 && last.value.length >= last.maxLength;
  if (!(takesText(now) && (full || !takesText(last) || !isDrawn(last) || isTwin(last, now)))) return last.focus({ preventScroll: true });
  fields.push(now);
  if (takesText(last) && last.isConnected) selectAll(now);
}

/** @param {Event} event */
function guardKeys(event) {
  if (!event.isTrusted) return;
  staging?.(event);
  if (muted?.test(event.type)) return event.stopImmediatePropagation();
  if (entry && /^key(down|press)$/.test(event.type)) {
    memo.clear();
    keepFocus(entry.fields);
  }
  trackSecret(event);
}

/** What the fields that were typed into hold now, or null if they are gone. */
function enteredText() {
  const fields = lastEntry?.fields.filter((field) => field.isConnected && field.checkVisibility()) ?? [];
  if (!lastEntry || fields.length === 0) return null;
  return {
    before: lastEntry.before,
    value: fields.map((field) => (takesText(field) ? rawValue(field) : rawValue(field) || fold(field.textContent))).join(''),
    concealed: fields.some(isPassword),
    // A terminal or a code editor takes its keys through a field that nobody sees.
    relays: fields.every((field) => !field.checkVisibility({ opacityProperty: true }) || !hasArea(field.getBoundingClientRect(), 3)),
  };
}

/** @type {typeof entry} */
let lastEntry;

function endEntry() {
  lastEntry = entry ?? lastEntry;
  entry = muted = staging = undefined;
}

/**
 * Stages a value for a picked input, which a step away and a step back with real
 * keys then announce. Typing it instead would depend on the locale, and
 * show the page each half-made value.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
function stageValue(input, value) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value;
  const outside = trial.validity.rangeUnderflow || trial.validity.rangeOverflow ||
    (input.type === 'range' && Math.abs(Number(trial.value) - Number(value)) > 1e-9);
  if (outside) return refuse('invalid', 'does not allow that value');
  if (value && !trial.value) return refuse('invalid', 'cannot read that value');
  input.focus({ preventScroll: true });
  const wanted = trial.value;
  let next = wanted;
  staging = ({ type }) => {
    if (type === 'keydown' && next && input.value !== next) input.value = next;
    if (type === 'keyup') next = input.value;
  };
  trial.value = '1e99';
  return { value: wanted, highest: input.type === 'range' && trial.value === wanted };
}

/**
 * Sets a value that no key can give: a colour, no date at all, or an option with no label.
 * @param {HTMLInputElement | HTMLSelectElement} input
 * @param {string} value
 */
function assignValue(input, value) {
  staging = undefined;
  input.value = value;
  input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  input.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * The file input that belongs to a target: itself, its label's, or the one inside it.
 * @param {Element} el
 */
function fileInputOf(el) {
  const candidates = [el, el instanceof HTMLLabelElement ? el.control : null, ...descendants(el)];
  const inputs = [...new Set(candidates)].filter((candidate) => candidate && isFileInput(candidate));
  return inputs.length === 1 ? inputs[0] : null;
}
