// Who is signed in.

import { get, useKey } from "./api.js";
import { Problem } from "./problem.js";
import { browser } from "./storage.js";

/** The holder of the key: `workspace`, `name`, `role` and `scopes`. */
export let caller;

export const may = (scope) => caller.scopes.includes(`sales:${scope}`);

/** A person's things go by name, not by key, so a new key finds them and nobody else's does. */
export const own = (...names) => browser.within("people", caller.workspace, caller.name, ...names);

export const rememberedKey = () => browser.get("key");

export const onKeyChangedElsewhere = (listener) => browser.watch("key", listener);

/** The key in a sign-in link, or the text itself. */
export const keyIn = (text) => text.split("#key=").at(-1).trim();

export async function signIn(key, signal) {
  if (!/^[!-~]+$/.test(key)) {
    throw new Problem("That is not a key.", "Paste the whole key or link, and nothing else.");
  }
  // Written again after the wait, it could undo a sign-out in another tab.
  const isNew = key !== rememberedKey();
  useKey(key);
  caller = await get("caller", { signal });
  if (isNew) browser.set("key", key);
}

export function signOut() {
  if (caller) browser.delete("key");
  useKey("");
  caller = undefined;
}
