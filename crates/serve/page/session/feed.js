// The scrolling list of rows. Only a window of them is in the document, however long the session.

/** @import { State } from "../types.js" */
/** @import { RowView } from "./rows.js" */
/** @import { Row, Timeline } from "./timeline.js" */
import { h, redrawn } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, callout } from "../parts/controls.js";
import { draftView } from "./draft.js";
import { rowView } from "./rows.js";

const WINDOW = 150;
/** Within this many pixels of the end, the feed follows what is new. */
const NEAR = 48;

/** @param {Timeline} timeline @param {string} changesAt @param {() => void} redraw */
export function feed(timeline, changesAt, redraw) {
  /** @type {RowView[]} The views of the rows from `first` on. */
  let views = [];
  /** @type {Row[]} */
  let source = [];
  let [first, isFollowing, lastTop] = [0, true, 0];
  /** @param {number} from @param {number} to */
  const make = (from, to) => source.slice(from, to).map((row) => rowView(row, changesAt));

  const [list, draft] = [h("div", "rows"), draftView()];
  const earlier = button("", showEarlier, "quiet more repeats");
  const later = button("", showLater, "quiet more repeats");
  const latest = button([icon("down"), "Latest"], follow, "small latest", { "data-press": "l" });
  const [queued, problem] = [h("div"), h("div", { class: "problem", role: "alert" })];
  const drawQueued = redrawn(
    queued,
    (/** @type {[string | null, string]} */ [text, mode]) =>
      text && rowView({ kind: "said", text, mode }, changesAt).element,
  );
  const drawProblem = redrawn(
    problem,
    (/** @type {string | null} */ error) => error && callout("bad", error),
  );
  const column = h("div", "column", earlier, list, later, queued, problem, draft.element, latest);
  const element = h(
    "div",
    {
      class: "scroller feed",
      tabindex: 0,
      role: "region",
      "aria-label": "Steps",
      scroll: onScroll,
    },
    column,
  );
  const hasAll = () => first + views.length >= source.length;

  const isAtEnd = () =>
    hasAll() && element.scrollHeight - element.scrollTop - element.clientHeight < NEAR;

  function onScroll() {
    if (element.clientHeight === 0) return;
    if (isAtEnd()) isFollowing = true;
    else if (element.scrollTop < lastTop) isFollowing = false;
    lastTop = element.scrollTop;
    latest.hidden = isFollowing;
  }

  new ResizeObserver(redraw).observe(element);
  // Whoever opens a step wants to read it, not to be carried off.
  list.addEventListener("click", (event) => {
    if (event.target instanceof Element && event.target.closest("summary")) isFollowing = false;
  });

  function follow() {
    isFollowing = true;
    if (document.activeElement === latest) element.focus();
    redraw();
  }

  function showEarlier() {
    const [height, from] = [element.scrollHeight, Math.max(first - WINDOW, 0)];
    const added = make(from, first);
    [first, views, isFollowing] = [from, [...added, ...views], false];
    list.prepend(...added.map((view) => view.element));
    element.scrollTop += element.scrollHeight - height;
    if (first === 0) element.focus({ preventScroll: true });
    redraw();
  }

  function showLater() {
    extend(first + views.length + WINDOW);
    if (hasAll()) element.focus({ preventScroll: true });
    redraw();
  }

  /** @param {number} end */
  function extend(end) {
    const added = make(first + views.length, end);
    views.push(...added);
    list.append(...added.map((view) => view.element));
  }

  /** @param {number} from */
  function dropBefore(from) {
    const hadFocus = list.contains(document.activeElement);
    for (const view of views.splice(0, from - first)) view.element.remove();
    if (hadFocus && !list.contains(document.activeElement)) element.focus({ preventScroll: true });
    first = from;
  }

  /** @param {State} state */
  function update(state) {
    if (source !== timeline.rows) {
      dropBefore(first + views.length);
      [source, first] = [timeline.rows, 0];
    }
    if (isFollowing) dropBefore(Math.max(source.length - WINDOW, first));
    extend(first + 2 * WINDOW);
    for (const view of views) view.update?.(state.drafts);

    const unseen = source.length - first - views.length;
    [earlier.hidden, later.hidden] = [first === 0, unseen === 0];
    if (first > 0) earlier.textContent = `Show earlier steps (${count(first, "step")})`;
    if (unseen > 0) later.textContent = `Show later steps (${count(unseen, "step")})`;

    // During set-up, no event holds the user's words yet.
    if (state.kind === "run") drawQueued([source.length === 0 ? state.title : null, "goal"]);
    else drawQueued([state.running ? state.queued : null, "queued"]);
    drawProblem(state.error);
    const isAlone = (/** @type {string} */ agent) => !timeline.lanes.has(agent);
    const words = Object.entries(state.drafts).find(([agent]) => isAlone(agent))?.[1];
    const doing =
      state.activity ??
      ([...timeline.waiting].some(isAlone) ? "Waiting for the model" : timeline.doing || "Working");
    const isInTool =
      source.at(-1)?.kind === "lanes" || list.lastElementChild?.querySelector(".icon-spinner");
    draft.update(words, state.running && !isInTool && state.questions.length === 0 ? doing : "");
    if (isFollowing) lastTop = element.scrollTop = element.scrollHeight - element.clientHeight;
    latest.hidden = isFollowing || isAtEnd();
  }

  return { element, update, follow, isFollowing: () => isFollowing };
}
