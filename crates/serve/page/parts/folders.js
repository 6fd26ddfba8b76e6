// Chooses a project's folder.

/** @import { Folders, Home } from "../types.js" */
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { baseName } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { exact } from "../lib/inert.js";
import { button, form } from "./controls.js";
import { dialog } from "./dialog.js";

/** @param {string} path @param {Home} home */
export const shortPath = (path, { home }) =>
  home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;

/** @param {Home} home @param {string} start @returns {Promise<string | undefined>} */
export function chooseFolder(home, start) {
  return dialog("Choose a project", (close) => {
    const input = h("input", {
      type: "text",
      "aria-label": "Folder",
      spellcheck: "false",
      autocomplete: "off",
      autofocus: true,
    });
    const list = h("div", { class: "folders", role: "group", "aria-label": "Folders in it" });

    /** @param {string} path */
    async function open(path) {
      const before = input.value;
      /** @type {Folders} */
      const here = await get("folders", { path });
      const [{ parent }, hadFocus] = [here, list.contains(document.activeElement)];
      // What was typed while the listing was on its way stays.
      if (input.value === before) input.value = here.path;
      fill(
        list,
        parent !== null &&
          button([icon("up"), "Parent folder"], () => open(parent), "quiet repeats"),
        here.folders.map((it) =>
          button(
            [
              icon("folder"),
              h("span", "words", exact(it.name)),
              it.is_project && h("span", "tag", "project"),
            ],
            () => open(it.path),
            "quiet",
          ),
        ),
        here.truncated && h("p", "hint", "There are more. Type a path to reach them."),
      );
      if (hadFocus) list.querySelector("button")?.focus();
    }

    const choose = async () => close((await get("folders", { path: input.value })).path);
    const recent = home.recent.map((root) =>
      button([icon("clock"), exact(baseName(root))], () => close(root), "small", { title: root }),
    );
    const browse = form(
      "stack",
      () => open(input.value),
      (problem) => [
        h("div", "inline", input, h("button", "button", "Open")),
        problem,
        list,
        h("div", "actions", button("Use this folder", choose, "primary")),
      ],
    );
    input.value = start;
    queueMicrotask(() => browse.requestSubmit());
    return [
      recent.length > 0 &&
        h("div", { class: "chips", role: "group", "aria-label": "Recent projects" }, recent),
      browse,
    ];
  });
}
