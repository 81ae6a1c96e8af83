// How live calls score over time, by criterion, for the team and for one agent beside it.

import { href } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, day, points } from "../core/format.js";
import { legend, lineChart } from "../ui/chart.js";
import { facts } from "../ui/controls.js";
import { choiceField, named, selectField } from "../ui/fields.js";
import { filtered } from "../ui/form.js";
import { page, section } from "../ui/page.js";
import { table } from "../ui/table.js";
import { noCalls } from "./list.js";

const RANGES = [
  ["", "All time"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last year"],
];

export async function trends({ query, signal }) {
  const report = (filters) => get("calls:report", { query: filters, signal });
  const ever = await report({ period: "week" });
  const everyone = ever.totals.flatMap(({ agents }) => agents.map(({ agent }) => agent));
  const agents = [...new Set([...everyone, query.agent].filter(Boolean))].sort();

  async function results() {
    const { agent, days, period } = query;
    const since = days && new Date(Date.now() - days * 86_400_000).toISOString();
    const [team, one] = await Promise.all([
      !since && period === "week" ? ever : report({ since, period }),
      agent && report({ since, period, agent }),
    ]);
    return (one || team).calls ? measures(team, one, agent) : noCalls(ever.calls > 0);
  }

  query.period ||= "week";
  return page(
    {
      title: "Trends",
      about:
        "Mean scores of live calls, overrides included. Only scores that were graded alike share a chart.",
    },
    filtered(
      query,
      [
        selectField(query, "agent", "Agent", [
          ["", "The whole team"],
          ...agents.map((name) => [name, name]),
        ]),
        selectField(query, "days", "Range", RANGES),
        choiceField(query, "period", "Step", named("day", "week", "month")),
      ],
      results,
    ),
  );
}

function measures(team, one, agent) {
  const shown = one || team;
  const ofTeam = (kind, { fingerprint }) =>
    team[kind].find((each) => each.fingerprint === fingerprint);
  const chart = (kind, measure) => trend(measure, agent, one && ofTeam(kind, measure));
  return [
    section(
      "Overall",
      shown.totals.map((total) =>
        h("div.overall", chart("totals", total), ranking(ofTeam("totals", total) ?? total)),
      ),
    ),
    section(
      "By criterion",
      h(
        "div.tiles",
        shown.criteria.map((each) => chart("criteria", each)),
      ),
    ),
    shown.omitted > 0 &&
      h(
        "p.hint",
        `${count(shown.omitted, "rarely used measure")} left out. Choose a shorter range to see more.`,
      ),
  ];
}

const mean = (tally) => (tally.mean === undefined ? "–" : points(tally.mean));
const passRate = ({ calls, passed }) => (calls ? `${points((100 * passed) / calls)}%` : "–");

/** `team` is the same measure for everyone, when `measure` is one agent's. */
function trend(measure, agent, team) {
  const line = (name, look, { trend }) => ({
    name,
    look,
    points: trend
      .filter(({ tally }) => tally.mean !== undefined)
      .map(({ date, tally }) => ({
        x: Date.parse(date),
        y: tally.mean,
        text: `${day(date)}, ${mean(tally)} over ${count(tally.calls, "call")}`,
      })),
  });
  const series = [
    team && line("Team", "muted", team),
    line(agent || "Team", "accent", measure),
  ].filter(Boolean);
  const xs = series.flatMap((each) => each.points.map(({ x }) => x));
  const ends = xs.length ? [...new Set([Math.min(...xs), Math.max(...xs)])].map(day) : [];
  const { tally } = measure;
  return h(
    "div.card.measure",
    h("div.criterion-head", h("h3", measure.name || measure.id), h("b", mean(tally))),
    facts(
      count(tally.calls, "call"),
      `${passRate(tally)} passed`,
      team && `team mean ${mean(team.tally)}`,
      tally.undecided > 0 && `${tally.undecided} undecided`,
      tally.notApplicable > 0 && `${tally.notApplicable} not applicable`,
    ),
    lineChart(measure.name, series, { ends }),
    team && legend(series),
    facts(measure.model, measure.fingerprint),
  );
}

const ranking = ({ name, agents }) =>
  table(
    `Agents ranked: ${name}`,
    [
      [
        "Agent",
        ({ agent }) => (agent ? h("a", { href: href(["calls"], { agent }) }, agent) : "Unknown"),
      ],
      ["Rank", ({ rank }) => rank ?? "–"],
      ["Mean", ({ tally }) => mean(tally)],
      ["Passed", ({ tally }) => passRate(tally)],
      ["Calls", ({ tally }) => tally.calls],
    ],
    agents,
  );
