// Waiting, nothing to show, and what went wrong.

import { fill, h } from "../core/dom.js";
import { Problem, wasCancelled } from "../core/problem.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

/** Our own advice names commands between backticks. */
const advised = (text) =>
  h(
    "p",
    text.split("`").map((part, index) => (index % 2 ? h("code", part) : part)),
  );

export const waiting = (text = "Loading") =>
  h("p.waiting", { role: "status" }, h("span.spinner"), `${text}…`);

export const empty = (symbol, title, text, action) =>
  h("div.empty", icon(symbol), h("p.empty-title", title), advised(text), action);

export function problemNotice(error, ...actions) {
  if (!(error instanceof Problem)) console.error(error);
  const { message, advice } =
    error instanceof Problem ? error : new Problem("The page has failed.");
  return h(
    "div.notice.bad",
    { role: "alert" },
    icon("alert"),
    h("div", h("p.notice-title", message), advised(advice)),
    actions.some(Boolean) && h("div.actions", actions),
  );
}

export const tryAgain = (action) => button("Try again", action, { look: "small", symbol: "retry" });

/** A place for the errors of some actions. `guard(action)` gives one that reports here. */
export function problemArea() {
  const element = h("div.problems");
  const guard = (action) => async () => {
    fill(element);
    try {
      await action();
    } catch (error) {
      if (wasCancelled(error)) return;
      fill(element, problemNotice(error)).scrollIntoView({ block: "nearest" });
    }
  };
  return { element, guard };
}

/** Fills `element` with what `build` gives. A later call for the same element wins. */
export async function load(element, build) {
  const placeholder = waiting();
  fill(element, placeholder);
  let content;
  try {
    content = await build();
  } catch (error) {
    if (wasCancelled(error)) return;
    content = problemNotice(
      error,
      tryAgain(() => load(element, build)),
    );
  }
  if (placeholder.parentNode === element) fill(element, content);
}
