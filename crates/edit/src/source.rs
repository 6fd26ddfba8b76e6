//! The text before an edit, indexed by line. Lines count from 0 here.

mod occurrences;
mod starts;

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::ops::Range;

use self::starts::Starts;
use crate::family::Family;
use crate::text::{BOM, is_blank, key_using};
use crate::view::quote_lines;
use crate::write::{Strings, Style};

/// After this many searches, sorting the keys costs less than scanning them again and again.
const SCANS_BEFORE_SORTING: usize = 16;

pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) family: Family,
    /// Strings mean the same in single and in double quotes.
    pub(crate) has_twin_quotes: bool,
    starts: Starts<'a>,
    probes: Cell<usize>,
    expected: OnceCell<HashMap<String, Vec<usize>>>,
    has_carriage_returns: OnceCell<bool>,
    has_lone_feeds: OnceCell<bool>,
    filled: OnceCell<Filled>,
    strings: OnceCell<Strings>,
    /// The style last worked out, and for which stretch of lines.
    pub(crate) style: Cell<Option<(usize, Style)>>,
}

/// The lines that are not blank. Hunks are found among these, so blank lines cannot hide one.
pub(crate) struct Filled {
    pub(crate) lines: Vec<usize>,
    pub(crate) keys: Vec<u32>,
    scans: Cell<usize>,
    sorted: OnceCell<Vec<(u32, usize)>>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &str, text: &'a str) -> Self {
        let first = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        Self {
            text,
            family: Family::of(path),
            has_twin_quotes: crate::family::has_twin_quotes(path),
            starts: Starts::new(text.as_bytes(), first),
            probes: Cell::new(0),
            expected: OnceCell::new(),
            has_carriage_returns: OnceCell::new(),
            has_lone_feeds: OnceCell::new(),
            filled: OnceCell::new(),
            strings: OnceCell::new(),
            style: Cell::new(None),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.lines
    }

    pub(crate) fn has_carriage_returns(&self) -> bool {
        *self
            .has_carriage_returns
            .get_or_init(|| memchr::memchr(b'\r', self.text.as_bytes()).is_some())
    }

    /// Whether some line ends with LF, rather than CRLF.
    pub(crate) fn has_lone_feeds(&self) -> bool {
        let mut feeds = memchr::memchr_iter(b'\n', self.text.as_bytes());
        *self.has_lone_feeds.get_or_init(|| feeds.any(|at| !self.text[..at].ends_with('\r')))
    }

    /// The line without its ending, or nothing past the last line.
    pub(crate) fn line(&self, line: usize) -> &'a str {
        without_ending(&self.text[self.bytes(line..line.saturating_add(1))])
    }

    pub(crate) fn is_blank(&self, line: usize) -> bool {
        line < self.len() && is_blank(self.line(line))
    }

    /// The ending for a line written at or beside `line`.
    pub(crate) fn ending(&self, line: usize) -> &'static str {
        let ended = self.len().saturating_sub(usize::from(self.lacks_final_newline()));
        let end = self.start(line.saturating_add(1).min(ended));
        if self.text[..end].ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    pub(crate) fn lacks_final_newline(&self) -> bool {
        self.len() > 0 && !self.text.ends_with('\n')
    }

    pub(crate) fn start(&self, line: usize) -> usize {
        self.starts.of(line)
    }

    /// The bytes of whole lines, endings included.
    pub(crate) fn bytes(&self, lines: Range<usize>) -> Range<usize> {
        self.start(lines.start)..self.start(lines.end)
    }

    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.starts.line_at(offset)
    }

    /// The nearest line above `line` that is not blank.
    pub(crate) fn above(&self, line: usize) -> Option<usize> {
        (0..line.min(self.len())).rev().find(|&line| !self.is_blank(line))
    }

    /// The first line from `line` on that is not blank.
    pub(crate) fn at_or_below(&self, line: usize) -> Option<usize> {
        (line..self.len()).find(|&line| !self.is_blank(line))
    }

    pub(crate) fn filled(&self) -> &Filled {
        self.filled.get_or_init(|| {
            self.starts.list_all();
            let (mut lines, mut keys) =
                (Vec::with_capacity(self.len()), Vec::with_capacity(self.len()));
            let mut buffer = Vec::new();
            for line in 0..self.len() {
                let key = key_using(self.line(line), &mut buffer);
                if key != 0 {
                    lines.push(line);
                    keys.push(key);
                }
            }
            Filled { lines, keys, scans: Cell::new(0), sorted: OnceCell::new() }
        })
    }

    pub(crate) fn strings(&self) -> &Strings {
        self.starts.list_all();
        self.strings.get_or_init(|| Strings::of(self))
    }

    /// Lines as a message shows them.
    pub(crate) fn quote(&self, lines: impl IntoIterator<Item = usize>) -> String {
        let existing = lines.into_iter().take_while(|&line| line < self.len());
        quote_lines(existing.map(|line| (line + 1, self.line(line))))
    }
}

impl Filled {
    /// Every index at which `needle` starts, overlapping ones too.
    pub(crate) fn find(&self, needle: &[u32]) -> Vec<usize> {
        if self.scans.replace(self.scans.get() + 1) >= SCANS_BEFORE_SORTING {
            let each = needle.iter().map(|&key| self.with_key(key)).enumerate();
            if let Some((offset, rarest)) = each.min_by_key(|(_, found)| found.len())
                && rarest.len().saturating_mul(needle.len()) <= self.keys.len()
            {
                let starts = rarest.iter().filter_map(|(_, at)| at.checked_sub(offset));
                return starts.filter(|&start| self.keys[start..].starts_with(needle)).collect();
            }
        }
        occurrences(&self.keys, needle)
    }

    /// Where each of `keys` is.
    pub(crate) fn places(&self, keys: &[u32]) -> HashMap<u32, Vec<usize>> {
        let mut places: HashMap<u32, Vec<usize>> =
            keys.iter().map(|&key| (key, Vec::new())).collect();
        if self.sorted.get().is_some() {
            for (&key, found) in &mut places {
                found.extend(self.with_key(key).iter().map(|entry| entry.1));
            }
            return places;
        }
        // Most lines have none of the keys, and one flag says so faster than the map can.
        let slot = |key: u32| (key.wrapping_mul(0x9E37_79B1) >> 22) as usize;
        let mut may_be_wanted = [false; 1 << 10];
        keys.iter().for_each(|&key| may_be_wanted[slot(key)] = true);
        for (at, key) in self.keys.iter().enumerate().filter(|(_, key)| may_be_wanted[slot(**key)])
        {
            if let Some(found) = places.get_mut(key) {
                found.push(at);
            }
        }
        places
    }

    fn with_key(&self, key: u32) -> &[(u32, usize)] {
        let sorted = self.sorted.get_or_init(|| {
            let mut sorted: Vec<_> = self.keys.iter().copied().zip(0..).collect();
            sorted.sort_unstable();
            sorted
        });
        let from = &sorted[sorted.partition_point(|entry| entry.0 < key)..];
        &from[..from.partition_point(|entry| entry.0 == key)]
    }
}

/// Knuth-Morris-Pratt, which keeps repetitive files linear.
fn occurrences(haystack: &[u32], needle: &[u32]) -> Vec<usize> {
    if needle.is_empty() {
        return Vec::new();
    }
    let advance = |borders: &[usize], mut matched: usize, item: &u32| loop {
        if needle.get(matched) == Some(item) {
            break matched + 1;
        } else if matched == 0 {
            break 0;
        }
        matched = borders[matched - 1];
    };
    let mut borders = vec![0; needle.len()];
    for at in 1..needle.len() {
        borders[at] = advance(&borders, borders[at - 1], &needle[at]);
    }
    let (mut matched, mut hits) = (0, Vec::new());
    for (at, item) in haystack.iter().enumerate() {
        matched = advance(&borders, matched, item);
        if matched == needle.len() {
            hits.push(at + 1 - matched);
        }
    }
    hits
}

pub(crate) fn without_ending(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
}
