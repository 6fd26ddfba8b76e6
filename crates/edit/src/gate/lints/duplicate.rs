use std::collections::HashMap;

use jig_syntax::internal::TreeExt;

use super::{program, report};
use crate::gate::mapping::Side;
use crate::gate::{Gate, Objection, ObjectionKind, Subject};

/// Objects to a second definition of one name in one block. Overloads, accessors, conditional
/// definitions and whatever else the language lets repeat are no objection.
#[derive(Debug, Clone, Copy, Default)]
pub struct DuplicateGate;

impl Gate for DuplicateGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let (Some(new), blocks) = (program(subject), subject.blocks()) else { return Ok(()) };
        let mut pairs = new.duplicates(&Side::New.changed(blocks));
        let Some(old) = pairs.first().and_then(|_| subject.old_tree()) else { return Ok(()) };
        let mut known: HashMap<String, usize> = HashMap::new();
        for (first, _) in old.duplicates(&Side::Old.changed(blocks)) {
            *known.entry(first.qualified_name()).or_default() += 1;
        }
        pairs.retain(|(first, _)| {
            let left = known.get_mut(&first.qualified_name()).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        });
        let findings = pairs.iter().map(|(first, second)| {
            let (name, one, other) =
                (first.qualified_name(), first.lines.start(), *second.lines.start());
            (other, format!("`{name}` is defined twice, at lines {one} and {other}"))
        });
        report(
            ObjectionKind::DuplicateDefinition,
            findings,
            "Change the existing definition instead of adding another",
        )
    }
}
