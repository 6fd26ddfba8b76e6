//! Hunks that have lost all their indentation.

use std::collections::HashSet;

use super::{Fit, Item};
use crate::family::Family;
use crate::row::Tag;
use crate::text::{closes, indent_of, is_blank, opens_block, words};
use crate::write::review::Site;

impl Fit<'_, '_> {
    pub(super) fn is_flat(&self) -> bool {
        self.items.iter().all(|item| item.quoted.is_empty())
    }

    /// Whether the hunk is flat although its lines cannot all be at one depth.
    pub(super) fn is_flattened(&self) -> bool {
        let family = self.source.family;
        let opens = |item: &Item<'_>| {
            !item.is_inside
                && !family.is_comment(item.text)
                && opens_block(family.code_of(item.text))
        };
        let mut added = self.items.iter().filter(|item| item.tag == Tag::Add);
        self.is_flat() && (self.has_several_depths() || (family.is_code() && added.any(opens)))
    }

    pub(super) fn has_several_depths(&self) -> bool {
        let mut depths = self.items.iter().filter_map(|item| item.actual);
        let first = depths.next();
        depths.any(|depth| Some(depth) != first)
    }

    /// The indentation that brackets give to each added line.
    pub(super) fn nested(&self) -> Option<Vec<String>> {
        let added = self.steps.iter().filter(|step| step.tag == Tag::Add);
        let added: Vec<String> = added.filter_map(|step| step.quoted).map(str::to_owned).collect();
        let lines = Site::new(self.source, self.steps).nested(&added, self.style)?;
        Some(
            lines
                .iter()
                .filter(|line| !is_blank(line))
                .map(|line| indent_of(line).to_owned())
                .collect(),
        )
    }

    /// If each added line is a new version of one removed line, the indentation of those.
    pub(super) fn paired(&self) -> Option<Vec<String>> {
        let mut indents = Vec::with_capacity(self.items.len());
        for run in self.items.chunk_by(|a, b| (a.tag == Tag::Keep) == (b.tag == Tag::Keep)) {
            let (old, added) = run.split_at(run.iter().take_while(|it| it.tag != Tag::Add).count());
            let is_paired = old.len() == added.len()
                && old
                    .iter()
                    .zip(added)
                    .all(|(old, new)| new.tag == Tag::Add && is_version(old.text, new.text));
            (added.is_empty() || is_paired).then_some(())?;
            let depths = old.iter().chain(&old[..added.len()]).filter_map(|item| item.actual);
            indents.extend(depths.map(str::to_owned));
        }
        Some(indents)
    }

    /// Whether Python statements are inserted where a block ends, and so might be in it or after it.
    pub(super) fn inserts_between_depths(&self) -> bool {
        let was_moved = |item: &Item<'_>| item.actual.is_some_and(|actual| !actual.is_empty());
        let runs: Vec<&[Item<'_>]> = self.items.chunk_by(|a, b| a.tag == b.tag).collect();
        let is_open = |runs: &[&[Item<'_>]]| {
            let [[.., above], [new, ..], [below, ..]] = runs else { return false };
            [above.tag, new.tag, below.tag] == [Tag::Keep, Tag::Add, Tag::Keep]
                && above.actual.map(str::len) > below.actual.map(str::len)
        };
        self.source.family == Family::Python
            && self.items.iter().skip(1).any(was_moved)
            && runs.windows(3).any(is_open)
    }
}

fn is_version(old: &str, new: &str) -> bool {
    let shape =
        |line: &str| (opens_block(line), closes(line), line.trim_end().ends_with(['(', '[']));
    let known: HashSet<&str> = words(old).collect();
    let shared = words(new).filter(|word| known.contains(word)).count();
    shape(old) == shape(new) && shared > 0 && 2 * shared >= known.len()
}
