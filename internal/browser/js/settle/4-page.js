// @ts-check
// Changes to the page: mutations, scrolling, animations and signs of loading.

/** @type {WeakMap<Node, number>} for each node, the last action during which other work changed it */
const restless = own(new WeakMap());
/** @type {Map<Element, number>} controls that say they are expanded, and since when */
const expanded = own(new Map());
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadows = own(new Set());
const everything = { subtree: true, childList: true, attributes: true, characterData: true };

/** @param {Work | undefined} work that has done something which may lead to more */
function stir(work) {
  if (!foreign(work) && !work?.looping) stirred = true;
}

/**
 * Whether work may be one of the few frames over which a page sets up an animation.
 * @param {Work | undefined} work
 */
const leadsIn = (work) => work !== undefined && !foreign(work) && work.delay <= 16 && now() < work.looping + BRIEF;

const observer = new MutationObserver((records) => {
  const work = cause();
  moved = true;
  if (work) work.changed = true;
  stir(work);
  for (let i = 0; i < records.length; i++) {
    const { target, attributeName } = records[i];
    if (foreign(work) || work?.looping) {
      if (attributeName && !leadsIn(work)) restless.set(target, action);
    } else if (attributeName === "aria-expanded" && attribute(target, attributeName) === "true") {
      expanded.set(/** @type {Element} */ (target), now());
    }
  }
});
const watch = () => observe(observer, document, everything);
listen(window, "DOMContentLoaded", watch, true);
listen(window, "scroll", onScroll, { capture: true, passive: true });

// These follow a frame, and what a page does in them need not be a mutation.
for (const type of ["pointerover", "message"]) listen(window, type, () => (moved = true), { capture: true, passive: true });
window.IntersectionObserver = IntersectionObserver.prototype.constructor = new native.Proxy(IntersectionObserver, /** @type {ProxyHandler<any>} */ ({
  __proto__: null,
  construct(original, args, kind) {
    const callback = args[0];
    if (typeof callback === "function") args[0] = /** @this {unknown} */ function () {
      moved = true;
      return apply(callback, this, arguments);
    };
    return construct(original, args, kind);
  },
}));

/** @type {Work | undefined} a turn of the wheel, of whose scroll the page hears some frames later */
let wheel;
listen(window, "wheel", () => expect((wheel = start("a scroll", "wheel", -1, undefined)), ANIMATION_PERIOD), { capture: true, passive: true });

/** @type {WeakMap<object, {since: number, last: number}>} each pane's latest run of scrolling */
const scrolls = own(new WeakMap());
/** A pane that was already scrolling when the action began is a ticker. @param {Event} event */
function onScroll({ target }) {
  if (wheel) finish(wheel);
  const run = scrolls.get(/** @type {object} */ (target));
  const since = run && now() < run.last + ANIMATION_PERIOD ? run.since : action;
  scrolls.set(/** @type {object} */ (target), { since, last: now() });
  moved = true;
  stirred ||= since === action || target === document;
}
wrap(Element.prototype, "attachShadow", (original, self, args) => {
  const root = apply(original, self, args);
  shadows.add(new native.WeakRef(root));
  observe(observer, root, everything);
  return root;
});

/** @type {WeakSet<Animation>} those that were running before the action */
const earlier = own(new WeakSet());

/** @param {(animation: Animation) => void} visit */
function eachAnimation(visit) {
  /** @param {Animation[]} list */
  const each = (list) => {
    for (let i = 0; i < list.length; i++) visit(list[i]);
  };
  each(documentAnimations(document));
  shadows.forEach((ref) => {
    const root = ref.deref();
    if (!root) shadows.delete(ref);
    else if (root.isConnected) each(shadowAnimations(root));
  });
}

/** @type {(animation: Animation, pixels: boolean) => boolean} */
function awaited(animation, pixels) {
  const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
  if (!effect || earlier.has(animation) || animation.playState !== "running") return false;
  const { endTime } = effect.getComputedTiming();
  if (typeof endTime !== "number" || endTime > LONGEST_ANIMATION) return false;
  if (endTime > BRIEF && isOrnament(effect.target)) return false;
  // Only a picture shows a colour that is half way.
  if (!pixels && matches(/color$|shadow$/, /** @type {CSSTransition} */ (animation).transitionProperty ?? "")) return false;
  for (let /** @type {Node | null} */ node = effect.target; node; node = node.parentNode) {
    if (restless.get(node) === action) return false;
  }
  return true;
}

/** A ripple or a glow around what was clicked. @param {Element | null} el */
const isOrnament = (el) =>
  el !== null && !el.firstChild && el.clientHeight < innerHeight / 4 && computedStyle(el).pointerEvents === "none";

const ITEMS = "[role=option], [role^=menuitem], [role=treeitem], [role=gridcell], option, a[href], button, input";
const POPUPS = "[role=listbox], [role=menu], [role=tree], [role=grid], [role=dialog], dialog";

/** @type {(list: ArrayLike<Element>, test: (element: Element) => boolean) => boolean} */
function some(list, test) {
  for (let i = 0; i < list.length; i++) if (test(list[i])) return true;
  return false;
}

/** @param {Element} control @returns {boolean} whether its popup is yet to come */
function lacksPopup(control) {
  if (!control.isConnected || attribute(control, "aria-expanded") !== "true") return false;
  const id = matches(/\S+/, attribute(control, "aria-controls") ?? attribute(control, "aria-owns") ?? "")?.[0];
  const named = id && /** @type {Document} */ (control.getRootNode()).getElementById(id);
  const popups = named ? [named] : selectAll(document, POPUPS);
  if (some(popups, (popup) => some(selectIn(popup, ITEMS), visible))) return false;
  // Words such as "Loading" and "No results" look alike; a timer tells them apart.
  if (slowTimers.size) return true;
  if (!id && !some(popups, visible)) return false;
  return !some(popups, (popup) => visible(popup) && attribute(popup, "aria-busy") !== "true" && !!(matches(/\S/, popup.textContent ?? "") || popup.querySelector("img, svg, canvas, iframe, slot")));
}

/** Whether the page is blank, or shows that it is waiting: in its markup, or by an endless animation that the action began. */
function saysLoading() {
  let spins = false;
  eachAnimation((animation) => (spins ||= !earlier.has(animation) && animation.effect?.getComputedTiming().endTime === Infinity));
  const marked = selectAll(document, "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])");
  const text = document.body?.innerText ?? "";
  return spins || some(marked, visible) || (window === top && !matches(/\S/, text)) || !!matches(/^.{1,40}(…|\.\.\.)$/m, text);
}

const born = now();
function refreshesSoon() {
  if (action > 1 || now() > born + POPUP) return false;
  return some(selectAll(document, "meta[http-equiv=refresh i]"), (meta) => {
    const content = attribute(meta, "content") ?? "";
    return native.parseFloat(content) * 1000 <= LONGEST_TIMER && !!matches(/[;,]\s*\S/, content) && now() < born + native.parseFloat(content) * 1000 + BRIEF;
  });
}

// Whether the action has followed a download link. The browser says nothing until the file comes.
let download = false;
const navigations = /** @type {any} */ (window).navigation;
if (navigations) listen(navigations, "navigate", (/** @type {any} */ event) => (download ||= event.downloadRequest !== null));
