//! The gates that only warn by default: an edit is often one step of a larger change. Each looks at
//! the changed lines alone until it has a suspect.

mod duplicate;
mod removal;
mod undefined;
mod unreachable;

pub use duplicate::DuplicateGate;
pub use removal::RemovalGate;
pub use undefined::UndefinedGate;
pub use unreachable::UnreachableGate;

use super::{Objection, ObjectionKind, Subject};

const MOST_LISTED: usize = 5;

/// The new tree, if it is a program's.
fn program<'s, 'a>(subject: &'s Subject<'a>) -> Option<&'s jig_syntax::Tree<'a>> {
    subject.language().filter(|language| language.is_code()).and_then(|_| subject.new_tree())
}

/// One objection for all `findings`, each a line and a clause. `Ok` if there are none.
fn report(
    kind: ObjectionKind,
    findings: impl IntoIterator<Item = (usize, String)>,
    advice: &str,
) -> Result<(), Objection> {
    let mut findings = findings.into_iter();
    let (lines, mut clauses): (Vec<_>, Vec<_>) = findings.by_ref().take(MOST_LISTED).unzip();
    let Some(&line) = lines.first() else { return Ok(()) };
    match findings.count() {
        0 => {}
        more => clauses.push(format!("and {more} more")),
    }
    Err(Objection::new(format!("{}. {advice}", clauses.join("; "))).with_kind(kind).with_line(line))
}
