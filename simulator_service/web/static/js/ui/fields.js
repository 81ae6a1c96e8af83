// Form fields. Each shows one property of a plain object, and writes to it as the user types.

import { h, newId } from "../core/dom.js";
import { words } from "../core/format.js";

/** Enum values as options: a value and its label. */
export const named = (...values) => values.map((value) => [value, words(value)]);

/** `path` is where the API's errors for it point, such as `rubric[0].weight`. Spaces part several. */
function field(control, label, { hint, path, optional, unlabelled }) {
  const id = (control.id = newId());
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div.field",
    { "data-path": path },
    h(
      "label",
      { for: id, class: unlabelled && "unseen" },
      label,
      optional && h("span.optional", " (optional)"),
    ),
    hint && h("p.hint", { id: `${id}-hint` }, hint),
    control,
  );
}

function bind(control, target, name) {
  control.value = target[name] ?? "";
  control.addEventListener("input", () => (target[name] = control.value));
  return control;
}

/** With `rows`, it takes several lines. */
export function textField(target, name, label, { rows, type, placeholder, ...options } = {}) {
  const attributes = { placeholder, dir: "auto", autocomplete: "off" };
  const control = rows
    ? h("textarea", { rows, ...attributes })
    : h("input", { type, ...attributes });
  return field(bind(control, target, name), label, options);
}

/** `choices` holds a value and a label for each option. */
export function selectField(target, name, label, choices, options = {}) {
  if (!choices.some(([value]) => value === target[name])) target[name] = choices[0]?.[0] ?? "";
  const control = h(
    "select",
    choices.map(([value, text]) => h("option", { value }, text)),
  );
  return field(bind(control, target, name), label, options);
}

export function checkField(target, name, label) {
  const oninput = (event) => (target[name] = event.target.checked);
  return h(
    "label.check",
    h("input", { type: "checkbox", checked: !!target[name], oninput }),
    label,
  );
}

/** A few choices, all in view. */
export function choiceField(target, name, label, choices) {
  if (!choices.some(([value]) => value === target[name])) target[name] = choices[0][0];
  const group = newId();
  const choice = ([value, text]) => {
    const state = { checked: target[name] === value, oninput: () => (target[name] = value) };
    return h("label", h("input", { type: "radio", name: group, ...state }), h("span", text));
  };
  return h(
    "fieldset.field",
    { "data-path": name },
    h("legend", label),
    h("div.choices", choices.map(choice)),
  );
}

export const fieldRow = (...fields) => h("div.field-row", fields);
