// The one way that the page makes elements. A string is always text, never markup.

import { plain, prose } from "./inert.js";

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/** @param {ParentNode} parent @param {Child} child */
function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child instanceof Node) parent.append(child);
  else if (child || child === 0) parent.append(...prose(String(child)));
}

/**
 * An element. `attributes` may be its classes alone; a function among them listens for the event of its name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes | string} attributes @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, plain(String(value)));
  }
  append(element, children);
  return element;
}

/** Replaces what `parent` holds. @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/**
 * A function that redraws `parent` only for a value unlike the last, so that focus and selection outlast updates.
 * @template T
 * @param {HTMLElement} parent @param {(value: T) => Child} draw @returns {(value: T) => void}
 */
export function redrawn(parent, draw) {
  /** @type {string | undefined} */
  let last;
  return (value) => {
    const now = JSON.stringify(value);
    if (now === last) return;
    last = now;
    keepingFocus(parent, () => fill(parent, draw(value)));
  };
}

/**
 * Runs `change`. If that removes the focused element, its like takes over, or else the region around it.
 * @param {HTMLElement} parent @param {() => void} change
 */
export function keepingFocus(parent, change) {
  const focused = document.activeElement;
  const wasInside = parent.contains(focused);
  change();
  if (!wasInside || !focused || focused.isConnected) return;
  /** @param {Element} it */
  const name = (it) => it.getAttribute("href") ?? it.getAttribute("name") ?? it.textContent;
  const twin = [...parent.querySelectorAll(focused.localName)].find(
    (it) => name(it) === name(focused),
  );
  const heir = twin ?? parent.closest("[tabindex]");
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * A disclosure whose content is made when it is first opened.
 * @param {string} classes @param {Child} summary @param {() => Child} content
 */
export function folded(classes, summary, content, open = false) {
  const details = h(
    "details",
    { class: classes, open },
    h("summary", {}, summary),
    open && content(),
  );
  if (!open) details.addEventListener("toggle", () => append(details, content()), { once: true });
  return details;
}

let ids = 0;
export const newId = () => `id-${++ids}`;
