//! Rust: names that a file lacks, and paths into the project that end nowhere.

use std::rc::Rc;

use jig_syntax::{ReferenceKind, Tree};

use super::{Removed, Source, Use, World, owners, undefined, used};
use crate::family::Family;
use crate::words::{after, folder, is_among, joined, line_of, mentions, module_name};

/// One path of a `use`, with the name that it gives. A glob's is `*`.
struct Import {
    path: Vec<String>,
    name: String,
    at: usize,
}

struct File<'a, 'w> {
    world: &'a World<'w>,
    source: Rc<Source>,
    imports: Vec<Import>,
    /// The folder and the name of its package.
    package: (String, String),
}

pub(super) fn dangling(world: &World<'_>, source: &Source, removed: &Removed) -> Vec<Use> {
    let Some(file) = File::new(world, &source.path) else { return Vec::new() };
    let (tree, text) = (source.tree(), &*source.text);
    let is_removed = |name: &str| removed.has(Family::Rust, name);
    // Derives and other macros make types and constants, but seldom free functions.
    let is_judged = |name: &str, is_call: bool| {
        is_removed(name) || is_call && name.starts_with(char::is_lowercase)
    };

    let mut lacking = undefined(&tree);
    lacking
        .retain(|it| is_judged(it.name, it.kind == ReferenceKind::Call) && !has_item_macros(text));
    let mut found: Vec<Use> = lacking.iter().map(used).collect();

    for import in &file.imports {
        let path: Vec<&str> = import.path.iter().map(String::as_str).collect();
        if let [lead @ .., name] = &path[..]
            && is_judged(name, true)
            && file.lacks(lead, name, is_removed(name))
        {
            found.push(((*name).to_owned(), line_of(text, import.at)));
        }
    }
    let globs_own = !file.has_foreign_glob();
    let may_pass_on =
        |path: &String| File::new(world, path).is_some_and(|it| it.has_foreign_glob());
    for reference in tree.references().iter().filter(|it| it.kind != ReferenceKind::Import) {
        let (name, rest) = (reference.name, after(text, reference.bytes.end));
        let is_call = rest.starts_with('(');
        if !is_judged(name, is_call) || rest.starts_with('!') {
            continue;
        }
        let lead = owners(text, reference.bytes.start, "::");
        let is_lost = if reference.is_qualified {
            file.lacks(&lead, name, is_removed(name))
        } else {
            // A glob hides from the file's own rules what it no longer brings.
            is_call
                && globs_own
                && is_removed(name)
                && !source.bound.contains(name)
                && !is_among(name, "drop size_of align_of")
                && name.starts_with(char::is_lowercase)
                && !is_defined(world, name)
                && !removed.from(Family::Rust, name).iter().any(may_pass_on)
        };
        found.extend(is_lost.then(|| used(reference)));
    }
    found
}

impl<'a, 'w> File<'a, 'w> {
    fn new(world: &'a World<'w>, path: &str) -> Option<Self> {
        let source = world.source(path)?;
        let mut around =
            std::iter::successors(Some(folder(path)), |it| (!it.is_empty()).then(|| folder(it)));
        let manifest =
            around.find_map(|root| Some((root, world.text(&joined(root, "Cargo.toml")?)?)));
        let package = manifest.map_or_else(Default::default, |(root, manifest)| {
            let name = manifest
                .lines()
                .find_map(|line| line.strip_prefix("name")?.split(['"', '\'']).nth(1));
            (root.to_owned(), name.unwrap_or_default().replace('-', "_"))
        });
        let imports = imports(&source.tree());
        Some(Self { world, source, imports, package })
    }

    /// Whether a path that starts with `root` stays in this package.
    fn is_local(&self, root: &str) -> bool {
        let is_own = |root: &str| {
            is_among(root, "crate self super")
                || root == self.package.1
                || self.source.text.contains(&format!("mod {root};"))
        };
        let mut givers = self.imports.iter().filter(|import| import.name == root).peekable();
        is_own(root)
            || givers.peek().is_some()
                && givers.all(|it| it.path.first().is_some_and(|it| is_own(it)))
    }

    fn has_foreign_glob(&self) -> bool {
        let mut globs = self.imports.iter().filter(|import| import.name == "*");
        globs.any(|glob| !glob.path.first().is_some_and(|root| self.is_local(root)))
    }

    /// Whether the path `lead::name` leads into a module of the project that has no such thing.
    fn lacks(&self, lead: &[&str], name: &str, is_removed: bool) -> bool {
        let (Some(root), Some(last)) = (lead.first(), lead.last()) else { return false };
        if !last.starts_with(char::is_lowercase) || is_among(name, "self super crate") {
            return false;
        }
        if !self.is_local(root) {
            return is_removed && self.is_sibling(root) && !is_defined(self.world, name);
        }
        let is_renamed =
            self.imports.iter().any(|it| it.name == *last && it.path.last() != Some(&it.name));
        let mut start = joined(&self.package.0, "src").unwrap_or_default();
        // Tests and examples have modules of their own, and a manifest can put a crate anywhere.
        if !self.source.path.starts_with(&start) && *root != self.package.1 {
            start.clone_from(&self.package.0);
        }
        let is_root =
            *last == "crate" && self.source.path.starts_with(&start) || *last == self.package.1;
        let is_it = |path: &&str| match is_root {
            true => {
                [format!("{start}/lib.rs"), format!("{start}/main.rs")].iter().any(|it| it == path)
            }
            false => module_name(path) == *last && path.ends_with(".rs"),
        };
        let modules: Vec<&str> = self.world.starting(&start).filter(is_it).collect();
        let has_namesake = !is_root
            && self.world.mentioning(Family::Rust, last).any(|path| {
                self.world.text(path).is_some_and(|text| {
                    text.contains(&format!("mod {last} {{"))
                        || text.contains(&format!(" as {last};"))
                })
            });
        if modules.is_empty()
            || is_renamed
            || has_namesake
            || self.source.path.contains("/bin/") && *last == "crate"
        {
            let is_relative = lead.iter().all(|it| is_among(it, "self super"));
            let was_module = self.world.was_deleted(&[format!("{start}/{last}.rs")]);
            return is_removed
                && (is_relative || has_namesake || was_module)
                && !is_defined(self.world, name);
        }
        !modules.iter().any(|module| self.may_export(module, name, is_removed))
    }

    /// Whether `root` names another package of the workspace.
    fn is_sibling(&self, root: &str) -> bool {
        let manifests = self.world.paths.iter().filter(|path| path.ends_with("Cargo.toml"));
        manifests.filter_map(|path| self.world.text(path)).any(|text| {
            text.replace('-', "_").lines().any(|line| line == format!("name = \"{root}\""))
        })
    }

    fn may_export(&self, module: &str, name: &str, is_removed: bool) -> bool {
        let Some(file) = File::new(self.world, module) else { return true };
        let (text, tree) = (&file.source.text, file.source.tree());
        let mut globs = file
            .imports
            .iter()
            .filter(|import| import.name == "*" && !is_in_tests(text, import.at));
        let is_item = || {
            let definitions = file.source.definitions();
            let mut namesakes = definitions.iter().filter(|it| it.name == name).peekable();
            let is_method = |it: &jig_syntax::Definition| {
                it.scope.last().is_some_and(|it| it.starts_with(char::is_uppercase))
            };
            namesakes.peek().is_none() && !file.source.bound.contains(name)
                || namesakes.any(|it| !is_method(it))
                || file.imports.iter().any(|it| it.name == name)
        };
        let is_there = mentions(text, name)
            && (file.source.globals.contains(name) && is_item()
                || has_item_macros(text)
                || tree.is_partial());
        is_there
            || file.imports.iter().any(|import| import.name == name)
            || !is_removed && has_item_macros(text)
            || globs.any(|glob| {
                !is_removed
                    || is_defined(self.world, name)
                    || !glob.path.first().is_some_and(|it| file.is_local(it))
            })
            || self.world.mentioning(Family::Rust, name).any(|path| {
                self.world.text(path).is_some_and(|it| it.contains(&format!("macro_rules! {name}")))
            })
    }
}

fn is_in_tests(text: &str, at: usize) -> bool {
    text.find("#[cfg(test)]\nmod tests {").is_some_and(|start| start < at)
}

/// Whether a macro is called outside any item, where it may define some.
fn has_item_macros(text: &str) -> bool {
    text.lines().any(|line| {
        let called = line.split_once('!').map_or("", |(called, _)| called);
        !called.is_empty()
            && called != "macro_rules"
            && called.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ':')
    })
}

/// Whether any file defines `name`, or imports it from another package.
fn is_defined(world: &World<'_>, name: &str) -> bool {
    world.mentioning(Family::Rust, name).any(|path| {
        let Some(file) = File::new(world, path) else { return true };
        let is_foreign = |import: &Import| {
            let is_own = import
                .path
                .first()
                .is_some_and(|root| file.is_local(root) || file.is_sibling(root));
            import.name == name && (!is_own || import.path.last().is_some_and(|last| last != name))
        };
        let text = &file.source.text;
        let is_declared = "fn struct enum trait type const static mod union ref macro_rules!"
            .split(' ')
            .any(|word| mentions(text, &format!("{word} {name}")));
        is_declared
            || file.imports.iter().any(is_foreign)
            || has_item_macros(text) && !file.imports.iter().any(|it| it.name == name)
    })
}

fn imports(tree: &Tree<'_>) -> Vec<Import> {
    let mut found = Vec::new();
    let keywords =
        tree.root().descendants().filter(|node| node.is_symbol() && node.text() == "use");
    for argument in keywords.filter_map(|keyword| keyword.parent()?.field("argument")) {
        let tokens = argument
            .descendants()
            .filter(|it| it.descendants().nth(1).is_none() && !it.text().starts_with('/'));
        // The length of the path at each brace that is open.
        let (mut path, mut open): (Vec<String>, Vec<usize>) = Default::default();
        let (mut name, mut is_alias, mut at) = (None, false, 0);
        for (token, start) in tokens.map(|it| (it.text(), it.bytes().start)).chain([(",", 0)]) {
            match token {
                "::" => {}
                "as" => is_alias = true,
                "{" => {
                    open.push(path.len());
                    name = None;
                }
                "," | "}" => {
                    found.extend(name.take().map(|name| Import { path: path.clone(), name, at }));
                    if token == "}" {
                        open.pop();
                    }
                    path.truncate(open.last().copied().unwrap_or(0));
                    is_alias = false;
                }
                "self" if !path.is_empty() => (name, at) = (path.last().cloned(), start),
                word if is_alias || word == "*" => {
                    (name, at) = (Some(word.to_owned()), if is_alias { at } else { start })
                }
                word => {
                    path.push(word.to_owned());
                    (name, at) = (Some(word.to_owned()), start);
                }
            }
        }
    }
    found
}
