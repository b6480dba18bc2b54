// @ts-check
// A walk that is made before the page is known to have settled.

/** What the last glimpse saw of the things that change without a mutation. */
let glimpsed = '';

function unwatchedState() {
  const focused = focusedElement(), page = pageScroller();
  return JSON.stringify([
    location.href, focused && idOf(focused), page?.scrollWidth, page?.scrollHeight, document.fonts.status,
    lastWalk.fields.map((field) => [rawValue(field), field.matches(':checked'), field.matches(':indeterminate')]),
  ]);
}

/**
 * It declines after a press that went astray. That is aimed again, and must be
 * checked against what the agent saw, which a walk would replace.
 * @param {WalkOptions} options
 */
function glimpse(options) {
  if (expectedPress?.missed) return null;
  const found = survey(options);
  glimpsed = unwatchedState();
  return found;
}

const glimpseHolds = () => glimpsed === unwatchedState();
