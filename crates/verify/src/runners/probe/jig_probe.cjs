// Loaded by every Node process of a check. If the process is jest or vitest, it is told to write
// its results into this folder as well, and to run every test in scope.
"use strict";

const path = require("path");
const settings = require("./settings.json");

const runner = path.basename(process.argv[1] || "").replace(/\.[cm]?js$/, "");
const given = process.argv.slice(2);
const has = (flag) => given.some((word) => word === flag || word.startsWith(flag + "="));
const isOtherCommand = ["--version", "--listTests", "--showConfig", "bench", "list"].some(has);

// The variable keeps runners that are started by tests from reporting.
if (["jest", "vitest"].includes(runner) && !isOtherCommand && !process.env.JIG_PROBE_CLAIMED) {
  process.env.JIG_PROBE_CLAIMED = "1";
  const report = path.join(__dirname, `jest-${process.pid}.json`);

  // Bailing leaves tests without a result, and updating snapshots makes any output right.
  const overridden = /^(--bail|-b|--outputFile(\.json)?|-u|--update|--updateSnapshot|--json)(=|$)/;
  const isValue = (word, at) =>
    /^--outputFile(\.json)?$/.test(given[at - 1]) ||
    (/^(--bail|-b)$/.test(given[at - 1]) && /^\d+$/.test(word));
  const kept = given.filter((word, at) => !overridden.test(word) && !isValue(word, at));

  const inRoot = (root) => settings.only.map((id) => path.join(root, id.split("::")[0]));
  const files = settings.roots.flatMap(inRoot);
  const here = [...new Set(files)].filter((file) => file.startsWith(process.cwd() + path.sep));
  const asPattern = (file) => file.replace(/[.*+?^${}()|[\]\\]/g, "\\$&") + "$";
  const bail = `--bail=${settings.fail_fast ? 1 : 0}`;
  const added =
    runner === "jest"
      ? [bail, "--json", `--outputFile=${report}`, ...here.map(asPattern)]
      : [bail, "--reporter=default", "--reporter=json", `--outputFile.json=${report}`, ...here];

  const end = kept.includes("--") ? kept.indexOf("--") : kept.length;
  kept.splice(end, 0, ...added);
  process.argv.splice(2, given.length, ...kept);
}
