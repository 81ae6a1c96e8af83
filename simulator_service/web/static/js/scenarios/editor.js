// Writes a scenario. What the form does not show, such as tool mocks, is carried along unchanged.

import { go, href, refresh } from "../core/address.js";
import { get, path, post } from "../core/api.js";
import { announce } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { downloadJson } from "../core/files.js";
import { noneIf, Problem } from "../core/problem.js";
import { may } from "../core/session.js";
import { begin } from "../practice/attempts.js";
import { button } from "../ui/controls.js";
import { isSure } from "../ui/dialog.js";
import { form, markingErrors } from "../ui/form.js";
import { problemArea } from "../ui/notices.js";
import { narrowPage } from "../ui/page.js";
import { checkScenario } from "./check.js";
import { scenarioFields } from "./fields.js";
import { blankScenario, finished } from "./shape.js";

export async function scenarioEditor({ id, signal }) {
  // Anyone else is sent it without its hidden side, and would work on half a scenario.
  if (id && !may("runs:manage")) {
    throw Problem.from({ code: "FORBIDDEN", message: "Only a manager can edit a saved scenario." });
  }
  const stored = id && (await get(path`scenarios/${id}`, { signal }));
  const writing = draft(`scenario/${id ?? ""}`, stored || blankScenario());
  const problems = problemArea();

  const withScenario = (action) =>
    problems.guard(() => markingErrors(editor, () => action(finished(writing.value)), "scenario."));

  const save = withScenario(async (scenario) => {
    if (scenario.id && scenario.id !== id && !(await mayReplace(scenario.id))) return;
    await post("scenarios", scenario);
    writing.discard();
    announce("Saved.");
    go(["scenarios"]);
  });
  const practise = withScenario(async (scenario) => {
    await checkScenario(scenario);
    begin({ scenario, isOwn: true });
  });
  const exportPreset = withScenario(async (scenario) => {
    await checkScenario(scenario);
    downloadJson(`${scenario.id}.json`, scenario);
  });

  async function discard() {
    const warning = "What you have not saved or exported will be gone.";
    if (!(await isSure("Discard this draft?", warning))) return;
    writing.discard();
    refresh();
  }

  const [submit, ...others] = [
    may("runs:manage") && ["Save to the workspace", save],
    ["Try it", practise],
    ["Export as a preset", exportPreset],
  ].filter(Boolean);
  const editor = form(
    ...submit,
    [scenarioFields(writing.value), problems.element],
    others.map(([label, action]) => button(label, action)),
  );
  editor.addEventListener("input", writing.keep);

  const header = {
    title: id ? "Edit a scenario" : "Write a scenario",
    about: writing.wasKept
      ? "This is your draft, as you left it."
      : "Your draft is kept in this browser as you type.",
    back: ["Scenarios", href(["scenarios"])],
    actions: button("Discard draft", discard, { symbol: "trash" }),
  };
  return narrowPage(header, editor);
}

async function mayReplace(id) {
  const other = await get(path`scenarios/${id}`).catch(noneIf("NOT_FOUND"));
  const warning = `“${other?.title}” is already saved under the id ${id}. To keep both, go back and give yours another id.`;
  return !other || isSure("Replace the saved scenario?", warning);
}
