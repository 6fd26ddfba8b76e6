// Modal dialogs. The browser holds the focus inside, closes on Escape and gives the focus back.

/** @import { Child } from "../lib/dom.js" */
import { h, newId } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button } from "./controls.js";

/**
 * Resolves to what `content` closes it with, or to `undefined` if it is dismissed.
 * @template T
 * @param {string} title @param {(close: (value?: T) => void) => Child} content @returns {Promise<T | undefined>}
 */
export function dialog(title, content) {
  return new Promise((resolve) => {
    const id = newId();
    const element = h("dialog", { "aria-labelledby": id });
    /** @param {T} [value] */
    const close = (value) => {
      element.close();
      element.remove();
      resolve(value);
    };
    const dismiss = button(icon("close"), () => close(), "quiet square", { "aria-label": "Close" });
    element.append(
      h("div", "dialog-head", h("h2", { id }, title), dismiss),
      h("div", "dialog-body", content(close)),
    );
    element.addEventListener("close", () => close());
    document.body.append(element);
    element.showModal();
  });
}

/** @param {string} title @param {Child} text @param {string} verb @returns {Promise<boolean | undefined>} */
export function confirm(title, text, verb) {
  return dialog(title, (close) => [
    h("p", {}, text),
    h(
      "div",
      "actions",
      button("Cancel", () => close(), "", { autofocus: true }),
      button(verb, () => close(true), "danger"),
    ),
  ]);
}
