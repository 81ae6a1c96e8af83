// Where a run stands.

import { caller } from "../core/session.js";
import { badge } from "../ui/controls.js";
import { result } from "../ui/scorecard.js";

// A run that failed has no verdict, and must not read as if its agent had.
export const STATUSES = {
  queued: "Queued",
  running: "In progress",
  completed: "Completed",
  failed: "Error",
  timeout: "Timed out",
  cancelled: "Stopped",
};

export const isOpen = ({ status }) => status === "queued" || status === "running";

export const isAssessment = ({ targetKind }) => targetKind === "human_rep";

export const areaOf = (run) => (isAssessment(run) ? "assessments" : "runs");

export const isMine = (run) => isAssessment(run) && run.targetId === caller.name;

export const awaitsMe = (run) => isMine(run) && run.status === "running" && !run.stopReason;

export const standing = (run) =>
  run.score ? result(run.score) : badge(run.status, STATUSES[run.status]);
