import { h } from "./core/dom.js";
import { keyIn } from "./core/session.js";
import { textField } from "./ui/fields.js";
import { form } from "./ui/form.js";
import { problemArea, problemNotice, tryAgain } from "./ui/notices.js";

/** `problem` is why the user is here, and `retry` tries the key that they came with again. */
export function signInPage(enter, problem, retry) {
  const typed = { key: "" };
  const problems = problemArea();
  if (problem) problems.element.append(problemNotice(problem, retry && tryAgain(retry)));
  return h(
    "main.sign-in",
    h("img", { src: "studio/icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", "Sign in to Sparring"),
    h("p.about", "Rehearse the hard conversation before it is real."),
    h(
      "div.card",
      form(
        "Sign in",
        problems.guard(() => enter(keyIn(typed.key))),
        [
          textField(typed, "key", "Your key or sign-in link", { type: "password" }),
          problems.element,
        ],
      ),
    ),
    h(
      "p.hint",
      "No key? Whoever runs Sparring can make you one with ",
      h("code", "sparring keys create"),
      ".",
    ),
  );
}
