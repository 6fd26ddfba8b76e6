// Adds up what models took.

/** @import { Usage } from "../types.js" */

export const NOTHING = { input: 0, output: 0 };

/** @param {Usage} one @param {Usage} other @returns {Usage} */
export function sum(one, other) {
  const unpriced = [one, other].filter((it) => it.cost == null);
  return {
    input: one.input + other.input,
    output: one.output + other.output,
    cost: unpriced.length === 2 ? null : (one.cost ?? 0) + (other.cost ?? 0),
    is_estimate: one.is_estimate || other.is_estimate,
    is_partial: one.is_partial || other.is_partial || unpriced.some((it) => it.input > 0),
  };
}
