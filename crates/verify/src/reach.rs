//! Which tests have anything to do with a patch, or with its goal.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use jig_files::Root;
use jig_syntax::is_test_path;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::Change;
use crate::calls::CallGraph;
use crate::words::{is_among, module_name, parts, words};

/// A goal with one of these words may be about any failure.
const ABOUT_FAILURES: &str =
    "check checks ci fail failing fails failure failures green pass passes passing red suite";
/// A goal with one of these may be about any failure in the code that it names.
const ABOUT_FAULTS: &str = "broken bug bugs fix regression repair";

/// A patched tree. Its call graph is built when it is first needed.
pub(crate) struct Reach<'a> {
    root: &'a Root,
    changes: &'a [Change],
    found: OnceLock<Found>,
}

struct Found {
    graph: CallGraph,
    changed: BTreeSet<usize>,
    /// A change outside every function, to a table or an import, can affect any test.
    is_everywhere: bool,
}

impl<'a> Reach<'a> {
    pub(crate) fn new(root: &'a Root, changes: &'a [Change]) -> Self {
        Self { root, changes, found: OnceLock::new() }
    }

    /// Whether any of `tests` may run changed code. In doubt, yes.
    pub(crate) fn may_run_change(&self, tests: &[String]) -> bool {
        let Found { changed, is_everywhere, .. } = self.found();
        *is_everywhere || self.reached_by(tests).is_none_or(|it| !it.is_disjoint(changed))
    }

    /// Whether `test` leads to a changed function.
    pub(crate) fn calls_change(&self, test: &String) -> bool {
        let reached = self.reached_by(std::slice::from_ref(test));
        reached.is_some_and(|it| !it.is_disjoint(&self.found().changed))
    }

    /// Whether `goal` is plainly not to make the failing `tests` pass: it names what the patch
    /// changes, and neither speaks of failures nor names anything that they lead to.
    pub(crate) fn are_beside(&self, tests: &[String], goal: &str) -> bool {
        if asks_for_passing(goal) {
            return false;
        }
        let is_repair = says(goal, ABOUT_FAULTS);
        // In "Add a flag", the verb is not the function `add`.
        let has_verb = goal.starts_with(char::is_uppercase)
            && words(goal).nth(1).is_some_and(|word| is_among(word, "a an the"));
        let said: BTreeSet<String> = words(goal).skip(has_verb.into()).flat_map(parts).collect();
        let Found { graph, changed, .. } = self.found();
        let is_named = |name: &str| {
            let mut parts = parts(name);
            parts.retain(|part| part != "test");
            !parts.is_empty() && parts.iter().all(|part| said.contains(part))
        };
        let names_any =
            |items: &BTreeSet<usize>| items.iter().any(|&it| is_named(&graph.items[it].name));
        let Some(reached) = self.reached_by(tests) else { return false };
        let mut code =
            reached.iter().map(|&it| &graph.items[it]).filter(|it| !it.is_test).peekable();
        // A fault can be placed away from the tests only if it is known what they run.
        if is_repair && code.peek().is_none() {
            return false;
        }
        let may_mean_theirs = is_repair && code.any(|it| is_named(module_name(&it.path)));
        let names_file = self.changes.iter().any(|it| is_named(module_name(&it.path)));
        let is_on_topic = names_any(changed) || names_file && !may_mean_theirs;
        is_on_topic && reached.is_disjoint(changed) && !names_any(&reached)
    }

    /// `None` if one of the tests cannot be found.
    fn reached_by(&self, tests: &[String]) -> Option<BTreeSet<usize>> {
        let graph = &self.found().graph;
        let starts: Vec<Vec<usize>> = tests.iter().map(|id| graph.test(id)).collect();
        let reached = || graph.reach(&graph.with_set_up(starts.concat())).into_keys().collect();
        starts.iter().all(|items| !items.is_empty()).then(reached)
    }

    fn found(&self) -> &Found {
        self.found.get_or_init(|| {
            let graph = CallGraph::of(self.root);
            let (mut changed, mut is_everywhere) = (BTreeSet::new(), false);
            // The tests run as they originally were, so changes to them play no part.
            let is_inert = |path: &str| is_test_path(path) || path.ends_with(".md");
            for change in self.changes.iter().filter(|change| !is_inert(&change.path)) {
                let items = graph.items.iter().enumerate();
                let items: Vec<_> = items.filter(|(_, item)| item.path == change.path).collect();
                for line in changed_lines(change) {
                    let around = items.iter().filter(|(_, item)| item.lines.contains(&line));
                    let around: Vec<usize> = around.map(|(index, _)| *index).collect();
                    is_everywhere |= around.is_empty();
                    changed.extend(around);
                }
            }
            Found { graph, changed, is_everywhere }
        })
    }
}

/// Whether `goal` may be to make whatever fails pass.
pub(crate) fn asks_for_passing(goal: &str) -> bool {
    goal.is_empty()
        || says(goal, ABOUT_FAILURES)
        || says(goal, ABOUT_FAULTS) && says(goal, "test tests")
}

fn says(goal: &str, list: &str) -> bool {
    words(goal).flat_map(parts).any(|word| is_among(&word, list))
}

/// The new lines that are not blank, and the line before each removal.
pub(crate) fn changed_lines(change: &Change) -> Vec<usize> {
    let is_visible = |line: &&str| !line.trim().is_empty();
    let old: Vec<&str> = change.old_text().split('\n').collect();
    let new: Vec<&str> = change.new_text().split('\n').collect();
    let mut changed = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if new[added.clone()].iter().any(is_visible) {
            changed.extend(added.filter(|&at| is_visible(&new[at])).map(|at| at + 1));
        } else if old[removed].iter().any(is_visible) {
            changed.push(added.start);
        }
    }
    changed
}
