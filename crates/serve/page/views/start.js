// Starts a run or a chat. All that is typed is kept until it has been sent.

/** @import { Home, Project, View } from "../types.js" */
import { get, ofSession, send } from "../lib/api.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { capital, messageOf } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { recall, remember } from "../lib/storage.js";
import { callout, choice, field, form, sheet, sentence } from "../parts/controls.js";
import { keepGoal, unsentGoal } from "../parts/goal.js";
import { modelChoices, modelPicker } from "../parts/models.js";
import { toast } from "../parts/notify.js";
import { chosenRoot, projectButton, trustNotice } from "../parts/project.js";
import { MODES, keepUnsent, promptFor } from "../session/composer.js";

const KINDS = [
  { value: "run", label: [icon("run"), "Run"] },
  { value: "chat", label: [icon("chat"), "Chat"] },
];
const blankOptions = () => ({
  models: [""],
  strategy: "",
  checks: "",
  noChecks: false,
  cost: "",
  steps: "",
});
/** @typedef {ReturnType<typeof blankOptions>} Options */

/** What is left empty is left to the settings. @param {Options} options */
function choices({ models, checks, noChecks, cost, steps }) {
  const lines = checks
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  return {
    ...modelChoices(models),
    checks: noChecks ? [] : lines.length > 0 ? lines : undefined,
    max_cost: cost ? Number(cost) : undefined,
    max_steps: steps ? Number(steps) : undefined,
  };
}

/** @param {Home} home @param {Project} project @param {Options} options @param {boolean} isRun */
function optionFields(home, project, options, isRun) {
  /** @param {Partial<Options>} change */
  const set = (change) => remember(`options.${project.root}`, Object.assign(options, change));
  /** @param {"cost" | "steps"} name @param {number} least @param {string} step */
  const limit = (name, least, step) => {
    const placeholder = project.limits[name] ?? "Default";
    return h("input", {
      type: "number",
      min: least,
      step,
      placeholder,
      value: options[name],
      input: (event) => set({ [name]: event.target.value }),
    });
  };
  const checks = h("textarea", {
    class: "mono",
    rows: 1,
    spellcheck: "false",
    placeholder: project.checks.join("; ") || "The project’s usual tests",
    disabled: options.noChecks,
    input: () => set({ checks: checks.value }),
  });
  checks.value = options.checks;
  const toggle = (/** @type {any} */ event) =>
    set({ noChecks: (checks.disabled = event.target.checked) });
  const none = h(
    "label",
    "tick",
    h("input", { type: "checkbox", checked: options.noChecks, change: toggle }),
    "Run no checks",
  );
  const checksField = field("Checks, one command a line", checks);
  checksField.append(none);

  const strategies = home.strategies.map(({ name, description }) => ({
    value: name,
    label: h("span", {}, h("strong", {}, capital(name)), h("span", "hint", sentence(description))),
  }));
  const usual = project.strategy ?? "";
  if (!strategies.some(({ value }) => value === usual)) {
    strategies.unshift({
      value: "",
      label: h(
        "span",
        {},
        h("strong", {}, "Automatic"),
        h("span", "hint", "Jig picks what suits the model"),
      ),
    });
  }
  return [
    h(
      "div",
      "pair",
      modelPicker(project, options.models, (models) => set({ models })),
      checksField,
    ),
    isRun &&
      h(
        "div",
        "field",
        h("span", "label", "Strategy"),
        choice("cards", "Strategy", strategies, options.strategy || usual, (strategy) =>
          set({ strategy }),
        ),
      ),
    h(
      "div",
      "pair",
      field("Spending cap, in dollars", limit("cost", 0, "any")),
      field(isRun ? "Step limit" : "Step limit for each turn", limit("steps", 1, "1")),
    ),
  ];
}

/** @param {AbortSignal} signal @returns {Promise<View>} */
export async function startView(signal) {
  /** @type {Home} */
  const home = await get("home");
  const draft = unsentGoal();
  /** @type {Project | undefined} */
  let project;
  let options = blankOptions();

  const [place, fields, modes] = [h("div", "stack"), h("div", "stack"), h("div")];
  const submitter = h("button", "button primary");
  const box = h("textarea", {
    rows: 3,
    required: true,
    autofocus: true,
    "data-focus": "/",
    input: () => set({ text: box.value }),
  });
  box.value = draft.text;

  /** @param {Partial<typeof draft>} change */
  function set(change) {
    keepGoal(Object.assign(draft, change));
    const isRun = draft.kind === "run";
    box.ariaLabel = isRun ? "Goal" : "First message";
    box.placeholder = isRun
      ? "Describe the change, such as “Reject negative amounts in refund()”"
      : promptFor(draft.mode);
    submitter.textContent = `Start ${draft.kind}`;
    modes.hidden = isRun;
    if (change.kind) fill(fields, project && optionFields(home, project, options, isRun));
  }

  async function load() {
    let trouble = "";
    project = await get("project", { root: chosenRoot(home) }).catch(
      (error) => void (trouble = messageOf(error)),
    );
    options = recall(`options.${project?.root}`, blankOptions());
    const noKey = project?.model === "embedded" && [
      callout(
        "info",
        "With no key, a run uses a small model on this computer, which is a download of 3.4 GB the first time. It can mend one line of Python or Rust that a failing test points to. It cannot follow a goal, or chat.",
        h("a", { href: "#/keys" }, "Add a key for real work"),
      ),
    ];
    keepingFocus(place, () =>
      fill(
        place,
        projectButton(home, load),
        project ? trustNotice(project, load) : callout("bad", trouble),
        noKey,
      ),
    );
    set({ kind: draft.kind });
  }

  async function submit() {
    const { kind, mode, text } = draft;
    if (!text.trim()) throw new Error("Say what you would like first.");
    const what = kind === "run" ? { goal: text, strategy: options.strategy || undefined } : {};
    const { id } = await send("sessions", {
      kind,
      root: chosenRoot(home),
      ...what,
      ...choices(options),
    });
    if (kind === "chat") {
      keepUnsent(id, { text, mode, models: [] });
      await send(ofSession(id, "messages"), { text, mode }).then(
        () => keepUnsent(id, { text: "", mode, models: [] }),
        (error) => toast(messageOf(error), true),
      );
    }
    set({ text: "" });
    if (!signal.aborted) location.hash = `#/sessions/${encodeURIComponent(id)}`;
  }

  await load();
  fill(
    modes,
    choice("segmented", "Mode", MODES, draft.mode, (mode) => set({ mode })),
  );
  const tools = h(
    "div",
    "tools",
    choice("segmented", "Kind", KINDS, draft.kind, (kind) => set({ kind })),
    modes,
    submitter,
  );
  const content = form("stack", submit, (problem) => [
    h("div", "composer large", box, tools),
    problem,
    fields,
  ]);
  const lead =
    "Jig works in a copy of your project and runs your tests. Your files change only when you apply the patch.";
  return { element: sheet("What should Jig do?", lead, place, content) };
}
