//! Tells adding tests from changing them.

use std::collections::BTreeSet;
use std::ops::Range;

use jig_syntax::{Definition, Language, Node, Role, Tree};

use crate::words::{after, words};

/// Whether the test code `new` is `old` plus whole new tests, and the imports that they need.
pub(super) fn only_adds_tests(language: &'static Language, old: &str, new: &str) -> bool {
    let (Some(was), Some(is)) = (language.parse(old), language.parse(new)) else {
        return old == new;
    };
    let known: BTreeSet<String> = tests(&was).into_iter().map(|(name, _)| name).collect();
    let added = tests(&is).into_iter().filter(|(name, _)| !known.contains(name));
    let mut cut: Vec<Range<usize>> = added.map(|(_, bytes)| bytes).collect();
    // Blank lines count when nothing was added, since they may be inside an expected string.
    if cut.is_empty() {
        return old == new;
    }
    let (old_imports, new_imports) = (imports(&was), imports(&is));
    let keeps_imports = old_imports.iter().all(|old_import| {
        let wanted: BTreeSet<&str> = words(old_import.text()).collect();
        new_imports.iter().any(|it| wanted.is_subset(&words(it.text()).collect()))
    });
    cut.extend(new_imports.iter().map(Node::bytes));
    keeps_imports
        && without(old, old_imports.iter().map(Node::bytes).collect()) == without(new, cut)
}

/// The calls such as `it("rounds down", ...)` to one of `callees`, each with its title.
pub(crate) fn titled_tests<'a>(tree: &'a Tree<'_>, callees: &[&str]) -> Vec<(&'a str, Node<'a>)> {
    let calls = tree.root().descendants().filter(|node| node.role() == Role::Call);
    let titled = calls.filter_map(|call| {
        let callee = call.field("function")?.text();
        let (callee, variant) = callee.split_once('.').unwrap_or((callee, ""));
        let title = *call.field("arguments")?.children().first()?;
        // `only` silences the other tests.
        let is_test =
            callees.contains(&callee) && !variant.contains("only") && title.role() == Role::String;
        is_test.then(|| (title.text().trim_matches(['"', '\'', '`']), call))
    });
    titled.collect()
}

/// Each test or group of tests, by name.
fn tests(tree: &Tree<'_>) -> Vec<(String, Range<usize>)> {
    let text = tree.text();
    let is_test = |it: &Definition| {
        let marks = text.get(it.bytes.start..it.bare_start).unwrap_or_default();
        it.name.to_ascii_lowercase().starts_with("test") && it.name != "TestMain"
            || ["Test", "Tests", "TestCase"].iter().any(|ending| it.name.ends_with(ending))
            || ["test]", "test(", "@Test"].iter().any(|mark| marks.contains(mark))
    };
    let named =
        tree.definitions().into_iter().filter(is_test).map(|it| (it.qualified_name(), it.bytes));
    let titled = titled_tests(tree, &["describe", "it", "suite", "test"]).into_iter().map(
        |(title, call)| {
            let Range { start, end } = call.bytes();
            (title.to_owned(), start..end + usize::from(after(text, end).starts_with(';')))
        },
    );
    named.chain(titled).collect()
}

fn imports<'a>(tree: &'a Tree<'_>) -> Vec<Node<'a>> {
    let is_import = |node: &Node<'_>| {
        let first = node.descendants().nth(1).filter(Node::is_symbol).map(|token| token.text());
        match first {
            Some("import" | "from" | "use") => true,
            Some("const" | "var") => {
                node.text().contains("= require(")
                    && node.text().trim_end_matches(';').ends_with(')')
            }
            _ => false,
        }
    };
    tree.root().descendants().filter(is_import).collect()
}

/// The lines of `text` that are not blank, once `ranges` are cut out.
fn without(text: &str, mut ranges: Vec<Range<usize>>) -> Vec<String> {
    ranges.sort_by_key(|range| range.start);
    let (mut kept, mut at) = (String::new(), 0);
    for range in ranges {
        kept += text.get(at..range.start).unwrap_or_default();
        at = at.max(range.end);
    }
    kept += after(text, at);
    kept.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
