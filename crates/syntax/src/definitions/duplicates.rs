use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Collector;
use crate::text::{is_among, merged, occurrences};
use crate::walk::{Frame, Step};
use crate::{Definition, DefinitionKind, Node, Role, Tree};

/// Beyond this many names, visiting all of their blocks is quicker than searching for each.
const MOST_SEARCHES: usize = 16;
/// An annotation with one of these words makes a definition one of several alternatives.
const ALTERNATIVES: &str = "cfg overload setter getter deleter register dispatch multimethod";

impl Tree<'_> {
    /// Pairs of definitions of one name in one block, of which at least one is named in `ranges`.
    ///
    /// What a language lets repeat is left out: overloads, accessors, conditional definitions,
    /// `impl` blocks, reopened classes and variables.
    pub(crate) fn duplicates(&self, ranges: &[Range<usize>]) -> Vec<(Definition, Definition)> {
        let is_wanted = |definition: &Definition| {
            let next = ranges.partition_point(|range| range.end <= definition.name_bytes.start);
            ranges.get(next).is_some_and(|range| range.start <= definition.name_bytes.start)
        };
        let (mut collector, mut wanted) = (Collector::new(self), HashSet::new());
        self.walk(ranges, |frame, path| {
            if let Some(definition) = collector.visit(frame, path).filter(|it| is_wanted(it)) {
                wanted.insert((
                    self.slice(definition.name_bytes.clone()),
                    block_of(path).byte_range(),
                ));
            }
            Step::Into
        });
        let is_few = wanted.len() <= MOST_SEARCHES;
        let is_repeated = |(name, block): &(&str, Range<usize>)| {
            !is_few || occurrences(self.text, name, block.clone()).nth(1).is_some()
        };
        let blocks =
            merged(wanted.into_iter().filter(is_repeated).map(|(_, block)| block).collect());

        let (mut collector, mut firsts, mut pairs) =
            (Collector::new(self), HashMap::new(), Vec::new());
        self.walk(&blocks, |frame, path| {
            let (node, bytes) = (self.root().wrap(frame.node), frame.node.byte_range());
            if let Some(definition) = collector.visit(frame, path)
                && let Some(signature) = self.signature(node, definition)
            {
                let key = (block_of(path).id(), definition.qualified_name(), signature);
                match firsts.get(&key) {
                    Some(first) if is_wanted(first) || is_wanted(definition) => {
                        pairs.push((Definition::clone(first), definition.clone()));
                    }
                    Some(_) => {}
                    None => drop(firsts.insert(key, definition.clone())),
                }
            }
            let next = ranges.partition_point(|range| range.end <= bytes.start);
            let holds_a_range = ranges.get(next).is_some_and(|range| range.start < bytes.end);
            if holds_a_range || frame.kind.is_wrapper { Step::Into } else { Step::Over }
        });
        pairs
    }

    /// What must be equal, beside their names, for two definitions to clash. `None` if this one
    /// clashes with nothing.
    fn signature(&self, node: Node<'_>, definition: &Definition) -> Option<String> {
        let quirks = self.language.quirks;
        let annotations = self.slice(definition.bytes.start..definition.bare_start);
        let mut annotations =
            annotations.lines().filter(|line| line.trim_start().starts_with(['@', '#']));
        if matches!(definition.kind, DefinitionKind::Variable | DefinitionKind::Declaration)
            || node.role() == Role::Assignment
            || [node.inner.kind(), &definition.name]
                .iter()
                .any(|it| is_among(it, quirks.repeatable))
            || node.inner.has_error()
            // A macro that the grammar took for a function.
            || definition.kind == DefinitionKind::Function && !definition.name.contains(char::is_lowercase) && definition.name.len() > 1
            || definition.name == "_"
            || annotations.any(|line| ALTERNATIVES.split(' ').any(|word| line.contains(word)))
        {
            return None;
        }
        let header = match node.field("body") {
            Some(body) if quirks.overloads => self.slice(definition.bare_start..body.bytes().start),
            None if quirks.overloads => node.text(),
            _ => self.slice(definition.bare_start..definition.name_bytes.start),
        };
        let words = header.split_whitespace();
        let distinct = words.filter(|word| {
            quirks.overloads || is_among(word, "get set static self. macro_rules! mod")
        });
        let is_type =
            definition.kind == DefinitionKind::Container && self.language.name != "python";
        Some(distinct.chain(is_type.then_some(" type")).collect())
    }
}

/// The node whose child a definition is, apart from its wrappers.
fn block_of<'tree>(path: &[Frame<'tree>]) -> tree_sitter::Node<'tree> {
    path[path.iter().rposition(|frame| !frame.kind.is_wrapper).unwrap_or(0)].node
}
