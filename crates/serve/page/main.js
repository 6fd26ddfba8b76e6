// Sets up the frame of the page, and shows the screen that the address names.

/** @import { View } from "./types.js" */
import { hasToken, isOffline, server, takeToken } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { capital, messageOf } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { clearToast, liveRegions } from "./parts/notify.js";
import { onShortcut } from "./parts/shortcuts.js";
import { sidebar } from "./parts/sidebar.js";
import { applyTheme } from "./parts/theme.js";
import { historyView } from "./views/history.js";
import { keysView } from "./views/keys.js";
import { sessionView } from "./views/session.js";
import { skillsView } from "./views/skills.js";
import { startView } from "./views/start.js";
import { failure, locked } from "./views/trouble.js";

/** @type {Map<string, (signal: AbortSignal, id: string) => View | Promise<View>>} */
const VIEWS = new Map(
  Object.entries({
    "": startView,
    history: historyView,
    keys: keysView,
    skills: skillsView,
    sessions: sessionView,
  }),
);

const main = h("main", { tabindex: -1 });
const offline = h("div", { class: "offline", role: "status" });
const page = new AbortController();
/** @type {{ name: string, stop: AbortController, view?: View, hasFailed?: boolean }} */
let screen = { name: "none", stop: new AbortController() };

async function route() {
  clearToast();
  const [, kind = "", id = "", part = ""] = location.hash.split("/");
  const name = `${kind}/${id}`;
  if (name === screen.name && !screen.hasFailed) return screen.view?.show?.(part);
  screen.stop.abort();
  /** @type {typeof screen} */
  const next = (screen = { name, stop: new AbortController() });
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.title = VIEWS.has(kind) && kind ? `${capital(kind)} · Jig` : "Jig";
  try {
    const open = VIEWS.get(kind);
    next.view = open
      ? await open(next.stop.signal, decodeURIComponent(id))
      : { element: failure("There is no such page", "Check the address.") };
  } catch (error) {
    next.hasFailed = true;
    next.view = { element: failure("This page cannot be shown", messageOf(error)) };
  }
  if (next !== screen) return;
  fill(main, next.view.element);
  main.scrollTop = 0;
  next.view.show?.(part);
  const first = main.querySelector("[autofocus]");
  (first instanceof HTMLElement ? first : main).focus({ preventScroll: true });
}

function lock() {
  page.abort();
  screen.stop.abort();
  document.title = "Jig";
  fill(document.body, locked());
}

function showConnection() {
  fill(
    offline,
    isOffline() && h("p", {}, icon("spinner"), "The connection to Jig is lost. Trying again…"),
  );
  if (!isOffline() && screen.hasFailed) route();
}

applyTheme();
takeToken();
addEventListener("hashchange", () =>
  takeToken() ? location.reload() : page.signal.aborted || route(),
);
// A link that is opened in another tab unlocks this one too.
addEventListener("storage", ({ key }) => key?.endsWith(".token") && location.reload());

if (hasToken()) {
  server.addEventListener("locked", lock);
  server.addEventListener("offline", showConnection);
  server.addEventListener("online", showConnection);
  document.addEventListener("keydown", onShortcut, { signal: page.signal });
  const frame = sidebar(page.signal);
  frame.prepend(
    h("button", { class: "button skip", click: () => main.focus() }, "Skip to the content"),
  );
  fill(document.body, frame, h("div", "content", offline, main), liveRegions);
  route();
} else lock();
