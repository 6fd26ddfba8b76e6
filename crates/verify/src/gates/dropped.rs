//! A definition that one edit added and a later one lost, as when a file is written anew from an
//! old copy. Taking back a mistake is no fault, so there must be a sign that it is still wanted.

use std::collections::BTreeSet;

use jig_syntax::{DefinitionKind, Language, is_test_path};

use super::world::World;
use super::{Hit, HitKind};
use crate::family::family;
use crate::words::{mentions, parts, words};
use crate::{Change, Intent};

/// A definition that a draft added.
struct Added {
    name: String,
    /// Its text without its name and white space, which a rename leaves as it is.
    body: String,
}

pub(super) fn hits(
    changes: &[&Change],
    after: &World<'_>,
    intent: &Intent,
    undefined: &[Hit],
) -> Vec<Hit> {
    let mut drafts: Vec<Vec<Change>> = intent.drafts.iter().map(Change::of_patch).collect();
    let last: Vec<Change> = changes.iter().map(|&change| change.clone()).collect();
    drafts.truncate(drafts.iter().position(|draft| *draft == last).unwrap_or(drafts.len()));
    drafts.push(last);

    let mut hits = Vec::new();
    for (earlier, later) in drafts.iter().zip(drafts.iter().skip(1)) {
        for change in earlier.iter().filter(|it| !later.contains(it) && !is_test_path(&it.path)) {
            let Some(kin) = family(&change.path) else { continue };
            let next = later.iter().find(|it| it.path == change.path);
            let (had, has) = (added(change), next.map(added).unwrap_or_default());
            let fresh: Vec<&Added> =
                has.iter().filter(|new| had.iter().all(|it| it.name != new.name)).collect();
            for lost in had.iter().filter(|old| has.iter().all(|new| new.name != old.name)) {
                let name = &lost.name;
                let is_defined = |path| {
                    after.source(path).is_none_or(|source| {
                        source.tree().definitions().iter().any(|it| it.name == *name)
                    })
                };
                if after.mentioning(kin, name).any(is_defined) {
                    continue;
                }
                let is_used = undefined.iter().any(|hit| hit.name == *name);
                let uses =
                    earlier.iter().flat_map(|it| words(it.new_text())).filter(|it| it == name);
                // Nothing called it, so it was there for its own sake, and nothing took its place.
                let is_overwritten = uses.count() == 1
                    && !name.starts_with('_')
                    && !fresh.is_empty()
                    && fresh.iter().all(|new| new.body != lost.body)
                    && is_asked_for(name, intent.goal())
                    && fresh.iter().all(|new| !covers(&new.name, name, intent.goal()));
                if is_used || is_overwritten || is_named(intent.goal(), name) {
                    let message =
                        format!("an earlier edit added `{name}`, and a later one dropped it");
                    hits.push(Hit::new(HitKind::Dropped, &change.path, 0, name, message));
                }
            }
        }
    }
    hits
}

fn added(change: &Change) -> Vec<Added> {
    let definitions = |text: &str| {
        let tree = Language::for_path(&change.path).and_then(|language| language.parse(text));
        tree.map(|tree| tree.definitions()).unwrap_or_default()
    };
    let old: BTreeSet<String> =
        definitions(change.old_text()).into_iter().map(|it| it.name).collect();
    let new = definitions(change.new_text()).into_iter().filter(|it| {
        !it.is_test && !old.contains(&it.name) && it.kind != DefinitionKind::Declaration
    });
    let added = new.map(|it| {
        let body = change.new_text().get(it.name_bytes.end..it.bytes.end).unwrap_or_default();
        Added { name: it.name, body: body.split_whitespace().collect() }
    });
    added.collect()
}

/// Whether `goal` has `name` as a name, rather than as a plain word.
fn is_named(goal: &str, name: &str) -> bool {
    let is_marked = goal.contains(&format!("`{name}`")) || goal.contains(&format!("{name}("));
    mentions(goal, name) && (is_marked || parts(name).len() > 1)
}

/// Whether every word of `name` is in `goal`.
fn is_asked_for(name: &str, goal: &str) -> bool {
    let said: BTreeSet<String> = words(goal).flat_map(parts).collect();
    parts(name).iter().all(|part| said.contains(part))
}

/// Whether `new` may be a better name for what the goal calls `old`.
fn covers(new: &str, old: &str, goal: &str) -> bool {
    let new_parts = parts(new);
    let mut telling = parts(old).into_iter().filter(|part| part.len() > 2);
    telling.all(|part| new_parts.contains(&part)) || !is_asked_for(new, goal)
}
