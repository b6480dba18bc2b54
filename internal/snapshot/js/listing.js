// @ts-check
// Decides, once an element's content has been walked, whether it is listed as a
// control, and which of that content it stands for.

/** The name of an empty element that takes clicks over the whole viewport. */
const BACKDROP = 'backdrop';

/**
 * An element whose content is the walk's items from `start` on.
 * @typedef {{el: Element, box: Box, space: Space, scope: Scope, start: number, room?: Room}} Walked
 */

/**
 * @param {Walk} walk
 * @param {Walked} walked
 * @param {string} role the role that the element has, if that is a control's
 * @param {string} sign why it may be clickable without one
 */
function listControl(walk, walked, role, sign) {
  const { el, scope, room } = walked;
  const drops = listens(el, 'drop') && el !== document.body && !fillsViewport(walked.box);
  if (!role && !sign && !room && !drops && !scope.reveals) return;
  const inner = walk.items.slice(walked.start);
  const nested = inner.filter((item) => item.control);
  const face = faceOf(inner);

  if (role === 'combobox' && nested.some((item) => item.control?.can.includes('fill'))) return;
  if (scope.reveals && !role && nested.length) offerHover(/** @type {Control} */ (nested[0].control));
  if (!role && !room && isClickable(walked, sign, face, nested)) role = CELL_ROLES.has(ariaRole(el)) ? ariaRole(el) : 'clickable';
  if (!role) role = room ? 'pane' : drops ? 'droparea' : '';
  if (!role) return;
  const holder = role === 'pane' || role === 'listbox' || (role === 'droparea' && nested.length > 0);

  const box = shownBox(walked);
  if (!box) return;
  const control = describe(el, role, holder ? '' : face);
  // An entry of the widget's open list shows the value too.
  const replaced = role === 'clickable' && !el.closest('li,[role=listbox]') && replacedName(el, face);
  if (replaced) Object.assign(control, { role: 'combobox', name: replaced, face, can: ['click', 'select'] });
  if (role === 'pane') Object.assign(control, { can: [], states: [], unnamed: undefined, name: givenName(el, new Set()) });
  if (role === 'droparea' && control.unnamed && face) control.name = holder ? inner.find((item) => item.text)?.text ?? '' : face;
  if (role === 'clickable' && control.unnamed && fillsViewport(box)) control.name = BACKDROP;
  if (role === 'treeitem' && nested.length && face) Object.assign(control, { name: face, face: undefined });
  if (room) Object.assign(control, { scroll: room, can: [...control.can, 'scroll'] });
  if ((scope.reveals && !holder) || (role === 'menuitem' && opensMenu(el))) offerHover(control);
  const absorbs = !holder && face.length <= FACE_LENGTH;
  if (!absorbs) control.face = undefined;
  // The text of a long card follows it, so its heading is name enough.
  if (!absorbs && !holder && control.name.length > FACE_LENGTH) control.name = faceOf(inner.filter((item) => item.heading)) || control.name;
  insertControl(walk, walked, control, box, absorbs);
}

/**
 * Whether an element with no control's role is worth listing as one.
 * @type {(walked: Walked, sign: string, face: string, nested: Item[]) => boolean}
 */
function isClickable({ el, box, scope }, sign, face, nested) {
  if (el === document.body || (scope.entries && nested.length)) return false;
  // The box or the words in a toggle's label are the toggle, which is listed.
  const label = el.closest('label'), labelled = label && (label.control ?? label.previousElementSibling);
  if (sign === 'look' && labelled && isToggle(labelled) && !listens(el, 'click') && surfacesOf(labelled).length) return false;
  if (nested.length === 0) {
    if (sign === 'look' || (sign === 'listener' && el.localName === 'canvas')) return true;
    if (fillsViewport(box)) return sign === 'listener' && !face && floats(el);
    if (sign === 'listener' || sign === 'entry') return face.length <= 3 * FACE_LENGTH;
    return (sign !== '' || scope.reveals) && face.length <= FACE_LENGTH && !el.matches('[role=tabpanel],[role=region],pre,main');
  }
  // A wrapper adds nothing to the controls in it, unless it has text of its own.
  if (!face || nested.some((item) => /^(textbox|searchbox|combobox)$/.test(item.control?.role ?? '') || item.control?.name.includes(face))) return false;
  return sign === 'look' || (/^(listener|entry)$/.test(sign) && nested.length <= 4 && box.height <= 120);
}

/** @type {(el: Element) => boolean} */
const opensMenu = (el) => /^(true|menu)$/.test(attr(el, 'aria-haspopup')) && attr(el, 'aria-expanded') !== 'true';

/** @param {Control} control */
function offerHover(control) {
  if (control.can.includes('fill')) return;
  if (!control.can.includes('hover')) control.can.push('hover');
  if (!control.states.includes('hover-for-more')) control.states.push('hover-for-more');
}

/**
 * The text among some items, on one line, or else the name of a picture.
 * @param {Item[]} items
 */
function faceOf(items) {
  let face = '';
  for (const item of items) {
    if (item.text && !item.context && !item.alt) face += (face && item.cells ? ' | ' : item.gap ? ' ' : '') + item.text;
  }
  return fold(face) || (items.find((item) => item.alt)?.alt ?? '');
}

/**
 * The box by which a control is seen, or null when a person could not see it.
 * @type {(walked: Walked) => Box | null}
 */
function shownBox({ el, space, scope }) {
  // A hidden file input is worked without being seen.
  const surface = surfacesOf(el).at(0) ?? (isFileInput(el) ? parentOf(el) : null);
  if (!surface || (scope.unseen && surface === el)) return null;
  const box = surface.getBoundingClientRect();
  if (isKeptForForms(el)) return null;
  return hasArea(intersection(box, space.clip)) || isFileInput(el) ? box : null;
}

/**
 * Puts a control where its content began, followed by that content, less the
 * text if the control's own line has it.
 * @type {(walk: Walk, walked: Walked, control: Control, box: Box, absorbs: boolean) => void}
 */
function insertControl(walk, { el, space, scope, start }, control, box, absorbs) {
  const inner = walk.items.splice(start);
  /** @type {(part: Item) => boolean} */
  const isFace = (part) => {
    const inside = walk.controls.get(part)?.el ?? el;
    const same = isToggle(inside) ? /^(checkbox|switch|radio)$/.test(control.role) && part.control?.role === control.role
      : part.control?.name === control.name && isFaceOf(el, inside);
    return same && walk.controls.delete(part);
  };
  const kept = absorbs ? inner.filter((part) => part.control && !isFace(part)) : inner;
  const first = inner.find((item) => !item.context);
  const item = first ? walk.place({ control }, box, space, scope) : walk.push({ control }, box, space, scope);
  if (first) {
    Object.assign(item, { gap: first.gap, cells: first.cells, join: inner[0].join });
    if (absorbs) item.heading ??= inner.find((part) => part.heading)?.heading;
    if (kept.length) Object.assign(kept[0], { gap: absorbs ? GAP.space : GAP.line, cells: undefined, join: scope.depth });
    if (!absorbs) item.gap = GAP.line;
    walk.items.push(item);
    for (const part of kept) walk.items.push(part);
  }
  walk.controls.set(item, { el, ports: space.ports });
}
