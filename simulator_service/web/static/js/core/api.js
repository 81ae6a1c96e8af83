// The public HTTP API. Addresses are relative, so the studio works under a proxy's prefix.

import { Problem, wasCancelled } from "./problem.js";

let key = "";

export function useKey(newKey) {
  key = newKey;
}

/** A tag for templates that escapes each value: path`runs/${id}:watch`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** `?a=1`, without the empty values. */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

function asOffline(error) {
  throw wasCancelled(error) ? error : Problem.offline();
}

async function request(method, address, { query = {}, body, signal } = {}) {
  const usedKey = key;
  const response = await fetch(`api/v1/${address}${queryString(query)}`, {
    method,
    headers: { authorization: `Bearer ${usedKey}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(asOffline);
  if (response.ok) return response;

  // A proxy's error page is not our JSON.
  const { error } = await response.json().catch(() => ({}));
  if (!error?.code) throw new Problem(`The server answered with status ${response.status}.`);
  if (response.status === 401 && usedKey === key) dispatchEvent(new Event("keyrefused"));
  throw Problem.from(error);
}

const json = async (...call) => (await request(...call)).json().catch(asOffline);

export const get = (address, options) => json("GET", address, options);
export const post = (address, body, options) => json("POST", address, { ...options, body });
export const remove = (address) => json("DELETE", address);

export const getFile = async (address, options) =>
  (await request("GET", address, options)).blob().catch(asOffline);

/** Every item of a list, over all its pages. */
export async function getAll(address, field, options) {
  const items = [];
  let pageToken = "";
  do {
    const page = await get(address, { ...options, query: { pageToken } });
    items.push(...page[field]);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return items;
}

/** The events of a stream, which is one JSON object a line. */
export async function* stream(method, address, options) {
  const response = await request(method, address, options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(asOffline);
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      // A failed run has an `error` too, but never alone.
      if (event.error && Object.keys(event).length === 1) throw Problem.from(event.error);
      yield event;
    }
  }
}
