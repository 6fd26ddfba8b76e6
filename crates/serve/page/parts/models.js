// Chooses one model, or several that sit as a council.

/** @import { Project } from "../types.js" */
import { fill, h, newId } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button } from "./controls.js";

/** What to send for these names. None leaves the choice to the settings. @param {string[]} names */
export function modelChoices(names) {
  const given = names.map((name) => name.trim()).filter(Boolean);
  return given.length > 1 ? { council: given } : { model: given.at(0) };
}

/** @param {Project} project @param {string[]} chosen @param {(names: string[]) => void} onChange */
export function modelPicker(project, chosen, onChange) {
  const names = chosen.length > 0 ? [...chosen] : [""];
  const [listId, rows, hint] = [newId(), h("div", "members"), h("p", "hint")];
  const suggestions = new Set([
    project.model,
    ...project.models,
    ...(project.council.length > 0 ? ["council"] : []),
  ]);

  /** @param {string} name @param {number} at */
  function row(name, at) {
    const isCouncil = names.length > 1;
    const input = h("input", {
      type: "text",
      list: listId,
      "aria-label": isCouncil ? `Council member ${at + 1}` : "Model",
      placeholder: isCouncil ? "provider/model" : project.model,
      required: isCouncil,
      spellcheck: "false",
      autocomplete: "off",
      input: () => onChange(Object.assign(names, { [at]: input.value })),
    });
    input.value = name;
    const remove = () => change(() => names.splice(at, 1));
    return h(
      "div",
      "inline",
      input,
      isCouncil &&
        button(icon("close"), remove, "quiet square", { "aria-label": `Remove member ${at + 1}` }),
    );
  }

  function draw() {
    fill(rows, names.map(row));
    fill(
      hint,
      names.length > 1 && "Each proposes every step, and one that two agree on is preferred.",
    );
    fill(add, icon("plus"), names.length > 1 ? "Add a member" : "Make it a council");
  }

  /** @param {() => void} edit */
  function change(edit) {
    edit();
    onChange(names);
    draw();
    rows.lastElementChild?.querySelector("input")?.focus();
  }

  const seat = () => {
    if (project.model !== "council") names[0] ||= project.model;
    names.push("");
  };
  const add = button("", () => change(seat), "quiet small");
  draw();
  const options = h(
    "datalist",
    { id: listId },
    [...suggestions].map((value) => h("option", { value })),
  );
  return h("fieldset", "field", h("legend", {}, "Model"), rows, options, hint, h("div", {}, add));
}
