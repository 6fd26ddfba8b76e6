//! Noticing an edit that has been made before. One that only adds text still finds its anchor, and
//! would add the text again.

use std::collections::HashSet;
use std::ops::Range;

use super::{Found, Placed, Search};
use crate::Reason;
use crate::row::{Row, Tag};
use crate::text::{alike, is_blank, key, splits_token};

/// Less text than this may be in a file by chance.
const TELLING_LETTERS: usize = 8;
const MAX_SHIFT: usize = 64;

impl Search<'_, '_> {
    pub(super) fn refuse_if_applied(self, places: &[Found]) -> Result<(), Reason> {
        let mut applied = places.iter().map(|place| match place {
            Found::Fragment(bytes) => self.new_text_around(bytes),
            Found::Lines(placed) => self.new_lines_around(placed),
        });
        match applied.next().flatten() {
            Some(lines) if applied.all(|lines| lines.is_some()) => Err(self.applied(lines)),
            _ => Ok(()),
        }
    }

    /// For a hunk whose old text is not in the file.
    pub(super) fn refuse_if_only_new_is_there(self, rows: &[Row]) -> Result<(), Reason> {
        let new = new_side(rows);
        let letters = new.iter().flat_map(|line| line.chars()).filter(|c| c.is_alphanumeric());
        let removes = rows.iter().any(|row| row.tag == Tag::Remove);
        let is_bounded = |row: Option<&Row>| row.is_some_and(|row| row.tag == Tag::Keep);
        let shows = rows.iter().any(|row| row.tag == Tag::Add)
            || (removes && is_bounded(rows.first()) && is_bounded(rows.last()));
        if !shows || letters.take(TELLING_LETTERS).count() < TELLING_LETTERS {
            return Ok(());
        }
        let filled = self.source.filled();
        let keys: Vec<u32> = new.iter().map(|line| key(line)).collect();
        match filled.find(&keys).first().and_then(|&hit| self.holds(filled.lines[hit], &new)) {
            Some(lines) => Err(self.applied(lines)),
            None => Ok(()),
        }
    }

    fn new_text_around(self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let (text, new) = (self.source.text, self.fragment_text(bytes.start));
        let mut starts = new.match_indices(&text[bytes.clone()]).take(16);
        starts.find_map(|(offset, _)| {
            let start = bytes.start.checked_sub(offset)?;
            let end = start + new.len();
            let is_there = text.get(start..end) == Some(&new)
                && !splits_token(text, start)
                && !splits_token(text, end);
            is_there.then(|| self.lines_of(&Found::Fragment(start..end)))
        })
    }

    fn new_lines_around(self, placed: &Placed) -> Option<Range<usize>> {
        let Placed { rows, spans, .. } = placed;
        let (new, lines) = (new_side(rows), placed.lines());
        let added = || rows.iter().filter(|row| row.tag == Tag::Add && !is_blank(&row.text));
        let blanks = rows.iter().take_while(|row| !row.is_anchor()).filter(|row| row.is_old());
        let is_at_hint = self.hint() == lines.start.checked_sub(blanks.count());

        // The number names a repeat that has been changed, and the old text is only at another.
        if let Some(hint) = self.hint().filter(|_| !is_at_hint && added().next().is_some())
            && let Some(there) = self.holds(hint, &new)
            && (there.end <= lines.start || lines.end <= there.start)
        {
            return Some(there);
        }
        let extra = new.len().checked_sub(spans.len()).filter(|&extra| extra > 0)?;
        let is_exact = is_at_hint && self.hunk.diff().is_some_and(|diff| diff.is_counted);
        if is_exact {
            if self.hunk.diff().is_some_and(|diff| diff.may_repeat) {
                return None;
            }
            // A program's diff may lengthen a run of equal lines.
            let old: HashSet<&str> =
                rows.iter().filter(|row| row.is_old()).map(|row| row.text.as_str()).collect();
            if added().all(|row| old.contains(row.text.as_str())) {
                return None;
            }
        }
        let leading = rows.iter().take_while(|row| !row.is_anchor());
        let leading = leading.filter(|row| !is_blank(&row.text)).count();
        // The new lines may be above the old ones, below them, or both.
        let shifts = (0..=extra.min(MAX_SHIFT)).chain([leading, extra]);
        let there = shifts.take(if is_exact { 1 } else { usize::MAX }).find_map(|shift| {
            let first = (0..shift).try_fold(lines.start, |line, _| self.source.above(line))?;
            self.holds(first, &new).filter(|there| there.end >= lines.end)
        })?;
        // One more closing bracket looks like the next one, apart from its depth.
        let is_telling = !is_exact && added().any(|row| row.text.contains(char::is_alphanumeric));
        let actual = there.clone().map(|line| self.source.line(line)).filter(|l| !is_blank(l));
        (is_telling || actual.eq(new.iter().copied())).then_some(there)
    }

    /// The lines from `first` on, if apart from blank ones they are `expected`.
    fn holds(self, first: usize, expected: &[&str]) -> Option<Range<usize>> {
        let end = expected.iter().try_fold(first, |from, text| {
            let line = self.source.at_or_below(from)?;
            alike(text, self.source.line(line)).then_some(line + 1)
        })?;
        Some(first..end)
    }

    pub(super) fn applied(self, lines: Range<usize>) -> Reason {
        Reason::AlreadyApplied { hunk: self.number, view: self.source.quote(lines) }
    }
}

fn new_side(rows: &[Row]) -> Vec<&str> {
    let new = rows.iter().filter(|row| row.tag != Tag::Remove && !is_blank(&row.text));
    new.map(|row| row.text.as_str()).collect()
}
