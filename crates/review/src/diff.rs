//! One file's change: both texts, and the hunks that comments can be anchored to.

use std::fmt::Write;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::text::words;

/// The largest file that is reviewed.
pub(crate) const MOST_FILE_BYTES: usize = 1_000_000;

/// Why a changed file, or part of one, was not reviewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Omission {
    /// The rules ignore it.
    Ignored,
    /// It is binary, a symlink or a submodule.
    NotText,
    /// Files of its name usually hold secrets.
    Secret,
    /// It is over 1 MB, or the forge gave no diff for it.
    TooLarge,
    /// Its content or its diff could not be had, or it is named as code and is not text.
    Unavailable,
    /// The model failed, or a limit was reached, before its turn. The next run takes it up.
    NotReached,
}

impl Omission {
    /// Whether the file would have been reviewed if that had been possible.
    pub fn is_gap(self) -> bool {
        matches!(self, Self::TooLarge | Self::Unavailable | Self::NotReached)
    }
}

impl std::fmt::Display for Omission {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Ignored => "ignored",
            Self::NotText => "not text",
            Self::Secret => "may hold secrets",
            Self::TooLarge => "too large",
            Self::Unavailable => "could not be read",
            Self::NotReached => "not reached by the model",
        })
    }
}

/// What happened to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDiff {
    pub(crate) path: String,
    pub(crate) old_path: Option<String>,
    /// Both texts end every line with `\n`. `None` where the file is absent, or omitted.
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
    pub(crate) hunks: Vec<Vec<Row>>,
    pub(crate) omission: Option<Omission>,
}

/// A line of a hunk, with its number on each side that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub(crate) old: Option<usize>,
    pub(crate) new: Option<usize>,
    pub(crate) text: String,
}

impl FileDiff {
    /// Compares two texts. A side on which the file is absent is `None`.
    pub fn between(path: impl Into<String>, old: Option<&str>, new: Option<&str>) -> Self {
        let (old, new) = (old.map(normal), new.map(normal));
        let sides = (old.clone().unwrap_or_default(), new.clone().unwrap_or_default());
        let hunks = hunks(&jig_edit::Edit::between(sides.0, sides.1).diff("file"));
        let hunks = hunks.unwrap_or_default();
        Self { path: path.into(), old_path: None, old, new, hunks, omission: None }
    }

    /// Takes a forge's own hunks, since only those can hold its comments, and recovers the old text
    /// from them. `new` is `None` for a deleted file. A patch that does not fit it is
    /// [`Omission::Unavailable`].
    pub fn from_patch(path: impl Into<String>, patch: &str, new: Option<&str>) -> Self {
        let new = new.map(normal);
        let undone = hunks(patch)
            .and_then(|hunks| Some((undo(&hunks, new.as_deref().unwrap_or_default())?, hunks)));
        let Some((old, hunks)) = undone else { return Self::omitted(path, Omission::Unavailable) };
        let old = Some(old).filter(|old| !old.is_empty() || new.is_none());
        Self { path: path.into(), old_path: None, old, new, hunks, omission: None }
    }

    /// A changed file that cannot be reviewed.
    pub fn omitted(path: impl Into<String>, why: Omission) -> Self {
        let (path, omission) = (path.into(), Some(why));
        Self { path, old_path: None, old: None, new: None, hunks: Vec::new(), omission }
    }

    /// Says that the file had another path before.
    #[must_use]
    pub fn renamed_from(self, old_path: Option<String>) -> Self {
        Self { old_path, ..self }
    }

    /// Whether one hunk shows all of these lines of the new text.
    pub(crate) fn shows(&self, lines: &RangeInclusive<usize>) -> bool {
        let has = |hunk: &[Row], line: usize| hunk.iter().any(|row| row.new == Some(line));
        self.hunks.iter().any(|hunk| has(hunk, *lines.start()) && has(hunk, *lines.end()))
    }

    /// The rows that the change wrote.
    pub(crate) fn added(&self) -> impl Iterator<Item = (usize, &str)> {
        let rows = self.hunks.iter().flatten().filter(|row| row.old.is_none());
        rows.filter_map(|row| Some((row.new?, row.text.as_str())))
    }

    /// The old number of a deleted line among `lines` that holds the word `name`.
    pub(crate) fn deletes(&self, name: &str, lines: &RangeInclusive<usize>) -> Option<usize> {
        let rows = self.hunks.iter().flatten().filter(|row| row.new.is_none());
        let rows = rows.filter(|row| words(&row.text).any(|word| word == name));
        rows.filter_map(|row| row.old).find(|line| lines.contains(line))
    }
}

impl Row {
    pub(crate) fn sign(&self) -> char {
        match (self.old, self.new) {
            (None, _) => '+',
            (_, None) => '-',
            _ => ' ',
        }
    }
}

/// Line endings are no part of a review, and a checkout may have changed them.
pub(crate) fn normal(text: &str) -> String {
    text.lines().fold(String::with_capacity(text.len() + 1), |all, line| all + line + "\n")
}

/// Reads a unified diff of one file, with or without its header.
fn hunks(patch: &str) -> Option<Vec<Vec<Row>>> {
    let mut hunks: Vec<Vec<Row>> = Vec::new();
    let (mut old, mut new) = (0_usize, 0_usize);
    for line in patch.lines() {
        if let Some(header) = line.strip_prefix("@@ -") {
            let (before, after) = header.split_once(" +")?;
            let start = |side: &str| side.split([',', ' ']).next()?.parse::<u32>().ok();
            (old, new) = (start(before)? as usize, start(after)? as usize);
            hunks.push(Vec::new());
            continue;
        }
        let Some(hunk) = hunks.last_mut() else { continue };
        let mut characters = line.chars();
        let (in_old, in_new) = match characters.next() {
            Some(' ') | None => (true, true),
            Some('-') => (true, false),
            Some('+') => (false, true),
            Some('\\') => continue,
            Some(_) => return None,
        };
        let text = characters.as_str().trim_start_matches('\u{feff}').to_owned();
        hunk.push(Row { old: in_old.then_some(old), new: in_new.then_some(new), text });
        old += usize::from(in_old);
        new += usize::from(in_new);
    }
    Some(hunks)
}

/// The text that `hunks` turned into `new`.
fn undo(hunks: &[Vec<Row>], new: &str) -> Option<String> {
    // A forge may have decoded a legacy encoding differently.
    let ascii = |text: &str| text.chars().filter(char::is_ascii_graphic).collect::<String>();
    let (mut old, mut lines) = (String::new(), new.lines().zip(1_usize..));
    let mut written = 0;
    for row in hunks.iter().flatten() {
        if let Some(number) = row.old {
            while written + 1 < number {
                writeln!(old, "{}", lines.next()?.0).ok()?;
                written += 1;
            }
        }
        let mut text = row.text.as_str();
        if let Some(number) = row.new {
            text = loop {
                let (line, at) = lines.next()?;
                if at >= number {
                    break Some(line).filter(|line| at == number && ascii(line) == ascii(text))?;
                }
                writeln!(old, "{line}").ok()?;
                written += 1;
            };
        }
        if row.old.is_some() {
            writeln!(old, "{text}").ok()?;
            written += 1;
        }
    }
    Some(lines.fold(old, |all, (line, _)| all + line + "\n"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_patch_and_the_new_text_give_back_the_old(
            old in "((a|b|c|@@ -1|-- x|)\r?\n){1,30}z?",
            new in "((a|b|c|@@ -1|\\+\\+ x|)\r?\n){0,30}z?",
        ) {
            let patch = jig_edit::Edit::between(old.clone(), new.clone()).diff("f");
            prop_assert_eq!(FileDiff::from_patch("f", &patch, Some(&new)).old, Some(normal(&old)));
        }

        #[test]
        fn no_patch_panics(patch in "(@@ -[0-9]{1,12} \\+[0-9]{1,12} @@\n|[-+ é]a?\n){0,9}") {
            let diff = FileDiff::from_patch("f", &patch, Some("a\na\n"));
            prop_assert!(diff.omission.is_some() || diff.new.is_some());
        }
    }

    #[test]
    fn a_patch_of_another_text_is_not_trusted() {
        let diff = FileDiff::from_patch("f", "@@ -1 +1 @@\n-a\n+b", Some("c\n"));
        assert_eq!(diff.omission, Some(Omission::Unavailable));
    }
}
