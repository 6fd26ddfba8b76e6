// A session's title, status and running totals.

/** @import { State } from "../types.js" */
/** @import { Timeline } from "./timeline.js" */
import { ofSession, send } from "../lib/api.js";
import { h, redrawn } from "../lib/dom.js";
import { baseName, cost, duration, oneLine, tokens } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { exact } from "../lib/inert.js";
import { badge, button } from "../parts/controls.js";
import { reuseGoal } from "../parts/goal.js";
import { resume } from "./onward.js";

/** @param {Timeline} timeline @param {State} state */
export function statusOf(timeline, state) {
  if (state.running) return state.questions.length > 0 ? "waiting" : "running";
  if (state.kind === "chat") return "idle";
  return timeline.finished?.status ?? (state.error ? "failed" : "unfinished");
}

/** @param {Timeline} timeline @param {State} state */
export const titleOf = (timeline, state) =>
  oneLine(timeline.title || state.title || `New ${state.kind}`);

/** Whether a run ended before its work did: by a stop, a kill or an error. @param {Timeline} timeline @param {State} state */
function wasCutShort({ title, finished }, { kind, running, decision }) {
  if (kind !== "run" || running || !title || decision === "applied") return false;
  if (!finished || finished.status === "stopped") return true;
  return finished.status === "failed" && finished.assessment?.verdict !== "failed";
}

/** @param {string} id @param {Timeline} timeline @param {HTMLElement} tabs */
export function header(id, timeline, tabs) {
  const [title, facts, status, totals] = [
    h("h1"),
    h("p", "facts"),
    h("div", "actions"),
    h("dl", "totals"),
  ];
  const drawTitle = redrawn(title, (/** @type {string} */ text) => text);
  const drawFacts = redrawn(facts, (/** @type {string[]} */ [root, ...rest]) => [
    h("span", { title: root }, icon("folder"), exact(baseName(root))),
    rest.filter(Boolean).map((fact) => h("span", {}, fact)),
  ]);
  const drawStatus = redrawn(status, (/** @type {string[]} */ [now, stop, goal, root, onward]) => [
    now !== "idle" && badge(now),
    stop && button(stop, () => send(ofSession(id, "cancel")), "small", { "data-focus": "c" }),
    onward && button(onward, () => resume(id), "small"),
    goal && button("Edit and rerun", () => reuseGoal(goal, root), "small"),
  ]);
  const drawTotals = redrawn(totals, (/** @type {string[][]} */ pairs) =>
    pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
  // Between events the clock runs on from the last one.
  let [lastSeconds, lastSeen] = [0, performance.now()];

  /** @param {State} state */
  function update(state) {
    const { seconds, usage } = timeline;
    if (seconds !== lastSeconds) [lastSeconds, lastSeen] = [seconds, performance.now()];
    const elapsed = seconds + (state.running ? (performance.now() - lastSeen) / 1000 : 0);
    const isRun = state.kind === "run";
    drawTitle(titleOf(timeline, state));
    drawFacts([
      state.root,
      timeline.strategy,
      timeline.model,
      state.running && !state.ours ? "in a terminal" : "",
    ]);
    drawStatus([
      statusOf(timeline, state),
      state.running && state.ours ? (isRun ? "Cancel run" : "Stop") : "",
      isRun && !state.running ? timeline.title || state.title : "",
      state.root,
      wasCutShort(timeline, state) ? "Resume" : "",
    ]);
    drawTotals([
      ["Cost", cost(usage)],
      ["Tokens", tokens(usage)],
      ...(isRun ? [["Time", duration(elapsed)]] : []),
    ]);
  }

  const top = h("div", "top", h("div", "titles", title, facts), status);
  return {
    element: h("header", "session-head", h("div", "wide", top, h("div", "bottom", tabs, totals))),
    update,
  };
}
