//! A syntax error in a file that had none, however it was written.

use jig_syntax::{Language, SyntaxError, SyntaxErrorKind, is_test_path};

use super::{Hit, HitKind, is_exempt};
use crate::Change;
use crate::family::{Family, family};
use crate::words::file_name;

pub(super) fn hits(changes: &[&Change]) -> Vec<Hit> {
    let judged = changes.iter().filter(|change| !is_exempt(&change.path));
    judged.filter_map(|change| hit(change, changes)).collect()
}

fn hit(change: &Change, all: &[&Change]) -> Option<Hit> {
    let (path, after) = (&change.path, change.after.as_deref()?);
    let language = Language::detect(path, after)?;
    // A test's input may be broken on purpose.
    if !language.is_code() && is_test_path(path) {
        return None;
    }
    let errors = |text: &str| language.parse(text).map(|tree| tree.errors()).unwrap_or_default();
    let mut new = errors(after);
    // The grammars of other languages refuse too much that is valid.
    let is_trusted =
        matches!(family(path), Some(Family::Python | Family::Rust | Family::Go | Family::Script))
            || matches!(language.name(), "java" | "json" | "toml");
    new.retain(|error| {
        error.kind < SyntaxErrorKind::Grammar
            || is_trusted && error.kind == SyntaxErrorKind::Grammar
    });
    let first = new.iter().min_by_key(|error| error.kind)?;

    let moved = all.iter().find(|it| it.after.is_none() && file_name(&it.path) == file_name(path));
    let before = change.before.as_deref().or(moved.map(|it| it.old_text())).unwrap_or_default();
    // Once the grammar is lost in a file, only the surer kinds of error say anything new.
    let is_as_sure = |old: &SyntaxError| {
        old.kind < SyntaxErrorKind::Grammar || first.kind == SyntaxErrorKind::Grammar
    };
    if !before.trim().is_empty() && errors(before).iter().any(is_as_sure) {
        return None;
    }
    let message = format!("the file does not parse: {}", first.message);
    Some(Hit::new(HitKind::Syntax, path, first.line, "", message))
}
