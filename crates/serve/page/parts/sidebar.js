// The way to every screen, and the latest sessions.

/** @import { Child } from "../lib/dom.js" */
/** @import { Home, Session } from "../types.js" */
import { get, isOffline, server } from "../lib/api.js";
import { h, redrawn } from "../lib/dom.js";
import { ago, baseName, oneLine } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, signOf } from "./controls.js";
import { chosenRoot } from "./project.js";
import { showShortcuts } from "./shortcuts.js";
import { themeButton } from "./theme.js";

const RECENT = 12;
const POLL_MS = 3000;
/** With nothing running, only every so many polls is made. */
const IDLE_POLLS = 5;

/** @param {string} href @param {string} key @param {Child[]} label */
const item = (href, key, ...label) => h("a", { class: "item", href, "data-press": key }, label);

/** @param {string[]} session */
function recentItem([id, title, status, facts]) {
  const words = h(
    "span",
    "titles",
    h("span", "words", title),
    h("span", "hint", h("span", "offscreen", `${status}, `), facts),
  );
  return h(
    "li",
    {},
    h(
      "a",
      { class: "item recent", href: `#/sessions/${encodeURIComponent(id)}` },
      icon(...signOf(status)),
      words,
    ),
  );
}

/** @param {AbortSignal} signal */
export function sidebar(signal) {
  const [recent, proposals] = [h("ul", "recents"), h("span", "value")];
  const drawRecent = redrawn(recent, (/** @type {string[][]} */ rows) =>
    rows.length > 0 ? rows.map(recentItem) : h("li", "hint", "Nothing yet"),
  );
  const drawProposals = redrawn(
    proposals,
    (/** @type {number} */ number) =>
      number > 0 && h("span", "tag busy", number, h("span", "offscreen", " proposed")),
  );
  const menu = button(icon("menu"), () => open(menu.ariaExpanded !== "true"), "quiet square menu", {
    "aria-label": "Menu",
    "aria-expanded": "false",
  });
  const links = h(
    "nav",
    { "aria-label": "Jig" },
    item("#/", "n", icon("plus"), "New"),
    item("#/history", "h", icon("clock"), "History"),
    item("#/skills", "s", icon("book"), "Skills", proposals),
    item("#/keys", "k", icon("key"), "Keys"),
    h("p", "label", "Recent"),
    recent,
    themeButton(),
    h(
      "button",
      { class: "item", "data-press": "?", click: showShortcuts },
      icon("keyboard"),
      "Shortcuts",
      h("kbd", "value", "?"),
    ),
  );
  const brand = h(
    "div",
    "brand",
    h("img", { src: "/icon.svg", alt: "", width: 24, height: 24 }),
    "Jig",
    menu,
  );
  const element = h(
    "header",
    { class: "sidebar", keydown: (event) => event.key === "Escape" && open(false) },
    brand,
    links,
  );
  links.addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.closest("a") && open(false),
  );

  /** On a narrow screen the links fold away. @param {boolean} isOpen */
  function open(isOpen) {
    menu.ariaExpanded = String(isOpen);
    if (!isOpen && menu.checkVisibility() && links.contains(document.activeElement)) menu.focus();
  }

  function markCurrent() {
    const here = (location.hash || "#/").split("/").slice(0, 3).join("/");
    for (const link of links.querySelectorAll("a"))
      link.ariaCurrent = link.hash === here ? "page" : null;
  }

  /** @type {Home | undefined} */
  let home;
  let [isAnyRunning, polls, latest] = [false, 0, 0];
  async function refresh() {
    const mine = ++latest;
    try {
      /** @type {{ sessions: Session[] }} */
      const { sessions } = await get("sessions", { limit: String(RECENT) });
      if (mine !== latest) return;
      isAnyRunning = sessions.some((it) => it.status === "running");
      drawRecent(
        sessions.map((it) => [
          it.id,
          oneLine(it.title) || `New ${it.kind}`,
          it.status,
          `${baseName(it.root)} · ${ago(it.started)}`,
        ]),
      );
      markCurrent();
      const root = chosenRoot((home ??= /** @type {Home} */ (await get("home"))));
      drawProposals((await get("skills", { root })).proposals.length);
    } catch {
      // The screen itself reports what is wrong, and the next poll tries again.
    }
  }

  const poll = setInterval(
    () =>
      !document.hidden && (isAnyRunning || isOffline() || ++polls % IDLE_POLLS === 0) && refresh(),
    POLL_MS,
  );
  signal.addEventListener("abort", () => clearInterval(poll));
  server.addEventListener("changed", refresh, { signal });
  addEventListener("hashchange", markCurrent, { signal });
  markCurrent();
  refresh();
  return element;
}
