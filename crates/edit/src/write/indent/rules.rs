//! Finding the rules that explain some matched lines, and applying one to the added lines.

use std::collections::HashMap;

use super::{Fit, Item, Rule, Theory};
use crate::hunk::Form;
use crate::row::Tag;
use crate::write::shape::Alignment;
use crate::write::style::{TAB, width};

impl<'t> Fit<'t, '_> {
    /// The rules that explain all of `pairs`, each with its doubt.
    pub(super) fn rules(&self, pairs: &[&Item<'t>]) -> Vec<(Rule<'t>, usize)> {
        let Some(first) = pairs.iter().find(|item| item.alignment.is_none()).or(pairs.first())
        else {
            return Vec::new();
        };
        let (quoted, actual) = (first.quoted, first.actual.unwrap_or(""));
        let mut rules = Vec::new();
        let shift = (actual.strip_suffix(quoted).map(|to| ("", to)))
            .or_else(|| quoted.strip_suffix(actual).map(|from| (from, "")));
        if let Some((from, to)) = shift {
            let explains = |it: &&Item<'_>| {
                it.quoted
                    .strip_prefix(from)
                    .is_some_and(|rest| it.actual.and_then(|it| it.strip_prefix(to)) == Some(rest))
            };
            rules.extend(pairs.iter().all(explains).then_some((Rule::Shift { from, to }, 0)));
        }
        let is_counted = self.hunk.form() == Form::Counted && self.style.has_tabs;
        for columns in [4, 2, 8, 3].into_iter().chain(is_counted.then_some(1)) {
            let level = if self.style.has_tabs { columns } else { self.style.step };
            let levels_of = |item: &Item<'_>| {
                let (ours, theirs) = (width(item.quoted, columns), width(item.actual?, level));
                let theirs =
                    theirs.checked_sub(ours % columns).filter(|theirs| theirs % level == 0)?;
                (theirs / level)
                    .checked_signed_diff(ours / columns)
                    .filter(|_| ours % columns < level)
            };
            let Some(levels) = levels_of(first) else { continue };
            if pairs.iter().all(|item| levels_of(item) == Some(levels) || self.stays_aligned(item))
            {
                let is_rare = matches!(columns, 8 | 3)
                    || (self.style.has_tabs && columns == 2 && levels != 0);
                rules.push((
                    Rule::Scale { columns, levels },
                    1 + usize::from(levels != 0) + usize::from(is_rare),
                ));
            }
        }
        rules
    }

    pub(super) fn stays_aligned(&self, item: &Item<'_>) -> bool {
        let offset = |Alignment { under, .. }| {
            width(item.actual?, TAB).checked_sub(width(self.items[under].actual?, TAB))
        };
        item.alignment.is_some_and(|alignment| offset(alignment) == Some(alignment.offset))
    }

    /// `None` if a line would be left of the margin.
    pub(super) fn indents(&self, theory: &Theory<'t>) -> Option<Vec<String>> {
        let first_new = self.items.iter().position(|item| item.tag != Tag::Remove);
        let first_old = self.items.iter().find_map(|item| item.actual);
        let pairs = self
            .items
            .iter()
            .filter(|it| it.actual.is_some() && it.alignment.is_none() && !it.is_literal);
        // The file's indentation for each quoted one, where the matched lines agree on it.
        let mut known: HashMap<&str, Option<&str>> = HashMap::new();
        for pair in pairs.skip(usize::from(theory.first_is_lost)) {
            known.entry(pair.quoted).or_insert(pair.actual).take_if(|it| Some(*it) != pair.actual);
        }
        let known = |item: &Item<'_>| known.get(item.quoted).copied().flatten();
        let mut nested =
            if theory.rule == Rule::Nested { self.nested()? } else { Vec::new() }.into_iter();
        let mut indents: Vec<String> = Vec::with_capacity(self.items.len());
        for (at, item) in self.items.iter().enumerate() {
            let indent = match (item.actual, theory.rule) {
                (Some(actual), _) => actual.to_owned(),
                (_, Rule::Nested) => nested.next()?,
                _ if item.is_literal => item.quoted.to_owned(),
                _ if theory.first_is_lost && Some(at) == first_new && item.quoted.is_empty() => {
                    first_old?.to_owned()
                }
                (_, Rule::Shift { from, to }) => format!("{to}{}", item.quoted.strip_prefix(from)?),
                (_, Rule::Known) => known(item)?.to_owned(),
                (_, Rule::Scale { columns, levels }) => {
                    // Tabs do not align, so among them a whole level or two is just that.
                    let is_levels = |offset: usize| {
                        self.style.has_tabs
                            && offset.is_multiple_of(columns)
                            && offset <= 2 * columns
                    };
                    let ours = width(item.quoted, columns);
                    // What is left over must not amount to a level, or two depths would become one.
                    let alignment = Some(ours % columns).filter(|&rest| rest < self.style.step);
                    match (item.alignment.filter(|it| !is_levels(it.offset)), known(item)) {
                        (Some(Alignment { under, offset }), _) => {
                            indents[under].clone() + &" ".repeat(offset)
                        }
                        (None, Some(known)) => known.to_owned(),
                        (None, None) => self
                            .style
                            .indent((ours / columns).checked_add_signed(levels)?, alignment?),
                    }
                }
            };
            indents.push(indent);
        }
        Some(indents)
    }
}
