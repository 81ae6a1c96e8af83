// A scenario as the form holds it, and as the API takes it.

import { randomId } from "../core/format.js";

export const blankCheck = () => ({ text: "" });
export const blankCriterion = () => ({ weight: 1, checks: [blankCheck()] });
export const blankFact = () => ({ id: `fact-${randomId()}` });

export const blankScenario = () => ({
  difficulty: "medium",
  persona: { mood: "neutral" },
  objections: [],
  hiddenFacts: [],
  rubric: [blankCriterion()],
});

const slug = (title) =>
  title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 60);

/** Text that is not a number is sent as typed, for the service to refuse. */
const number = (typed) => (Number.isFinite(Number(typed)) ? Number(typed) : typed);

function tidy(fields, ...numbers) {
  const given = Object.entries(fields)
    .map(([name, value]) => [name, typeof value === "string" ? value.trim() : value])
    .filter(([, value]) => value !== false && value.length !== 0);
  return Object.fromEntries(
    given.map(([name, value]) => [name, numbers.includes(name) ? number(value) : value]),
  );
}

/** Lists keep every item, so that an error's index is the form's. */
export function finished(form) {
  return tidy(
    {
      ...form,
      id: form.id?.trim() || slug(form.title ?? "") || `scenario-${randomId()}`,
      persona: tidy(form.persona),
      hiddenFacts: form.hiddenFacts.map((fact) => tidy(fact)),
      rubric: form.rubric.map((criterion) => tidy(criterion, "weight")),
    },
    "maxTurns",
  );
}
