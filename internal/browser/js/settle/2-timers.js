// @ts-check
// Timers and frame callbacks.

/** @param {Function} callback */
function codeOf(callback) {
  const source = sourceOf(callback);
  if (!matches(/\[native code\]|\.(apply|call)\(/, source)) return source;
  // Bound functions, promise resolvers and a library's wrappers all read alike.
  // Who set the timer tells them apart.
  const limit = getOwnPropertyDescriptor(native.Error, "stackTraceLimit");
  defineProperty(native.Error, "stackTraceLimit", { value: CALLERS });
  const { stack } = new native.Error();
  if (limit) defineProperty(native.Error, "stackTraceLimit", limit);
  return typeof stack === "string" ? stack : source;
}

/** @type {(code: string, delay: number, parent: Work | undefined) => Work} */
function startTimer(code, delay, parent) {
  const work = start("a timer", code, delay, parent);
  const last = lastTurn(work);
  const key = `${delay} ${code}`;
  // A debounce sets its timer again for the time that is left, and that is no loop.
  if (last && (last.delay === delay || work.turns > 2)) work.looping ||= work.born;
  // A framework's scheduler can hide the parent of a clock's next tick.
  if (foreign(work) && running?.delay !== -1) ticking.add(key);
  else if (!parent && ticking.has(key)) work.action = 0;

  if (!work.looping) {
    expect(work, delay <= LONGEST_TIMER && !analytics.has(key) ? Infinity : 0);
    if (delay > LONGEST_TIMER && delay <= LONGEST_OWED && !analytics.has(key)) owe(work);
    if (delay > LONGEST_TIMER && delay <= POPUP && !foreign(work)) slowTimers.add(work);
  } else if (delay <= ANIMATION_PERIOD) {
    // On a starved machine even a few quick turns can take long.
    const few = work.turns < LINEAGE - 2 && work.turns * delay < ANIMATION_PERIOD;
    expect(work, few ? POPUP : work.looping + BRIEF - work.born);
  }
  return work;
}
/** @type {Set<string>} timers that work from before the action has set during it */
const ticking = own(new Set());
/** @type {Set<Work>} the action's timers that are awaited only if the page says it is waiting too */
const slowTimers = own(new Set());

/**
 * Whether a turn of a loop is worth waiting for: it is one of the first, or the
 * last one changed the page, or it may be polling for work that was under way.
 * @param {Work} work
 */
function lively(work) {
  const last = lastTurn(work);
  for (let older = work.parent; older; older = older === last ? undefined : older.parent) {
    if (older.changed) return true;
  }
  return work.turns < 3 || firmAt > (last ?? work).born;
}

/**
 * @param {string} set
 * @param {Map<unknown, Work>} timers
 * @param {(args: any[]) => number} delayOf
 */
function wrapTimer(set, timers, delayOf) {
  const repeats = set === "setInterval";
  wrap(window, set, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(original, self, args);
    let work = startTimer(codeOf(callback), delayOf(args), cause());
    if (repeats && work.delay >= CLOCK_PERIOD) cancel(work);
    args[0] = /** @this {unknown} */ function () {
      const turn = work;
      if (slowTimers.delete(turn)) pending.add(turn);
      finish(turn);
      if (foreign(turn)) ticking.add(`${turn.delay} ${turn.code}`);
      if (!repeats) timers.delete(id);
      running = turn;
      try {
        return apply(callback, this, arguments);
      } finally {
        if (timers.has(id)) timers.set(id, (work = startTimer(turn.code, turn.delay, turn)));
        enter(turn);
      }
    };
    const id = apply(original, self, args);
    timers.set(id, work);
    return id;
  });
}

/** @type {(clear: string, timers: Map<unknown, Work>) => void} */
function wrapClear(clear, timers) {
  wrap(window, clear, (original, self, args) => {
    const work = timers.get(args[0]);
    if (work) cancel(work);
    timers.delete(args[0]);
    return apply(original, self, args);
  });
}

/** @param {any[]} args */
const delayOf = (args) => (typeof args[1] === "number" || typeof args[1] === "string" ? +args[1] || 0 : 0);
const [timeouts, frameCallbacks, idlers] = [0, 1, 2].map(() => own(new Map()));
wrapTimer("setTimeout", timeouts, delayOf);
wrapTimer("setInterval", timeouts, delayOf);
wrapClear("clearTimeout", timeouts);
wrapClear("clearInterval", timeouts);
wrapTimer("requestIdleCallback", idlers, () => 0);
wrapClear("cancelIdleCallback", idlers);
wrapTimer("requestAnimationFrame", frameCallbacks, () => 16);
wrapClear("cancelAnimationFrame", frameCallbacks);

wrap(/** @type {any} */ (window).Scheduler?.prototype, "postTask", (original, self, args) => {
  const callback = args[0];
  if (typeof callback !== "function") return apply(original, self, args);
  const work = startTimer(codeOf(callback), delayOf([callback, args[1]?.delay]), cause());
  args[0] = () => (enter(work), callback());
  return carry(apply(original, self, args), work);
});
