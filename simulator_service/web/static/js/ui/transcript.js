// A conversation's lines, numbered from 1 as the judge's evidence is.

import { fill, focusOn, h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { button } from "./controls.js";

const NEAR_THE_END = 40;

const toolCall = ({ name, ...call }) =>
  h("details.tool", h("summary", `Tool: ${name}`), h("pre", JSON.stringify(call, null, 2)));

/** `names` go by role. `extras(entry, number)` adds to the foot of a line. */
export function transcript(names, extras = () => null) {
  const list = h("ol.lines");
  const coming = h("div.lines", { "aria-hidden": "true" });
  const element = h(
    "div.transcript",
    { role: "group", "aria-label": "Transcript", tabindex: 0 },
    list,
    coming,
  );
  let shown = [];
  let origin;
  const back = button(
    "Back to the score",
    () => {
      origin.focus();
      back.remove();
    },
    { look: "quiet small", symbol: "back" },
  );

  const line = (entry, number) =>
    h(
      "li.line",
      { class: entry.role },
      h(
        "p.speaker",
        h("b", names[entry.role]),
        h("span.number", `Line ${number}`),
        entry.startSeconds != null && h("span", clock(entry.startSeconds)),
      ),
      entry.toolCalls?.map(toolCall),
      entry.content && h("p.bubble", { dir: "auto" }, entry.content),
      h("div.line-extras", extras(entry, number)),
    );

  const toEnd = () => (element.scrollTop = element.scrollHeight);

  function mark(className, numbers) {
    [...list.children].forEach((item, index) =>
      item.classList.toggle(className, numbers.includes(index + 1)),
    );
  }

  return {
    element,

    /** Keeps the latest line in view from now on, unless the reader scrolls back. */
    follow() {
      let [isFollowing, lastTop] = [true, 0];
      element.addEventListener("scroll", () => {
        const { scrollHeight, scrollTop, clientHeight } = element;
        if (scrollHeight - scrollTop - clientHeight < NEAR_THE_END) isFollowing = true;
        else if (scrollTop < lastTop) isFollowing = false;
        lastTop = scrollTop;
      });
      const resizes = new ResizeObserver(() => isFollowing && toEnd());
      for (const part of [element, list, coming]) resizes.observe(part);
    },

    toEnd,

    /** Lines that have not changed are left alone, and so keep the focus and any selection. */
    show(entries) {
      const next = entries.map((entry) => JSON.stringify(entry));
      let kept = 0;
      while (kept < next.length && next[kept] === shown[kept]) kept++;
      while (list.children.length > kept) list.lastChild.remove();
      list.append(...entries.slice(kept).map((entry, index) => line(entry, kept + index + 1)));
      shown = next;
    },

    /** The customer's words so far: "" shows that they are writing, and null that they are not. */
    showComing(text) {
      const bubble = h(
        "p.bubble",
        { dir: "auto" },
        text || h("span.typing", h("i"), h("i"), h("i")),
      );
      fill(
        coming,
        text !== null && h("div.line.customer", h("p.speaker", h("b", names.customer)), bubble),
      );
    },

    /** Highlights these lines and goes to the first, which offers the way back. */
    highlight(numbers) {
      mark("cited", numbers);
      const first = list.children[numbers[0] - 1];
      if (!first) return;
      origin = document.activeElement;
      first.lastChild.prepend(back);
      first.scrollIntoView({ block: "nearest" });
      focusOn(first, { preventScroll: true });
    },

    markPlaying: (numbers) => mark("playing", numbers),
  };
}
