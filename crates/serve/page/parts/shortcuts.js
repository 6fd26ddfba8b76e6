// Keys that work anywhere. An element claims one with `data-press` or `data-focus`.

import { h } from "../lib/dom.js";
import { recall, remember } from "../lib/storage.js";
import { dialog } from "./dialog.js";

/** What cannot be taken back is only focused by its key, and takes Enter as well. */
const HELP = {
  Anywhere: [
    ["n", "New run or chat"],
    ["h", "History"],
    ["s", "Skills"],
    ["k", "Keys"],
    ["t", "Change the theme"],
    ["?", "This list"],
  ],
  Writing: [
    ["/", "Go to the text box"],
    ["Esc", "Leave the text box"],
    ["p", "Choose the project"],
    ["Ctrl Enter", "Start, or send"],
    ["Shift Enter", "New line in a chat"],
  ],
  "In a run or chat": [
    ["1", "Activity"],
    ["2", "Result or changes"],
    ["l", "Latest step"],
    ["q", "Go to the question"],
    ["a", "Go to Apply"],
    ["d", "Go to Discard"],
    ["c", "Go to Cancel or Stop"],
  ],
};

export function showShortcuts() {
  const change = (/** @type {any} */ event) => remember("shortcuts", event.target.checked);
  const groups = Object.entries(HELP).map(([title, keys]) => {
    const rows = keys.map(([key, does]) =>
      h(
        "div",
        {},
        h("dt", {}, does),
        h(
          "dd",
          {},
          key.split(" ").map((it) => h("kbd", {}, it)),
        ),
      ),
    );
    return h("section", {}, h("h3", "label", title), h("dl", {}, rows));
  });
  const tick = h(
    "label",
    "tick",
    h("input", { type: "checkbox", checked: recall("shortcuts", true), change }),
    "Use single-key shortcuts",
  );
  return dialog("Keyboard shortcuts", () => [h("div", "shortcuts", groups), tick]);
}

/** @param {KeyboardEvent} event */
export function onShortcut(event) {
  const { key, target } = event;
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    event.isComposing ||
    document.querySelector("dialog[open]")
  )
    return;
  if (
    target instanceof Element &&
    target.matches("textarea, input:not([type=radio], [type=checkbox])")
  ) {
    if (key === "Escape") document.querySelector("main")?.focus();
    return;
  }
  if (!recall("shortcuts", true)) return;
  for (const element of document.querySelectorAll("[data-press], [data-focus]")) {
    if (!(element instanceof HTMLElement) || element.closest("[hidden]")) continue;
    if (element.dataset.press === key) element.click();
    else if (element.dataset.focus === key) element.focus();
    else continue;
    return event.preventDefault();
  }
}
