// A small lexer that colours code a line at a time. It never changes or drops a character.

/** @typedef {{ text: string, kind: string }} Token */
/** @typedef {{ names: string, keywords: string, comment?: string, blocks?: string[][], quotes?: string }} Language */

/** Longer lines are minified or data, and stay plain. */
const LONGEST_LINE = 1000;
const C_COMMENT = ["/*", "*/", "comment"];
const LITERALS = new Set("true false null nil None True False undefined".split(" "));

/** @type {Language[]} */
const LANGUAGES = [
  {
    names: "rs rust",
    keywords: `as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move
      mut pub ref return self static struct super trait type unsafe use where while`,
    comment: "//",
    blocks: [C_COMMENT],
    quotes: '"',
  },
  {
    names: "py pyi python",
    keywords: `and as assert async await break case class continue def del elif else except finally for from global if
      import in is lambda match nonlocal not or pass raise return self try while with yield`,
    comment: "#",
    blocks: [
      ['"""', '"""', "string"],
      ["'''", "'''", "string"],
    ],
  },
  {
    names: "js mjs cjs jsx ts tsx mts javascript typescript",
    keywords: `as async await break case catch class const continue default delete do else enum export extends finally
      for from function if implements import in instanceof interface let new of return static super switch this throw
      try type typeof var void while yield`,
    comment: "//",
    blocks: [C_COMMENT, ["`", "`", "string"]],
  },
  {
    names: "go",
    keywords: `break case chan const continue default defer else fallthrough for func go goto if import interface map
      package range return select struct switch type var`,
    comment: "//",
    blocks: [C_COMMENT, ["`", "`", "string"]],
  },
  {
    names: "c h cc cpp hpp cs csharp java kt kotlin swift scala php dart zig",
    keywords: `abstract auto bool break case catch char class const continue default define do double else enum extends
      final float for fun func function if implements import include int interface let long namespace new override
      package private protected public return sizeof static struct switch template this throw throws try typedef
      unsigned using val var virtual void while`,
    comment: "//",
    blocks: [C_COMMENT],
  },
  {
    names: "rb ruby",
    keywords:
      "begin case class def do else elsif end ensure if module raise require rescue return self unless when while",
    comment: "#",
  },
  {
    names: "sh bash zsh shell makefile dockerfile",
    keywords:
      "case do done elif else esac exit export fi for function if in local return then while",
    comment: "#",
  },
  { names: "toml yaml yml ini cfg conf", keywords: "", comment: "#" },
  { names: "json css scss", keywords: "", blocks: [C_COMMENT] },
  { names: "html xml svg vue", keywords: "", blocks: [["<!--", "-->", "comment"]], quotes: '"' },
];

/** @param {string} word @param {string} next @param {Set<string>} keywords */
function kindOfWord(word, next, keywords) {
  if (/^\d/.test(word) || LITERALS.has(word)) return "number";
  if (keywords.has(word)) return "keyword";
  if (/^[A-Z].*[a-z]/.test(word)) return "type";
  return next === "(" ? "call" : "";
}

/**
 * A function that takes the lines of one text in order.
 * @param {string} name A path or the name of a language.
 * @returns {(line: string) => Token[]}
 */
export function lexer(name) {
  const suffix = name.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = LANGUAGES.find(({ names }) => names.split(" ").includes(suffix));
  if (!language) return (text) => [{ text, kind: "" }];
  const { comment, blocks = [], quotes = `"'` } = language;
  const keywords = new Set(language.keywords.split(/\s+/));
  const piece = new RegExp(
    String.raw`([${quotes}])(?:\\.|(?!\1)[^\\])*\1|'\\?.'|(\d[\w.]*|\w+)|\s+|[^]`,
    "uy",
  );
  /** @type {string[] | undefined} The comment or string that an earlier line left open. */
  let open;

  /** @param {string} line @param {number} at @returns {Token} */
  function next(line, at) {
    const opens = open ? undefined : blocks.find(([start]) => line.startsWith(start, at));
    const block = open ?? opens;
    if (block) {
      const end = line.indexOf(block[1], at + (opens?.[0].length ?? 0));
      open = end < 0 ? block : undefined;
      return { text: line.slice(at, end < 0 ? undefined : end + block[1].length), kind: block[2] };
    }
    if (comment && line.startsWith(comment, at)) return { text: line.slice(at), kind: "comment" };
    piece.lastIndex = at;
    const [text, , word] = piece.exec(line) ?? [line.slice(at)];
    if (word) return { text, kind: kindOfWord(word, line[at + text.length], keywords) };
    return { text, kind: /^["']./.test(text) ? "string" : "" };
  }

  return (line) => {
    if (line.length > LONGEST_LINE) return [{ text: line, kind: "" }];
    /** @type {Token[]} */
    const tokens = [];
    for (let at = 0; at < line.length;) {
      const [last, token] = [tokens.at(-1), next(line, at)];
      if (last?.kind === token.kind) last.text += token.text;
      else tokens.push(token);
      at += token.text.length;
    }
    return tokens;
  };
}
