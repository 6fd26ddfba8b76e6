//! Several hunks of a diff that have run together, for want of the `@@` between them.

use std::collections::HashSet;
use std::ops::Range;

use super::reading::with_body;
use super::{Search, Written};
use crate::hunk::{Body, Diff};
use crate::row::{Row, Tag};
use crate::text::words;
use crate::{Hunk, Recovery};

const MAX_PARTS: usize = 16;
const MAX_ROWS: usize = 2000;
/// Fewer letters than this may fit some other place by chance.
const TELLING_LETTERS: usize = 16;
/// How many rows on each side of a cut are compared with what the file has there.
const ROWS_AT_CUT: usize = 6;

impl Search<'_, '_> {
    /// For a hunk that has no place as a whole. It is cut only between kept lines, and each part
    /// must have one place, line for line, below that of the part before.
    pub(super) fn write_in_parts(self) -> Option<Written> {
        let diff = self.hunk.diff().filter(|it| it.rows.len() <= MAX_ROWS && !it.stops_early)?;
        let mut written = Written { splices: Vec::new(), recovered: vec![Recovery::Context] };
        let (mut start, mut above) = (0, 0);
        for _ in 0..MAX_PARTS {
            let part = |end: usize| self.part(diff, start..end);
            let fits = |end: &usize| {
                let part = part(*end);
                !matches!(Search { hunk: &part, ..self }.find_lines(), Ok(None))
            };
            let mut ends = cuts(&diff.rows, start);
            (start > 0 || !ends.is_empty()).then_some(())?;
            ends.push(diff.rows.len());
            let end = *ends[..ends.partition_point(fits)].last()?;

            let quoted = diff.rows[start..end].iter().filter(|row| row.is_old());
            let letters = quoted.flat_map(|row| row.text.chars()).filter(|c| c.is_alphanumeric());
            let part = part(end);
            let search = Search { hunk: &part, is_alone: false, ..self };
            let lines = search.lines_of(search.find_lines().ok()??.first()?);
            (letters.count() >= TELLING_LETTERS && lines.start >= above).then_some(())?;
            (start == 0 || !self.may_run_on(diff.rows.split_at(start), above..lines.start))
                .then_some(())?;
            let more = search.write_whole().ok()?;
            written.splices.extend(more.splices);
            written.recovered.extend(more.recovered);
            if end == diff.rows.len() {
                return Some(written);
            }
            (start, above) = (end, lines.end);
        }
        None
    }

    /// Whether the rows on one side of a cut resemble the lines that adjoin the other side's place.
    /// Then they may be a misquotation of those, which happens to fit somewhere else.
    fn may_run_on(self, (upper, lower): (&[Row], &[Row]), gap: Range<usize>) -> bool {
        let gap = gap.map(|line| self.source.line(line));
        resembles(lower.iter(), gap.clone()) || resembles(upper.iter().rev(), gap.rev())
    }

    fn part(self, diff: &Diff, rows: Range<usize>) -> Hunk {
        let (is_first, is_last) = (rows.start == 0, rows.end == diff.rows.len());
        let part = Diff {
            rows: diff.rows[rows].to_vec(),
            at_end: diff.at_end && is_last,
            final_newline: diff.final_newline.filter(|_| is_last),
            has_heading: diff.has_heading,
            ..Diff::default()
        };
        if is_first { with_body(self.hunk, Body::Diff(part)) } else { Hunk::new(Body::Diff(part)) }
    }
}

/// Whether half of the first rows, or more, share most of their words with one of the first lines.
fn resembles<'t>(
    rows: impl Iterator<Item = &'t Row>,
    lines: impl Iterator<Item = &'t str>,
) -> bool {
    let words_of =
        |line: &'t str| Some(words(line).collect::<HashSet<_>>()).filter(|it| !it.is_empty());
    // The rows past the next change may belong to yet another part.
    let mut has_changed = false;
    let rows = rows.take_while(|row| {
        has_changed |= row.tag != Tag::Keep;
        !has_changed || row.tag != Tag::Keep
    });
    let rows = rows.filter(|row| row.is_old()).filter_map(|row| words_of(&row.text));
    let rows: Vec<_> = rows.take(ROWS_AT_CUT).collect();
    let lines: Vec<_> = lines.filter_map(words_of).take(rows.len() + 1).collect();
    let is_near = |row: &&HashSet<&str>| {
        lines.iter().any(|line| 3 * row.intersection(line).count() >= 2 * row.len().max(line.len()))
    };
    !rows.is_empty() && 2 * rows.iter().filter(is_near).count() >= rows.len()
}

/// The rows after `start` that may begin a part: those with a kept line on each side of the cut,
/// and a change beyond each of those.
fn cuts(rows: &[Row], start: usize) -> Vec<usize> {
    let (mut cuts, mut at) = (Vec::new(), start);
    for run in rows[start..].chunk_by(|a, b| (a.tag == Tag::Keep) == (b.tag == Tag::Keep)) {
        if run[0].tag == Tag::Keep && at > start && at + run.len() < rows.len() {
            cuts.extend((at..).zip(run).filter(|(_, row)| row.is_anchor()).map(|it| it.0).skip(1));
        }
        at += run.len();
    }
    cuts
}
