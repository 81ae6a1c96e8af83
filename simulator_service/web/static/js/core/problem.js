// A failure as the user is told of it: what went wrong, and what to do next.

const ADVICE = {
  VALIDATION_ERROR: "Correct it and try again.",
  UNAUTHENTICATED: "Ask for a new sign-in link, or paste another key.",
  FORBIDDEN: "Ask an administrator for a key that allows this.",
  NOT_FOUND: "It may have been deleted. Go back to the list and choose again.",
  CONFLICT: "It has changed in the meantime. Look at how it stands now, then try again.",
  LLM_UNAVAILABLE: "Ask whoever runs Sparring to set up a model, then try again.",
  JUDGE_UNAVAILABLE: "Nothing is lost. Try again in a moment.",
  OFFLINE: "Check your connection and that Sparring is running, then try again.",
};
const USUAL_ADVICE = "Try again. If it goes on, tell whoever runs Sparring.";

export class Problem extends Error {
  constructor(message, advice = USUAL_ADVICE) {
    super(message);
    this.advice = advice;
    this.violations = [];
  }

  /** From the `error` object of the HTTP API. */
  static from({ code, message, details = [] }) {
    const wait = details.find((detail) => "retryAfterSeconds" in detail)?.retryAfterSeconds;
    const advice =
      code === "RATE_LIMITED" ? `Wait ${Math.ceil(wait || 5)} s, then try again.` : ADVICE[code];
    const violations = details.filter((detail) => "field" in detail);
    return Object.assign(new Problem(message, advice), { code, violations });
  }

  static offline() {
    return Problem.from({ code: "OFFLINE", message: "Sparring cannot be reached." });
  }
}

/** Leaving a view cancels its requests, which is nothing to report. */
export const wasCancelled = (error) => error.name === "AbortError";

/** For `promise.catch`: an error with this code means "none". */
export const noneIf = (code) => (error) => {
  if (error.code !== code) throw error;
};
