use std::collections::HashSet;
use std::ops::Range;

use jig_syntax::Tree;
use jig_syntax::internal::TreeExt;

use super::{program, report};
use crate::gate::mapping::{Side, lines_of, with_neighbours};
use crate::gate::{Gate, Objection, ObjectionKind, Subject};

/// Objects to a statement that the edit puts directly after a `return`, `raise`, `break` or the like.
#[derive(Debug, Clone, Copy, Default)]
pub struct UnreachableGate;

impl Gate for UnreachableGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let (Some(new), blocks) = (program(subject), subject.blocks()) else { return Ok(()) };
        // Removing lines can bring a jump and a statement together.
        let around = |block: &Range<usize>| {
            if block.is_empty() { with_neighbours(new.text(), block) } else { block.clone() }
        };
        let mut suspects =
            new.unreachable_in(&ascending(blocks.iter().map(|it| around(&it.new_bytes))));
        let Some(old) = suspects.first().and_then(|_| subject.old_tree()) else { return Ok(()) };

        let spans = suspects
            .iter()
            .map(|it| Side::New.counterpart(blocks, &(it.jump.start..it.bytes.start + 1)));
        let before = old.unreachable_in(&ascending(spans));
        let jumps: HashSet<_> =
            before.iter().map(|it| Side::Old.trace(blocks, it.jump.start)).collect();
        let statements: HashSet<_> = before.iter().map(|it| first_line(old, &it.bytes)).collect();
        suspects.retain(|it| {
            let place = Side::New.trace(blocks, it.jump.start).map(|_| it.jump.start);
            !(place.is_ok() && jumps.contains(&place)
                || statements.contains(first_line(new, &it.bytes)))
        });
        let findings = suspects.iter().map(|it| {
            let jump = new.text()[it.jump.clone()].split(|c: char| !c.is_alphabetic()).next();
            (
                it.line,
                format!(
                    "line {} can never run, because of the `{}` above it",
                    it.line,
                    jump.unwrap_or_default()
                ),
            )
        });
        report(
            ObjectionKind::UnreachableCode,
            findings,
            "Remove one of the two, or correct the indentation or the order",
        )
    }
}

fn first_line<'a>(tree: &Tree<'a>, bytes: &Range<usize>) -> &'a str {
    tree.text()[lines_of(tree.text(), &(bytes.start..bytes.start))].trim()
}

fn ascending(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = ranges.collect();
    ranges.sort_unstable_by_key(|range| range.start);
    ranges
}
