// @ts-check
// What Go calls. An expected failure is a value with a `refusal`.

/**
 * The calls about the document.
 * @satisfies {Record<string, (...args: any[]) => unknown>}
 */
const documentCalls = {
  survey,
  glimpse,
  glimpseHolds,
  mentionsAny,
  query,
  boxesOf,
  redrawn,
  enteredText,
  endEntry,

  /** @param {string} selector */
  find(selector) {
    let matches;
    try {
      matches = selectAllDeep(selector);
    } catch {
      return refuse('invalid', 'is not a valid CSS selector');
    }
    return inspectOne(matches);
  },

  /** @param {string} text */
  findText: (text) => inspectOne(elementsSaying(document.body ?? document.documentElement, squeezed(text))),

  /** @param {Point} point */
  controlAt(point) {
    expectedPress = undefined;
    const el = controlAt(point);
    return el ? inspect(el) : {};
  },

  /** @param {HTMLElement} frame */
  frameElement: (frame) => ({ document: DOCUMENT, id: idOf(frame), placement: placementOf(frame), drawn: isDrawn(frame) }),

  /** Ends the watch that `aim` began, and says whether the press went astray. */
  pressMissed() {
    const missed = expectedPress?.missed === true;
    expectedPress = undefined;
    return missed;
  },

  /** @param {string} text what is about to be typed, or '' once it has been */
  typingSecret(text) {
    listenToInput();
    secretTyping = text;
  },

  /** Says whether the page has accepted a drag since the last call. */
  dropAccepted() {
    const accepted = lastDragOver?.defaultPrevented === true;
    lastDragOver = undefined;
    listenToInput();
    return accepted;
  },

  /** @param {string} types a pattern of event types */
  mute(types) {
    muted = new RegExp(types);
  },
};

/**
 * The calls about one element, which Go names by a NodeRef.
 * @satisfies {Record<string, (el: any, ...args: any[]) => unknown>}
 */
const elementCalls = {
  /** @type {(el: Element) => Element} */
  element: (el) => el,
  beginEntry,
  stageValue,
  assignValue,

  /** @param {Element} el */
  upload(el) {
    const input = fileInputOf(el);
    return refuseChanged(el) ?? (input && isDisabled(input) ? refuse('disabled', 'is disabled')
      : { input: input ? idOf(input) : 0, dropArea: !controlRole(el) });
  },

  /** @type {(el: Element, inner: Point | null, presses: boolean) => object} */
  aim(el, inner, presses) {
    const aimed = inner ? aimThrough(/** @type {HTMLElement} */ (el), inner) : aimAt(el, presses);
    listenToInput();
    expectedPress = presses && 'point' in aimed && aimed.point ? { el, point: aimed.point } : undefined;
    return aimed;
  },

  /** @type {(el: Element, share: number) => unknown} */
  reveal(el, share) {
    if (surfacesOf(el).length === 0) return refuse('no_shape', 'is not visible');
    bringIntoView(el, share);
    return {};
  },

  /** @param {Element} el */
  middle(el) {
    const box = portsOf(el).reduce(intersection, (surfacesOf(el).at(0) ?? el).getBoundingClientRect());
    return hasArea(box) ? { point: { x: box.x + box.width / 2, y: box.y + box.height / 2 } } : refuse('no_shape', 'cannot be brought into view');
  },

  /** @type {(frame: HTMLElement, points: Point[]) => object} */
  coversOver: (frame, points) => ({
    covers: points.map((point) => {
      const aimed = aimThrough(frame, point);
      return 'refusal' in aimed ? aimed.refusal.cover : undefined;
    }),
  }),

  /** @param {HTMLElement} el */
  focus(el) {
    const target = /** @type {HTMLElement} */ (fieldOf(el));
    const refusal = refuseChanged(el) ?? (isDisabled(target) ? refuse('disabled', 'is disabled') : undefined);
    if (refusal) return refusal;
    lastSeen.delete(el);
    target.focus();
    const focused = focusedElement();
    return { focused: focused !== null && holds(target, focused) };
  },

  /** @param {Element} el */
  field(el) {
    const field = fieldOf(el);
    return refuseChanged(el) ?? {
      id: idOf(field), kind: fieldKind(field), readOnly: isReadOnly(field), disabled: isDisabled(field),
      focused: focusedElement() === field && document.hasFocus(),
      expanded: attr(field, 'aria-expanded') === 'true' || attr(el, 'aria-expanded') === 'true',
      value: ariaRole(field) === 'slider' && !isField(field) ? attr(field, 'aria-valuenow') : isPassword(field) ? '' : rawValue(field),
      checked: statesOf(field).includes('checked'),
      multiple: field.hasAttribute('multiple'),
      suggests: field instanceof HTMLInputElement && field.list !== null,
    };
  },

  /** @type {(el: Element, opened: boolean) => object} */
  options: (el, opened) => ({ options: optionsOf(el, opened) }),

  /** @type {(option: HTMLOptionElement) => object} */
  stageOption: (option) => ({ letter: stageOption(/** @type {HTMLSelectElement} */ (option.closest('select')), option) }),

  /** @type {(option: Element, screens: Point) => object} */
  scrollList(option, screens) {
    const list = scrollerOf(option);
    return { moved: list !== pageScroller() && scrollPane(list, screens, { x: 0, y: 0 }) };
  },

  /** @type {(el: Element, screens: Point, pixels: Point) => object} */
  scroll: (el, screens, pixels) => ({ moved: scrollPane(el === pageScroller() ? el : scrollerOf(el), screens, pixels) }),
};

/**
 * Describes the match that a search meant: the visible one, if there is one.
 * @param {Element[]} matches
 */
function inspectOne(matches) {
  const visible = matches.filter((el) => surfacesOf(el).length > 0);
  if (visible.length > 1) return refuse('invalid', `matches ${visible.length} visible elements`);
  const el = visible.at(0) ?? matches.at(0);
  if (el) lastSeen.delete(el);
  return el ? inspect(el) : {};
}

/**
 * Describes one element outside a walk.
 * @param {Element} el
 */
function inspect(el) {
  const text = el instanceof HTMLElement && !isField(el) && !isEditor(el) ? fold(el.innerText) : '';
  return {
    document: DOCUMENT,
    control: describe(el, controlRole(el) || 'clickable', text),
    box: rounded((surfacesOf(el).at(0) ?? el).getBoundingClientRect()),
    placement: isFrame(el) ? placementOf(/** @type {HTMLElement} */ (el)) : undefined,
  };
}

connectToHook();
listenToInput();

Object.assign(globalThis, {
  errandSnapshot: {
    /** @type {(name: keyof typeof documentCalls, ...args: unknown[]) => unknown} */
    call(name, ...args) {
      memo.clear();
      return Reflect.apply(documentCalls[name], null, args);
    },

    /** @type {(name: keyof typeof elementCalls, node: NodeRef, ...args: unknown[]) => unknown} */
    callOn(name, node, ...args) {
      memo.clear();
      const el = node.id ? node.document === DOCUMENT && elementOf(node.id) : pageScroller();
      return el ? Reflect.apply(elementCalls[name], null, [el, ...args]) : refuse('stale', 'is no longer on the page');
    },
  },
});
