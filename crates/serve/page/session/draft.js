// The step that a model or a tool is in the middle of.

/** @import { Draft } from "../types.js" */
import { h, redrawn } from "../lib/dom.js";
import { capital, oneLine } from "../lib/format.js";
import { icon } from "../lib/icons.js";

/** The whole text follows as an event, so laying out more at each update would only cost time. */
const LONGEST_DRAFT = 8000;
const LONGEST_THOUGHT = 400;

/** @param {string} text @param {number} most */
const endOf = (text, most) => (text.length > most ? `…${text.slice(-most)}` : text);

export function draftView() {
  const [words, status] = [h("div"), h("div")];
  const drawWords = redrawn(words, (/** @type {Draft | undefined} */ draft) => {
    if (!draft) return null;
    const proposed = draft.proposed ?? [];
    return [
      proposed.length > 0 &&
        h(
          "div",
          "lanes",
          proposed.map((it) =>
            h("div", "lane", h("div", "lane-head", it.model), h("p", "hint", it.summary)),
          ),
        ),
      draft.reasoning && !draft.text && h("p", "thought", endOf(draft.reasoning, LONGEST_THOUGHT)),
      draft.text && h("div", "prose verbatim streaming", endOf(draft.text, LONGEST_DRAFT)),
    ];
  });
  const drawStatus = redrawn(
    status,
    (/** @type {string} */ text) =>
      text && h("p", "step-line", icon("spinner", "busy"), capital(text)),
  );
  return {
    element: h("div", "draft", words, status),
    /** @param {Draft | undefined} draft @param {string} doing What to say while there are no words. */
    update(draft, doing) {
      drawWords(draft);
      drawStatus(
        draft?.text ? "" : oneLine(draft?.progress ?? (draft?.reasoning ? "Thinking" : doing)),
      );
    },
  };
}
