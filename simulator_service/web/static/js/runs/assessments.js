// Who has passed which assessment.

import { href } from "../core/address.js";
import { get, getFile } from "../core/api.js";
import { h } from "../core/dom.js";
import { download } from "../core/files.js";
import { count, moment } from "../core/format.js";
import { caller, may } from "../core/session.js";
import { button, facts, linkButton } from "../ui/controls.js";
import { empty, problemArea } from "../ui/notices.js";
import { page, section } from "../ui/page.js";
import { table } from "../ui/table.js";
import { newAssessmentTitle } from "./new.js";
import { awaitsMe, standing } from "./status.js";

export async function assessments({ signal }) {
  const [{ assessments: rows }, { runs }] = await Promise.all([
    get("assessments", { signal }),
    get("runs", { query: { status: "running", targetId: caller.name }, signal }),
  ]);
  const open = runs.filter(awaitsMe);
  const isManager = may("runs:manage");
  const problems = problemArea();
  const exportCsv = problems.guard(async () =>
    download("assessments.csv", await getFile("assessments:export")),
  );
  return page(
    {
      title: "Assessments",
      about: isManager
        ? "Each person's latest result on each scenario. Practice never shows here."
        : "Your results on record. Only you and your managers can read them.",
      actions: [
        rows.length > 0 && button("Export CSV", exportCsv, { symbol: "download" }),
        may("runs:write") &&
          linkButton(newAssessmentTitle(), href(["assessments"], { new: 1 }), {
            look: "primary",
            symbol: "flag",
          }),
      ],
    },
    problems.element,
    open.length > 0 && section("Waiting for you", h("ul.rows", open.map(waitingRow))),
    rows.length
      ? (isManager ? byPerson : mine)(rows)
      : empty(
          "flag",
          "No assessments yet",
          "An assessment is a conversation that you choose to put on record.",
        ),
  );
}

const waitingRow = ({ id, scenarioTitle, createdBy, createTime }) =>
  h(
    "li",
    h(
      "div",
      h("a.cover", { href: href(["assessments", id]) }, scenarioTitle),
      facts(`Started by ${createdBy}`, moment(createTime)),
    ),
  );

const record = ({ passes, attempts }) => `${passes} of ${count(attempts, "attempt")} passed`;

const runLink = ({ latest }, content) =>
  h("a", { href: href(["assessments", latest.id]) }, content);

const mine = (rows) =>
  table(
    "Your assessments",
    [
      ["Scenario", (row) => runLink(row, row.latest.scenarioTitle)],
      ["Latest result", ({ latest }) => standing(latest)],
      ["Record", record],
      ["Taken", ({ latest }) => moment(latest.createTime)],
    ],
    rows,
  );

function byPerson(rows) {
  const people = Map.groupBy(rows, ({ person }) => person);
  const titles = new Map(rows.map(({ scenarioId, latest }) => [scenarioId, latest.scenarioTitle]));
  const cell = (id) => (person) => {
    const row = people.get(person).find(({ scenarioId }) => scenarioId === id);
    return row
      ? h("div", runLink(row, standing(row.latest)), facts(record(row)))
      : facts("Not taken");
  };
  const columns = [
    ["Person", (person) => person],
    ...[...titles].map(([id, title]) => [title, cell(id)]),
  ];
  return table("People by scenario", columns, [...people.keys()]);
}
