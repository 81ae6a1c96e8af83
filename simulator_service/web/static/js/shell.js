// What surrounds every view: navigation, the account, and the change from one view to the next.

import { here, href, refresh } from "./core/address.js";
import { fill, focusOn, h } from "./core/dom.js";
import { words } from "./core/format.js";
import { Problem } from "./core/problem.js";
import { caller, may, own } from "./core/session.js";
import { AREAS } from "./routes.js";
import { avatar, button } from "./ui/controls.js";
import { ask } from "./ui/dialog.js";
import { problemNotice, tryAgain, waiting } from "./ui/notices.js";
import { page } from "./ui/page.js";

const ERASE = "Erase and sign out";
const NOT_KEPT = new Problem(
  "This browser will not keep your work: its storage is full or switched off.",
  "Export what you need before you close the tab, and delete old practice to make room.",
);

export function shell(leave) {
  const allowed = Object.keys(AREAS).filter((name) => may(AREAS[name].scope));
  const links = allowed.map((name) => h("a", { href: href([name]) }, words(name)));
  const main = h("main");
  const warning = h("div.problems");
  const open = new AbortController();
  let visit = new AbortController();

  const warn = () => warning.firstChild ?? fill(warning, problemNotice(NOT_KEPT));
  addEventListener("storagerefused", warn, { signal: open.signal });

  async function show() {
    visit.abort();
    const { signal } = (visit = new AbortController());
    const { parts, query } = here();
    const [area = allowed[0], id] = parts;
    links.forEach((link, index) => (link.ariaCurrent = allowed[index] === area ? "page" : null));
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();

    fill(main, waiting());
    const view = await build(area, { id, query, signal }).catch(
      (error) => !signal.aborted && failed(error),
    );
    if (signal.aborted) return;
    const title = fill(main, view).querySelector("h1");
    document.title = `${title.textContent} · Sparring`;
    scrollTo(0, 0);
    focusOn(title, { preventScroll: true });
  }

  async function signOut() {
    const kept = `Your practice and drafts stay in this browser, and show only when ${caller.name} signs in. On a shared computer, erase them.`;
    const choice = await ask("Sign out?", kept, { [ERASE]: "danger", "Sign out": "primary" });
    if (choice === ERASE) own().clear();
    if (!choice) return;
    history.replaceState(null, "", location.pathname);
    leave();
  }

  const element = h(
    "div.shell",
    h(
      "header.top",
      button("Skip to content", () => focusOn(main), { look: "skip" }),
      h("a.brand", { href: "#/" }, h("img", { src: "studio/icon.svg", alt: "" }), "Sparring"),
      h("nav", { "aria-label": "Main" }, links),
      h(
        "div.account",
        avatar(caller.name),
        h(
          "p",
          h("b", caller.name),
          h("span", [caller.role, caller.workspace].filter(Boolean).join(" · ")),
        ),
        button("Sign out", signOut, { look: "quiet small" }),
      ),
    ),
    warning,
    main,
  );
  return { element, show, close: () => [open, visit].forEach((each) => each.abort()) };
}

async function build(name, context) {
  const area = Object.hasOwn(AREAS, name) ? AREAS[name] : {};
  const view = area[context.id ? "item" : context.query.new ? "create" : "list"];
  if (!view) throw Problem.from({ code: "NOT_FOUND", message: "There is no such page." });
  if (!may(area.scope))
    throw Problem.from({ code: "FORBIDDEN", message: "Your key cannot open this page." });
  return view(context);
}

function failed(error) {
  const isFinal = ["NOT_FOUND", "FORBIDDEN"].includes(error.code);
  return page(
    { title: "This page did not open" },
    problemNotice(error, !isFinal && tryAgain(refresh)),
  );
}
