// Light, dark, or as the system has it.

import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { recall, remember } from "../lib/storage.js";

const THEMES = ["system", "light", "dark"];

export function applyTheme() {
  document.documentElement.dataset.theme = recall("theme", "system");
}

export function themeButton() {
  const draw = () =>
    fill(element, icon("theme"), "Theme", h("span", "value", recall("theme", "system")));
  function next() {
    remember("theme", THEMES[(THEMES.indexOf(recall("theme", "system")) + 1) % THEMES.length]);
    applyTheme();
    draw();
  }
  const element = h("button", { class: "item", "data-press": "t", click: next });
  draw();
  return element;
}
