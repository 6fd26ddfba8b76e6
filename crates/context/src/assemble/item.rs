//! What is offered to an assembly.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::document::Document;

/// How often content changes. The text is in this order, so that a provider's cache of its start
/// lasts as long as it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// The same for every task, such as a project's instructions.
    Stable,
    /// The same throughout one task.
    Task,
    /// Different at each step, such as a check's output.
    Volatile,
}

/// What may happen to an item when room is short.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// It is delivered whole, or the assembly fails.
    Exact,
    /// Some of its lines may do. Unless it is [required](Item::required), so may none.
    Windowable,
    /// It is delivered whole or not at all.
    Droppable,
}

/// A text, or lines of a file, that asks for room in a prompt.
///
/// Unless told otherwise it is droppable, of priority 0, and in the task layer. Cloning shares the
/// text, which is the cheap way to offer several ranges of one file.
#[derive(Debug, Clone)]
#[must_use]
pub struct Item {
    /// A file's path, or a text's heading.
    pub(super) label: String,
    pub(super) origin: Origin,
    pub(super) document: Arc<Document>,
    /// As the caller gave them: lines of the file, counted from 1.
    wanted: RangeInclusive<usize>,
    focus: Option<usize>,
    /// The largest window that it may have, however much room there is.
    pub(super) most_lines: usize,
    pub(super) layer: Layer,
    pub(super) priority: i32,
    pub(super) fit: Fit,
    pub(super) is_required: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Text,
    WholeFile,
    /// A read of a file that left out this many lines at its start, and perhaps more at its end.
    PartOfFile(usize),
}

impl Item {
    /// Any text, under a heading. A window on it keeps its start and its end.
    pub fn text(heading: impl Into<String>, text: &str) -> Self {
        Self::new(heading.into(), Origin::Text, Document::new("", text))
    }

    /// A file, given its whole text. A window on it also shows the lines that start the definitions
    /// around it.
    pub fn file(path: impl Into<String>, text: &str) -> Self {
        // `./a.py` and `a.py` are one file, whose lines must not come twice.
        let path = path.into().trim_start_matches("./").to_owned();
        let document = Document::new(&path, text);
        Self::of_document(path, document)
    }

    /// Part of a file: `text` starts at `first_line`, counted from 1.
    pub fn excerpt(path: impl Into<String>, first_line: usize, text: &str) -> Self {
        let skipped = first_line.clamp(1, usize::MAX / 2) - 1;
        Self { origin: Origin::PartOfFile(skipped), ..Self::file(path, text) }
    }

    pub(crate) fn of_document(path: String, document: Document) -> Self {
        Self::new(path, Origin::WholeFile, document)
    }

    fn new(label: String, origin: Origin, document: Document) -> Self {
        Self {
            label,
            origin,
            document: Arc::new(document),
            wanted: 1..=usize::MAX,
            focus: None,
            most_lines: usize::MAX,
            layer: Layer::Task,
            priority: 0,
            fit: Fit::Droppable,
            is_required: false,
        }
    }

    /// Offers only these lines, counted from 1. Any that the text does not have are ignored.
    pub fn lines(self, lines: RangeInclusive<usize>) -> Self {
        Self { wanted: lines, ..self }
    }

    /// Makes it windowable, centred on this line or on the definition that holds it.
    pub fn focus(self, line: usize) -> Self {
        Self { focus: Some(line), fit: Fit::Windowable, ..self }
    }

    /// Makes it windowable, centred on the definition of `name`, or failing that its first mention.
    pub fn focus_on(self, name: &str) -> Self {
        let symbols = &self.document.sketch().symbols;
        let defined = symbols.iter().find(|symbol| symbol.is_named(name)).map(|it| it.header);
        let mentioned =
            || (0..self.document.len()).find(|&at| self.document.line(at).contains(name));
        let focus = defined.or_else(mentioned).map(|line| self.number_of(line));
        Self { focus, fit: Fit::Windowable, ..self }
    }

    /// Sets where in the text it goes.
    pub fn layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// Higher priorities get room first; equals, in the order in which they were offered.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Sets what may happen to it when room is short.
    pub fn fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// Makes the assembly fail rather than leave it out. Of a windowable item, one line is enough.
    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// Asks for only as many of the first lines as `room` can pay for, and takes their price from it.
    pub(crate) fn at_most(self, room: &mut usize, count: impl Fn(&str) -> usize) -> Self {
        let is_paid = |&line: &usize| {
            let left = room.checked_sub(count(self.document.lines(line..line + 1)));
            left.map(|left| *room = left).is_some()
        };
        let most_lines = (0..self.document.len()).take_while(is_paid).count();
        Self { most_lines, ..self }
    }

    /// Takes in the blank lines that follow, so that it joins up with a neighbour.
    pub(crate) fn with_blanks_after(self) -> Self {
        let range = self.range();
        let after = range.end..self.document.len();
        let blanks = after.take_while(|&line| self.document.is_blank(line)).take(2).count();
        self.lines(range.start + 1..=range.end + blanks)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.document.lines(self.range()).len()
    }

    pub(super) fn path(&self) -> Option<&str> {
        (self.origin != Origin::Text).then_some(&self.label)
    }

    /// The number in the file, from 1, of a line of the document.
    pub(super) fn number_of(&self, line: usize) -> usize {
        match self.origin {
            Origin::PartOfFile(skipped) => skipped + line + 1,
            Origin::Text | Origin::WholeFile => line + 1,
        }
    }

    /// The lines of the document that are offered.
    pub(super) fn range(&self) -> Range<usize> {
        let first = self.number_of(0);
        let end = self.wanted.end().saturating_sub(first - 1).min(self.document.len());
        self.wanted.start().saturating_sub(first).min(end)..end
    }

    /// The line of the document to centre on.
    pub(super) fn centre(&self) -> Option<usize> {
        let range = self.range();
        let line = self.focus?.saturating_sub(self.number_of(0));
        Some(line.min(range.end.saturating_sub(1)).max(range.start))
    }
}
