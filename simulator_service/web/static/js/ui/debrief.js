// The layout of a conversation that is read: its results, with the transcript beside them.

import { h } from "../core/dom.js";
import { card } from "./page.js";

export const debrief = (results, ...conversation) =>
  h(
    "div.debrief",
    h("div.stack", results),
    h("div.debrief-talk", card("Conversation", conversation)),
  );
