// The scenario form's fields.

import { MOODS } from "../practice/feelings.js";
import { CHANNELS, DIFFICULTIES, difficultyOf } from "../ui/briefing.js";
import { checkField, choiceField, fieldRow, named, selectField, textField } from "../ui/fields.js";
import { card } from "../ui/page.js";
import { repeated } from "./repeated.js";
import { rubricFields } from "./rubric.js";
import { blankFact } from "./shape.js";

export function scenarioFields(scenario) {
  scenario.difficulty = difficultyOf(scenario);
  scenario.persona.mood ??= "neutral";
  scenario.maxTurns ||= "";
  const text = (name, label, options) =>
    textField(scenario, name, label, { path: name, ...options });
  const persona = (name, label, options) =>
    textField(scenario.persona, name, label, { path: `persona.${name}`, ...options });
  const optional = true;

  return [
    card(
      "The conversation",
      text("title", "Title"),
      text("situation", "Situation", { rows: 2, hint: "Why the customer is getting in touch." }),
      text("objective", "Objective", {
        rows: 2,
        hint: "What the agent must achieve. It may be to refuse.",
      }),
      fieldRow(
        choiceField(scenario, "channel", "Channel", named(...CHANNELS)),
        choiceField(scenario, "difficulty", "Difficulty", named(...DIFFICULTIES)),
      ),
      fieldRow(
        text("id", "Id", { optional, placeholder: "Made from the title" }),
        text("maxTurns", "Most customer turns", { optional }),
      ),
      checkField(scenario, "agentOpens", "The agent speaks first"),
    ),
    card(
      "The customer",
      fieldRow(
        persona("name", "Name"),
        selectField(scenario.persona, "mood", "Mood at the start", named(...MOODS), {
          path: "persona.mood",
        }),
        persona("language", "Language", { optional }),
      ),
      persona("background", "Background", {
        rows: 2,
        optional,
        hint: "Who they are, and how they talk.",
      }),
      text("openingLine", "Opening line", {
        rows: 2,
        optional,
        hint: "Without one, the customer improvises.",
      }),
      objections(scenario.objections),
    ),
    card(
      "What the agent is told",
      text("briefing", "Briefing", {
        rows: 3,
        optional,
        hint: "The account, and what they may offer.",
      }),
      text("policy", "Policy", {
        rows: 3,
        optional,
        hint: "The judge checks the agent's claims against it.",
      }),
    ),
    card(
      "What only the customer knows",
      hiddenFacts(scenario.hiddenFacts),
      text("hiddenContext", "Other hidden context", { rows: 2, optional }),
    ),
    card("Scoring", rubricFields(scenario)),
  ];
}

const objections = (items) =>
  repeated(items, {
    title: "Objections",
    hint: "What the customer will push back with.",
    noun: "objection",
    path: "objections",
    most: 20,
    blank: () => "",
    fields: (index, path) =>
      textField(items, index, `Objection ${index + 1}`, { path, unlabelled: true }),
  });

const hiddenFacts = (items) =>
  repeated(items, {
    title: "Hidden facts",
    hint: "The customer says each one only when asked for it.",
    noun: "fact",
    path: "hiddenFacts",
    look: "boxed",
    most: 20,
    blank: blankFact,
    fields(index, path) {
      const text = (name, label, options) =>
        textField(items[index], name, label, { path: `${path}.${name}`, ...options });
      return [
        text("topic", "Topic", { placeholder: "the order number" }),
        text("wording", "The customer's words", { placeholder: "It is order 5521." }),
        text("revealWhen", "When it comes out", {
          optional: true,
          placeholder: "When the agent asks about the topic",
        }),
      ];
    },
  });
