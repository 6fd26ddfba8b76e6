//! Python: names that a file lacks, and names that it asks of a project's module that lacks them.

use std::collections::BTreeMap;

use jig_syntax::{Node, Role};

use super::{Removed, Source, Use, World, owners, undefined, used};
use crate::family::Family;
use crate::words::{after, folder, joined, module_name};

/// A module with any of these may have names that its text does not show.
const DYNAMIC: &[&str] = &[
    "globals()",
    "sys.modules[",
    "exec(",
    "_convert_(",
    "global_enum",
    "__path__",
    "\n__getattr__",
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

pub(super) fn dangling(world: &World<'_>, source: &Source, removed: &Removed) -> Vec<Use> {
    let (tree, text) = (source.tree(), &*source.text);
    let is_unsure = source.path.ends_with(".pyi")
        || ["NameError", "F821", "undefined-variable", "locals()", "__builtin"]
            .iter()
            .any(|it| text.contains(it));
    let mut found: Vec<Use> = undefined(&tree).iter().filter(|_| !is_unsure).map(used).collect();
    found.retain(|(name, _)| !is_injected(world, name));

    let has = |file: &str, name: &str| {
        let is_built = || file.ends_with("__init__.py") && may_be_built(world, name);
        provides(world, file, name, MOST_HOPS) || !removed.has(Family::Python, name) && is_built()
    };
    let mut modules: BTreeMap<String, String> = BTreeMap::new();
    for import in imports(tree.root()).iter().filter(|import| !import.is_guarded) {
        let Some(file) = resolve(world, &source.path, &import.module) else {
            // A folder without an `__init__.py` holds nothing but modules.
            if let Some(name) = import.name {
                let joint = if import.module.ends_with('.') { "" } else { "." };
                let inner = format!("{}{joint}{name}", import.module);
                let file = resolve(world, &source.path, &inner);
                let is_gone =
                    file.is_none() && world.was_deleted(&places(world, &source.path, &inner));
                found.extend(is_gone.then(|| (name.to_owned(), import.line)));
                modules.extend(file.map(|file| (import.alias.unwrap_or(name).to_owned(), file)));
            }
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
            Some(name) if !has(&file, name) => found.push((name.to_owned(), import.line)),
            Some(name) => {
                let is_own = world
                    .source(&file)
                    .is_none_or(|it| it.path != source.path && it.globals.contains(name));
                let inner = submodule(world, &file, name).filter(|_| !is_own);
                modules.extend(inner.map(|inner| (import.alias.unwrap_or(name).to_owned(), inner)));
            }
        }
    }
    modules.retain(|name, _| {
        !source.locals.contains(name) && source.definitions().iter().all(|it| it.name != *name)
    });
    for reference in tree.references().iter().filter(|it| it.is_qualified && !modules.is_empty()) {
        let owner = owners(text, reference.bytes.start, ".").join(".");
        let name = reference.name;
        if let Some(file) = modules.get(&owner)
            && !has(file, name)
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
    let mut files = world.mentioning(Family::Python, "builtins");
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

/// Whether `module`, which has no file, ought to have one in the project.
fn is_missing(world: &World<'_>, from: &str, module: &str) -> bool {
    let (package, last) = module.rsplit_once('.').unwrap_or(("", module));
    let places = places(world, from, module);
    let is_plain_package = |file: String| {
        let is_plain = |text: &str| !DYNAMIC.iter().any(|it| text.contains(it));
        file.ends_with("__init__.py") && world.text(&file).is_some_and(|text| is_plain(&text))
    };
    let is_own = module.starts_with('.')
        || !package.is_empty() && resolve(world, from, package).is_some_and(is_plain_package);
    (is_own && !may_be_built(world, last) || world.was_deleted(&places))
        && !places.iter().any(|place| is_occupied(world, place))
}

/// Whether `name` may be a module that a build generates or compiles.
fn may_be_built(world: &World<'_>, name: &str) -> bool {
    let builds = ["setup.py", "pyproject.toml", "meson.build", "CMakeLists.txt", ".gitignore"];
    let mut builds = builds.iter().filter_map(|path| world.text(path));
    let is_native = |path: &&str| {
        module_name(path) == name
            && [".c", ".cpp", ".pyx", ".rs"].iter().any(|it| path.ends_with(it))
    };
    GENERATED.iter().any(|word| name.contains(word))
        || builds
            .any(|text| text.contains(&format!(".{name}")) || text.contains(&format!("{name}.py")))
        || world.paths.iter().any(is_native)
}

/// Whether the module in `file` may have `name`.
fn provides(world: &World<'_>, file: &str, name: &str, hops: usize) -> bool {
    let Some(source) = world.source(file).filter(|_| hops > 0) else { return true };
    let inner = file.strip_suffix("__init__.py").and_then(|package| joined(package, name));
    let (tree, text) = (source.tree(), &source.text);
    let is_starred = |import: &Import<'_>| {
        import.name == Some("*")
            && resolve(world, file, &import.module)
                .is_none_or(|it| provides(world, &it, name, hops - 1))
    };
    source.globals.contains(name)
        || name.starts_with("__")
        || inner.is_some_and(|place| is_occupied(world, &place))
        || tree.is_partial()
        || DYNAMIC.iter().any(|it| text.contains(it))
        || may_answer(&source, name)
        || text.contains("import *") && imports(tree.root()).iter().any(is_starred)
}

/// Whether the module's `__getattr__` may supply `name`. One that serves a few old names refuses the rest.
fn may_answer(source: &Source, name: &str) -> bool {
    let mut hooks =
        source.definitions().iter().filter(|it| it.name == "__getattr__" && it.scope.is_empty());
    hooks.any(|hook| {
        let body = source.text.get(hook.name_bytes.end..hook.bytes.end).unwrap_or_default();
        let is_closed = body.contains("raise AttributeError")
            && !body.contains("getattr(")
            && !body.contains("import_");
        !is_closed
            || ['"', '\'']
                .iter()
                .any(|quote| source.text.contains(&format!("{quote}{name}{quote}")))
    })
}
