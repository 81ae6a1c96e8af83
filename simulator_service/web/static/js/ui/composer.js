// Where the trainee writes.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";

/** `onFinish` and `onSend` get the text. Enter sends, except in an email or on a touch screen. */
export function composer({ channel, onInput, onSend, onFinish }) {
  const enterSends = channel !== "email" && !matchMedia("(pointer: coarse)").matches;
  let state = {};

  const text = () => box.value.trim();
  const canSend = () => !state.busy && text();
  const canFinish = () => !state.busy && (state.spoken || text());

  function send(event) {
    event.preventDefault();
    if (canSend()) (state.ended ? onFinish : onSend)(text());
    box.focus();
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
    if (enterSends || event.ctrlKey || event.metaKey) send(event);
  }

  function oninput() {
    onInput(box.value);
    update({});
  }

  /** `busy`: an answer is awaited. `spoken`: there is a line to score. `ended`: the customer is done. */
  function update(changes) {
    state = { ...state, ...changes };
    if ("text" in changes && box.value !== changes.text) box.value = changes.text;
    box.readOnly = !!state.locked;
    box.placeholder = state.ended ? "Add a last word, if you like" : "Write your reply";
    sendButton.hidden = !!state.ended;
    sendButton.ariaDisabled = String(!canSend());
    finishButton.ariaDisabled = String(!canFinish());
    finishButton.classList.toggle("primary", !!state.ended);
    finishButton.textContent = text() && !state.busy ? "Send and finish" : "Finish and score";
  }

  const box = h("textarea", {
    "aria-label": "Your reply",
    rows: 2,
    dir: "auto",
    onkeydown,
    oninput,
  });
  const sendButton = h("button.button.primary", icon("send"), "Send");
  const finish = () => canFinish() && onFinish(text());
  const finishButton = h("button.button", { type: "button", onclick: finish });
  const keys = enterSends ? "Enter sends. Shift+Enter starts a new line." : "Ctrl+Enter sends.";
  const element = h(
    "form.composer",
    { onsubmit: send },
    box,
    h("div.actions", h("p.hint", keys), finishButton, sendButton),
  );
  return { element, update, focus: () => box.focus() };
}
