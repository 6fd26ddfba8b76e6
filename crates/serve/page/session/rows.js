// How each row of a timeline looks.

/** @import { IconName } from "../lib/icons.js" */
/** @import { Deliberation, Draft } from "../types.js" */
/** @import { Lane, LanesRow, Row, Tone } from "./timeline.js" */
import { fill, folded, h, redrawn } from "../lib/dom.js";
import { capital, count, duration, oneLine } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { parsePatch } from "../lib/patch.js";
import { codeBlock } from "../parts/code.js";
import { badge, signOf, sentence, ticked } from "../parts/controls.js";
import { diff } from "../parts/diff.js";
import { markdown } from "../parts/markdown.js";
import { draftView } from "./draft.js";
import { callLine, toolView } from "./tool.js";

/** @typedef {{ element: HTMLElement, update?: (drafts: Record<string, Draft>) => void }} RowView */

/** @type {Record<Tone, IconName>} */
const SIGNS = { good: "passed", warn: "warning", bad: "failed", muted: "info" };

/** `planner-1#2` as "Planner 1". @param {string} agent */
const nameOf = (agent) => capital(agent.replace(/#\d+$/, "").replace("-", " "));

/** @param {Lane} lane @param {string} changesAt */
function laneView(lane, changesAt) {
  const [head, rows, draft] = [h("div", "lane-head"), h("div", "rows"), draftView()];
  const drawHead = redrawn(head, (/** @type {string[]} */ [status, model]) => [
    icon(...signOf(status)),
    nameOf(lane.agent),
    h("span", "subject", model),
    status === "failed" && h("span", "tag warn", "failed"),
  ]);
  /** @type {RowView[]} */
  const views = [];
  return {
    element: h(
      "div",
      { class: "lane", role: "group", "aria-label": nameOf(lane.agent) },
      head,
      rows,
      draft.element,
    ),
    /** @param {Record<string, Draft>} drafts */
    update(drafts) {
      drawHead([lane.status, lane.model]);
      for (const view of lane.rows.slice(views.length).map((row) => rowView(row, changesAt))) {
        views.push(view);
        rows.append(view.element);
      }
      for (const view of views) view.update?.(drafts);
      draft.update(drafts[lane.agent], "");
    },
  };
}

/** @param {LanesRow} row @param {string} changesAt @returns {RowView} */
function lanesView({ lanes }, changesAt) {
  const element = h("div", "lanes");
  /** @type {ReturnType<typeof laneView>[]} */
  const views = [];
  return {
    element,
    update(drafts) {
      for (const view of lanes.slice(views.length).map((lane) => laneView(lane, changesAt))) {
        views.push(view);
        element.append(view.element);
      }
      for (const view of views) view.update(drafts);
    },
  };
}

/** @param {Deliberation} deliberation */
function council({ proposals, chosen, reason }) {
  const cards = () =>
    proposals.map(({ model, text, calls = [], fault, agrees }, at) => {
      const [word, tone] =
        at === chosen
          ? ["chosen", "good"]
          : fault
            ? ["set aside", "warn"]
            : [agrees ? "agrees" : "differs", ""];
      return h(
        "div",
        "lane",
        h("div", "lane-head", h("span", "subject", model), h("span", `tag ${tone}`, word)),
        fault && h("p", "hint", capital(fault)),
        text && markdown(undefined, text),
        calls.map((call) => h("p", "step-line", callLine(call))),
      );
    });
  const summary = [
    icon("council"),
    h("span", "verb", "Council"),
    h("span", "words", capital(oneLine(reason))),
  ];
  return folded("step", summary, () => h("div", "lanes", cards()));
}

/** @param {Extract<Row, { kind: "note" }>} note */
function note({ tone, text, detail, language }) {
  const line = [icon(SIGNS[tone], tone), h("span", "words", sentence(text))];
  if (!detail) return h("p", "step-line", line);
  return folded("step", line, () =>
    h("div", "detail", language === "diff" ? diff(parsePatch(detail)) : codeBlock(detail)),
  );
}

/** @param {Row} row @param {string} changesAt The address of the diff. @returns {RowView} */
export function rowView(row, changesAt) {
  switch (row.kind) {
    case "tool":
      return toolView(row);
    case "lanes":
      return lanesView(row, changesAt);
    case "tries": {
      const words = h("span", "words");
      const update = () =>
        fill(
          words,
          ticked(
            `Tried ${count(row.count, "edit")} that did not pass, the last at \`${row.last}\``,
          ),
        );
      return { element: h("p", "step-line", icon("edit"), words), update };
    }
    case "stage":
      return {
        element: h(
          "div",
          "stage",
          h("h2", {}, capital(row.text)),
          h("span", {}, duration(row.seconds)),
        ),
      };
    case "note":
      return { element: note(row) };
    case "council":
      return { element: council(row.deliberation) };
    case "said": {
      const who = row.mode === "goal" ? "Goal" : `You · ${capital(row.mode)}`;
      return { element: h("div", "said", h("p", "who", who), markdown(undefined, row.text)) };
    }
    case "reply":
      return {
        element: h(
          "div",
          "reply",
          row.who && h("p", "who", nameOf(row.who)),
          markdown(row.markdown, row.text),
        ),
      };
    case "end": {
      const link =
        row.hasChanges && h("a", { class: "button small", href: changesAt }, "Review changes");
      return {
        element: h("div", "end", badge(row.status), h("p", {}, sentence(row.reason)), link),
      };
    }
  }
}
