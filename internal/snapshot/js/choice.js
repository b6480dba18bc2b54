// @ts-check
// The options of native selects, and of the lists that widgets open.

const OPTION_SELECTOR = '[role=option],[role^=menuitem],[role=treeitem],[role=radio]';

/**
 * The options that a control offers at present.
 * @param {Element} el
 * @param {boolean} opened it has been clicked, so a list that has come up is its own
 */
function optionsOf(el, opened) {
  /** @type {Element[]} */
  let options;
  if (el instanceof HTMLSelectElement) {
    options = [...el.options].filter((option) => !option.hidden);
  } else {
    // The options inside a closed widget are its value.
    const closed = !opened && attr(el, 'aria-expanded') === 'false';
    const lists = [...(closed ? [] : [el]), ...referenced(el, 'aria-controls'), ...referenced(el, 'aria-owns')];
    options = lists.flatMap((list) => [...descendants(list)].filter((part) => part.matches(OPTION_SELECTOR) && isDrawn(part)));
    if (options.length === 0 && (opened || attr(el, 'aria-expanded') === 'true')) options = offeredNearby(el);
  }
  return [...new Set(options)].map((option) => {
    lastSeen.delete(option);
    const native = option instanceof HTMLOptionElement;
    return {
      id: idOf(option),
      name: native ? option.label : accessibleName(option, 'option'),
      value: native ? option.value : '',
      disabled: isDisabled(option),
      chosen: native ? option.selected : isChosen(option, el),
    };
  });
}

/**
 * Whether an option is part of the value already. Some lists mark the one under
 * the keyboard's cursor as selected too.
 * @type {(option: Element, owner: Element) => boolean}
 */
function isChosen(option, owner) {
  if (attr(option, 'aria-checked') === 'true') return true;
  if (attr(option, 'aria-selected') !== 'true') return false;
  return lineage(option).some((up) => attr(up, 'aria-multiselectable') === 'true') || option.hasAttribute('data-checked') ||
    (holds(owner, option) && ariaRole(owner) === 'listbox');
}

/**
 * The entries of the lists that are open, for a control that does not say which is its own.
 * @param {Element} el
 */
function offeredNearby(el) {
  const walk = new Walk({ enough: 20000, acting: false });
  const controls = [...walk.controls].map(([item, found]) => ({ item, el: found.el }));
  const ownLayer = controls.find((control) => control.el === el)?.item.layer;
  const others = controls.filter((control) => control.el !== el && control.item.control?.can.includes('click') && !takesText(control.el));
  const floating = others.filter(({ item }) => item.layer && item.layer !== ownLayer);
  const listed = [floating, others].map((some) => some.filter((control) => control.el.matches(OPTION_SELECTOR) && ariaRole(control.el) !== 'radio'));
  return ([listed[0], floating, listed[1]].find((some) => some.length) ?? []).map((control) => control.el);
}

/**
 * Stages a closed select just before an option. Typing the option's first letter
 * then picks it, with one real change on every system.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement} option
 * @returns {string} the letter, or '' when the option has none
 */
function stageOption(select, option) {
  const letter = option.label.trim().charAt(0);
  // Leaving the select ends any word that is being typed in it.
  select.blur();
  select.focus({ preventScroll: true });
  if (letter === '' || /[\uD800-\uDFFF]/.test(letter) || select.length < 2) return '';
  staging = ({ type }) => {
    if (type === 'keypress') select.selectedIndex = (option.index || select.length) - 1;
  };
  return letter;
}
