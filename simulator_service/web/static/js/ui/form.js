// Forms, with the API's objections beside the fields that they concern.

import { keepQuery } from "../core/address.js";
import { focusOn, h, newId } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { Problem } from "../core/problem.js";
import { whileBusy } from "./controls.js";
import { load } from "./notices.js";

export function form(submitLabel, action, fields, ...otherButtons) {
  const submit = h("button.button.primary", submitLabel);
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, action);
  };
  const oninput = (event) => clearErrors(event.target.closest("[data-path]"));
  return h(
    "form.form",
    { novalidate: true, onsubmit, oninput },
    fields,
    h("div.actions", submit, otherButtons),
  );
}

/** Runs `action`. If the API refuses fields, they are marked and the first gets the focus. */
export async function markingErrors(root, action, prefix = "") {
  clearErrors(root);
  try {
    return await action();
  } catch (error) {
    const places = [...root.querySelectorAll("[data-path]")];
    const found = (error.violations ?? []).map(({ field, description }) => ({
      place: nearest(places, camelCase(field.replace(prefix, ""))),
      description,
    }));
    for (const { place, description } of found) if (place) mark(place, description);
    const first = root.querySelector(".field-error");
    if (!first || found.some(({ place }) => !place)) throw error;

    // After the summary has been shown, which scrolls too.
    setTimeout(() => reveal(first));
    const marked = count(
      root.querySelectorAll(".field-error").length,
      "field needs",
      "fields need",
    );
    throw new Problem(`${marked} another look.`, "Correct what is marked, then try again.");
  }
}

/** The field with this path or, failing that, the closest group around it. */
function nearest(places, path) {
  const parent = path.replace(/(^|[.[])[^.[]*$/, "");
  const exact = places.find(({ dataset }) => dataset.path.split(" ").includes(path));
  return exact ?? (parent ? nearest(places, parent) : undefined);
}

const camelCase = (path) => path.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());

const controlOf = (place) => place.querySelector(":scope > :is(input, textarea, select)");

function mark(place, description) {
  if (place.querySelector(":scope > .field-error")) return;
  const label = place.querySelector("label, legend").firstChild.textContent;
  const isPredicate = /^(is|must|needs) /.test(description);
  const message = h(
    "p.field-error",
    { id: newId() },
    isPredicate ? `${label} ${description}.` : `${words(description)}.`,
  );
  place.append(message);
  const control = controlOf(place);
  if (!control) return;
  const described = control.getAttribute("aria-describedby") ?? "";
  control.setAttribute("aria-describedby", `${message.id} ${described}`.trim());
  control.ariaInvalid = "true";
}

function reveal(message) {
  message.closest("details")?.setAttribute("open", "");
  const control = controlOf(message.parentElement);
  if (control) control.focus();
  else focusOn(message);
  message.scrollIntoView({ block: "center" });
}

function clearErrors(root) {
  for (const message of root?.querySelectorAll(".field-error") ?? []) {
    const control = controlOf(message.parentElement);
    const described = control?.getAttribute("aria-describedby").replace(message.id, "");
    control?.setAttribute("aria-describedby", described.trim());
    control?.removeAttribute("aria-invalid");
    message.remove();
  }
}

/** Fields that write to `query`, over results that follow them. */
export function filtered(query, fields, build) {
  const results = h("div.stack");
  const onchange = () => {
    keepQuery(query);
    load(results, build);
  };
  load(results, build);
  return [h("div.filters", { role: "search", onchange }, fields), results];
}
