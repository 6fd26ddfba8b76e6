//! Where a line belongs, going by the brackets and block headers above it. Wherever styles differ,
//! as for continued lines and labels, it has no opinion.

use super::strings::{Open, Reader};
use super::style::{TAB, width};
use crate::family::Family;
use crate::text::{indent_of, words};

/// Depths are in columns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    InString,
    Free,
    At(usize),
    /// The first line of a block, one level below this depth.
    InBlock(usize),
    /// The first line of a list, anywhere below this depth.
    InList(usize),
    /// A Python statement, which may end any number of blocks.
    UpTo(usize),
}

/// What lies within one bracket.
#[derive(Clone, Copy, Default)]
struct Scope {
    bracket: u8,
    /// Its first item shares the bracket's line, so the others may be aligned in any way.
    is_free: bool,
    /// The depth of the line that opens it.
    outer: Option<usize>,
    /// The depth of its items.
    inner: Option<usize>,
    has_statements: bool,
    /// A line of it ends with a comma, so it is in brackets even if those were not seen.
    has_commas: bool,
}

/// What the last line of code leads one to expect.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Continuation,
    Item,
    /// The first item after an opening bracket or a Python header.
    First,
    /// The first statement under a `case` at this depth.
    Case(usize),
}

pub(super) struct Nesting {
    family: Family,
    /// The columns in a level. If not given, the first block shows it.
    step: Option<usize>,
    reader: Reader,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    next: Next,
    code: String,
}

impl Nesting {
    pub(super) fn knows(family: Family) -> bool {
        family.has_braces() || family == Family::Python
    }

    pub(super) fn new(family: Family, open: Open, step: Option<usize>, is_at_top: bool) -> Self {
        Self {
            family,
            step,
            reader: Reader::new(family, open, ""),
            scope: Scope { inner: is_at_top.then_some(0), ..Scope::default() },
            outer_scopes: Vec::new(),
            next: if is_at_top { Next::Item } else { Next::Continuation },
            code: String::new(),
        }
    }

    /// Whether the depth of the next line is part of the program's meaning.
    pub(super) fn is_significant(&self) -> bool {
        self.may_be_significant() && !self.scope.has_commas
    }

    /// The same, without taking a final comma for a sign of brackets: it may end a tuple.
    pub(super) fn may_be_significant(&self) -> bool {
        self.family == Family::Python && self.outer_scopes.is_empty()
    }

    pub(super) fn place(&self, line: &str) -> Place {
        let (text, scope) = (line.trim(), self.scope);
        match self.reader.open {
            Open::Nothing => {}
            Open::Remark(_) => return Place::Free,
            Open::Quotes { .. } | Open::Document(_) => return Place::InString,
        }
        if text.starts_with(['}', ')', ']']) {
            return scope.outer.map_or(Place::Free, Place::At);
        } else if scope.is_free || self.is_label(text) || self.continues(text) {
            return Place::Free;
        }
        match (self.next, scope.inner, scope.outer) {
            (Next::Case(label), ..) => Place::InList(label),
            (Next::First, Some(header), _) => Place::InBlock(header),
            (Next::First, None, Some(outer))
                if scope.bracket == b'{' && self.family.has_braces() =>
            {
                Place::InBlock(outer)
            }
            (Next::First, None, Some(outer)) => Place::InList(outer),
            (Next::Item, Some(depth), _) if self.is_significant() => Place::UpTo(depth),
            (Next::Item, Some(depth), _) => Place::At(depth),
            _ => Place::Free,
        }
    }

    /// Takes in a line that is not blank, and tells whether it is in its place.
    pub(super) fn read(&mut self, line: &str) -> bool {
        let (text, depth, place) = (line.trim(), width(indent_of(line), TAB), self.place(line));
        let starts_inside = self.reader.open != Open::Nothing;
        let mut code = std::mem::take(&mut self.code);
        code.clear();
        self.reader.read_code(line, |piece| code.push_str(piece));
        let is_directive = self.family.is_directive(text);
        let is_code = !code.trim().is_empty() && !is_directive;
        if is_code {
            self.advance(code.trim(), depth, starts_inside);
        }
        self.code = code;
        match place {
            // Other comments stand wherever their authors like.
            _ if !is_code && !text.starts_with("///") => true,
            Place::InString | Place::Free => true,
            Place::At(expected) => depth == expected,
            Place::InBlock(outer) => {
                depth > outer && *self.step.get_or_insert(depth - outer) == depth - outer
            }
            Place::InList(outer) => depth > outer,
            Place::UpTo(most) => {
                depth <= most && self.step.is_none_or(|it| (most - depth) % it == 0)
            }
        }
    }

    fn advance(&mut self, code: &str, depth: usize, starts_inside: bool) {
        let (is_closer, is_label) = (code.starts_with(['}', ')', ']']), self.is_label(code));
        let is_plain = !starts_inside && !self.scope.is_free;
        let starts_item =
            is_plain && !is_closer && self.next != Next::Continuation && !self.continues(code);
        if is_label {
            self.scope.inner = None;
        } else if starts_item {
            self.scope.inner = Some(depth);
        }
        for byte in code.bytes() {
            if matches!(byte, b'{' | b'(' | b'[') {
                let inner = Scope { bracket: byte, is_free: true, ..Scope::default() };
                self.outer_scopes.push(std::mem::replace(&mut self.scope, inner));
            } else if matches!(byte, b'}' | b')' | b']') {
                self.scope = self.outer_scopes.pop().unwrap_or_default();
            }
        }
        let first_word = words(code).next().unwrap_or("");
        let is_anchored = starts_item || (is_plain && is_closer) || code.starts_with(['.', '{']);
        self.scope.has_statements |= code.ends_with(';');
        self.scope.has_commas |= code.ends_with(',');
        self.next = match code.as_bytes().last() {
            _ if self.reader.open != Open::Nothing => Next::Continuation,
            Some(b'{' | b'(' | b'[') => {
                let may_be_flat = matches!(first_word, "namespace" | "extern");
                self.scope.is_free = false;
                self.scope.outer = Some(depth).filter(|_| is_anchored && !may_be_flat);
                Next::First
            }
            Some(b':') if self.is_significant() && self.scope.inner.is_some() => Next::First,
            Some(b',') => {
                let declares = matches!(first_word, "var" | "let" | "const" | "case" | "where");
                let is_list = !declares && !self.scope.has_statements;
                if is_list && (starts_item || is_closer) { Next::Item } else { Next::Continuation }
            }
            Some(b':') if is_label && matches!(first_word, "case" | "default") => Next::Case(depth),
            _ if is_label || self.ends_item(code, first_word, is_anchored) => Next::Item,
            _ => Next::Continuation,
        };
    }

    fn ends_item(&self, code: &str, first_word: &str, is_anchored: bool) -> bool {
        let is_finished = super::shape::is_finished(code) || code.ends_with("++");
        let awaits_body = matches!(first_word, "if" | "else" | "for" | "while" | "do");
        match self.family {
            Family::Python => self.is_significant() && is_finished,
            _ if code.ends_with([';', '}']) => true,
            Family::Rust => code.starts_with("#[") && code.ends_with(']'),
            // These need no semicolons.
            Family::Go => is_finished,
            Family::JavaScript => {
                // Markup goes on from line to line with no operator.
                is_finished
                    && is_anchored
                    && !awaits_body
                    && !matches!(self.scope.bracket, b'(' | b'[')
            }
            _ => false,
        }
    }

    fn continues(&self, text: &str) -> bool {
        let joins = ["else", "where", "extends", "implements", "as", "catch", "throws"];
        !self.is_significant()
            && !self.family.is_comment(text)
            && (text.starts_with(['.', '?', ':', '+', '<', '>', '=', ',', '|'])
                || ["&&", "- ", "* "].iter().any(|operator| text.starts_with(operator))
                || (text.starts_with('{') && self.next != Next::First)
                || words(text).next().is_some_and(|word| joins.contains(&word)))
    }

    fn is_label(&self, text: &str) -> bool {
        self.family.has_braces()
            && !self.family.is_comment(text)
            && (text.ends_with(':')
                || text.starts_with("case ")
                || text.starts_with("default:")
                || self.family.is_directive(text)
                || (self.family == Family::C && is_c_marker(text)))
    }
}

/// A label with more on its line, or a macro that brackets some statements.
fn is_c_marker(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    match rest.strip_prefix(':') {
        Some(after) => rest != text && !after.starts_with(':') && !after.ends_with(','),
        None => rest.is_empty() && text.split('_').any(|part| matches!(part, "BEGIN" | "END")),
    }
}
