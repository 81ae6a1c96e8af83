import { h } from "./dom.js";

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const downloadJson = (name, value) =>
  download(name, new Blob([JSON.stringify(value, null, 2), "\n"], { type: "application/json" }));

/** The file that the user picks, or undefined. */
export const pickFile = (accept) =>
  new Promise((resolve) => {
    const onchange = (event) => resolve(event.target.files[0]);
    h("input", { type: "file", accept, onchange, oncancel: () => resolve() }).click();
  });
