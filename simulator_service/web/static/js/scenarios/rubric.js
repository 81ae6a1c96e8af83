// The rubric's part of the scenario form.

import { fill, h } from "../core/dom.js";
import { checkField, fieldRow, selectField, textField } from "../ui/fields.js";
import { repeated } from "./repeated.js";
import { blankCheck, blankCriterion } from "./shape.js";

const KINDS = {
  text: "The judge decides",
  said: "Says the words",
  neverSaid: "Never says the words",
  factDiscovered: "Finds out the fact",
};

export const rubricFields = ({ rubric, hiddenFacts }) =>
  repeated(rubric, {
    title: "Rubric",
    hint: "Up to 12 criteria. Each scores the share of its checks that are met.",
    noun: "criterion",
    path: "rubric",
    look: "boxed",
    most: 12,
    blank: blankCriterion,
    fields: (index, path) => criterionFields(rubric[index], path, hiddenFacts),
  });

function criterionFields(criterion, path, facts) {
  const text = (name, label, options) =>
    textField(criterion, name, label, { path: `${path}.${name}`, ...options });
  const optional = true;
  return [
    // A new criterion's id is made from its name, so an error in the id belongs here.
    h(
      "div.name-and-weight",
      text("name", "Criterion", { path: `${path}.id ${path}.name` }),
      text("weight", "Weight"),
    ),
    repeated(criterion.checks, {
      title: "Checks",
      noun: "check",
      path: `${path}.checks`,
      most: 20,
      blank: blankCheck,
      fields: (index, place) => checkFields(criterion.checks, index, place, facts),
    }),
    fieldRow(
      text("description", "Description", {
        optional,
        path: `${path} ${path}.description`,
        hint: "With no checks, this is rated on five levels.",
      }),
      text("appliesWhen", "Applies when", {
        optional,
        hint: "If this never arises, it does not count.",
      }),
    ),
    checkField(criterion, "mustPass", "Must pass: missing it fails the conversation"),
  ];
}

function checkFields(checks, index, path, facts) {
  const label = `Check ${index + 1}`;
  const chosen = { kind: Object.keys(checks[index])[0] };
  if (!(chosen.kind in KINDS)) return h("pre", JSON.stringify(checks[index]));

  const options = { path, unlabelled: true };
  const value = h("div");
  const draw = () =>
    fill(
      value,
      chosen.kind === "factDiscovered"
        ? factField(checks[index], label, facts, options)
        : textField(checks[index], chosen.kind, label, {
            ...options,
            placeholder: chosen.kind === "text" && "The agent apologises.",
          }),
    );

  const kind = selectField(chosen, "kind", `Kind of check ${index + 1}`, Object.entries(KINDS), {
    unlabelled: true,
  });
  let words = "";
  kind.addEventListener("input", () => {
    const { factDiscovered, ...typed } = checks[index];
    words = Object.values(typed)[0] ?? words;
    checks[index] = { [chosen.kind]: chosen.kind === "factDiscovered" ? "" : words };
    draw();
  });
  draw();
  return h("div.kind-and-value", kind, value);
}

/** The facts are written further up the form, so the choices are read anew on each visit. */
function factField(check, label, facts, options) {
  const choices = () => [
    ["", "Choose a hidden fact"],
    ...facts.map(({ id, topic }) => [id, topic || "(no topic yet)"]),
  ];
  const field = selectField(check, "factDiscovered", label, choices(), options);
  const select = field.querySelector("select");
  select.addEventListener("focus", () => {
    fill(
      select,
      choices().map(([value, text]) =>
        h("option", { value, selected: value === check.factDiscovered }, text),
      ),
    );
  });
  return field;
}
