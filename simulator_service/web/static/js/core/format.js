// Values as people read them.

/** Rounded down, so that a total under the threshold never shows as reaching it. */
export const points = (score) => Math.floor(score);

export const percent = (share) => `${Math.round(share * 100)}%`;

/** An enum value in words: "not_applicable" is "Not applicable". */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString()} ${number === 1 ? noun : plural}`;

export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A calendar date such as 2027-01-04, which is the same day in every time zone. */
export const day = (date) =>
  new Date(date).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const initials = (name) =>
  name
    .split(/\s+/, 2)
    .map((part) => [...part][0] ?? "")
    .join("")
    .toUpperCase();

/** Text from a file is often wrapped by hand. A line that ends a sentence keeps its break. */
export const unwrapped = (text) => text.trim().replace(/(?<=[\p{L}\p{N},])\n(?=\p{Ll})/gu, " ");

export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
