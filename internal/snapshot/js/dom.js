// @ts-check
// The page as it is drawn: one tree through shadow roots and slots, and ids for
// its elements. A form's fields shadow its properties (`id`, `children`, ...),
// so attributes and child nodes are read instead.

/** Tells this document from the others that the frame has held. */
const DOCUMENT = Math.random().toString(36).slice(2);

/** @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();

/** The event types that show what an element is for. */
const LISTENER_KINDS = {
  click: ['click', 'dblclick', 'mouseup'],
  press: ['mousedown', 'pointerdown'],
  hover: ['mouseenter', 'mouseover', 'pointerenter'],
  drop: ['drop'],
  wheel: ['wheel'],
};

const HANDLER_ATTRIBUTES = Object.fromEntries(Object.entries(LISTENER_KINDS).map(([kind, types]) => [kind, types.map((type) => `on${type}`)]));

/** The listeners of each element, by kind. @type {WeakMap<EventTarget, Map<string, Set<string>>>} */
const listeners = new WeakMap();

/** Receives what hook.js sends. Either script may be the first to run. */
function connectToHook() {
  addEventListener('errand-offer', (event) => {
    const mailbox = /** @type {MouseEvent} */ (event);
    const bell = /** @type {EventTarget} */ (mailbox.relatedTarget);
    event.preventDefault();
    bell.addEventListener('root', () => {
      const root = /** @type {ShadowRoot} */ (mailbox.relatedTarget);
      shadowRoots.set(root.host, root);
    });
    for (const [kind, types] of Object.entries(LISTENER_KINDS)) {
      for (const type of types) bell.addEventListener(type, () => noteListener(mailbox, kind, `${type} ${mailbox.detail}`));
    }
  }, { once: true });
  dispatchEvent(new Event('errand-ask'));
}

/** @type {(mailbox: MouseEvent, kind: string, listener: string) => void} */
function noteListener({ relatedTarget: target, ctrlKey: removed }, kind, listener) {
  if (!target) return;
  const kinds = listeners.get(target) ?? new Map();
  const known = cached(kinds, kind, () => new Set());
  if (removed) known.delete(listener);
  else known.add(listener);
  if (known.size === 0) kinds.delete(kind);
  listeners.set(target, kinds);
}

/** @type {(el: Element, kind: keyof typeof LISTENER_KINDS) => boolean} */
function listens(el, kind) {
  const kinds = listeners.get(el);
  // The root of a framework listens to everything, on behalf of what is in it.
  if (kinds?.has(kind)) return kinds.size < Object.keys(LISTENER_KINDS).length;
  return el.hasAttributes() && HANDLER_ATTRIBUTES[kind].some((name) => el.hasAttribute(name));
}

/** @param {Element} el */
function takesDoubleClick(el) {
  const own = listeners.get(el)?.get('click');
  return el.hasAttribute('ondblclick') || (own !== undefined && listens(el, 'click') && [...own].some((listener) => listener.startsWith('dblclick')));
}

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {WeakRef<Element>[]} */
const identified = [];

/** @param {Element} el */
function idOf(el) {
  let id = ids.get(el);
  if (!id) ids.set(el, (id = identified.push(new WeakRef(el))));
  return id;
}

/** @param {number} id */
function elementOf(id) {
  const el = identified[id - 1]?.deref();
  return el?.isConnected ? el : null;
}

/** What is worked out once in a call from Go, during which the page cannot change. */
const memo = {
  /** @type {Map<Element, CSSStyleDeclaration>} */
  styles: new Map(),
  /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
  labels: new Map(),
  /** @type {Map<Node, Map<Element | null | undefined, HTMLSelectElement>>} */
  selects: new Map(),
  /** @type {Map<Node, string>} */
  reveals: new Map(),
  /** @type {Map<Element, string | null>} */
  texts: new Map(),
  clear() {
    this.styles.clear();
    this.labels.clear();
    this.selects.clear();
    this.reveals.clear();
    this.texts.clear();
  },
};

/**
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {(key: K) => V} make
 */
function cached(map, key, make) {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make(key)));
  return value;
}

/**
 * Reads each property of a computed style once. A read takes a microsecond, which
 * is as long as fifty reads of an attribute, and such reads are most of a walk.
 * @type {ProxyHandler<any>}
 */
const READ_ONCE = { get: (known, name) => (known[name] ??= known.computed[name]) };

/** @type {(el: Element) => CSSStyleDeclaration} */
const styleOf = (el) => cached(memo.styles, el, () => new Proxy({ computed: getComputedStyle(el) }, READ_ONCE));

/** @type {(el: Element) => ShadowRoot | undefined} */
const shadowOf = (el) => el.shadowRoot ?? shadowRoots.get(el);

/** @type {(node: Node) => Document | ShadowRoot} */
const rootOf = (node) => /** @type {Document | ShadowRoot} */ (node.getRootNode());

/** @type {(el: Element, name: string) => string} */
const attr = (el, name) => el.getAttribute(name) ?? '';

/** @type {(text: string | null | undefined) => string} */
const fold = (text) => (text ? text.replace(/[\uE000-\uF8FF\u200B\uFEFF\u00AD]/g, '').replace(/\s{2,}|[^\S ]/g, ' ').trim() : '');

/**
 * The nodes that are drawn inside an element.
 * @param {Element} el
 * @returns {Node[]}
 */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (el instanceof HTMLDetailsElement && !el.open) return [...el.querySelectorAll(':scope > summary')];
  const nodes = [];
  for (let node = (shadowOf(el) ?? el).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/**
 * The element that a node is drawn inside.
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // assignedSlot is null under a closed root.
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * An element and those that it is drawn inside, innermost first.
 * @param {Element | null} el
 */
function lineage(el) {
  const line = [];
  for (; el; el = parentOf(el)) line.push(el);
  return line;
}

/** @type {(outer: Element, inner: Element) => boolean} */
const holds = (outer, inner) => outer === inner || lineage(inner).includes(outer);

/**
 * The elements that are drawn inside one, in order.
 * @param {Element} el
 * @returns {Generator<Element>}
 */
function* descendants(el) {
  for (const child of childrenOf(el)) {
    if (!(child instanceof Element)) continue;
    yield child;
    yield* descendants(child);
  }
}

/**
 * The elements that an attribute such as aria-labelledby lists.
 * @type {(el: Element, name: string) => Element[]}
 */
const referenced = (el, name) =>
  attr(el, name).split(/\s+/).flatMap((id) => (id && rootOf(el).getElementById(id)) || []);

/**
 * An element's labels. Its own `labels` would search the document for each field.
 * @param {Element} el
 */
function labelsOf(el) {
  return cached(memo.labels, rootOf(el), () => {
    /** @type {Map<Element, HTMLLabelElement[]>} */
    const byControl = new Map();
    for (const label of rootOf(el).querySelectorAll('label')) {
      if (label.control) cached(byControl, label.control, () => []).push(label);
    }
    return byControl;
  }).get(el) ?? [];
}

/** The element with the focus, inside any shadow roots. */
function focusedElement() {
  let el = document.activeElement;
  for (let inner; el && (inner = shadowOf(el)?.activeElement);) el = inner;
  return el;
}

/**
 * The words of an element's classes, without variants such as `hover:x`.
 * @param {Element} el
 */
function classWords(el) {
  return attr(el, 'class').split(/\s+/).filter((name) => !/[:[]/.test(name)).map(words).join(',');
}

/** @type {(identifier: string) => string} */
const words = (identifier) => identifier.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[\W_]+/g, ' ').trim().toLowerCase();
