//! Translating the indentation that a hunk was written in to the file's.
//!
//! Each matched line pairs a quoted indentation with the real one. If all pairs agree, the added
//! lines are meant as written. Otherwise every rule that explains the pairs is tried, and the one
//! whose result looks most like well-indented code is used. A tie is a refusal.

mod flat;
mod lists;
mod marks;
mod rules;
mod theories;

use std::collections::HashMap;

use super::Step;
use super::review::reviewed;
use super::shape::{self, Alignment, FLAW, Shaped};
use super::style::{Style, TAB, width};
use crate::Hunk;
use crate::anchor::Search;
use crate::family::Family;
use crate::hunk::Form;
use crate::row::Tag;
use crate::source::Source;
use crate::text::{closes, divides, indent_of, is_blank, starts_definition};

/// A line of the hunk that is not blank.
struct Item<'t> {
    tag: Tag,
    step: usize,
    text: &'t str,
    quoted: &'t str,
    /// The file's indentation, unless the line is added.
    actual: Option<&'t str>,
    alignment: Option<Alignment>,
    /// It starts within a comment or a string.
    is_inside: bool,
    /// Its indentation is part of a string's value.
    is_literal: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule<'t> {
    /// Takes one prefix off and puts another on.
    Shift { from: &'t str, to: &'t str },
    /// So many quoted columns make one of the file's levels, and some levels are added.
    Scale { columns: usize, levels: isize },
    /// Follows no pattern, so only the depths of matched lines can be written.
    Known,
    /// The hunk has no indentation at all, so brackets decide.
    Nested,
}

const AS_WRITTEN: Rule<'static> = Rule::Shift { from: "", to: "" };

struct Theory<'t> {
    rule: Rule<'t>,
    /// How unusual a slip this would be.
    doubt: usize,
    /// The first line of each side lost its indentation.
    first_is_lost: bool,
    /// Some pairs are unexplained, so the result has to look flawless.
    is_partial: bool,
}

impl<'t> Theory<'t> {
    fn new(rule: Rule<'t>, doubt: usize) -> Self {
        Self { rule, doubt, first_is_lost: false, is_partial: false }
    }

    fn partial(self) -> Self {
        Self { is_partial: true, ..self }
    }
}

struct Fit<'t, 'a> {
    source: &'t Source<'a>,
    hunk: &'t Hunk,
    steps: &'t [Step<'t>],
    items: Vec<Item<'t>>,
    style: Style,
}

/// The added lines as they are to be written, or `None` if their depth is unclear.
pub(super) fn fit(
    search: Search<'_, '_>,
    steps: &[Step<'_>],
    depth: Option<&str>,
) -> Option<Vec<String>> {
    let items = items(search.source, steps, depth);
    let form = search.hunk.form();
    let is_moved_out = search.is_renesting && rises_a_level_at_most(&items);
    if depth.is_some() || is_moved_out || is_a_programs(search, steps) {
        return translated(search, steps, items, depth);
    }
    let has_slipped =
        search.source.family.is_code() && has_slipped(&items, search.source.family, form);
    let lines = translated(search, steps, items, depth)?;
    if form == Form::Counted {
        return (!has_slipped).then_some(lines);
    }
    reviewed(search, steps, lines.clone()).filter(|reviewed| !has_slipped || *reviewed != lines)
}

/// Whether the added lines replace some that are no more than a level deeper.
fn rises_a_level_at_most(items: &[Item<'_>]) -> bool {
    let least = |tag| items.iter().filter(|it| it.tag == tag).map(|it| width(it.quoted, TAB)).min();
    least(Tag::Remove).zip(least(Tag::Add)).is_some_and(|(old, new)| old <= new + TAB)
}

/// Whether the hunk is right in its counts, its number and every character that it quotes.
fn is_a_programs(search: Search<'_, '_>, steps: &[Step<'_>]) -> bool {
    let mut old = steps.iter().filter(|step| step.tag != Tag::Add);
    search.hunk.diff().is_some_and(|diff| diff.is_counted)
        && search.hint() == steps.first().map(|step| step.line)
        && old.all(|step| step.quoted == Some(search.source.line(step.line)))
}

fn items<'t>(source: &Source<'t>, steps: &[Step<'t>], depth: Option<&'t str>) -> Vec<Item<'t>> {
    let mut items: Vec<Item<'_>> = Vec::with_capacity(steps.len() + 1);
    for (step, &Step { tag, line, quoted, .. }) in steps.iter().enumerate() {
        let Some(text) = quoted.filter(|text| !is_blank(text)) else { continue };
        let item = |tag, actual| Item {
            tag,
            step,
            text,
            quoted: indent_of(text),
            actual,
            alignment: None,
            is_inside: false,
            is_literal: false,
        };
        if items.is_empty() && depth.is_some() {
            items.push(item(Tag::Remove, depth));
        }
        items.push(item(tag, (tag != Tag::Add).then(|| indent_of(source.line(line)))));
    }
    items
}

fn translated<'t>(
    search: Search<'t, '_>,
    steps: &'t [Step<'t>],
    items: Vec<Item<'t>>,
    depth: Option<&str>,
) -> Option<Vec<String>> {
    let (source, form) = (search.source, search.hunk.form());
    let as_written =
        || steps.iter().filter(|step| step.tag == Tag::Add).filter_map(|step| step.quoted);
    let added = || items.iter().filter(|item| item.tag == Tag::Add);
    let agree = items.iter().all(|item| item.actual.is_none_or(|actual| actual == item.quoted));
    let may_be_foreign = source.family.is_code()
        && added().any(|item| !item.quoted.is_empty())
        && (depth.is_some() || !shares_a_kind(&items));
    if added().next().is_none() || (agree && !may_be_foreign && form != Form::Counted) {
        return Some(as_written().map(str::to_owned).collect());
    }

    let lines = steps.first()?.line..steps.last()?.line + 1;
    let mut fit = Fit { source, hunk: search.hunk, steps, items, style: Style::at(source, lines) };
    let counts_agree =
        fit.items.iter().all(|it| it.actual.is_none_or(|actual| actual.len() == it.quoted.len()));
    if form == Form::Counted && counts_agree {
        return Some(fit.lines(&fit.counted(), true));
    }
    fit.mark_alignments();
    fit.mark_strings();
    if depth.is_none() && fit.is_flat() && fit.has_several_depths() {
        if let Some(indents) = fit.paired() {
            return Some(fit.lines(&indents, false));
        } else if fit.inserts_between_depths() {
            return None;
        }
    }
    let theories = if agree && depth.is_none() { fit.conversions() } else { fit.theories() };
    let (indents, is_as_written) = fit.best(&theories)?;
    Some(fit.lines(&indents, is_as_written))
}

/// Whether lines that are quoted rightly, with no context, are replaced by new text at a depth that
/// nobody could mean: the margin, or a count that is far too high.
fn has_slipped(items: &[Item<'_>], family: Family, form: Form) -> bool {
    let (Some(old), Some(new)) = (items.first(), items.iter().find(|item| item.tag == Tag::Add))
    else {
        return false;
    };
    let Some(actual) = old.actual.filter(|actual| actual.len() == old.quoted.len()) else {
        return false;
    };
    let moves_a_line =
        items.iter().any(|it| it.tag == Tag::Remove && it.text.trim() == new.text.trim());
    // A line may be moved out of its block, but hardly out of several while others change.
    let is_deep = actual.len() > if actual.contains('\t') { 1 } else { 4 };
    let texts = |tag| items.iter().filter(move |it| it.tag == tag).map(|it| it.text.trim());
    let is_deliberate = moves_a_line && (!is_deep || texts(Tag::Add).eq(texts(Tag::Remove)));
    if is_deliberate || items.iter().any(|item| item.tag == Tag::Keep) {
        return false;
    }
    let suits_margin = starts_definition(new.text)
        || closes(new.text)
        || (!is_deep && divides(new.text) && !divides(old.text))
        || family.is_comment(new.text)
        || new.text.starts_with('#');
    let most = actual.len() + if actual.contains('\t') { 2 } else { 8 };
    (!actual.is_empty() && new.quoted.is_empty() && !suits_margin)
        || (form == Form::Counted && new.quoted.len() > most)
}

/// Whether some matched line is indented with the same character as the first added one.
fn shares_a_kind(items: &[Item<'_>]) -> bool {
    let kind =
        items.iter().filter(|item| item.tag == Tag::Add).find_map(|item| item.quoted.get(..1));
    items.iter().any(|item| item.actual.is_some_and(|actual| actual.get(..1) == kind))
}

impl<'t> Fit<'t, '_> {
    /// For a numbered edit whose counts are right.
    fn counted(&self) -> Vec<String> {
        let known: HashMap<usize, &str> =
            self.items.iter().filter_map(|it| Some((it.quoted.len(), it.actual?))).collect();
        let indent = |item: &Item<'_>| match (known.get(&item.quoted.len()), item.quoted.len()) {
            (Some(&known), _) => known.to_owned(),
            (None, count) if !self.style.has_tabs => " ".repeat(count),
            // The stars of a block comment line up by a space.
            (None, count)
                if count > 0
                    && item.text[count..].starts_with('*')
                    && self.source.family.is_comment(item.text) =>
            {
                self.style.indent(count - 1, 1)
            }
            (None, count) => self.style.indent(count, 0),
        };
        self.items.iter().map(indent).collect()
    }

    /// The indentation of every item under the best theory, and whether that changes nothing.
    fn best(&self, theories: &[Theory<'t>]) -> Option<(Vec<String>, bool)> {
        let mut scored: Vec<(usize, Vec<String>, bool)> = Vec::new();
        for theory in theories {
            let Some(indents) = self.indents(theory) else { continue };
            let flaws =
                if theories.len() == 1 && !theory.is_partial { 0 } else { self.score(&indents) };
            if !theory.is_partial || flaws < FLAW {
                scored.push((flaws + theory.doubt, indents, theory.rule == AS_WRITTEN));
            }
        }
        let least = scored.iter().map(|(score, ..)| *score).min()?;
        let mut best = scored.into_iter().filter(|(score, ..)| *score == least);
        let (_, indents, is_as_written) = best.next()?;
        best.all(|(_, other, _)| other == indents).then_some((indents, is_as_written))
    }

    fn score(&self, indents: &[String]) -> usize {
        let source = self.source;
        let shaped = |indent, text: &'t str| {
            let code = source.family.code_of(text.trim());
            let is_free = code.starts_with('*') && source.family.is_comment(code);
            Shaped { indent, code, is_added: false, is_free, follows_blank: false }
        };
        let outside = |line: Option<usize>| {
            line.map(|at| source.line(at)).map(|text| shaped(indent_of(text), text))
        };
        let (Some(first), Some(last)) = (self.steps.first(), self.steps.last()) else { return 0 };
        let mut lines = Vec::from_iter(outside(source.above(first.line)));
        for (item, indent) in
            self.items.iter().zip(indents).filter(|(item, _)| item.tag != Tag::Remove)
        {
            let line = shaped(indent, item.text);
            let is_free = line.is_free || item.is_inside || item.alignment.is_some();
            lines.push(Shaped {
                is_added: item.tag == Tag::Add,
                is_free,
                follows_blank: self.follows_blank(item),
                ..line
            });
        }
        lines.extend(outside(source.at_or_below(last.line + usize::from(last.tag != Tag::Add))));
        shape::score(&lines, self.style, source.family) + FLAW * self.sunken_items(&lines)
    }

    fn follows_blank(&self, item: &Item<'_>) -> bool {
        let above = self.steps[..item.step].iter().rfind(|step| step.tag != Tag::Remove);
        above.is_some_and(|step| step.quoted.is_none_or(is_blank))
    }

    fn lines(&self, indents: &[String], keeps_blanks: bool) -> Vec<String> {
        let mut filled =
            self.items.iter().zip(indents).filter(|(item, _)| item.tag == Tag::Add).peekable();
        let added = self.steps.iter().enumerate().filter(|(_, step)| step.tag == Tag::Add);
        let line =
            |(at, step): (usize, &Step<'_>)| match filled.next_if(|(item, _)| item.step == at) {
                Some((item, indent)) => format!("{indent}{}", &item.text[item.quoted.len()..]),
                None if keeps_blanks || filled.peek().is_some_and(|(next, _)| next.is_literal) => {
                    step.quoted.unwrap_or("").to_owned()
                }
                None => String::new(),
            };
        added.map(line).collect()
    }
}
