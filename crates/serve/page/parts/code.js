// Code and output, coloured and exact.

/** @import { Token } from "../lib/highlight.js" */
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { lexer } from "../lib/highlight.js";
import { exact } from "../lib/inert.js";
import { button } from "./controls.js";

/** @param {Token[]} tokens */
export const coloured = (tokens) =>
  tokens.map(({ text, kind }) => (kind ? h("span", kind, exact(text)) : exact(text)));

/** @param {string} text */
export const code = (text) => h("code", {}, exact(text));

/** Past `most` characters, the rest is shown on request. @param {string} text */
export function codeBlock(text, language = "", most = 20_000) {
  const lex = lexer(language);
  const lines = text.slice(0, most).replace(/\n$/, "").split("\n");
  const block = h(
    "pre",
    "code",
    lines.map((line, at) => [at > 0 && "\n", coloured(lex(line))]),
  );
  if (text.length > most) {
    const showAll = () => fill(block, exact(text));
    block.append("\n", button(`Show all ${count(text.length, "character")}`, showAll, "small"));
  }
  return block;
}
