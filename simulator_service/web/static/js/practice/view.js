// One attempt: played until it has a score, and read from then on.

import { href } from "../core/address.js";
import { h } from "../core/dom.js";
import { points } from "../core/format.js";
import { Problem } from "../core/problem.js";
import { scenarioTags } from "../ui/briefing.js";
import { button } from "../ui/controls.js";
import { debrief } from "../ui/debrief.js";
import { page } from "../ui/page.js";
import { scorecard } from "../ui/scorecard.js";
import { transcript } from "../ui/transcript.js";
import { attempts, begin, retryFrom } from "./attempts.js";
import { feelingsIn, moodChart, moodLabel } from "./feelings.js";
import { rehearsal } from "./rehearsal.js";
import { exportAttempt } from "./transfer.js";

export function practiceView({ id, signal }) {
  const attempt = attempts().get(id);
  if (!attempt) {
    const advice =
      "Practice stays in the browser where it was played. Export it there, and import it here.";
    throw Object.assign(new Problem("This practice is not in this browser.", advice), {
      code: "NOT_FOUND",
    });
  }
  const header = {
    title: attempt.scenario.title,
    about: scenarioTags(attempt.scenario),
    back: ["Practice", href(["practice"])],
    actions: [button("Export", () => exportAttempt(attempt), { symbol: "download" })],
  };
  const names = { customer: attempt.scenario.persona.name, agent: "You" };
  return (attempt.score ? scored : rehearsal)(attempt, { header, names, signal });
}

function scored(attempt, { header, names }) {
  const { scenario, isOwn, entries, score } = attempt;
  const retry = (number) =>
    button("Retry from here", () => retryFrom(attempt, number), {
      look: "quiet small",
      symbol: "retry",
      name: `Retry from here, line ${number}`,
    });
  const lines = transcript(names, (entry, number) =>
    entry.role === "agent" ? retry(number) : moodLabel(entry),
  );
  lines.show(entries);
  const again = button("Practise again", () => begin({ scenario, isOwn }), {
    look: "primary",
    symbol: "play",
  });
  return page(
    { ...header, actions: [header.actions, again] },
    debrief(
      scorecard(score, lines.highlight, progress(attempt)),
      feelingsIn(entries).length > 1 && h("div.gauge", moodChart(entries)),
      lines.element,
    ),
  );
}

/** Only scores with equal fingerprints can be compared. */
function progress({ score, earlier }) {
  if (earlier?.fingerprint !== score.fingerprint) return null;
  const before = points(earlier.overallScore);
  const change = points(score.overallScore) - before;
  const moved = change ? `${change > 0 ? "Up" : "Down"} ${Math.abs(change)} from` : "Level with";
  return h("p.remark", `${moved} your earlier try, which scored ${before}.`);
}
