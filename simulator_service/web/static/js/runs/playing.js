// A person plays their assessment. A line stays in the box until the run has it.

import { path, post } from "../core/api.js";
import { announce, fill, h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { wasCancelled } from "../core/problem.js";
import { composer } from "../ui/composer.js";
import { problemNotice } from "../ui/notices.js";
import { room, turnCue } from "../ui/room.js";
import { transcript } from "../ui/transcript.js";

/** Its `sentAfter` is how many entries there were when `text` was sent, if it was. */
export const unsentIn = (run) => draft(`run/${run.id}`, { text: "" });

export function playing(run, { header, notices, show, signal }) {
  const customer = run.scenario.persona.name;
  const lines = transcript({ customer, agent: "You" });
  const status = h("div.status");
  const writing = unsentIn(run);
  const unsent = writing.value;
  const writer = composer({
    channel: run.scenario.channel,
    onInput: (text) => keep({ text, sentAfter: undefined }),
    onSend: (text) => say(text, false),
    onFinish: (text) => say(text, true),
  });
  let pending = null;

  function keep(fields) {
    Object.assign(unsent, fields);
    if (unsent.text) writing.keep();
    else writing.discard();
  }

  function draw(problem) {
    const entries = run.transcript;
    const busy = pending !== null;
    const isUnanswered = pending?.content && entries.length === pending.entriesSeen;
    lines.show(isUnanswered ? [...entries, { role: "agent", content: pending.content }] : entries);
    lines.showComing(isUnanswered && !pending.finish ? "" : null);
    fill(status, notices, problem ?? (!busy && turnCue({ ended: run.customerEnded, entries })));
    const spoken = entries.some(({ role }) => role === "agent");
    writer.update({
      text: busy ? "" : unsent.text,
      busy,
      locked: busy,
      ended: run.customerEnded,
      spoken,
    });
  }

  async function say(content, finish) {
    pending = { content, finish, entriesSeen: run.transcript.length };
    keep({ sentAfter: pending.entriesSeen });
    draw();
    lines.toEnd();
    try {
      const latest = await post(path`runs/${run.id}/turns`, pending, { signal });
      keep({ text: "", sentAfter: undefined });
      pending = null;
      show(latest);
    } catch (error) {
      pending = null;
      const gotThrough = content && !unsent.text;
      if (!wasCancelled(error)) draw(gotThrough ? undefined : problemNotice(error));
    }
  }

  function update(latest) {
    const heard = latest.transcript
      .slice(run.transcript.length)
      .filter(({ role }) => role === "customer");
    run = latest;
    // The line got through, though its answer may have been lost on the way.
    if (run.transcript[unsent.sentAfter]?.content === unsent.text.trim())
      keep({ text: "", sentAfter: undefined });
    draw();
    if (heard.length) announce(`${customer}: ${heard.at(-1).content} ${status.textContent}`);
  }

  return { element: room({ header, scenario: run.scenario, lines, status, writer }), update };
}
