// Shows the characters that would otherwise hide text or change its order.

/** Controls and direction overrides. Joiners stay, since emoji and many scripts need them. */
const IN_PROSE = /((?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069])/u;
/** Everything that has no shape of its own, or passes for a plain space. */
const IN_CODE = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}])/u;
/** Past this many in one text they are spelled out in place, which takes no elements. */
const MOST_MARKS = 200;

/** @param {string} character */
function codePoint(character) {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** @param {string[]} pieces Text and hidden characters, by turns. */
function spelled(pieces) {
  return pieces.map((piece, at) => (at % 2 ? `⟨${codePoint(piece)}⟩` : piece)).join("");
}

/** @param {string} text @param {RegExp} hidden @returns {(Node | string)[]} */
function reveal(text, hidden) {
  const pieces = text.split(hidden);
  if (pieces.length > 2 * MOST_MARKS) return [spelled(pieces)];
  return pieces.map((piece, at) => {
    if (at % 2 === 0) return piece;
    const mark = document.createElement("span");
    mark.className = "unseen";
    mark.title = "An invisible character";
    mark.textContent = codePoint(piece);
    return mark;
  });
}

/** @param {string} text */
export const prose = (text) => reveal(text, IN_PROSE);

/** For code, commands and paths, where every character counts. @param {string} text */
export const exact = (text) => reveal(text, IN_CODE);

/** For attributes and the title, which hold no elements. @param {string} text */
export const plain = (text) => spelled(text.split(IN_PROSE));
