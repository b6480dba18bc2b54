// @ts-check
// A walk, with what is added once all of its items are known.

/**
 * What an agent was last shown of each control, to notice when one changes under it.
 * @type {WeakMap<Element, {name: string, context?: string}>}
 */
const lastSeen = new WeakMap();

/** @type {{fields: Element[], skipped: Element[]}} */
let lastWalk = { fields: [], skipped: [] };

/** @param {WalkOptions} options */
function survey(options) {
  if (!document.documentElement) return { document: DOCUMENT };
  const walk = new Walk(options);
  lastWalk = { fields: [...walk.controls.values()].map(({ el }) => el).filter(isField), skipped: walk.skipped };
  const partial = walk.skipped.length > 0;
  if (options.acting) {
    findCovers(walk);
    remember(walk);
  }
  const focused = focusedElement();
  return {
    document: DOCUMENT,
    items: walk.items,
    layers: walk.layers,
    partial,
    scroll: roomOf(pageScroller()),
    viewport: viewport(),
    headings: partial ? headingsBelow(walk.reach) : undefined,
    months: walk.items.some((item) => (item.control?.face ?? item.control?.name)?.startsWith('28')) ? monthNames() : undefined,
    drawings: [...walk.controls.values()].flatMap(({ el }) => (el instanceof HTMLCanvasElement ? drawingOf(el) : [])),
    caret: (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement) && takesText(focused)
      ? `${focused.selectionStart}-${focused.selectionEnd}` : String(String(getSelection()).length),
  };
}

/** @param {Walk} walk */
function findCovers(walk) {
  const finder = new CoverFinder();
  const controls = walk.items.flatMap((item) => {
    const found = walk.controls.get(item);
    return found && item.control && item.control.role !== 'pane' && !isFileInput(found.el) ? { item, control: item.control, ...found } : [];
  });
  for (const { item, control, el, ports } of controls) {
    if (item.away === 0) control.coveredBy = finder.inView(el, ports);
  }
  for (const { item, control, el } of controls) {
    if (item.away > 0 && !item.layer) control.coveredBy = finder.outOfView(el);
  }
}

/** @param {Walk} walk */
function remember(walk) {
  const named = [...walk.controls.values()].map(({ el }) => ({ el, name: identityOf(el) }));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { name } of named) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const { el, name } of named) lastSeen.set(el, { name, context: counts.get(name) === 1 ? undefined : contextOf(el) });
}

/**
 * What makes a control the one that the agent chose. A field's content and a
 * countdown are not part of that.
 * @param {Element} el
 */
function identityOf(el) {
  const holdsValue = isField(el) || isEditor(el) || /^(combobox|listbox|slider|spinbutton)$/.test(ariaRole(el)) || el.childElementCount > 8;
  const text = holdsValue ? (el instanceof HTMLInputElement && !takesText(el) ? attr(el, 'value') : '') : el.textContent;
  return fold(`${attr(el, 'aria-label')} ${text}`).replace(/\d+:\d\d(:\d\d)?|\d+ ?s(ec(ond)?s?)?\b/g, '');
}

/**
 * The first words of the row or card around a control. A list that reuses its
 * elements changes these and leaves the control as it was.
 * @param {Element} el
 */
function contextOf(el) {
  for (let holder = el.parentElement, i = 0; holder && i < 5; holder = holder.parentElement, i++) {
    const texts = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode());) {
      if (/\p{L}{2}/u.test(node.nodeValue ?? '') && !el.contains(node) && !node.parentElement?.closest('button,select')) return fold(node.nodeValue);
    }
  }
  return '';
}

/**
 * The next headings past what a walk has covered.
 * @param {number} reach
 */
function headingsBelow(reach) {
  const headings = [];
  for (const el of selectKept('h1,h2,h3')) {
    if (!el.checkVisibility({ contentVisibilityAuto: true }) || el.getBoundingClientRect().top <= innerHeight + reach) continue;
    if (headings.push(fold(/** @type {HTMLElement} */ (el).innerText)) === 6) break;
  }
  return headings;
}
