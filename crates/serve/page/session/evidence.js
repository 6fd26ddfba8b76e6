// What the checks showed of a patch, and what to know before trusting it.

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "../lib/icons.js" */
/** @import { Assessment } from "../types.js" */
import { folded, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { exact } from "../lib/inert.js";
import { code } from "../parts/code.js";
import { sentence } from "../parts/controls.js";

/** A longer list starts closed. */
const SHORT_LIST = 8;

/** A test's id, which wraps between its parts. @param {string} id */
const breakable = (id) => id.split(/(?<=::|[./])/).map((part) => [exact(part), h("wbr")]);

/** @param {string} title @param {IconName} sign @param {string} tone @param {string[]} names */
function group(title, sign, tone, names) {
  if (names.length === 0) return null;
  const summary = [icon(sign, tone), h("span", "verb", title), h("span", "tag", names.length)];
  const list = () =>
    h(
      "ul",
      "names",
      names.map((name) => h("li", {}, breakable(name))),
    );
  return folded("group", summary, list, names.length <= SHORT_LIST);
}

/** @param {Assessment} assessment */
function tests({ evidence, tests_changed }) {
  const flaky = new Set(evidence.flaky);
  const groups = [
    group("Broken", "failed", "bad", evidence.broke),
    group("Still failing", "failed", "bad", evidence.still_failing),
    group("Fixed", "passed", "good", evidence.fixed),
    group("Proved by a model’s test", "passed", "good", evidence.model_written),
    group("Flaky", "doubt", "warn", evidence.flaky),
    group(
      "No result",
      "doubt",
      "warn",
      evidence.unknown.filter((name) => !flaky.has(name)),
    ),
    group("Tests that it changes", "edit", "warn", tests_changed),
    evidence.unchanged > 0 &&
      h(
        "p",
        "group still",
        icon("check", "muted"),
        `${count(evidence.unchanged, "other test")} passed before and after`,
      ),
  ];
  return groups.some(Boolean) ? groups : null;
}

/** @param {string} title @param {Child} content */
const section = (title, content) => h("section", {}, h("h2", {}, title), content);

/** @param {Assessment | null | undefined} assessment @param {string[]} warnings @param {string[]} checks @param {boolean} hasChanges */
export function evidence(assessment, warnings, checks, hasChanges) {
  const hits = (assessment?.hits ?? []).map(({ path, line, message }) => [
    path && [code(line ? `${path}:${line}` : path), " "],
    sentence(message),
  ]);
  const all = [
    ...hits,
    ...[...(assessment?.blocked ?? []), ...warnings].map((text) => sentence(text)),
  ];
  return h(
    "div",
    "evidence",
    all.length > 0 &&
      section(
        "Warnings",
        h(
          "ul",
          "warnings",
          all.map((it) => h("li", {}, icon("warning", "warn"), h("span", {}, it))),
        ),
      ),
    hasChanges &&
      section(
        "Evidence",
        (assessment && tests(assessment)) ||
          h("p", "hint", "No check has shown anything about these changes."),
      ),
    checks.length > 0 &&
      section(
        "Checks",
        h(
          "ul",
          "names",
          checks.map((check) => h("li", {}, exact(check))),
        ),
      ),
  );
}
