// A list in a form, whose items can be added and removed.

import { fill, h } from "../core/dom.js";
import { button, deleteButton } from "../ui/controls.js";

/** `fields(index, path)` gives one item's fields, and `blank()` a new item. */
export function repeated(items, { title, hint, noun, path, most, blank, fields, look }) {
  const list = h("div.items", { class: look });
  const buttons = h("div.actions");

  const item = (_, index) =>
    h(
      "div.item",
      h("div.item-fields", fields(index, `${path}[${index}]`)),
      deleteButton(`Remove ${noun} ${index + 1}`, () => remove(index)),
    );

  function insert(index, value) {
    items.splice(index, 0, value);
    changed();
    (list.children[index].querySelector("input, select") ?? more).focus();
  }

  function remove(index) {
    const [removed] = items.splice(index, 1);
    changed();
    const undo = button(`Put the ${noun} back`, () => insert(index, removed), {
      look: "quiet small",
      symbol: "retry",
    });
    buttons.append(undo);
    undo.focus();
  }

  function draw() {
    fill(list, items.map(item));
    fill(buttons, items.length < most && more);
  }

  function changed() {
    draw();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const more = button(`Add ${noun}`, () => insert(items.length, blank()), {
    look: "small",
    symbol: "plus",
  });
  draw();
  return h(
    "fieldset.field",
    { "data-path": path },
    h("legend", title),
    hint && h("p.hint", hint),
    list,
    buttons,
  );
}
