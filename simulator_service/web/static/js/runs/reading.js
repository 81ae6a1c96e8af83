// A run as it is watched, and afterwards read or heard.

import { refresh } from "../core/address.js";
import { path, post } from "../core/api.js";
import { announce, fill, h } from "../core/dom.js";
import { Problem } from "../core/problem.js";
import { may } from "../core/session.js";
import { button } from "../ui/controls.js";
import { debrief } from "../ui/debrief.js";
import { problemArea, problemNotice, waiting } from "../ui/notices.js";
import { card, page } from "../ui/page.js";
import { scorecard } from "../ui/scorecard.js";
import { transcript } from "../ui/transcript.js";
import { unsentIn } from "./playing.js";
import { recording } from "./recording.js";
import { isAssessment, isMine, isOpen, STATUSES } from "./status.js";

export function reading(first, { header, notices, signal }) {
  const names = {
    customer: first.scenario.persona.name,
    agent: isMine(first) ? "You" : first.targetId,
  };
  const results = h("div.stack");
  const player = h("div.player");
  let extras, stage;
  const lines = transcript(names, (entry, number) => extras?.(entry, number));

  if (isOpen(first)) lines.follow();

  function update(run) {
    if (run.hasAudio && !extras) {
      extras = recording(run, player, lines, signal);
      lines.show([]);
    }
    lines.show(run.transcript);

    const now = `${run.status} ${run.stopReason}`;
    if (now === stage) return;
    fill(results, run.score ? scorecard(run.score, lines.highlight) : unscored(run));
    if (stage && run.score) announce(run.score.summary);
    stage = now;
  }

  return { element: page(header, notices, debrief(results, player, lines.element)), update };
}

const unscored = (run) => [
  card(STATUSES[run.status], progress(run)),
  unsentLine(run),
  card("Objective", h("p", run.scenario.objective)),
];

/** An assessment can be stopped, or run out of time, while its person is writing. */
function unsentLine(run) {
  const { text } = unsentIn(run).value;
  return (
    text &&
    ["cancelled", "timeout"].includes(run.status) &&
    card("Your unsent line", h("p.prose", text))
  );
}

function progress(run) {
  if (run.error) return failure(run);
  if (run.status === "cancelled") return h("p", "This run was stopped, so it has no score.");
  if (run.status === "queued") return waiting("Waiting for its turn");
  if (run.stopReason) return waiting("The judge is reading the conversation");
  return waiting(
    isAssessment(run) ? `Waiting for ${run.targetId} to finish` : "The conversation is going on",
  );
}

function failure({ id, error, stopReason }) {
  const isWhole = stopReason && stopReason !== "error";
  if (!isWhole) {
    const mend =
      error.stage === "agent" ? "Check that the agent is up and answers, then start" : "Start";
    return problemNotice(new Problem(error.message, `${mend} a new run.`));
  }
  const problems = problemArea();
  const score = problems.guard(async () => {
    await post(path`runs/${id}:score`, {});
    refresh();
  });
  const problem = new Problem(
    error.message,
    "The conversation is kept, so it can still be scored.",
  );
  return [
    problemNotice(problem, may("runs:write") && button("Score it now", score, { look: "small" })),
    problems.element,
  ];
}
