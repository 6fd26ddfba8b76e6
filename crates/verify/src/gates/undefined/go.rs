//! Go: names that no file of a package defines, asked for inside it or from another.

use std::collections::BTreeSet;

use jig_syntax::{ReferenceKind, Role};

use super::{Removed, Source, Use, World, owners, used};
use crate::family::Family;
use crate::words::{after, file_name, folder, is_among, joined, mentions};

const BUILTINS: &str = "_ any append bool byte cap clear close comparable complex complex64 complex128 copy
    delete error float32 float64 imag int int8 int16 int32 int64 iota len make max min new panic print
    println real recover rune string uint uint8 uint16 uint32 uint64 uintptr";

pub(super) fn dangling(world: &World<'_>, source: &Source, removed: &Removed) -> Vec<Use> {
    let (tree, text) = (source.tree(), &*source.text);
    let imports = imports(source);
    if tree.is_partial() || imports.iter().any(|(alias, _)| *alias == ".") {
        return Vec::new();
    }
    let references = tree.references();
    let is_removed = |name| removed.has(Family::Go, name);
    // Other names may be a literal's keys, or packages that are not named as their paths are.
    let plain = references.iter().filter(|it| {
        let is_key = after(text, it.bytes.end).starts_with(':')
            && !text
                .lines()
                .nth(it.line - 1)
                .is_some_and(|it| it.trim_start().starts_with("case "));
        let is_package = after(text, it.bytes.end).starts_with('.')
            && imports.iter().any(|(_, path)| path.contains(it.name));
        !it.is_qualified
            && !is_among(it.name, BUILTINS)
            && (it.kind == ReferenceKind::Call || is_removed(it.name) && !is_key && !is_package)
    });
    let mut names: BTreeSet<&str> = plain.clone().map(|it| it.name).collect();
    names.retain(|name| {
        !source.bound.contains(*name)
            && !provides(world, folder(&source.path), name, is_removed(name))
    });
    let mut found: Vec<Use> = plain.filter(|it| names.contains(it.name)).map(used).collect();

    for (alias, path) in imports {
        let Some(package) = package_folder(world, &source.path, path) else { continue };
        let members = references
            .iter()
            .filter(|it| it.is_qualified && owners(text, it.bytes.start, ".") == [alias]);
        let mut lacking = members
            .filter(|it| !provides(world, &package, it.name, is_removed(it.name)))
            .peekable();
        if lacking.peek().is_some() && !source.locals.contains(alias) {
            found.extend(lacking.map(used));
        }
    }
    found
}

/// Each import's name in the file, and its path.
fn imports(source: &Source) -> Vec<(&str, &str)> {
    let tree = source.tree();
    let specs = tree.root().descendants().filter_map(|node| {
        let path = node.field("path").filter(|path| path.role() == Role::String)?;
        let path = source.text.get(path.bytes())?.trim_matches(['"', '`']);
        let alias = node.field("name").and_then(|name| source.text.get(name.bytes()));
        Some((alias.unwrap_or(file_name(path)), path))
    });
    specs.collect()
}

/// The folder of a package in the module that `from` is in.
fn package_folder(world: &World<'_>, from: &str, import: &str) -> Option<String> {
    let mut around =
        std::iter::successors(Some(folder(from)), |it| (!it.is_empty()).then(|| folder(it)));
    let (root, manifest) =
        around.find_map(|root| Some((root, world.text(&joined(root, "go.mod")?)?)))?;
    let module =
        manifest.lines().find_map(|line| line.strip_prefix("module "))?.trim().trim_matches('"');
    let inner =
        import.strip_prefix(module).filter(|inner| inner.is_empty() || inner.starts_with('/'))?;
    joined(root, inner)
}

/// Whether the package in `package` may define `name`.
fn provides(world: &World<'_>, package: &str, name: &str, is_removed: bool) -> bool {
    let start = if package.is_empty() { String::new() } else { format!("{package}/") };
    let files =
        world.starting(&start).filter(|path| folder(path) == package && path.ends_with(".go"));
    let files: Vec<&str> = files.collect();
    let defines = |path: &&str| {
        let text = world.text(path).unwrap_or_default();
        // What a generator writes may be kept out of version control.
        !is_removed && text.contains("//go:generate")
            || mentions(&text, name)
                && world.source(path).is_none_or(|it| it.tree().is_partial() || defines(&it, name))
    };
    files.is_empty() && !is_removed || files.iter().any(defines)
}

/// Methods and fields are bound outside functions too, but are not names of the package.
fn defines(source: &Source, name: &str) -> bool {
    let definitions = source.definitions();
    let mut namesakes = definitions.iter().filter(|it| it.name == name).peekable();
    match namesakes.peek() {
        Some(_) => {
            namesakes.any(|it| it.scope.is_empty())
                || source.globals.contains(name) && is_listed(&source.text, name)
        }
        None => source.globals.contains(name),
    }
}

/// Whether `name` leads a line, as in a block of constants.
fn is_listed(text: &str, name: &str) -> bool {
    let rests = text
        .lines()
        .filter_map(|line| line.trim_start_matches("var ").trim_start().strip_prefix(name));
    rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with([' ', ',']))
}
