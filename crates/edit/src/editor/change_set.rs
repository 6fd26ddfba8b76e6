//! Changes as a value that can be applied, inverted, composed, rebased and used to move cursors.

use std::ops::Range;

use super::{Buffer, BufferMut, ChangeError, buffer::whole};
use crate::edit::{Change, Edit, minimal, spans, validate};

/// Sorted, disjoint changes to one version of a text. Offsets count UTF-8 bytes.
///
/// It holds what it removes and inserts, and nothing else of the text.
///
/// ```
/// use jig_edit::editor::{Bias, ChangeSet};
/// # use jig_edit::Change;
///
/// let mut text = String::from("let a = 1;");
/// let rename = ChangeSet::new(&text, [Change::new(4..5, "total")])?;
/// rename.apply(&mut text)?;
/// assert_eq!(text, "let total = 1;");
/// assert_eq!(rename.map(8, Bias::After), 12);
/// rename.invert().apply(&mut text)?;
/// assert_eq!(text, "let a = 1;");
/// # Ok::<(), jig_edit::editor::ChangeError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangeSet {
    pub(super) forward: Vec<Change>,
    /// For each of `forward`, the change to the new text that takes it back.
    pub(super) backward: Vec<Change>,
    pub(super) old_len: usize,
    pub(super) new_len: usize,
}

/// Where a cursor goes when text is inserted at it, or the text around it is replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bias {
    /// In front of the new text.
    Before,
    /// Behind the new text, as the cursor of whoever typed it.
    After,
}

impl ChangeSet {
    /// `changes` to `text`, less those that change nothing.
    ///
    /// # Errors
    /// If they are out of order or overlap, or one is not on character boundaries.
    pub fn new(
        text: &(impl Buffer + ?Sized),
        changes: impl IntoIterator<Item = Change>,
    ) -> Result<Self, ChangeError> {
        let changes = Vec::from_iter(changes);
        validate(&changes, |offset| text.text_in(offset..offset).is_some())?;
        let with_removed = |change: Change| {
            let removed = text.text_in(change.range.clone()).unwrap_or_default().into_owned();
            (change, removed)
        };
        Ok(Self::from_parts(text.byte_len(), changes.into_iter().map(with_removed)))
    }

    /// The smallest changes that turn `old` into `new`, as when a file is reloaded. Among repeated
    /// lines a comparison cannot tell which were typed, so prefer the changes as they were made.
    pub fn between(old: &(impl Buffer + ?Sized), new: &(impl Buffer + ?Sized)) -> Self {
        Self::from(&Edit::between(whole(old), whole(new)))
    }

    /// No change to `text`: the start for [composing](Self::compose) those that follow.
    pub fn empty(text: &(impl Buffer + ?Sized)) -> Self {
        Self::from_parts(text.byte_len(), [])
    }

    /// From valid changes, each with the text that it removes.
    pub(super) fn from_parts(
        old_len: usize,
        parts: impl IntoIterator<Item = (Change, String)>,
    ) -> Self {
        let (forward, removed): (Vec<_>, Vec<_>) =
            parts.into_iter().filter(|(change, removed)| change.text != *removed).unzip();
        let backward: Vec<_> =
            spans(&forward).zip(removed).map(|((_, range), text)| Change { range, text }).collect();
        let last = forward.last().zip(backward.last());
        let new_len = last.map_or(old_len, |(old, new)| new.range.end + (old_len - old.range.end));
        Self { forward, backward, old_len, new_len }
    }

    /// The changes, in bytes of the text before any of them.
    pub fn changes(&self) -> &[Change] {
        &self.forward
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.forward.is_empty()
    }

    /// Makes all of the changes, or none.
    ///
    /// # Errors
    /// [`ChangeError::OtherText`] if `text` is not the version that they were made for, as far as
    /// its length and the text to remove can tell.
    pub fn apply(&self, text: &mut (impl BufferMut + ?Sized)) -> Result<(), ChangeError> {
        self.require_fits(text)?;
        Ok(text.splice(&self.forward)?)
    }

    /// The changes that take these back.
    #[must_use]
    pub fn invert(&self) -> Self {
        let Self { forward, backward, old_len, new_len } = self.clone();
        Self { forward: backward, backward: forward, old_len: new_len, new_len: old_len }
    }

    /// Where a cursor at `offset` of the old text is in the new. One at either end of a replaced
    /// range stays at that end, and one past the end of the text comes back to it.
    pub fn map(&self, offset: usize, bias: Bias) -> usize {
        let offset = offset.min(self.old_len);
        let passed = self.forward.partition_point(|Change { range, .. }| {
            range.end <= offset && (range.start < offset || bias == Bias::After)
        });
        let Some((next, replacement)) = self.forward.get(passed).zip(self.backward.get(passed))
        else {
            return self.new_len - (self.old_len - offset);
        };
        match (next.range.start.checked_sub(offset), bias) {
            (Some(distance), _) => replacement.range.start - distance,
            (None, Bias::Before) => replacement.range.start,
            (None, Bias::After) => replacement.range.end,
        }
    }

    /// Where a selection goes. It does not grow to take in text inserted at either end.
    pub fn map_range(&self, range: Range<usize>) -> Range<usize> {
        let start = self.map(range.start, Bias::After);
        start..self.map(range.end, Bias::Before).max(start)
    }

    /// These changes, moved to apply after `other`, which was made to the same text.
    ///
    /// # Errors
    /// [`ChangeError::Conflict`] for the first of these that overlaps or touches one of `other`'s,
    /// and [`ChangeError::OtherText`] if the two were made for texts of different lengths.
    pub fn rebase(&self, other: &Self) -> Result<Self, ChangeError> {
        if self.old_len != other.old_len {
            return Err(ChangeError::OtherText);
        }
        let moved = self.forward.iter().zip(&self.backward).map(|(change, undo)| {
            if other.touching(&change.range).next().is_some() {
                return Err(ChangeError::Conflict { range: change.range.clone() });
            }
            Ok((
                Change::new(other.map_range(change.range.clone()), &change.text),
                undo.text.clone(),
            ))
        });
        Ok(Self::from_parts(other.new_len, moved.collect::<Result<Vec<_>, _>>()?))
    }

    /// The replaced ranges that overlap `range` or meet it at either end.
    pub(super) fn touching(&self, range: &Range<usize>) -> impl Iterator<Item = &Range<usize>> {
        let first = self.forward.partition_point(|change| change.range.end < range.start);
        let ranges = self.forward[first..].iter().map(|change| &change.range);
        ranges.take_while(|other| other.start <= range.end)
    }

    pub(super) fn require_fits(&self, text: &(impl Buffer + ?Sized)) -> Result<(), ChangeError> {
        let finds_its_text = |(change, undo): (&Change, &Change)| {
            text.text_in(change.range.clone()).is_some_and(|found| found == undo.text)
        };
        let fits = text.byte_len() == self.old_len
            && self.forward.iter().zip(&self.backward).all(finds_its_text);
        if fits { Ok(()) } else { Err(ChangeError::OtherText) }
    }
}

/// The smallest changes that have the edit's effect, however coarse its own are.
impl From<&Edit> for ChangeSet {
    fn from(edit: &Edit) -> Self {
        let (old, new) = (edit.old_text(), edit.new_text());
        let changes = edit.blocks().into_iter().flat_map(|block| {
            minimal(block.old_bytes.start, &old[block.old_bytes], &new[block.new_bytes])
        });
        let with_removed = |change: Change| {
            let removed = old[change.range.clone()].to_owned();
            (change, removed)
        };
        Self::from_parts(old.len(), changes.map(with_removed))
    }
}
