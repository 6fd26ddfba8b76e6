//! Python: names that a file lacks, and names that it asks of a project's module that lacks them.

use std::collections::BTreeMap;

use jig_syntax::{Node, Role};

use super::{Source, Use, World, owners, times_bound, undefined, used};
use crate::words::{after, folder, joined, module_name, words};

/// A module with any of these may have names that its text does not show.
const DYNAMIC: &[&str] = &[
    "def __getattr__",
    "globals()",
    "locals()",
    "vars()",
    "sys.modules",
    "exec(",
    "setattr(",
    "__path__",
    "lazy",
];
/// Modules that are often made by a build, or kept out of version control.
const GENERATED: &[&str] =
    &["version", "pb2", "local", "settings", "secret", "config", "generated"];
const MOST_HOPS: usize = 8;

struct Import<'a> {
    module: String,
    /// `None` for `import module`.
    name: Option<&'a str>,
    alias: Option<&'a str>,
    line: usize,
    /// Whether it is under `try` or `if`, and so may be meant to fail.
    is_guarded: bool,
}

pub(super) fn dangling(world: &World<'_>, source: &Source) -> Vec<Use> {
    let (tree, text) = (source.tree(), &*source.text);
    let is_unsure = source.path.ends_with(".pyi")
        || ["NameError", "F821", "undefined-variable", "locals()", "__builtin"]
            .iter()
            .any(|it| text.contains(it));
    let mut found: Vec<Use> = undefined(&tree).iter().filter(|_| !is_unsure).map(used).collect();
    found.retain(|(name, _)| !is_injected(world, name));

    let mut modules: BTreeMap<String, String> = BTreeMap::new();
    for import in imports(tree.root()).iter().filter(|import| !import.is_guarded) {
        let Some(file) = resolve(world, &source.path, &import.module) else {
            let last = import.module.rsplit('.').next().unwrap_or_default();
            found.extend(
                is_missing(world, &source.path, &import.module)
                    .then(|| (last.to_owned(), import.line)),
            );
            continue;
        };
        match import.name {
            None => drop(modules.insert(import.alias.unwrap_or(&import.module).to_owned(), file)),
            Some("*") => {}
            Some(name) if !provides(world, &file, name, MOST_HOPS) => {
                found.push((name.to_owned(), import.line))
            }
            Some(name) => {
                let is_own = world
                    .source(&file)
                    .is_none_or(|it| it.path != source.path && it.globals.contains(name));
                let inner = submodule(world, &file, name).filter(|_| !is_own);
                modules.extend(inner.map(|inner| (import.alias.unwrap_or(name).to_owned(), inner)));
            }
        }
    }
    modules.retain(|name, _| name.contains('.') || times_bound(&tree, name) == 1);
    for reference in tree.references().iter().filter(|it| it.is_qualified && !modules.is_empty()) {
        let owner = owners(text, reference.bytes.start, ".").join(".");
        let name = reference.name;
        if let Some(file) = modules.get(&owner)
            && !provides(world, file, name, MOST_HOPS)
            && ![
                format!("{owner}.{name} ="),
                format!("\"{name}\""),
                format!("'{name}'"),
                "AttributeError".into(),
            ]
            .iter()
            .any(|it| text.contains(it))
        {
            found.push(used(reference));
        }
    }
    found
}

/// Whether some file puts `name` among the built-in names.
fn is_injected(world: &World<'_>, name: &str) -> bool {
    let mut files = world.mentioning(crate::family::Family::Python, "builtins");
    files
        .any(|path| world.text(path).is_some_and(|text| text.contains(&format!("builtins.{name}"))))
}

fn imports(root: Node<'_>) -> Vec<Import<'_>> {
    let mut found = Vec::new();
    for keyword in root.descendants().filter(|node| node.is_symbol() && node.text() == "import") {
        let Some(statement) = keyword.parent() else { continue };
        let from = statement.field("module_name");
        let around = std::iter::successors(statement.parent(), Node::parent);
        let is_guarded = around.filter(|node| node.role() != Role::Block).any(|node| {
            let head = node.text().lines().next().unwrap_or_default();
            head.starts_with("try")
                || head.contains("raises(")
                || head.contains("suppress(")
                || head.starts_with("if sys.")
        });
        for item in statement.children().into_iter().filter(|item| Some(*item) != from) {
            let alias = item.field("alias").map(|alias| alias.text());
            let name = item.field("name").filter(|_| alias.is_some()).unwrap_or(item).text();
            let module = from.map_or(name, |from| from.text()).to_owned();
            let (name, line) = (from.map(|_| name), *item.lines().start());
            let is_future = statement.text().starts_with("from __future__");
            found.extend((!is_future && !item.text().starts_with('\\')).then_some(Import {
                module,
                name,
                alias,
                line,
                is_guarded,
            }));
        }
    }
    found
}

/// Where `module` would lie, without an ending.
fn places(world: &World<'_>, from: &str, module: &str) -> Vec<String> {
    let name = module.trim_start_matches('.');
    let (dots, inner) = (module.len() - name.len(), name.replace('.', "/"));
    if dots > 0 {
        return Vec::from_iter(joined(folder(from), &("../".repeat(dots - 1) + &inner)));
    }
    // A package's own folder is not on the path, or its `types.py` would hide the standard one.
    let around =
        std::iter::successors(Some(folder(from)), |it| (!it.is_empty()).then(|| folder(it)));
    let roots = around.filter(|root| root.is_empty() || !world.has(&format!("{root}/__init__.py")));
    let roots =
        roots.flat_map(|root| [root.to_owned(), format!("{root}/src"), format!("{root}/lib")]);
    roots.filter_map(|root| joined(&root, &inner)).collect()
}

fn file_at(world: &World<'_>, place: &str) -> Option<String> {
    let package = joined(place, "__init__.py");
    package.into_iter().chain([format!("{place}.py")]).find(|path| world.has(path))
}

fn resolve(world: &World<'_>, from: &str, module: &str) -> Option<String> {
    let file = places(world, from, module).iter().find_map(|place| file_at(world, place));
    // `import json` in a `json.py` of the project's means the other one.
    file.filter(|file| file != from || module.starts_with('.'))
}

fn submodule(world: &World<'_>, package: &str, name: &str) -> Option<String> {
    file_at(world, &joined(package.strip_suffix("__init__.py")?, name)?)
}

/// Whether a folder, an extension or a stub of some kind lies at `place`.
fn is_occupied(world: &World<'_>, place: &str) -> bool {
    place.is_empty()
        || world.starting(place).any(|path| after(path, place.len()).starts_with(['/', '.']))
}

fn may_be_generated(name: &str) -> bool {
    name.starts_with('_') && !name.contains(char::is_alphabetic)
        || GENERATED.iter().any(|word| name.contains(word))
}

/// Whether `module`, which has no file, ought to have one in the project.
fn is_missing(world: &World<'_>, from: &str, module: &str) -> bool {
    let (package, last) = module.rsplit_once('.').unwrap_or(("", module));
    let is_dynamic = |file: String| {
        world.text(&file).is_none_or(|text| DYNAMIC.iter().any(|it| text.contains(it)))
    };
    let is_own = module.starts_with('.')
        || !package.is_empty()
            && resolve(world, from, package)
                .is_some_and(|file| file.ends_with("__init__.py") && !is_dynamic(file))
        || world.was_deleted(&places(world, from, module));
    is_own
        && !may_be_generated(last)
        && !is_native(world, last)
        && !places(world, from, module).iter().any(|place| is_occupied(world, place))
}

/// Whether `name` may be an extension module that a build compiles.
fn is_native(world: &World<'_>, name: &str) -> bool {
    let builds = ["setup.py", "pyproject.toml", "meson.build", "CMakeLists.txt"];
    let is_built = builds
        .iter()
        .filter_map(|path| world.text(path))
        .any(|text| words(&text).any(|it| it == name));
    is_built && name.starts_with('_')
        || world.paths.iter().any(|path| {
            module_name(path) == name
                && [".c", ".cpp", ".pyx", ".rs"].iter().any(|it| path.ends_with(it))
        })
}

/// Whether the module in `file` may have `name`.
fn provides(world: &World<'_>, file: &str, name: &str, hops: usize) -> bool {
    let Some(source) = world.source(file).filter(|_| hops > 0) else { return true };
    let is_inside =
        file.strip_suffix("__init__.py").and_then(|package| joined(package, name)).is_some_and(
            |place| is_occupied(world, &place) || may_be_generated(name) || is_native(world, name),
        );
    let tree = source.tree();
    let is_starred = |import: &Import<'_>| {
        import.name == Some("*")
            && resolve(world, file, &import.module)
                .is_none_or(|it| provides(world, &it, name, hops - 1))
    };
    source.globals.contains(name)
        || name.starts_with("__")
        || is_inside
        || tree.is_partial()
        || is_dynamic(&source.text, name)
        || imports(tree.root()).iter().any(is_starred)
}

fn is_dynamic(text: &str, name: &str) -> bool {
    let is_listed = text.contains(&format!("\"{name}\"")) || text.contains(&format!("'{name}'"));
    text.lines().any(|line| line.starts_with("def __getattr__") || line.starts_with("__getattr__"))
        || ["globals()", "sys.modules[__name__]", "exec(", "_convert_(", "global_enum"]
            .iter()
            .any(|it| text.contains(it))
        || is_listed && DYNAMIC.iter().any(|it| text.contains(it)) && !text.contains("__all__")
}
