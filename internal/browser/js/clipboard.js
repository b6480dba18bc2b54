// @ts-check
// Runs in the isolated world of every frame. It reports what is copied, and can put it back.

/** @type {any} */ (globalThis).errandClipboard ??= (() => {
  /** @param {string} text */
  const report = (text) => /** @type {any} */ (globalThis).errandCopied(text);
  /** @type {string | undefined} */
  let restoring;

  /** @param {ClipboardEvent} event */
  function onCopy(event) {
    if (restoring !== undefined) {
      event.clipboardData?.setData("text/plain", restoring);
      event.preventDefault();
      event.stopImmediatePropagation();
      return;
    }
    const selected = String(getSelection());
    if (event.isTrusted && selected) report(selected);
  }
  addEventListener("copy", onCopy, true);
  addEventListener("cut", onCopy, true);
  addEventListener("errand-copied", (event) => report(/** @type {CustomEvent} */ (event).detail));

  return {
    /** @param {string} text */
    restore(text) {
      restoring = text;
      document.execCommand("copy");
      restoring = undefined;
    },
  };
})();
