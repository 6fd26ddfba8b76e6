//! An edit that waits for the user, who may go on typing.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Bias, Buffer, BufferMut, ChangeError, ChangeSet};
use crate::edit::{Edit, minimal};

/// An edit as suggestions to accept or reject one by one. A suggestion keeps its index throughout.
///
/// ```
/// use jig_edit::Edit;
/// use jig_edit::editor::{ChangeSet, Proposal};
/// # use jig_edit::Change;
///
/// let mut text = String::from("a = 1\nb = 1\nc = 1\n");
/// let mut proposal = Proposal::new(&Edit::between(&text, "a = 2\nb = 1\nc = 2\n"));
///
/// let typed = ChangeSet::new(&text, [Change::new(0..0, "# Fees\n")])?;
/// typed.apply(&mut text)?;
/// proposal.rebase(&typed, &text)?;
///
/// proposal.accept(1, &mut text)?;
/// assert_eq!(text, "# Fees\na = 1\nb = 1\nc = 2\n");
/// # Ok::<(), jig_edit::editor::ChangeError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    suggestions: Vec<Suggestion>,
    text_len: usize,
}

/// One run of whole lines to replace: what a diff view shows as a hunk.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestion {
    /// Where it is in the text now, in bytes. Empty while it is an insertion yet to be made.
    pub range: Range<usize>,
    /// The lines as they were when it was proposed.
    pub old_text: String,
    /// The lines that it would put there.
    pub new_text: String,
    /// What has become of it.
    pub status: Status,
    /// Whether `range` holds just its own lines, old or new, and nobody has touched them.
    is_intact: bool,
}

/// What has become of a [`Suggestion`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It can be accepted or rejected.
    Open,
    /// Its lines have been changed since, so it can only be rejected.
    Conflicted,
    /// It has been made, and can be [reverted](Proposal::revert).
    Accepted,
    /// It has been dropped.
    Rejected,
}

impl Proposal {
    /// The suggestions for a text that reads as the edit's old one.
    pub fn new(edit: &Edit) -> Self {
        let suggestions = edit.blocks().into_iter().map(|block| Suggestion {
            old_text: edit.old_text()[block.old_bytes.clone()].to_owned(),
            new_text: edit.new_text()[block.new_bytes].to_owned(),
            range: block.old_bytes,
            status: Status::Open,
            is_intact: true,
        });
        Self { suggestions: suggestions.collect(), text_len: edit.old_text().len() }
    }

    /// All of them, from the top of the text down.
    pub fn suggestions(&self) -> &[Suggestion] {
        &self.suggestions
    }

    /// Follows changes that were made by any other means than accepting, and led to `text`.
    ///
    /// A suggestion whose lines they altered becomes [`Status::Conflicted`], as does an insertion
    /// at a place that they touch. Returns the indices of those that just did.
    ///
    /// # Errors
    /// [`ChangeError::OtherText`] if some changes were not reported, or `text` is not the result.
    pub fn rebase(
        &mut self,
        typed: &ChangeSet,
        text: &(impl Buffer + ?Sized),
    ) -> Result<Vec<usize>, ChangeError> {
        if typed.old_len != self.text_len || typed.new_len != text.byte_len() {
            return Err(ChangeError::OtherText);
        }
        let mut conflicts = Vec::new();
        for (index, suggestion) in self.suggestions.iter_mut().enumerate() {
            suggestion.is_intact = suggestion.is_intact && suggestion.survives(typed, text);
            if suggestion.status == Status::Open && !suggestion.is_intact {
                suggestion.status = Status::Conflicted;
                conflicts.push(index);
            }
            suggestion.follow(typed);
        }
        self.text_len = typed.new_len;
        Ok(conflicts)
    }

    /// Makes one suggestion, and returns the smallest changes that did it: to move cursors with, to
    /// repeat on another copy of the text, or to invert for the undo stack.
    ///
    /// # Errors
    /// If it is not open, or `text` has changes that were not [reported](Self::rebase).
    pub fn accept(
        &mut self,
        index: usize,
        text: &mut (impl BufferMut + ?Sized),
    ) -> Result<ChangeSet, ChangeError> {
        self.require_undecided(index)?;
        self.make(&[index], text)
    }

    /// Makes every suggestion that is still undecided, as [`accept`](Self::accept) does one.
    ///
    /// # Errors
    /// As `accept`. While one is conflicted none is made, since the rest may depend on it.
    pub fn accept_all(
        &mut self,
        text: &mut (impl BufferMut + ?Sized),
    ) -> Result<ChangeSet, ChangeError> {
        self.make(&self.undecided(), text)
    }

    /// Drops a suggestion.
    ///
    /// # Errors
    /// If it has been accepted or rejected already.
    pub fn reject(&mut self, index: usize) -> Result<(), ChangeError> {
        self.require_undecided(index)?;
        self.suggestions[index].status = Status::Rejected;
        Ok(())
    }

    /// Takes back an accepted suggestion, whatever has been typed on other lines since, and opens
    /// it again. Returns the changes that did it, as [`accept`](Self::accept) does.
    ///
    /// # Errors
    /// [`ChangeError::NotAccepted`], [`ChangeError::Conflict`] if its lines have been changed since,
    /// or [`ChangeError::OtherText`] if `text` has changes that were not [reported](Self::rebase).
    pub fn revert(
        &mut self,
        index: usize,
        text: &mut (impl BufferMut + ?Sized),
    ) -> Result<ChangeSet, ChangeError> {
        match self.suggestions.get(index) {
            Some(Suggestion { status: Status::Accepted, .. }) => self.make(&[index], text),
            _ => Err(ChangeError::NotAccepted { index }),
        }
    }

    /// The changes that [`accept_all`](Self::accept_all) would make to `text`, without making them.
    ///
    /// # Errors
    /// As `accept_all`.
    pub fn changes(&self, text: &(impl Buffer + ?Sized)) -> Result<ChangeSet, ChangeError> {
        self.changes_of(&self.undecided(), text)
    }

    /// The changes that accepting these suggestions would make to `text`, without making them: to
    /// show, to convert [to LSP edits](ChangeSet::to_lsp), or to put before the gates.
    ///
    /// # Errors
    /// As [`accept`](Self::accept).
    pub fn changes_for(
        &self,
        indices: impl IntoIterator<Item = usize>,
        text: &(impl Buffer + ?Sized),
    ) -> Result<ChangeSet, ChangeError> {
        let chosen = Vec::from_iter(BTreeSet::from_iter(indices));
        chosen.iter().try_for_each(|&index| self.require_undecided(index))?;
        self.changes_of(&chosen, text)
    }

    fn undecided(&self) -> Vec<usize> {
        (0..self.suggestions.len()).filter(|&index| self.require_undecided(index).is_ok()).collect()
    }

    fn require_undecided(&self, index: usize) -> Result<(), ChangeError> {
        match self.suggestions.get(index).map(|suggestion| suggestion.status) {
            Some(Status::Open | Status::Conflicted) => Ok(()),
            _ => Err(ChangeError::NotOpen { index }),
        }
    }

    /// The changes that accept the chosen open suggestions, or revert the chosen accepted ones.
    fn changes_of(
        &self,
        chosen: &[usize],
        text: &(impl Buffer + ?Sized),
    ) -> Result<ChangeSet, ChangeError> {
        if text.byte_len() != self.text_len {
            return Err(ChangeError::OtherText);
        }
        let mut changes = Vec::new();
        for suggestion in chosen.iter().map(|&index| &self.suggestions[index]) {
            let (range, (now, next)) = (suggestion.range.clone(), suggestion.now_and_next());
            if !suggestion.is_intact {
                return Err(ChangeError::Conflict { range });
            } else if text.text_in(range.clone()).as_deref() != Some(now) {
                return Err(ChangeError::OtherText);
            }
            changes.extend(minimal(range.start, now, next));
        }
        ChangeSet::new(text, changes)
    }

    /// Makes [those changes](Self::changes_of). `chosen` ascends.
    fn make(
        &mut self,
        chosen: &[usize],
        text: &mut (impl BufferMut + ?Sized),
    ) -> Result<ChangeSet, ChangeError> {
        let changes = self.changes_of(chosen, text)?;
        changes.apply(text)?;
        // Suggestions may have come to adjoin, and then only their order says which one moves.
        let (mut added, mut removed) = (0, 0);
        for (index, suggestion) in self.suggestions.iter_mut().enumerate() {
            if !suggestion.is_intact {
                suggestion.follow(&changes);
                continue;
            }
            let (start, mut length) =
                (suggestion.range.start + added - removed, suggestion.range.len());
            if chosen.binary_search(&index).is_ok() {
                removed += length;
                length = suggestion.now_and_next().1.len();
                added += length;
                let was_open = suggestion.status == Status::Open;
                suggestion.status = if was_open { Status::Accepted } else { Status::Open };
            }
            suggestion.range = start..start + length;
        }
        self.text_len = changes.new_len;
        Ok(changes)
    }
}

impl Suggestion {
    /// What its range holds, and what accepting or reverting it would put there.
    fn now_and_next(&self) -> (&str, &str) {
        match self.status {
            Status::Accepted => (&self.new_text, &self.old_text),
            _ => (&self.old_text, &self.new_text),
        }
    }

    /// Whether its lines are the same whole lines after `typed`, which led to `text`.
    fn survives(&self, typed: &ChangeSet, text: &(impl Buffer + ?Sized)) -> bool {
        let Range { start, end } = self.range;
        let ends_a_line = |lines: &str| lines.is_empty() || lines.ends_with('\n');
        let is_closed = ends_a_line(&self.old_text) && ends_a_line(&self.new_text);
        let starts_a_line =
            |at: usize| at == 0 || text.text_in(at - 1..at).as_deref() == Some("\n");
        typed.touching(&self.range).all(|change| {
            let is_above = change.end == start && starts_a_line(typed.map(start, Bias::After));
            let is_below = change.start == end && is_closed;
            start < end && (is_above || is_below)
        })
    }

    fn follow(&mut self, changes: &ChangeSet) {
        let Range { start, end } = self.range;
        self.range = match self.status {
            // It takes in whatever replaced its lines, so that there is something to point at.
            Status::Conflicted => changes.map(start, Bias::Before)..changes.map(end, Bias::After),
            _ => changes.map_range(start..end),
        };
    }
}
