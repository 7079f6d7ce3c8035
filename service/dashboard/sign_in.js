// The form that asks for a token.
import { h } from "./dom.js";

/**
 * @param {string} refusal Why the last token will not do; empty if there was none.
 * @param {(token: string) => void} onToken
 */
export function signInForm(refusal, onToken) {
  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    const value = String(new FormData(form).get("token")).trim();
    form.reset();
    onToken(value);
  }
  return h(
    "form.card.sign-in",
    { key: "sign in", onsubmit: submit },
    h("h1", {}, "Sign in"),
    h("p.muted", {}, "Give a principal's token or a JWT. It is kept for this tab only."),
    h(
      "label",
      {},
      "Token",
      h("input", {
        name: "token",
        type: "password",
        required: true,
        autocomplete: "off",
        // Anything else cannot be sent in a header.
        pattern: " *[!-~][ -~]*",
        title: "A token has only ASCII letters, digits and punctuation.",
      }),
    ),
    refusal && h("p.failure", { role: "alert" }, refusal),
    h("button.primary", {}, "Sign in"),
  );
}
