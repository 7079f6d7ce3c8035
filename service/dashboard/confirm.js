// The dialog that comes before anything that changes the service's state.
import { messageOf } from "./api.js";
import { h, patch } from "./dom.js";
import { button } from "./parts.js";

/**
 * Stays open, with the reason, if the action fails.
 * @param {object} question
 * @param {string} question.title
 * @param {import("./dom.js").Child} question.body
 * @param {string} question.yes
 * @param {string} question.no
 * @param {boolean} [question.destructive]
 * @param {(fields: FormData) => Promise<void>} question.act
 */
export function confirmThen({ title, body, yes, no, destructive, act }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  let busy = false;
  let failure = "";

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    failure = "";
    draw();
    try {
      await act(new FormData(/** @type {HTMLFormElement} */ (event.target)));
      dialog.close();
    } catch (error) {
      failure = messageOf(error);
    }
    busy = false;
    draw();
  }

  const draw = () =>
    patch(
      dialog,
      h(
        "form",
        { onsubmit: submit },
        h("h2", { id: "question" }, title),
        body,
        failure && h("p.failure", { role: "alert" }, failure),
        h(
          "div.buttons",
          {},
          button(no, !busy, () => dialog.close()),
          h(
            "button",
            { class: destructive ? "danger" : "primary", "aria-disabled": String(busy) },
            yes,
          ),
        ),
      ),
    );

  dialog.setAttribute("aria-labelledby", "question");
  // Closing would not call back a request that has been sent.
  dialog.oncancel = (event) => busy && event.preventDefault();
  dialog.onclose = () => dialog.remove();
  draw();
  dialog.showModal();
}

/** Withdraws a question whose page is no longer shown. */
export const dismissQuestion = () => document.querySelector("dialog")?.close();
