// The small pieces that every screen is made of.

/** @import { Attributes, Child } from "../lib/dom.js" */
/** @import { IconName } from "../lib/icons.js" */
import { advised } from "../lib/advice.js";
import { fill, h, newId } from "../lib/dom.js";
import { capital, messageOf } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { toast } from "./notify.js";

/**
 * Runs `action` unless `control` is busy with the last one. It is never `disabled`, which would drop the focus.
 * @param {HTMLElement} control @param {() => unknown} action @param {(message: string) => void} onError
 */
async function attempt(control, action, onError) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    onError(messageOf(error));
  } finally {
    control.ariaBusy = null;
  }
}

/**
 * The second half of a double click is ignored, since the first may have put another button in this
 * one's place. The class `repeats` is for those that are safe to press quickly.
 * @param {Child} label @param {() => unknown} action @param {Attributes} attributes
 */
export function button(label, action, classes = "", attributes = {}) {
  const element = h("button", { type: "button", class: `button ${classes}`, ...attributes }, label);
  element.addEventListener("click", ({ detail }) => {
    if (detail > 1 && !element.classList.contains("repeats")) return;
    attempt(element, action, (message) => toast(message, true));
  });
  return element;
}

/**
 * A form that shows in `problem` why `submit` failed. Ctrl+Enter submits it from any field.
 * @param {string} classes @param {() => unknown} submit @param {(problem: HTMLElement) => Child} content
 */
export function form(classes, submit, content) {
  const problem = h("div", { class: "problem", role: "alert" });
  const element = h("form", classes, content(problem));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    attempt(element, submit, (message) => {
      fill(problem, callout("bad", message));
      problem.scrollIntoView({ block: "nearest" });
    });
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    element.requestSubmit();
  });
  return element;
}

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  control.id = newId();
  const help = hint ? h("p", { class: "hint", id: newId() }, hint) : null;
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div", "field", h("label", { for: control.id }, label), control, help);
}

/**
 * One of several, as radio buttons.
 * @param {string} classes @param {string} label @param {{ value: string, label: Child }[]} options
 * @param {string} chosen @param {(value: string) => void} choose
 */
export function choice(classes, label, options, chosen, choose) {
  const name = newId();
  const radios = options.map(({ value, label: words }) => {
    const radio = h("input", {
      type: "radio",
      name,
      value,
      checked: value === chosen,
      change: () => choose(value),
    });
    return h("label", {}, radio, words);
  });
  return h("div", { class: classes, role: "radiogroup", "aria-label": label }, radios);
}

/** @param {"info" | "warn" | "bad"} tone @param {string} text @param {Child[]} more */
export function callout(tone, text, ...more) {
  const sign = icon(tone === "info" ? "info" : tone === "warn" ? "warning" : "failed");
  return h("div", `callout ${tone}`, sign, h("div", {}, h("p", {}, sentence(text)), more));
}

/** Jig's own messages put names between backticks. @param {string} text */
export const ticked = (text) =>
  text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));

/** One of Jig's own messages, as the page shows it. @param {string} text */
export const sentence = (text) => ticked(capital(advised(text)));

/** @param {IconName} sign @param {Child} title @param {Child} text @param {Child} [action] */
export function empty(sign, title, text, action) {
  return h(
    "div",
    "empty",
    h("span", "emblem", icon(sign)),
    h("h2", {}, title),
    h("p", {}, text),
    action,
  );
}

/** @param {string} title @param {Child} lead @param {Child[]} content */
export function sheet(title, lead, ...content) {
  return h("div", "sheet", h("header", {}, h("h1", {}, title), h("p", "lead", lead)), content);
}

/** @type {Record<string, [IconName, string]>} */
const STATUSES = {
  running: ["spinner", "busy"],
  waiting: ["shield", "warn"],
  verified: ["passed", "good"],
  unverified: ["doubt", "warn"],
  unchecked: ["doubt", "warn"],
  answered: ["info", "busy"],
  failed: ["failed", "bad"],
  idle: ["chat", "muted"],
};

/** The icon and tone of a status. @param {string} status @returns {[IconName, string]} */
export const signOf = (status) => STATUSES[status] ?? ["stopped", "muted"];

/** @param {string} status */
export function badge(status) {
  const [sign, tone] = signOf(status);
  return h("span", `badge ${tone}`, icon(sign), status === "idle" ? "Chat" : capital(status));
}
