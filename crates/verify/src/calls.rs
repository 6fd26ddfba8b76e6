//! Which functions a test may run, judged by names alone. It stands in for coverage where there is
//! none, and errs towards too many: a name leads to every function that bears it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::RangeInclusive;

use jig_files::Root;
use jig_syntax::{DefinitionKind, Language, ReferenceKind, Role, Tree, is_test_path};

use crate::family::{Family, family};
use crate::judges::titled_tests;

/// Keeps the titles of tests apart from names.
const TITLED: &str = "> ";

/// A function or a constant.
pub(crate) struct Item {
    pub(crate) path: String,
    pub(crate) lines: RangeInclusive<usize>,
    pub(crate) is_test: bool,
    pub(crate) name: String,
    mentions: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct CallGraph {
    pub(crate) items: Vec<Item>,
    by_name: HashMap<String, Vec<usize>>,
}

impl CallGraph {
    pub(crate) fn of(root: &Root) -> Self {
        let mut graph = Self::default();
        for path in root.files() {
            if let Some(language) = Language::for_path(&path).filter(|it| it.is_code())
                && let Ok(text) = root.read_text(&path)
            {
                graph.add(&path, language, text.as_str());
            }
        }
        graph
    }

    fn add(&mut self, path: &str, language: &'static Language, text: &str) {
        let Some(tree) = language.parse(text) else { return };
        let names = tree.root().descendants().filter(|node| node.role() == Role::Name);
        let names: BTreeMap<usize, &str> =
            names.map(|node| (node.bytes().start, node.text())).collect();
        if family(path) == Some(Family::Script) && is_test_path(path) {
            self.add_titled_tests(path, &tree);
        }
        let mut container = None;
        for definition in tree.definitions() {
            if matches!(definition.kind, DefinitionKind::Variable | DefinitionKind::Declaration) {
                continue;
            }
            if definition.kind == DefinitionKind::Container {
                container = Some(definition);
                continue;
            }
            // Constructors and operators are not called by name, so their type's name leads to them.
            let is_implicit = definition.name.starts_with("__")
                || container.as_ref().is_some_and(|it| is_trait_impl(&text[it.bytes.clone()]));
            let owner = container
                .as_ref()
                .filter(|it| is_implicit && it.bytes.contains(&definition.bytes.start));
            for name in owner.map(|it| &it.name).into_iter().chain([&definition.name]) {
                self.by_name.entry(name.clone()).or_default().push(self.items.len());
            }
            self.items.push(Item {
                path: path.to_owned(),
                lines: definition.lines,
                is_test: definition.is_test || is_test_path(path),
                name: definition.name,
                mentions: names
                    .range(definition.bytes)
                    .map(|(_, name)| (*name).to_owned())
                    .collect(),
            });
        }
    }

    /// JavaScript's tests are calls with a title. All else in their file is their set-up.
    fn add_titled_tests(&mut self, path: &str, tree: &Tree<'_>) {
        let mut uses = tree.references();
        uses.retain(|it| it.kind != ReferenceKind::Import);
        let tests = titled_tests(tree, &["it", "test"]);
        let mut set_up = BTreeSet::new();
        let mut mentions = vec![BTreeSet::new(); tests.len()];
        for used in uses {
            let test = tests.iter().position(|(_, call)| call.bytes().contains(&used.bytes.start));
            test.map_or(&mut set_up, |at| &mut mentions[at]).insert(used.name.to_owned());
        }
        for ((title, call), mut mentions) in tests.into_iter().zip(mentions) {
            mentions.extend(set_up.iter().cloned());
            let name = format!("{TITLED}{title}");
            self.by_name.entry(name.clone()).or_default().push(self.items.len());
            let (path, lines) = (path.to_owned(), call.lines());
            self.items.push(Item { path, lines, is_test: true, name, mentions });
        }
    }

    /// The items that the test `id` names: itself, or for a doctest the function it documents.
    pub(crate) fn test(&self, id: &str) -> Vec<usize> {
        let within = id.rsplit_once("::").map_or(id, |(_, name)| name);
        let title = within.rsplit(" > ").next().unwrap_or(within);
        if let Some(titled) = self.by_name.get(&format!("{TITLED}{title}")) {
            return titled.clone();
        }
        // A case follows `[`, `#` or, in Go, `/`.
        let is_go = within.starts_with("Test") && !within.contains(' ');
        let id = if is_go { within.split('/').next().unwrap_or(within) } else { id };
        let id = id.split(['[', '#']).next().unwrap_or(id).trim_end();
        let name = id.rsplit([':', '.', ' ']).next().unwrap_or(id);
        let mut found = self.by_name.get(name).cloned().unwrap_or_default();
        // The last word of a title that was not found could be any function's name.
        found.retain(|&index| {
            let item = &self.items[index];
            item.name == name && family(&item.path) != Some(Family::Script)
        });
        found
    }

    /// `tests` and the set-up functions in their files, which a runner calls unasked.
    pub(crate) fn with_set_up(&self, mut tests: Vec<usize>) -> Vec<usize> {
        let files: BTreeSet<&str> = tests.iter().map(|&test| &*self.items[test].path).collect();
        tests.extend((0..self.items.len()).filter(|&index| {
            let item = &self.items[index];
            files.contains(&*item.path) && item.name.to_ascii_lowercase().contains("setup")
        }));
        tests
    }

    /// Every item that `starts` may lead to, with the fewest calls that it takes.
    pub(crate) fn reach(&self, starts: &[usize]) -> BTreeMap<usize, usize> {
        let mut depths: BTreeMap<usize, usize> = starts.iter().map(|&start| (start, 0)).collect();
        let mut queue: VecDeque<(usize, usize)> = depths.clone().into_iter().collect();
        while let Some((index, depth)) = queue.pop_front() {
            for &next in self.items[index]
                .mentions
                .iter()
                .filter_map(|name| self.by_name.get(name))
                .flatten()
            {
                depths.entry(next).or_insert_with(|| {
                    queue.push_back((next, depth + 1));
                    depth + 1
                });
            }
        }
        depths
    }
}

fn is_trait_impl(definition: &str) -> bool {
    definition.lines().next().is_some_and(|line| line.starts_with("impl") && line.contains(" for "))
}
