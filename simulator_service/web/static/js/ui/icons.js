import { svg } from "../core/dom.js";

const PATHS = {
  alert: "M12 8v5m0 3.5v.01M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0z",
  back: "M14 6l-6 6 6 6",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-6",
  chat: "M5 5h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-5 4v-4H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M7 7l10 10M17 7L7 17",
  dash: "M7 12h10",
  download: "M12 4v11m-4-4l4 4 4-4M5 20h14",
  email: "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM3 8l9 6 9-6",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  pen: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  play: "M8 5l11 7-11 7z",
  plus: "M12 5v14M5 12h14",
  question: "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4m0 4v.01",
  retry: "M4 5v5h5M4.5 10A8 8 0 1 1 5 16",
  send: "M12 19V5m-6 6l6-6 6 6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: "M12 16V5M8 9l4-4 4 4M5 20h14",
  voice:
    "M5 4h4l2 5-2.5 1.5a11 11 0 0 0 5 5L15 13l5 2v4a2 2 0 0 1-2 2A16 16 0 0 1 3 6a2 2 0 0 1 2-2z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
