//! Hunks that quote no text, and are placed by a line number, a scope or the end of the file.

use super::choose::Candidate;
use super::{Search, Written};
use crate::Reason;
use crate::family::Family;
use crate::row::{Row, Tag};
use crate::text::{closes, indent_of, is_blank, opens_block, starts_definition};
use crate::write::{self, Step};

impl Search<'_, '_> {
    pub(super) fn write_unanchored(self) -> Result<Written, Reason> {
        let (rows, at) = (self.rows(), self.insertion_point()?);
        let mut line = at;
        let mut steps = Vec::new();
        for row in &rows {
            steps.push(Step::of(row, line));
            line += usize::from(row.is_old());
        }
        let added: Vec<&str> =
            rows.iter().filter(|row| !row.is_old()).map(|row| &*row.text).collect();
        let is_counted = self.hunk.diff().is_some_and(|diff| diff.is_counted);
        let first = added.iter().find(|text| !is_blank(text)).filter(|_| line == at);
        let Some(first) = first else { return write::steps(self, &steps, None) };

        let is_at = |start: usize| {
            let is_same = |(text, line): (&&str, usize)| {
                let actual = self.source.line(line);
                if is_counted { *text == actual } else { text.trim() == actual.trim() }
            };
            added.iter().zip(start..).all(is_same)
        };
        let before_end = at.checked_sub(added.len()).filter(|_| self.hunk.near.is_none());
        // A program's diff may repeat short lines, or lengthen a run.
        let letters = |text: &&str| text.chars().filter(|c| c.is_alphanumeric()).count();
        let may_repeat = self.hunk.diff().is_some_and(|diff| diff.may_repeat)
            || (is_counted && at.checked_sub(added.len()).is_some_and(is_at));
        let is_telling =
            !may_repeat && added.iter().map(letters).max() > Some(if is_counted { 2 } else { 0 });
        if let Some(start) =
            [at].into_iter().chain(before_end).find(|&start| is_telling && is_at(start))
        {
            return Err(self.applied(start..start + added.len()));
        }
        let source = self.source;
        let mut own =
            (0..source.len()).map(|line| source.line(line)).filter(|line| line.trim().len() > 6);
        if at == 0
            && !may_repeat
            && own
                .next()
                .zip(own.next_back())
                .is_some_and(|(top, end)| added.contains(&top) && added.contains(&end))
        {
            return Err(self.misplaced(
                "would add a second copy of the file above it. Quote the lines to change".into(),
            ));
        }
        let above = source.above(at).map_or("", |line| source.line(line));
        let is_beside =
            indent_of(first).len() <= indent_of(above).len() && starts_definition(first);
        if !is_counted
            && is_beside
            && starts_definition(above)
            && opens_block(above)
            && !above.contains("class ")
            && !above.contains("impl")
        {
            return Err(self.misplaced("would put a definition inside the one that it names. Quote the lines around its place".into()));
        }
        let depth = if is_counted { None } else { self.depth_for(first, at) };
        write::steps(self, &steps, depth.as_deref())
    }

    /// The line at which the hunk's rows start.
    pub(super) fn insertion_point(self) -> Result<usize, Reason> {
        let (source, diff) = (self.source, self.hunk.diff());
        let blanks = self.rows().iter().filter(|row| Row::is_old(row)).count();
        let fits = |at: &usize| {
            at.checked_add(blanks).is_some_and(|end| end <= source.len())
                && (*at..at + blanks).all(|line| source.is_blank(line))
        };
        let at = if source.len() == 0 && blanks == 0 {
            Some(0)
        } else if !self.hunk.scopes.is_empty() && !self.has_heading() {
            Some(self.below_scope()?)
        } else if let Some(hint) = self.hint() {
            let adds = diff.is_some_and(|diff| diff.rows.iter().all(|row| row.tag == Tag::Add));
            (adds || blanks > 0).then_some(hint)
        } else if diff.is_some_and(|diff| diff.at_end) || source.above(usize::MAX).is_none() {
            source.len().checked_sub(blanks)
        } else {
            None
        };
        let at = at.ok_or(Reason::EmptyOld { hunk: self.number })?;
        Some(at).filter(fits).ok_or_else(|| {
            let (line, lines) = (at.saturating_add(1), source.len());
            self.misplaced(format!(
                "quotes no text, and does not fit at line {line} of the file's {lines}. Quote the \
                 lines around it"
            ))
        })
    }

    fn below_scope(self) -> Result<usize, Reason> {
        let innermost = self.hunk.scopes.last().map_or("", |scope| scope.trim());
        let alone = crate::Hunk { scopes: vec![innermost.to_owned()], ..self.hunk.clone() };
        if (Search { hunk: &alone, ..self }).scope_blocks().is_empty() {
            return Err(self.misplaced(format!(
                "goes under `{}`, which is not in the file. Quote the lines around it",
                crate::view::clipped(innermost)
            )));
        }
        match self.scope_blocks().as_slice() {
            [only] => Ok(only.start + 1),
            several => {
                let line = |start| Candidate { id: start, lines: start..start + 1, is_close: true };
                Err(self
                    .ambiguous(&several.iter().map(|block| line(block.start)).collect::<Vec<_>>()))
            }
        }
    }

    /// The indentation for the `first` line inserted at `at`, where its own cannot be right.
    fn depth_for(self, first: &str, at: usize) -> Option<String> {
        let source = self.source;
        if !source.family.is_code() || source.family == Family::Make {
            return None;
        }
        let (above, below) = (source.line(source.above(at)?), source.line(source.at_or_below(at)?));
        let (own, outer, next) = (indent_of(first), indent_of(above), indent_of(below));
        let starts_body = opens_block(source.family.code_of(above));
        // A definition as shallow as the line above is meant to stand beside it, not inside it.
        let is_sibling = own.len() <= outer.len() && starts_definition(first);
        let is_stranded =
            own.is_empty() && !outer.is_empty() && (!next.is_empty() || closes(below));
        if if starts_body { is_sibling } else { !is_stranded } {
            return None;
        }
        let beside = if closes(below) { (!starts_body).then_some(outer) } else { Some(next) };
        self.outline.depth_at(at).or(beside.map(str::to_owned))
    }
}
