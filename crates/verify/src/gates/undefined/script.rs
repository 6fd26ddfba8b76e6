//! JavaScript and TypeScript: calls that a module lacks, and imports that a project's module lacks.

use jig_syntax::{Node, ReferenceKind, Role};

use super::{Removed, Source, Use, World, owners, undefined, used};
use crate::family::Family;
use crate::words::{file_name, folder, joined, last_name, mentions, module_name};

const ENDINGS: &[&str] = &[".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"];
const MOST_HOPS: usize = 8;

/// One `import`, `export ... from` or `require`.
#[derive(Default)]
struct Import<'a> {
    specifier: &'a str,
    line: usize,
    names: Vec<(&'a str, usize)>,
    /// The name that it gives to the whole module.
    whole: Option<&'a str>,
    /// `export * from`.
    is_star: bool,
}

pub(super) fn dangling(world: &World<'_>, source: &Source, removed: &Removed) -> Vec<Use> {
    let (tree, text) = (source.tree(), &*source.text);
    let imports = imports(tree.root());
    let is_removed = |name: &str| removed.has(Family::Script, name);
    let is_module = !imports.is_empty() || mentions(text, "export") || mentions(text, "exports");
    // Browsers and test runners have many globals, and any file can add to them.
    let mut lacking = undefined(&tree);
    lacking.retain(|it| {
        let was_here = removed.from(Family::Script, it.name).contains(&source.path);
        let is_call = it.kind == ReferenceKind::Call && !it.name.starts_with(char::is_uppercase);
        let is_global = || {
            world.mentioning(Family::Script, it.name).any(|path| may_declare(world, path, it.name))
        };
        (was_here && (is_call || !is_builtin_like(it.name, text)) || is_module && is_call)
            && !text.contains("/* global")
            && !is_global()
    });
    let mut found: Vec<Use> = lacking.iter().map(used).collect();

    let references = tree.references();
    for import in &imports {
        let places = places(world, &source.path, import.specifier, removed, &import.names);
        let Some(file) = places.iter().find(|path| world.has(path)) else {
            found.extend(
                world.was_deleted(&places).then(|| (import.specifier.to_owned(), import.line)),
            );
            continue;
        };
        let lacks = |name: &str| !provides(world, file, name, is_removed(name), MOST_HOPS);
        let names = import.names.iter().filter(|(name, _)| lacks(name));
        found.extend(names.map(|&(name, line)| (name.to_owned(), line)));
        if let Some(whole) = import.whole.filter(|whole| !source.locals.contains(*whole)) {
            let members = references
                .iter()
                .filter(|it| it.is_qualified && owners(text, it.bytes.start, ".") == [whole]);
            let is_expected = |line: usize| {
                text.lines().nth(line.saturating_sub(2)).is_some_and(|it| it.contains("@ts-"))
            };
            found.extend(members.filter(|it| lacks(it.name) && !is_expected(it.line)).map(used));
        }
    }
    found
}

/// Whether a name that a file no longer imports may be one that the platform now supplies.
fn is_builtin_like(name: &str, text: &str) -> bool {
    name.starts_with(char::is_uppercase) && text.contains(&format!("globalThis.{name}"))
}

/// Whether a file may make `name` a global.
fn may_declare(world: &World<'_>, path: &str, name: &str) -> bool {
    let Some(source) = world.source(path) else { return true };
    let text = &source.text;
    let is_script =
        !["import", "export", "require", "exports"].iter().any(|word| mentions(text, word));
    ["global", "globalThis", "window", "self"]
        .iter()
        .any(|owner| text.contains(&format!("{owner}.{name}")))
        || source.bound.contains(name) && (is_script || text.contains("declare global"))
}

fn imports(root: Node<'_>) -> Vec<Import<'_>> {
    let mut found = Vec::new();
    for node in root.descendants() {
        let required = node
            .field("value")
            .filter(|it| it.role() == Role::Call && it.text().starts_with("require("));
        let argument =
            required.and_then(|call| call.field("arguments")?.children().first().copied());
        let Some(specifier) =
            node.field("source").or(argument).filter(|it| it.role() == Role::String)
        else {
            continue;
        };
        let head =
            node.text().get(..specifier.bytes().start - node.bytes().start).unwrap_or_default();
        let mut import = Import {
            specifier: specifier.text().trim_matches(['"', '\'', '`']),
            line: *specifier.lines().start(),
            is_star: head.starts_with("export") && head.contains('*') && !mentions(head, "as"),
            ..Import::default()
        };
        if let Some(pattern) = node.field("name").filter(|_| argument.is_some()) {
            import.whole = (pattern.role() == Role::Name).then(|| pattern.text());
            let keys = pattern.children().into_iter().map(|it| it.field("key").unwrap_or(it));
            import.names = keys
                .filter(|it| it.role() == Role::Name && pattern.text().starts_with('{'))
                .map(named)
                .collect();
        } else {
            let inner = || node.descendants().skip(1);
            import.names = inner()
                .filter_map(|it| it.field("name"))
                .filter(|it| it.role() == Role::Name)
                .map(named)
                .collect();
            let star =
                inner().find(|it| head.starts_with("import") && it.text().starts_with("* as"));
            import.whole = star.map(|it| last_name(it.text()));
        }
        found.push(import);
    }
    found
}

fn named(node: Node<'_>) -> (&str, usize) {
    (node.text(), *node.lines().start())
}

/// The files that `specifier` may mean, the likeliest first.
fn places(
    world: &World<'_>,
    from: &str,
    specifier: &str,
    removed: &Removed,
    names: &[(&str, usize)],
) -> Vec<String> {
    if let Some(inner) =
        ["@/", "~/", "#/", "src/"].iter().find_map(|alias| specifier.strip_prefix(alias))
    {
        // An alias is not followed, but it shows which of the files that lost a name is meant.
        let homes = names.iter().flat_map(|(name, _)| removed.from(Family::Script, name));
        let is_meant =
            |home: &&String| home.contains(inner) && module_name(home) == file_name(inner);
        let is_alone = world
            .paths
            .iter()
            .filter(|it| it.contains(inner) && module_name(it) == file_name(inner))
            .count()
            <= 1;
        return homes.filter(is_meant).filter(|_| is_alone).cloned().collect();
    }
    relative_places(from, specifier)
}

fn relative_places(from: &str, specifier: &str) -> Vec<String> {
    let Some(place) = joined(folder(from), specifier).filter(|_| specifier.starts_with('.')) else {
        return Vec::new();
    };
    // TypeScript imports a file by the name that it has once compiled.
    let stem = [".js", ".jsx", ".mjs", ".cjs"]
        .iter()
        .find_map(|it| place.strip_suffix(it))
        .unwrap_or(&place);
    let files = ENDINGS.iter().map(|ending| format!("{stem}{ending}"));
    let indexes = ENDINGS.iter().filter_map(|ending| joined(&place, &format!("index{ending}")));
    [place.clone()].into_iter().chain(files).chain(indexes).collect()
}

/// Whether the module in `file` may export `name`.
fn provides(world: &World<'_>, file: &str, name: &str, is_removed: bool, hops: usize) -> bool {
    let is_script = crate::family::family(file) == Some(Family::Script);
    let Some(source) = world.source(file).filter(|_| is_script && hops > 0 && name != "default")
    else {
        return true;
    };
    let (tree, text) = (source.tree(), &*source.text);
    let is_said = mentions(text, name);
    let is_named = || {
        tree.root()
            .descendants()
            .any(|it| matches!(it.role(), Role::Name | Role::TypeName) && it.text() == name)
    };
    if !text.lines().any(|line| line.starts_with("export ")) || text.contains("export =") {
        // What CommonJS exports is a value, which only running it would show.
        let is_plain = text.contains("module.exports = {")
            && !text.contains("...")
            && !text.contains("Object.assign");
        let passes_on = ["exports = require(", "...require(", "Object.assign", "exports["]
            .iter()
            .any(|it| text.contains(it));
        return is_said && is_named() || passes_on || !is_removed && !is_plain;
    }
    let is_exported = |statement: &Node<'_>| {
        let is_list = statement.text().starts_with("export")
            && statement.field("declaration").is_none()
            && statement.field("value").is_none();
        is_list && mentions(statement.text(), name)
    };
    let is_starred = |import: &Import<'_>| {
        let inner =
            relative_places(file, import.specifier).into_iter().find(|path| world.has(path));
        import.is_star
            && inner.is_none_or(|inner| provides(world, &inner, name, is_removed, hops - 1))
    };
    is_said
        && (source.globals.contains(name)
            || tree.is_partial()
            || tree.root().children().iter().any(is_exported))
        || imports(tree.root()).iter().any(is_starred)
}
