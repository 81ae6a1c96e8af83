import { post } from "../core/api.js";
import { noneIf } from "../core/problem.js";

/**
 * Has the service hold a scenario to its rules, so that the page needs no copy of them.
 * Asking for an opening line that is already written calls no model and stores nothing.
 */
export async function checkScenario(scenario) {
  const openingLine = scenario.openingLine || "Hello.";
  // The scenario is checked before the model is looked for.
  await post("practice-studio/turn", { scenario: { ...scenario, openingLine } }).catch(
    noneIf("LLM_UNAVAILABLE"),
  );
}
