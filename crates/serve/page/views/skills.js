// Skills, and the changes to them that models have proposed.

/** @import { Home, Skills, View } from "../types.js" */
import { get, send } from "../lib/api.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { messageOf } from "../lib/format.js";
import { exact } from "../lib/inert.js";
import { parsePatch } from "../lib/patch.js";
import { button, callout, empty, sheet } from "../parts/controls.js";
import { diff } from "../parts/diff.js";
import { toast } from "../parts/notify.js";
import { chosenRoot, projectButton } from "../parts/project.js";

/** @returns {Promise<View>} */
export async function skillsView() {
  /** @type {Home} */
  const home = await get("home");
  const content = h("div", "stack");

  /** @param {Skills["proposals"][number]} proposal */
  function card({ id, skill, action, diff: patch }) {
    /** @param {string} verb @param {string} done */
    const decide = (verb, done) => async () => {
      // A refusal can mean that the proposal has changed, so the list is read again either way.
      await send(`skills/${encodeURIComponent(id)}/${verb}`, { root: chosenRoot(home) }).finally(
        load,
      );
      toast(`${done} the proposal for ${skill}`);
    };
    const actions = h(
      "div",
      "actions",
      button("Reject", decide("reject", "Rejected"), "small", { name: `reject ${id}` }),
      button("Approve", decide("approve", "Approved"), "primary small", { name: `approve ${id}` }),
    );
    const head = h("div", "inline", h("h3", {}, exact(skill)), h("span", "tag", action), actions);
    return h("article", { class: "proposal", "aria-label": skill }, head, diff(parsePatch(patch)));
  }

  /** @param {Skills} all */
  function lists({ skills, proposals, problems }) {
    const rows = skills.map(({ name, description, origin }) =>
      h(
        "li",
        "entry",
        h("div", "titles", h("strong", {}, exact(name)), h("p", "hint", description)),
        h("span", "tag", origin),
      ),
    );
    return [
      problems.map((problem) => callout("warn", problem)),
      proposals.length > 0 && [h("h2", "label", "Waiting for your approval"), proposals.map(card)],
      rows.length > 0 && [h("h2", "label", "In use"), h("ul", "list", rows)],
      rows.length + proposals.length === 0 &&
        empty(
          "book",
          "No skills yet",
          "When a model learns something worth keeping, its proposal waits here.",
        ),
    ];
  }

  async function load() {
    const shown = await get("skills", { root: chosenRoot(home) }).then(lists, (error) =>
      callout("bad", messageOf(error)),
    );
    keepingFocus(content, () => fill(content, projectButton(home, load), shown));
  }

  await load();
  return {
    element: sheet(
      "Skills",
      "Notes that models read before they work. No proposal reaches a prompt until you approve it.",
      content,
    ),
  };
}
