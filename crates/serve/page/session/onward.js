// Going on with a run that has ended: from where it stopped, or from its patch with feedback.

/** @import { Child } from "../lib/dom.js" */
import { ofSession, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { recall, remember } from "../lib/storage.js";
import { button, field, form } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";

/**
 * Asks for `fields`, sends what `body` makes of them, and shows the run that results.
 * @param {string} id @param {string} title @param {string} verb @param {Child} fields @param {() => object} body
 */
async function goOn(id, title, verb, fields, body) {
  /** @type {{ id: string } | undefined} */
  const run = await dialog(title, (close) =>
    form(
      "stack",
      () => send(ofSession(id, "resume"), body()).then(close),
      (problem) => [
        fields,
        problem,
        h(
          "div",
          "actions",
          button("Cancel", () => close()),
          h("button", "button primary", verb),
        ),
      ],
    ),
  );
  // A resumed run still shows its old result, and only its steps would say why it cannot go on.
  if (run)
    location.hash = `#/sessions/${encodeURIComponent(run.id)}${run.id === id ? "/activity" : ""}`;
}

/** @param {string} id */
export function resume(id) {
  const placeholder = "As before";
  const cost = h("input", { type: "number", min: 0, step: "any", placeholder, autofocus: true });
  const steps = h("input", { type: "number", min: 1, step: 1, placeholder });
  /** @param {HTMLInputElement} input */
  const given = (input) => (input.value ? Number(input.value) : undefined);
  const fields = [
    h("p", {}, "It goes on from its last step. What it has spent counts towards the limits."),
    h("div", "pair", field("Spending cap, in dollars", cost), field("Step limit", steps)),
  ];
  const body = () => ({ max_cost: given(cost), max_steps: given(steps) });
  return goOn(id, "Resume this run", "Resume", fields, body);
}

/** The words are kept even once sent, since the new run may yet be refused. @param {string} id */
export function giveFeedback(id) {
  const name = `feedback.${id}`;
  const box = h("textarea", {
    rows: 4,
    required: true,
    autofocus: true,
    input: () => remember(name, box.value),
  });
  box.value = recall(name, "");
  const hint = "A new run starts from this patch, with the same model and checks.";
  const fields = field("What should be different?", box, hint);
  return goOn(id, "Give feedback", "Start run", fields, () => ({ feedback: box.value }));
}
