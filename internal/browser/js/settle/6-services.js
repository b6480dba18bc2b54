// @ts-check
// What the browser does for a page in its own time: storage, files, cryptography, the clipboard.

/** @type {(what: string, code: string) => Work} */
function startService(what, code) {
  const work = start(what, code, -1, cause());
  if (work.turns >= LINEAGE - 2) work.looping ||= work.born;
  expect(work, work.looping ? 0 : POPUP);
  return work;
}

/** @type {(what: string, owner: object | undefined, names: string) => void} */
function wrapPromises(what, owner, names) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (original, self, args) => carry(apply(original, self, args), startService(what, name)));
  }
}
// Only a secure context has some of these.
wrapPromises("cryptography", window.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt generateKey importKey sign verify");
wrapPromises("the page's cache", window.CacheStorage?.prototype, "open match");
wrapPromises("the page's cache", window.Cache?.prototype, "match put");
wrapPromises("a file", Blob.prototype, "arrayBuffer bytes text");
wrapPromises("a picture", window, "createImageBitmap");
wrapPromises("a program", window.WebAssembly, "compile compileStreaming instantiate instantiateStreaming");

/**
 * Awaits the object that a call returns, or else the one that it is made on, until
 * one of its last events.
 * @type {(what: string, owner: object, names: string, ends: string[]) => void}
 */
function wrapEvents(what, owner, names, ends) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (original, self, args) => {
      const result = apply(original, self, args);
      const source = result ?? self, work = startService(what, name);
      owners.set(source, work);
      // The events of a transaction's requests pass through it.
      listen(source, "success", (/** @type {Event} */ { target }) => target && owners.set(target, work), true);
      for (let i = 0; i < ends.length; i++) listen(source, ends[i], () => finish(work), { once: true });
      return result;
    });
  }
}
wrapEvents("the page's database", IDBFactory.prototype, "open", ["success", "error", "blocked"]);
wrapEvents("the page's database", IDBDatabase.prototype, "transaction", ["complete", "abort"]);
wrapEvents("a file", FileReader.prototype, "readAsArrayBuffer readAsDataURL readAsText", ["loadend"]);

// js/clipboard.js is told what the page's scripts copy.
const dispatch = borrow(EventTarget.prototype.dispatchEvent);
const NativeCustomEvent = CustomEvent;
/** @param {unknown} text */
const copied = (text) => void dispatch(window, new NativeCustomEvent("errand-copied", { detail: `${text}` }));
/** @param {ClipboardItem} [item] */
const textOf = async (item) => (item?.types.includes("text/plain") ? (await item.getType("text/plain")).text() : "");

const clipboard = window.Clipboard?.prototype;
wrap(clipboard, "writeText", (original, self, args) => then(apply(original, self, args), () => copied(args[0])));
wrap(clipboard, "write", (original, self, args) => then(apply(original, self, args), async () => copied(await textOf(args[0][0]))));
wrapPromises("the clipboard", clipboard, "write writeText");
wrap(DataTransfer.prototype, "setData", (original, self, args) => {
  apply(original, self, args);
  if (matches(/^(copy|cut) text(\/plain)?$/i, `${currentEvent(window)?.type} ${args[0]}`)) copied(args[1]);
});
