// A run or a chat, live or past.

/** @import { State, View } from "../types.js" */
import { changed } from "../lib/api.js";
import { fill, h, redrawn } from "../lib/dom.js";
import { capital, messageOf } from "../lib/format.js";
import { plain } from "../lib/inert.js";
import { follow } from "../lib/stream.js";
import { callout } from "../parts/controls.js";
import { announce } from "../parts/notify.js";
import { composer } from "../session/composer.js";
import { feed } from "../session/feed.js";
import { header, statusOf, titleOf } from "../session/header.js";
import { questions } from "../session/questions.js";
import { patchOf, result } from "../session/result.js";
import { Timeline } from "../session/timeline.js";
import { failure } from "./trouble.js";

/** Events that come faster than this are drawn together. */
const REDRAW_MS = 50;

/** @param {AbortSignal} signal @param {string} id @returns {View} */
export function sessionView(signal, id) {
  const address = `#/sessions/${encodeURIComponent(id)}`;
  const timeline = new Timeline();
  /** @type {State | undefined} */
  let state;
  /** @type {ReturnType<typeof composer> | undefined} */
  let writer;
  let [tab, lastStatus, timer] = ["", "", 0];

  const [tabs, messages] = [
    h("nav", { class: "tabs", "aria-label": "This session" }),
    h("div", "column stack notices"),
  ];
  const [head, steps] = [header(id, timeline, tabs), feed(timeline, `${address}/changes`, soon)];
  const [outcome, asked] = [result(id, timeline), questions(id)];
  const activity = h("div", "panel", steps.element);
  steps.element.prepend(messages);
  const element = h("div", "session", h("p", "loading", "Loading…"));

  const drawNotices = redrawn(messages, (/** @type {State["notices"]} */ notices) =>
    notices.map(({ level, text }) => callout(level === "warning" ? "warn" : "info", text)),
  );
  const drawTabs = redrawn(
    tabs,
    (/** @type {[boolean, boolean, boolean]} */ [isChat, onChanges, isPending]) => [
      h(
        "a",
        { href: `${address}/activity`, "aria-current": !onChanges && "page", "data-press": "1" },
        isChat ? "Conversation" : "Activity",
      ),
      h(
        "a",
        { href: `${address}/changes`, "aria-current": onChanges && "page", "data-press": "2" },
        isChat ? "Changes" : "Result",
        isPending && h("span", "dot", h("span", "offscreen", " (to review)")),
      ),
    ],
  );

  /** @param {State} now */
  function onStatus(now) {
    const status = statusOf(timeline, now);
    document.title = plain(
      `${status === "waiting" ? "Approval needed · " : ""}${titleOf(timeline, now)} · Jig`,
    );
    if (status === lastStatus) return;
    if (lastStatus && !now.running) {
      const last = timeline.rows.at(-1);
      if (last?.kind === "end") announce(`${capital(last.status)}. ${last.reason}`);
      else if (last?.kind === "reply") announce(last.text);
    }
    lastStatus = status;
    changed();
  }

  function draw() {
    timer = 0;
    if (!state || signal.aborted) return;
    const isChat = state.kind === "chat";
    if (!head.element.isConnected)
      fill(element, head.element, activity, outcome.element, asked.element);
    if (!state.running) timeline.abandon();

    // Until a tab is chosen, a run shows its steps while it works and then its result, unless
    // somebody is reading those steps.
    if (timeline.finished && !tab && !steps.isFollowing()) tab = "activity";
    const onChanges = tab ? tab === "changes" : timeline.finished !== undefined;
    const [shown, other] = onChanges ? [outcome.element, activity] : [activity, outcome.element];
    const movesFocus = other.contains(document.activeElement);
    [shown.hidden, other.hidden] = [false, true];
    if (movesFocus) shown.querySelector("div")?.focus();

    if (isChat && !writer) {
      writer = composer(id, timeline, state.root, steps.follow);
      activity.append(writer.element);
      if (document.activeElement?.matches("main, body")) writer.focus();
    }
    head.update(state);
    drawTabs([isChat, onChanges, patchOf(timeline, state) !== "" && (isChat || !state.decision)]);
    drawNotices(state.notices);
    asked.update(state.questions);
    writer?.update(state);
    (onChanges ? outcome : steps).update(state);
    onStatus(state);
  }

  function soon() {
    timer ||= setTimeout(draw, REDRAW_MS);
  }

  const clock = setInterval(() => state?.running && soon(), 1000);
  signal.addEventListener("abort", () => clearInterval(clock));
  follow(id, signal, {
    events(lines) {
      for (const line of lines) timeline.add(line);
      soon();
    },
    state(now) {
      state = now;
      soon();
    },
  }).catch((error) => {
    state = undefined;
    fill(element, failure("This session cannot be shown", messageOf(error)));
  });

  return {
    element,
    show(part) {
      tab = part;
      draw();
    },
  };
}
