// The dialog that comes before anything that changes the service's state.
import { messageOf } from "./api.js";
import { foreign, h, patch } from "./dom.js";
import { button } from "./parts.js";

/**
 * Stays open, with the reason, if the action fails or comes too late.
 * @param {object} question
 * @param {string} question.title
 * @param {import("./dom.js").Child} question.body
 * @param {string} question.yes
 * @param {string} question.no
 * @param {boolean} [question.destructive]
 * @param {(fields: FormData) => Promise<string>} question.act Says why, if it came too late.
 * @param {() => void} question.reload Called after every attempt.
 */
export function confirmThen({ title, body, yes, no, destructive, act, reload }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  let busy = false;
  let failure = "";
  let tooLate = "";

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    failure = "";
    draw();
    try {
      tooLate = await act(new FormData(/** @type {HTMLFormElement} */ (event.target)));
      if (!tooLate) dialog.close();
    } catch (error) {
      failure = messageOf(error);
    }
    busy = false;
    draw();
    if (tooLate) dialog.querySelector("button")?.focus();
    reload();
  }

  const draw = () =>
    patch(
      dialog,
      h(
        "form",
        { onsubmit: submit },
        h("h2", { id: "question" }, title),
        !tooLate && body,
        (failure || tooLate) && h("p.failure", { role: "alert" }, foreign(failure || tooLate)),
        h(
          "div.buttons",
          {},
          button(tooLate ? "Close" : no, !busy, () => dialog.close()),
          !tooLate &&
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
  dialog.addEventListener("cancel", (event) => busy && event.preventDefault());
  dialog.onclose = () => dialog.remove();
  draw();
  dialog.showModal();
}

/** @param {string} label */
export const noteField = (label) =>
  h("label", {}, label, h("textarea", { name: "note", rows: 3, required: true, maxlength: 1024 }));

/** Withdraws a question whose page is no longer shown. */
export const dismissQuestion = () => document.querySelector("dialog")?.close();
