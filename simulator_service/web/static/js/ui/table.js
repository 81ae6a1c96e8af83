import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "./controls.js";
import { problemArea } from "./notices.js";

const row = (columns, item) =>
  h(
    "tr",
    columns.map(([title, cell], index) =>
      index ? h("td", { "data-title": title }, cell(item)) : h("th", { scope: "row" }, cell(item)),
    ),
  );

/** Each column is a title and a function from an item to its cell. The first names the row. */
export const table = (label, columns, items) =>
  h(
    "div.table",
    { role: "group", "aria-label": label, tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map(([title]) => h("th", { scope: "col" }, title)),
        ),
      ),
      h(
        "tbody",
        items.map((item) => row(columns, item)),
      ),
    ),
  );

/** One of the API's lists, a page at a time. `name` is both its address and its field. */
export async function pagedTable(name, { label, columns, query, signal, whenEmpty }) {
  const filters = { ...query };
  const read = (pageToken) => get(name, { query: { ...filters, pageToken }, signal });
  let page = await read("");
  if (!page[name].length) return whenEmpty;

  const element = table(label, columns, page[name]);
  const problems = problemArea();
  const showMore = problems.guard(async () => {
    page = await read(page.nextPageToken);
    const rows = page[name].map((item) => row(columns, item));
    element.querySelector("tbody").append(...rows);
    rows[0]?.querySelector("a").focus();
    if (!page.nextPageToken) more.remove();
  });
  const more = button("Show more", showMore, { look: "more" });
  return [element, problems.element, page.nextPageToken && more];
}
