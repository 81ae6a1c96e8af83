import { h, newId } from "../core/dom.js";

/** Asks in a modal dialog. `choices` maps labels to looks. Gives the label, or "" if declined. */
export function ask(title, content, choices) {
  const id = newId();
  const choice = (label, look, value) =>
    h("button.button", { class: look, onclick: () => dialog.close(value) }, label);
  const dialog = h(
    "dialog",
    { "aria-labelledby": id },
    h("h2", { id }, title),
    typeof content === "string" ? h("p", content) : content,
    h(
      "div.actions",
      choice("Go back", "quiet", ""),
      Object.entries(choices).map(([label, look]) => choice(label, look, label)),
    ),
  );
  document.getElementById("app").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** Asks before something that cannot be undone. The title's first word labels the button. */
export const isSure = (title, warning) => ask(title, warning, { [title.split(" ")[0]]: "danger" });
