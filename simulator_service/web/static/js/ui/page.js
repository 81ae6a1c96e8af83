// The frame of a view, and its sections.

import { h, newId } from "../core/dom.js";
import { icon } from "./icons.js";

/** `back` is a label and an address. */
export const pageHeader = ({ title, about, back, actions }) =>
  h(
    "div.page-header",
    h(
      "div.page-title",
      back && h("a.back", { href: back[1] }, icon("back"), back[0]),
      h("h1", title),
      typeof about === "string" ? h("p.about", about) : about,
    ),
    actions && h("div.actions", actions),
  );

export const page = (header, ...content) => h("div.page", pageHeader(header), content);

export const narrowPage = (header, ...content) => h("div.page.narrow", pageHeader(header), content);

function titled(selector, title, content) {
  const id = newId();
  return h(selector, { "aria-labelledby": id }, h("h2", { id }, title), content);
}

export const section = (title, ...content) => titled("section.section", title, content);

export const card = (title, ...content) => titled("section.section.card", title, content);
