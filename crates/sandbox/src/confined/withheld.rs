//! Guesses, from what a failed command printed, which withheld file it needed.

use std::path::{Path, PathBuf};

use super::diagnose::MISSING;
use crate::{Grant, Scratch};

/// How programs say that a setting is absent, in lower case.
const UNSET: &[&str] =
    &["keyerror", "missing", "must be set", "not defined", "not found", "not set", "required"];
const MOST_LINES: usize = 200;
const MOST_FILES: usize = 64;

/// A withheld file that the output misses, or that sets a variable which it misses.
pub(crate) fn missing_secret(scratch: &Scratch, output: &str) -> Option<Grant> {
    let mut withheld = scratch.withheld();
    if withheld.is_empty() {
        return None;
    }
    withheld.sort_by_key(|path| path.iter().count());
    withheld.truncate(MOST_FILES);

    let paths = words(output, MISSING, |c| c.is_whitespace() || ":,()'\"`‘’".contains(c));
    let named = paths.iter().find_map(|word| {
        let path = scratch.relative(Path::new(word)).filter(|it| it.file_name().is_some())?;
        withheld.iter().find(|it| it.ends_with(path))
    });
    let names = words(output, UNSET, |c| !c.is_ascii_alphanumeric() && c != '_');
    let sets_one = |path: &&PathBuf| {
        !names.is_empty()
            && scratch.peek(path).lines().filter_map(variable).any(|it| names.contains(&it))
    };
    named.or_else(|| withheld.iter().find(sets_one)).cloned().map(Grant::Secret)
}

/// The words of the last lines that have any of `wording`.
fn words<'a>(output: &'a str, wording: &[&str], is_gap: fn(char) -> bool) -> Vec<&'a str> {
    let complains = |line: &&str| {
        let line = line.to_lowercase();
        wording.iter().any(|it| line.contains(it))
    };
    let lines = output.lines().rev().filter(complains).take(MOST_LINES);
    lines.flat_map(|line| line.split(is_gap)).filter(|word| !word.is_empty()).collect()
}

/// The name that a line sets, unless it could be an ordinary word or a log's level.
fn variable(line: &str) -> Option<&str> {
    let name = line.split_once('=')?.0.trim().trim_start_matches("export ");
    (name.contains('_') && !name.contains(char::is_lowercase)).then_some(name)
}
