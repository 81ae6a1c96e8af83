// An attempt as a file. `sparring score` reads the same file as a transcript.

import { downloadJson, pickFile } from "../core/files.js";
import { Problem } from "../core/problem.js";
import { checkScenario } from "../scenarios/check.js";
import { ask } from "../ui/dialog.js";
import { selectField } from "../ui/fields.js";
import { asRequest, begin } from "./attempts.js";
import { MOODS } from "./feelings.js";

const MAX_MEGABYTES = 2;
const MAX_ENTRIES = 5000;
const ADVICE =
  "Choose a file that the studio exported, or one from `sparring transcript FILE --json`.";

export function exportAttempt(attempt) {
  const { scenario, entries, score } = attempt;
  const feelings = entries.map(({ feeling }) => feeling ?? null);
  downloadJson(`${scenario.id}-practice.json`, { ...asRequest(attempt), feelings, score });
}

/** A score is never taken from a file: only the judge gives one. */
export async function importAttempt(presets) {
  const file = await pickFile(".json,application/json");
  if (!file) return;
  const refuse = (reason) => {
    throw new Problem(`${file.name} ${reason}.`, ADVICE);
  };
  if (file.size > MAX_MEGABYTES * 2 ** 20) refuse(`is larger than ${MAX_MEGABYTES} MB`);
  const data = await new Response(file).json().catch(() => refuse("is not JSON in UTF-8"));
  const entries = readEntries(data, refuse);

  if (data.scenario) {
    const scenario = await readScenario(data.scenario, refuse);
    return begin({ scenario, isOwn: true, entries });
  }
  const scenario = presets.find(({ id }) => id === data.scenarioId) ?? (await choose(presets));
  if (scenario) begin({ scenario, entries });
}

function readEntries(data, refuse) {
  if (!Array.isArray(data?.transcript) || !data.transcript.length) refuse("holds no transcript");
  if (data.transcript.length > MAX_ENTRIES) refuse(`has more than ${MAX_ENTRIES} lines`);
  return data.transcript.map((entry, index) => {
    const role = String(entry?.role).toLowerCase();
    if (role !== "customer" && role !== "agent") {
      refuse(`has a line (${index + 1}) whose role is neither customer nor agent`);
    }
    const { content = "", toolCalls = entry.tool_calls ?? [] } = entry;
    const hasCalls = Array.isArray(toolCalls) && toolCalls.every((call) => call?.name);
    if (typeof content !== "string" || !hasCalls || !(content || toolCalls.length)) {
      refuse(`has a line (${index + 1}) with no text, or a tool call with no name`);
    }
    return { role, content, toolCalls, feeling: readFeeling(data.feelings?.[index]) };
  });
}

const readFeeling = (feeling) =>
  MOODS.includes(feeling?.mood) && feeling.satisfaction >= 0 && feeling.satisfaction <= 1
    ? feeling
    : undefined;

async function readScenario(scenario, refuse) {
  await checkScenario(scenario).catch((error) => {
    if (error.code !== "VALIDATION_ERROR") throw error;
    refuse(`holds a scenario that cannot be played (${error.message})`);
  });
  return scenario;
}

async function choose(presets) {
  const chosen = {};
  const options = presets.map(({ id, title }) => [id, title]);
  const hint = "The file names no scenario that is here.";
  const field = selectField(chosen, "id", "Scenario", options, { hint });
  const confirmed = await ask("Which scenario is this?", field, { Import: "primary" });
  return confirmed && presets.find(({ id }) => id === chosen.id);
}
