// @ts-check

/**
 * Parses each selector and script, and runs none.
 * @param {{selector: boolean, code: string}[]} snippets
 * @returns {string[]} what is wrong with each, or ""
 */
function vet(snippets) {
  /** @param {() => unknown} parse */
  const mistake = (parse) => {
    try {
      parse();
      return "";
    } catch (error) {
      return error instanceof Error ? error.message : "";
    }
  };
  return snippets.map(({ selector, code }) => {
    if (selector) return mistake(() => document.querySelector(code)) && "is not a valid CSS selector";
    // A script is parsed whole before its first statement runs. As a function's body, it could hold a return.
    const message = mistake(() => globalThis.eval(`throw null;\n${code}`));
    return message && `is not valid JavaScript: ${message}`;
  });
}
