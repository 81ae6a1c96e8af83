// What a trainee is told about a scenario.

import { h } from "../core/dom.js";
import { unwrapped, words } from "../core/format.js";
import { badge } from "./controls.js";
import { icon } from "./icons.js";

export const CHANNELS = ["chat", "voice", "email"];
export const DIFFICULTIES = ["easy", "medium", "hard"];

export const channelOf = (scenario) => scenario.channel ?? "chat";
export const difficultyOf = (scenario) => scenario.difficulty ?? "medium";

export const scenarioTags = (scenario) =>
  h(
    "p.tags",
    h("span.channel", icon(channelOf(scenario)), words(channelOf(scenario))),
    badge(difficultyOf(scenario)),
  );

const part = (title, text) =>
  text && h("div.brief", h("h3", title), h("p.prose", { dir: "auto" }, unwrapped(text)));

export const briefing = (scenario) => [
  part("The situation", scenario.situation),
  part("What you know", scenario.briefing),
  part("Policy", scenario.policy),
];
