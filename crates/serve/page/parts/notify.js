// Passing messages: seen as a toast, or only heard.

import { fill, h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { icon } from "../lib/icons.js";

const SHOWN_MS = 5000;
const spoken = h("div", { class: "offscreen", role: "status" });
const toasts = h("div", { class: "toasts", "aria-live": "polite" });
export const liveRegions = [spoken, toasts];

/** Tells a screen reader. @param {string} text */
export const announce = (text) => fill(spoken, text);

/** What was done on one screen must not seem to be about the next. */
export const clearToast = () => toasts.querySelector(".toast:not(:has(button))")?.remove();

/** An error stays until it is dismissed or replaced. @param {string} text */
export function toast(text, isError = false) {
  const dismiss = () => element.remove();
  const element = h(
    "div",
    "toast",
    isError ? icon("failed", "bad") : icon("passed", "good"),
    h("p", {}, capital(text)),
    isError &&
      h(
        "button",
        { class: "button quiet square", "aria-label": "Dismiss", click: dismiss },
        icon("close"),
      ),
  );
  fill(toasts, element);
  if (!isError) setTimeout(dismiss, SHOWN_MS);
}
