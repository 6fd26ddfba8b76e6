// Earlier runs and chats, those from the command line too.

/** @import { Session, View } from "../types.js" */
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ago, baseName, cost, count, oneLine } from "../lib/format.js";
import { badge, button, empty, sheet } from "../parts/controls.js";

const AT_ONCE = 100;

/** @param {Session} session */
function row({ id, kind, title, root, started, status, strategy, usage, decision }) {
  const facts = [baseName(root), strategy, ago(started), decision]
    .filter(Boolean)
    .map((fact) => h("span", {}, fact));
  const link = h(
    "a",
    { class: "entry", href: `#/sessions/${encodeURIComponent(id)}` },
    h("div", "titles", h("strong", {}, oneLine(title) || `New ${kind}`), h("p", "facts", facts)),
    usage?.cost != null && h("span", "amount", cost(usage)),
    badge(status),
  );
  return h("li", {}, link);
}

/** @returns {Promise<View>} */
export async function historyView() {
  /** @type {Session[]} */
  let sessions = [];
  let limit = 0;
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter",
    placeholder: "Filter by goal, project or status",
    "data-focus": "/",
    input: draw,
  });
  const [list, tally] = [h("ul", "list"), h("p", { class: "hint", role: "status" })];
  const more = button("Show older", load, "quiet more");

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = sessions.filter(({ title, root, status, kind, decision }) => {
      const text = [title, baseName(root), status, kind, decision].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    fill(list, matching.map(row));
    fill(tally, filter.value && `${matching.length} of ${count(sessions.length, "session")}`);
    [list.hidden, more.hidden] = [matching.length === 0, sessions.length < limit];
  }

  async function load() {
    ({ sessions } = await get("sessions", { limit: String(limit + AT_ONCE) }));
    limit += AT_ONCE;
    draw();
  }

  await load();
  const begin = h("a", { class: "button primary", href: "#/" }, "Start a run");
  const content =
    sessions.length > 0
      ? [filter, tally, list, more]
      : empty(
          "clock",
          "Nothing here yet",
          "Every run and chat is kept, with its steps and its patch.",
          begin,
        );
  return {
    element: sheet(
      "History",
      "Runs and chats in all your projects, from this page and from the command line.",
      content,
    ),
  };
}
