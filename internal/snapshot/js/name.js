// @ts-check
// Accessible names (https://www.w3.org/TR/accname-1.2/), and guesses for
// controls that have none.

const UNREAD = setOf('script style noscript template head title desc defs metadata datalist');

/**
 * The name that the page's author gave, by anything but the element's content.
 * @param {Element} el
 * @param {Set<Element>} visited
 * @param {boolean} [indirect] aria-labelledby has been followed already
 * @returns {string}
 */
function givenName(el, visited, indirect) {
  if (!indirect && el.hasAttribute('aria-labelledby')) {
    const name = fold(referenced(el, 'aria-labelledby').map((label) =>
      label === el ? givenName(el, visited, true) || contentName(el, visited, true) : partName(label, new Set([el]), true, !label.checkVisibility())).join(' '));
    if (name) return name;
  }
  return fold(attr(el, 'aria-label')) || fold(nativeName(el, visited));
}

/** @type {(el: Element, visited: Set<Element>) => string} */
function nativeName(el, visited) {
  if (isField(el) || el.localName === 'button') {
    const name = labelsOf(el).map((label) => partName(label, visited, true, !label.checkVisibility())).join(' ');
    if (fold(name)) return name;
  }
  if (el instanceof HTMLInputElement) {
    if (el.type === 'image') return el.alt || el.value;
    if (el.type === 'submit' || el.type === 'reset') return el.getAttribute('value') ?? (el.type === 'reset' ? 'Reset' : 'Submit');
    return el.type === 'button' ? el.value : '';
  }
  if (el instanceof HTMLOptionElement) return el.label;
  if (el instanceof SVGElement) return el.querySelector(':scope > title')?.textContent ?? '';
  return el.localName === 'img' ? attr(el, 'alt') : '';
}

/**
 * What an element adds to the name of another.
 * @type {(el: Element, visited: Set<Element>, indirect?: boolean, hidden?: boolean) => string}
 */
function partName(el, visited, indirect, hidden) {
  if (visited.has(el)) return '';
  visited.add(el);
  if (takesText(el) || el instanceof HTMLSelectElement) return valueOf(el);
  return givenName(el, visited, indirect) || contentName(el, visited, indirect, hidden) || attr(el, 'title');
}

/** @type {(el: Element, visited: Set<Element>, indirect?: boolean, hidden?: boolean) => string} */
function contentName(el, visited, indirect, hidden) {
  let name = '';
  for (const child of childrenOf(el)) {
    if (child instanceof Text) name += child.data;
    if (!(child instanceof Element) || UNREAD.has(child.localName)) continue;
    const { display, visibility } = styleOf(child);
    if (!hidden && (display === 'none' || visibility !== 'visible' || attr(child, 'aria-hidden') === 'true')) continue;
    const part = partName(child, visited, indirect, hidden);
    const inline = (display === 'inline' || display === 'contents') && !child.matches('br,img,svg,[aria-label]');
    name += inline ? part : ` ${part} `;
  }
  return /\S/.test(name) ? name : name + generatedText(el);
}

/**
 * The text that a style sheet puts in an element.
 * @param {Element} el
 */
function generatedText(el) {
  return ['::before', '::after'].map((pseudo) => /"((?:[^"\\]|\\.)*)"$/.exec(getComputedStyle(el, pseudo).content)?.[1] ?? '')
    .join('').replace(/\\([0-9a-f]+ ?)?/g, '');
}

/** @type {(el: Element, role: string) => string} */
function accessibleName(el, role) {
  const visited = new Set([el]);
  return givenName(el, visited) || (NAMED_BY_CONTENT.has(role) && !isField(el) ? fold(contentName(el, visited)) : '') ||
    fold(attr(el, 'title')) || placeholderOf(el);
}

/** @type {(el: Element) => string} */
const placeholderOf = (el) => fold(attr(el, 'placeholder') || attr(el, 'aria-placeholder'));

/**
 * The best name that there is for a control with no accessible one.
 * @param {Element} el
 * @param {string} face the text that is drawn in it
 */
function guessName(el, face) {
  const root = rootOf(el);
  const host = root instanceof ShadowRoot && controlRole(el) && root.querySelector('a,button,input,select,textarea') === el ? root.host : null;
  const hostName = host ? givenName(host, new Set([host])) || attr(host, 'label') : '';
  if (hostName) return hostName;
  const opener = openerOf(el);
  if (opener) return accessibleName(opener, controlRole(opener));
  const icon = isToggle(el) && !isDrawn(el) ? labelsOf(el).find((label) => isDrawn(label) && label.querySelector('svg,img')) : undefined;
  if (icon) return fold(attr(icon, 'title')) || words(attr(el, 'name') || attr(el, 'id')) || iconName(icon);
  if (isField(el) || /^(checkbox|radio|switch|textbox|combobox|slider|spinbutton|listbox)$/.test(controlRole(el))) {
    return replacedName(el, fold(rawValue(el)) || face) || fold(attr(el, 'data-placeholder')) || cellName(el) || textBeside(el) || face || words(attr(el, 'name') || attr(el, 'id'));
  }
  return iconName(el) || attr(el, 'href') || colourOf(el);
}

/**
 * The name of the unseen select that a widget stands in for. The widget shows the
 * select's value, or else is a field in the element that follows the select.
 * @param {Element} el
 * @param {string} shown its value, or the text on it
 */
function replacedName(el, shown) {
  const selects = cached(memo.selects, rootOf(el), (root) => {
    /** @type {Map<Element | null | undefined, HTMLSelectElement>} */
    const near = new Map();
    for (const select of /** @type {Document} */ (root).querySelectorAll('select')) {
      for (const holder of [select.parentElement?.parentElement, select.parentElement, select.nextElementSibling]) near.set(holder, select);
    }
    return near;
  });
  if (selects.size === 0 || el instanceof HTMLSelectElement || isToggle(el)) return '';
  for (const [depth, holder] of lineage(el).slice(0, 6).entries()) {
    const select = selects.get(holder);
    if (!select) continue;
    const follows = holder === select.nextElementSibling && (isField(el) || ariaRole(el) === 'combobox');
    const mirrors = depth < 3 && shown !== '' && shown === fold(rawValue(select));
    if ((follows || mirrors) && isPutAway(select)) return givenName(select, new Set([select]));
  }
  return '';
}

/** @param {Element} field */
function isPutAway(field) {
  const parent = parentOf(field) ?? field;
  return surfacesOf(field).length === 0 || isScreenReaderOnly(field) ||
    (styleOf(parent).overflow !== 'visible' && !hasArea(parent.getBoundingClientRect(), 1));
}

/**
 * Names a field that is alone in a table's cell by its row and its column.
 * @param {Element} el
 */
function cellName(el) {
  const cell = el.closest('td'), row = cell?.closest('tr'), head = cell?.closest('table')?.rows[0];
  if (!cell || !row || !head || head === row || head.cells.length !== row.cells.length) return '';
  const column = head.cells[cell.cellIndex];
  if (column?.localName !== 'th' || (!isDropDown(el) && fold(cell.innerText))) return '';
  const first = [...row.cells].find((other) => !other.querySelector('select') && fold(other.innerText));
  return [first, column].map((header) => fold(header?.innerText)).filter(Boolean).join(', ');
}

/**
 * The short text that stands where a field's label would.
 * @param {Element} el
 */
function textBeside(el) {
  /** @type {('previousSibling' | 'nextSibling')[]} */
  const sides = /checkbox|radio|switch/.test(controlRole(el)) || isFileInput(el) ? ['nextSibling', 'previousSibling'] : ['previousSibling'];
  for (const from of lineage(el).slice(0, 3)) {
    if (from === document.body) break;
    for (const side of sides) {
      for (let node = from[side]; node; node = node[side]) {
        if (node instanceof Element && !node.checkVisibility()) continue;
        if (node instanceof Element && (isField(node) || controlRole(node) || node.querySelector('input,select,textarea,button'))) break;
        const text = node instanceof HTMLElement ? fold(node.innerText) : node instanceof Text ? fold(node.data) : '';
        if (text.length > 80) break;
        if (/[\p{L}\d]/u.test(text)) return standsAsLabel(node, text, el) ? text : '';
      }
    }
    if ((from.parentElement?.querySelectorAll('input:not([type=hidden]),select,textarea').length ?? 0) > 1) break;
  }
  return '';
}

/**
 * Whether text is on a field's row, or is close above it and no sentence.
 * @type {(node: Node, text: string, el: Element) => boolean}
 */
function standsAsLabel(node, text, el) {
  const range = new Range();
  range.selectNode(node);
  const overlap = intersection(range.getBoundingClientRect(), el.getBoundingClientRect());
  if (!isDrawn(el) || overlap.height > 0) return true;
  return overlap.height > -40 && overlap.width > -300 && text.length <= 40 && !/[.!…]$/.test(text);
}

const ICON_WORDS = new RegExp('\\b(close|dismiss|clear|search|menu|cart|bag|delete|remove|destroy|trash|edit|add|plus|minus|next|' +
  'prev|previous|back|forward|reply|send|share|star|heart|like|settings|user|account|home|help|info|filter|sort|calendar|copy|' +
  'download|upload|play|pause|refresh|save|more|expand|collapse|toggle|up|down|arrow|chevron|handle)\\b.*');

/**
 * Names an icon by what its author called its parts.
 * @param {Element} el
 */
function iconName(el) {
  const parts = [el];
  for (const part of descendants(el)) if (parts.push(part) > 5) break;
  const titled = parts.map((part) => givenName(part, new Set()) || fold(attr(part, 'title') || attr(part, 'data-tooltip'))).find(Boolean);
  if (titled) return titled;
  /** @type {(url: string) => string} */
  const file = (url) => (url.startsWith('data:') ? '' : /([\w-]+)(\.\w+)?(\?.*)?$/.exec(url)?.[1] ?? '');
  const names = parts.flatMap((part) => [
    attr(part, 'data-icon'), attr(part, 'name'), file(attr(part, 'src')),
    part.localName === 'use' ? file(attr(part, 'href') || attr(part, 'xlink:href')) : '',
    attr(part, 'data-testid'), attr(part, 'id'), ...classWords(part).split(','),
  ]).map((name) => words(name).split(' ').filter((word) => /^([a-z]{3,}|up)$/.test(word) && !/^(btn|button|icon|svg)$/.test(word)).join(' '));
  return names.map((name) => ICON_WORDS.exec(name)?.[0]).find(Boolean) ?? [colourOf(el, true), names.find(Boolean)].filter(Boolean).join(' ');
}

/**
 * The colour of a swatch or a shape.
 * @param {Element} el
 * @param {boolean} [ownOnly] only a colour that was set on this one element
 */
function colourOf(el, ownOnly) {
  const own = el instanceof SVGGeometryElement ? attr(el, 'fill') : el instanceof HTMLElement ? el.style.backgroundColor : '';
  const colour = own || (ownOnly ? '' : styleOf(el).backgroundColor.replace('rgba(0, 0, 0, 0)', ''));
  return el instanceof SVGGeometryElement ? fold(`${colour} ${el.localName}`) : colour;
}
