//! What a patch does to signatures, for a reader who must not see how the code works.

use std::ops::Range;

use jig_syntax::{Definition, DefinitionKind, Language, Role, Tree, is_test_path};

use crate::Change;
use crate::words::before;

const MOST_SIGNATURE_BYTES: usize = 400;
const MOST_PER_FILE: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Added,
    /// Its signature differs.
    Redeclared,
    /// Only its body does.
    Changed,
    Removed,
}

pub(crate) struct Signature {
    pub(crate) name: String,
    pub(crate) state: State,
    scope: String,
    text: String,
    /// All of it but what is listed on its own.
    source: String,
}

/// The functions, types and constants that `changes` add, change or remove, file by file, as text for
/// a prompt. It holds no bodies, values, comments or tests.
///
/// ```
/// # use jig_verify::{Change, changed_signatures};
/// let change = Change::new(
///     "fees.py",
///     Some("def fee(amount):\n    return 2\n".into()),
///     Some("def fee(amount, rate=3):\n    return amount * rate\n".into()),
/// );
/// assert_eq!(changed_signatures(&[change]), "fees.py\n  changed: def fee(amount, rate=3)\n");
/// ```
pub fn changed_signatures(changes: &[Change]) -> String {
    let mut text = String::new();
    for change in changes.iter().filter(|change| !is_test_path(&change.path)) {
        let note = match (&change.before, &change.after) {
            (None, _) => " (new)",
            (_, None) => " (deleted)",
            _ => "",
        };
        text += &format!("{}{note}\n", change.path);
        let signatures = of(change);
        for Signature { state, scope, text: signature, .. } in signatures.iter().take(MOST_PER_FILE)
        {
            let state = match state {
                State::Added => "added",
                State::Redeclared | State::Changed => "changed",
                State::Removed => "removed",
            };
            let place = if scope.is_empty() { String::new() } else { format!(" in {scope}") };
            text += &format!("  {state}{place}: {signature}\n");
        }
        if signatures.len() > MOST_PER_FILE {
            text += &format!("  and {} more\n", signatures.len() - MOST_PER_FILE);
        }
    }
    text
}

/// The definitions that `change` touches.
pub(crate) fn of(change: &Change) -> Vec<Signature> {
    let (mut old, new) =
        (all(&change.path, change.old_text()), all(&change.path, change.new_text()));
    let mut take =
        |wanted: &dyn Fn(&Signature) -> bool| old.iter().position(wanted).map(|at| old.remove(at));
    let mut touched: Vec<Signature> = (new.into_iter())
        .filter(|new| take(&|old| old.scope == new.scope && old.source == new.source).is_none())
        .collect();
    for new in &mut touched {
        new.state = match take(&|old| old.scope == new.scope && old.name == new.name) {
            None => State::Added,
            Some(old) if old.text == new.text => State::Changed,
            Some(_) => State::Redeclared,
        };
    }
    touched.extend(old.into_iter().map(|old| Signature { state: State::Removed, ..old }));
    touched
}

fn all(path: &str, text: &str) -> Vec<Signature> {
    let language = Language::for_path(path).filter(|language| language.is_code());
    let Some(tree) = language.and_then(|language| language.parse(text)) else { return Vec::new() };
    let mut definitions = tree.definitions();
    // What a function or a value holds is part of its body.
    definitions.dedup_by(|next, last| {
        last.kind != DefinitionKind::Container && next.bytes.start < last.bytes.end
    });
    definitions.retain(|definition| !definition.is_test);
    let bodies = bodies(&tree);
    let signatures = definitions.iter().enumerate().map(|(at, definition)| {
        let members = definitions.iter().skip(at + 1);
        let own_end = members.map(|it| it.bytes.start).next().unwrap_or(usize::MAX);
        let own = definition.bytes.start..definition.bytes.end.min(own_end);
        Signature {
            name: definition.name.clone(),
            state: State::Added,
            scope: definition.scope.join("."),
            text: header(&tree, definition, &bodies),
            source: text.get(own).unwrap_or_default().trim().to_owned(),
        }
    });
    signatures.collect()
}

/// Where each body starts, in ascending order, with where its owner does.
fn bodies(tree: &Tree<'_>) -> Vec<Range<usize>> {
    let owners = tree.root().descendants();
    let owners =
        owners.filter(|it| matches!(it.role(), Role::Function | Role::Lambda | Role::Container));
    owners.filter_map(|it| Some(it.bytes().start..it.field("body")?.bytes().start)).collect()
}

fn header(tree: &Tree<'_>, definition: &Definition, bodies: &[Range<usize>]) -> String {
    let (text, start, name_end) = (tree.text(), definition.bare_start, definition.name_bytes.end);
    let first = bodies.partition_point(|head| head.start < start);
    let has_body = matches!(definition.kind, DefinitionKind::Function | DefinitionKind::Container);
    let body = bodies.get(first).filter(|head| has_body && head.end < definition.bytes.end);
    let end = body.map_or_else(
        || {
            let rest = text.get(name_end..definition.bytes.end).unwrap_or_default();
            let is_whole = definition.kind == DefinitionKind::Declaration;
            name_end + rest.find(['=', '{', '\n']).filter(|_| !is_whole).unwrap_or(rest.len())
        },
        |head| head.end,
    );
    let (mut bare, mut at) = (String::new(), start);
    for comment in tree.comments(start..end).into_iter().chain(std::iter::once(end..end)) {
        bare += text.get(at..comment.start.min(end)).unwrap_or_default();
        at = comment.end;
    }
    let line = bare.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.trim_end_matches("=>").trim_end_matches([':', ' ', ';']);
    before(line, line.floor_char_boundary(MOST_SIGNATURE_BYTES)).to_owned()
}
