// Folds a session's events into rows and totals. It knows nothing of the document.

/** @import { AgentEvent, Assessment, ChatEvent, Deliberation, Finished, MarkdownNode, Message } from "../types.js" */
/** @import { RunEvent, ToolCall, ToolFinished, TraceLine, Usage } from "../types.js" */
import { count } from "../lib/format.js";
import { NOTHING, sum } from "../lib/usage.js";

/** @typedef {"good" | "warn" | "bad" | "muted"} Tone */
/** @typedef {{ kind: "tool", call: ToolCall, outcome?: ToolFinished, isOpen: boolean }} ToolRow */
/** @typedef {{ kind: "tries", count: number, last: string }} TriesRow */
/** @typedef {{ agent: string, model: string, status: string, rows: Row[] }} Lane */
/** @typedef {{ kind: "lanes", lanes: Lane[] }} LanesRow */
/**
 * @typedef {ToolRow | TriesRow | LanesRow
 *   | { kind: "stage", text: string, seconds: number }
 *   | { kind: "note", tone: Tone, text: string, detail?: string, language?: string }
 *   | { kind: "said", text: string, mode: string }
 *   | { kind: "reply", who: string, text: string, markdown?: MarkdownNode[] }
 *   | { kind: "council", deliberation: Deliberation }
 *   | { kind: "end", status: string, reason: string, hasChanges: boolean }} Row
 */

/** These agents work at the same time, and are shown side by side. */
const PARALLEL = /^planner-\d/;
/** A model's steps that follow one of these stages are no part of it. */
const WITHOUT_MODEL = /^(running the checks|finding the relevant code)/;
/** @type {Record<string, Tone>} */
const VERDICTS = { verified: "good", unverified: "warn", failed: "bad" };

/** @param {Message} message */
const textOf = (message) => message.parts.map((part) => part.text ?? "").join("");

/** @param {Extract<RunEvent, { event: "baseline" }>} baseline */
function beforeAnyChange({ check, outcome, tests, failing }) {
  if (typeof outcome !== "string")
    return `\`${check}\` proves nothing: ${Object.values(outcome).join()}`;
  if (outcome === "passed") return `\`${check}\` passes before any change`;
  return `\`${check}\` fails${failing.length ? ` ${failing.length} of ${count(tests, "test")}` : ""} before any change`;
}

export class Timeline {
  /** @type {Row[]} */
  rows = [];
  title = "";
  model = "";
  strategy = "";
  /** That of a chat's last message. A run has none. */
  mode = "";
  /** A chat's stage, which is shown only while it lasts. */
  doing = "";
  seconds = 0;
  /** @type {string[]} */
  checks = [];
  /** @type {Set<string>} */
  warnings = new Set();
  /** @type {Finished | undefined} */
  finished;
  /** @type {Assessment | undefined} */
  assessment;
  /** The agents that wait for their model. @type {Set<string>} */
  waiting = new Set();
  /** @type {Map<string, Lane>} */
  lanes = new Map();
  /** @type {Usage} */
  #earlierTurns = NOTHING;
  /** @type {Usage} */
  #spent = NOTHING;
  /** @type {Map<string, ToolRow[]>} */
  #openCalls = new Map();
  /** @type {LanesRow | undefined} */
  #parallel;
  #lastReply = "";
  #stage = "";

  get usage() {
    return sum(this.#earlierTurns, this.#spent);
  }

  /** @param {TraceLine} line */
  add(line) {
    this.seconds = Math.max(this.seconds, line.at_ms / 1000);
    this.doing = "";
    if ("agent" in line) this.#ofAgent(line);
    else this.#ofSession(line);
  }

  /** @param {Tone} tone @param {string} text @param {string} [detail] @param {string} [language] */
  #note(tone, text, detail, language) {
    this.rows.push({ kind: "note", tone, text, detail, language });
  }

  /** @param {string} text */
  #beginStage(text) {
    [this.#stage, this.#parallel] = [text, undefined];
    this.rows.push({ kind: "stage", text, seconds: this.seconds });
  }

  /** @param {string} text */
  #warn(text) {
    if (!this.warnings.has(text)) this.#note("warn", text);
    this.warnings.add(text);
  }

  /** Shows what was begun as cut short, unless a later event still ends it. */
  abandon() {
    for (const row of [...this.#openCalls.values()].flat()) row.isOpen = false;
    for (const lane of this.lanes.values()) if (lane.status === "running") lane.status = "stopped";
  }

  /** Nothing that was begun will end now. */
  #settle() {
    this.abandon();
    this.#openCalls.clear();
    this.waiting.clear();
  }

  /** @param {RunEvent | ChatEvent} line */
  #ofSession(line) {
    switch (line.event) {
      case "started":
        // A run starts again if a check that was guessed did not work.
        this.#settle();
        this.warnings.clear();
        [this.rows, this.finished, this.assessment] = [[], undefined, undefined];
        [this.title, this.strategy, this.checks] = [line.goal, line.strategy, line.checks];
        this.rows.push({ kind: "said", text: line.goal, mode: "goal" });
        for (const text of line.follows?.feedback ?? [])
          this.rows.push({ kind: "said", text, mode: "feedback" });
        return;
      case "resumed":
        this.#settle();
        this.finished = undefined;
        return this.#note("muted", "Resumed from the trace");
      case "stage":
        return this.mode ? (this.doing = line.doing) : this.#beginStage(line.doing);
      case "warned":
        return this.#warn(line.message);
      case "baseline":
        return this.#note("muted", beforeAnyChange(line), line.failing.join("\n"));
      case "assembled":
        if (this.mode) return;
        return this.#note(
          "muted",
          `Packed ${count(line.accounting.tokens, "token")} of code for the prompt`,
        );
      case "suspected": {
        const places = line.lines.map((place) => `${place.path}:${place.line}`);
        return (
          places.length && this.#note("muted", `Most suspect: \`${places[0]}\``, places.join("\n"))
        );
      }
      case "consulted":
        this.model = line.model;
        return (this.#spent = sum(this.#spent, line.usage));
      case "tried":
        return this.#tried(`${line.at.path}:${line.at.line}`, line.text, line.passed);
      case "assessed":
      case "amended":
        this.assessment = line.assessment;
        return this.#note(VERDICTS[line.assessment.verdict] ?? "muted", line.assessment.reason);
      case "finished":
        this.#settle();
        [this.finished, this.#spent] = [line, line.usage];
        return this.rows.push({
          kind: "end",
          status: line.status,
          reason: line.reason,
          hasChanges: line.patch !== "",
        });
      default:
        return this.#ofChat(line);
    }
  }

  /** @param {ChatEvent} line */
  #ofChat(line) {
    switch (line.event) {
      case "chat_opened":
        return (this.model = line.model);
      case "switched":
        this.model = line.model;
        return this.#note("muted", `Now talking to \`${line.model}\``);
      case "said":
        this.title ||= line.text;
        [this.mode, this.#lastReply] = [line.mode, ""];
        this.warnings.clear();
        return this.rows.push({ kind: "said", text: line.text, mode: line.mode });
      case "turn_ended": {
        const { status, reason, answer, markdown } = line;
        this.#settle();
        [this.#earlierTurns, this.#spent] = [sum(this.#earlierTurns, line.usage), NOTHING];
        if (answer.trim() && answer.trim() !== this.#lastReply)
          this.rows.push({ kind: "reply", who: "", text: answer, markdown });
        return (
          status !== "answered" &&
          this.rows.push({ kind: "end", status, reason, hasChanges: line.files.length > 0 })
        );
      }
      case "rolled_back":
        return this.#note(
          "muted",
          `Changes to ${count(line.files.length, "file")} were not kept: ${line.reason}`,
          line.files.join("\n"),
        );
      case "refreshed":
        if (line.restored)
          this.#note(
            "good",
            "Changes that were set aside fit again, and are back",
            line.restored.join("\n"),
          );
        if (!line.set_aside_diff)
          return this.#note("muted", `Took in your edits to ${count(line.edited.length, "file")}`);
        return this.#note(
          "warn",
          "Changes that clashed with your own edits were set aside",
          line.set_aside_diff,
          "diff",
        );
      case "applied":
        return this.#note(
          "good",
          `Applied changes to ${count(line.files.length, "file")}`,
          line.files.join("\n"),
        );
      case "discarded":
        return this.#note(
          "muted",
          `Discarded changes to ${count(line.files.length, "file")}`,
          line.files.join("\n"),
        );
      case "undone":
        return this.#note("muted", `Undid the last ${line.what}`, line.files.join("\n"));
    }
  }

  /** Failed edits in a row share one line. @param {string} place @param {string} text @param {boolean} passed */
  #tried(place, text, passed) {
    if (passed) return this.#note("good", `An edit at \`${place}\` passes`, text);
    const last = this.rows.at(-1);
    if (last?.kind !== "tries") return this.rows.push({ kind: "tries", count: 1, last: place });
    last.count++;
    last.last = place;
  }

  /** @param {string} agent */
  #laneOf(agent) {
    if (!PARALLEL.test(agent) || this.lanes.has(agent)) return this.lanes.get(agent);
    if (!this.#parallel) this.rows.push((this.#parallel = { kind: "lanes", lanes: [] }));
    /** @type {Lane} */
    const lane = { agent, model: "", status: "running", rows: [] };
    this.#parallel.lanes.push(lane);
    this.lanes.set(agent, lane);
    return lane;
  }

  /** Agents that work at once can report out of order. @param {Usage} spent */
  #spend(spent) {
    if (spent.input + spent.output >= this.#spent.input + this.#spent.output) this.#spent = spent;
  }

  /** @param {AgentEvent} line */
  #ofAgent(line) {
    const lane = this.#laneOf(line.agent);
    const rows = lane?.rows ?? this.rows;
    const calls = this.#openCalls.get(line.agent) ?? [];
    this.#openCalls.set(line.agent, calls);

    switch (line.event) {
      case "prompted":
        if (line.by !== "hook" && line.by !== "budget") return;
        return rows.push({
          kind: "note",
          tone: "muted",
          text: "Jig sent the model a notice",
          detail: textOf(line.message),
        });
      case "asked":
        if (WITHOUT_MODEL.test(this.#stage)) this.#beginStage("working on the goal");
        if (lane) [lane.model, lane.status] = [line.model, "running"];
        else if (!this.mode) this.model = line.model;
        return this.waiting.add(line.agent);
      case "replied": {
        const { message, deliberation, warnings = [] } = line.reply;
        const [text, thoughts] = [
          textOf(message).trim(),
          message.parts.map((part) => part.reasoning?.text ?? "").join(""),
        ];
        this.waiting.delete(line.agent);
        this.#spend(line.spent);
        for (const warning of warnings) this.#warn(warning);
        if (deliberation) rows.push({ kind: "council", deliberation });
        if (thoughts.trim())
          rows.push({ kind: "note", tone: "muted", text: "Reasoning", detail: thoughts });
        if (text)
          rows.push({
            kind: "reply",
            who: lane || this.mode ? "" : line.agent,
            text,
            markdown: line.markdown,
          });
        return (this.#lastReply = text);
      }
      case "compacted":
        return this.#note(
          "muted",
          `The context was full: cut from ${line.tokens_before} to ${count(line.tokens_after, "token")}`,
        );
      case "tool_started": {
        /** @type {ToolRow} */
        const row = { kind: "tool", call: line.call, isOpen: true };
        calls.push(row);
        return rows.push(row);
      }
      case "tool_finished": {
        if (line.spent) this.#spend(line.spent[1]);
        const id = line.result.call_id;
        const at = calls.findIndex((row) => row.call.id === id);
        if (at >= 0) return Object.assign(calls.splice(at, 1)[0], { outcome: line, isOpen: false });
        return rows.push({
          kind: "tool",
          call: { id, name: line.tool, arguments: {} },
          outcome: line,
          isOpen: false,
        });
      }
      case "answered":
        return lane && (lane.status = "verified");
      case "halted":
        this.waiting.delete(line.agent);
        this.#spend(line.spent);
        return lane && (lane.status = "failed");
    }
  }
}
