// @ts-check
// CSS selectors that see into open shadow roots.

/**
 * A tree, and the shadow trees in it.
 * @param {Document | ShadowRoot} root
 * @param {(el: Element) => ShadowRoot | null | undefined} enter
 * @returns {(Document | ShadowRoot)[]}
 */
function rootsIn(root, enter) {
  const roots = [root];
  for (const el of root.querySelectorAll('*')) {
    const inner = enter(el);
    if (inner) roots.push(...rootsIn(inner, enter));
  }
  return roots;
}

/** @type {Map<string, Element[]>} */
const selections = new Map();
const selectionWatcher = new MutationObserver(forgetSelections);

/** @param {MutationRecord[]} changes */
function forgetSelections(changes) {
  if (!changes.some(({ type, addedNodes, removedNodes }) => type === 'attributes' || [...addedNodes, ...removedNodes].some((node) => node instanceof Element))) return;
  selections.clear();
  selectionWatcher.disconnect();
}

/**
 * The document's elements that match a selector of tags, role, aria-live and popover.
 * A search of a long page takes a millisecond, so it is kept until one of those changes.
 * @param {string} selector
 */
function selectKept(selector) {
  forgetSelections(selectionWatcher.takeRecords());
  if (selections.size === 0) selectionWatcher.observe(document, { subtree: true, childList: true, attributeFilter: ['role', 'aria-live', 'popover'] });
  return cached(selections, selector, () => [...document.querySelectorAll(selector)]);
}

/**
 * The elements that match a selector, whose parts may lie in different trees.
 * @param {string} selector
 * @throws {DOMException} if the selector is not valid
 */
function selectAllDeep(selector) {
  const [, ...shadows] = rootsIn(document, (el) => el.shadowRoot);
  const found = new Set(document.querySelectorAll(selector));
  for (const steps of shadows.length ? parseSelector(selector) : []) {
    for (const root of shadows) {
      for (const el of root.querySelectorAll(steps[steps.length - 1])) if (matchesSteps(el, steps, steps.length - 1)) found.add(el);
    }
  }
  return [...found];
}

/**
 * Splits a valid selector list. Each selector becomes its compounds with the
 * combinators between them: `a > b` is ['a', '>', 'b'].
 * @param {string} selector
 */
function parseSelector(selector) {
  const list = [['']];
  let depth = 0;
  for (const token of selector.trim().match(/\\[0-9a-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\s*[>+~,]\s*|\s+|./gis) ?? []) {
    const steps = list[list.length - 1], mark = token.trim();
    if (mark === '(' || mark === '[') depth++;
    if (mark === ')' || mark === ']') depth--;
    if (depth > 0 || !/^[>+~,]?$/.test(mark)) steps[steps.length - 1] += token;
    else if (mark === ',') list.push(['']);
    else steps.push(mark, '');
  }
  return list;
}

/** @type {(el: Element, steps: string[], at: number) => boolean} */
function matchesSteps(el, steps, at) {
  if (!el.matches(steps[at])) return false;
  if (at === 0) return true;
  const combinator = steps[at - 1];
  /** @type {(from: Element) => Element | null} */
  const next = combinator === '+' || combinator === '~'
    ? (from) => from.previousElementSibling
    : (from) => (from.parentNode instanceof ShadowRoot ? from.parentNode.host : from.parentElement);
  for (let other = next(el); other; other = next(other)) {
    if (matchesSteps(other, steps, at - 2)) return true;
    if (combinator === '>' || combinator === '+') break;
  }
  return false;
}

/** @type {(el: Element) => boolean} */
function isVisible(el) {
  if (styleOf(el).display !== 'contents') return isDrawn(el);
  const range = new Range();
  range.selectNodeContents(el);
  return hasArea(range.getBoundingClientRect()) || childrenOf(el).some((child) => child instanceof Element && isVisible(child));
}

/**
 * The text in a node and its open shadow roots, without scripts and styles.
 * @param {Node} node
 * @returns {string}
 */
function deepText(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || /^(script|style|noscript)$/.test(node.localName)) return '';
  return (shadowOf(node) && !node.shadowRoot ? [...node.childNodes] : childrenOf(node)).map(deepText).join('');
}

/**
 * Text without what styles and markup can change: its case and its white space.
 * @param {string} text
 */
const squeezed = (text) => fold(text).replaceAll(' ', '').toLowerCase();

/**
 * The innermost visible elements whose text, or whose own part of it, is what is wanted.
 * @type {(el: Element, wanted: string) => Element[]}
 */
function elementsSaying(el, wanted) {
  const all = squeezed(deepText(el)), nodes = childrenOf(el);
  if (!wanted || !all.includes(wanted)) return [];
  const inner = nodes.flatMap((node) => (node instanceof Element ? elementsSaying(node, wanted) : []));
  const says = all === wanted || nodes.some((node) => node instanceof Text && squeezed(node.data) === wanted);
  return inner.length === 0 && says && isVisible(el) ? [el] : inner;
}

/** @type {(selector: string, text: string) => object} */
function query(selector, text) {
  const body = document.body ?? document.documentElement;
  const blank = !body || (!fold(body.textContent) && body.childElementCount === 0);
  let matches;
  try {
    matches = selectAllDeep(selector);
  } catch {
    return { blank, problem: `${selector} is not a valid CSS selector` };
  }
  const wanted = fold(text);
  /** @type {(el: Element) => boolean} */
  const hasText = (el) => fold(deepText(el)).includes(wanted) || (el instanceof HTMLElement && fold(el.innerText).includes(wanted));
  return {
    blank,
    count: matches.length,
    visible: matches.filter(isVisible).length,
    withText: wanted ? matches.filter(hasText).length : matches.length,
    sample: matches.length ? fold(deepText(matches[0])) : '',
  };
}
