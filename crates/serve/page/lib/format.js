// Numbers, times and names in words.

/** @import { Usage } from "../types.js" */

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const day = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${whole.format(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Usage} usage */
export const tokens = ({ input, output, is_estimate }) =>
  (is_estimate ? "~" : "") + compact.format(input + output);

/** An unknown cost is not shown as free. @param {Usage} usage */
export function cost({ cost: dollars, is_partial }) {
  if (dollars == null) return "—";
  return `${is_partial ? "≥ " : ""}$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const [minutes, rest] = [Math.floor(seconds / 60), Math.floor(seconds % 60)];
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${rest}s` : `${rest}s`;
}

/** @param {number} unixSeconds */
export function ago(unixSeconds) {
  const minutes = Math.floor((Date.now() / 1000 - unixSeconds) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : day.format(unixSeconds * 1000);
}

/** A name such as `fees.ini` at the start stays as it is. @param {string} text */
export const capital = (text) =>
  text.replace(/^[a-z](?=[a-z']*(?:[\s,]|: |$))/, (first) => first.toUpperCase());

/** @param {string} path */
export const baseName = (path) => path.split(/[/\\]/).findLast(Boolean) ?? path;

/** @param {string} text */
export function oneLine(text, most = 160) {
  const line = text
    .slice(0, 4 * most)
    .trim()
    .replace(/\s+/g, " ");
  return line.length > most ? `${line.slice(0, most)}…` : line;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
