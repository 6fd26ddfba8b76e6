//! Hunks that name a definition instead of quoting it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::choose::{Candidate, prefer};
use super::{Search, Written};
use crate::Reason;
use crate::family::Family;
use crate::hunk::{Body, Place};
use crate::outline::Named;
use crate::row::Tag;
use crate::text::{alike, closes, indent_of, is_blank, squeezed, words};
use crate::write::{self, Step};

const MAX_SUGGESTED_NAMES: usize = 20;

pub(super) struct Extent {
    pub(super) lines: Range<usize>,
    /// The first line after its comments and annotations.
    pub(super) bare: usize,
}

impl Search<'_, '_> {
    pub(super) fn find_definition(self, name: &str) -> Result<Extent, Reason> {
        let parameters = name.find('(').and_then(|open| name.get(open..name.rfind(')')?));
        let (source, signature, name) = (self.source, squeezed(name), &*bare_name(name));
        let all = self.outline.definitions(name).ok_or_else(|| {
            self.misplaced(
                "names a definition, but this file cannot be parsed. Quote the lines to change"
                    .into(),
            )
        })?;
        let mut meant: Vec<_> = all.iter().filter(|definition| definition.is_meant).collect();
        if meant.is_empty() {
            let mut known: Vec<String> = all.into_iter().map(|it| it.qualified_name).collect();
            let pairs = || name.as_bytes().windows(2).take(64);
            let shared = |other: &String| {
                pairs().filter(|pair| other.as_bytes().windows(2).any(|it| it == *pair)).count()
            };
            known.dedup();
            known.sort_by_cached_key(|other| Reverse(shared(other)));
            known.truncate(MAX_SUGGESTED_NAMES);
            return Err(Reason::NoDefinition { hunk: self.number, name: name.to_owned(), known });
        }
        let lines_of = |bytes: &Range<usize>| {
            source.line_at(bytes.start)..source.line_at(bytes.end.saturating_sub(1)) + 1
        };
        prefer(&mut meant, |it| {
            self.hint().is_some_and(|line| lines_of(&it.bytes).contains(&line))
        });
        prefer(&mut meant, |it| !it.is_declaration);
        prefer(&mut meant, |it| it.qualified_name == name.replace("::", "."));
        // Among overloads, the parameters decide: those after the name, or those of the new text.
        let header = |it: &Named| source.line(source.line_at(it.bare_start));
        prefer(&mut meant, |it| {
            signature.contains('(') && squeezed(header(it)).contains(&signature)
        });
        if let Body::Definition { place: Place::Instead, text, .. } = &self.hunk.body {
            prefer(&mut meant, |it| text.lines().any(|line| alike(line, header(it))));
        }
        let [only] = meant.as_slice() else {
            let line = |line| Candidate { id: line, lines: line..line + 1, is_close: true };
            let places: Vec<_> =
                meant.iter().map(|it| line(source.line_at(it.bare_start))).collect();
            return Err(self.ambiguous(&places));
        };
        let (lines, whole) = (lines_of(&only.bytes), source.bytes(lines_of(&only.bytes)));
        let own = source.text.get(only.bare_start..only.bytes.end).unwrap_or("");
        let own: HashSet<&str> = words(signature_of(own)).collect();
        if !words(parameters.unwrap_or("")).all(|word| own.contains(word)) {
            return Err(self.misplaced(format!(
                "gives parameters that `{name}` does not have. If this is the one meant, give its \
                 name alone:\n{}",
                source.quote([source.line_at(only.bare_start)])
            )));
        }
        let before = source.text.get(whole.start..only.bytes.start).unwrap_or("");
        let after = source.text.get(only.bytes.end..whole.end).unwrap_or("");
        if !is_blank(before) || !matches!(source.family.code_of(after).trim(), "" | ";") {
            return Err(self.misplaced(format!(
                "names `{name}`, which shares a line with other code. Quote the text to change:\n{}",
                source.quote(lines)
            )));
        }
        Ok(Extent {
            bare: source.line_at(only.bare_start).clamp(lines.start, lines.end - 1),
            lines,
        })
    }

    pub(super) fn write_definition(
        self,
        name: &str,
        place: Place,
        text: &str,
    ) -> Result<Written, Reason> {
        let extent = self.find_definition(name)?;
        let mut new: Vec<&str> =
            text.trim_end().lines().skip_while(|line| is_blank(line)).collect();
        if new.len() > 2 && new[0].trim().starts_with("```") && new[new.len() - 1].trim() == "```" {
            new = new[1..new.len() - 1].to_vec();
        }
        self.check_named_text(&bare_name(name), &extent, place, &new)?;
        let Range { start, end } = extent.lines;
        let gap = self.gap(&extent);
        let steps: Vec<Step<'_>> = match place {
            _ if new.is_empty() && place != Place::Instead => return Ok(Written::default()),
            Place::Instead if new.is_empty() => {
                let lines = start.min(gap.start)..end.max(gap.end);
                lines.map(|line| Step::unquoted(Tag::Remove, line)).collect()
            }
            Place::Instead => self.replacement(&extent, &new),
            Place::Before | Place::After => {
                self.refuse_if_beside(&extent, place, &new)?;
                let is_top_python = self.source.family == Family::Python
                    && indent_of(self.source.line(start)).is_empty();
                let usual = if is_top_python { 2 } else { 1 };
                let blanks = vec![""; if gap.is_empty() { usual } else { gap.len() }];
                let (at, parts) = if place == Place::Before {
                    (start, [new, blanks])
                } else {
                    (end, [blanks, new])
                };
                parts.concat().into_iter().map(|text| Step::added(text, at)).collect()
            }
        };
        write::steps(self, &steps, Some(indent_of(self.source.line(extent.bare))))
    }

    /// Comments and annotations are each kept, unless the new text has its own.
    fn replacement<'t>(self, extent: &Extent, new: &[&'t str]) -> Vec<Step<'t>> {
        let (source, Extent { lines, bare }) = (self.source, extent);
        let is_comment = |line: &str| source.family.is_comment(line) && !is_annotation(line);
        let comments_end = (lines.start..*bare).find(|&line| !is_comment(source.line(line)));
        let comments_end = comments_end.unwrap_or(*bare);
        let (comments, rest) = new.split_at(new.iter().take_while(|line| is_comment(line)).count());
        let is_annotated = rest.first().is_some_and(|line| is_annotation(line));

        let mut steps = Vec::new();
        let mut replace = |lines: Range<usize>, new: &[&'t str]| {
            steps.extend(lines.clone().map(|line| Step::unquoted(Tag::Remove, line)));
            steps.extend(new.iter().map(|text| Step::added(text, lines.end)));
        };
        if !comments.is_empty() {
            replace(lines.start..comments_end, comments);
        }
        replace(if is_annotated { comments_end } else { *bare }..lines.end, rest);
        steps
    }

    /// The blank lines that part the definition from its neighbour.
    fn gap(self, extent: &Extent) -> Range<usize> {
        let (source, Range { start, end }) = (self.source, extent.lines.clone());
        let depth = indent_of(source.line(start));
        let is_sibling =
            |line: &usize| indent_of(source.line(*line)) == depth && !closes(source.line(*line));
        match (source.at_or_below(end).filter(is_sibling), source.above(start)) {
            (Some(next), _) => end..next,
            (None, Some(previous)) => previous + 1..start,
            (None, None) => start..start,
        }
    }

    fn refuse_if_beside(self, extent: &Extent, place: Place, new: &[&str]) -> Result<(), Reason> {
        let source = self.source;
        let start = match place {
            Place::Before => {
                source.above(extent.lines.start).and_then(|last| (last + 1).checked_sub(new.len()))
            }
            _ => source.at_or_below(extent.lines.end),
        };
        match start {
            Some(start)
                if new.iter().zip(start..).all(|(text, at)| alike(text, source.line(at))) =>
            {
                Err(self.applied(start..start + new.len()))
            }
            _ => Ok(()),
        }
    }
}

/// A definition, up to the end of the line that closes its parameters.
fn signature_of(definition: &str) -> &str {
    let (mut opened, mut closed, mut end) = (0, 0, 0);
    for line in definition.split_inclusive('\n') {
        opened += line.matches('(').count();
        closed += line.matches(')').count();
        end += line.len();
        if opened > 0 && closed >= opened && !is_annotation(line) {
            break;
        }
    }
    &definition[..end]
}

pub(super) fn is_annotation(line: &str) -> bool {
    ["@", "#[", "["].iter().any(|start| line.trim_start().starts_with(start))
}

/// The name in `def total(items):` or `total()`, and `Cart.Total` in Go's `func (c *Cart) Total()`.
fn bare_name(name: &str) -> String {
    let last_word = |text: &str| {
        let text = text.split('(').next().unwrap_or(text).trim_end_matches([':', '{', ' ']);
        text.rsplit([' ', '*']).next().unwrap_or(text).to_owned()
    };
    match name.trim_start_matches("func ").strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((receiver, method)) => {
            format!("{}.{}", last_word(receiver), last_word(method.trim_start_matches('.')))
        }
        None => last_word(name),
    }
}
