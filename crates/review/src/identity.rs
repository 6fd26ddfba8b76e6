//! Decides when two findings are the same.

use std::collections::BTreeSet;

use jig_syntax::Language;

use crate::text::{clip, digest, excerpt, one_line, without_comment, words};
use crate::{Finding, Snapshot, Source};

const FILLER: [&str; 24] = [
    "a", "an", "the", "is", "are", "be", "of", "in", "on", "to", "for", "when", "if", "and", "or",
    "it", "its", "this", "that", "with", "by", "can", "may", "will",
];
/// The share of words at which two titles in one review name one cause.
const SAME_CAUSE: f64 = 0.6;
/// The share at which a later review has only reworded a finding on the same code.
const REWORDED: f64 = 1.0 / 3.0;

/// Fills in all that follows from a finding's lines in `text`.
pub(crate) fn stamp(finding: &mut Finding, text: &str) {
    finding.code = excerpt(text, finding.line, finding.end_line);
    finding.quote = digest(&[&one_line(&finding.code)]);
    let (scope, start) = scope(&finding.path, text, finding.line);
    finding.scope = scope;
    let copies = occurrences(finding, text);
    let nth = copies.iter().filter(|line| (start..finding.line).contains(line)).count();
    let category = finding.category.to_string();
    let place = [&finding.path, &finding.scope, &finding.quote, &nth.to_string()];
    let place = digest(&place.map(String::as_str));
    finding.fingerprint = digest(&[&place, &category, &joined(&terms(&finding.title))]);

    let names: BTreeSet<_> = words(&finding.code).map(str::to_lowercase).collect();
    let prose = finding.title.split('`').step_by(2).collect::<Vec<_>>().join(" ");
    finding.meaning =
        digest(&[&category, &joined(&(&terms(&prose) - &names)), &shape(&finding.code)]);
}

/// The innermost definition around `line`, and where it starts.
fn scope(path: &str, text: &str, line: usize) -> (String, usize) {
    let tree = Language::for_path(path).and_then(|language| language.parse(text));
    let definitions = tree.map(|tree| tree.definitions()).unwrap_or_default();
    let around = definitions.iter().rfind(|definition| definition.lines.contains(&line));
    around.map_or((String::new(), 1), |it| (clip(&it.qualified_name(), 100), *it.lines.start()))
}

/// The code with every name blanked.
fn shape(code: &str) -> String {
    let blank = |c: char| if c.is_alphabetic() || c == '_' { '_' } else { c };
    let mut shape: Vec<char> = code.chars().map(blank).filter(|c| !c.is_whitespace()).collect();
    shape.dedup_by(|next, last| *last == '_' && (*next == '_' || next.is_numeric()));
    shape.into_iter().collect()
}

/// The lines of `text` at which the finding's code starts.
fn occurrences(finding: &Finding, text: &str) -> Vec<usize> {
    let lines: Vec<&str> = text.lines().collect();
    let windows = lines.windows(finding.end_line.saturating_sub(finding.line) + 1).zip(1..);
    let is_quote = |code: String| digest(&[&one_line(&code)]) == finding.quote;
    // A comment put on a line does not make it another line.
    let hits = windows.filter(|(lines, _)| {
        let bare: Vec<_> = lines.iter().map(|line| without_comment(&finding.path, line)).collect();
        is_quote(lines.join(" ")) || is_quote(bare.join(" "))
    });
    hits.map(|(_, line)| line).collect()
}

/// An earlier finding at the place where its code is now. `None` if that code is gone.
pub(crate) fn relocate(finding: &Finding, snapshot: &Snapshot) -> Option<Finding> {
    let copies = |path: &str| -> Vec<Finding> {
        let Some(text) = snapshot.text(path) else { return Vec::new() };
        let mut lines = occurrences(finding, &text);
        // Stamping parses the file, and `}` has a great many copies.
        lines.sort_by_key(|line| line.abs_diff(finding.line));
        let moved = lines.into_iter().take(8).map(|line| {
            let end_line = line + finding.end_line.saturating_sub(finding.line);
            let mut moved = Finding { path: path.to_owned(), line, end_line, ..finding.clone() };
            stamp(&mut moved, &text);
            Finding { quote: finding.quote.clone(), ..moved }
        });
        moved.collect()
    };
    let own = copies(snapshot.follow(&finding.path));
    let same = own.iter().find(|copy| copy.fingerprint == finding.fingerprint);
    if let Some(copy) = same.or_else(|| own.iter().find(|copy| copy.scope == finding.scope)) {
        return Some(copy.clone());
    }
    // Anywhere else, it has moved only if the change wrote it there, once.
    let written = snapshot.files.iter().flat_map(|file| {
        let is_written =
            |copy: &Finding| file.added().any(|(line, _)| copy.lines().contains(&line));
        copies(&file.path).into_iter().filter(is_written).collect::<Vec<_>>()
    });
    let written: Vec<_> = written.collect();
    let [only] = <[Finding; 1]>::try_from(written).ok()?;
    Some(only)
}

fn terms(text: &str) -> BTreeSet<String> {
    words(text).map(str::to_lowercase).filter(|word| !FILLER.contains(&word.as_str())).collect()
}

fn joined(terms: &BTreeSet<String>) -> String {
    terms.iter().map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// The share of their words that two texts have in common.
fn likeness(a: &str, b: &str) -> f64 {
    let (a, b) = (terms(a), terms(b));
    2.0 * a.intersection(&b).count() as f64 / (a.len() + b.len()).max(1) as f64
}

/// Whether the titles are about different names in the code, however alike they read.
fn names_differ(a: &Finding, b: &Finding) -> bool {
    let code: BTreeSet<&str> = words(&a.code).chain(words(&b.code)).collect();
    let names = |title: &str| -> BTreeSet<String> {
        let quoted = title.split('`').skip(1).step_by(2).flat_map(words);
        quoted.chain(words(title).filter(|word| code.contains(word))).flat_map(terms).collect()
    };
    let (a, b) = (names(&a.title), names(&b.title));
    !a.is_subset(&b) && !b.is_subset(&a)
}

/// Whether two findings of one review report one cause.
pub(crate) fn is_duplicate(a: &Finding, b: &Finding) -> bool {
    let is_alike = || !names_differ(a, b) && likeness(&a.title, &b.title) >= SAME_CAUSE;
    let is_worded = a.source == Source::Model || b.source == Source::Model;
    a.fingerprint == b.fingerprint || is_worded && a.overlaps(b) && is_alike()
}

/// A published finding, as matching sees it.
pub(crate) struct Earlier<'a> {
    pub(crate) was: &'a Finding,
    /// Where its code is now, if it is anywhere.
    pub(crate) now: Option<&'a Finding>,
    /// Its file's present path.
    pub(crate) path: &'a str,
}

impl Earlier<'_> {
    /// Its code is under the new finding, or was rewritten in the definition that holds that one.
    fn is_at(&self, new: &Finding) -> bool {
        match self.now {
            Some(now) => now.overlaps(new),
            None => self.path == new.path && self.was.scope == new.scope,
        }
    }

    fn has_place(&self, new: &Finding) -> bool {
        self.now.unwrap_or(self.was).fingerprint == new.fingerprint
    }

    /// While its own code stands elsewhere, the same meaning is a second instance.
    fn has_meaning(&self, new: &Finding) -> bool {
        self.was.meaning == new.meaning
            && self.now.is_none_or(|now| now.overlaps(new) && !names_differ(now, new))
            && (new.source == Source::Model || terms(&self.was.title) == terms(&new.title))
    }

    /// Whether to believe a model that gives the new finding this one's id.
    fn is_compatible(&self, new: &Finding) -> bool {
        let (was, words) = (self.was, |it: &Finding| format!("{} {}", it.title, it.description));
        new.id == was.id
            && was.category == new.category
            && (self.is_at(new) && likeness(&words(was), &words(new)) > 0.0
                || self.has_meaning(new))
    }

    fn is_reworded(&self, new: &Finding) -> bool {
        let was = self.now.unwrap_or(self.was);
        let is_alike = match self.now {
            Some(_) if new.source == Source::Model => {
                let alike = likeness(&was.title, &new.title);
                !names_differ(was, new)
                    && alike.max(likeness(&was.description, &new.description)) >= REWORDED
            }
            _ => terms(&was.title) == terms(&new.title),
        };
        was.category == new.category && self.is_at(new) && is_alike
    }
}

/// For each of `found`, the index of the earlier finding that it is. A finding's `id` is the one
/// that the model claims for it, or empty.
///
/// The tests run from strong to weak, and each takes only pairs that it leaves in no doubt.
pub(crate) fn matches<'a>(earlier: &[Earlier<'a>], found: &[Finding]) -> Vec<Option<usize>> {
    let tests: [fn(&Earlier<'a>, &Finding) -> bool; 4] =
        [Earlier::has_place, Earlier::is_compatible, Earlier::has_meaning, Earlier::is_reworded];
    let mut matched = vec![None; found.len()];
    for test in tests {
        let mut pairs = Vec::new();
        for (new, finding) in found.iter().enumerate() {
            for (old, candidate) in earlier.iter().enumerate() {
                let is_free = matched.get(new) == Some(&None) && !matched.contains(&Some(old));
                if is_free && candidate.was.source == finding.source && test(candidate, finding) {
                    pairs.push((old, new));
                }
            }
        }
        for &(old, new) in &pairs {
            let rivals = pairs.iter().filter(|pair| pair.0 == old || pair.1 == new).count();
            if let (1, Some(slot)) = (rivals, matched.get_mut(new)) {
                *slot = Some(old);
            }
        }
    }
    matched
}

/// An id that follows from the finding's place, so that a retry picks the same one.
pub(crate) fn new_id(finding: &Finding, is_taken: impl Fn(&str) -> bool) -> String {
    let mut seed = finding.fingerprint.clone();
    loop {
        let id: String = seed.chars().take(10).collect();
        if !is_taken(&id) {
            return id;
        }
        seed = digest(&[&seed]);
    }
}
