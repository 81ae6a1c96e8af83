// Plays an attempt. Each step is saved before it is sent, so a reload carries on where it was.

import { refresh } from "../core/address.js";
import { post, stream } from "../core/api.js";
import { announce, fill, h } from "../core/dom.js";
import { Problem, wasCancelled } from "../core/problem.js";
import { composer } from "../ui/composer.js";
import { button } from "../ui/controls.js";
import { problemNotice, tryAgain, waiting } from "../ui/notices.js";
import { room, turnCue } from "../ui/room.js";
import { transcript } from "../ui/transcript.js";
import { asRequest, attempts, hasSpoken, save } from "./attempts.js";
import { feelingsIn, inWords, moodChart, moodLabel } from "./feelings.js";

export function rehearsal(attempt, { header, names, signal: visit }) {
  const { scenario } = attempt;
  const lines = transcript(names, moodLabel);
  const gauge = h("div.gauge.card");
  const status = h("div.status");
  const writer = composer({
    channel: scenario.channel,
    onInput: (draft) => change({ draft }),
    onSend: (text) => say(text, false),
    onFinish: (text) => say(text, true),
  });
  let step = new AbortController();

  const hasEnded = () => feelingsIn(attempt.entries).at(-1)?.ended;
  const isCustomersTurn = () =>
    attempt.entries.length
      ? attempt.entries.at(-1).role === "agent" && !hasEnded()
      : !scenario.agentOpens;

  function change(fields) {
    save(Object.assign(attempt, fields));
  }

  function draw(busy, message = !busy && turnCue({ ended: hasEnded(), entries: attempt.entries })) {
    const hadFocus = status.contains(document.activeElement);
    lines.showComing(null);
    fill(status, message);
    lines.show(attempt.entries);
    fill(gauge, moodChart(attempt.entries, { growing: true }));
    writer.update({ text: attempt.draft, busy, ended: hasEnded(), spoken: hasSpoken(attempt) });
    if (hadFocus) writer.focus();
  }

  function say(content, finishing) {
    const entries = content ? [...attempt.entries, { role: "agent", content }] : attempt.entries;
    change({ entries, draft: "", finishing });
    proceed();
    lines.toEnd();
  }

  /** Puts the last line back in the box, ahead of anything typed since. */
  function takeBack() {
    const draft = `${attempt.entries.at(-1).content}\n${attempt.draft}`.trim();
    change({ entries: attempt.entries.slice(0, -1), draft, finishing: false });
    draw(false);
  }

  async function hear(signal) {
    draw(true);
    let heard = "";
    lines.showComing(heard);
    const request = { body: asRequest(attempt), signal };
    for await (const { delta, turn } of stream("POST", "practice-studio/turn:stream", request)) {
      if (turn) return keep(turn);
      lines.showComing((heard += delta));
    }
    throw Problem.offline();
  }

  function keep({ message, mood, satisfaction, ended }) {
    const feeling = { mood, satisfaction, ended };
    change({ entries: [...attempt.entries, { role: "customer", content: message, feeling }] });
    draw(false);
    announce(`${names.customer}: ${message} (${inWords(feeling)}.) ${status.textContent}`);
  }

  async function score(signal) {
    draw(true, waiting("The judge is reading your conversation"));
    writer.update({ locked: true });
    try {
      change({ score: await post("practice-studio/score", asRequest(attempt), { signal }) });
    } finally {
      writer.update({ locked: false });
    }
    refresh();
  }

  async function proceed() {
    step.abort();
    step = new AbortController();
    const signal = AbortSignal.any([visit, step.signal]);
    try {
      if (attempt.finishing) await score(signal);
      else if (isCustomersTurn()) await hear(signal);
      else draw(false);
    } catch (error) {
      if (wasCancelled(error) || signal.aborted) return;
      const isMine = attempt.entries.at(-1)?.role === "agent";
      const edit = isMine && button("Edit my last line", takeBack, { look: "quiet small" });
      draw(false, problemNotice(error, tryAgain(proceed), edit));
    }
  }

  // Another tab is playing this attempt. This one follows it, and so cannot overwrite its lines.
  function follow() {
    step.abort();
    const latest = attempts().get(attempt.id);
    if (!latest || latest.score) return refresh();
    Object.assign(attempt, latest);
    draw(false);
  }
  attempts().watch(attempt.id, follow, visit);

  proceed();
  return room({ header, scenario, gauge, lines, status, writer });
}
