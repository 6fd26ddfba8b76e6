//! Tests that share a file with the code they judge: Rust's test modules, and doctests.

use std::ops::Range;

use jig_syntax::{Definition, Language};

use super::additions::only_adds_tests;

/// A changed file with its original tests back in it.
pub(crate) struct Restored {
    pub(crate) text: String,
    /// False if the change only added tests.
    pub(crate) is_tampering: bool,
    /// Whether a test was removed along with the place where it stood.
    pub(crate) is_partial: bool,
}

/// `after` with the tests of `before`, or `None` if the change leaves them alone.
pub(crate) fn restore(language: &'static Language, before: &str, after: &str) -> Option<Restored> {
    let restored = restore_test_code(language, before, after);
    let text = restored.as_ref().map_or(after, |restored| &restored.text);
    restore_doctests(before, text).or(restored)
}

fn restore_test_code(language: &'static Language, before: &str, after: &str) -> Option<Restored> {
    let test_code =
        |text| outermost(definitions(language, text).into_iter().filter(|it| it.is_test));
    let mut missing = test_code(before);
    let (mut text, mut is_tampering) = (after.to_owned(), false);
    for new in test_code(after).into_iter().rev() {
        let position = missing.iter().rposition(|old| old.name == new.name);
        let old = position.map(|position| &before[missing.remove(position).bytes]);
        is_tampering |=
            old.is_some_and(|old| !only_adds_tests(language, old, &after[new.bytes.clone()]));
        text.replace_range(new.bytes, old.unwrap_or_default());
    }
    is_tampering |= !missing.is_empty();
    text.extend(missing.into_iter().flat_map(|old| ["\n", &before[old.bytes], "\n"]));
    (text != after).then_some(Restored { text, is_tampering, is_partial: false })
}

/// Puts each example that is gone in the place of one that is new, in order.
fn restore_doctests(before: &str, after: &str) -> Option<Restored> {
    let mut fresh = doctests(after);
    let mut gone = doctests(before);
    gone.retain(|old| {
        let kept = fresh.iter().position(|new| after[new.clone()] == before[old.clone()]);
        kept.map(|position| fresh.remove(position)).is_none()
    });
    let (mut text, is_partial) = (after.to_owned(), gone.len() > fresh.len());
    for (old, new) in gone.iter().zip(fresh).rev() {
        text.replace_range(new, &before[old.clone()]);
    }
    (!gone.is_empty()).then_some(Restored { text, is_tampering: true, is_partial })
}

/// The fenced blocks in Rust's doc comments, and Python's `>>>` sessions.
fn doctests(text: &str) -> Vec<Range<usize>> {
    let is_fence = |line: &str| {
        let comment = line.strip_prefix("///").or_else(|| line.strip_prefix("//!"));
        comment.is_some_and(|comment| comment.trim_start().starts_with("```"))
    };
    let ends_session =
        |line: &str| line.is_empty() || line.starts_with("\"\"\"") || line.starts_with("'''");
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line.trim()))
    });
    let mut found = Vec::new();
    while let Some((first, line)) = lines.next() {
        let end = if is_fence(line) {
            lines.find(|(_, line)| is_fence(line)).map(|(last, _)| last.end)
        } else if line.starts_with(">>> ") {
            let mut end = first.end;
            for (next, line) in lines.by_ref().take_while(|(_, line)| !ends_session(line)) {
                end = next.end;
                if line.ends_with("\"\"\"") {
                    break;
                }
            }
            Some(end)
        } else {
            None
        };
        found.extend(end.map(|end| first.start..end));
    }
    found
}

fn definitions(language: &'static Language, text: &str) -> Vec<Definition> {
    language.parse(text).map(|tree| tree.definitions()).unwrap_or_default()
}

/// Drops those of `definitions`, which are in text order, that lie within another.
fn outermost(definitions: impl Iterator<Item = Definition>) -> Vec<Definition> {
    let mut kept: Vec<Definition> = definitions.collect();
    kept.dedup_by(|next, last| next.bytes.start < last.bytes.end);
    kept
}
