//! The ways in which a hunk's indentation may have gone wrong.

use std::collections::HashMap;

use super::{AS_WRITTEN, Fit, Item, Rule, Theory};
use crate::family::Family;
use crate::hunk::Form;
use crate::row::Tag;
use crate::text::starts_definition;
use crate::write::shape::FLAW;
use crate::write::style::{TAB, width};

impl<'t> Fit<'t, '_> {
    /// For an exact anchor, whose added lines may still use spaces among tabs, or the reverse.
    pub(super) fn conversions(&self) -> Vec<Theory<'t>> {
        let foreign = if self.style.has_tabs { ' ' } else { '\t' };
        let mut added = self.items.iter().filter(|item| item.tag == Tag::Add && !item.is_literal);
        // Make wants a tab before a recipe, and spaces before all else.
        let is_no_recipe = |it: &Item<'_>| it.text.starts_with("if") || it.text.ends_with('\\');
        let suits_make = foreign == '\t' || self.items.iter().any(is_no_recipe);
        let first = self.items.iter().find(|item| item.tag == Tag::Add);
        let above = first.and_then(|item| self.source.above(self.steps[item.step].line));
        let starts_statement = self.source.family == Family::Go
            || above
                .is_some_and(|line| self.source.line(line).trim_end().ends_with([';', '{', '}']));
        let is_meant = !(self.style.is_uniform
            || (self.style.is_nearly_uniform && starts_statement))
            || (self.source.family == Family::Make && suits_make)
            || !added.all(|item| item.quoted.chars().all(|c| c == foreign));
        let scale =
            |(columns, doubt)| Theory::new(Rule::Scale { columns, levels: 0 }, doubt).partial();
        let scales = [4, 2, 8].into_iter().zip(1..).filter(|_| !is_meant).map(scale);
        [Theory::new(AS_WRITTEN, 0)].into_iter().chain(scales).collect()
    }

    pub(super) fn theories(&self) -> Vec<Theory<'t>> {
        let pairs = self.items.iter().filter(|it| it.actual.is_some() && !it.is_literal);
        let pairs: Vec<&Item<'t>> = pairs.collect();
        let Some(first) = pairs.first() else { return vec![Theory::new(AS_WRITTEN, 0)] };
        let whole = self.rules(&pairs).into_iter().map(|(rule, doubt)| Theory::new(rule, doubt));
        let mut theories: Vec<Theory<'t>> = whole.collect();
        if first.quoted.is_empty() && first.actual != Some("") {
            theories.extend(self.without_first_indent(&pairs[1..]));
        }
        // Where a plain shift explains spaces among spaces, a rescale has to be flawless to beat it.
        let is_shift = |it: &Theory<'_>| matches!(it.rule, Rule::Shift { .. }) && !it.first_is_lost;
        let has_tabs = self.style.has_tabs || self.items.iter().any(|it| it.quoted.contains('\t'));
        if !has_tabs && theories.iter().any(is_shift) {
            let scales = theories.iter_mut().filter(|it| matches!(it.rule, Rule::Scale { .. }));
            scales.for_each(|theory| theory.is_partial = true);
        }
        if theories.is_empty() {
            theories = self.partial_theories(&pairs);
        }
        let mut known = HashMap::new();
        if pairs.iter().all(|it| *known.entry(it.quoted).or_insert(it.actual) == it.actual) {
            theories.push(Theory::new(Rule::Known, FLAW));
        }
        // A diff's context lines may lack the space that marks them, and so have lost one.
        let lost_mark = |it: &&Item<'_>| match (it.tag, it.actual) {
            (Tag::Keep, Some(actual)) => actual.strip_prefix(' ').unwrap_or(actual) == it.quoted,
            _ => it.actual == Some(it.quoted),
        };
        if self.hunk.diff().is_some() && pairs.iter().all(lost_mark) {
            theories.push(Theory::new(AS_WRITTEN, 0));
        }
        if self.only_old_is_off(&pairs) {
            theories.iter_mut().for_each(|theory| theory.doubt += 1);
            theories.push(Theory::new(AS_WRITTEN, 0));
        } else if self.starts_a_definition() {
            theories.iter_mut().filter(|it| it.rule != AS_WRITTEN).for_each(|it| it.doubt += 1);
        }
        if self.is_flattened() {
            // Lines of several depths were quoted at one, so no rule can be right about the others.
            if self.source.family.has_braces() && self.has_several_depths() {
                theories.clear();
            }
            theories.extend(
                self.source.family.has_braces().then(|| Theory::new(Rule::Nested, FLAW - 1)),
            );
            theories.iter_mut().for_each(|theory| theory.is_partial = true);
        }
        theories
    }

    /// Quoting often starts at the first word. `rest` are the pairs after that line.
    fn without_first_indent(&self, rest: &[&Item<'t>]) -> Vec<Theory<'t>> {
        let theory = |rule, doubt| Theory { first_is_lost: true, ..Theory::new(rule, doubt) };
        if rest.is_empty() {
            return vec![theory(AS_WRITTEN, usize::from(self.hunk.form() != Form::Text))];
        }
        let rules = self.rules(rest).into_iter();
        let doubted = rules.map(|(rule, doubt)| match rule {
            AS_WRITTEN => theory(rule, 0),
            // Two slips at once, and one of them by a part of a level.
            Rule::Shift { from, to }
                if !(width(from, TAB) + width(to, TAB)).is_multiple_of(self.style.step) =>
            {
                theory(rule, doubt + FLAW)
            }
            _ => theory(rule, doubt + 1),
        });
        doubted.collect()
    }

    /// For pairs that no one rule explains: trust the removed lines, or those next to added ones.
    fn partial_theories(&self, pairs: &[&Item<'t>]) -> Vec<Theory<'t>> {
        let count = |tag| self.items.iter().filter(|item| item.tag == tag).count();
        let mut removed: Vec<&Item<'t>> =
            pairs.iter().copied().filter(|it| it.tag == Tag::Remove).collect();
        if self.is_flat() && count(Tag::Add) != count(Tag::Remove) {
            removed.clear();
        }
        let is_added = |at: Option<usize>| {
            at.and_then(|at| self.items.get(at)).is_some_and(|it| it.tag == Tag::Add)
        };
        let beside = self.items.iter().enumerate().filter(|&(at, item)| {
            let is_beside = is_added(at.checked_sub(1)) || is_added(Some(at + 1));
            item.tag == Tag::Remove || (item.tag == Tag::Keep && is_beside)
        });
        let beside: Vec<&Item<'t>> = beside.map(|(_, item)| item).collect();
        let rules = [removed, beside].into_iter().flat_map(|pairs| self.rules(&pairs));
        rules.map(|(rule, doubt)| Theory::new(rule, doubt).partial()).collect()
    }

    /// Whether the new side shows that it is indented as the file is, although the old side is not.
    fn only_old_is_off(&self, pairs: &[&Item<'t>]) -> bool {
        let mut added = self.items.iter().filter(|item| item.tag == Tag::Add).peekable();
        let (Some(first_old), Some(first_new)) = (pairs.first(), added.peek().copied()) else {
            return false;
        };
        let mut kept = pairs.iter().filter(|item| item.tag == Tag::Keep).peekable();
        if kept.peek().is_none() {
            return first_new.quoted != first_old.quoted
                && Some(first_new.quoted) == first_old.actual;
        }
        let off = pairs.iter().filter(|item| item.actual != Some(item.quoted));
        let off: HashMap<&str, _> = off.map(|item| (item.text.trim(), item.actual)).collect();
        kept.all(|item| item.actual == Some(item.quoted))
            && added.any(|item| off.get(item.text.trim()) == Some(&Some(item.quoted)))
    }

    /// Whether the hunk goes on, after a blank line, to what looks like a new top-level definition.
    fn starts_a_definition(&self) -> bool {
        let at_margin = self
            .items
            .iter()
            .filter(|item| item.tag != Tag::Remove)
            .skip(1)
            .find(|item| item.quoted.is_empty());
        let is_lone = self.items.iter().filter(|item| item.actual.is_some()).count() == 1;
        is_lone
            && self.hunk.form() == Form::Text
            && at_margin.is_some_and(|item| {
                item.tag == Tag::Add && self.follows_blank(item) && starts_definition(item.text)
            })
    }
}
