//! Which of the grammar's errors are new. A parser recovers from one error in ways that a distant
//! edit can change, so in a file that has some, only an error on clean ground is held against it.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use jig_syntax::internal::LanguageExt;
use jig_syntax::{SyntaxError, SyntaxErrorKind};

use crate::edit::Block;
use crate::gate::Subject;
use crate::gate::mapping::{Side, lines_of, with_neighbours};

/// With errors on this many lines, a file is in a dialect that the grammar does not know.
const LINES_OF_A_DIALECT: usize = 6;

pub(super) fn introduced<'e>(
    subject: &Subject<'_>,
    errors: &'e [SyntaxError],
) -> Vec<&'e SyntaxError> {
    let (blocks, old, new) =
        (subject.blocks(), subject.edit().old_text(), subject.edit().new_text());
    // An error, the lines next to it, and the changes that those touch.
    let surroundings = |error: &SyntaxError| {
        let near = with_neighbours(new, &error.bytes);
        let touched = Side::New.touching(blocks, &near);
        let ends = touched.first().zip(touched.last());
        ends.map(|(first, last)| {
            near.start.min(first.new_bytes.start)..near.end.max(last.new_bytes.end)
        })
    };
    let (doubtful, mut fresh): (Vec<_>, Vec<_>) =
        errors.iter().partition(|error| error.kind == SyntaxErrorKind::Doubtful);
    // What the grammar misreads causes more errors around it.
    let misread = Places::of(&doubtful);
    fresh.retain(|error| {
        !misread.touch(&surroundings(error).unwrap_or_else(|| error.bytes.clone()))
    });
    let may_misread = |block: &Block| {
        subject.language().is_some_and(|it| it.may_misread(&new[block.new_bytes.clone()]))
    };
    let unknown: Vec<Block> = fresh
        .first()
        .map_or(&[][..], |_| blocks)
        .iter()
        .filter(|it| may_misread(it))
        .cloned()
        .collect();
    // A long error does not say which of its lines is at fault.
    fresh.retain(|error| {
        !new[error.bytes.clone()].contains('\n')
            || Side::New.touching(&unknown, &error.bytes).is_empty()
    });
    if fresh.is_empty() {
        return fresh;
    }
    let Some(mut before) = subject.old_tree().map(|tree| tree.errors()) else { return Vec::new() };
    before.retain(|error| error.kind >= SyntaxErrorKind::Grammar);
    if before.is_empty() {
        fresh.retain(|error| doubtful.is_empty() || surroundings(error).is_some());
        return fresh;
    }
    let believed = before.iter().filter(|error| error.kind == SyntaxErrorKind::Grammar);
    if believed.map(|error| error.line).collect::<BTreeSet<_>>().len() >= LINES_OF_A_DIALECT {
        return Vec::new();
    }

    let broken = Places::of(&before.iter().collect::<Vec<_>>());
    let line = |text: &'_ str, error: &SyntaxError| {
        lines_of(text, &(error.bytes.start..error.bytes.start))
    };
    let moved: HashSet<&str> = (before.iter().map(|error| line(old, error)))
        .filter(|line| Side::Old.trace(blocks, line.start).is_err())
        .map(|line| old[line].trim())
        .collect();
    let habits: HashSet<_> = before.iter().filter_map(|error| construct(old, error)).collect();
    fresh.retain(|error| {
        surroundings(error).is_some_and(|near| !broken.touch(&Side::New.counterpart(blocks, &near)))
            && !moved.contains(new[line(new, error)].trim())
            && construct(new, error).is_none_or(|construct| !habits.contains(&construct))
    });
    fresh
}

/// What tells another use of one misread construct: the message and the token at fault. Something
/// missing at the end of a line has none, since that is how a real slip looks.
fn construct<'a>(text: &'a str, error: &'a SyntaxError) -> Option<(&'a str, &'a str)> {
    let rest = text[error.bytes.start..].trim_start_matches([' ', '\t']);
    let first = rest.chars().next().filter(|first| !first.is_whitespace())?;
    let word = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
    Some((&error.message, &rest[..word.max(first.len_utf8())]))
}

/// Where some errors lie: for each, in text order, its start and the furthest end so far.
struct Places(Vec<Range<usize>>);

impl Places {
    fn of(errors: &[&SyntaxError]) -> Self {
        let places = errors.iter().scan(0, |end, error| {
            *end = error.bytes.end.max(*end);
            Some(error.bytes.start..*end)
        });
        Self(places.collect())
    }

    fn touch(&self, bytes: &Range<usize>) -> bool {
        let started = self.0.partition_point(|place| place.start <= bytes.end);
        self.0[..started].last().is_some_and(|place| place.end >= bytes.start)
    }
}
