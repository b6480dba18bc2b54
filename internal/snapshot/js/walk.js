// @ts-check
// The one walk over a document, which lists its text and controls in order.

const GAP = { none: 0, space: 1, line: 2 };

/** Text up to this length is a control's name. Longer text is also listed as text. */
const FACE_LENGTH = 120;

/** The least that a control's line takes, besides its name. */
const CONTROL_LENGTH = 14;

/** How many viewports away a long page is still walked. */
const REACH = 3;

const PLAINLY_VISIBLE = { opacityProperty: true, visibilityProperty: true };

const LEAVES = setOf('input textarea img canvas video audio iframe frame progress meter object embed');
const GROUP_SELECTOR = '[role=group],[role=radiogroup],[role=grid],[role=tablist],[role=tree],fieldset,table';
const LANDMARKS = setOf('header footer nav aside form section');

/**
 * What an element takes over from those around it.
 * @typedef {object} Scope
 * @property {Scope | null} outer
 * @property {Element | null} el
 * @property {number} depth
 * @property {Space} space
 * @property {string} cursor
 * @property {number} heading
 * @property {boolean} visible
 * @property {boolean} unseen it is there for screen readers only
 * @property {boolean} alert
 * @property {boolean} struck
 * @property {boolean} inRow blocks do not start new lines
 * @property {boolean} inControl
 * @property {boolean} sought it is walked whole, however far away it is
 * @property {boolean} passage it is far, and entered only on the way to what is sought
 * @property {boolean} entries its children are clickable
 * @property {boolean} reveals hovering over it shows more
 */

class Walk {
  /** @type {Item[]} */
  items = [];
  /** @type {(Cover & {box: Box})[]} */
  layers = [];
  /** @type {Map<Item, {el: Element, ports: Box[]}>} */
  controls = new Map();
  /** The elements that hold something near, once the walk has begun to skip. @type {Set<Element> | undefined} */
  wanted;
  /** From then on, the parts that go with the walk's words. @type {Set<Element>} */
  sought = new Set();
  /** Those, and the elements that hold them. @type {Set<Element>} */
  ways = new Set();
  /** The far elements that were left out, or only passed through. @type {Element[]} */
  skipped = [];
  characters = 0;
  gap = GAP.line;
  cells = 0;
  join = 0;
  range = new Range();

  /** @param {WalkOptions} options */
  constructor(options) {
    this.enough = options.enough || Infinity;
    this.words = options.sought ?? [];
    this.page = pageSpace(options.ports ?? []);
    this.overflowSource = overflowSource();
    this.reach = REACH * Math.max(innerHeight, this.page.ports.at(-1)?.height ?? 0);
    this.element(document.body ?? document.documentElement, {
      outer: null, el: null, depth: 0, space: this.page, cursor: 'auto', heading: 0, visible: true, unseen: false,
      alert: false, struck: false, inRow: false, inControl: false, entries: false, reveals: false, sought: false, passage: false,
    });
  }

  /** @type {(el: Element, outer: Scope) => void} */
  element(el, outer) {
    if (UNREAD.has(el.localName)) return;
    if (outer.passage && !this.ways.has(el)) return this.part(GAP.line);
    if (el.localName === 'br') return this.part(outer.inRow ? GAP.space : GAP.line);
    const style = styleOf(el), display = style.display;
    if (display === 'none') return this.hidden(el, outer);
    const box = el.getBoundingClientRect(), position = style.position;
    const space = position === 'absolute' || position === 'fixed' ? this.spaceFor(el, position, outer) : outer.space;
    const far = !outer.sought && (outer.passage || this.isFar(el, box, space));
    if (far && !this.ways.has(el)) return;
    // One call answers for two properties, in the usual case.
    const plain = el.checkVisibility(PLAINLY_VISIBLE);
    if (!plain && style.opacity === '0' && !isField(el) && (floats(el) || distance(box, space.ports) === 0) && !veilsCombobox(el)) {
      return this.hidden(el, outer);
    }
    if (isDecoration(el)) return;

    const scope = this.enter(el, box, space, outer, plain);
    scope.passage = far && !scope.sought;
    if (scope.unseen && !scope.alert && el.matches('[aria-live],[role=status],[role=log],select')) return;
    if (!scope.visible && outer.visible) this.hidden(el, outer);
    const gap = this.open(el, display, box, scope);
    this.contents(el, box, space, scope);
    this.part(gap);
    if (scope.inRow && !outer.inRow) this.cells = 0;
    this.join = Math.min(this.join, outer.depth);
  }

  /** @type {(el: Element, box: Box, space: Space, outer: Scope, plain: boolean) => Scope} */
  enter(el, box, space, outer, plain) {
    const style = styleOf(el);
    return {
      outer, el, space, depth: outer.depth + 1, cursor: style.cursor,
      heading: headingLevel(el) || outer.heading,
      visible: plain || style.visibility === 'visible',
      unseen: outer.unseen || isScreenReaderOnly(el, box),
      alert: outer.alert || (el.hasAttributes() && isAlert(el)),
      struck: outer.struck || style.textDecorationLine === 'line-through',
      inRow: outer.inRow && !floats(el), inControl: outer.inControl, entries: false, reveals: false,
      sought: outer.sought || this.sought.has(el), passage: false,
    };
  }

  /**
   * Parts an element from what came before, and returns the gap that ends it.
   * @type {(el: Element, display: string, box: Box, scope: Scope) => number}
   */
  open(el, display, box, scope) {
    const role = ariaRole(el);
    let gap = display === 'inline' || display === 'contents' ? GAP.none
      : scope.inRow || scope.outer?.heading || display.startsWith('inline') || scope.unseen ? GAP.space : GAP.line;
    if (el.localName === 'text') gap = GAP.line;
    if ((display === 'table-row' || role === 'row') && box.height < 200 && !el.querySelector('table')) {
      scope.inRow = true;
      gap = GAP.line;
    } else if (scope.inRow && (display === 'table-cell' || /cell$|header$/.test(role))) {
      this.cells++;
    }
    this.part(gap);
    return gap;
  }

  /** @type {(el: Element, box: Box, space: Space, scope: Scope) => void} */
  contents(el, box, space, scope) {
    const start = this.items.length, style = styleOf(el);
    let role = scope.visible ? controlRole(el) : '';
    // What a widget calls a text box may only display the widget's value.
    if (role === 'textbox' && scope.inControl && isReadOnly(el) && !takesText(el)) role = '';
    const sign = role || !scope.visible ? '' : this.signOf(el, scope);
    let room;
    const boxed = style.display !== 'inline' && style.display !== 'contents';
    if (boxed && style.overflow !== 'visible' && el !== this.overflowSource && !scope.unseen) {
      room = el instanceof HTMLInputElement ? undefined : roomOf(el);
      if (room) scope.space = innerSpace(el, box, space, room);
    }
    // Content that the browser has put off runs out of a box of a guessed size.
    const skipping = boxed ? style.contentVisibility : 'visible';
    if (skipping === 'auto') scope.space = { ...scope.space, ports: [box, ...scope.space.ports] };
    scope.inControl ||= role !== '' && role !== 'listbox';
    scope.entries = (sign === 'look' || sign === 'listener' || sign === 'entry') && handlesEntries(el);

    if (LEAVES.has(el.localName) || isDropDown(el) || (role && isEditor(el))) this.leaf(el, box, scope);
    else if (skipping !== 'hidden') this.children(el, box, scope);

    const shown = { el, box, space, scope, start, room: room && hasRoom(room) ? room : undefined };
    if (scope.visible) listControl(this, shown, role, sign);
    if (this.items.length > start && (floats(el) || el.matches('dialog,[role]'))) this.layer(el, box, start);
  }

  /** @type {(el: Element, scope: Scope) => string} */
  signOf(el, scope) {
    const outer = /** @type {Scope} */ (scope.outer);
    if (scope.inControl) return listens(el, 'click') && !el.closest('a,button,label') && rootOf(el) === rootOf(outer.el ?? el) ? 'listener' : '';
    return clickSign(el, outer.cursor) || (outer.entries ? 'entry' : '');
  }

  /** @type {(el: Element, box: Box, scope: Scope) => void} */
  children(el, box, scope) {
    const label = el.hasAttribute('aria-label') && scope.visible ? fold(attr(el, 'aria-label')) : '';
    if (scope.visible && el.hasAttribute('aria-valuenow') && /^(progressbar|meter)$/.test(ariaRole(el))) {
      const amount = attr(el, 'aria-valuetext') || `${attr(el, 'aria-valuenow')} of ${attr(el, 'aria-valuemax') || 100}`;
      if (hasArea(intersection(box, scope.space.clip))) this.caption(`(${accessibleName(el, '') || ariaRole(el)}: ${amount})`, box, scope);
    } else if (label && el.matches(GROUP_SELECTOR)) this.line(`${label}:`, box, scope);
    else if (label && ariaRole(el) === 'img') return this.leaf(el, box, scope);
    else if (LANDMARKS.has(el.localName) && (label || /^(header|footer)$/.test(el.localName))) {
      this.push({ text: label || el.localName, context: true }, box, scope.space, scope);
    }
    const nodes = childrenOf(el);
    if (nodes.length === 0 && scope.visible && hasArea(box)) this.caption(fold(generatedText(el)), box, scope);
    for (const node of nodes) {
      if (node instanceof Element) this.element(node, scope);
      else if (node instanceof Text && scope.visible) this.text(node, el, scope);
    }
  }

  /** @type {(node: Text, parent: Element, scope: Scope) => void} */
  text(node, parent, scope) {
    const data = node.data;
    const blank = !/\S/.test(data);
    if (blank && this.gap === GAP.line) return;
    const pre = data.includes('\n') && !scope.inRow && styleOf(parent).whiteSpaceCollapse !== 'collapse';
    if (blank) return this.part(pre ? GAP.line : data ? GAP.space : GAP.none);
    this.range.selectNodeContents(node);
    const box = parent instanceof HTMLOptionElement ? parent.getBoundingClientRect() : this.range.getBoundingClientRect();
    if (!hasArea(scope.unseen ? box : intersection(box, scope.space.clip))) return;
    if (/^\s/.test(data)) this.part(pre && /^\s*\n/.test(data) ? GAP.line : GAP.space);
    const text = pre ? data.trim() : fold(data);
    if (text) this.push({ text, pre: pre || undefined, struck: scope.struck || undefined }, box, scope.space, scope);
    if (/\s$/.test(data)) this.part(pre && /\n\s*$/.test(data) ? GAP.line : GAP.space);
  }

  /**
   * Lists an element whose children are not drawn as such.
   * @type {(el: Element, box: Box, scope: Scope) => void}
   */
  leaf(el, box, scope) {
    if (!scope.visible || !hasArea(intersection(box, scope.space.clip), 4)) return;
    if (isFrame(el)) return this.frame(/** @type {HTMLElement} */ (el), box, scope);
    if (scope.inControl) return;
    const name = accessibleName(el, '');
    if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) this.caption(`(${name || el.localName}: ${el.value} of ${el.max})`, box, scope);
    else if (name) this.caption(`(${el.matches('video,audio,canvas') ? el.localName : 'image'}: ${name})`, box, scope, name);
    else if (el.matches('video,canvas,object,embed')) this.caption(`(${el.localName})`, box, scope);
  }

  /** @type {(el: HTMLElement, box: Box, scope: Scope) => void} */
  frame(el, box, scope) {
    const placement = placementOf(el);
    const ports = scope.space.ports.map(({ x, y, width, height }) => ({
      x: (x - placement.x) / placement.scale, y: (y - placement.y) / placement.scale,
      width: width / placement.scale, height: height / placement.scale,
    }));
    const control = { id: idOf(el), role: 'frame', name: accessibleName(el, ''), states: [], can: [] };
    this.part(GAP.line);
    this.push({ control, ports, placement }, box, scope.space, scope);
    this.part(GAP.line);
  }

  /**
   * Looks at an element that is not drawn. Its label may stand in for it, or the
   * pointer may bring it out.
   * @type {(el: Element, outer: Scope) => void}
   */
  hidden(el, outer) {
    if (!outer.visible) return;
    if ((isFileInput(el) && !isScriptsInput(el)) || (isToggle(el) && labelsOf(el).some(isDrawn))) {
      const scope = { ...outer, depth: outer.depth + 1 };
      listControl(this, { el, box: el.getBoundingClientRect(), space: outer.space, scope, start: this.items.length }, controlRole(el), '');
      this.join = Math.min(this.join, outer.depth);
    } else if (!outer.reveals && showsOnHover(el)) {
      outer.reveals = true;
    }
  }

  /** @type {(el: Element, box: Box, start: number) => void} */
  layer(el, box, start) {
    const role = layerRole(el, box);
    const own = role ? this.items.slice(start).filter((item) => !item.layer) : [];
    if (!own.some((item) => role !== 'popup' || (item.control && item.control.name !== BACKDROP))) return;
    const layer = this.layers.push({ role, name: layerName(el), box: rounded(box) });
    for (const item of own) item.layer = layer;
  }

  /**
   * The space of a positioned element, which escapes the scrollers and clips
   * between it and its containing block.
   * @type {(el: Element, position: string, outer: Scope) => Space}
   */
  spaceFor(el, position, outer) {
    for (let scope = inTopLayer(el) ? null : outer; scope?.el; scope = scope.outer) {
      if (anchors(styleOf(scope.el), position)) return scope.space;
    }
    return position === 'fixed' ? { ...this.page, clip: viewport() } : this.page;
  }

  /** @type {(el: Element, box: Box, space: Space) => boolean} */
  isFar(el, box, space) {
    if (this.characters < this.enough || box.height === 0 || distance(box, space.ports) <= this.reach) return false;
    const overflowing = box.y < 0 && styleOf(el).contentVisibility === 'visible' && { x: box.x, y: box.y, width: box.width, height: el.scrollHeight };
    if (overflowing && distance(overflowing, space.ports) <= this.reach) return false;
    if (!this.wanted) {
      this.wanted = holdersOfNearThings();
      this.sought = partsAbout(this.words);
      this.ways = new Set([...this.sought].flatMap(lineage));
    }
    if (this.wanted.has(el)) return false;
    this.part(GAP.line);
    this.skipped.push(el);
    return true;
  }

  /** @param {number} gap */
  part(gap) {
    this.gap = Math.max(this.gap, gap);
  }

  /** @type {(text: string, box: Box, scope: Scope, alt?: string) => void} */
  caption(text, box, scope, alt) {
    if (!text) return;
    this.part(GAP.space);
    this.push({ text, alt }, box, scope.space, scope);
    this.part(GAP.space);
  }

  /** @type {(text: string, box: Box, scope: Scope) => void} */
  line(text, box, scope) {
    this.push({ text }, { x: box.x, y: box.y, width: box.width, height: 1 }, scope.space, scope);
    this.part(scope.inRow ? GAP.space : GAP.line);
  }

  /** @type {(content: Partial<Item>, box: Box, space: Space, scope: Scope) => Item} */
  push(content, box, space, scope) {
    const item = this.place(content, box, space, scope);
    this.items.push(item);
    this.join = scope.depth;
    if (content.context) return item;
    this.gap = GAP.none;
    this.cells = 0;
    return item;
  }

  /** @type {(content: Partial<Item>, box: Box, space: Space, scope: Scope) => Item} */
  place(content, box, space, scope) {
    this.characters += content.context ? 0 : content.text?.length ?? CONTROL_LENGTH;
    return Object.assign({
      box: rounded(box), away: distance(box, space.ports), gap: this.gap, join: this.join,
      cells: this.cells || undefined, heading: scope.heading || undefined, alert: scope.alert || undefined, pane: space.pane || undefined,
    }, content);
  }
}

/**
 * Whether a hidden file input is one that a script keeps for a button elsewhere.
 * @type {(el: Element) => boolean}
 */
const isScriptsInput = (el) => el.parentNode === document.body && !accessibleName(el, '');

/**
 * Whether a transparent element holds the field of a widget that draws its value beside it.
 * @type {(el: Element) => boolean}
 */
const veilsCombobox = (el) => el.firstElementChild?.matches('input[role=combobox]') === true &&
  el.nextElementSibling !== null && isDrawn(el.nextElementSibling) && !el.querySelector('button,a');

/**
 * Whether an element is the drawn twin of text that a sibling gives screen readers.
 * @param {Element} el
 */
function isDecoration(el) {
  return attr(el, 'aria-hidden') === 'true' && !el.querySelector(CONTROL_SELECTOR) && !controlRole(el) && !el.closest('a,button') &&
    [el.previousElementSibling, el.nextElementSibling].some((twin) =>
      twin && !twin.matches('[aria-live],[role],select') && fold(twin.textContent) && isScreenReaderOnly(twin));
}

/**
 * The elements that must be walked however far away their own boxes are, because
 * they hold an alert, or something that is placed in view.
 */
function holdersOfNearThings() {
  const near = [...selectKept(ALERT_SELECTOR), focusedElement()];
  for (const el of selectKept('button,input,select,iframe,dialog,[role],[aria-live],[popover]')) {
    // Measuring inside content that the browser has put off would make it lay that out.
    if (el.checkVisibility({ contentVisibilityAuto: true }) && hasArea(intersection(el.getBoundingClientRect(), viewport()))) near.push(el);
  }
  for (const across of [0.03, 0.5, 0.96]) {
    for (const down of [0.03, 0.5, 0.96]) near.push(elementAt({ x: innerWidth * across, y: innerHeight * down }));
  }
  return new Set(near.flatMap(lineage));
}
