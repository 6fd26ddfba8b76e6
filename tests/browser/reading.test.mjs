// How the page reads diffs and code, which needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { advised } from "../../crates/serve/page/lib/advice.js";
import { lexer } from "../../crates/serve/page/lib/highlight.js";
import { parsePatch } from "../../crates/serve/page/lib/patch.js";
import { Timeline } from "../../crates/serve/page/session/timeline.js";

const outline = (patch) =>
  parsePatch(patch).map((file) => [file.path, ...file.labels, file.added, file.removed]);

test("no line of a file passes for a header", () => {
  const patch =
    "--- a/q.sql\n+++ b/q.sql\n@@ -7,2 +7,2 @@\n--- a/other\n+++ b/other\n same\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";
  assert.deepEqual(outline(patch), [
    ["q.sql", 1, 1],
    ["b", "deleted", 0, 1],
  ]);
  assert.deepEqual(parsePatch(patch)[0].lines.at(-1), {
    kind: "same",
    text: "same",
    before: 8,
    after: 8,
  });
});

test("a change with no lines is still shown", () => {
  const patch = [
    "diff --git a/a b.sh b/a b.sh\nold mode 100644\nnew mode 100755",
    'diff --git "a/\\303\\251\\t" "b/\\303\\251\\t"\nnew file mode 120000',
    "diff --git a/x.png b/x.png\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n",
  ].join("\n");
  assert.deepEqual(outline(patch), [
    ["a b.sh", "mode 100755", 0, 0],
    ["é\t", "new", "symbolic link", 0, 0],
    ["x.png", "binary", 0, 0],
  ]);
});

test("strings and comments are told apart, across lines too", () => {
  const kinds = (lex, line) =>
    lex(line)
      .filter((it) => it.kind)
      .map((it) => `${it.kind} ${it.text}`);
  const [python, rust] = [lexer("a/b.py"), lexer("rust")];
  assert.deepEqual(kinds(python, 'if "#": """a'), ["keyword if", 'string "#"', 'string """a']);
  assert.deepEqual(kinds(python, 'if""" # 1'), ['string if"""', "comment # 1"]);
  assert.deepEqual(kinds(rust, `f(&'a x, &'b y, '"')`), ["call f", `string '"'`]);
});

test("colouring keeps every character", () => {
  const pieces = [
    '"',
    "'",
    "`",
    "\\",
    "/*",
    "*/",
    "//",
    "#",
    '"""',
    "if",
    "1.",
    " ",
    "\r",
    "😀",
    "\u202e",
  ];
  let seed = 1;
  const pick = () => pieces[(seed = (seed * 48271) % 2147483647) % pieces.length];
  for (const lex of ["py", "rs", "js", "txt"].map(lexer)) {
    for (let round = 0; round < 500; round++) {
      const line = Array.from({ length: 12 }, pick).join("");
      assert.equal(
        lex(line)
          .map((token) => token.text)
          .join(""),
        line,
      );
    }
  }
});

test("advice names the page's fields, or says where flags go", () => {
  const flags = ". Flags are given to `jig ui` when it starts.";
  const cases = [
    ["name one with --check", "name one under Checks when you start"],
    ["Use --model vllm/MODEL, or --no-model", `Use the model vllm/MODEL, or --no-model${flags}`],
    ["pass --allow-secret .env.", `pass --allow-secret .env${flags}`],
    ["`curl --header a` passes", "`curl --header a` passes"],
  ];
  for (const [text, shown] of cases) assert.equal(advised(text), shown);
});

test("a chat says when changes go or come back unasked", () => {
  const timeline = new Timeline();
  timeline.add({ at_ms: 0, event: "rolled_back", files: ["a"], reason: "it was a talk" });
  timeline.add({
    at_ms: 0,
    event: "refreshed",
    edited: ["b"],
    set_aside_diff: "",
    restored: ["b"],
  });
  assert.deepEqual(
    timeline.rows.map((row) => row.text),
    [
      "Changes to 1 file were not kept: it was a talk",
      "Changes that were set aside fit again, and are back",
      "Took in your edits to 1 file",
    ],
  );
});
