//! Patches made from patches: the reverse of one, two in a row, and one moved to other files.

use std::collections::BTreeMap;

use similar::TextMerge;

use super::{FileChange, Kind, Patch, Version, impossible};
use crate::Error;

impl Patch {
    /// The patch that takes this one back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let reverse =
            |FileChange { path, before, after }| FileChange { path, before: after, after: before };
        self.with_files(self.files.iter().cloned().map(reverse).collect())
    }

    /// This patch and then `next`, as one.
    ///
    /// Fails with [`Error::Conflict`] if `next` was not made from what this one leaves.
    pub fn then(&self, next: &Self) -> Result<Self, Error> {
        self.then_excusing(next, |_| false)
    }

    /// A file need not be the same where the two meet if `is_excused` holds of either text.
    pub(crate) fn then_excusing(
        &self,
        next: &Self,
        is_excused: impl Fn(&[u8]) -> bool,
    ) -> Result<Self, Error> {
        let meet = |first: &FileChange, second: &FileChange| {
            first.after == second.before
                || first.after().into_iter().chain(second.before()).any(&is_excused)
        };
        let mut files: BTreeMap<_, _> =
            self.files.iter().map(|change| (change.path(), change.clone())).collect();
        let mut paths = Vec::new();
        for change in next.files() {
            match files.get_mut(change.path()) {
                Some(first) if meet(first, change) => first.after.clone_from(&change.after),
                Some(_) => paths.push(change.path.clone()),
                None => drop(files.insert(change.path(), change.clone())),
            }
        }
        let files: Vec<_> = files.into_values().filter(|it| it.before != it.after).collect();
        paths.extend(impossible(&files).map(ToOwned::to_owned));
        if !paths.is_empty() {
            return Err(Error::Conflict { paths });
        }
        Ok(if self.is_empty() { next } else { self }.with_files(files))
    }

    pub(crate) fn with_files(&self, files: Vec<FileChange>) -> Self {
        Self::new(files, self.repository_prefix.clone())
    }
}

impl FileChange {
    /// The same change to a file that is now `current`. `None` if both changed the same lines.
    pub(crate) fn moved_to(&self, current: Option<Version>) -> Option<Self> {
        let after = match (&self.before, &self.after, &current) {
            (before, after, current) if current == before || current == after => after.clone(),
            (Some(before), Some(after), Some(current)) => Some(merge(before, after, current)?),
            _ => return None,
        };
        Some(Self { path: self.path.clone(), before: current, after })
    }
}

fn merge(base: &Version, ours: &Version, theirs: &Version) -> Option<Version> {
    let text = |version: &Version| {
        let is_text = version.kind != Kind::Link && !version.bytes.contains(&0);
        // One character for each byte, so that text in any encoding comes back as it was.
        is_text.then(|| version.bytes.iter().copied().map(char::from).collect::<String>())
    };
    let texts = (text(base)?, text(ours)?, text(theirs)?);
    let merged = TextMerge::from_lines(&*texts.0, &*texts.1, &*texts.2);
    (!merged.is_conflicted()).then(|| Version {
        kind: if ours.kind == base.kind { theirs.kind } else { ours.kind },
        bytes: merged.to_string().chars().map(|it| it as u8).collect(),
    })
}
