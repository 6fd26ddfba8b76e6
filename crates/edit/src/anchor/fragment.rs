//! Old text that is in the file to the letter, and may start or end within a line.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::Finder;

use super::choose::Candidate;
use super::{Found, Placed, Search, Written};
use crate::family::Family;
use crate::hunk::{Body, Form, Places};
use crate::row;
use crate::text::{indent_of, is_blank, splits_token};
use crate::write::Splice;
use crate::{Change, Reason};

impl Search<'_, '_> {
    pub(super) fn find_text(self, old: &str, new: &str) -> Result<Option<Vec<Found>>, Reason> {
        let mut hits = self.occurrences(old);
        if hits.is_empty() {
            return Ok(None);
        } else if self.hunk.places != Places::One {
            hits.dedup_by(|later, earlier| later.start < earlier.end);
            self.check_count((0..hits.len()).collect())?;
            return Ok(Some(hits.into_iter().map(|hit| self.widen(hit, old, new)).collect()));
        }
        let candidates = self.candidates(&hits);
        // A repeat that differs only in what cannot be seen is as likely to be the one meant.
        if let ([hit], [only]) = (hits.as_slice(), candidates.as_slice())
            && self.covers_lines(hit)
            && let Some(places) = self.find_lines()?
            && places.iter().any(|place| !only.lines.contains(&self.lines_of(place).start))
        {
            return Ok(Some(places));
        }
        let chosen = self.choose(candidates)?;
        Ok(Some(chosen.into_iter().map(|id| self.widen(hits[id].clone(), old, new)).collect()))
    }

    /// A dialect of whole lines may still quote a part of one. That part must stand on its own, or
    /// be left as it is where it is cut: `return a` is not a part of `return a + b`.
    pub(super) fn find_within_line(
        self,
        old: &str,
        new: &str,
    ) -> Result<Option<Vec<Found>>, Reason> {
        let (old, new) = (old.trim(), new.trim());
        let hits = self.occurrences(old);
        if hits.is_empty() || old.contains('\n') || new.contains('\n') || new.is_empty() {
            return Ok(None);
        }
        let mut places = Vec::new();
        for id in self.choose(self.candidates(&hits))? {
            let (before, after) = self.rest_of_lines(&hits[id]);
            // What a comment or a string says of some code is not that code.
            let family = self.source.family;
            let is_quoted =
                ['"', '\'', '`'].iter().any(|&mark| before.matches(mark).count() % 2 == 1);
            let is_remark =
                family.is_comment(before) || family.code_of(before) != before.trim_end();
            if family != Family::Prose && (is_quoted || is_remark) {
                return Ok(None);
            }
            let (before, after) = (before.trim(), self.source.family.code_of(after).trim());
            let same_start = old.split(' ').next() == new.split(' ').next();
            let same_end = old.rsplit(' ').next() == new.rsplit(' ').next();
            let starts_well = before.is_empty() || before.ends_with(['(', '[', '{', ',', '=', ':']);
            let ends_well = after.is_empty() || after.starts_with([')', ']', '}', ',', ';', ':']);
            let keeps_start = same_start && before.ends_with(char::is_alphanumeric);
            if !((starts_well || keeps_start) && (ends_well || same_end)) {
                return Ok(None);
            }
            places.push(Found::Fragment(hits[id].clone()));
        }
        Ok(Some(places))
    }

    pub(super) fn write_fragment(self, bytes: Range<usize>) -> Result<Written, Reason> {
        let text = self.fragment_text(bytes.start).into_owned();
        if self.mixes_indents(&bytes, &text) {
            let view = self.source.quote(self.lines_of(&Found::Fragment(bytes)));
            return Err(self.misplaced(format!(
                "mixes tabs and spaces. Quote whole lines, and indent the new ones as these are:\n{view}"
            )));
        }
        Ok(Written { splices: vec![Splice::Text(Change::new(bytes, text))], recovered: Vec::new() })
    }

    /// A fragment quotes no indentation, so nothing tells how many spaces stand for a tab.
    fn mixes_indents(self, bytes: &Range<usize>, new: &str) -> bool {
        let source = self.source;
        if !source.family.is_code() || !new.contains('\n') {
            return false;
        }
        let other = match source.line(source.line_at(bytes.start)).bytes().next() {
            Some(b'\t') => "\n  ",
            Some(b' ') => "\n\t",
            _ => return false,
        };
        // The lines of a string are indented as they please.
        let has_string = ["`", "\"\"\"", "'''", "r#\"", "<<"].iter().any(|mark| new.contains(mark));
        new.contains(other) && !has_string && !source.text.contains(other)
    }

    /// The new text, as it would be written at `offset`.
    pub(super) fn fragment_text(&self, offset: usize) -> Cow<'_, str> {
        let Body::Sides { new, form, .. } = &self.hunk.body else { return Cow::Borrowed("") };
        let new = if *form == Form::Text { new } else { new.trim() };
        match self.source.ending(self.source.line_at(offset)) {
            "\n" => Cow::Borrowed(new),
            ending => Cow::Owned(new.replace('\n', ending)),
        }
    }

    /// Every occurrence that cuts through no name, number, operator, indentation or line ending.
    fn occurrences(self, old: &str) -> Vec<Range<usize>> {
        let mut hits = self.occurrences_of_bytes(old);
        if old.contains('\n') && self.source.has_carriage_returns() {
            hits.extend(self.occurrences_of_bytes(&old.replace('\n', "\r\n")));
            hits.sort_unstable_by_key(|hit| hit.start);
        }
        hits
    }

    fn occurrences_of_bytes(self, old: &str) -> Vec<Range<usize>> {
        let (source, bytes) = (self.source, self.source.text.as_bytes());
        let is_space = |at: usize| matches!(bytes.get(at), Some(b' ' | b'\t'));
        let is_clean_cut = |at: usize| {
            let splits_ending = at > 0 && bytes[at - 1..].starts_with(b"\r\n");
            // Replacing all must not pass over the repeats that are deeper.
            let splits_indent =
                self.hunk.places == Places::One && at > 0 && is_space(at - 1) && is_space(at) && {
                    let start = source.start(source.line_at(at));
                    (start..at).rev().all(is_space)
                };
            !splits_ending && !splits_indent && !splits_token(source.text, at)
        };
        if let Some(starts) = source.known_offsets(old) {
            let hits = starts.iter().map(|&start| start..start + old.len());
            let is_clean = |hit: &Range<usize>| is_clean_cut(hit.start) && is_clean_cut(hit.end);
            return hits.filter(|hit| hit.start >= source.start(0)).filter(is_clean).collect();
        }
        let (finder, mut hits) = (Finder::new(old), Vec::new());
        let find = |from: usize| Some(from + finder.find(bytes.get(from..)?)?);
        let (mut next, mut previous) = (find(source.start(0)), None);
        while let Some(start) = next {
            let end = start + old.len();
            if is_clean_cut(start) && is_clean_cut(end) {
                hits.push(start..end);
            }
            // Repeats that overlap are repeats too. They recur at one period, so only the bytes
            // that each adds need comparing.
            let period = previous.replace(start).map(|previous| start - previous);
            let recurs = |&period: &usize| {
                period < old.len() && bytes[end..].starts_with(&bytes[end - period..end])
            };
            next = period.filter(recurs).map(|period| start + period).or_else(|| find(start + 1));
        }
        hits
    }

    fn candidates(self, hits: &[Range<usize>]) -> Vec<Candidate> {
        let candidate = |(id, hit): (usize, &Range<usize>)| Candidate {
            id,
            lines: self.lines_of(&Found::Fragment(hit.clone())),
            is_close: true,
        };
        hits.iter().enumerate().map(candidate).collect()
    }

    /// What the first line has before `bytes`, and the last after them.
    fn rest_of_lines(&self, bytes: &Range<usize>) -> (&str, &str) {
        let source = self.source;
        let (first, last) = (source.line_at(bytes.start), source.line_at(bytes.end - 1));
        let end = source.start(last) + source.line(last).len();
        (
            &source.text[source.start(first)..bytes.start],
            source.text.get(bytes.end..end).unwrap_or(""),
        )
    }

    fn covers_lines(self, bytes: &Range<usize>) -> bool {
        let (before, after) = self.rest_of_lines(bytes);
        before.chars().rev().all(char::is_whitespace) && is_blank(after)
    }

    /// A hit that starts at a line's first word is treated as whole lines, so that the lines it
    /// adds are indented and the lines it deletes leave nothing behind.
    fn widen(self, hit: Range<usize>, old: &str, new: &str) -> Found {
        // A line break that starts both sides stays, and the lines after it are whole.
        if let (Some(old), Some(new)) = (old.strip_prefix('\n'), new.strip_prefix('\n'))
            && [old, new].iter().all(|side| !is_blank(side) && !side.starts_with('\n'))
        {
            let start = self.source.start(self.source.line_at(hit.start) + 1);
            let lines = Some(self.widen(start..hit.end, old, new));
            return lines
                .filter(|it| matches!(it, Found::Lines(_)))
                .unwrap_or(Found::Fragment(hit));
        }
        let (before, after) = self.rest_of_lines(&hit);
        let last_piece = old.rsplit('\n').next().unwrap_or(old);
        let ends_in_indent = !last_piece.is_empty() && is_blank(last_piece);
        let starts_line = before.chars().rev().all(char::is_whitespace)
            && !old.starts_with('\n')
            && (before.is_empty() || indent_of(old).is_empty());
        let is_plain = !new.contains('\n') && !new.is_empty() && indent_of(new) == indent_of(old);
        let shares_line = !is_blank(after) && (self.hunk.places != Places::One || new.is_empty());
        if !starts_line || ends_in_indent || shares_line || (is_plain && !old.contains('\n')) {
            return Found::Fragment(hit);
        }
        // Space at the end of a kept line stays on that line, even if more lines follow it.
        let is_idle = is_blank(after) && (new.is_empty() || new.lines().any(|l| l == last_piece));
        let after = if is_idle { "" } else { after };
        let rows = row::between(&format!("{old}{after}"), &format!("{new}{after}"));
        let old_rows = rows.iter().filter(|row| row.is_old()).zip(self.source.line_at(hit.start)..);
        let spans = old_rows.filter(|(row, _)| row.is_anchor()).map(|(_, line)| line..line + 1);
        Found::Lines(Placed { spans: spans.collect(), rows, recovered: Vec::new() })
    }
}
