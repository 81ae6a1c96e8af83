// Elements are built, never parsed, so a string is always text.

const isShown = (child) => child || child === 0;
const shown = (children) => children.flat(Infinity).filter(isShown);

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const name of classes) element.classList.add(name);
  element.append(...shown(children));
  return element;
}

/** `h("a.button", { href }, "Open")`. Attributes are optional, and empty children are left out. */
export const h = (selector, ...children) =>
  build((tag) => document.createElement(tag), selector, children);

export const svg = (selector, ...children) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, children);

export function fill(element, ...children) {
  element.replaceChildren(...shown(children));
  return element;
}

let ids = 0;
export const newId = () => `element-${++ids}`;

/** Says something to a screen reader, without moving the focus. */
export function announce(text) {
  fill(document.getElementById("announcer"), h("p", text));
}

/** Moves the focus to something that is not a control, such as a heading. */
export function focusOn(element, options) {
  element.tabIndex = -1;
  element.focus(options);
}
