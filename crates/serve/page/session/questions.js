// What Jig will not do without the user's word.

/** @import { Question } from "../types.js" */
import { ofSession, send } from "../lib/api.js";
import { h, keepingFocus, newId } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { exact } from "../lib/inert.js";
import { button, sentence } from "../parts/controls.js";
import { announce } from "../parts/notify.js";

/** @param {string} id @param {Question} question */
function card(id, question) {
  const [titleId, isCheck] = [newId(), question.kind === "check"];
  /** @param {boolean} yes */
  const answer = (yes) => () => send(ofSession(id, "answer"), { question: question.id, yes });
  return h(
    "div",
    {
      class: "question",
      role: "group",
      "aria-labelledby": titleId,
      tabindex: -1,
      "data-focus": "q",
    },
    h("div", "asks", icon("shield", "warn"), h("h2", { id: titleId }, sentence(question.text))),
    // Never cut short, and with no scrolling of its own: the way to the buttons leads past all of it.
    question.subject && h("pre", "code literal", exact(question.subject)),
    h(
      "div",
      "actions",
      button(isCheck ? "Go without" : "Deny", answer(false)),
      button(isCheck ? "Use this check" : "Allow", answer(true), "primary"),
    ),
  );
}

/** @param {string} id */
export function questions(id) {
  const list = h("div", "column");
  const element = h("div", "questions", list);
  /** @type {Question["id"] | undefined} */
  let shown;

  /** One at a time, so that an answer is plainly to one question. @param {Question[]} open */
  function update([question]) {
    element.hidden = !question;
    if (question?.id === shown) return;
    shown = question?.id;
    if (!question) return keepingFocus(list, () => list.replaceChildren());
    const next = card(id, question);
    list.replaceChildren(next);
    element.scrollTop = 0;
    announce(`Jig needs your approval. ${question.text}`);
    // The card takes the focus, never a button, so that a key meant for something else approves nothing.
    if (!document.activeElement?.matches("input, textarea, dialog *"))
      next.focus({ preventScroll: true });
  }

  return { element, update };
}
