// The practice page: earlier attempts, and the scenarios to choose from.

import { href, refresh } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment, points, words } from "../core/format.js";
import { CHANNELS, DIFFICULTIES, channelOf, difficultyOf, scenarioTags } from "../ui/briefing.js";
import { avatar, badge, button, deleteButton, facts } from "../ui/controls.js";
import { isSure } from "../ui/dialog.js";
import { choiceField, named } from "../ui/fields.js";
import { filtered } from "../ui/form.js";
import { empty, problemArea } from "../ui/notices.js";
import { page, section } from "../ui/page.js";
import { result } from "../ui/scorecard.js";
import { attempts, begin, history } from "./attempts.js";
import { importAttempt } from "./transfer.js";

const RECENT = 3;

export const presets = async (signal) =>
  (await get("practice-studio/scenarios", { signal })).scenarios;

export async function catalog({ query, signal }) {
  const scenarios = await presets(signal);
  const past = history();
  const problems = problemArea();
  const importing = problems.guard(() => importAttempt(scenarios));
  return page(
    {
      title: "Practice",
      about:
        "Rehearse with a simulated customer, then get coaching. Nothing goes on record: your practice is kept in this browser alone.",
      actions: button("Import", importing, { symbol: "upload" }),
    },
    problems.element,
    past.length > 0 && recent(past),
    section(
      "Choose a scenario",
      filtered(
        query,
        [
          choiceField(query, "channel", "Channel", [["", "All"], ...named(...CHANNELS)]),
          choiceField(query, "difficulty", "Difficulty", [["", "All"], ...named(...DIFFICULTIES)]),
        ],
        () => choices(scenarios, query, past),
      ),
    ),
  );
}

function choices(scenarios, { channel, difficulty }, past) {
  const rank = (scenario) => DIFFICULTIES.indexOf(difficultyOf(scenario));
  const matching = scenarios
    .filter((scenario) => !channel || channelOf(scenario) === channel)
    .filter((scenario) => !difficulty || difficultyOf(scenario) === difficulty)
    .sort((a, b) => rank(a) - rank(b));
  if (!matching.length)
    return empty("chat", "No scenario matches", "Choose another channel or difficulty.");
  return h(
    "ul.tiles",
    matching.map((scenario) => tile(scenario, past)),
  );
}

function tile(scenario, past) {
  const { title, situation, persona } = scenario;
  const last = past.find(
    (each) => each.score && !each.isOwn && each.scenario.id === scenario.id,
  )?.score;
  return h(
    "li.tile",
    scenarioTags(scenario),
    h("h3", h("button.cover", { type: "button", onclick: () => begin({ scenario }) }, title)),
    h("p.situation", situation),
    h(
      "div.persona",
      avatar(persona.name),
      facts(persona.name, words(persona.mood)),
      last && badge(last.verdict, `Last: ${points(last.overallScore)}`),
    ),
  );
}

function recent(past) {
  const older = past.slice(RECENT);
  return section(
    "Your recent practice",
    h("ul.rows", past.slice(0, RECENT).map(row)),
    older.length > 0 &&
      h(
        "details",
        h("summary", count(older.length, "earlier attempt")),
        h("ul.rows", older.map(row)),
      ),
  );
}

function row({ id, scenario, entries, score, savedAt }) {
  async function forget() {
    const warning = "It is kept nowhere else, so it cannot be brought back.";
    if (!(await isSure("Delete this practice?", warning))) return;
    attempts().delete(id);
    refresh();
  }
  return h(
    "li",
    h(
      "div",
      h("a.cover", { href: href(["practice", id]) }, scenario.title),
      facts(moment(savedAt), count(entries.length, "line")),
    ),
    score ? result(score) : badge("running", "In progress"),
    deleteButton(`Delete ${scenario.title}`, forget),
  );
}
