// The patch beside its evidence, and the decision about it.

/** @import { Assessment, MarkdownNode, State } from "../types.js" */
/** @import { Timeline } from "./timeline.js" */
import { ApiError, ofSession, send } from "../lib/api.js";
import { fill, h, redrawn } from "../lib/dom.js";
import { baseName, capital, count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { parsePatch } from "../lib/patch.js";
import { button, callout, empty, signOf, sentence } from "../parts/controls.js";
import { confirm } from "../parts/dialog.js";
import { diff, diffStat } from "../parts/diff.js";
import { markdown } from "../parts/markdown.js";
import { toast } from "../parts/notify.js";
import { evidence } from "./evidence.js";
import { giveFeedback } from "./onward.js";

/**
 * @typedef {{ status: string, reason: string, summary?: string, markdown?: MarkdownNode[] }} Verdict
 * @typedef {{ status: string, root: string, decision: string | null, isChat: boolean, isRunning: boolean, takesFeedback: boolean }} Decision
 */

/** The statuses whose patch is applied only after a second question. */
const DOUBTS = new Map([
  ["failed", "This patch has failed."],
  ["stopped", "The work was stopped, so this patch may be incomplete."],
  ["unchecked", "These changes have not been checked, and may be incomplete."],
]);

/** @param {Timeline} timeline @param {State} state */
export const patchOf = (timeline, state) =>
  (state.kind === "chat" ? state.patch : timeline.finished?.patch) ?? "";

/** The assessment of the very patch that is shown. @param {Timeline} timeline @param {State} state */
const assessmentOf = (timeline, state) =>
  (state.kind === "chat" ? state.assessment : timeline.finished?.assessment) ?? null;

/** @param {Timeline} timeline @param {State} state @returns {Verdict | null} */
function verdictOf(timeline, state) {
  if (state.kind === "run") {
    const { finished } = timeline;
    return finished
      ? {
          status: finished.status,
          reason: finished.reason,
          summary: finished.summary,
          markdown: finished.markdown,
        }
      : null;
  }
  if (!state.patch) return null;
  const {
    verdict = "unchecked",
    reason = "The checks have not judged these changes as they stand",
  } = state.assessment ?? {};
  return { status: verdict, reason };
}

/** @param {Verdict} verdict */
function banner({ status, reason, summary, markdown: tree }) {
  const [sign, tone] = signOf(status);
  return [
    h(
      "div",
      `verdict ${tone}`,
      icon(sign),
      h("div", {}, h("h2", {}, capital(status)), h("p", {}, sentence(reason))),
    ),
    summary &&
      h(
        "div",
        "reply",
        h("p", "who", status === "answered" ? "Answer" : "In the model’s words"),
        markdown(tree, summary),
      ),
  ];
}

/** @param {string} id @param {Timeline} timeline */
export function result(id, timeline) {
  const [top, files, aside, stat] = [
    h("div", "outcome"),
    h("div", "files"),
    h("div", "aside"),
    h("p", "stat"),
  ];
  const [choices, problem] = [h("div", "actions"), h("div", { class: "problem", role: "alert" })];
  const bar = h("div", "dock", h("div", "wide", problem, h("div", "decision", stat, choices)));
  const review = h("div", "review", files, aside);
  const scroller = h(
    "div",
    { class: "scroller", tabindex: 0, role: "region", "aria-label": "Changes and evidence" },
    h("div", "wide", top, review),
  );

  /** @param {Decision} decision */
  async function apply({ status, root, isChat }) {
    const why = DOUBTS.get(status);
    const force = why !== undefined;
    if (
      force &&
      !(await confirm(
        "Apply anyway?",
        `${why} Applying it writes to your files in ${baseName(root)}.`,
        "Apply anyway",
      ))
    )
      return;
    fill(problem);
    try {
      const written = await send(ofSession(id, "apply"), { force });
      toast(`Applied changes to ${count(written.files.length, "file")}`);
    } catch (error) {
      // A clash can leave a chat with no patch, and so with no bar to show this in.
      if (isChat || !(error instanceof ApiError)) throw error;
      fill(problem, callout("bad", error.message));
    }
  }

  async function discard() {
    await send(ofSession(id, "discard"));
    toast("Discarded. Your files are as they were.");
  }

  const drawChoices = redrawn(choices, (/** @type {Decision} */ now) => {
    const decision = now.isChat ? null : now.decision;
    // It was about the choices that these replace.
    fill(problem);
    if (decision === "applied")
      return h("span", "badge good", icon("check"), `Applied to ${baseName(now.root)}`);
    if (now.isRunning) return h("p", "hint", "You can decide once the work has ended.");
    const isSound = !decision && (now.status === "verified" || now.status === "unverified");
    return [
      now.takesFeedback && button("Give feedback", () => giveFeedback(id), "quiet"),
      decision
        ? h("span", "badge muted", "Discarded")
        : button("Discard", discard, "", { "data-focus": "d" }),
      button(isSound ? "Apply" : "Apply anyway", () => apply(now), isSound ? "primary" : "", {
        "data-focus": "a",
      }),
    ];
  });
  const drawTop = redrawn(top, (/** @type {Verdict | string} */ verdict) =>
    typeof verdict === "string" ? empty("file", "No changes to review", verdict) : banner(verdict),
  );
  const drawAside = redrawn(
    aside,
    (/** @type {[Assessment | null, string[], string[], boolean]} */ grounds) =>
      evidence(...grounds),
  );
  let drawnPatch = "";

  /** @param {State} state */
  function update(state) {
    const [patch, verdict, isChat] = [
      patchOf(timeline, state),
      verdictOf(timeline, state),
      state.kind === "chat",
    ];
    const ofRun = state.running
      ? "The patch and its evidence appear here when the run ends."
      : capital(state.error ?? "The run ended without a result.");
    drawTop(
      verdict ??
        (isChat ? "What a message in Code mode changes waits here until you apply it." : ofRun),
    );
    if (patch !== drawnPatch) {
      const parsed = parsePatch((drawnPatch = patch));
      fill(files, diff(parsed));
      fill(stat, count(parsed.length, "file"), diffStat(parsed));
    }
    const notices = state.notices.filter((it) => it.level === "warning").map((it) => it.text);
    const warnings = [...new Set([...notices, ...timeline.warnings])];
    drawAside([assessmentOf(timeline, state), warnings, timeline.checks, patch !== ""]);
    drawChoices({
      status: verdict?.status ?? "",
      root: state.root,
      decision: state.decision,
      isChat,
      isRunning: state.running,
      // Pinpoint reads no words.
      takesFeedback: !isChat && timeline.strategy !== "pinpoint",
    });
    if (!patch && bar.contains(document.activeElement)) scroller.focus();
    bar.hidden = files.hidden = !patch;
    review.hidden = !patch && !(verdict && warnings.length > 0);
  }

  return { element: h("div", { class: "panel", tabindex: -1 }, scroller, bar), update };
}
