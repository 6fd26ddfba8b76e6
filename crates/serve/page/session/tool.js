// A tool call: one line, which opens to its arguments and its result.

/** @import { IconName } from "../lib/icons.js" */
/** @import { ToolCall } from "../types.js" */
/** @import { ToolRow } from "./timeline.js" */
import { fill, h } from "../lib/dom.js";
import { oneLine } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { exact } from "../lib/inert.js";
import { codeBlock } from "../parts/code.js";

/** @type {Map<string, [IconName, string]>} */
const TOOLS = new Map([
  ["read_file", ["file", "Read"]],
  ["list_files", ["folder", "List"]],
  ["search_text", ["search", "Search"]],
  ["find_symbol", ["search", "Find"]],
  ["edit_file", ["edit", "Edit"]],
  ["create_file", ["edit", "Create"]],
  ["delete_file", ["edit", "Delete"]],
  ["run_command", ["terminal", "Run"]],
  ["run_checks", ["terminal", "Run the checks"]],
  ["read_skill", ["book", "Read the skill"]],
  ["write_skill", ["book", "Write the skill"]],
  ["finish", ["check", "Finish"]],
]);
const SUBJECTS = ["pattern", "command", "path", "name", "query", "url", "task"];
// The tools accept these in their place.
SUBJECTS.push("cmd", "file_path", "file", "filename", "symbol");

/** @param {ToolCall} call */
export function callLine(call) {
  const [sign, verb] = TOOLS.get(call.name) ?? ["tool", oneLine(call.name)];
  const subject = SUBJECTS.map((key) => call.arguments?.[key]).find((it) => typeof it === "string");
  return [icon(sign), h("span", "verb", verb), h("span", "subject", exact(oneLine(subject ?? "")))];
}

/** @param {ToolRow} row */
function details({ call, outcome }) {
  const given =
    call.arguments && typeof call.arguments === "object"
      ? call.arguments
      : { arguments: call.arguments };
  const language = (/** @type {string} */ name) =>
    /_string$|^content$/.test(name) ? String(given.path) : "";
  const entries = Object.entries(given).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  if (outcome)
    entries.push(
      ["result", outcome.result.text],
      ...(outcome.advice ?? []).map((text) => ["advice", text]),
    );
  return entries.map(([name, text]) => [
    h("dt", {}, name),
    h("dd", {}, codeBlock(text, language(name))),
  ]);
}

/** @param {ToolRow} row */
function ending({ outcome, isOpen }) {
  if (isOpen) return [icon("spinner", "busy"), h("span", "offscreen", "running")];
  if (!outcome) return h("span", "tag", "not finished");
  return (
    outcome.result.is_error && h("span", "tag warn", outcome.failure?.replace("_", " ") ?? "failed")
  );
}

/** @param {ToolRow} row */
export function toolView(row) {
  const [status, list] = [h("span", "ending", ending(row)), h("dl")];
  const show = () => element.open && fill(list, details(row));
  const element = h(
    "details",
    { class: "step", toggle: show },
    h("summary", {}, callLine(row.call), status),
    list,
  );
  let drawn = row.outcome ?? row.isOpen;
  const update = () => {
    if (drawn === (row.outcome ?? row.isOpen)) return;
    drawn = row.outcome ?? row.isOpen;
    fill(status, ending(row));
    show();
  };
  return { element, update };
}
