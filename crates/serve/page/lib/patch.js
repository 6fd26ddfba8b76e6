// Reads a unified diff, with or without Git's headers.

/** @typedef {{ kind: "add" | "del" | "same" | "hunk" | "note", text: string, before?: number, after?: number }} DiffLine */
/** @typedef {{ path: string, labels: string[], added: number, removed: number, lines: DiffLine[] }} DiffFile */

/** @type {Record<string, string>} */
const ESCAPES = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** A header's path, without Git's quoting and prefix. @param {string} text */
function pathOf(text) {
  if (!text.startsWith('"')) return text.replace(/\t.*/s, "").replace(/^[ab]\//, "");
  /** @param {string} octal */
  const decode = (octal) =>
    new TextDecoder().decode(
      Uint8Array.from(octal.split("\\").slice(1), (byte) => parseInt(byte, 8)),
    );
  return text
    .slice(1, text.lastIndexOf('"'))
    .replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal, letter) =>
      octal ? decode(octal) : (ESCAPES[letter] ?? letter),
    )
    .replace(/^[ab]\//, "");
}

/** @param {DiffFile} file @param {string} line */
function readHeader(file, line) {
  if (/^(---|\+\+\+) /.test(line)) {
    if (line.slice(4) !== "/dev/null") file.path = pathOf(line.slice(4));
    else if (file.labels.length === 0) file.labels.push(line[0] === "-" ? "new" : "deleted");
  } else if (/^(new|deleted) file mode /.test(line)) {
    file.labels.push(line.split(" ")[0]);
    if (line.endsWith("120000")) file.labels.push("symbolic link");
    if (line.endsWith("755")) file.labels.push("executable");
  } else if (line.startsWith("new mode ")) file.labels.push(`mode ${line.slice(9)}`);
  else if (line.startsWith("rename from ")) file.labels.push(`was ${pathOf(line.slice(12))}`);
  else if (line.startsWith("rename to ")) file.path = pathOf(line.slice(10));
  else if (/^(GIT binary patch|Binary files )/.test(line)) file.labels.push("binary");
}

/** @param {string} patch @returns {DiffFile[]} */
export function parsePatch(patch) {
  /** @type {DiffFile[]} */
  const files = [];
  /** @param {string} path */
  const begin = (path) => files.push({ path, labels: [], added: 0, removed: 0, lines: [] });
  // A hunk's counts say where it ends, so that no line of a file can pass for a header.
  let [before, after, beforeLeft, afterLeft] = [0, 0, 0, 0];

  for (const line of patch.split("\n")) {
    const file = files.at(-1);
    const text = line.slice(1);
    if (file && line.startsWith("\\")) {
      file.lines.push({ kind: "note", text: text.trim() });
    } else if (file && (beforeLeft > 0 || afterLeft > 0)) {
      const kind = line[0] === "+" ? "add" : line[0] === "-" ? "del" : "same";
      /** @type {DiffLine} */
      const entry = { kind, text };
      if (kind !== "add") [entry.before, beforeLeft] = [before++, beforeLeft - 1];
      if (kind !== "del") [entry.after, afterLeft] = [after++, afterLeft - 1];
      if (kind === "add") file.added++;
      if (kind === "del") file.removed++;
      file.lines.push(entry);
    } else if (line.startsWith("diff --git ")) {
      // Both names are the same but for a rename, whose own header follows.
      const names = line.slice(11);
      begin(pathOf(names.slice(Math.ceil(names.length / 2))));
    } else if (line.startsWith("--- ") && (!file || file.lines.length > 0)) {
      begin("");
      readHeader(files[files.length - 1], line);
    } else if (file) {
      const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
      if (hunk) {
        [before, beforeLeft, after, afterLeft] = hunk.slice(1).map((number) => Number(number ?? 1));
        file.lines.push({ kind: "hunk", text: line });
      } else readHeader(file, line);
    }
  }
  return files;
}
