// Reads a file that holds a practice conversation.

import { Problem } from "../core/problem.js";
import { MOODS } from "./feelings.js";

const MAX_MEGABYTES = 2;
const MAX_ENTRIES = 5000;
const ADVICE =
  "Choose a file that the studio exported, or one from `sparring transcript FILE --json`.";

export function refuse(file, reason) {
  throw new Problem(`${file.name} ${reason}.`, ADVICE);
}

/** Gives `entries`, and any `scenarioId` or `scenario`. Never a score: only the judge gives one. */
export async function readPractice(file) {
  if (file.size > MAX_MEGABYTES * 2 ** 20) refuse(file, `is larger than ${MAX_MEGABYTES} MB`);
  const { transcript, feelings, scenarioId, scenario } = (await parse(file)) ?? {};
  if (!Array.isArray(transcript) || !transcript.length) refuse(file, "holds no transcript");
  if (transcript.length > MAX_ENTRIES) refuse(file, `has more than ${MAX_ENTRIES} lines`);
  if (scenario && !(scenario.title && scenario.persona?.name && scenario.objective)) {
    refuse(file, "holds a scenario with no title, persona or objective");
  }
  const entries = transcript.map((entry, index) => ({
    ...readEntry(entry, (fault) => refuse(file, `has a line (${index + 1}) ${fault}`)),
    feeling: readFeeling(feelings?.[index]),
  }));
  return { entries, scenarioId, scenario };
}

async function parse(file) {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
  } catch {
    refuse(file, "is not JSON in UTF-8");
  }
}

function readEntry(entry, fail) {
  const role = String(entry?.role).trim().toLowerCase();
  if (role !== "customer" && role !== "agent") fail("whose role is neither customer nor agent");
  const content = entry.content ?? "";
  const toolCalls = entry.toolCalls ?? entry.tool_calls ?? [];
  const areNamed = Array.isArray(toolCalls) && toolCalls.every((call) => call?.name);
  if (!areNamed) fail("with a tool call that has no name");
  if (typeof content !== "string" || !(content || toolCalls.length)) fail("with no text");
  return { role, content, toolCalls };
}

const readFeeling = (feeling) =>
  MOODS.includes(feeling?.mood) && feeling.satisfaction >= 0 && feeling.satisfaction <= 1
    ? feeling
    : undefined;
