// The layout of a conversation that is being played: the talk, with the briefing beside it.

import { h } from "../core/dom.js";
import { briefing } from "./briefing.js";
import { pageHeader } from "./page.js";

const isNarrow = () => matchMedia("(max-width: 56rem)").matches;

/** On a phone the briefing folds up once the trainee starts to write. The objective stays. */
export function room({ header, scenario, gauge, lines, status, writer }) {
  const notes = h(
    "details.notes",
    { open: true },
    h(
      "summary",
      h("h2", "Objective and briefing"),
      h("span.objective", { dir: "auto" }, scenario.objective),
    ),
    h(
      "div.notes-body",
      { role: "group", "aria-label": "Briefing", tabindex: 0 },
      briefing(scenario),
    ),
  );
  writer.element.addEventListener("focusin", () => isNarrow() && (notes.open = false));
  lines.follow();
  requestAnimationFrame(() => isNarrow() || writer.focus());
  return h(
    "div.page.room",
    pageHeader(header),
    h("div.room-side", notes, gauge),
    h("section.talk", { "aria-label": "Conversation" }, lines.element, status, writer.element),
  );
}

const cue = (text) => h("p.cue", text);

/** What to tell a trainee whose turn it is, if anything. */
export function turnCue({ ended, entries }) {
  if (ended) return cue("The customer is done. Add a last word, or finish to see your score.");
  return !entries.length && cue("You speak first. Greet the customer.");
}
