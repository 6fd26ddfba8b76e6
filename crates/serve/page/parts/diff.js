// Draws a diff: coloured, with the changed part of a line marked, and a long one a stretch at a time.

/** @import { DiffFile, DiffLine } from "../lib/patch.js" */
/** @import { Token } from "../lib/highlight.js" */
import { folded, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { lexer } from "../lib/highlight.js";
import { exact } from "../lib/inert.js";
import { coloured } from "./code.js";
import { button } from "./controls.js";

const LINES_AT_ONCE = 400;
/** Files past this many lines in all start closed. */
const LINES_OPEN = 800;

/** For each line that replaces or is replaced by one other, that other. @param {DiffLine[]} lines */
function counterparts(lines) {
  /** @type {Map<DiffLine, DiffLine>} */
  const pairs = new Map();
  for (let at = 0; at < lines.length;) {
    let [middle, end] = [at, at];
    while (lines[middle]?.kind === "del") end = ++middle;
    while (lines[end]?.kind === "add") end++;
    const size = middle - at === end - middle ? middle - at : 0;
    for (let one = at; one < at + size; one++)
      pairs.set(lines[one], lines[one + size]).set(lines[one + size], lines[one]);
    at = Math.max(end, at + 1);
  }
  return pairs;
}

/** @param {Token[]} tokens @param {number} from @param {number} to */
function between(tokens, from, to) {
  let end = 0;
  return tokens.flatMap(({ text, kind }) => {
    const start = end;
    end += text.length;
    const part = text.slice(Math.max(from - start, 0), Math.max(to - start, 0));
    return part ? [{ text: part, kind }] : [];
  });
}

/** Marks the words in which `text` differs from `other`. @param {Token[]} tokens @param {string} text @param {string} other */
function marked(tokens, text, other) {
  const [ours, theirs] = [text, other].map((it) => it.match(/\w+|[^]/gu) ?? []);
  const most = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < most && ours[head] === theirs[head]) head++;
  while (head + tail < most && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const [from, to] = [head, ours.length - tail].map(
    (words) => ours.slice(0, words).join("").length,
  );
  if (from === to || to - from === text.trim().length) return coloured(tokens);
  const [start, middle, end] = [
    [0, from],
    [from, to],
    [to, text.length],
  ].map(([a, b]) => coloured(between(tokens, a, b)));
  return [start, h("mark", {}, middle), end];
}

/** @param {DiffFile} file */
function body({ path, lines }) {
  if (lines.length === 0) return h("p", "diff-note", "There are no lines to show.");
  const pairs = counterparts(lines);
  let [lexOld, lexNew] = [lexer(path), lexer(path)];

  /** @param {DiffLine} line */
  function row(line) {
    const { kind } = line;
    if (kind === "hunk") [lexOld, lexNew] = [lexer(path), lexer(path)];
    if (kind === "hunk" || kind === "note") return h("div", "diff-note", exact(line.text));
    const text = line.text.replace(/\r$/, "");
    const [old, fresh] = [kind === "add" ? [] : lexOld(text), kind === "del" ? [] : lexNew(text)];
    const [tokens, other] = [
      kind === "del" ? old : fresh,
      pairs.get(line)?.text.replace(/\r$/, ""),
    ];
    return h(
      "div",
      `line ${kind}`,
      h("span", { class: "gutter", "aria-hidden": "true" }, line.before),
      h("span", { class: "gutter", "aria-hidden": "true" }, line.after),
      h("span", "sign", kind === "add" ? "+" : kind === "del" ? "−" : ""),
      h(
        kind === "add" ? "ins" : kind === "del" ? "del" : "span",
        "source",
        other === undefined ? coloured(tokens) : marked(tokens, text, other),
        text !== line.text &&
          kind !== "same" &&
          h("span", { class: "line-end", title: "Ends in CR LF" }, "CR"),
      ),
    );
  }

  const rows = h("div", { tabindex: -1 });
  let shown = 0;
  const more = button("", extend, "quiet more repeats");
  function extend() {
    rows.append(...lines.slice(shown, (shown += LINES_AT_ONCE)).map(row));
    more.textContent = `Show more (${count(lines.length - shown, "line")} left)`;
    if (shown >= lines.length && document.activeElement === more)
      rows.focus({ preventScroll: true });
    more.hidden = shown >= lines.length;
  }
  extend();
  return [rows, more];
}

/** @param {{ added: number, removed: number }[]} files */
export function diffStat(files) {
  const sum = (/** @type {"added" | "removed"} */ side) =>
    files.reduce((total, file) => total + file[side], 0);
  return h(
    "span",
    "diff-stat",
    h("span", "good", `+${sum("added")}`),
    " ",
    h("span", "bad", `−${sum("removed")}`),
  );
}

/** @param {DiffFile[]} files */
export function diff(files) {
  let drawn = 0;
  const sections = files.map((file) => {
    const labels = file.labels.map((label) => h("span", "tag", exact(label)));
    const name = h("span", "path", exact(file.path.replaceAll("\n", "\\n")));
    const isOpen = drawn < LINES_OPEN;
    drawn += Math.min(file.lines.length, LINES_AT_ONCE);
    return folded("diff-file", [name, labels, diffStat([file])], () => body(file), isOpen);
  });
  return h("div", "diff", sections);
}
