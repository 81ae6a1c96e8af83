// A list in a form, whose items can be added and removed.

import { fill, h } from "../core/dom.js";
import { button, deleteButton } from "../ui/controls.js";

/** `fields(index, path)` gives one item's fields, and `blank()` a new item. */
export function repeated(items, { title, hint, noun, path, most, blank, fields, look }) {
  const list = h("div.items", { class: look });

  const item = (_, index) =>
    h(
      "div.item",
      h("div.item-fields", fields(index, `${path}[${index}]`)),
      deleteButton(`Remove ${noun} ${index + 1}`, () => {
        items.splice(index, 1);
        changed();
        more.focus();
      }),
    );

  function add() {
    items.push(blank());
    changed();
    list.lastChild.querySelector("input, textarea").focus();
  }

  function draw() {
    fill(list, items.map(item));
    more.hidden = items.length >= most;
  }

  function changed() {
    draw();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const more = button(`Add ${noun}`, add, { look: "small", symbol: "plus" });
  draw();
  return h(
    "fieldset.field",
    { "data-path": path },
    h("legend", title),
    hint && h("p.hint", hint),
    list,
    more,
  );
}
