//! A second look at added lines where they will stand, for slips that no matched line can show.
//!
//! They move only if the code around them is regular, they break that pattern, and one other depth
//! restores it. Where depth is meaning, as between Python's statements, they are not moved on that
//! evidence alone: the parse gate refuses them.

use std::cell::LazyCell;
use std::iter::successors;
use std::ops::Range;

use super::Step;
use super::nesting::{Nesting, Place};
use super::strings::{Open, Reader};
use super::style::{Style, TAB, width};
use super::surroundings::{is_among_statements, is_one_level_deep, may_be_text};
use crate::anchor::Search;
use crate::family::Family;
use crate::row::Tag;
use crate::source::Source;
use crate::text::{alike, divides, indent_of, ink, is_blank, opens_block, starts_definition};

const LINES_ABOVE: usize = 12;
const LINES_BELOW: usize = 3;
const MAX_LEVELS: usize = 8;

pub(super) struct Site<'t, 'a> {
    source: &'t Source<'a>,
    steps: &'t [Step<'t>],
    /// The file's lines that the steps cover, and those with some more around them.
    covered: Range<usize>,
    seen: Range<usize>,
}

/// How many lines are out of place, and whether the depth of any of them is meaning.
#[derive(Default, PartialEq)]
struct Faults {
    count: usize,
    are_significant: bool,
}

/// The added lines as they are to be written, or `None` if their depth is unclear.
pub(super) fn reviewed(
    search: Search<'_, '_>,
    steps: &[Step<'_>],
    mut added: Vec<String>,
) -> Option<Vec<String>> {
    let site = Site::new(search.source, steps);
    let ink_of = |tag| site.filled(tag).flat_map(ink);
    let only_respaces = site.filled(Tag::Add).count() == site.filled(Tag::Remove).count()
        && ink_of(Tag::Add).eq(ink_of(Tag::Remove));
    if only_respaces || site.filled(Tag::Add).next().is_none() {
        return Some(added);
    }
    let is_copy = search.hunk.diff().is_none() && site.starts_with_a_copy();
    if is_copy {
        added = site.with_first_indent(&added).unwrap_or(added);
    }
    let is_shifted = is_copy && site.filled(Tag::Keep).next().is_none();
    if Nesting::knows(search.source.family)
        && site.faults(&added, None).count > 0
        && !may_be_text(search.source, site.first_change())
    {
        let style = Style::at(search.source, site.covered.clone());
        let faults = site.faults(&added, Some(style.step));
        if faults.count > 0 && (is_shifted || !faults.are_significant) && site.is_regular(style) {
            // Lines that move as a block may be part of a change that other hunks complete.
            let may_be_off = search.is_alone && (is_shifted || !site.moves_a_line());
            if let Some(moved) = site.moved(&added, style, may_be_off) {
                return Some(moved);
            } else if site.filled(Tag::Add).all(|line| indent_of(line).is_empty()) {
                return site.nested(&added, style);
            }
        }
    }
    (!site.is_stranded(&added, is_shifted)).then_some(added)
}

impl<'t, 'a> Site<'t, 'a> {
    pub(super) fn new(source: &'t Source<'a>, steps: &'t [Step<'t>]) -> Self {
        let start = steps.first().map_or(0, |step| step.line);
        let end = steps.last().map_or(0, |step| step.line + usize::from(step.tag != Tag::Add));
        let above = successors(source.above(start), |&line| source.above(line));
        let below = successors(source.at_or_below(end), |&line| source.at_or_below(line + 1));
        let seen = above.take(LINES_ABOVE).last().unwrap_or(start)
            ..below.take(LINES_BELOW).last().map_or(end, |last| last + 1);
        Self { source, steps, covered: start..end, seen }
    }

    /// The quoted lines with one tag that are not blank.
    fn filled(&self, tag: Tag) -> impl Iterator<Item = &'t str> + Clone + use<'t> {
        let tagged = self.steps.iter().filter(move |step| step.tag == tag);
        tagged.filter_map(|step| step.quoted).filter(|text| !is_blank(text))
    }

    /// Whether both sides start with the same line, but for its indentation.
    fn starts_with_a_copy(&self) -> bool {
        let first = |left_out| {
            let mut side = self.steps.iter().filter(|step| step.tag != left_out);
            side.find_map(|step| Some((step.tag, step.quoted.filter(|text| !is_blank(text))?)))
        };
        match (first(Tag::Add), first(Tag::Remove)) {
            (Some((Tag::Remove, old)), Some((Tag::Add, new))) => old != new && alike(old, new),
            _ => false,
        }
    }

    fn first_change(&self) -> usize {
        let changed = self.steps.iter().find(|step| step.tag != Tag::Keep);
        changed.map_or(self.covered.start, |step| step.line)
    }

    fn moves_a_line(&self) -> bool {
        let removed: std::collections::HashSet<&str> =
            self.filled(Tag::Remove).map(str::trim).collect();
        self.filled(Tag::Add).any(|line| removed.contains(line.trim()))
    }

    /// New text often starts at its first word, while the lines after it keep their depth.
    fn with_first_indent(&self, added: &[String]) -> Option<Vec<String>> {
        let (source, old) = (self.source, self.first_removed()?);
        let first = added.iter().position(|line| !is_blank(line))?;
        let is_lost =
            indent_of(&added[first]).is_empty() && !source.family.is_directive(&added[first]);
        (is_lost && source.family.is_code() && self.filled(Tag::Keep).next().is_some())
            .then_some(())?;
        let mut restored = added.to_vec();
        restored[first].insert_str(0, indent_of(source.line(old)));
        // Moving the line out may be meant, even be the repair of the file.
        let step = Some(Style::at(source, self.covered.clone()).step);
        let faults = |lines| Nesting::knows(source.family).then(|| self.faults(lines, step).count);
        let is_amid = !indent_of(source.line(source.at_or_below(old + 1)?)).is_empty();
        let (before, after) = (faults(added), faults(&restored));
        let mut later = self.lines(added).skip_while(|(at, _)| *at != Some(first)).skip(1);
        let has_company =
            later.next().is_some_and(|it| it.0.is_some() && indent_of(it.1).is_empty());
        (after < before || (after == before && is_amid && !has_company)).then_some(restored)
    }

    fn first_removed(&self) -> Option<usize> {
        let removed = self.steps.iter().filter(|step| step.tag == Tag::Remove);
        removed.map(|step| step.line).find(|&line| !self.source.is_blank(line))
    }

    /// The lines around the site once `added` is written, each with its index if it is added.
    fn lines<'l>(&'l self, added: &'l [String]) -> impl Iterator<Item = (Option<usize>, &'l str)> {
        let own = |line| (None, self.source.line(line));
        let mut added = added.iter().enumerate();
        let written = self.steps.iter().filter_map(move |step| match step.tag {
            Tag::Keep => Some(own(step.line)),
            Tag::Add => added.next().map(|(at, line)| (Some(at), line.as_str())),
            Tag::Remove => None,
        });
        let (above, below) = (self.seen.start..self.covered.start, self.covered.end..self.seen.end);
        above.map(own).chain(written).chain(below.map(own)).filter(|(_, line)| !is_blank(line))
    }

    /// Finding what is open takes a pass over the file, so a first look, with no `step`, mostly
    /// does without.
    fn nesting(&self, step: Option<usize>) -> Nesting {
        let (source, start) = (self.source, self.seen.start);
        let is_careful =
            step.is_some() || self.seen.clone().any(|line| Reader::may_matter(source.line(line)));
        let open = if is_careful { source.strings().at(start) } else { Open::Nothing };
        Nesting::new(source.family, open, step, source.above(start).is_none())
    }

    fn faults(&self, added: &[String], step: Option<usize>) -> Faults {
        let (mut nesting, mut faults) = (self.nesting(step), Faults::default());
        let is_in_block = LazyCell::new(|| is_among_statements(self.source, self.first_change()));
        for (_, line) in self.lines(added) {
            let (is_significant, may_be) = (nesting.is_significant(), nesting.may_be_significant());
            if !nesting.read(line) {
                faults.count += 1;
                faults.are_significant |= is_significant || (may_be && *is_in_block);
            }
        }
        faults
    }

    /// Whether the file's own lines are all in their places, but for those that are to go.
    fn is_regular(&self, style: Style) -> bool {
        let mut nesting = self.nesting(Some(style.step));
        let lines = self.seen.clone().map(|line| self.source.line(line));
        lines.filter(|line| !is_blank(line)).all(|line| nesting.read(line))
    }

    /// The one shift of all the added lines that puts them in place.
    fn moved(&self, added: &[String], style: Style, may_be_off: bool) -> Option<Vec<String>> {
        let mut nesting = self.nesting(Some(style.step));
        let mut movable = Vec::new();
        for (at, line) in self.lines(added) {
            let stays = nesting.place(line) == Place::InString
                || (line.starts_with('#') && self.source.family.is_directive(line));
            movable.extend(at.filter(|_| !stays));
            nesting.read(line);
        }
        let is_at_margin = movable.iter().any(|&at| indent_of(&added[at]).is_empty());
        let shifted = |(from, to): (String, String)| {
            let mut lines = added.to_vec();
            for &at in &movable {
                lines[at] = format!("{to}{}", added[at].strip_prefix(&from)?);
            }
            Some(lines)
        };
        let levels = (1..=MAX_LEVELS).map(|levels| style.indent(levels, 0));
        let deeper = levels.clone().filter(|_| may_be_off || is_at_margin).chain([" ".into()]);
        let shallower = levels.filter(|_| may_be_off).chain([" ".into()]);
        let shifts =
            deeper.map(|to| (String::new(), to)).chain(shallower.map(|from| (from, String::new())));
        // New text often starts at its first word.
        let first = *movable.first()?;
        let is_first_lost =
            movable.iter().all(|&at| indent_of(&added[at]).is_empty() == (at == first));
        let started =
            (1..=MAX_LEVELS).filter(|_| is_first_lost && movable.len() > 1).map(|levels| {
                let mut lines = added.to_vec();
                lines[first].insert_str(0, &style.indent(levels, 0));
                lines
            });
        let mut options: Vec<Vec<String>> = (shifts.filter_map(shifted).chain(started))
            .filter(|lines| self.faults(lines, Some(style.step)).count == 0)
            .collect();
        if options.len() > 1 {
            let depth = indent_of(self.source.line(self.first_removed()?));
            options.retain(|lines| indent_of(&lines[first]) == depth);
        }
        options.pop().filter(|_| options.is_empty())
    }

    /// Lines that have no indentation, each at the depth that the brackets above it give.
    pub(super) fn nested(&self, added: &[String], style: Style) -> Option<Vec<String>> {
        let (mut nesting, mut nested) = (self.nesting(Some(style.step)), added.to_vec());
        for (at, line) in self.lines(added) {
            let Some(at) = at else {
                nesting.read(line);
                continue;
            };
            let depth = match nesting.place(line) {
                Place::At(depth) => depth,
                Place::InBlock(outer) | Place::InList(outer) => outer + style.step,
                _ if self.source.family.is_directive(line) => 0,
                Place::InString | Place::Free | Place::UpTo(_) => return None,
            };
            nested[at] = style.indent(depth / style.step, depth % style.step) + line.trim_start();
            nesting.read(&nested[at]);
        }
        (self.faults(&nested, Some(style.step)).count == 0).then_some(nested)
    }

    /// Whether the added lines drop to the margin in the middle of an indented block.
    fn is_stranded(&self, added: &[String], is_shifted: bool) -> bool {
        let (source, family) = (self.source, self.source.family);
        let mut filled = added.iter().filter(|line| !is_blank(line));
        let is_stray = |line: &String| {
            let suits_margin = line.starts_with('#')
                || family.is_comment(line)
                || opens_block(family.code_of(line))
                || starts_definition(line)
                || (divides(line) && is_one_level_deep(source, self.first_change()));
            indent_of(line).is_empty() && !suits_margin
        };
        let drops = match is_shifted {
            true => filled.next().is_some_and(|line| indent_of(line).is_empty()),
            // Elsewhere the margin is within the brackets' or the parse gate's knowledge.
            false => family == Family::Shell && filled.all(is_stray),
        };
        let Some(first) = self.steps.iter().find(|step| step.tag != Tag::Keep) else {
            return false;
        };
        let Some(last) = self.steps.iter().rfind(|step| step.tag != Tag::Keep) else {
            return false;
        };
        let is_deep =
            |line: Option<usize>| line.is_some_and(|it| width(indent_of(source.line(it)), TAB) > 0);
        drops
            && family.is_code()
            && is_deep(if is_shifted {
                source.at_or_below(first.line)
            } else {
                source.above(first.line)
            })
            && is_deep(source.at_or_below(last.line + usize::from(last.tag == Tag::Remove)))
            && (is_shifted || !source.strings().is_open(first.line))
    }
}
