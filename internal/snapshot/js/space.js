// @ts-check
// Geometry: what is in view, what is cut off, and what scrolls.

/**
 * Where an element's content can be seen. `ports` are the boxes of the scrollers
 * around it, innermost first; nothing outside `clip` can be scrolled into view.
 * @typedef {{ports: Box[], clip: Box, pane: number}} Space
 */

/** @type {Box} */
const EVERYWHERE = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

/** Readers go down a page, so what is above counts as this many times as far. */
const ABOVE = 4;

/** @type {() => Box} */
const viewport = () => ({ x: 0, y: 0, width: innerWidth, height: innerHeight });

/** @type {(box: Box) => Box} */
const rounded = (box) =>
  ({ x: Math.round(box.x), y: Math.round(box.y), width: Math.round(box.width), height: Math.round(box.height) });

/** @type {(box: Box, least?: number) => boolean} */
const hasArea = (box, least = 0) => box.width > least && box.height > least;

/** @type {(a: Box, b: Box) => Box} */
function intersection(a, b) {
  const x = Math.max(a.x, b.x), y = Math.max(a.y, b.y);
  return { x, y, width: Math.min(a.x + a.width, b.x + b.width) - x, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/** @type {(box: Box) => boolean} */
const fillsViewport = (box) => {
  const seen = intersection(box, viewport());
  return seen.width >= innerWidth * 0.9 && seen.height >= innerHeight * 0.9;
};

/**
 * How much scrolling a box is from being in view. Zero means that some of it is.
 * @type {(box: Box, ports: Box[]) => number}
 */
function distance(box, ports) {
  let total = 0;
  let left = box.x, right = left + box.width, top = box.y, bottom = top + box.height;
  for (const port of ports) {
    const portRight = port.x + port.width, portBottom = port.y + port.height;
    total += Math.max(0, top - portBottom + 1, (port.y - bottom + 1) * ABOVE) + Math.max(0, left - portRight + 1, port.x - right + 1);
    left = Math.min(Math.max(left, port.x), portRight - 1);
    right = Math.max(Math.min(right, portRight), port.x + 1);
    top = Math.min(Math.max(top, port.y), portBottom - 1);
    bottom = Math.max(Math.min(bottom, portBottom), port.y + 1);
  }
  return Math.ceil(total);
}

const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** The element whose overflow applies to the viewport instead of to itself. */
const overflowSource = () =>
  styleOf(document.documentElement).overflow === 'visible' && document.body ? document.body : document.documentElement;

/**
 * How far a person could scroll an element, or the page.
 * @param {Element} el
 * @returns {Room}
 */
function roomOf(el) {
  const isPage = el === pageScroller();
  const style = styleOf(isPage ? overflowSource() : el);
  /** @type {(overflow: string, extent: number) => number} */
  const span = (overflow, extent) => {
    const scrolls = overflow === 'auto' || overflow === 'scroll' || (overflow === 'visible' && isPage) ||
      (overflow === 'hidden' && listens(el, 'wheel'));
    return scrolls && extent > 2 ? extent : 0;
  };
  const tall = span(style.overflowY, el.scrollHeight - el.clientHeight);
  const wide = span(style.overflowX, el.scrollWidth - el.clientWidth);
  // Offsets run negative in reversed and right-to-left scrollers.
  const up = tall && Math.round(el.scrollTop + (style.flexDirection === 'column-reverse' && !isPage ? tall : 0));
  const left = wide && Math.round(el.scrollLeft + (style.direction === 'rtl' ? wide : 0));
  /** @type {(pixels: number) => number} */
  const rest = (pixels) => (pixels > 1 ? pixels : 0);
  return { up, down: rest(tall - up), left, right: rest(wide - left) };
}

/** @type {(room: Room) => boolean} */
const hasRoom = (room) => room.up + room.down + room.left + room.right > 0;

/**
 * The space of the document itself.
 * @type {(outerPorts: Box[]) => Space}
 */
function pageSpace(outerPorts) {
  const room = roomOf(pageScroller());
  const clip = { x: -room.left, y: -scrollY, width: room.left + innerWidth + room.right, height: 1e9 };
  return { ports: [viewport(), ...outerPorts], clip, pane: 0 };
}

/**
 * The space inside an element that does not let its content overflow.
 * @type {(el: Element, box: Box, outer: Space, room: Room) => Space}
 */
function innerSpace(el, box, outer, room) {
  const style = styleOf(el);
  const scrolls = hasRoom(room);
  const clip = { ...EVERYWHERE };
  if (style.overflowX !== 'visible' && !room.left && !room.right) Object.assign(clip, { x: box.x, width: box.width });
  if (style.overflowY !== 'visible' && !room.up && !room.down) Object.assign(clip, { y: box.y, height: isShut(el, box) ? 0 : box.height });
  if (scrolls && hasArea(intersection(box, outer.clip))) return { ports: [box, ...outer.ports], clip, pane: idOf(el) };
  return { ...outer, clip: intersection(clip, outer.clip) };
}

/**
 * Whether nothing but its border is left of a collapsed panel.
 * @type {(el: Element, box: Box) => boolean}
 */
const isShut = (el, box) => box.height < 8 && el instanceof HTMLElement && el.clientHeight === 0;

/**
 * Whether an element is where its positioned descendants are measured from, and
 * so can cut them off.
 * @type {(style: CSSStyleDeclaration, position: string) => boolean}
 */
const anchors = (style, position) =>
  (position === 'absolute' && style.position !== 'static') || style.transform !== 'none' || style.filter !== 'none' ||
  style.willChange.includes('transform') || /paint|layout|strict|content/.test(style.contain);

/**
 * Whether an element is there for screen readers only.
 * @param {Element} el
 * @param {Box} box
 */
function isScreenReaderOnly(el, box = el.getBoundingClientRect()) {
  const style = styleOf(el);
  if (box.width <= 1 && box.height <= 1 && box.width + box.height > 0) return style.overflow !== 'visible';
  return style.position === 'absolute' && /^rect\((\d)px, \1px, \1px, \1px\)$/.test(style.clip);
}

/** @type {(el: Element) => boolean} */
const isDrawn = (el) => el.checkVisibility({ visibilityProperty: true }) && hasArea(el.getBoundingClientRect());

/**
 * Where a frame element draws its document.
 * @type {(el: HTMLElement) => Placement}
 */
function placementOf(el) {
  const box = el.getBoundingClientRect(), style = styleOf(el);
  const scale = Math.abs(box.width - el.offsetWidth) > 1 ? box.width / el.offsetWidth : 1;
  return {
    x: box.x + (el.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.y + (el.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/**
 * The pane that scrolls an element or is that element, or else the page.
 * @type {(el: Element) => Element}
 */
const scrollerOf = (el) =>
  lineage(el).find((up) => up !== overflowSource() && hasRoom(roomOf(up))) ?? pageScroller();

/**
 * Scrolls by a number of screenfuls plus a number of pixels, and says whether
 * anything moved. A screenful keeps a strip of the last one in view.
 * @type {(el: Element, screens: Point, pixels: Point) => boolean}
 */
function scrollPane(el, screens, pixels) {
  const { scrollLeft, scrollTop } = el, room = roomOf(el);
  const left = screens.x * Math.min(el.clientWidth, innerWidth) * 0.85 + pixels.x;
  const top = screens.y * Math.min(el.clientHeight, innerHeight) * 0.85 + pixels.y;
  el.scrollBy({ left: room.left + room.right ? left : 0, top: room.up + room.down ? top : 0, behavior: 'instant' });
  return el.scrollLeft !== scrollLeft || el.scrollTop !== scrollTop;
}

/** Resolves once the page has been drawn anew. A frame out of view is never drawn. */
const redrawn = () => new Promise((resolve) => {
  requestAnimationFrame(() => requestAnimationFrame(() => resolve(true)));
  setTimeout(resolve, 250, true);
});
