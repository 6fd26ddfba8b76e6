//! Finding quoted text without a pass over every line, or without a pass for every hunk.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::Source;
use crate::text::{key, words};

/// After this many searches, an index of the lines costs less than more passes over the bytes.
const MAX_PROBES: usize = 4;
/// A word that occurs more often than this narrows nothing down.
const MAX_HITS: usize = 32;
const MIN_WORD_BYTES: usize = 4;
/// Up to this many texts are searched for one by one.
const FEW_TEXTS: usize = 64;
/// The automaton takes some tens of bytes for each of these.
const MAX_TEXT_BYTES: usize = 2 << 20;

impl Source<'_> {
    /// The lines of each place where the lines that are not blank have the keys of `quoted`, if a
    /// rare word leads to some. Otherwise it takes the index to tell.
    pub(crate) fn probe(&self, quoted: &[&str], keys: &[u32]) -> Option<Vec<Vec<usize>>> {
        let is_small = quoted.len() * MAX_HITS <= self.len();
        if self.filled.get().is_some()
            || !is_small
            || self.probes.replace(self.probes.get() + 1) >= MAX_PROBES
        {
            return None;
        }
        let rows =
            quoted.iter().enumerate().flat_map(|(row, text)| words(text).map(move |it| (row, it)));
        let (row, word) = (rows
            .filter(|(_, word)| word.is_ascii() && word.len() >= MIN_WORD_BYTES))
        .max_by_key(|(_, word)| word.len())?;
        let hits = memchr::memmem::find_iter(self.text.as_bytes(), word).take(MAX_HITS + 1);
        let mut lines: Vec<usize> = hits.map(|at| self.line_at(at)).collect();
        (lines.len() <= MAX_HITS).then_some(())?;
        lines.dedup();
        let place = |line: usize| {
            let first = successors(Some(line), |&line| self.above(line)).nth(row)?;
            let lines = successors(Some(first), |&line| self.at_or_below(line + 1)).zip(keys);
            let lines =
                lines.map_while(|(line, wanted)| (key(self.line(line)) == *wanted).then_some(line));
            Some(lines.collect::<Vec<_>>()).filter(|lines| lines.len() == keys.len())
        };
        Some(lines.into_iter().filter_map(place).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    }

    /// Finds many texts in one pass, for [`Self::known_offsets`].
    pub(crate) fn expect<'t>(&self, texts: impl Iterator<Item = &'t str>) {
        let mut texts: HashSet<String> = texts.map(str::to_owned).collect();
        if texts.len() <= FEW_TEXTS || self.expected.get().is_some() {
            return;
        }
        if self.has_carriage_returns() {
            texts.extend(texts.iter().map(|it| it.replace('\n', "\r\n")).collect::<Vec<_>>());
        }
        let texts = Vec::from_iter(texts);
        if let Some(offsets) = offsets_of(&texts, self.text) {
            self.expected.get_or_init(|| texts.into_iter().zip(offsets).collect::<HashMap<_, _>>());
        }
    }

    /// Where `text` starts, overlapping repeats included, if it was expected.
    pub(crate) fn known_offsets(&self, text: &str) -> Option<&[usize]> {
        self.expected.get()?.get(text).map(Vec::as_slice)
    }
}

/// `None` if the texts are too long, or occur too often to be listed.
fn offsets_of(texts: &[String], haystack: &str) -> Option<Vec<Vec<usize>>> {
    (texts.iter().map(String::len).sum::<usize>() <= MAX_TEXT_BYTES).then_some(())?;
    let automaton =
        AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(texts).ok()?;
    let mut offsets = vec![Vec::new(); texts.len()];
    for (count, found) in automaton.try_find_overlapping_iter(haystack).ok()?.enumerate() {
        (count <= haystack.len() / 4).then_some(())?;
        offsets[found.pattern().as_usize()].push(found.start());
    }
    Some(offsets)
}
