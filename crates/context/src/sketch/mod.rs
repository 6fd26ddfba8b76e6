//! A file's definitions, found from keywords and indentation alone.
//!
//! A parser is too slow to run over a whole project, or even over one query's candidates. A sketch
//! is a guess, but it also sees inside macros, and covers languages that have no grammar here.

mod chunks;
mod header;
mod lines;

use std::ops::Range;

use jig_syntax::DefinitionKind;

pub(crate) use self::chunks::Chunk;
use self::header::Header;
pub(crate) use self::lines::{Family, LineKind};
use crate::document::Document;

/// How far a body is looked for after a line that may start a function.
const MAX_SIGNATURE_LINES: usize = 20;
const MAX_TYPEDEF_LINES: usize = 200;
const MAX_DEPTH: usize = 32;

pub(crate) struct Sketch {
    /// In text order, outer before inner.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) kinds: Vec<LineKind>,
}

pub(crate) struct Symbol {
    pub(crate) name: String,
    /// The type or module that it belongs to.
    pub(crate) owner: Option<String>,
    pub(crate) kind: DefinitionKind,
    /// With the comments and annotations above it.
    pub(crate) lines: Range<usize>,
    /// The line that gives its name.
    pub(crate) header: usize,
    pub(crate) is_test: bool,
    /// The index of the symbol that holds it.
    pub(crate) parent: Option<usize>,
}

impl Symbol {
    /// `Cart.add`, or the name alone if it has no owner.
    pub(crate) fn full_name(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.clone(), |it| format!("{it}.{}", self.name))
    }

    /// Whether `name` is its name, alone or as in `Cart.add` or `Cart::add`.
    pub(crate) fn is_named(&self, name: &str) -> bool {
        let (owner, name) = split_owner(name);
        self.name == name && (owner.is_none() || owner == self.owner.as_deref())
    }
}

/// The last two parts of a name such as `shop.Cart.add`, `Cart::add` or `Cart#add`.
pub(crate) fn split_owner(name: &str) -> (Option<&str>, &str) {
    let mut parts = name.trim().rsplit(['.', ':', '#']).filter(|part| !part.is_empty());
    let name = parts.next().unwrap_or_default();
    (parts.next(), name)
}

impl Sketch {
    pub(crate) fn new(document: &Document, family: Option<Family>) -> Self {
        let mut sketch = Self { symbols: Vec::new(), kinds: lines::classify(document, family) };
        if let Some(family) = family {
            sketch.find_symbols(document, family);
        }
        sketch
    }

    /// The symbols that hold `line`, innermost first.
    pub(crate) fn around(&self, line: usize) -> impl Iterator<Item = &Symbol> {
        let latest = self.symbols.partition_point(|symbol| symbol.lines.start <= line);
        std::iter::successors(latest.checked_sub(1), |&at| self.symbols[at].parent)
            .map(|at| &self.symbols[at])
            .filter(move |symbol| symbol.lines.contains(&line))
    }

    fn find_symbols(&mut self, document: &Document, family: Family) {
        // The symbols that have yet to end, each with its indentation.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for line in 0..document.len() {
            let text = document.line(line).trim_ascii();
            match self.kinds[line] {
                LineKind::Blank | LineKind::Comment => continue,
                LineKind::Quoted => {}
                LineKind::Code => {
                    let indent = indent_of(document.line(line));
                    let ignores_indent = family == Family::C && is_label_or_directive(text);
                    while let Some(&(at, own)) = open.last() {
                        let is_macro = self.symbols[at].kind == DefinitionKind::Constant;
                        if indent > own
                            || indent == own && continues(text)
                            || ignores_indent && !is_macro
                        {
                            break;
                        }
                        open.pop();
                    }
                    let parent = open.last().map(|&(at, _)| at);
                    if open.len() < MAX_DEPTH
                        && let Some(symbol) = self.symbol_at(document, family, line, parent)
                    {
                        open.push((self.symbols.len(), indent));
                        self.symbols.push(symbol);
                    }
                }
            }
            open.iter().for_each(|&(at, _)| self.symbols[at].lines.end = line + 1);
            if text.ends_with(['}', ';']) {
                open.pop_if(|&mut (_, own)| own == indent_of(document.line(line)));
            }
        }
    }

    /// The symbol that starts at `line`, so far one line long.
    fn symbol_at(
        &self,
        document: &Document,
        family: Family,
        line: usize,
        parent: Option<usize>,
    ) -> Option<Symbol> {
        let (text, indent) = (document.line(line).trim_ascii(), indent_of(document.line(line)));
        let holder = parent.map(|at| &self.symbols[at]);
        let in_body = holder.is_some_and(|holder| holder.kind != DefinitionKind::Container);
        let header = if matches!(text, "typedef struct {" | "typedef enum {" | "typedef union {") {
            let after = (line + 1..document.len()).map(|at| document.line(at));
            Header::of_typedef(after.take(MAX_TYPEDEF_LINES).find(|it| it.starts_with('}'))?)?
        } else {
            Header::read(text, family, in_body)?
        };
        let is_field = header.kind == DefinitionKind::Constant && indent > 0;
        if is_field && family != Family::Rust || header.needs_body && !has_body(document, line) {
            return None;
        }
        let floor = self.symbols.last().map_or(0, |last| last.header + 1);
        let start = self.preamble(document, floor..line, indent);
        let is_marked = (start..line).any(|above| marks_test(document.line(above)));
        let container = holder.filter(|_| !in_body).map(|holder| holder.name.as_str());
        Some(Symbol {
            name: header.name.to_owned(),
            owner: header.owner.or(container).map(str::to_owned),
            kind: header.kind,
            lines: start..line + 1,
            header: line,
            is_test: is_marked || holder.is_some_and(|holder| holder.is_test),
            parent,
        })
    }

    /// Where the comments and annotations at the end of `above` start.
    fn preamble(&self, document: &Document, above: Range<usize>, indent: usize) -> usize {
        let belongs = |&line: &usize| {
            let text = document.line(line).trim_ascii();
            let is_annotation = || ["@", "#[", "template"].iter().any(|it| text.starts_with(it));
            match self.kinds[line] {
                // The lines of a block comment stand one column in.
                LineKind::Comment => indent_of(document.line(line)) <= indent + 1,
                LineKind::Code => indent_of(document.line(line)) == indent && is_annotation(),
                LineKind::Blank | LineKind::Quoted => false,
            }
        };
        let start_of = |above: Range<usize>| above.end - above.rev().take_while(belongs).count();
        let start = start_of(above.clone());
        if start == above.end && above.len() > 1 && self.kinds[start - 1] == LineKind::Blank {
            // Some styles set a doc comment off by a blank line. At the top, it is the file's own.
            let apart = start_of(above.start..start - 1);
            if apart > 0 && document.line(apart).trim_ascii_start().starts_with("/**") {
                return apart;
            }
        }
        start
    }
}

fn indent_of(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

/// Whether a line that is no deeper than a definition's first is still part of it.
fn continues(text: &str) -> bool {
    text.starts_with([')', ']', '}', '{', '>'])
        || matches!(text.split(' ').next(), Some("where" | "end" | "rescue" | "ensure"))
}

fn is_label_or_directive(text: &str) -> bool {
    text.starts_with('#')
        || text.strip_suffix(':').is_some_and(|label| label.chars().all(crate::words::is_in_name))
}

fn marks_test(line: &str) -> bool {
    let line = line.trim_ascii();
    line.starts_with("#[")
        && (line.ends_with("test]") || line.contains("cfg(test)") || line.contains("all(test,"))
}

/// Whether the statement that starts at `line` opens a block before it ends.
fn has_body(document: &Document, line: usize) -> bool {
    let mut depth = 0;
    for at in line..document.len().min(line + MAX_SIGNATURE_LINES) {
        let text = document.line(at);
        // A macro's call needs no semicolon, so the next statement's block may be near.
        let is_beside = at > line && indent_of(text) <= indent_of(document.line(line));
        if is_beside && depth == 0 && !text.trim_ascii_start().starts_with(['{', ':']) {
            return false;
        }
        for byte in text.bytes() {
            match byte {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'{' | b';' if depth <= 0 => return byte == b'{',
                _ => {}
            }
        }
    }
    false
}
