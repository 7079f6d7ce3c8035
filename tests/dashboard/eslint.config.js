// Paths are from the repository's root, where dev.sh runs the linter.
import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  // The tests too, since some of their functions run in the page.
  { languageOptions: { globals: globals.browser } },
  {
    files: ["service/dashboard/*.js"],
    rules: {
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property }))],
    },
  },
];
