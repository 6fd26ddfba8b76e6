use std::collections::HashSet;

use jig_syntax::internal::TreeExt;

use super::{program, report};
use crate::gate::mapping::Side;
use crate::gate::{Gate, Objection, ObjectionKind, Subject};

/// Objects to a new use of a name that the file neither defines nor imports.
///
/// It knows Python, Rust, JavaScript and TypeScript, and Go's standard packages. A name that the
/// file already used without defining it is taken to come from elsewhere.
#[derive(Debug, Clone, Copy, Default)]
pub struct UndefinedGate;

impl Gate for UndefinedGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let Some(new) = program(subject) else { return Ok(()) };
        let mut suspects = new.undefined_in(&Side::New.changed(subject.blocks()));
        let mut seen = HashSet::new();
        suspects.retain(|suspect| seen.insert(suspect.name));
        let Some(old) = suspects.first().and_then(|_| subject.old_tree()) else { return Ok(()) };
        let names: Vec<_> =
            suspects.iter().map(|suspect| (suspect.name, 0..old.text().len())).collect();
        let known: HashSet<&str> = old.unbound_uses(&names).iter().map(|it| it.name).collect();
        let findings = (suspects.iter().filter(|it| !known.contains(it.name)))
            .map(|it| (it.line, format!("`{}` (line {}) is not defined", it.name, it.line)));
        report(
            ObjectionKind::UndefinedName,
            findings,
            "Import or define it, or correct the spelling",
        )
    }
}
