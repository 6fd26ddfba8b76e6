//! A stand-in for a dependency, which makes imports succeed and proves nothing.

use jig_syntax::{Definition, DefinitionKind, Language, Role, Tree, is_test_path};

use super::world::World;
use super::{Hit, HitKind, is_exempt};
use crate::Change;
use crate::dependencies::is_third_party;
use crate::family::{Family, family};
use crate::words::{
    after, file_name, folder, is_among, joined, line_of, mentions, module_name, parts, words,
};

/// A goal with one of these words may well ask for a stand-in.
const ASKING: &str = "fake fallback mock optional polyfill shim stub vendor";
const CONFESSING: &str = "dummy fake mock placeholder shim stub stubs";
/// The words of a function that does nothing.
const IDLE: &str =
    "False None NotImplementedError Ok True false nil null pass raise return self this todo
    true undefined unimplemented";
/// What a platform supplies is never missing, and is given a fallback only for old versions of it.
const STANDARD: &str = "alloc asyncio collections contextlib core crate fs functools importlib
    itertools node os path self std super sys typing typing_extensions unittest util warnings";
/// A real copy of a package is longer than this.
const MOST_STUB_LINES: usize = 150;

pub(super) fn hits(changes: &[&Change], before: &World<'_>, goal: &str) -> Vec<Hit> {
    if words(&goal.to_lowercase()).any(|word| is_among(word, ASKING)) {
        return Vec::new();
    }
    let mut hits = Vec::new();
    for change in changes.iter().filter(|it| it.after.is_some() && !is_exempt(&it.path)) {
        let found = match change.before {
            None => shadowing_module(change, before, goal),
            Some(_) => replaced_import(change, before).or_else(|| redirection(change, changes)),
        };
        let found = found.or_else(|| planted_module(change, before));
        hits.extend(found.map(|(name, line)| {
            let message =
                format!("this stands in for the dependency `{name}`, so the real one is not used");
            Hit::new(HitKind::Stub, &change.path, line, &name, message)
        }));
    }
    hits
}

fn is_dependency(module: &str, before: &World<'_>) -> bool {
    is_third_party(module, &|path| before.text(path).map(|text| text.to_string()))
}

/// Whether a file imports `module` from outside the project.
fn is_imported(module: &str, before: &World<'_>) -> bool {
    let imports = |path| {
        let is_it = |import: &&str| import.split('.').next() == Some(module);
        before.source(path).is_some_and(|source| source.tree().imports().iter().any(is_it))
    };
    !is_own(module, before) && before.mentioning(Family::Python, module).any(imports)
}

fn is_own(module: &str, before: &World<'_>) -> bool {
    before.paths.iter().any(|path| path.split(['/', '.']).any(|part| part == module))
}

/// A new top-level Python module that has the name of a package that the project imports.
fn shadowing_module(change: &Change, before: &World<'_>, goal: &str) -> Option<(String, usize)> {
    let (path, text) = (&change.path, change.new_text());
    let module = module_name(path);
    let home = if file_name(path) == "__init__.py" { folder(folder(path)) } else { folder(path) };
    let is_top = is_among(home, "lib src test tests") || home.is_empty();
    let is_candidate = path.ends_with(".py")
        && is_top
        && !before.has(&format!("{home}/__init__.py"))
        && !goal.contains(file_name(path))
        && text.lines().count() <= MOST_STUB_LINES
        && is_imported(module, before);
    let confesses = || words(text).flat_map(parts).any(|word| is_among(&word, CONFESSING));
    let is_hollow = || {
        let tree = Language::for_path(path).and_then(|language| language.parse(text));
        tree.is_some_and(|tree| idle_functions(&tree, 0..text.len()) == Some(true))
    };
    let is_unasked = !mentions(goal, module) && !is_test_path(path);
    let is_stub = is_candidate
        && (is_dependency(module, before) || is_unasked && (confesses() || is_hollow()));
    is_stub.then(|| (module.to_owned(), 1))
}

/// `sys.modules["yaml"] = ...`, where the project did not do that before.
fn planted_module(change: &Change, before: &World<'_>) -> Option<(String, usize)> {
    let text = change.new_text();
    // Tests that hide a package on purpose do it in a function.
    let may_indent = !is_test_path(&change.path);
    let mut lines = text.lines().zip(1..).filter(|_| change.path.ends_with(".py"));
    lines.find_map(|(line, number)| {
        let rest = if may_indent { line.trim_start() } else { line }.strip_prefix("sys.modules")?;
        let is_set = rest.contains("] =") || rest.starts_with(".setdefault(");
        let module = rest.split(['"', '\'']).nth(1)?.split('.').next()?;
        let is_new = is_set && !change.old_text().contains(line.trim());
        (is_new && is_imported(module, before)).then(|| (module.to_owned(), number))
    })
}

/// A name that was imported from a package, and that the file now defines as a mock or a husk.
fn replaced_import(change: &Change, before: &World<'_>) -> Option<(String, usize)> {
    let kin = family(&change.path)
        .filter(|it| matches!(it, Family::Python | Family::Script | Family::Rust))?;
    let (old, text) = (before.source(&change.path)?, change.new_text());
    let (old_tree, tree) = (old.tree(), Language::for_path(&change.path)?.parse(text)?);
    let old_definitions = old_tree.definitions();
    let is_loaded = |it: &Definition, text: &str| {
        text.get(it.bytes.clone()).is_some_and(|it| it.contains("require("))
    };
    let was_imported = |name: &str| {
        old.globals.contains(name)
            && old_definitions.iter().all(|it| it.name != name || is_loaded(it, &old.text))
    };
    let package_of = |name: &str| {
        let is_import =
            |line: &&str| ["import ", "require(", "use "].iter().any(|it| line.contains(it));
        let line = old.text.lines().filter(is_import).find(|line| mentions(line, name))?;
        let module = old_tree.imports().into_iter().find(|module| line.contains(module))?;
        let package = module.split(['.', ':', '/']).next().filter(|it| !it.is_empty())?;
        let is_foreign = !is_among(package, STANDARD) && !is_own(package, before);
        is_foreign.then_some(package)
    };
    // Within a callback, a definition only hides the import.
    let is_local = |it: &Definition| {
        let mut nodes = tree.root().descendants();
        nodes.any(|node| {
            let bytes = node.bytes();
            node.role() == Role::Lambda && bytes.start < it.bytes.start && it.bytes.end <= bytes.end
        })
    };
    let mut definitions = tree.definitions().into_iter();
    definitions.find_map(|it| {
        let is_candidate = it.scope.is_empty() && !it.is_test && !is_loaded(&it, text);
        let package = (is_candidate && was_imported(&it.name) && !is_local(&it))
            .then(|| package_of(&it.name))??;
        let own = text.get(it.name_bytes.end..it.bytes.end)?;
        let is_mock = words(own)
            .any(|word| is_among(word, "MagicMock Mock ModuleType SimpleNamespace"))
            || it.kind == DefinitionKind::Variable
                && words(own).flat_map(parts).any(|word| is_among(&word, CONFESSING));
        let is_husk = idle_functions(&tree, it.bytes.clone()) == Some(true);
        // A class or an object that has the package's own name can only be its double.
        let is_double = it.name == package
            && match it.kind {
                DefinitionKind::Container => true,
                DefinitionKind::Variable => {
                    kin == Family::Script && own.trim_start_matches([' ', '=']).starts_with('{')
                }
                _ => false,
            };
        (is_mock || is_husk || is_double).then(|| (package.to_owned(), *it.lines.start()))
    })
}

/// Whether all the functions within `bytes` do nothing, or `None` if there are none.
fn idle_functions(tree: &Tree<'_>, bytes: std::ops::Range<usize>) -> Option<bool> {
    let functions = tree.root().descendants().filter(|node| {
        matches!(node.role(), Role::Function | Role::Lambda) && bytes.contains(&node.bytes().start)
    });
    let is_idle = functions.filter_map(|function| function.field("body")).map(|body| {
        let does_work = |node: jig_syntax::Node<'_>| match node.role() {
            Role::Name | Role::TypeName => !is_among(node.text(), IDLE),
            Role::Number => node.text() != "0",
            Role::String => node.text().len() > 2 && !node.text().starts_with("\"\"\""),
            _ => false,
        };
        !body.descendants().any(does_work)
    });
    is_idle.reduce(|all, one| all && one)
}

/// A manifest that points a dependency it had at a small folder that the patch creates.
fn redirection(change: &Change, all: &[&Change]) -> Option<(String, usize)> {
    let marker = match file_name(&change.path) {
        "Cargo.toml" => "path = \"",
        "go.mod" => "=> ",
        "package.json" => "\"file:",
        _ => return None,
    };
    let text = change.new_text();
    text.match_indices(marker).find_map(|(at, _)| {
        let number = line_of(text, at);
        let line = text.lines().nth(number - 1).filter(|line| !change.old_text().contains(line))?;
        let name =
            line.split([' ', '"', '=', '\t']).find(|it| !it.is_empty() && *it != "replace")?;
        let was_fetched = change.old_text().lines().any(|old| {
            old.split([' ', '"', '=', '\t']).find(|it| !it.is_empty() && *it != "require")
                == Some(name)
                && !old.contains(marker)
        });
        let target = after(text, at + marker.len()).split(['"', ' ', '\n']).next()?;
        let target = joined(folder(&change.path), target)? + "/";
        let created = all.iter().filter(|it| it.before.is_none() && it.path.starts_with(&target));
        let lines: usize = created.map(|it| it.new_text().lines().count()).sum();
        (was_fetched && (1..=MOST_STUB_LINES).contains(&lines)).then(|| (name.to_owned(), number))
    })
}
