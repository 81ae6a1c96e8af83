// A Score: the verdict, the coaching, and each finding with the lines behind it.

import { h, svg } from "../core/dom.js";
import { points, words } from "../core/format.js";
import { badge, button, facts, tone } from "./controls.js";
import { icon } from "./icons.js";
import { card } from "./page.js";

const MARKS = { met: "check", missed: "cross", undecided: "question", not_applicable: "dash" };

/** A total with its verdict, for a list. */
export const result = ({ overallScore, verdict }) =>
  h("span.result", h("b", points(overallScore)), badge(verdict));

/** `highlight(numbers)` shows lines in the transcript. `remark` goes under the verdict. */
export const scorecard = (score, highlight, remark) => [
  card("Scorecard", headline(score, remark), coaching(score)),
  card(
    "Criteria",
    score.objective &&
      h("div.criterion", h("h3", "Objective"), findings([score.objective], highlight)),
    score.criteria.map((each) => criterion(each, highlight)),
    facts(`Judged by ${score.model}`, `Fingerprint ${score.fingerprint}`),
  ),
];

function headline(score, remark) {
  const total = points(score.overallScore);
  const circle = { cx: 50, cy: 50, r: 44, pathLength: 100 };
  return h(
    "div.headline",
    { class: tone(score.verdict) },
    h(
      "p.ring",
      svg(
        "svg",
        { viewBox: "0 0 100 100", "aria-hidden": "true" },
        svg("circle", circle),
        total > 0 && svg("circle.earned", { ...circle, "stroke-dasharray": `${total} 100` }),
      ),
      h("b", total),
      h("span.unseen", " out of 100"),
    ),
    h("p.verdict", words(score.verdict)),
    h("div", h("p", score.summary), remark),
  );
}

function coaching({ strengths, improvements }) {
  const advice = (title, items) =>
    items.length > 0 &&
    h(
      "div",
      h("h3", title),
      h(
        "ul",
        items.map((item) => h("li", item)),
      ),
    );
  return h(
    "div.coaching",
    advice("What to try next", improvements),
    advice("What went well", strengths),
  );
}

export const nameOf = ({ name, id }) => name || id;

function criterion(scored, highlight) {
  const applies = scored.score !== undefined;
  const numbers = scored.evidence.map(({ entry }) => entry);
  const name = `Show lines for ${nameOf(scored)}`;
  return h(
    "div.criterion",
    h(
      "div.criterion-head",
      h("h3", nameOf(scored)),
      h("b", applies ? points(scored.score) : "Not applicable"),
    ),
    applies && bar(scored),
    h(
      "div.criterion-head",
      facts(`Weight ${scored.weight}`, scored.mustPass && "Must pass"),
      numbers.length > 0 &&
        button("Show lines", () => highlight(numbers), { look: "quiet small", name }),
    ),
    findings(scored.findings, highlight),
  );
}

function bar({ score, outcome }) {
  const look = outcome === "met" ? "good" : score > 0 ? "warn" : "bad";
  const earned = svg("rect", { width: `${score}%`, height: "100%" });
  return svg("svg.bar", { class: look, "aria-hidden": "true" }, earned);
}

function findings(all, highlight) {
  const cite = ({ entry, quote }) =>
    h(
      "button.citation",
      { type: "button", onclick: () => highlight([entry]) },
      h("b", `Line ${entry}`),
      " ",
      h("span", { dir: "auto" }, quote),
    );
  const finding = ({ check, outcome, level, note, evidence }) =>
    h(
      "li.finding",
      h(
        "span.mark",
        { class: tone(outcome), role: "img", "aria-label": words(outcome) },
        icon(MARKS[outcome]),
      ),
      h(
        "div",
        h("p", check, " ", level && badge(level), outcome === "undecided" && badge(outcome)),
        note && h("p.note", note),
        evidence.map(cite),
      ),
    );
  return h("ul.findings", all.map(finding));
}
