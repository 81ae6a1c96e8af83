// Starts the studio: signs in, then shows the view that the address names.

import { fill } from "./core/dom.js";
import { Problem, wasCancelled } from "./core/problem.js";
import * as session from "./core/session.js";
import { hasUnsaved } from "./core/storage.js";
import { shell } from "./shell.js";
import { signInPage } from "./sign-in.js";

const app = document.getElementById("app");
let studio;
let signingIn;

function close() {
  signingIn?.abort();
  studio?.close();
  studio = undefined;
}

function askForKey(problem, retry) {
  close();
  document.title = "Sign in · Sparring";
  fill(app, signInPage(enter, problem, retry));
  app.querySelector("input").focus();
}

async function enter(key) {
  close();
  signingIn = new AbortController();
  await session.signIn(key, signingIn.signal);
  studio = shell(leave);
  fill(app, studio.element);
  studio.show();
}

function leave(problem) {
  session.signOut();
  askForKey(problem);
}

async function enterWith(key) {
  if (!key) return askForKey();
  fill(app);
  try {
    await enter(key);
  } catch (error) {
    if (wasCancelled(error)) return;
    askForKey(error, error.code !== "UNAUTHENTICATED" && (() => enterWith(key)));
  }
}

/** A sign-in link's key must not stay in the address bar, or in the tab's history. */
function takeLinkedKey() {
  if (!location.hash.startsWith("#key=")) return undefined;
  const key = session.keyIn(location.hash);
  history.replaceState(null, "", location.pathname);
  return key;
}

addEventListener("hashchange", () => {
  const key = takeLinkedKey();
  if (key) enterWith(key);
  else studio?.show();
});
addEventListener("keyrefused", () => {
  const advice = "Sign in again under the same name, and your work will be as you left it.";
  if (studio) leave(new Problem("Your key has ended or was revoked.", advice));
});
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
session.onKeyChangedElsewhere(() => enterWith(session.rememberedKey()));

enterWith(takeLinkedKey() ?? session.rememberedKey());
