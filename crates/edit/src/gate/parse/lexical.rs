//! Which unpaired delimiters and misplaced lines are new. Counting them would not do: an edit can
//! mend one and make another.

use std::collections::HashMap;
use std::hash::Hash;

use jig_syntax::internal::LanguageExt;
use jig_syntax::{Language, SyntaxError, SyntaxErrorKind};

use crate::gate::Subject;
use crate::gate::mapping::{Side, lines_of, with_neighbours};

pub(super) fn introduced<'e>(
    subject: &Subject<'_>,
    language: &Language,
    errors: &'e [SyntaxError],
) -> Vec<&'e SyntaxError> {
    if errors.is_empty() {
        return Vec::new();
    }
    let (blocks, old, new) =
        (subject.blocks(), subject.edit().old_text(), subject.edit().new_text());
    let before = language.scan(old);
    let (mut gone, mut fresh): (Vec<_>, Vec<_>) =
        (before.iter().collect(), errors.iter().collect());

    // A file in an old version of its language may go on in it.
    let is_obsolete = |error: &SyntaxError| error.kind == SyntaxErrorKind::Obsolete;
    if before.iter().any(is_obsolete) {
        gone.retain(|error| !is_obsolete(error));
        fresh.retain(|error| !is_obsolete(error));
    }
    // The same error at the same character, or in the lines that replaced its own.
    cancel(&mut gone, &mut fresh, |side, error| {
        let place = side.trace(blocks, error.bytes.start);
        Some(match side {
            Side::Old => place.map(|_| error.bytes.start),
            Side::New => place,
        })
    });
    // A broken line that was moved.
    cancel(&mut gone, &mut fresh, |side, error| {
        let text = if matches!(side, Side::Old) { old } else { new };
        side.trace(blocks, error.bytes.start)
            .is_err()
            .then(|| text[lines_of(text, &error.bytes)].trim())
    });
    // Mending part of a fault moves the blame for the rest, or uncovers what it hid.
    if !gone.is_empty() {
        let worsened = ["()", ")(", "[]", "][", "{}", "}{"].map(|pair| {
            let excess = |text: &str| {
                let weight = |byte| {
                    i64::from(byte == pair.as_bytes()[0]) - i64::from(byte == pair.as_bytes()[1])
                };
                text.bytes().map(weight).sum::<i64>()
            };
            let worsens = blocks
                .iter()
                .any(|it| excess(&new[it.new_bytes.clone()]) > excess(&old[it.old_bytes.clone()]));
            (&pair[..1], worsens)
        });
        fresh.retain(|error| {
            match worsened.iter().find(|(it, _)| *it == &new[error.bytes.clone()]) {
                Some((_, worsens)) => *worsens,
                None => !Side::New.touching(blocks, &with_neighbours(new, &error.bytes)).is_empty(),
            }
        });
    }
    fresh
}

/// Removes the pairs of an old and a new error that have the same message and the same key.
fn cancel<K: Eq + Hash>(
    gone: &mut Vec<&SyntaxError>,
    fresh: &mut Vec<&SyntaxError>,
    key: impl Fn(Side, &SyntaxError) -> Option<K>,
) {
    let mut unpaired: HashMap<(K, &str), Vec<usize>> = HashMap::new();
    for (index, error) in gone.iter().enumerate() {
        if let Some(key) = key(Side::Old, error) {
            unpaired.entry((key, &error.message)).or_default().push(index);
        }
    }
    let mut is_paired = vec![false; gone.len()];
    fresh.retain(|error| {
        let partner =
            key(Side::New, error).and_then(|key| unpaired.get_mut(&(key, &error.message))?.pop());
        partner.map(|index| is_paired[index] = true).is_none()
    });
    let mut is_paired = is_paired.into_iter();
    gone.retain(|_| is_paired.next() == Some(false));
}
