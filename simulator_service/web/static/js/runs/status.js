// Where a run stands.

import { caller } from "../core/session.js";
import { badge } from "../ui/controls.js";
import { result } from "../ui/scorecard.js";

export const STATUSES = ["queued", "running", "completed", "failed", "timeout", "cancelled"];

export const isOpen = ({ status }) => status === "queued" || status === "running";

export const isAssessment = ({ targetKind }) => targetKind === "human_rep";

export const isMine = (run) => isAssessment(run) && run.targetId === caller.name;

export const awaitsMe = (run) => isMine(run) && run.status === "running" && !run.stopReason;

export const standing = (run) => (run.score ? result(run.score) : badge(run.status));
