// What the browser keeps. If it refuses, the tab holds on to it, and the page is told.

const unsaved = new Map();

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** The JSON values whose names start with `prefix`. */
class Shelf {
  #prefix;

  constructor(prefix) {
    this.#prefix = prefix;
  }

  within(...names) {
    return new Shelf(`${this.#prefix}${names.map(encodeURIComponent).join("/")}/`);
  }

  get(name) {
    const place = this.#prefix + name;
    return (
      attempt(() => JSON.parse(unsaved.get(place) ?? localStorage.getItem(place))) ?? undefined
    );
  }

  set(name, value) {
    const place = this.#prefix + name;
    try {
      localStorage.setItem(place, JSON.stringify(value));
      unsaved.delete(place);
    } catch {
      unsaved.set(place, JSON.stringify(value));
      dispatchEvent(new Event("storagerefused"));
    }
  }

  delete(name) {
    unsaved.delete(this.#prefix + name);
    attempt(() => localStorage.removeItem(this.#prefix + name));
  }

  names() {
    const places = new Set([
      ...unsaved.keys(),
      ...(attempt(() => Object.keys(localStorage)) ?? []),
    ]);
    return [...places]
      .filter((place) => place.startsWith(this.#prefix))
      .map((place) => place.slice(this.#prefix.length));
  }

  clear() {
    for (const name of this.names()) this.delete(name);
  }

  /** Calls `listener` when another tab changes the value. */
  watch(name, listener, signal) {
    addEventListener("storage", ({ key }) => key === this.#prefix + name && listener(), { signal });
  }
}

export const browser = new Shelf("sparring/");

export const hasUnsaved = () => unsaved.size > 0;
