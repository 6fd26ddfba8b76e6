//! What one conversation has been shown.
//!
//! Nothing may be refused for want of an entry here: a resumed conversation starts with none.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use jig_edit::Edit;

#[derive(Default)]
pub(super) struct Seen {
    files: BTreeMap<String, File>,
}

struct File {
    /// The text that the model takes the file to have.
    believed: Arc<str>,
    /// The text when the file was last shown, and the lines of it that ever were.
    latest: Arc<str>,
    lines: BTreeSet<usize>,
}

impl Seen {
    /// Notes that `lines` of a file were shown. If it has changed, the model is up to date only
    /// once it has seen the changes: a look at another part does not tell it of them.
    pub(super) fn show(&mut self, path: &str, text: &str, lines: impl IntoIterator<Item = usize>) {
        let file = self.files.entry(path.to_owned()).or_insert_with(|| {
            let text = Arc::from(text);
            File { believed: Arc::clone(&text), latest: text, lines: BTreeSet::new() }
        });
        if *file.latest != *text {
            (file.lines, file.latest) = (carried(file, text), text.into());
        }
        let lines: BTreeSet<usize> = lines.into_iter().collect();
        if *file.believed != *text && changed_lines(&file.believed, text).is_subset(&lines) {
            file.believed = Arc::clone(&file.latest);
        }
        file.lines.extend(lines);
    }

    /// Notes that the model wrote `text`, or has been told how the file came to hold it.
    pub(super) fn tell(&mut self, path: &str, text: &str, lines: impl IntoIterator<Item = usize>) {
        self.show(path, text, lines);
        if let Some(file) = self.files.get_mut(path) {
            file.believed = Arc::clone(&file.latest);
        }
    }

    pub(super) fn forget(&mut self, path: &str) {
        self.files.remove(path);
    }

    pub(super) fn believed(&self, path: &str) -> Option<Arc<str>> {
        self.files.get(path).map(|file| Arc::clone(&file.believed))
    }

    pub(super) fn lines(
        &self,
        read: impl Fn(&str) -> Option<String>,
    ) -> BTreeMap<String, Vec<RangeInclusive<usize>>> {
        let of_file = |(path, file): (&String, &File)| {
            let lines = Vec::from_iter(carried(file, &read(path)?));
            let runs = lines.chunk_by(|line, next| line + 1 == *next);
            let ranges: Vec<_> =
                runs.filter_map(|run| Some(*run.first()?..=*run.last()?)).collect();
            (!ranges.is_empty()).then(|| (path.clone(), ranges))
        };
        self.files.iter().filter_map(of_file).collect()
    }
}

/// The numbers in `now` of the shown lines that are still there.
fn carried(file: &File, now: &str) -> BTreeSet<usize> {
    if *file.latest == *now {
        return file.lines.clone();
    }
    let kept = kept_lines(&file.latest, now).into_iter();
    kept.filter(|(was, _)| file.lines.contains(was)).map(|(_, is)| is).collect()
}

/// The lines of `now` that are new, or that stand where lines were only removed.
fn changed_lines(before: &str, now: &str) -> BTreeSet<usize> {
    let total = now.lines().count();
    let end = (before.lines().count() + 1, total + 1);
    let (mut changed, mut expected) = (BTreeSet::new(), (1, 1));
    for (was, is) in kept_lines(before, now).into_iter().chain([end]) {
        changed.extend(expected.1..is);
        changed.extend((is == expected.1 && was > expected.0).then_some(is.min(total)));
        expected = (was + 1, is + 1);
    }
    changed
}

/// The old and new number of each line that is the same in both texts.
fn kept_lines(before: &str, now: &str) -> Vec<(usize, usize)> {
    let edit = Edit::between(before, now);
    let starts = |text: &'_ str| -> Vec<usize> {
        let lengths = text.split_inclusive('\n').map(str::len);
        lengths.scan(0, |at, length| Some(std::mem::replace(at, *at + length))).collect()
    };
    let (new_starts, new_lines) = (starts(now), Vec::from_iter(now.lines()));
    let mut changes = edit.changes().iter().peekable();
    let (mut added, mut removed, mut kept) = (0, 0, Vec::new());
    for ((line, start), was) in before.lines().zip(starts(before)).zip(1..) {
        while let Some(change) = changes.next_if(|change| change.range.end <= start) {
            (added, removed) = (added + change.text.len(), removed + change.range.len());
        }
        let is_intact = changes.peek().is_none_or(|next| next.range.start >= start + line.len());
        if let Ok(at) = new_starts.binary_search(&(start + added - removed))
            && is_intact
            && new_lines.get(at) == Some(&line)
        {
            kept.push((was, at + 1));
        }
    }
    kept
}
