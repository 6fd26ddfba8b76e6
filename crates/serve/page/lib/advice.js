// Jig words its advice for the command line. This says where the page has the same things.

/** @type {[RegExp, string][]} */
const ON_THE_PAGE = [
  [/with --check\b(?!-)/, "under Checks when you start"],
  [/--model (\w+\/)/, "the model $1"],
  [/needs a key: set (\w+)/, "needs a key: add one under Keys, or start `jig ui` with $1 set"],
  [/see `jig skills list`/, "see Skills"],
  [/^limits\.cost:/, "spending cap:"],
  [/^council\.members:/, "council:"],
];
/** Jig's flags that no field stands for. Those of other programs are quoted, or not among them. */
const FLAG =
  /(?:^|[ (])--(?:allow-\w+|api|base-url|body|fallback|header|no-model|pin|replay|sandbox|text-tools)\b/;

/** @param {string} text One of Jig's own messages. */
export function advised(text) {
  const reworded = ON_THE_PAGE.reduce((it, [before, after]) => it.replace(before, after), text);
  if (!FLAG.test(reworded.replaceAll(/`[^`\n]+`/g, ""))) return reworded;
  return `${reworded.replace(/\.$/, "")}. Flags are given to \`jig ui\` when it starts.`;
}
