// The place in the studio, kept in the fragment: `#/runs/7?status=failed`.

import { queryString } from "./api.js";

export const href = (parts, query = {}) =>
  `#/${parts.map(encodeURIComponent).join("/")}${queryString(query)}`;

export function go(parts, query) {
  location.hash = href(parts, query);
}

export function here() {
  const { pathname, searchParams } = new URL(`studio:/${location.hash.replace(/^#?\/*/, "")}`);
  const query = Object.fromEntries(searchParams);
  try {
    return { parts: pathname.split("/").filter(Boolean).map(decodeURIComponent), query };
  } catch {
    return { parts: [pathname], query };
  }
}

/** Puts a view's filters in the address, so that a reload or a link brings them back. */
export function keepQuery(query) {
  history.replaceState(null, "", href(here().parts, query));
}

/** Builds the present view again. */
export function refresh() {
  dispatchEvent(new Event("hashchange"));
}
