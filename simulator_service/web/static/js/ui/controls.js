import { h } from "../core/dom.js";
import { initials, words } from "../core/format.js";
import { icon } from "./icons.js";

/** Runs `action` unless the control is still busy. Unlike `disabled`, this keeps the focus. */
export async function whileBusy(control, action) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  try {
    await action();
  } finally {
    control.ariaDisabled = null;
  }
}

/** `look` is any of primary, quiet, danger and small. `name` is for a label that needs context. */
export function button(label, action, { look, symbol, name } = {}) {
  const onclick = () => whileBusy(element, action);
  const attributes = { type: "button", class: look, "aria-label": name, onclick };
  const element = h("button.button", attributes, symbol && icon(symbol), label);
  return element;
}

export const linkButton = (label, href, { look, symbol, name } = {}) =>
  h("a.button", { href, class: look, "aria-label": name }, symbol && icon(symbol), label);

export const deleteButton = (name, action) =>
  button("", action, { look: "quiet small", symbol: "trash", name });

const TONES = {
  good: ["pass", "met", "easy", "pleased", "acknowledged"],
  warn: ["partial", "undecided", "medium", "confused", "anxious", "appealed", "timeout"],
  bad: ["fail", "missed", "hard", "frustrated", "angry", "failed"],
  accent: ["running", "queued", "overridden"],
};

/** The colour of an enum value, as a class. */
export const tone = (value) =>
  Object.keys(TONES).find((name) => TONES[name].includes(value)) ?? "plain";

export const badge = (value, label = words(value)) =>
  h("span.badge", { class: tone(value) }, label);

export const avatar = (name) => h("span.avatar", { "aria-hidden": "true" }, initials(name));

/** Short facts on one line, with dots between them. */
export const facts = (...items) =>
  h(
    "p.facts",
    items.filter(Boolean).map((item) => h("span", item)),
  );
