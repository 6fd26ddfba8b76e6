// What stands in for a screen that cannot be shown.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button, sentence, ticked } from "../parts/controls.js";

/** @param {string} title @param {string} why */
export function failure(title, why) {
  const actions = h(
    "div",
    "actions",
    // A reload with no server would leave only the browser's own error page.
    button("Try again", () => get("home").then(() => location.reload())),
    h("a", { class: "button", href: "#/" }, "Start something new"),
  );
  return h(
    "div",
    "empty",
    h("span", "emblem", icon("warning")),
    h("h1", {}, title),
    h("p", {}, sentence(why)),
    actions,
  );
}

export function locked() {
  return h(
    "main",
    "empty locked",
    h("img", { src: "/icon.svg", alt: "Jig", width: 44, height: 44 }),
    h("h1", {}, "Open the link from your terminal"),
    h(
      "p",
      {},
      ticked(
        "Each time `jig ui` starts, it prints a new link. The token in it keeps other users and other sites out of your projects.",
      ),
    ),
    h("pre", "code", `${location.origin}/#token=…`),
  );
}
