use std::ops::Range;

use crate::text::{first_word, is_among};
use crate::walk::Step;
use crate::{Node, Role, Tree};

/// Statements that are usual after a jump: labels, items that are hoisted, a `break` that ends a
/// case, and the `yield` that makes a generator of nothing.
const HARMLESS: &str = "case default when break yield var function fn struct enum use const static \
                        type impl mod trait interface class macro_rules ensure rescue else unreachable";

/// A statement that cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreachable {
    /// Its line, counted from 1.
    pub line: usize,
    /// Where it lies.
    pub bytes: Range<usize>,
    /// The `return` or other jump directly before it.
    pub jump: Range<usize>,
}

impl Tree<'_> {
    /// Each statement that directly follows a jump, where either of the two overlaps `ranges`,
    /// which ascend.
    pub(crate) fn unreachable_in(&self, ranges: &[Range<usize>]) -> Vec<Unreachable> {
        let (root, mut found) = (self.root(), Vec::new());
        // For each depth: the parent, and the last statement seen in it.
        let mut last: Vec<Option<(usize, Node<'_>)>> = Vec::new();
        self.walk(ranges, |frame, path| {
            let Some(block) = path.last().filter(|parent| parent.kind.role == Role::Block) else {
                return Step::Into;
            };
            let node = root.wrap(frame.node);
            if block.node.has_error() || node.role() == Role::Comment {
                return Step::Into;
            }
            last.resize(path.len() + 1, None);
            let seen = last[path.len()].replace((block.node.id(), node));
            // Asking for a sibling is slow, so do it only where the walk has skipped some.
            let is_adjacent = |before: &Node<'_>| {
                self.slice(before.bytes().end..node.bytes().start).trim_start().is_empty()
            };
            let before = seen
                .filter(|(id, _)| *id == block.node.id())
                .map(|(_, node)| node)
                .filter(is_adjacent);
            let is_first = self
                .slice(block.node.start_byte()..node.bytes().start)
                .trim_start_matches('{')
                .trim_start()
                .is_empty();
            if !is_first {
                let before =
                    before.or_else(|| neighbour(node, tree_sitter::Node::prev_named_sibling));
                found.extend(before.and_then(|before| unreachable(before, node)));
            }
            if is_jump(node) && node.bytes().end + 1 < block.node.end_byte() {
                let after = neighbour(node, tree_sitter::Node::next_named_sibling);
                found.extend(after.and_then(|after| unreachable(node, after)));
            }
            Step::Into
        });
        found.sort_unstable_by_key(|it| it.bytes.start);
        found.dedup();
        found
    }
}

fn neighbour<'tree>(
    node: Node<'tree>,
    step: fn(&tree_sitter::Node<'tree>) -> Option<tree_sitter::Node<'tree>>,
) -> Option<Node<'tree>> {
    std::iter::successors(step(&node.inner), step)
        .map(|it| node.wrap(it))
        .find(|it| !it.inner.is_extra())
}

/// Some grammars have jumps as expressions, each inside a statement.
fn is_jump(statement: Node<'_>) -> bool {
    let jumps = |node: Node<'_>| matches!(node.role(), Role::Return | Role::Jump);
    jumps(statement)
        || statement.inner.named_child_count() == 1
            && statement.inner.child(0).is_some_and(|inner| jumps(statement.wrap(inner)))
}

fn unreachable(jump: Node<'_>, next: Node<'_>) -> Option<Unreachable> {
    if !is_jump(jump) {
        return None;
    }
    let (text, kind) = (next.text(), next.inner.kind());
    let is_conditional = neighbour(jump, tree_sitter::Node::prev_named_sibling)
        .is_some_and(|before| before.role() == Role::Annotation);
    let is_harmless = is_conditional
        || text.starts_with(['#', ';'])
        || kind.contains("label")
        || kind.contains("function")
        || is_among(first_word(text), HARMLESS) && !kind.starts_with("lexical");
    (!is_harmless).then(|| Unreachable {
        line: *next.lines().start(),
        bytes: next.bytes(),
        jump: jump.bytes(),
    })
}
