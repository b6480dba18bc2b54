// @ts-check
// Where a click on an element would land, and what would really get it.

/**
 * The innermost element at a point.
 * @param {Point} point
 */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  const seen = new Set([hit]);
  for (let root; hit && (root = shadowOf(hit));) {
    let inner = root.elementFromPoint(x, y);
    // Slotted text answers with a host, though it is drawn inside the root.
    if (inner && !seen.has(inner)) seen.add(inner);
    else inner = root.elementsFromPoint(x, y).find((el) => el.getRootNode() === root) ?? null;
    if (!inner) break;
    hit = inner;
  }
  return hit;
}

/**
 * The elements that a person would click to work a control: itself, its labels,
 * or what is drawn in its stead.
 * @param {Element} el
 * @returns {Element[]}
 */
function surfacesOf(el) {
  const box = el.getBoundingClientRect();
  const own = hasArea(box, 1) && el.checkVisibility({ visibilityProperty: true }) && box.right + scrollX > 0 ? [el] : [];
  if (isToggle(el) || isFileInput(el)) {
    const labels = labelsOf(el).filter(isDrawn);
    return labels.length && isScreenReaderOnly(el, box) ? labels : [...own, ...labels];
  }
  // A slider's thumb may hold a range that only the keyboard works.
  if (el instanceof HTMLInputElement && el.type === 'range' && el.checkVisibility() && isScreenReaderOnly(el, box)) {
    return lineage(el).slice(1, 2).filter(isDrawn);
  }
  if (own.length) {
    const inner = el.childElementCount === 1 && el.matches('li,[role]') ? el.querySelector('a[href],button') : null;
    return inner && isFaceOf(el, inner) && isDrawn(inner) ? [inner] : own;
  }
  if (el instanceof HTMLInputElement && ariaRole(el) === 'combobox' && el.checkVisibility()) {
    return lineage(el).slice(1, 4).filter((up) => hasArea(up.getBoundingClientRect(), 8)).slice(0, 1);
  }
  if (isField(el) || isScreenReaderOnly(el, box)) return [];
  for (const part of descendants(el)) if (isDrawn(part)) return [part];
  return [];
}

/**
 * Whether a click on `hit` works `el`.
 * @type {(el: Element, hit: Element) => boolean}
 */
function reaches(el, hit) {
  if (el === hit) return true;
  const line = lineage(hit);
  if (line.includes(el) || labelsOf(el).some((label) => line.includes(label))) return true;
  if (isWorkedByHost(el, hit)) return true;
  if (!isField(el)) return false;
  // A widget may draw a placeholder or a value over its field, in a snug wrapper.
  const wrapper = lineage(el).slice(1, 4).find((up) => line.includes(up));
  if (!wrapper || line.slice(0, line.indexOf(wrapper)).some((part) => controlRole(part) || isPinned(part))) return false;
  if (wrapper.closest('[role=combobox]')) return true;
  return wrapper.getBoundingClientRect().height <= Math.max(el.getBoundingClientRect().height, 24) * 2;
}

/**
 * Whether a control leaves the pointer to the component that it is the body of.
 * @type {(el: Element, hit: Element) => boolean}
 */
function isWorkedByHost(el, hit) {
  const root = el.parentNode;
  if (!(root instanceof ShadowRoot) || !holds(root.host, hit) || styleOf(el).pointerEvents !== 'none') return false;
  return [...descendants(root.host)].filter(controlRole).length === 1;
}

/**
 * Whether `hit` belongs to a control of its own inside `el` or its label.
 * @type {(el: Element, surface: Element, hit: Element) => boolean}
 */
function diverts(el, surface, hit) {
  if (hit === el || hit === surface) return false;
  const line = lineage(hit);
  return line.slice(0, Math.max(line.indexOf(surface), 0)).some((part) =>
    part !== el && (controlRole(part) || listens(part, 'click')) && !isFaceOf(el, part));
}

/**
 * Whether a control inside another is all that the outer one shows, as the link in a tab is.
 * @type {(outer: Element, inner: Element) => boolean}
 */
const isFaceOf = (outer, inner) => !isField(inner) && fold(inner.textContent) !== '' &&
  fold(inner.textContent) === fold(outer instanceof HTMLElement ? outer.innerText : outer.textContent);

/** Places to try in a box, as shares of its width and height. */
const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.1], [0.95, 0.9]];

/**
 * Looks for a point at which a click works an element. With none, `hit` is what
 * is in the way, or null when the element is out of view.
 * @param {Element} el
 * @param {Box[]} ports
 * @returns {{point?: Point, hit?: Element | null}}
 */
function probe(el, ports) {
  let blocker = null, lastResort;
  for (const surface of surfacesOf(el)) {
    for (const rect of [...surface.getClientRects()].slice(0, 3)) {
      const box = ports.reduce(intersection, rect);
      if (!hasArea(box, 1)) continue;
      for (const [across, down] of SPOTS) {
        const point = { x: box.x + box.width * across, y: box.y + box.height * down };
        const hit = elementAt(point);
        if (!hit) continue;
        if (!reaches(el, hit)) blocker ??= hit;
        else if (diverts(el, surface, hit)) lastResort ??= point;
        else return { point };
      }
    }
  }
  return lastResort ? { point: lastResort } : { hit: blocker };
}

/**
 * The part of a cover that stays in place while the element under it scrolls.
 * @type {(hit: Element, el: Element) => Element | undefined}
 */
const barOver = (hit, el) => lineage(hit).findLast((up) => isPinned(up) && !holds(up, el));

/** @type {(bar: Element) => boolean} */
const isBlanket = (bar) => bar.matches(':modal') || fillsViewport(bar.getBoundingClientRect());

/** Finds the covers of the controls of one walk. */
class CoverFinder {
  /** @type {Map<Element, Cover>} */
  names = new Map();
  /** What lies over the whole viewport, and so over anything scrolled into it. @type {Element | undefined} */
  blanket;

  /**
   * @param {Element} el a control that is in view
   * @param {Box[]} ports
   */
  inView(el, ports) {
    const { hit } = probe(el, ports);
    if (!hit || holds(hit, el)) return undefined;
    const pinned = barOver(hit, el);
    if (pinned) {
      const box = pinned.getBoundingClientRect();
      if (isBlanket(pinned)) this.blanket ??= hit;
      // A click scrolls its target out from under a header.
      else if (isFurniture(pinned, box) && roomOf(scrollerOf(el)).up >= box.bottom - el.getBoundingClientRect().top) return undefined;
    }
    return cached(this.names, hit, () => coverOf(hit, el));
  }

  /** @param {Element} el a control that is out of view, and in no layer */
  outOfView(el) {
    const blanket = this.blanket;
    return blanket && !lineage(el).some(isPinned) ? this.names.get(blanket) : undefined;
  }
}

/**
 * The control at a point, for the record of a click by coordinates.
 * @param {Point} point
 */
function controlAt(point) {
  const line = lineage(elementAt(point));
  for (const [i, el] of line.entries()) {
    if (el instanceof HTMLLabelElement && el.control) return el.control;
    if (controlRole(el) || isFrame(el)) return el;
    if (line.slice(i + 1, i + 4).some(controlRole)) continue;
    if (line[i + 1] && clickSign(el, styleOf(line[i + 1]).cursor) && !fillsViewport(el.getBoundingClientRect())) return el;
  }
  return null;
}

/** @type {(el: Element) => boolean} */
const isFrame = (el) => el.localName === 'iframe' || el.localName === 'frame';
