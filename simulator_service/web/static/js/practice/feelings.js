// The customer's mood and satisfaction.

import { h } from "../core/dom.js";
import { percent, words } from "../core/format.js";
import { lineChart } from "../ui/chart.js";
import { badge, tone } from "../ui/controls.js";

export const MOODS = ["pleased", "neutral", "confused", "anxious", "frustrated", "angry"];

// The line grows from the left, and does not stretch anew at each early turn.
const LEAST_TURNS = 5;

export const feelingsIn = (entries) => entries.map(({ feeling }) => feeling).filter(Boolean);

export const inWords = ({ mood, satisfaction }) =>
  `${words(mood)}, ${percent(satisfaction)} satisfied`;

export const moodLabel = ({ feeling }) =>
  feeling && h("span.mood", { class: tone(feeling.mood) }, inWords(feeling));

export function moodChart(entries, { growing } = {}) {
  const feelings = feelingsIn(entries);
  const now = feelings.at(-1);
  const points = feelings.map((feeling, index) => ({
    x: index,
    y: feeling.satisfaction * 100,
    text: inWords(feeling),
    look: tone(feeling.mood),
  }));
  const span = growing && [0, Math.max(points.length, LEAST_TURNS) - 1];
  return [
    h(
      "div.gauge-head",
      h("h2", "Satisfaction"),
      now && h("p.result", badge(now.mood), h("b", percent(now.satisfaction))),
    ),
    lineChart("Satisfaction", [{ name: "Turn by turn", look: "muted", points }], { span }),
  ];
}
