//! The text most like an anchor that missed. It is only ever shown, never edited.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::Search;
use crate::Reason;
use crate::row::Row;
use crate::text::{alike, key};
use crate::view::clipped;

/// Every place is compared on this many of the anchor's lines, which keeps a miss linear.
const PROBES: usize = 3;
/// So many of the best places are then compared on more lines.
const FINALISTS: usize = 24;
const MAX_COMPARED_LINES: usize = 64;
/// More would set most of a line's bits, and overflow a count that is kept in one byte.
const MAX_COMPARED_BYTES: usize = 96;
/// Below this mean similarity, in thousandths, a suggestion would mislead.
const MIN_SIMILARITY: u32 = 450;
/// Above this, no other place is looked for.
const CLEAR_SIMILARITY: u32 = 850;
/// A long anchor is shown from this many lines above its first difference.
const LEAD_IN: usize = 10;

impl Search<'_, '_> {
    pub(crate) fn not_found(self) -> Reason {
        let rows = self.rows();
        let quoted: Vec<&str> =
            rows.iter().filter(|row| Row::is_anchor(row)).map(|row| row.text.as_str()).collect();
        let (source, filled) = (self.source, &self.source.filled().lines);
        let start = self.most_similar(&quoted).or_else(|| {
            // A fragment is unlike the long line that holds it.
            let offset =
                memchr::memmem::find(source.text.as_bytes(), quoted.first()?.trim().as_bytes())?;
            filled.binary_search(&source.line_at(offset)).ok()
        });
        let Some(start) = start else {
            return Reason::NotFound { hunk: self.number, closest: None, misquoted: None };
        };
        let pairs = quoted.iter().zip(&filled[start..]);
        let agreeing = pairs.take_while(|(text, line)| alike(text, source.line(**line))).count();
        // A line either side shows what the anchor may have skipped.
        let first = filled[(start + agreeing.saturating_sub(LEAD_IN)).saturating_sub(1)];
        let last = filled[(start + quoted.len()).min(filled.len() - 1)];
        Reason::NotFound {
            hunk: self.number,
            closest: Some(source.quote(first..=last)),
            misquoted: quoted.get(agreeing).map(|line| clipped(line.trim())),
        }
    }

    /// An index into the lines that are not blank.
    fn most_similar(self, quoted: &[&str]) -> Option<usize> {
        let filled = &self.source.filled().lines;
        let ours: Vec<Bigrams> =
            quoted.iter().take(MAX_COMPARED_LINES).map(|line| Bigrams::of(line)).collect();
        let similarity = |start: usize| {
            let theirs = filled[start..].iter().map(|&line| Bigrams::of(self.source.line(line)));
            let total: u32 = ours.iter().zip(theirs).map(|(ours, theirs)| ours.dice(&theirs)).sum();
            total / ours.len().max(1) as u32
        };
        let hint = self.hint().unwrap_or(0);
        let best = |starts: Vec<usize>, least: u32| {
            let scored = starts.into_iter().map(|start| (similarity(start), start));
            let rank =
                |&(score, start): &(u32, usize)| (Reverse(score), filled[start].abs_diff(hint));
            scored.min_by_key(rank).filter(|(score, _)| *score >= least).map(|(_, start)| start)
        };
        best(self.beside_rare_lines(quoted), CLEAR_SIMILARITY)
            .or_else(|| best(self.roughly_similar(quoted, &ours), MIN_SIMILARITY))
    }

    /// The places where some quoted line is exactly, of those lines that have few.
    fn beside_rare_lines(self, quoted: &[&str]) -> Vec<usize> {
        let keys: Vec<u32> = quoted.iter().take(MAX_COMPARED_LINES).map(|line| key(line)).collect();
        let places = self.source.filled().places(&keys);
        let rare =
            keys.iter().map(|key| &places[key]).enumerate().filter(|it| it.1.len() <= FINALISTS);
        let starts =
            rare.flat_map(|(row, found)| found.iter().filter_map(move |at| at.checked_sub(row)));
        Vec::from_iter(starts.collect::<BTreeSet<_>>())
    }

    /// The best few places, by a glance at every line.
    fn roughly_similar(self, quoted: &[&str], ours: &[Bigrams]) -> Vec<usize> {
        // The line with the most in it, from each part of the anchor.
        let part = ours.len().div_ceil(PROBES).max(1);
        let richest =
            |from: usize| (from..ours.len().min(from + part)).max_by_key(|&at| ours[at].count);
        let probes: Vec<usize> = (0..ours.len()).step_by(part).filter_map(richest).collect();

        let (filled, hint) = (&self.source.filled().lines, self.hint().unwrap_or(0));
        let mut best = BinaryHeap::with_capacity(FINALISTS);
        for (start, score) in self.rough_scores(quoted, &probes).into_iter().enumerate() {
            let rank = (Reverse(score), filled[start].abs_diff(hint), start);
            if best.len() < FINALISTS {
                best.push(rank);
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| rank < **worst) {
                *worst = rank;
            }
        }
        best.into_sorted_vec().into_iter().map(|(.., start)| start).collect()
    }

    /// For each place, how like the `probes` its lines are. One look-up counts a pair of bytes for
    /// all the probes at once, each in a byte of its own.
    fn rough_scores(self, quoted: &[&str], probes: &[usize]) -> Vec<u32> {
        let slot = |pair: &[u8]| (usize::from(pair[0]) * 37 + usize::from(pair[1])) % 1024;
        let mut table = [0_u32; 1024];
        for (lane, &probe) in probes.iter().enumerate() {
            compared(quoted[probe])
                .windows(2)
                .for_each(|pair| table[slot(pair)] |= 1 << (8 * lane));
        }
        let probes: Vec<_> = probes.iter().map(|&at| (at, compared(quoted[at]).len())).collect();
        let filled = &self.source.filled().lines;
        let mut scores = vec![0; filled.len()];
        for (at, &line) in filled.iter().enumerate() {
            let line = compared(self.source.line(line));
            let lanes: u32 = line.windows(2).map(|pair| table[slot(pair)]).sum();
            for (&(probe, length), shared) in probes.iter().zip(lanes.to_le_bytes()) {
                if let Some(start) = at.checked_sub(probe) {
                    scores[start] +=
                        1000 * u32::from(shared) / length.max(line.len()).max(1) as u32;
                }
            }
        }
        scores
    }
}

fn compared(line: &str) -> &[u8] {
    let bytes = line.as_bytes().trim_ascii_start();
    &bytes[..bytes.len().min(MAX_COMPARED_BYTES)]
}

/// The pairs of neighbouring bytes at the start of a line, hashed into 256 bits.
struct Bigrams {
    bits: [u64; 4],
    count: u32,
}

impl Bigrams {
    fn of(line: &str) -> Self {
        let (mut bits, mut previous) = ([0_u64; 4], 0_u8);
        for &byte in compared(line) {
            let hash = previous.wrapping_mul(37).wrapping_add(byte);
            bits[usize::from(hash % 4)] |= 1 << (hash / 4);
            previous = byte;
        }
        Self { bits, count: bits.iter().map(|word| word.count_ones()).sum() }
    }

    /// In thousandths.
    fn dice(&self, other: &Self) -> u32 {
        let shared: u32 =
            self.bits.iter().zip(&other.bits).map(|(a, b)| (a & b).count_ones()).sum();
        2000 * shared / (self.count + other.count).max(1)
    }
}
