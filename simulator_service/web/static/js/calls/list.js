import { href } from "../core/address.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { badge, facts } from "../ui/controls.js";
import { named, selectField, textField } from "../ui/fields.js";
import { filtered } from "../ui/form.js";
import { empty } from "../ui/notices.js";
import { page } from "../ui/page.js";
import { result } from "../ui/scorecard.js";
import { pagedTable } from "../ui/table.js";

export const labelsOf = ({ labels }) =>
  Object.entries(labels).map(([name, value]) => `${name}: ${value}`);

export const noCalls = (isFiltered) =>
  isFiltered
    ? empty("voice", "No call matches", "Widen or clear a filter to see more.")
    : empty(
        "voice",
        "No calls yet",
        "Live calls show here once they are sent to ScoreCall, or scored with `sparring score --record`.",
      );

const COLUMNS = [
  [
    "Call",
    (call) => [h("a", { href: href(["calls", call.id]) }, call.id), facts(...labelsOf(call))],
  ],
  ["Agent", (call) => call.agent || facts("Unknown")],
  ["Started", (call) => moment(call.startedAt)],
  ["Result", (call) => result(call.score)],
  ["Review", (call) => badge(call.reviewState)],
];

export function callList({ query, signal }) {
  const any = (...values) => [["", "Any"], ...named(...values)];
  return page(
    { title: "Calls", about: "Live calls, scored by the same judge as practice." },
    filtered(
      query,
      [
        textField(query, "agent", "Agent", { type: "search", placeholder: "Exact name" }),
        selectField(query, "verdict", "Verdict", any("pass", "partial", "fail")),
        selectField(
          query,
          "reviewState",
          "Review",
          any("unreviewed", "acknowledged", "appealed", "overridden"),
        ),
      ],
      () => {
        const whenEmpty = noCalls(Object.values(query).some(Boolean));
        return pagedTable("calls", { label: "Calls", columns: COLUMNS, query, signal, whenEmpty });
      },
    ),
  );
}
