//! Syntax errors. A grammar both accepts what a compiler refuses and refuses what it accepts, so
//! its word is combined with that of small lexers, which understand less and are right more often.

mod brackets;
mod delimiters;
pub(crate) mod make;
pub(crate) mod python;
pub(crate) mod toml;

use std::ops::Range;

pub(crate) use delimiters::{Lexicon, Quote};

use crate::text::line_near;
use crate::walk::enter;
use crate::{Language, Node, Role, Tree};

/// A text with more errors than this is not in the language at all, and the rest go unlisted.
const MOST_ERRORS: usize = 10_000;

/// A place where the text is not valid in its language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// The text at fault. It is empty where something is missing, and long where the parser was lost.
    pub bytes: Range<usize>,
    /// How it was found.
    pub kind: SyntaxErrorKind,
    /// What is wrong, without the position.
    pub message: String,
}

/// How a [`SyntaxError`] was found, the most reliable way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SyntaxErrorKind {
    /// A bracket, quote, comment or `#if` has no partner.
    Delimiter,
    /// Lines do not fit together: Python's indentation, a Makefile's tabs, a repeated TOML key.
    Layout,
    /// Only an old version of the language allows it, such as Python 2's `print x`.
    Obsolete,
    /// The grammar refuses the text.
    Grammar,
    /// The grammar refuses the text, but it is known to refuse valid text like this: a C macro,
    /// newer syntax or a template.
    Doubtful,
}

/// How a language's errors are found.
pub(crate) struct Checks {
    /// Finds unpaired delimiters in a text that the grammar refuses.
    pub(crate) lexicon: Option<&'static Lexicon>,
    /// Text after which the grammar may overlook an unpaired delimiter.
    pub(crate) careless_after: Option<&'static str>,
    /// Finds errors that the grammar lets through.
    pub(crate) layout: Option<fn(&str, &mut Findings)>,
    /// Text that the grammar misreads. An error on a line that holds it is doubtful.
    pub(crate) misreads: &'static [&'static str],
    /// Whether the whole text is of a sort that the grammar misreads.
    pub(crate) misreads_text: fn(&str) -> bool,
    /// Whether one error is doubtful for any other reason.
    pub(crate) doubts: fn(Node<'_>) -> bool,
}

impl Checks {
    pub(crate) const GRAMMAR: Self = Self {
        lexicon: None,
        careless_after: None,
        layout: None,
        misreads: &[],
        misreads_text: |_| false,
        doubts: |_| false,
    };
}

/// Errors whose lines are not yet counted.
#[derive(Default)]
pub(crate) struct Findings(Vec<SyntaxError>);

impl Findings {
    fn add(&mut self, kind: SyntaxErrorKind, bytes: Range<usize>, message: impl Into<String>) {
        if self.0.len() < MOST_ERRORS {
            self.0.push(SyntaxError { line: 0, bytes, kind, message: message.into() });
        }
    }

    /// The errors in text order, given that their offsets count from `base`.
    fn located(mut self, text: &str, base: usize) -> Vec<SyntaxError> {
        self.0.sort_by_key(|error| (error.bytes.start, error.kind));
        let (mut counted, mut line) = (0, 1);
        for error in &mut self.0 {
            let on_boundary = |at: usize| text.floor_char_boundary(base + at);
            error.bytes = on_boundary(error.bytes.start)..on_boundary(error.bytes.end);
            line +=
                memchr::memchr_iter(b'\n', &text.as_bytes()[counted..error.bytes.start]).count();
            (counted, error.line) = (error.bytes.start, line);
        }
        self.0
    }
}

impl Language {
    /// The errors of `text` whose kinds come before [`Grammar`](SyntaxErrorKind::Grammar), found
    /// without parsing and in linear time.
    pub(crate) fn scan(&self, text: &str) -> Vec<SyntaxError> {
        self.lexical_findings(text).located(text, 0)
    }

    /// Whether `text` has a construct that the grammar is known to refuse even where it is valid.
    pub(crate) fn may_misread(&self, text: &str) -> bool {
        self.quirks.checks.misreads.iter().any(|marker| text.contains(marker))
    }

    fn lexical_findings(&self, text: &str) -> Findings {
        let (checks, mut findings) = (&self.quirks.checks, Findings::default());
        if let Some(lexicon) = checks.lexicon {
            lexicon.check(text, &mut findings);
        }
        if let Some(layout) = checks.layout {
            layout(text, &mut findings);
        }
        findings
    }
}

impl Tree<'_> {
    /// Whether the grammar refused some of the text, so that other answers may be incomplete.
    pub fn is_partial(&self) -> bool {
        self.inner.root_node().has_error()
    }

    /// The syntax errors in text order. One fault often shows as several.
    pub fn errors(&self) -> Vec<SyntaxError> {
        self.errors_around(0..self.text.len())
    }

    /// The errors that a change within `bytes` can have caused, and perhaps others. It does not
    /// read the rest of a text that the grammar accepts.
    pub(crate) fn errors_around(&self, bytes: Range<usize>) -> Vec<SyntaxError> {
        if self.is_partial() {
            let mut findings = self.language.lexical_findings(self.text);
            self.add_grammar_errors(&mut findings);
            return findings.located(self.text, 0);
        }
        let checks = &self.language.quirks.checks;
        if checks.layout.is_none() && checks.careless_after.is_none() {
            return Vec::new();
        }
        let window =
            if self.language.is_code { self.statements_around(bytes) } else { 0..self.text.len() };
        let text = self.slice(window.clone());
        if checks.careless_after.is_some_and(|marker| !text.contains(marker)) {
            return Vec::new();
        }
        self.language.lexical_findings(text).located(self.text, window.start)
    }

    /// `bytes`, widened to whole top-level statements and by one more on each side.
    fn statements_around(&self, bytes: Range<usize>) -> Range<usize> {
        let (root, text) = (self.root(), self.text);
        let statement_at = |offset: usize| {
            let mut cursor = self.inner.walk();
            enter(&mut cursor, offset).then(|| cursor.node())
        };
        let is_boundary = |node: &tree_sitter::Node<'_>| {
            let before = self.slice(0..node.start_byte());
            root.wrap(*node).role() != Role::Comment
                && !node.is_extra()
                && before.ends_with('\n')
                && !before.trim_end().ends_with('\\')
        };
        let boundary = |offset, step: fn(&_) -> _| {
            std::iter::successors(statement_at(offset), step).skip(1).filter(is_boundary).nth(1)
        };
        let start = boundary(bytes.start, tree_sitter::Node::prev_sibling);
        let end = boundary(bytes.end, tree_sitter::Node::next_sibling);
        start.map_or(0, |node| node.start_byte())..end.map_or(text.len(), |node| node.start_byte())
    }

    /// Visits only the nodes that have an error inside them.
    fn add_grammar_errors(&self, findings: &mut Findings) {
        let checks = &self.language.quirks.checks;
        let misreads_all = (checks.misreads_text)(self.text);
        let (root, mut cursor) = (self.root(), self.inner.walk());
        let mut pending = vec![root.inner];
        while let Some(node) = pending.pop().filter(|_| findings.0.len() < MOST_ERRORS) {
            let waiting = pending.len();
            pending.extend(node.children(&mut cursor).filter(|child| child.has_error()));
            let (bytes, message) = if node.is_missing() {
                let (kind, quote) = (node.kind(), if node.is_named() { "" } else { "`" });
                (node.byte_range(), format!("missing {quote}{}{quote}", kind.replace('_', " ")))
            } else if node.is_error() || pending.len() == waiting {
                // A missing token that is hidden shows only in its parent.
                (node.byte_range(), "invalid syntax".to_owned())
            } else {
                continue;
            };
            let is_doubtful =
                misreads_all || self.is_misread(&bytes) || (checks.doubts)(root.wrap(node));
            findings.add(
                if is_doubtful { SyntaxErrorKind::Doubtful } else { SyntaxErrorKind::Grammar },
                bytes,
                message,
            );
        }
    }

    /// Whether an error starts or ends on a line that the grammar may misread.
    fn is_misread(&self, bytes: &Range<usize>) -> bool {
        [bytes.start, bytes.end]
            .iter()
            .any(|&at| self.language.may_misread(line_near(self.text, at)))
    }
}
