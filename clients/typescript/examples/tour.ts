// A practice turn, a score, a streamed simulation and a rich error.

import { ConnectError, createClient } from "@connectrpc/connect";
import { BadRequestSchema, connect, ErrorInfoSchema } from "sparring-client";
import { PracticeService } from "sparring-client/v1/practice_service_pb";
import { SimulationService } from "sparring-client/v1/simulation_service_pb";
import { Role } from "sparring-client/v1/transcript_pb";

const { SPARRING_URL, SPARRING_API_KEY } = process.env;
if (!SPARRING_URL || !SPARRING_API_KEY) throw new Error("Set SPARRING_URL and SPARRING_API_KEY.");

const transport = connect(SPARRING_URL, SPARRING_API_KEY);
const practice = createClient(PracticeService, transport);
const scenarioId = "duplicate-charge";

// The service keeps nothing, so every request carries the whole transcript.
const opening = await practice.turn({ scenarioId });
const transcript = [
  { role: Role.CUSTOMER, content: opening.message },
  { role: Role.AGENT, content: "I am sorry. I have refunded the second charge." },
];
const turn = await practice.turn({ scenarioId, transcript });
transcript.push({ role: Role.CUSTOMER, content: turn.message });
console.log(`customer: ${turn.message}`);

const score = await practice.score({ scenarioId, transcript });
console.log(`score: ${score.overallScore.toFixed(0)}`);

const events = createClient(SimulationService, transport).streamSimulate({
  scenarioIds: [scenarioId],
  agent: { prompt: "You are a billing support agent." },
});
for await (const { event } of events) {
  if (event.case === "result") console.log(`result: ${event.value.id} passed=${event.value.passed}`);
  if (event.case === "report") console.log(`gate: ${event.value.gate?.reason}`);
}

try {
  await practice.turn({ scenarioId, transcript: [{ content: "Who says this?" }] });
} catch (thrown) {
  const error = ConnectError.from(thrown);
  for (const info of error.findDetails(ErrorInfoSchema)) console.log(`error: ${info.reason}`);
  for (const bad of error.findDetails(BadRequestSchema).flatMap((each) => each.fieldViolations)) {
    console.log(`field: ${bad.field}: ${bad.description}`);
  }
}
