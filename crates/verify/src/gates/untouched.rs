//! A file or a definition that the goal asks to change, and that the patch leaves alone.

use std::collections::BTreeSet;

use jig_syntax::{Language, is_test_path};
use similar::TextDiff;

use super::goal::{Order, Target, targets};
use super::world::World;
use super::{Hit, HitKind};
use crate::family::family;
use crate::words::{file_name, mentions, module_name, parts, words};
use crate::{Change, signatures};

pub(super) fn hits(changes: &[&Change], before: &World<'_>, goal: &str) -> Vec<Hit> {
    let targets = targets(goal);
    if targets.is_empty() {
        return Vec::new();
    }
    let touched = Touched::of(changes);
    let hits = targets.iter().filter_map(|target| {
        let name = &target.name;
        let (path, line) = match named_files(name, before)[..] {
            [] if is_path(name) => missing_file(target, changes)?,
            [] => definition(target, changes, before, &touched)?,
            [path] => file(path, target.order, changes, before, &touched)?,
            _ => return None,
        };
        let message = match target.order {
            Order::Create if line == 0 => {
                format!("the goal asks for `{name}`, and the patch does not add it")
            }
            _ => format!("the goal names `{name}`, and the patch never touches it"),
        };
        Some(Hit::new(HitKind::Untouched, &path, line, name, message))
    });
    hits.collect()
}

/// The names that a patch has to do with.
struct Touched {
    /// Those on the lines that it adds and removes.
    written: BTreeSet<String>,
    /// Its modules, and the definitions that it changes.
    changed: BTreeSet<String>,
}

impl Touched {
    fn of(changes: &[&Change]) -> Self {
        let (mut written, mut changed) = (BTreeSet::new(), BTreeSet::new());
        for change in changes {
            let diff = TextDiff::from_lines(change.old_text(), change.new_text());
            for line in
                diff.iter_all_changes().filter(|line| line.tag() != similar::ChangeTag::Equal)
            {
                written.extend(words(line.value()).map(|word| parts(word).concat()));
            }
            changed.insert(module_name(&change.path).to_owned());
            changed.extend(signatures::of(change).into_iter().map(|it| it.name));
        }
        Self { written, changed }
    }

    /// Whether a fault that shows in the file `path` may have been mended elsewhere.
    fn may_mend(&self, path: &str, before: &World<'_>) -> bool {
        let leads_to_change = |text: &str| self.changed.iter().any(|name| mentions(text, name));
        let Some(source) = before.source(path) else { return true };
        let imported: BTreeSet<&str> =
            source.tree().imports().into_iter().flat_map(words).collect();
        let mut used = before.paths.iter().filter(|it| imported.contains(module_name(it)));
        is_test_path(path)
            || leads_to_change(&source.text)
            || used.any(|path| before.text(path).is_some_and(|text| leads_to_change(&text)))
    }
}

fn is_path(name: &str) -> bool {
    name.contains('/')
        || name.contains('.')
            && (Language::for_path(name).is_some()
                || name.ends_with(".md")
                || name.ends_with(".txt"))
}

fn ends_with(path: &str, name: &str) -> bool {
    std::path::Path::new(path).ends_with(name)
}

fn named_files<'a>(name: &str, before: &World<'a>) -> Vec<&'a str> {
    let named = before.paths.iter().copied().filter(|path| ends_with(path, name));
    named.filter(|path| *path == name || !before.has(name)).collect()
}

fn file(
    path: &str,
    order: Order,
    changes: &[&Change],
    before: &World<'_>,
    touched: &Touched,
) -> Option<(String, usize)> {
    // "Add `fees.py` to the list" changes the list.
    let is_listed =
        order == Order::Create && touched.written.contains(&parts(module_name(path)).concat());
    let is_excused = is_listed
        || changes.iter().any(|change| change.path == path)
        || order == Order::Mend && touched.may_mend(path, before);
    (!is_excused).then(|| (path.to_owned(), 1))
}

fn missing_file(target: &Target, changes: &[&Change]) -> Option<(String, usize)> {
    let name = file_name(&target.name);
    let is_there =
        changes.iter().any(|it| file_name(&it.path) == name || it.new_text().contains(name));
    // `Node.js` is no file.
    let is_file = name.contains('.')
        && (target.name.contains('/')
            || !name.starts_with(char::is_uppercase)
            || name.ends_with(".md"));
    (target.order == Order::Create && is_file && !is_there).then(|| (target.name.clone(), 0))
}

fn definition(
    target: &Target,
    changes: &[&Change],
    before: &World<'_>,
    touched: &Touched,
) -> Option<(String, usize)> {
    let name = words(&target.name).next_back().filter(|_| !target.name.contains('-'))?;
    if touched.written.contains(&parts(name).concat()) || touched.changed.contains(name) {
        return None;
    }
    let mut places = Vec::new();
    for path in before.paths.iter().filter(|path| family(path).is_some()) {
        let source =
            before.text(path).filter(|text| mentions(text, name)).and_then(|_| before.source(path));
        let definitions = source.map(|source| source.tree().definitions()).unwrap_or_default();
        places.extend(definitions.into_iter().filter(|it| it.name == name).map(|it| (*path, it)));
    }
    let is_excused = places.iter().any(|(path, definition)| {
        // A type's methods need not lie within it, so any change beside a type may be to it.
        let is_type = definition.kind == jig_syntax::DefinitionKind::Container;
        is_type && changes.iter().any(|change| mentions(change.new_text(), name))
            || definition.is_test
            || target.order != Order::Change && touched.may_mend(path, before)
    });
    match places.first() {
        _ if is_excused => None,
        Some((path, definition)) => Some(((*path).to_owned(), *definition.lines.start())),
        None => (target.order == Order::Create).then(|| (String::new(), 0)),
    }
}
