// Typed text that has not been sent yet. It outlasts a reload, an error and a new sign-in.

import { own } from "./session.js";

/** `value` is what was kept under this name, or else `fresh`. `keep` stores it as it now stands. */
export function draft(name, fresh) {
  const shelf = own("drafts");
  const kept = shelf.get(name);
  const value = kept ?? fresh;
  return {
    value,
    wasKept: kept !== undefined,
    keep: () => shelf.set(name, value),
    discard: () => shelf.delete(name),
  };
}
