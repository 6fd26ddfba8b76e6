// Draws the tree that the server parses from Markdown. Only the tags listed here are ever made.

/** @import { Child } from "../lib/dom.js" */
/** @import { MarkdownNode } from "../types.js" */
import { h } from "../lib/dom.js";
import { code, codeBlock } from "./code.js";

/** @type {(keyof HTMLElementTagNameMap)[]} */
const PLAIN_TAGS = [
  "p",
  "blockquote",
  "ul",
  "li",
  "em",
  "strong",
  "del",
  "table",
  "thead",
  "tr",
  "th",
  "td",
  "hr",
  "br",
];

/** A link's words can lie, so its real host stands beside them. @param {string} href @param {Child} words */
function link(href, words) {
  const url = URL.canParse(href) ? new URL(href) : null;
  if (!url || !["http:", "https:", "mailto:"].includes(url.protocol)) return words;
  const anchor = h(
    "a",
    { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" },
    words,
  );
  const isHonest = [url.href, `${url.origin}`].includes(anchor.textContent ?? "");
  return [anchor, !isHonest && h("span", "link-host", ` (${url.host || url.pathname})`)];
}

/** @param {MarkdownNode} node @returns {Child} */
function draw(node) {
  if (typeof node === "string") return node;
  const { tag, text = "" } = node;
  const children = node.children?.map(draw);
  if (tag === "code") return code(text);
  if (tag === "pre") return codeBlock(text, node.lang ?? "");
  if (tag === "math") return h("span", node.display ? "math display" : "math", text);
  if (tag === "a") return link(node.href ?? "", children);
  if (tag === "ol") return h("ol", { start: node.start }, children);
  // A model's headings stay out of the page's own outline.
  if (/^h[1-6]$/.test(tag)) return h("p", "heading", children);
  const known = PLAIN_TAGS.find((it) => it === tag);
  return known ? h(known, {}, children) : [text, children];
}

/** @param {MarkdownNode[] | undefined} nodes @param {string} text Shown as it is if there is no tree. */
export const markdown = (nodes, text) =>
  nodes ? h("div", "prose", nodes.map(draw)) : h("div", "prose verbatim", text);
