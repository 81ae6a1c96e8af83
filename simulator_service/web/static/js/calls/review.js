// Acknowledges, appeals or overrides a call's score.

import { refresh } from "../core/address.js";
import { path, post } from "../core/api.js";
import { announce, h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { words } from "../core/format.js";
import { Problem } from "../core/problem.js";
import { choiceField, named, selectField, textField } from "../ui/fields.js";
import { form, markingErrors } from "../ui/form.js";
import { problemArea } from "../ui/notices.js";
import { nameOf } from "../ui/scorecard.js";

const LEVELS = ["absent", "poor", "fair", "good", "excellent"];
const MEANINGS = {
  acknowledge: "Accepts the score as it stands, and closes any appeal.",
  appeal: "Disputes the score, for someone else to decide.",
  override:
    "Replaces findings. The total and verdict are worked out anew, and the judge's original is kept.",
};

export function reviewForm(callId, scoring, score) {
  // `changes` holds a new outcome or level under "objective", "2" (a criterion) or "2.1" (a check).
  const writing = draft(`review/${scoring}/${callId}`, { note: "", changes: {} });
  const review = writing.value;
  const problems = problemArea();
  const meaning = h("p.hint");
  const overrides = h("div.overrides", overrideFields(score, review.changes));

  async function send() {
    const { action, note, changes } = review;
    const changed = action === "override" ? asOverrides(score, changes) : {};
    await post(path`calls/${callId}:review`, { action, note, scoring, ...changed });
    writing.discard();
    announce("Review saved.");
    refresh();
  }

  function draw() {
    meaning.textContent = MEANINGS[review.action];
    overrides.hidden = review.action !== "override";
  }

  const element = form(
    "Save the review",
    problems.guard(() => markingErrors(element, send)),
    [
      choiceField(review, "action", "Your answer", named(...Object.keys(MEANINGS))),
      meaning,
      overrides,
      textField(review, "note", "Note", { rows: 2, optional: true, path: "note" }),
      problems.element,
    ],
  );
  element.addEventListener("input", () => {
    writing.keep();
    draw();
  });
  draw();
  return element;
}

function overrideFields(score, changes) {
  const field = (place, label, now, values) =>
    selectField(changes, place, label, [
      ["", `Keep: ${words(now)}`],
      ...named(...values.filter((value) => value !== now)),
    ]);

  function criterionFields(criterion, index) {
    const [{ level }] = criterion.findings;
    const rating = level && field(index, "Rating", level, [...LEVELS, "not_applicable"]);
    const check = ({ check, outcome }, position) =>
      field(`${index}.${position + 1}`, check, outcome, ["met", "missed"]);
    const whole = () =>
      field(index, "The whole criterion", criterion.outcome, ["met", "missed", "not_applicable"]);
    // A lone check is the whole criterion.
    const checks = criterion.findings.length > 1 ? criterion.findings.map(check) : [];
    return h("fieldset", h("legend", nameOf(criterion)), rating || [whole(), checks]);
  }

  return [
    score.objective &&
      field("objective", "The objective", score.objective.outcome, ["met", "missed"]),
    score.criteria.map(criterionFields),
  ];
}

function asOverrides(score, { objective, ...changes }) {
  const overrides = Object.entries(changes)
    .filter(([, value]) => value)
    .map(([place, value]) => {
      const [index, check] = place.split(".").map(Number);
      return {
        criterionId: score.criteria[index].id,
        check,
        [LEVELS.includes(value) ? "level" : "outcome"]: value,
      };
    });
  if (!overrides.length && !objective) {
    throw new Problem(
      "Nothing is overridden.",
      "Change at least one finding, or acknowledge the score.",
    );
  }
  return { overrides, objectiveMet: objective ? objective === "met" : undefined };
}
