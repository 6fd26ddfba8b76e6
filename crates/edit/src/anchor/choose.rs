//! Choosing among the places that a hunk fits.

use std::ops::Range;

use super::Search;
use crate::Reason;
use crate::hunk::Places;
use crate::source::Source;
use crate::text::{alike, closes, indent_of, splits_token};
use crate::view::clipped;

/// A line number that is off chooses a place only if every other is this many times as far.
const DECISIVE: usize = 4;
/// A scope line that occurs more often than this says nothing.
const MAX_SCOPE_LINES: usize = 256;
/// Up to this many places are shown with the lines around them.
const FEW: usize = 6;

#[derive(Clone)]
pub(super) struct Candidate {
    /// What the search that found it knows it by.
    pub(super) id: usize,
    pub(super) lines: Range<usize>,
    /// It differs from the hunk in nothing that a reader could have seen.
    pub(super) is_close: bool,
}

impl Search<'_, '_> {
    /// The ids of the places that are meant, out of at least one, in text order.
    pub(super) fn choose(self, mut all: Vec<Candidate>) -> Result<Vec<usize>, Reason> {
        if self.hunk.places != Places::One {
            prefer(&mut all, |place| place.is_close);
            all.dedup_by(|later, earlier| later.lines.start < earlier.lines.end);
            return self.check_count(all.iter().map(|place| place.id).collect());
        }
        let is_named = |place: &Candidate| Some(place.lines.start) == self.hint();
        if !(self.has_heading() && (all.len() == 1 || all.iter().any(is_named))) {
            self.keep_in_scope(&mut all)?;
        }
        if self.hunk.diff().is_some_and(|diff| diff.at_end) {
            let end = self.source.above(usize::MAX).map_or(0, |last| last + 1);
            prefer(&mut all, |place| place.lines.end >= end);
        }
        // The number may point at one repeat, and the indentation at another.
        if !all.iter().any(|place| is_named(place) && !place.is_close) {
            prefer(&mut all, |place| place.is_close);
        } else if all.iter().any(|place| place.is_close) {
            return Err(self.ambiguous(&all));
        }
        match all.as_slice() {
            [only] => Ok(vec![only.id]),
            _ => self.nearest(&all).map(|id| vec![id]).ok_or_else(|| self.ambiguous(&all)),
        }
    }

    pub(super) fn check_count(self, ids: Vec<usize>) -> Result<Vec<usize>, Reason> {
        match self.hunk.places {
            Places::Exactly(expected) if expected != ids.len() => Err(self.misplaced(format!(
                "expects {expected} occurrences of its old text, but there are {}",
                ids.len()
            ))),
            _ => Ok(ids),
        }
    }

    pub(super) fn has_heading(self) -> bool {
        self.hunk.diff().is_some_and(|diff| diff.has_heading)
    }

    fn nearest(self, all: &[Candidate]) -> Option<usize> {
        let hint = self.hint()?;
        let distance = |place: &Candidate| place.lines.start.abs_diff(hint);
        let best = all.iter().min_by_key(|place| distance(place))?;
        let others = all.iter().filter(|place| place.id != best.id);
        let (least, next) = (distance(best), others.map(distance).min()?);
        // A model that does not know the line writes 1.
        let is_known = least == 0 || hint > 0;
        (is_known && next > 0 && next >= least.saturating_mul(DECISIVE)).then_some(best.id)
    }

    fn keep_in_scope(self, all: &mut Vec<Candidate>) -> Result<(), Reason> {
        let blocks = self.scope_blocks();
        let Some(first) = blocks.first() else { return Ok(()) };
        let is_inside = |place: &Candidate| {
            blocks
                .iter()
                .any(|block| place.lines.start < block.end && block.start < place.lines.end)
        };
        let is_below = |place: &Candidate| place.lines.end > first.start;
        if all.iter().any(is_inside) {
            all.retain(is_inside);
        } else if self.has_heading() {
            // A heading is only a guess.
        } else if !all.iter().any(is_below) {
            let scope = clipped(self.source.line(first.start).trim());
            return Err(self.misplaced(format!(
                "is meant for somewhere under `{scope}` (line {}), but its old text is only above \
                 that line:\n{}",
                first.start + 1,
                self.source.quote(all[0].lines.clone())
            )));
        } else if blocks.len() == 1 && first.len() == 1 {
            // A line that opens nothing marks where to start looking.
            all.retain(is_below);
            all.truncate(1);
        }
        Ok(())
    }

    /// Each line that the hunk's innermost scope may mean, with the block that it opens.
    pub(super) fn scope_blocks(self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for scope in &self.hunk.scopes {
            let mut lines = lines_like(self.source, scope);
            let outer = blocks.first().map_or(0, |block| block.start + 1);
            prefer(&mut lines, |line| *line >= outer);
            prefer(&mut lines, |line| blocks.iter().any(|block| block.contains(line)));
            if (1..=MAX_SCOPE_LINES).contains(&lines.len()) {
                blocks = lines.into_iter().map(|line| block_of(self.source, line)).collect();
            }
        }
        blocks
    }

    pub(super) fn ambiguous(self, all: &[Candidate]) -> Reason {
        let mut starts: Vec<usize> = all.iter().map(|place| place.lines.start).collect();
        let lines = starts.iter().map(|start| start + 1).collect();
        starts.dedup();
        let view = if starts.len() <= FEW {
            let around = |place: &Candidate| {
                let Range { start, end } = place.lines;
                let above = self.source.above(start).unwrap_or(start);
                let below = self.source.at_or_below(end).unwrap_or(end);
                let shown = (above..=below).filter(|&line| line < start + 2 || line + 1 >= end);
                format!("at line {}:\n{}", start + 1, self.source.quote(shown))
            };
            all.iter().take(FEW).map(around).collect::<Vec<_>>().join("\n")
        } else {
            self.source.quote(starts)
        };
        Reason::Ambiguous { hunk: self.number, lines, view }
    }
}

/// Keeps the items that pass `test`, if any do.
pub(super) fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.iter().any(&test) {
        items.retain(test);
    }
}

/// The lines that are `scope`, or failing that hold it. Models often stop before the parameters.
fn lines_like(source: &Source<'_>, scope: &str) -> Vec<usize> {
    let (filled, scope) = (source.filled(), scope.trim());
    let hits = filled.find(&[crate::text::key(scope)]).into_iter().map(|hit| filled.lines[hit]);
    let mut lines: Vec<usize> = hits.filter(|&line| alike(source.line(line), scope)).collect();
    let part = scope.trim_end_matches([':', '{', ' ', '(', ')', '.']);
    if lines.is_empty() && !part.is_empty() {
        let is_whole = |at: &usize| {
            !splits_token(source.text, *at) && !splits_token(source.text, at + part.len())
        };
        let hits = memchr::memmem::find_iter(source.text.as_bytes(), part).filter(is_whole);
        lines = hits.map(|at| source.line_at(at)).collect();
        lines.dedup();
    }
    lines
}

/// The line and those indented under it.
fn block_of(source: &Source<'_>, first: usize) -> Range<usize> {
    let depth = indent_of(source.line(first)).len();
    let mut end = first + 1;
    for line in (first + 1..source.len()).filter(|&line| !source.is_blank(line)) {
        let text = source.line(line);
        let own = indent_of(text).len();
        let goes_on = closes(text) || matches!(text.trim(), "{" | "where");
        if own < depth || (own == depth && !goes_on) {
            break;
        }
        end = line + 1;
    }
    first..end
}
