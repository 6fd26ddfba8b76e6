// Where the next message of a chat is written.

/** @import { State } from "../types.js" */
/** @import { Timeline } from "./timeline.js" */
import { get, ofSession, send } from "../lib/api.js";
import { fill, h, redrawn } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { recall, remember } from "../lib/storage.js";
import { button, choice, form } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";
import { modelChoices, modelPicker } from "../parts/models.js";

export const MODES = [
  { value: "talk", label: "Talk" },
  { value: "code", label: "Code" },
];

/** @param {string} mode */
export const promptFor = (mode) =>
  mode === "code" ? "Describe a change to make" : "Ask about the project. Nothing is changed";

/** @typedef {{ text: string, mode: string, models: string[] }} Unsent */

/** @param {string} id @param {Unsent} unsent */
export const keepUnsent = (id, unsent) => remember(`message.${id}`, unsent);

/** @param {string} id @param {Timeline} timeline @param {string} root @param {() => void} onSent */
export function composer(id, timeline, root, onSent) {
  /** @type {Unsent} */
  const unsent = recall(`message.${id}`, { text: "", mode: timeline.mode || "talk", models: [] });
  const box = h("textarea", {
    rows: 1,
    "aria-label": "Message",
    "data-focus": "/",
    input: save,
    keydown: sendOnEnter,
  });
  box.value = unsent.text;
  const [model, name] = [button("", chooseModel, "quiet small model"), h("span", "subject")];
  fill(model, h("span", "offscreen", "Model: "), name);
  const drawName = redrawn(name, (/** @type {string} */ text) => text);
  const submitter = h("button", "button primary small", "Send");
  let isRunning = false;
  /** @type {string | null} */
  let returned = null;

  function save() {
    unsent.text = box.value;
    box.placeholder = promptFor(unsent.mode);
    keepUnsent(id, unsent);
    showModel();
  }

  function showModel() {
    const { model: one, council } = modelChoices(unsent.models);
    drawName(council ? `Council of ${council.length}` : (one ?? (timeline.model || "Model")));
  }

  /** @param {KeyboardEvent} event */
  function sendOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    element.requestSubmit();
  }

  async function chooseModel() {
    const project = await get("project", { root });
    let models = unsent.models;
    const picker = modelPicker(
      { ...project, model: timeline.model || project.model },
      models,
      (now) => (models = now),
    );
    picker.querySelector("input")?.setAttribute("autofocus", "");
    const isChosen = await dialog("Model for the next message", (close) =>
      form(
        "stack",
        () => close(true),
        () => [picker, h("div", "actions", h("button", "button primary", "Use"))],
      ),
    );
    if (isChosen) unsent.models = models;
    save();
  }

  async function submit() {
    const text = box.value;
    if (!text.trim() || isRunning) return;
    await send(ofSession(id, "messages"), {
      text,
      mode: unsent.mode,
      ...modelChoices(unsent.models),
    });
    // What was typed while it was on its way stays.
    if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
    unsent.models = [];
    save();
    onSent();
  }

  const modes = choice("segmented", "Mode", MODES, unsent.mode, (mode) => {
    unsent.mode = mode;
    save();
  });
  const undo = button([icon("undo"), "Undo"], () => send(ofSession(id, "undo")), "quiet small", {
    title: "Take back the last change, apply or discard",
  });
  const element = form("column", submit, (problem) => [
    problem,
    h("div", "composer", box, h("div", "tools", modes, model, undo, submitter)),
  ]);
  box.placeholder = promptFor(unsent.mode);

  /** @param {State} state */
  function update(state) {
    isRunning = state.running;
    submitter.ariaDisabled = String(isRunning);
    undo.hidden = isRunning || !state.can_undo;
    // A message that the chat could not take goes back into the box.
    const untaken = isRunning ? null : state.queued;
    if (untaken && untaken !== returned && !box.value) {
      box.value = untaken;
      save();
    }
    returned = untaken;
    showModel();
  }

  return { element: h("div", "dock bare", element), update, focus: () => box.focus() };
}
