// @ts-check
// The files of this folder are joined in order into one function, which runs in the
// page's own world before its scripts. It tells whether what the current action
// started has finished.
//
// Every timer, frame callback, request and message is a piece of Work that
// remembers the piece under which it was started. Work is the action's unless it
// descends from work that was there before. Work that keeps restarting itself is
// a loop, and is awaited only while it looks like a short animation.
//
// The page must not notice. Built-ins are wrapped in proxies, which keep their
// names and results, and nothing here calls a method that the page could have
// replaced: hence the borrowed methods, and loops by index.

const LONGEST_TIMER = 1100; // ms; a longer one is a time-out, not a step of the action
const LONGEST_OWED = 5000; // for a timer that is awaited only before grading
const CLOCK_PERIOD = 1000; // an interval of this or more is a clock or a poll
const ANIMATION_PERIOD = 250; // a loop at least this quick may be an animation
const BRIEF = 1000; // for an animation loop, a stream, or a reply that may never come
const BEACON = 200; // for a request whose answer the page is unlikely to use
const LONGEST_ANIMATION = 2000;
const POPUP = 3000; // for the popup of a control that says it is expanded
const PROMISE_DEPTH = 40; // how far a cause is followed along a chain of promises
const KEY_GAP = 50; // between the keys of a quick typist
const CALLERS = 24; // enough stack frames to reach through a library
const LINEAGE = 12; // how many ancestors are remembered

/**
 * @typedef {object} Work
 * @property {string} what words for the user
 * @property {string} code what it runs or fetches; equal code in a lineage is a loop
 * @property {number} delay of a timer; -1 otherwise
 * @property {number} action the action that it belongs to
 * @property {Work | undefined} parent
 * @property {number} born
 * @property {number} until when it is no longer awaited
 * @property {number} looping since when its lineage has been a loop; 0 if it is not
 * @property {number} turns how many ancestors have the same code
 * @property {boolean} changed whether it has changed the page
 * @property {boolean} followed whether it has started work that is awaited to its end
 * @property {boolean} slow whether it is a request that took long
 */

const { apply, construct, getOwnPropertyDescriptor, defineProperty } = Reflect;
const native = { Proxy, Promise, Error, WeakRef, URL, parseFloat };
/** @type {(fn: any) => (self: any, ...args: any[]) => any} */
const borrow = (fn) => (self, ...args) => apply(fn, self, args);
/** @type {(owner: object, name: string) => (self: any) => any} */
const getter = (owner, name) => borrow(getOwnPropertyDescriptor(owner, name)?.get);
/**
 * Gives a collection its own copy of its methods.
 * @type {<T extends object>(collection: T) => T}
 */
const own = (collection) => Object.defineProperties(collection, Object.getOwnPropertyDescriptors(Object.getPrototypeOf(collection)));

const now = performance.now.bind(performance);
const microtask = queueMicrotask.bind(window);
const nextFrame = requestAnimationFrame.bind(window);
const computedStyle = getComputedStyle.bind(window);
const then = borrow(Promise.prototype.then);
const sourceOf = borrow(Function.prototype.toString);
const includes = borrow(String.prototype.includes);
const matches = borrow(RegExp.prototype.exec);
const listen = borrow(EventTarget.prototype.addEventListener);
const post = borrow(MessagePort.prototype.postMessage);
const currentEvent = getter(window, "event");
const attribute = borrow(Element.prototype.getAttribute);
const selectIn = borrow(Element.prototype.querySelectorAll);
const selectAll = borrow(Document.prototype.querySelectorAll);
const visible = borrow(Element.prototype.checkVisibility);
const documentAnimations = borrow(Document.prototype.getAnimations);
const shadowAnimations = borrow(ShadowRoot.prototype.getAnimations);
const observe = borrow(MutationObserver.prototype.observe);

let action = 1; // A new document is part of the action that loaded it.
let firmAt = now(); // when the action's work, loops aside, was last under way
let stirred = false; // whether the action has changed the page since this was last reset
let moved = false; // whether anything has run or changed since frames began to be counted
/** @type {Work | undefined} */
let running;
/** @type {Set<Work>} the action's work that has not finished */
const pending = own(new Set());
/** @type {WeakMap<object, Work>} the work behind the events of a request, socket or port */
const owners = own(new WeakMap());
/** @type {Set<string>} timers that have been seen to do nothing but send a beacon */
const analytics = own(new Set());
/** @type {Set<string>} the code of the action's work so far */
const started = own(new Set());

/** @param {Work | undefined} work */
const foreign = (work) => work !== undefined && work.action !== action;

/** @type {Work} stands for whatever a server or a worker sends unasked */
const unasked = { ...start("", "", -1, undefined), action: 0 };

/** @returns {Work | undefined} the work under which the current script runs */
function cause() {
  if (running) return running;
  const event = currentEvent(window);
  if (!event?.target) return undefined;
  return owners.get(event.target) ?? (event.type === "message" && !event.source ? unasked : undefined);
}

/**
 * Makes work the cause of what runs now, and of the promise callbacks that
 * follow. They all run before the next task, so the cause cannot leak into it.
 * @param {Work} work
 */
function enter(work) {
  running = work;
  let depth = PROMISE_DEPTH;
  const follow = () => {
    if (running !== work) return;
    if (depth-- > 0) microtask(follow);
    else running = undefined;
  };
  microtask(follow);
}

/**
 * @param {string} what
 * @param {string} code
 * @param {number} delay
 * @param {Work | undefined} parent
 * @returns {Work}
 */
function start(what, code, delay, parent) {
  const born = now();
  // What a loop does for the first time, such as at its end, is not part of it.
  const looping = started.has(code) ? (parent?.looping ?? 0) : 0;
  if (!foreign(parent) && now() < firmAt + POPUP) started.add(code);
  const work = { what, code, delay, parent, born, looping, action: parent?.action ?? action, until: Infinity, turns: 0, changed: false, followed: false, slow: false };
  for (let depth = 0, older = parent; older; older = older.parent) {
    if (older.code === code) work.turns++;
    if (++depth === LINEAGE) older.parent = undefined;
  }
  return work;
}

/** @type {(work: Work, limit: number) => void} */
function expect(work, limit) {
  if (work.parent && limit === Infinity) work.parent.followed = true;
  if (limit === Infinity) owe(work);
  if (foreign(work) || limit <= 0) return;
  work.until = work.born + limit;
  pending.add(work);
}

let deed = action; // the last action that did something to the page, unlike a wait
/** @type {Set<Work>} the unfinished one-off work of that action and those since, awaited or not */
const owed = own(new Set());

/** @param {Work} work */
function owe(work) {
  for (let /** @type {Work | undefined} */ older = work; older; older = older.parent) if (older.looping) return;
  if (work.action >= deed) owed.add(work);
}

function beginDeed() {
  deed = action;
  owed.forEach((work) => work.action < deed && owed.delete(work));
}
// A driver announces no action, but its input shows one.
for (const type of ["pointerdown", "keydown"]) listen(window, type, (/** @type {Event} */ event) => event.isTrusted && beginDeed(), true);

/** @param {Work} work */
function finish(work) {
  owed.delete(work);
  moved = true;
  if (!pending.delete(work) || work.looping) return;
  firmAt = now();
  stirred = true; // What it set off may take a frame to show.
}

/** @param {Work} work */
function cancel(work) {
  owed.delete(work);
  pending.delete(work);
  slowTimers.delete(work);
}

/** @param {Work} work @returns {Work | undefined} its last ancestor with the same code */
function lastTurn(work) {
  let older = work.parent;
  while (older && older.code !== work.code) older = older.parent;
  return older;
}

/**
 * @param {Element | Window | any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} handler
 */
function wrap(owner, name, handler) {
  if (owner?.[name]) owner[name] = new native.Proxy(owner[name], /** @type {ProxyHandler<Function>} */ ({ __proto__: null, apply: handler }));
}
