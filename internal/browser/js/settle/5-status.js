// @ts-check
// What errand calls.

/** A frame that is out of sight is never drawn, so its callbacks never run. @param {Work} work */
const undrawn = (work) => work.delay === 16 && window !== top && now() > work.born + ANIMATION_PERIOD;

/** @typedef {{pixels: boolean, held: string}} Options */

/** @param {Options} options */
function report(options) {
  try {
    return assess(options);
  } catch {
    return undefined; // The page has broken its own DOM methods, and must be taken as it is.
  }
}

/** @param {Options} options */
function assess({ pixels, held }) {
  const time = now();
  let busy = "";
  let waiting = "";
  pending.forEach((work) => {
    // A request of the page's load that never ends is a long poll.
    const suspect = action === 1 && work.until === Infinity && work.delay < 0 && time > work.born + BRIEF && matches(/^GET /i, work.code);
    if (time > work.until || undrawn(work) || (suspect && includes(held, work.code))) return void pending.delete(work);
    if (work.looping && !lively(work)) return;
    busy ||= work.what;
    if (!work.looping) firmAt = time;
    if (suspect) waiting += `${work.code}\n`;
  });
  expanded.forEach((since, control) => {
    if (time > since + POPUP || (!busy && !lacksPopup(control))) expanded.delete(control);
    else busy ||= "the popup of an expanded control";
  });
  if (!busy) eachAnimation((animation) => (busy ||= awaited(animation, pixels) ? "an animation" : ""));
  if (!busy && slowTimers.size && saysLoading()) busy = "a timer";
  if (!busy && refreshesSoon()) busy = "a refresh";
  if (busy && !pending.size) firmAt = time;
  // Changes with no known cause get only so long, since they may be a ticker's.
  if (!busy && stirred && time < firmAt + BRIEF) busy = "changes to the page";
  stirred = false;
  return { busy, waiting, download, moved };
}

/** @param {() => void} callback is called once the next frame has been drawn */
function afterFrame(callback) {
  nextFrame(() => {
    listen(port1(tasks), "message", callback, { once: true });
    post(port2(tasks), 0);
  });
}
port1(tasks).start();

/** @type {Promise<unknown> | undefined} */
let second;

defineProperty(window, "__errandSettle", {
  value: {
    /** @param {boolean} isDeed */
    begin(isDeed) {
      action++;
      if (isDeed) beginDeed();
      firmAt = now();
      slowTimers.clear();
      stirred = false;
      download = false;
      pending.clear();
      expanded.clear();
      ticking.clear();
      started.clear();
      watch();
      eachAnimation((animation) => earlier.add(animation));
    },
    status: report,
    owed() {
      let busy = "";
      owed.forEach((work) => (busy ||= undrawn(work) ? "" : work.what));
      return { busy };
    },
    /** Whether the page has more to do that would come before a person's next key. */
    midKey() {
      let soon = false;
      pending.forEach((work) => (soon ||= !work.looping && work.delay >= 0 && work.delay <= KEY_GAP));
      return soon;
    },
    /**
     * What an action does at once shows in the first frame. A change in the
     * second means that more may follow.
     */
    firstFrame: () =>
      new native.Promise((resolve) => {
        moved = false;
        eachAnimation((animation) => (moved ||= awaited(animation, true)));
        afterFrame(() => {
          stirred = false;
          second = new native.Promise((drawn) => afterFrame(() => drawn(undefined)));
          resolve({ moved });
        });
      }),
    /** @param {Options} options */
    secondFrame: (options) => then(second, () => report(options)),
  },
});
