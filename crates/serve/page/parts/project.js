// The project that new work and skills belong to.

/** @import { Home, Project } from "../types.js" */
import { changed, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { baseName } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { exact } from "../lib/inert.js";
import { recall, remember } from "../lib/storage.js";
import { codeBlock } from "./code.js";
import { button, callout, form } from "./controls.js";
import { dialog } from "./dialog.js";
import { chooseFolder, shortPath } from "./folders.js";

/** This tab's own, so that a choice in another cannot move work from the project that is shown. */
let rootOfTab = "";

/** A choice holds until `jig ui` is started in another folder. @param {Home} home */
export const chosenRoot = (home) => (rootOfTab ||= recall(`root.${home.root}`, home.root ?? "~"));

/** @param {Home} home @param {string} root */
export const chooseRoot = (home, root) => remember(`root.${home.root}`, (rootOfTab = root));

/** @param {Home} home @param {() => unknown} onChange */
export function projectButton(home, onChange) {
  const root = chosenRoot(home);
  async function choose() {
    const chosen = await chooseFolder(home, root);
    if (!chosen) return;
    chooseRoot(home, chosen);
    changed();
    await onChange();
  }
  const names = [
    h("strong", {}, exact(baseName(root))),
    h("span", "subject", exact(shortPath(root, home))),
  ];
  const label = [
    icon("folder"),
    h("span", "offscreen", "Project: "),
    names,
    h("span", "change", "Change"),
  ];
  return button(label, choose, "project", { name: "project", "data-press": "p" });
}

/** @param {Project} project @param {() => unknown} onChange */
export function trustNotice({ root, trust }, onChange) {
  if (!trust) return null;
  const { text, digest } = trust;
  async function review() {
    await dialog("Trust this project’s settings?", (close) =>
      form(
        "stack",
        () => send("project/trust", { root, digest }).then(close),
        (problem) => [
          h(
            "p",
            {},
            "They can run programs, and choose where your code and keys are sent. Trust lasts until they change.",
          ),
          codeBlock(text, "toml", Infinity),
          problem,
          h(
            "div",
            "actions",
            button("Cancel", () => close(), "", { autofocus: true }),
            h("button", "button primary", "Trust them"),
          ),
        ],
      ),
    );
    await onChange();
  }
  return callout(
    "warn",
    "Some settings in this project’s `jig.toml` are ignored until you trust them.",
    button("Review them", review, "small"),
  );
}
