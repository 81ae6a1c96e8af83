// One run, kept up to date: played while it waits for this person, and otherwise read.

import { go, href, refresh } from "../core/address.js";
import { get, path, post, remove, stream } from "../core/api.js";
import { fill, focusOn, h } from "../core/dom.js";
import { moment, words } from "../core/format.js";
import { wasCancelled } from "../core/problem.js";
import { caller, may } from "../core/session.js";
import { button, facts } from "../ui/controls.js";
import { isSure } from "../ui/dialog.js";
import { problemArea, problemNotice, tryAgain } from "../ui/notices.js";
import { playing } from "./playing.js";
import { reading } from "./reading.js";
import { areaOf, awaitsMe, isAssessment, isMine, isOpen } from "./status.js";

const RECONNECT_MS = 2000;

export async function runView({ id, signal }) {
  const problems = problemArea();
  const connection = h("div.problems");
  const actions = h("div.actions");
  const element = h("div");
  let run, layout, view;

  function show(latest) {
    if (run && isBehind(latest, run)) return;
    if (run?.status !== latest.status) fill(actions, actionsFor(latest, problems, show));
    run = latest;
    const wanted = awaitsMe(run) ? playing : reading;
    if (wanted !== layout) {
      layout = wanted;
      const notices = [connection, problems.element];
      view = layout(run, { header: header(run, actions), notices, show, signal });
      if (fill(element, view.element).isConnected) focusOn(element.querySelector("h1"));
    }
    view.update(run);
  }

  async function watch() {
    while (isOpen(run) && !signal.aborted) {
      try {
        for await (const latest of stream("GET", path`runs/${id}:watch`, { signal })) {
          fill(connection);
          show(latest);
        }
      } catch (error) {
        if (wasCancelled(error)) return;
        if (error.code === "NOT_FOUND") return refresh();
        if (!connection.firstChild) fill(connection, problemNotice(error, tryAgain(refresh)));
      }
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }

  show(await get(path`runs/${id}`, { signal }));
  watch();
  return element;
}

/** An answer and the watch can cross. Only an agent's run goes back, when a restart cuts it short. */
const isBehind = (latest, shown) =>
  !isOpen(shown) ||
  (isAssessment(shown) &&
    (latest.transcript.length < shown.transcript.length ||
      (shown.stopReason && !latest.stopReason)));

const header = (run, actions) => ({
  title: run.scenarioTitle,
  about: facts(
    isAssessment(run) ? "Assessment, on record" : `${words(run.mode)} run`,
    run.targetId,
    run.agentVersionId,
    moment(run.createTime),
    run.replayed && `Replayed from seed ${run.seed}`,
  ),
  back: [words(areaOf(run)), href([areaOf(run)])],
  actions,
});

function actionsFor(run, problems, show) {
  const mayCancel = isMine(run) || run.createdBy === caller.name || may("runs:manage");
  const cancel = problems.guard(async () => {
    const warning = "What was said stays on record, and it gets no score.";
    if (await isSure("Stop this run?", warning)) show(await post(path`runs/${run.id}:cancel`, {}));
  });
  const erase = problems.guard(async () => {
    const warning = "Its transcript, score and recording are removed for everyone.";
    if (!(await isSure("Delete this run?", warning))) return;
    await remove(path`runs/${run.id}`);
    go([areaOf(run)]);
  });
  if (isOpen(run)) return mayCancel && button("Stop the run", cancel);
  return may("runs:manage") && button("Delete", erase, { symbol: "trash" });
}
