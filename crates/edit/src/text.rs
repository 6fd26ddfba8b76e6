//! When a quoted line counts as the same as the file's.

pub(crate) const BOM: char = '\u{FEFF}';

pub(crate) fn indent_of(line: &str) -> &str {
    &line[..line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

pub(crate) fn is_blank(line: &str) -> bool {
    line.chars().all(is_unseen)
}

fn is_unseen(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{2060}' | '\u{AD}' | BOM)
}

/// The line's characters as a keyboard would type them.
pub(crate) fn plain(line: &str) -> impl Iterator<Item = char> + '_ {
    line.chars().flat_map(|c| {
        let (typed, times) = match c {
            '‘' | '’' | '‚' | '‛' => ('\'', 1),
            '“' | '”' | '„' | '‟' => ('"', 1),
            '\u{2010}'..='\u{2015}' | '−' => ('-', 1),
            '…' => ('.', 3),
            _ if c.is_ascii() || !is_unseen(c) => (c, 1),
            _ => (' ', usize::from(c.is_whitespace())),
        };
        std::iter::repeat_n(typed, times)
    })
}

/// What is left of a line without white space and typography.
pub(crate) fn ink(line: &str) -> impl Iterator<Item = char> + '_ {
    plain(line).filter(|c| !c.is_whitespace())
}

/// A hash of the line's [`ink`]. It is 0 for a blank line and for no other.
pub(crate) fn key(line: &str) -> u32 {
    key_using(line, &mut Vec::new())
}

/// [`key`], with a buffer to reuse from line to line.
pub(crate) fn key_using(line: &str, buffer: &mut Vec<u8>) -> u32 {
    let length = match pack(line.as_bytes(), buffer) {
        (length, true) => length,
        (_, false) => pack(ink(line).collect::<String>().as_bytes(), buffer).0,
    };
    let packed = buffer.as_mut_slice();
    if length == 0 {
        return u32::from(!is_blank(line));
    }
    packed[length..length + 8].fill(0);
    let (words, _) = packed[..length + 7].as_chunks::<8>();
    let hash = words.iter().fold(0_u64, |hash, word| {
        (hash.rotate_left(29) ^ u64::from_le_bytes(*word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    });
    ((hash >> 32) as u32).max(1)
}

/// Copies the bytes that are above a space to the start of `buffer`, with room for a word after
/// them, so that they can be hashed a word at a time. Tells how many, and whether all are ASCII.
fn pack(bytes: &[u8], buffer: &mut Vec<u8>) -> (usize, bool) {
    const SPACES: [u8; 8] = [b' '; 8];
    if buffer.len() < bytes.len() + 16 {
        buffer.resize(bytes.len() + 16, 0);
    }
    let (words, rest) = bytes.as_chunks::<8>();
    let (mut length, mut bits) = (0, 0);
    for word in words.iter().skip_while(|word| **word == SPACES) {
        bits |= u64::from_le_bytes(*word);
        // Within a room of known size, this takes neither a branch nor a check of bounds.
        let (room, mut filled) = (&mut buffer[length..length + 8], 0);
        for &byte in word {
            room[filled % 8] = byte;
            filled += usize::from(byte > b' ');
        }
        length += filled;
    }
    for &byte in rest {
        bits |= u64::from(byte);
        buffer[length] = byte;
        length += usize::from(byte > b' ');
    }
    (length, bits & u64::from_le_bytes([0x80; 8]) == 0)
}

/// Whether two lines differ at most in white space and typography.
pub(crate) fn alike(a: &str, b: &str) -> bool {
    a.trim_ascii() == b.trim_ascii() || ink(a).eq(ink(b))
}

/// Whether two lines differ at most in typography, and in the white space at their ends.
pub(crate) fn same_words(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim_matches(is_unseen), b.trim_matches(is_unseen));
    a == b || (!(a.is_ascii() && b.is_ascii()) && plain(a).eq(plain(b)))
}

/// Whether two lines hold the same names and values: the test for a line that is to be removed.
pub(crate) fn same_tokens(a: &str, b: &str) -> bool {
    same_words(a, b) || squeezed(a) == squeezed(b)
}

/// The line without the white space that carries no meaning. Inside quotes all of it does.
pub(crate) fn squeezed(line: &str) -> String {
    let mut squeezed = String::with_capacity(line.len());
    let (mut quote, mut after_gap) = (None, false);
    let mut chars = plain(line.trim());
    while let Some(c) = chars.next() {
        if quote.is_none() && c.is_whitespace() {
            after_gap = true;
            continue;
        }
        let follows_word = !after_gap && squeezed.ends_with(char::is_alphanumeric);
        if after_gap && squeezed.ends_with(|left| would_fuse(left, c)) {
            squeezed.push(' ');
        }
        after_gap = false;
        // An apostrophe opens nothing, but a prefix such as Python's `f` is followed by a quote.
        let is_apostrophe = c == '\'' && follows_word && !squeezed.ends_with(['b', 'f', 'r', 'u']);
        squeezed.push(c);
        match (quote, c) {
            (Some(_), '\\') => squeezed.extend(chars.next()),
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'' | '`') if !is_apostrophe => quote = Some(c),
            _ => {}
        }
    }
    squeezed
}

/// Whether `offset` is inside a name, a number or an operator.
pub(crate) fn splits_token(text: &str, offset: usize) -> bool {
    let Some((before, after)) = text.split_at_checked(offset) else { return true };
    let (mut before, mut after) = (before.chars().rev(), after.chars());
    let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    match (before.next(), after.next()) {
        (left, Some('.')) => is_digit(left) && is_digit(after.next()),
        (Some('.'), right) => is_digit(right) && is_digit(before.next()),
        // An accent that is stored apart from its letter is still part of the word.
        (Some(left), Some(right)) if is_accent(right) => left.is_alphanumeric() || is_accent(left),
        (Some('\u{300}'..='\u{36F}'), Some(right)) => would_fuse('a', right),
        (Some(left), Some(right)) => would_fuse(left, right),
        _ => false,
    }
}

fn is_accent(c: char) -> bool {
    !c.is_ascii() && unicode_normalization::char::is_combining_mark(c)
}

/// Whether two characters read as one token when nothing separates them.
fn would_fuse(left: char, right: char) -> bool {
    // Chinese and Japanese put no spaces between words, so any cut there is as good as another.
    let in_name = |c: char| c == '_' || (c.is_alphanumeric() && c < '\u{2E80}');
    (in_name(left) && in_name(right))
        || (right == '=' && "=<>!+-*/%&|^".contains(left))
        || (left == right && "+-*/&|".contains(left))
}

/// Whether the line ends by starting a block.
pub(crate) fn opens_block(line: &str) -> bool {
    let line = line.trim_end();
    line.ends_with(['{', ':']) || line.ends_with(" do") || line.ends_with(" then")
}

/// Whether the line starts by ending what an earlier line began.
pub(crate) fn closes(line: &str) -> bool {
    let line = line.trim();
    line.starts_with(['}', ')', ']']) || matches!(line, "end" | "fi" | "done" | "esac")
}

/// Whether the line ends one branch of a statement and starts the next.
pub(crate) fn divides(line: &str) -> bool {
    const WORDS: [&str; 8] =
        ["else", "elif", "elsif", "except", "finally", "rescue", "ensure", "when"];
    line.trim_start().split([' ', ':']).next().is_some_and(|word| WORDS.contains(&word))
}

/// Whether the line looks like the first of a function or a type.
pub(crate) fn starts_definition(line: &str) -> bool {
    const STARTS: [&str; 14] = [
        "@",
        "#[",
        "def ",
        "async def ",
        "class ",
        "if __name__",
        "fn ",
        "pub ",
        "impl",
        "func ",
        "function ",
        "export ",
        "public ",
        "private ",
    ];
    STARTS.iter().any(|start| line.trim_start().starts_with(start))
}

/// The names and numbers in a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether lines end with a carriage return alone, as on the classic Mac OS.
pub(crate) fn is_cr_only(text: &str) -> bool {
    !text.contains('\n') && text.contains('\r')
}
