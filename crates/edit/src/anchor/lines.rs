//! Places where every quoted line is there, give or take white space and typography.

use std::ops::Range;

use super::choose::Candidate;
use super::{Found, Placed, Search};
use crate::Reason;
use crate::hunk::{Form, Places};
use crate::row::{Row, Tag};
use crate::text::{alike, indent_of, is_blank, key, same_tokens, same_words};

/// Places that do not overlap are compared in one pass over the file. This allows for several.
const PASSES: usize = 8;

/// An anchor row, and how many blank lines are quoted above it.
struct Anchor<'r> {
    row: &'r Row,
    blanks_above: usize,
}

impl Search<'_, '_> {
    pub(super) fn find_lines(self) -> Result<Option<Vec<Found>>, Reason> {
        let rows = self.rows();
        if let Some(spans) = self.exactly_at_hint(&rows) {
            return Ok(Some(vec![Found::Lines(Placed { rows, spans, recovered: Vec::new() })]));
        }
        let (anchors, blanks_below) = anchors_of(&rows);
        let quoted: Vec<&str> = anchors.iter().map(|anchor| anchor.row.text.as_str()).collect();
        let keys: Vec<u32> = quoted.iter().map(|text| key(text)).collect();
        let probed = self.source.probe(&quoted, &keys).map(|places| places.concat());
        let (filled, hits): (&[usize], Vec<usize>) = match &probed {
            Some(lines) => (lines, (0..lines.len()).step_by(anchors.len()).collect()),
            None => (&self.source.filled().lines, self.source.filled().find(&keys)),
        };
        let lines_of = |hit: usize| &filled[hit..hit + anchors.len()];
        let is_repetitive = hits.len() * anchors.len() > PASSES * filled.len() + (1 << 16);

        let mut candidates = Vec::new();
        for &hit in &hits {
            let lines = lines_of(hit);
            let is_close =
                if is_repetitive { Some(true) } else { self.grade(&anchors, blanks_below, lines) };
            let Some(is_close) = is_close else { continue };
            let start = lines[0].saturating_sub(anchors[0].blanks_above);
            candidates.push(Candidate {
                id: hit,
                lines: start..lines[lines.len() - 1] + 1,
                is_close,
            });
        }
        if candidates.is_empty() {
            return Ok(None);
        }
        let mut places = Vec::new();
        for hit in self.choose(candidates)? {
            if is_repetitive && self.grade(&anchors, blanks_below, lines_of(hit)).is_none() {
                return Ok(None);
            }
            let spans = lines_of(hit).iter().map(|&line| line..line + 1).collect();
            places.push(Found::Lines(Placed { rows: rows.clone(), spans, recovered: Vec::new() }));
        }
        Ok(Some(places))
    }

    /// A diff's context lines may lack the space that marks them, so that reading took one from
    /// their indentation. Then they are all indented oddly, and the changed lines are not.
    pub(super) fn with_context_marked(self, mut placed: Placed) -> Placed {
        let is_plain = |row: &&Row| !is_blank(&row.text) && !row.text.trim_start().starts_with('*');
        let is_odd = |row: &Row| indent_of(&row.text).matches(' ').count() % 2 == 1;
        let is_as_expected =
            |row: &Row| is_odd(row) == (row.tag == Tag::Keep && row.text.starts_with(' '));
        let mut anchors = placed.rows.iter().filter(|row| row.is_anchor()).zip(&placed.spans);
        let is_off = |(row, span): (&Row, &Range<usize>)| {
            is_plain(&row)
                && is_odd(row)
                && indent_of(&row.text) != indent_of(self.source.line(span.start))
        };
        if self.hunk.diff().is_some()
            && anchors.any(is_off)
            && placed.rows.iter().filter(is_plain).all(is_as_expected)
        {
            let kept = placed.rows.iter_mut().filter(|row| row.tag == Tag::Keep);
            kept.filter(|row| row.text.starts_with([' ', '*']))
                .for_each(|row| row.text.insert(0, ' '));
        }
        placed
    }

    /// A hunk that is right in every way needs no search, so a long diff applies in linear time.
    fn exactly_at_hint(self, rows: &[Row]) -> Option<Vec<Range<usize>>> {
        let start = self.hint().filter(|_| self.hunk.places == Places::One)?;
        let is_scoped = !self.hunk.scopes.is_empty() && !self.has_heading();
        if is_scoped || start >= self.source.len() {
            return None;
        }
        let mut spans = Vec::new();
        for (row, line) in rows.iter().filter(|row| row.is_old()).zip(start..) {
            if line >= self.source.len() || row.text != self.source.line(line) {
                return None;
            } else if row.is_anchor() {
                spans.push(line..line + 1);
            }
        }
        Some(spans)
    }

    /// `None` if the rows are not at `lines` after all. Otherwise, whether they differ in nothing
    /// that a reader could have seen.
    fn grade(self, anchors: &[Anchor<'_>], blanks_below: usize, lines: &[usize]) -> Option<bool> {
        let (source, form) = (self.source, self.hunk.form());
        let mut is_close = true;
        for (at, (anchor, &line)) in anchors.iter().zip(lines).enumerate() {
            let (quoted, actual) = (anchor.row.text.as_str(), source.line(line));
            let (ours, theirs) = (indent_of(quoted), indent_of(actual));
            if !same_words(quoted, actual) {
                let is_kept = anchor.row.tag == Tag::Keep;
                if !(if is_kept { alike(quoted, actual) } else { same_tokens(quoted, actual) }) {
                    return None;
                }
                is_close = false;
            }
            is_close &= match form {
                Form::Counted => ours.len() == theirs.len(),
                Form::Text if at == 0 && ours.is_empty() => true,
                _ => ours == theirs,
            };
            // Space at the end of a line is easily lost, but is not invented.
            is_close &= actual.ends_with(&quoted[quoted.trim_end().len()..]);
            is_close &= match at.checked_sub(1) {
                Some(previous) => line - lines[previous] - 1 == anchor.blanks_above,
                None => (1..=anchor.blanks_above)
                    .all(|up| line.checked_sub(up).is_some_and(|line| source.is_blank(line))),
            };
        }
        let last = *lines.last()?;
        Some(is_close && (1..=blanks_below).all(|down| source.is_blank(last + down)))
    }
}

/// The anchor rows, and how many blank lines are quoted below the last.
fn anchors_of(rows: &[Row]) -> (Vec<Anchor<'_>>, usize) {
    let (mut anchors, mut blanks) = (Vec::new(), 0);
    for row in rows.iter().filter(|row| row.is_old()) {
        if is_blank(&row.text) {
            blanks += 1;
        } else {
            anchors.push(Anchor { row, blanks_above: std::mem::take(&mut blanks) });
        }
    }
    (anchors, blanks)
}
