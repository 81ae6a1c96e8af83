import { href } from "../core/address.js";
import { h } from "../core/dom.js";
import { moment, words } from "../core/format.js";
import { may } from "../core/session.js";
import { facts, linkButton } from "../ui/controls.js";
import { selectField, textField } from "../ui/fields.js";
import { filtered } from "../ui/form.js";
import { empty } from "../ui/notices.js";
import { page } from "../ui/page.js";
import { pagedTable } from "../ui/table.js";
import { areaOf, isAssessment, standing, STATUSES } from "./status.js";

const COLUMNS = [
  ["Scenario", (run) => h("a", { href: href([areaOf(run), run.id]) }, run.scenarioTitle)],
  [
    "Played by",
    (run) =>
      h("div", run.targetId, facts(isAssessment(run) ? "Assessment" : `${words(run.mode)} run`)),
  ],
  ["Started", (run) => moment(run.createTime)],
  ["Result", standing],
];

export function runList({ query, signal }) {
  const whenEmpty = () =>
    Object.values(query).some(Boolean)
      ? empty("play", "No run matches", "Clear a filter to see more.")
      : empty("play", "No runs yet", "Start one to watch an AI agent handle a customer.");
  return page(
    {
      title: "Runs",
      about: "Stored conversations: an AI agent's, in text or voice, or a person's assessment.",
      actions:
        may("runs:write") &&
        linkButton("Start a run", href(["runs"], { new: 1 }), { look: "primary", symbol: "plus" }),
    },
    filtered(
      query,
      [
        selectField(query, "status", "Status", [["", "Any"], ...Object.entries(STATUSES)]),
        textField(query, "targetId", "Played by", {
          type: "search",
          placeholder: "Exact id or name",
        }),
        textField(query, "scenarioId", "Scenario", { type: "search", placeholder: "Exact id" }),
      ],
      () =>
        pagedTable("runs", {
          label: "Runs",
          columns: COLUMNS,
          query,
          signal,
          whenEmpty: whenEmpty(),
        }),
    ),
  );
}
