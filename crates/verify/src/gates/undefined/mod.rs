//! Uses of something that is now defined nowhere.
//!
//! Each language lists the uses in a file that certainly lead nowhere. A hit is one whose name did not
//! dangle before the change, so that what the rules misjudge in a project cancels out.

mod go;
mod methods;
mod python;
mod rust;
mod script;

use std::collections::{BTreeMap, BTreeSet};

use jig_syntax::{Reference, Tree};

use super::world::{Source, World};
use super::{Hit, HitKind, is_exempt};
use crate::Change;
use crate::family::{Family, family};
use crate::words::{before as text_before, last_name, mentions, module_name};

/// A name and the line on which it leads nowhere.
type Use = (String, usize);

/// For each name that a file has lost, those files.
#[derive(Default)]
pub(super) struct Removed(BTreeMap<(Family, String), Vec<String>>);

impl Removed {
    fn from(&self, kin: Family, name: &str) -> &[String] {
        self.0.get(&(kin, name.to_owned())).map_or(&[], Vec::as_slice)
    }

    fn has(&self, kin: Family, name: &str) -> bool {
        !self.from(kin, name).is_empty()
    }
}

pub(super) fn hits(changes: &[&Change], before: &World<'_>, after: &World<'_>) -> Vec<Hit> {
    let code = changes.iter().filter(|change| !is_exempt(&change.path));
    let code: Vec<(&Change, Family)> =
        code.filter_map(|&it| Some((it, family(&it.path)?))).collect();
    let mut removed = Removed::default();
    // What a file must mention, all of it, to have been left dangling.
    let mut signs: BTreeMap<Family, BTreeSet<(String, String)>> = BTreeMap::new();
    for &(change, kin) in &code {
        let (path, module) = (&change.path, module_name(&change.path));
        let Some(old) = before.source(path) else { continue };
        let new = after.source(path);
        let defined = |source: &Source| -> BTreeSet<String> {
            source.definitions().iter().map(|it| it.name.clone()).collect()
        };
        let (had, has) = (defined(&old), new.as_deref().map(defined).unwrap_or_default());
        let is_gone = |name: &&String| new.as_ref().is_none_or(|new| !new.globals.contains(*name));
        let signs = signs.entry(kin).or_default();
        for name in had.difference(&has).chain(old.globals.iter().filter(is_gone)) {
            removed.0.entry((kin, name.clone())).or_default().push(path.clone());
            // An import that is gone matters only to those who imported it from here.
            signs.insert((name.clone(), if had.contains(name) { name } else { module }.to_owned()));
        }
        signs.extend(change.after.is_none().then(|| (module.to_owned(), module.to_owned())));
    }

    let is_suspect = |path: &&&str| {
        let Some(kin) = family(path).filter(|_| !is_exempt(path)) else { return false };
        let shows = |signs: &BTreeSet<(String, String)>| {
            let text = after.text(path).unwrap_or_default();
            signs.iter().any(|(name, module)| mentions(&text, name) && text.contains(&**module))
        };
        code.iter().any(|(change, _)| change.path == **path)
            || signs.get(&kin).is_some_and(|signs| !signs.is_empty() && shows(signs))
    };
    let lost = methods::Lost::of(&code, before, after);
    let mut hits = Vec::new();
    for path in after.paths.iter().filter(is_suspect) {
        let mut found = dangling(after, path, &removed);
        if !found.is_empty() {
            // Code moves between files, and takes what dangled in it along.
            let changed = code.iter().map(|(change, _)| &*change.path);
            let is_changed = code.iter().any(|(change, _)| change.path == *path);
            let earlier = changed.filter(|_| is_changed).chain([*path]);
            let mentioning = earlier.filter(|path| {
                before
                    .text(path)
                    .is_some_and(|text| found.iter().any(|(name, _)| text.contains(name)))
            });
            let old: BTreeSet<String> = mentioning
                .flat_map(|path| dangling(before, path, &removed))
                .map(|(name, _)| name)
                .collect();
            found.retain(|(name, _)| !old.contains(name));
        }
        found.extend(
            after.source(path).map(|source| lost.called_in(&source, after)).unwrap_or_default(),
        );
        found.sort();
        found.dedup_by(|a, b| a.0 == b.0);
        hits.extend(found.into_iter().map(|(name, line)| {
            let message = match family(path).and_then(|kin| removed.from(kin, &name).first()) {
                Some(home) if home == path => {
                    format!("`{name}` is still used here, but the change removes it")
                }
                Some(home) => {
                    format!("`{name}` is still used here, but the change removes it from {home}")
                }
                None => format!("`{name}` is used here, but is not defined"),
            };
            Hit::new(HitKind::Undefined, path, line, &name, message)
        }));
    }
    hits
}

fn dangling(world: &World<'_>, path: &str, removed: &Removed) -> Vec<Use> {
    let Some(source) = world.source(path) else { return Vec::new() };
    let mut found = match family(path) {
        Some(Family::Python) => python::dangling(world, &source, removed),
        Some(Family::Rust) => rust::dangling(world, &source, removed),
        Some(Family::Go) => go::dangling(world, &source, removed),
        Some(Family::Script) => script::dangling(world, &source, removed),
        _ => Vec::new(),
    };
    found.extend(methods::never_defined(world, &source));
    found
}

fn undefined<'a>(tree: &Tree<'a>) -> Vec<Reference<'a>> {
    tree.undefined_in(std::slice::from_ref(&(0..tree.text().len())))
}

fn used(reference: &Reference<'_>) -> Use {
    (reference.name.to_owned(), reference.line)
}

/// The names that lead up to the one at `at`, joined by `joint`, outermost first. Empty if they
/// follow something else, such as a call.
fn owners<'a>(text: &'a str, at: usize, joint: &str) -> Vec<&'a str> {
    let (mut rest, mut owners) = (text_before(text, at), Vec::new());
    while let Some(lead) = rest.strip_suffix(joint).filter(|lead| !lead.ends_with('.')) {
        let owner = last_name(lead);
        if owner.is_empty() {
            return Vec::new();
        }
        owners.insert(0, owner);
        rest = text_before(lead, lead.len() - owner.len());
    }
    owners
}
