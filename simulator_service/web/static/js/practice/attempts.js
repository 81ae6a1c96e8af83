// Practice attempts. They live in this browser alone: the service keeps nothing.
//
// An attempt has its `scenario`, which `isOwn` unless it is a preset; its `entries`, where the
// customer's also hold that turn's `feeling`; the unsent `draft`; and in the end its `score`.

import { go } from "../core/address.js";
import { randomId } from "../core/format.js";
import { own } from "../core/session.js";

const DAY = 24 * 60 * 60 * 1000;

export const attempts = () => own("practice");

export function save(attempt) {
  attempt.savedAt = Date.now();
  attempts().set(attempt.id, attempt);
}

export function begin(fields) {
  dropAbandoned();
  const attempt = { entries: [], draft: "", ...fields, id: randomId() };
  save(attempt);
  go(["practice", attempt.id]);
}

/** A new attempt that stops short of line `number`, with that line ready to be written again. */
export function retryFrom({ scenario, isOwn, entries, score }, number) {
  const earlier = { overallScore: score.overallScore, fingerprint: score.fingerprint };
  const draft = entries[number - 1].content;
  begin({ scenario, isOwn, entries: entries.slice(0, number - 1), draft, earlier });
}

export const hasSpoken = ({ entries }) => entries.some(({ role }) => role === "agent");

const isBlank = (attempt) => !hasSpoken(attempt) && !attempt.draft;

function all() {
  const shelf = attempts();
  return shelf.names().flatMap((id) => shelf.get(id) ?? []);
}

/** Those with something of the trainee's in them, the latest first. */
export const history = () =>
  all()
    .filter((attempt) => !isBlank(attempt))
    .sort((a, b) => b.savedAt - a.savedAt);

function dropAbandoned() {
  for (const attempt of all()) {
    if (isBlank(attempt) && attempt.savedAt < Date.now() - DAY) attempts().delete(attempt.id);
  }
}

/** The attempt as the API takes it. */
export const asRequest = ({ scenario, isOwn, entries }) => ({
  ...(isOwn ? { scenario } : { scenarioId: scenario.id }),
  transcript: entries.map(({ feeling, ...entry }) => entry),
});
