// A line chart from 0 to 100. Places are percentages, so it fits any width with no script.

import { h, svg } from "../core/dom.js";

const SPOKEN_POINTS = 12;

/**
 * Each of `series` has a `name`, a `look` and `points`. A point has `x`, `y`, a `text` that says
 * it in words, and may have a `look`. `ends` label the two ends of the horizontal axis.
 */
export function lineChart(label, series, { ends, span } = {}) {
  const xs = series.flatMap(({ points }) => points.map(({ x }) => x));
  const [from, to] = span ?? [Math.min(...xs), Math.max(...xs)];
  const left = (x) => `${to > from ? (100 * (x - from)) / (to - from) : 50}%`;
  const top = (y) => `${100 - y}%`;

  const rule = (y) => [
    svg("line.rule", { x1: 0, x2: "100%", y1: top(y), y2: top(y) }),
    svg("text", { x: -10, y: top(y) }, String(y)),
  ];
  const segment = (a, b) =>
    svg("line", { x1: left(a.x), y1: top(a.y), x2: left(b.x), y2: top(b.y) });
  const dot = ({ x, y, text, look }) =>
    svg("circle", { cx: left(x), cy: top(y), r: 4, class: look }, svg("title", text));
  const line = ({ points, look }) =>
    svg(
      "g.series",
      { class: look },
      points.slice(1).map((point, index) => segment(points[index], point)),
      points.map(dot),
    );
  const spoken = ({ name, points }) =>
    `${name}: ${points
      .slice(-SPOKEN_POINTS)
      .map(({ text }) => text)
      .join("; ")}.`;

  return h(
    "div.chart",
    { role: "img", "aria-label": `${label}. ${series.map(spoken).join(" ")}` },
    svg("svg", [0, 50, 100].map(rule), series.map(line)),
    ends &&
      h(
        "div.chart-ends",
        ends.map((text) => h("span", text)),
      ),
  );
}

export const legend = (series) =>
  h(
    "p.legend",
    series.map(({ name, look }) => h("span", { class: look }, name)),
  );
