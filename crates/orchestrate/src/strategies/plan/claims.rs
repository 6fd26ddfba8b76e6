//! A claim that something is "already handled" counts only if its code was really read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jig_context::Index;
use regex::Regex;

static WORDING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let done = "handle[sd]|implement(?:s|ed)|done|does|cover(?:s|ed)|correct|support(?:s|ed)|works\
                |fixed|validate[sd]|check(?:s|ed)|in place|taken care of";
    let idle = "no changes? (?:is |are )?(?:needed|required|necessary)|needs no changes?";
    Regex::new(&format!(r"(?i)\balready[ _-](?:been )?(?:{done})|{idle}")).ok()
});
/// A path or a name, and the lines that follow it.
static MENTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"([\w./-]*\w)(?:`?(?::|,? \(?lines? )([0-9]+)(?:[-–]([0-9]+))?)?").ok()
});

/// What stands before and after the wording of a claim, without punctuation.
fn around(text: &str) -> Option<(&str, &str)> {
    let found = WORDING.as_ref()?.find(text)?;
    let is_mark = |c: char| !c.is_alphanumeric();
    let (before, after) = (text.get(..found.start())?, text.get(found.end()..)?);
    Some((before.trim_matches(is_mark), after.trim_matches(is_mark)))
}

pub(in crate::strategies) fn is_in(text: &str) -> bool {
    around(text).is_some()
}

pub(super) fn opens(text: &str) -> bool {
    around(text).is_some_and(|(before, _)| before.is_empty())
}

pub(super) fn is_heading(text: &str) -> bool {
    around(text) == Some(("", ""))
}

/// Whether it is a form filled in with "none".
pub(super) fn is_void(claim: &str) -> bool {
    let rest = around(claim).filter(|it| it.0.is_empty()).map_or(claim, |it| it.1);
    let rest = rest.trim_matches(|c: char| !c.is_alphanumeric());
    ["none", "nothing", "n/a"].iter().any(|it| rest.eq_ignore_ascii_case(it))
}

type Span = (String, RangeInclusive<usize>);

/// The claims that name no code, or code that is not among the lines `shown`.
pub(in crate::strategies) fn unbacked<'a>(
    claims: Vec<&'a str>,
    shown: &BTreeMap<String, Vec<RangeInclusive<usize>>>,
    index: &Index,
) -> Vec<&'a str> {
    let was_read = |(path, lines): &Span| {
        let shown = shown.get(path).map_or(&[][..], Vec::as_slice);
        lines.clone().all(|line| shown.iter().any(|it| it.contains(&line)))
    };
    let is_backed = |claim: &str| {
        let places = places(claim, index);
        !places.is_empty() && places.iter().all(|spans| spans.iter().any(was_read))
    };
    let mut seen = BTreeSet::new();
    claims.into_iter().filter(|claim| seen.insert(*claim) && !is_backed(claim)).collect()
}

/// Each place that `claim` names, with every span that it could mean. A file that is named with no
/// line or definition stands for all of itself.
fn places(claim: &str, index: &Index) -> Vec<Vec<Span>> {
    let (mut places, mut files, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for found in MENTION.iter().flat_map(|it| it.captures_iter(claim)) {
        let Some(word) = found.get(1) else { continue };
        let line = |group| found.get(group).map(|it| it.as_str().parse().unwrap_or(usize::MAX));
        let (before, after) = (claim.get(..word.start()), claim.get(word.end()..));
        let is_code = before.is_some_and(|it| it.ends_with(['`', ':']))
            || after.is_some_and(|it| it.starts_with('('))
            || word.as_str().chars().skip(1).any(|c| c.is_uppercase() || c == '_' || c == '.');
        match (file_named(word.as_str(), index), line(2)) {
            (Some(path), Some(first)) => {
                let last = line(3).unwrap_or(first).max(first);
                places.push(vec![(path.to_owned(), first..=last)]);
                files.push(path);
            }
            (Some(path), None) => files.push(path),
            (None, _) if is_code => names.push(word.as_str()),
            (None, _) => {}
        }
    }
    for name in names {
        let spans: Vec<Span> =
            index.definitions(name).into_iter().map(|it| (it.path, it.lines)).collect();
        let in_files: Vec<Span> =
            spans.iter().filter(|it| files.contains(&&*it.0)).cloned().collect();
        places.extend([in_files, spans].into_iter().find(|it| !it.is_empty()));
    }
    for path in files {
        if !places.iter().flatten().any(|span| span.0 == path) {
            let lines = index.root().read_text(path).map_or(1, |it| it.as_str().lines().count());
            places.push(vec![(path.to_owned(), 1..=lines.max(1))]);
        }
    }
    places
}

fn file_named<'a>(word: &str, index: &'a Index) -> Option<&'a str> {
    let word = word.trim_start_matches("./");
    let ends_so = |path: &&str| path.strip_suffix(word).is_some_and(|it| it.ends_with('/'));
    let by_ending = || index.paths().find(ends_so).filter(|_| word.contains('.'));
    index.paths().find(|path| *path == word).or_else(by_ending)
}
