// The goal or first message that has not been sent yet.

import { get } from "../lib/api.js";
import { recall, remember } from "../lib/storage.js";
import { confirm } from "./dialog.js";
import { chooseRoot } from "./project.js";

export const unsentGoal = () => recall("start", { text: "", kind: "run", mode: "talk" });

/** @param {ReturnType<typeof unsentGoal>} goal */
export const keepGoal = (goal) => remember("start", goal);

/** Opens the form with an earlier run's goal and project. @param {string} text @param {string} root */
export async function reuseGoal(text, root) {
  const unsent = unsentGoal();
  const wouldLose = unsent.text.trim() !== "" && unsent.text !== text;
  if (
    wouldLose &&
    !(await confirm(
      "Replace what you have typed?",
      "The form holds words that you have not sent.",
      "Replace",
    ))
  )
    return;
  chooseRoot(await get("home"), root);
  keepGoal({ ...unsent, text, kind: "run" });
  location.hash = "#/";
}
