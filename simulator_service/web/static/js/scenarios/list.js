// The workspace's own scenarios.

import { href, refresh } from "../core/address.js";
import { getAll, path, remove } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { may } from "../core/session.js";
import { scenarioTags } from "../ui/briefing.js";
import { deleteButton, facts, linkButton } from "../ui/controls.js";
import { isSure } from "../ui/dialog.js";
import { empty, problemArea } from "../ui/notices.js";
import { page } from "../ui/page.js";
import { table } from "../ui/table.js";

export const savedScenarios = (signal) => getAll("scenarios", "scenarios", { signal });

export async function scenarioList({ signal }) {
  const saved = await savedScenarios(signal);
  const problems = problemArea();

  const deleting = ({ id, title }) =>
    problems.guard(async () => {
      if (!(await isSure(`Delete “${title}”?`, "Runs that played it will stay."))) return;
      await remove(path`scenarios/${id}`);
      refresh();
    });
  const actions = (scenario) =>
    h(
      "div.actions",
      may("runs:write") &&
        linkButton(
          "Take as an assessment",
          href(["assessments"], { new: 1, scenarioId: scenario.id }),
          { look: "small" },
        ),
      may("runs:manage") && deleteButton(`Delete ${scenario.title}`, deleting(scenario)),
    );
  const title = ({ id, title }) => [
    may("runs:manage") ? h("a", { href: href(["scenarios", id]) }, title) : title,
    facts(id),
  ];
  const columns = [
    ["Scenario", title],
    ["Kind", scenarioTags],
    ["Rubric", ({ rubric }) => count(rubric.length, "criterion", "criteria")],
    ["Actions", actions],
  ];

  return page(
    {
      title: "Scenarios",
      about: "Your workspace's own customers, for assessments, runs and suites.",
      actions: linkButton("Write a scenario", href(["scenarios"], { new: 1 }), {
        look: "primary",
        symbol: "plus",
      }),
    },
    problems.element,
    saved.length
      ? table("Saved scenarios", columns, saved)
      : empty(
          "pen",
          "No saved scenarios yet",
          `Write one about a call that your team finds hard. ${may("runs:manage") ? "" : "You can try it and export it; a manager can save it."}`,
        ),
  );
}
