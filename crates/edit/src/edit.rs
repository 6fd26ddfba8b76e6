//! A change to one text, as a value.

mod blocks;
mod change;
mod narrow;
mod unified;

use std::ops::Range;

pub(crate) use self::blocks::Block;
pub use self::change::{Change, InvalidChange};
pub(crate) use self::change::{spans, splice, validate};
pub(crate) use self::narrow::minimal;
use self::narrow::narrowed;
use crate::view::quote;

const CONTEXT_LINES: usize = 2;

/// A text before and after some changes. Nothing has been written anywhere.
///
/// ```
/// use jig_edit::{Change, Edit};
///
/// let edit = Edit::new("retries = 1\n", [Change::new(10..11, "3")])?;
/// assert_eq!(edit.new_text(), "retries = 3\n");
/// assert!(edit.diff("wait.py").ends_with("@@ -1 +1 @@\n-retries = 1\n+retries = 3\n"));
/// # Ok::<(), jig_edit::InvalidChange>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    old: String,
    new: String,
    changes: Vec<Change>,
}

impl Edit {
    /// Makes `changes` to `old`. They are kept as given, less those that change nothing.
    ///
    /// # Errors
    /// If the changes are out of order or overlap, or one is not on character boundaries of `old`.
    pub fn new(
        old: impl Into<String>,
        changes: impl IntoIterator<Item = Change>,
    ) -> Result<Self, InvalidChange> {
        let (old, mut changes) = (old.into(), Vec::from_iter(changes));
        validate(&changes, |offset| old.is_char_boundary(offset))?;
        changes.retain(|change| old[change.range.clone()] != change.text);
        Ok(Self { new: splice(&old, &changes), old, changes })
    }

    /// The edit that turns `old` into `new`, with one change for each run of lines that differ,
    /// narrowed to the characters that do. For a new file, `old` is empty.
    pub fn between(old: impl Into<String>, new: impl Into<String>) -> Self {
        let (old, new) = (old.into(), new.into());
        let blocks = blocks::find(&old, &new, [(0..old.len(), 0..new.len())]);
        let changes = (blocks.into_iter())
            .map(|block| {
                narrowed(block.old_bytes.start, &old[block.old_bytes], &new[block.new_bytes])
            })
            .collect();
        Self { old, new, changes }
    }

    /// The text before the edit.
    pub fn old_text(&self) -> &str {
        &self.old
    }

    /// The text after the edit.
    pub fn new_text(&self) -> &str {
        &self.new
    }

    /// The text after the edit, without copying it.
    pub fn into_new_text(self) -> String {
        self.new
    }

    /// The changes, sorted and disjoint, in bytes of the old text.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The changed lines of the new text with a little context, as `12|text`.
    ///
    /// It is meant for a prompt, so very long lines and very long changes are cut, visibly.
    pub fn excerpt(&self) -> String {
        let mut shown_to = 0;
        let shown = self.blocks().into_iter().flat_map(|Block { new_lines, .. }| {
            let from = new_lines.start.saturating_sub(CONTEXT_LINES).max(shown_to);
            shown_to = new_lines.end + CONTEXT_LINES;
            from + 1..=shown_to
        });
        let view = quote(&self.new, shown);
        if view.is_empty() { view } else { view + "\n" }
    }

    /// A unified diff of the file at `path`, which `git apply` takes. Empty if nothing changed.
    pub fn diff(&self, path: &str) -> String {
        self.diff_as(Some(path), Some(path))
    }

    /// The diff of a file that is created (no `from`), deleted (no `to`) or renamed as well.
    pub(crate) fn diff_as(&self, from: Option<&str>, to: Option<&str>) -> String {
        unified::diff(self, from, to)
    }

    /// The same edit to a text that starts with `old_head`, which becomes `new_head`.
    #[cfg(feature = "files")]
    pub(crate) fn behind(&self, old_head: &str, new_head: &str) -> Self {
        let head = (old_head != new_head).then(|| Change::new(0..old_head.len(), new_head));
        let shifted = self.changes.iter().map(|Change { range, text }| {
            Change::new(range.start + old_head.len()..range.end + old_head.len(), text)
        });
        let (old, new) = ([old_head, &self.old].concat(), [new_head, &self.new].concat());
        Self { old, new, changes: head.into_iter().chain(shifted).collect() }
    }

    /// The runs of whole lines that differ. Only the lines that the changes touch are compared.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        blocks::find(&self.old, &self.new, self.spans())
    }

    /// The bytes of each change in the old text and in the new.
    pub(crate) fn spans(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        spans(&self.changes)
    }
}
