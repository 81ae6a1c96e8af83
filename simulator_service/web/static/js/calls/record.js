// One live call: its score, its reviews and its transcript.

import { href } from "../core/address.js";
import { get, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, points, words } from "../core/format.js";
import { may } from "../core/session.js";
import { badge, facts, linkButton } from "../ui/controls.js";
import { debrief } from "../ui/debrief.js";
import { card, page } from "../ui/page.js";
import { nameOf, scorecard } from "../ui/scorecard.js";
import { transcript } from "../ui/transcript.js";
import { labelsOf } from "./list.js";
import { reviewForm } from "./review.js";

const DONE = { acknowledge: "acknowledged", appeal: "appealed", override: "overridden" };

export async function callRecord({ id, query, signal }) {
  const call = await get(path`calls/${id}`, { signal });
  const number = call.scorings[query.scoring - 1] ? Number(query.scoring) : call.scoring;
  const { original, overridden } = call.scorings[number - 1];
  const isOriginal = !overridden || !!query.original;
  const reviews = call.reviews.filter(({ scoring }) => scoring === number);

  const lines = transcript({ customer: "Customer", agent: call.agent || "Agent" });
  lines.show(call.transcript);

  const other = isOriginal ? overridden : original;
  const remark =
    overridden &&
    h(
      "p.remark",
      `${isOriginal ? "This is the judge's original. With overrides it is" : "Overridden. The judge gave"} ${points(other.overallScore)}, ${other.verdict}. `,
      h(
        "a",
        { href: href(["calls", id], { scoring: number, original: !isOriginal }) },
        isOriginal ? "See the score that stands" : "See the original",
      ),
    );
  const [summary, criteria] = scorecard(
    isOriginal ? original : overridden,
    lines.highlight,
    remark,
  );

  return page(
    {
      title: `Call ${id}`,
      about: facts(
        call.agent,
        moment(call.startedAt),
        ...labelsOf(call),
        call.masked && "Secrets masked",
      ),
      back: ["Calls", href(["calls"])],
      actions:
        call.agent &&
        linkButton("This agent's trends", href(["trends"], { agent: call.agent }), {
          symbol: "chart",
        }),
    },
    call.scorings.length > 1 && scorings(call, number),
    debrief(
      [
        summary,
        criteria,
        card(
          "Review",
          reviews.length
            ? h(
                "ol.reviews",
                reviews.map((each) => review(each, original)),
              )
            : h("p.hint", "Nobody has reviewed this score."),
          may("calls:write") && reviewForm(id, number, overridden ?? original),
        ),
      ],
      lines.element,
    ),
  );
}

const scorings = (call, shown) =>
  h(
    "nav.tabs",
    { "aria-label": "Scorings" },
    call.scorings.map(({ createdAt }, index) =>
      h(
        "a",
        {
          href: href(["calls", call.id], { scoring: index + 1 }),
          "aria-current": index + 1 === shown && "true",
        },
        `Scoring ${index + 1}, ${moment(createdAt)}`,
      ),
    ),
  );

function review({ action, reviewer, createdAt, note, overrides, objectiveMet }, score) {
  const change = ({ criterionId, check, outcome, level }) => {
    const criterion = score.criteria.find(({ id }) => id === criterionId);
    return `${criterion.findings[check - 1]?.check ?? nameOf(criterion)} → ${words(level ?? outcome)}`;
  };
  const changes = overrides.map(change);
  if (objectiveMet !== undefined) changes.push(`Objective → ${objectiveMet ? "Met" : "Missed"}`);
  return h(
    "li",
    h("div.tags", badge(DONE[action]), facts(reviewer, moment(createdAt))),
    note && h("p.prose", { dir: "auto" }, note),
    changes.map((text) => h("p.note", text)),
  );
}
