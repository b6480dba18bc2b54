// @ts-check
// Tells, without a walk, that a part of the page has no control of some name.

const NAMING_ATTRIBUTES = ['aria-label', 'title', 'alt', 'placeholder', 'value', 'label'];

/**
 * Whether text or an attribute has the longest word of any of the names. A name may
 * be made of several texts, but a word hardly is.
 * @param {string[]} names
 * @param {boolean} skippedOnly look only at what the last walk left out
 */
function mentionsAny(names, skippedOnly) {
  const longest = names.map((name) => name.match(/[\p{L}\p{N}]+/gu)?.sort((a, b) => b.length - a.length)[0]);
  if (longest.includes(undefined)) return true;
  const pattern = new RegExp(longest.join('|'), 'iu');
  const naming = NAMING_ATTRIBUTES.map((name) => `[${name}]`).join(',');
  /** @type {(el: Element) => boolean} */
  const isNamed = (el) => NAMING_ATTRIBUTES.some((name) => pattern.test(attr(el, name)));
  /** @type {(part: ParentNode) => boolean} */
  const mentions = (part) => pattern.test(part.textContent ?? '') || [...part.querySelectorAll(naming)].some(isNamed);
  const parts = skippedOnly ? lastWalk.skipped : [...document.children];
  // What a slot shows is not inside it.
  if (parts.some((el) => isNamed(el) || mentions(el) || el.querySelector('slot'))) return true;
  return rootsIn(document, shadowOf).slice(1).some(mentions);
}
