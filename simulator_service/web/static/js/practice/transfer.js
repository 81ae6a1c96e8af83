// An attempt as a file. `sparring score` reads the same file as a transcript.

import { downloadJson, pickFile } from "../core/files.js";
import { checkScenario } from "../scenarios/check.js";
import { ask } from "../ui/dialog.js";
import { selectField } from "../ui/fields.js";
import { asRequest, begin } from "./attempts.js";
import { readPractice, refuse } from "./file.js";

export function exportAttempt(attempt) {
  const { scenario, entries, score } = attempt;
  const feelings = entries.map(({ feeling }) => feeling ?? null);
  downloadJson(`${scenario.id}-practice.json`, { ...asRequest(attempt), feelings, score });
}

export async function importAttempt(presets) {
  const file = await pickFile(".json,application/json");
  if (!file) return;
  const { entries, scenarioId, scenario } = await readPractice(file);
  if (scenario) {
    await checkScenario(scenario).catch((error) => {
      if (error.code !== "VALIDATION_ERROR") throw error;
      refuse(file, `holds a scenario that cannot be played (${error.message})`);
    });
    return begin({ scenario, isOwn: true, entries });
  }
  const preset = presets.find(({ id }) => id === scenarioId) ?? (await choose(presets));
  if (preset) begin({ scenario: preset, entries });
}

async function choose(presets) {
  const chosen = {};
  const options = presets.map(({ id, title }) => [id, title]);
  const hint = "The file names no scenario that is here.";
  const field = selectField(chosen, "id", "Scenario", options, { hint });
  const confirmed = await ask("Which scenario is this?", field, { Import: "primary" });
  return confirmed && presets.find(({ id }) => id === chosen.id);
}
