//! Which lines start inside a multi-line string, where leading white space is part of a value.
//!
//! This reads quotes and comments and no more. A parser would not do: the lines in question are
//! not in the file yet, and until they are indented they may not parse.

use std::collections::BTreeMap;

use crate::family::Family;
use crate::source::Source;

/// What is open at the start of a line.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Open {
    #[default]
    Nothing,
    /// A comment or a docstring, which is laid out like the code around it.
    Remark(String),
    Quotes {
        closer: String,
        has_escapes: bool,
    },
    /// A here-document, up to a line that holds only this word.
    Document(String),
}

/// The lines of a file that start inside something.
pub(crate) struct Strings {
    inside: BTreeMap<usize, Open>,
    /// The lines that leave a plain quote open. It is taken to end with them.
    unclosed: Vec<usize>,
}

impl Strings {
    pub(crate) fn of(source: &Source<'_>) -> Self {
        let (mut reader, mut inside) =
            (Reader::new(source.family, Open::Nothing, ""), BTreeMap::new());
        let mut unclosed = Vec::new();
        for line in 0..source.len() {
            reader.read(source.line(line));
            unclosed.extend(std::mem::take(&mut reader.left_a_quote).then_some(line));
            if reader.open != Open::Nothing {
                inside.insert(line + 1, reader.open.clone());
            }
        }
        Self { inside, unclosed }
    }

    pub(crate) fn is_in_remark(&self, line: usize) -> bool {
        matches!(self.inside.get(&line), Some(Open::Remark(_)))
    }

    /// Whether `line` starts within a string or a comment.
    pub(crate) fn is_open(&self, line: usize) -> bool {
        self.inside.contains_key(&line)
    }

    /// Whether `line` starts within a string, if plain quotes may span lines.
    pub(super) fn follows_unclosed(&self, line: usize) -> bool {
        self.unclosed.partition_point(|&at| at < line) % 2 == 1
    }

    pub(super) fn at(&self, line: usize) -> Open {
        self.inside.get(&line).cloned().unwrap_or_default()
    }
}

#[derive(Clone)]
pub(super) struct Reader {
    family: Family,
    pub(super) open: Open,
    /// The last line left an expression unfinished, so a string that starts this one is a value.
    awaits_value: bool,
    /// For each `${` that is open in a template, how many braces are open within it.
    holes: Vec<usize>,
    left_a_quote: bool,
}

impl Reader {
    pub(super) fn new(family: Family, open: Open, line_above: &str) -> Self {
        let awaits_value = awaits_value(line_above);
        Self { family, open, awaits_value, holes: Vec::new(), left_a_quote: false }
    }

    /// Whether a line could open or close a string. Most hunks have none, and skip all this.
    pub(super) fn may_matter(line: &str) -> bool {
        let is_odd = |mark: &str| line.matches(mark).count() % 2 == 1;
        ["\"", "\"\"\"", "'''", "`"].into_iter().any(is_odd)
            || line.contains("<<")
            || line.contains("[[")
    }

    pub(super) fn read(&mut self, line: &str) {
        self.read_code(line, |_| {});
    }

    /// Also passes on the pieces of the line that are code, with a `"` for each string.
    pub(super) fn read_code(&mut self, line: &str, mut code: impl FnMut(&str)) {
        if let Open::Document(word) = &self.open {
            if line.trim().trim_end_matches([';', ',', ')']) == word {
                self.open = Open::Nothing;
            }
            return;
        }
        let (mut rest, mut document) = (line.trim(), None);
        while !rest.is_empty() {
            rest = match &self.open {
                Open::Remark(closer) => {
                    code(if closer == "*/" { "" } else { "\"" });
                    self.after(rest, closer.clone(), false)
                }
                Open::Quotes { closer, has_escapes } => {
                    code("\"");
                    self.after(rest, closer.clone(), *has_escapes)
                }
                _ => self.code(rest, line.trim(), &mut document, &mut code),
            };
        }
        if let Open::Quotes { closer, has_escapes: true } = &self.open {
            // Only Rust's plain strings span lines, and it drops the indentation after a backslash.
            let is_plain = matches!(closer.as_str(), "\"" | "'");
            if is_plain && self.family != Family::Rust {
                (self.open, self.left_a_quote) = (Open::Nothing, true);
            }
        }
        if let Some(word) = document {
            self.open = Open::Document(word);
        }
        if !line.trim().is_empty() {
            self.awaits_value = awaits_value(line);
        }
    }

    fn after<'l>(&mut self, text: &'l str, closer: String, has_escapes: bool) -> &'l str {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < bytes.len() {
            if bytes[at..].starts_with(closer.as_bytes()) {
                self.open = Open::Nothing;
                return &text[at + closer.len()..];
            }
            if self.family == Family::JavaScript && closer == "`" && bytes[at..].starts_with(b"${")
            {
                self.open = Open::Nothing;
                self.holes.push(0);
                return &text[at + 2..];
            }
            at += if has_escapes && bytes[at] == b'\\' { 2 } else { 1 };
        }
        ""
    }

    /// Reads up to and past the next thing that opens.
    fn code<'l>(
        &mut self,
        text: &'l str,
        line: &str,
        document: &mut Option<String>,
        code: &mut impl FnMut(&str),
    ) -> &'l str {
        use Family::{C, Go, Java, JavaScript, Lua, Php, Python, Rust, Shell};
        let Some(at) = text.find(['"', '\'', '`', '#', '/', '<', '[', '-', '{', '}']) else {
            code(text);
            return "";
        };
        let (before, rest) = text.split_at(at);
        code(before);
        let quotes =
            |closer: &str, has_escapes| Open::Quotes { closer: closer.to_owned(), has_escapes };
        let has_block_comments = self.family.comment_markers().contains(&"/*");
        let (open, length) = match (self.family, rest.as_bytes()) {
            (_, [b'/', b'*', ..]) if has_block_comments => (Open::Remark("*/".into()), 2),
            (Rust, [b'#' | b'"', ..]) if before.ends_with('r') => {
                let hashes = rest.bytes().take_while(|&byte| byte == b'#').count();
                match rest[hashes..].starts_with('"') {
                    true => (quotes(&format!("\"{}", &rest[..hashes]), false), hashes + 1),
                    false => (Open::Nothing, hashes),
                }
            }
            _ if self.family.comment_markers().iter().any(|marker| rest.starts_with(marker)) => {
                return "";
            }
            (Python | Java, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
                let starts_line =
                    line.len() - rest.len() <= 1 && !before.ends_with(['f', 'b', '(', '=']);
                let is_docstring = self.family == Python && starts_line && !self.awaits_value;
                let closer = &rest[..3];
                (if is_docstring { Open::Remark(closer.into()) } else { quotes(closer, true) }, 3)
            }
            (JavaScript, [b'}', ..]) if self.holes.pop_if(|depth| *depth == 0).is_some() => {
                (quotes("`", true), 1)
            }
            (JavaScript, [brace @ (b'{' | b'}'), ..]) => {
                if let Some(depth) = self.holes.last_mut() {
                    *depth = if *brace == b'{' { *depth + 1 } else { *depth - 1 };
                }
                (Open::Nothing, 1)
            }
            (Go | JavaScript, [b'`', ..]) => (quotes("`", self.family != Go), 1),
            (C, [b'"', ..]) if before.ends_with('R') && rest.contains('(') => {
                let tag = rest[1..].split('(').next().unwrap_or("");
                (quotes(&format!("){tag}\""), false), 1)
            }
            (Lua, [b'[', b'[', ..]) => (quotes("]]", false), 2),
            (Shell | Php, [b'<', b'<', ..]) => {
                let word = rest.trim_start_matches(['<', '-', '~', ' ', '\'', '"']);
                let length =
                    word.bytes().take_while(|b| b.is_ascii_uppercase() || *b == b'_').count();
                *document = document.take().or((length > 1).then(|| word[..length].to_owned()));
                (Open::Nothing, 2)
            }
            // A character literal may be a quote, and a lifetime opens nothing.
            (Rust, [b'\'', b'"' | b'(' | b')' | b'[' | b']' | b'{' | b'}', b'\'', ..]) => {
                (Open::Nothing, 3)
            }
            (Rust, [b'\'', b'\\', b'"', b'\'', ..]) => (Open::Nothing, 4),
            (Rust, [b'\'', ..]) => (Open::Nothing, 1),
            (_, [b'"' | b'\'', ..]) => (quotes(&rest[..1], true), 1),
            _ => (Open::Nothing, 1),
        };
        code(match open {
            Open::Nothing if !rest.starts_with('\'') => &rest[..length],
            Open::Remark(_) if rest.starts_with('/') => "",
            _ => "\"",
        });
        self.open = open;
        &rest[length..]
    }
}

fn awaits_value(line: &str) -> bool {
    line.trim_end().ends_with(['(', '[', ',', '=', '\\', '+'])
}
