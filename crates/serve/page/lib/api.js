// Requests to the server, and what they show of the connection.

import { recall, remember } from "./storage.js";

/** Fires `online`, `offline` and `locked` as the connection changes, and `changed` when a list may be stale. */
export const server = new EventTarget();
let connection = "online";

/** @param {"online" | "offline" | "locked"} now */
export function report(now) {
  if (now === connection) return;
  connection = now;
  server.dispatchEvent(new Event(now));
}

export const isOffline = () => connection === "offline";
export const changed = () => server.dispatchEvent(new Event("changed"));
export const hasToken = () => recall("token", "") !== "";

/** Moves a token from the address to storage, so that it stays out of history and bookmarks. */
export function takeToken() {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!token) return false;
  remember("token", token);
  history.replaceState(null, "", "#/");
  return true;
}

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if there was no answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} method @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] */
export async function request(method, path, body, signal) {
  const headers = new Headers({ Authorization: `Bearer ${recall("token", "")}` });
  /** @type {RequestInit} */
  const options = { method, headers, signal, cache: "no-store" };
  if (body !== undefined) {
    headers.set("Content-Type", "application/json");
    options.body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${path}`, options).catch((error) => {
    if (signal?.aborted) throw error;
    report("offline");
    throw new ApiError("Jig cannot be reached. Is jig ui still running?", 0);
  });
  report(response.status === 401 ? "locked" : "online");
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  throw new ApiError(
    answer?.error?.message ?? `The server answered ${response.status}.`,
    response.status,
  );
}

/** @param {string} path @param {Record<string, string>} [query] @returns {Promise<any>} */
export async function get(path, query) {
  return (await request("GET", query ? `${path}?${new URLSearchParams(query)}` : path)).json();
}

/** @param {string} path @param {unknown} body @returns {Promise<any>} */
export async function send(path, body = {}, method = "POST") {
  const answer = await (await request(method, path, body)).json();
  changed();
  return answer;
}

/** @param {string} id @param {string} action */
export const ofSession = (id, action) => `sessions/${encodeURIComponent(id)}/${action}`;
