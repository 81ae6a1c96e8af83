// The forms that start a run: an AI agent's, or a person's assessment.

import { go, href } from "../core/address.js";
import { getAll, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { randomId } from "../core/format.js";
import { caller, may } from "../core/session.js";
import { presets } from "../practice/catalog.js";
import { savedScenarios } from "../scenarios/list.js";
import { linkButton } from "../ui/controls.js";
import { choiceField, fieldRow, named, selectField, textField } from "../ui/fields.js";
import { form, markingErrors } from "../ui/form.js";
import { empty, problemArea } from "../ui/notices.js";
import { narrowPage } from "../ui/page.js";
import { areaOf } from "./status.js";

async function scenarioField(request, signal) {
  const scenarios = (await Promise.all([savedScenarios(signal), presets(signal)])).flat();
  const choices = scenarios.map(({ id, title }) => [id, title]);
  return selectField(request, "scenarioId", "Scenario", choices, { path: "scenarioId" });
}

/** `complete()` gives the request. Sending the same one twice, after a lost answer, makes one run. */
function startForm(label, fields, complete, onStarted) {
  const problems = problemArea();
  let requestId = randomId();
  async function start() {
    const given = Object.entries(complete()).filter(([, value]) => value !== "");
    const run = await post("runs", { ...Object.fromEntries(given), requestId });
    onStarted?.();
    go([areaOf(run), run.id]);
  }
  const element = form(
    label,
    problems.guard(() => markingErrors(element, start)),
    [fields, problems.element],
  );
  element.addEventListener("input", () => (requestId = randomId()));
  return h("div.card", element);
}

export const newAssessmentTitle = () =>
  may("runs:manage") ? "Assign or take an assessment" : "Take an assessment";

export async function newAssessment({ query, signal }) {
  const request = {
    scenarioId: query.scenarioId,
    targetId: caller.name,
    targetKind: "human_rep",
    mode: "text",
  };
  const hint = "To assign it, give the name on that person's key.";
  const fields = [
    await scenarioField(request, signal),
    may("runs:manage") &&
      textField(request, "targetId", "Who takes it", { path: "targetId", hint }),
  ];
  const header = {
    title: newAssessmentTitle(),
    about:
      "Unlike practice, this goes on record. Only managers and the person who takes it can read it, and every attempt is counted.",
    back: ["Assessments", href(["assessments"])],
  };
  const element = startForm("Start the assessment", fields, () => request);
  return narrowPage(header, element);
}

export async function newRun({ signal }) {
  const header = {
    title: "Start a run",
    about: "A simulated customer calls one of your AI agents, and the judge scores it.",
    back: ["Runs", href(["runs"])],
  };
  const agents = await getAll("agents", "agents", { signal });
  if (!agents.length) {
    const instead = linkButton("Take an assessment yourself", href(["assessments"], { new: 1 }));
    const advice = "A developer can register one with the command `sparring agents`.";
    return narrowPage(header, empty("play", "This workspace has no agent yet", advice, instead));
  }

  const writing = draft("run", {});
  const request = writing.value;
  const override = (name, label, options) =>
    textField(request, name, label, { path: name, optional: true, ...options });
  const fields = [
    await scenarioField(request, signal),
    selectField(
      request,
      "targetId",
      "Agent",
      agents.map(({ id, name }) => [id, name || id]),
      { path: "targetId targetKind" },
    ),
    choiceField(request, "mode", "Mode", named("text", "voice")),
    h(
      "details",
      { open: !!(request.agentPrompt || request.agentModel || request.proxyModel || request.seed) },
      h("summary", "For this run only"),
      h(
        "div.form",
        override("agentPrompt", "Agent's prompt", { rows: 4 }),
        fieldRow(
          override("agentModel", "Agent's model"),
          override("proxyModel", "Customer's model"),
        ),
        override("seed", "Seed", {
          hint: "A whole number. The same seed and inputs replay the same run.",
        }),
      ),
    ),
  ];
  const complete = () => ({
    ...request,
    targetKind: agents.find(({ id }) => id === request.targetId).kind,
  });
  const element = startForm("Start the run", fields, complete, writing.discard);
  element.addEventListener("input", writing.keep);
  return narrowPage(header, element);
}
