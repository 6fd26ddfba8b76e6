//! The last resort: places where some kept lines were misquoted, left out or broken differently.
//!
//! A line that is to be removed is never allowed another name or value. Each liberty taken with a
//! kept line has to be paid for by lines that match.

use std::collections::HashMap;
use std::ops::Range;

use super::choose::Candidate;
use super::likeness::{is_ellipsis, is_reworded, is_same_code, joins_to};
use super::{Placed, Search};
use crate::hunk::{Form, Places};
use crate::row::{Row, Tag};
use crate::text::{alike, key, same_tokens, splits_token};
use crate::{Reason, Recovery};

/// How many lines in a row may be left out, or be joined into one.
const MAX_SKIPPED_COMMENTS: usize = 12;
const MAX_JOINED: usize = 24;
/// How many pairs of lines a search may compare. A hunk that needs more has no rare line.
const MAX_STEPS: usize = 20_000;

/// An anchor row, and what lies between it and the one before.
struct Anchor<'r> {
    row: &'r Row,
    key: u32,
    follows_added: bool,
}

/// One way of laying the anchors over the lines that are not blank.
#[derive(Default)]
struct Path {
    /// For each anchor, indexes into those lines.
    spans: Vec<Range<usize>>,
    owed: usize,
    paid: usize,
    recovered: Vec<Recovery>,
}

struct Walk<'w, 's, 'a> {
    search: Search<'s, 'a>,
    anchors: &'w [Anchor<'w>],
    ends_with_added: bool,
    /// Where each quoted line is in the file, by key.
    places: &'w HashMap<u32, Vec<usize>>,
}

impl Search<'_, '_> {
    pub(super) fn find_drifted(self, mut rows: Vec<Row>) -> Result<Option<Placed>, Reason> {
        if self.hunk.form() == Form::Counted || self.hunk.places != Places::One {
            return Ok(None);
        }
        // Before the first line or after the last, an ellipsis says nothing.
        let is_idle =
            |row: &Row| row.tag == Tag::Keep && is_ellipsis(&row.text, self.source.family);
        rows.pop_if(|row| is_idle(row));
        if rows.first().is_some_and(is_idle) {
            rows.remove(0);
        }
        let (mut anchors, mut follows_added) = (Vec::new(), false);
        for row in &rows {
            if row.is_anchor() {
                let follows_added = std::mem::take(&mut follows_added);
                anchors.push(Anchor { row, key: key(&row.text), follows_added });
            }
            follows_added |= row.tag == Tag::Add;
        }
        let filled = self.source.filled();
        let places = filled.places(&anchors.iter().map(|anchor| anchor.key).collect::<Vec<_>>());
        let walk = Walk {
            search: self,
            anchors: &anchors,
            ends_with_added: follows_added,
            places: &places,
        };
        let Some(starts) = walk.starts() else { return Ok(None) };
        let mut paths: Vec<Path> =
            starts.into_iter().filter_map(|start| walk.from(start)).collect();
        // Paths that end alike are one place, best reached with the fewest liberties.
        let end = |path: &Path| path.spans.last().map(|span| span.end);
        paths.sort_by_key(|path| (end(path), path.owed, path.recovered.len()));
        paths.dedup_by_key(|path| end(path));

        let lines_of = |span: &Range<usize>| match filled.lines[span.clone()] {
            [] => span
                .start
                .checked_sub(1)
                .map_or(0..0, |at| filled.lines[at] + 1..filled.lines[at] + 1),
            [first, .., last] | [first @ last] => first..last + 1,
        };
        let mut placed = Vec::new();
        for path in paths {
            let mut spans: Vec<Range<usize>> = path.spans.iter().map(lines_of).collect();
            // A row that is not in the file belongs with the next one, if none comes before it.
            let first = spans.iter().find(|span| !span.is_empty()).map_or(0, |span| span.start);
            spans
                .iter_mut()
                .take_while(|span| span.start == span.end)
                .for_each(|span| *span = first..first);
            placed.push((spans, path.recovered));
        }
        let candidate = |(id, (spans, _)): (usize, &(Vec<Range<usize>>, _))| Candidate {
            id,
            lines: spans[0].start..spans[spans.len() - 1].end,
            is_close: true,
        };
        let candidates: Vec<_> = placed.iter().enumerate().map(candidate).collect();
        if candidates.is_empty() {
            return Ok(None);
        }
        let chosen = self.choose(candidates)?.pop().map(|id| placed.swap_remove(id));
        Ok(chosen.map(|(spans, recovered)| Placed { rows, spans, recovered }))
    }
}

impl Walk<'_, '_, '_> {
    /// Where the first anchor may be: a little above any place of the two rarest lines before the
    /// first ellipsis. `None` if that is too many places to try.
    fn starts(&self) -> Option<Vec<usize>> {
        let head = self.anchors.iter().take_while(|anchor| !self.is_elision(anchor));
        let mut seeds: Vec<(usize, &Vec<usize>)> =
            head.map(|anchor| &self.places[&anchor.key]).enumerate().collect();
        seeds.retain(|(_, places)| !places.is_empty());
        seeds.sort_by_key(|(_, places)| places.len());
        // A removed line is at every place that fits, but a kept one may have drifted.
        let is_certain = |(at, _): &(usize, _)| self.anchors[*at].row.tag == Tag::Remove;
        seeds.truncate(if seeds.first().is_some_and(is_certain) { 1 } else { 2 });

        let count = self.search.source.filled().lines.len();
        let mut starts = Vec::new();
        if seeds.is_empty() {
            // Only other line breaks can explain a hunk none of whose lines is in the file.
            let first = self.anchors.first()?.row.text.trim();
            let begins = |at: &usize| {
                let line = self.line(*at).trim_ascii();
                line.len() > 2 && (first.starts_with(line) || line.starts_with(first))
            };
            starts.extend((0..count).filter(begins));
        }
        for (offset, places) in seeds {
            if places.len() > MAX_STEPS / MAX_JOINED {
                return None;
            }
            let reach = if offset == 0 { 0 } else { offset + MAX_JOINED };
            starts.extend(places.iter().flat_map(|&at| at.saturating_sub(reach)..=at));
        }
        starts.sort_unstable();
        starts.dedup();
        (starts.len() <= MAX_STEPS).then_some(starts)
    }

    fn from(&self, start: usize) -> Option<Path> {
        let (mut path, mut next) = (Path::default(), start);
        while let Some(anchor) = self.anchors.get(path.spans.len()) {
            let row = path.spans.len();
            if self.matches(row, next) {
                path.paid += usize::from(is_telling(&anchor.row.text));
                path.spans.push(next..next + 1);
            } else if let Some((rows, lines)) = self.rebroken(row, next) {
                path.spans.push(next..next + lines);
                path.spans.extend((1..rows).map(|_| next + lines..next + lines));
                path.recovered.push(Recovery::LineBreaks);
            } else {
                let (span, cost) = self.liberty(row, next)?;
                path.owed += cost;
                if path.owed > self.anchors.len() {
                    return None;
                }
                path.spans.push(span);
                path.recovered.push(Recovery::Context);
            }
            next = path.spans.last()?.end;
        }
        (path.paid >= path.owed && next > start).then_some(path)
    }

    /// The lines that a row which does not match may stand for, and what that costs.
    fn liberty(&self, row: usize, at: usize) -> Option<(Range<usize>, usize)> {
        let (anchor, family) = (&self.anchors[row], self.search.source.family);
        let (quoted, actual) = (anchor.row.text.trim(), self.line(at).trim());
        if self.is_elision(anchor) {
            return self.elided(row, at).map(|end| (at..end, 2));
        }
        let is_kept = anchor.row.tag == Tag::Keep;
        // A line that the file does have, elsewhere, is not a slip: it points to that place.
        let may_be_a_slip = is_kept && self.places[&anchor.key].is_empty();
        if may_be_a_slip && !actual.is_empty() {
            if is_same_code(quoted, actual, family) || self.is_cut_at_edge(row, quoted, actual) {
                return Some((at..at + 1, 1));
            } else if is_reworded(quoted, actual, family, || self.is_in_remark(at)) {
                return Some((at..at + 1, 2));
            }
        }
        if let Some((skipped, cost)) = self.skipped(row, at) {
            return Some((at + skipped..at + skipped + 1, cost));
        }
        // Beside added lines, an unknown comment may be one more of them that lost its sign.
        let precedes_added =
            self.anchors.get(row + 1).map_or(self.ends_with_added, |it| it.follows_added);
        let is_between = row > 0 && row + 1 < self.anchors.len();
        let is_invented =
            may_be_a_slip && is_between && family.is_comment(quoted) && !family.is_comment(actual);
        (is_invented && !anchor.follows_added && !precedes_added).then_some((at..at, 3))
    }

    /// How many lines the hunk left out above a row. They stay, so it must be clear where.
    fn skipped(&self, row: usize, at: usize) -> Option<(usize, usize)> {
        let (previous, anchor) = (&self.anchors[row.checked_sub(1)?], &self.anchors[row]);
        let kept = [previous, anchor].iter().filter(|it| it.row.tag == Tag::Keep).count();
        if kept == 0 || (kept == 2 && anchor.follows_added) {
            return None;
        }
        let is_comment = |at: &usize| self.search.source.family.is_comment(self.line(*at));
        let comments = (at..at + MAX_SKIPPED_COMMENTS).take_while(is_comment).count();
        let after_comments = (1..=comments).find(|skipped| self.matches(row, at + skipped));
        let after_code = || (kept == 2 && self.matches(row, at + 1)).then_some((1, 4));
        after_comments.map(|skipped| (skipped, 1)).or_else(after_code)
    }

    /// Where the lines that an ellipsis stands for end, if the rows after it have just one place.
    fn elided(&self, row: usize, at: usize) -> Option<usize> {
        let after = &self.anchors[row + 1..];
        let length = after.iter().take_while(|anchor| !self.is_elision(anchor)).count();
        let next = after.first()?;
        let fits =
            |start: &&usize| (0..length).all(|step| self.matches(row + 1 + step, **start + step));
        let places = &self.places[&next.key];
        let later = &places[places.partition_point(|&place| place < at)..];
        let mut found = later.iter().filter(fits);
        match (later.len() <= MAX_STEPS / MAX_JOINED).then(|| (found.next(), found.next()))? {
            (Some(&only), None) if row > 0 => Some(only),
            _ => None,
        }
    }

    /// How many rows and lines, one of them 1, hold the same tokens.
    fn rebroken(&self, row: usize, at: usize) -> Option<(usize, usize)> {
        let (anchor, filled) = (&self.anchors[row], &self.search.source.filled().lines);
        let lines = (at..filled.len().min(at + MAX_JOINED)).map(|at| self.line(at));
        let more = self.anchors[row + 1..].iter().take(MAX_JOINED);
        let more = more.take_while(|it| it.row.tag == anchor.row.tag && !it.follows_added);
        let rows = [anchor].into_iter().chain(more).map(|it| it.row.text.as_str());
        let family = self.search.source.family;
        (joins_to(lines, &anchor.row.text, family).map(|lines| (1, lines)))
            .or_else(|| joins_to(rows, self.line(at), family).map(|rows| (rows, 1)))
    }

    /// Whether a first line is quoted from its middle, or a last line up to its middle.
    fn is_cut_at_edge(&self, row: usize, quoted: &str, actual: &str) -> bool {
        let is_first = row == 0 && !self.anchors[0].follows_added;
        let is_last = row + 1 == self.anchors.len() && !self.ends_with_added;
        let shortened = quoted.strip_suffix("...").filter(|start| start.len() > 16);
        (is_first && actual.ends_with(quoted) && !splits_token(actual, actual.len() - quoted.len()))
            || (is_last && actual.starts_with(quoted) && !splits_token(actual, quoted.len()))
            || shortened.is_some_and(|start| actual.starts_with(start.trim_end()))
    }

    fn is_in_remark(&self, at: usize) -> bool {
        let source = self.search.source;
        source.filled().lines.get(at).is_some_and(|&line| source.strings().is_in_remark(line))
    }

    fn is_elision(&self, anchor: &Anchor<'_>) -> bool {
        anchor.row.tag == Tag::Keep && is_ellipsis(&anchor.row.text, self.search.source.family)
    }

    fn matches(&self, row: usize, at: usize) -> bool {
        let Anchor { row, key, .. } = &self.anchors[row];
        let same = if row.tag == Tag::Keep { alike } else { same_tokens };
        self.search.source.filled().keys.get(at) == Some(key) && same(&row.text, self.line(at))
    }

    fn line(&self, at: usize) -> &str {
        let source = self.search.source;
        source.filled().lines.get(at).map_or("", |&line| source.line(line))
    }
}

/// Whether a line says more than a bracket or `else` does.
fn is_telling(line: &str) -> bool {
    line.trim().len() > 6
}
