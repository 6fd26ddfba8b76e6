//! The bugs that fit a file, found from its syntax tree.

use std::collections::BTreeSet;
use std::ops::Range;

use jig_syntax::{Language, Node, Role};

pub(super) const GUTTED: &str = "body";

#[rustfmt::skip]
const OPERATORS: &[(&str, &str)] = &[
    ("==", "!="), ("!=", "=="), ("===", "!=="), ("!==", "==="), ("<", "<="), ("<=", "<"), (">", ">="),
    (">=", ">"), ("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("&&", "||"), ("||", "&&"),
    ("and", "or"), ("or", "and"), ("in", "not in"), ("not in", "in"), ("is", "is not"), ("is not", "is"),
];
const TRUTHS: &[(&str, &str)] =
    &[("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
/// What stands in for a body, by language.
const STUBS: &[(&str, &str)] = &[
    ("rust", "todo!()"),
    ("python", "raise NotImplementedError"),
    ("ruby", "raise NotImplementedError"),
    ("go", "panic(\"not implemented\")"),
    ("java", "throw new UnsupportedOperationException();"),
    ("javascript typescript tsx", "throw new Error(\"not implemented\");"),
    ("php", "throw new \\Exception(\"not implemented\");"),
    ("c cpp", "__builtin_trap();"),
];

#[derive(Clone, Debug)]
pub(super) struct Bug {
    pub(super) class: &'static str,
    pub(super) bytes: Range<usize>,
    pub(super) text: String,
    pub(super) line: usize,
    pub(super) function: String,
}

pub(super) fn in_file(language: &'static Language, text: &str) -> Vec<Bug> {
    let Some(tree) = language.parse(text) else { return Vec::new() };
    let tests: Vec<_> = tree.definitions().into_iter().filter(|it| it.is_test).collect();
    let (mut bugs, mut done) = (Vec::new(), 0);
    for function in tree.root().descendants() {
        let start = function.bytes().start;
        let is_open = matches!(function.role(), Role::Function | Role::Lambda)
            && start >= done
            && !tests.iter().any(|test| test.bytes.contains(&start));
        let Some(body) = function.field("body").filter(|_| is_open) else { continue };
        done = function.bytes().end;
        let name = function.field("name").or_else(|| function.parent()?.field("name"));
        let mut add = |class, node: Node<'_>, bytes, text| {
            let function = name.map(|it| it.text().to_owned()).unwrap_or_default();
            bugs.push(Bug { class, bytes, text, line: *node.lines().start(), function });
        };
        if let Some((bytes, stub)) = gutted(language, text, body).filter(|_| name.is_some()) {
            add(GUTTED, function, bytes, stub);
        }
        let variables = variables(function);
        for node in body.descendants().filter(|it| it.lines().start() == it.lines().end()) {
            if let Some((class, bytes, text)) = mutated(node, &variables) {
                add(class, node, bytes, text);
            }
            if let Some(line) = droppable(text, node) {
                add("statement", node, line, String::new());
            }
        }
    }
    bugs
}

fn mutated(node: Node<'_>, variables: &[&str]) -> Option<(&'static str, Range<usize>, String)> {
    let swap = |table: &[(&str, &str)], old: &str| {
        table.iter().find(|(from, _)| *from == old).map(|(_, to)| (*to).to_owned())
    };
    let part = |bytes: Range<usize>| {
        let start = node.bytes().start;
        node.text().get(bytes.start.checked_sub(start)?..bytes.end.checked_sub(start)?)
    };
    match (node.role(), &node.children()[..]) {
        (Role::Binary, [left, right]) => {
            let gap = left.bytes().end..right.bytes().start;
            let old = part(gap.clone())?;
            Some(("operator", gap, old.replace(old.trim(), &swap(OPERATORS, old.trim())?)))
        }
        (Role::Unary, [operand]) if node.text().starts_with(['!', 'n']) => {
            Some(("negation", node.bytes(), operand.text().into()))
        }
        (Role::Number, _) => {
            let number = node.text().parse::<u32>().ok()?;
            Some(("literal", node.bytes(), (u64::from(number) + 1).to_string()))
        }
        (Role::Keyword, _) => Some(("literal", node.bytes(), swap(TRUTHS, node.text())?)),
        (Role::Arguments, [a, b, ..])
            if b.role() != Role::NamedArgument && a.text() != b.text() =>
        {
            let between = part(a.bytes().end..b.bytes().start)?;
            Some((
                "arguments",
                a.bytes().start..b.bytes().end,
                [b.text(), between, a.text()].concat(),
            ))
        }
        (Role::Name, _) if variables.len() > 1 && is_read(node) => {
            let at = variables.iter().position(|it| *it == node.text())?;
            let step = 1 + node.bytes().start % (variables.len() - 1);
            Some((
                "variable",
                node.bytes(),
                (*variables.get((at + step) % variables.len())?).into(),
            ))
        }
        _ => None,
    }
}

fn is_read(name: Node<'_>) -> bool {
    let Some(parent) = name.parent() else { return false };
    let is_first = parent.children().first().is_some_and(|it| it.bytes() == name.bytes());
    match parent.role() {
        Role::Assignment | Role::NamedArgument => !is_first,
        Role::Member => is_first,
        Role::Arguments | Role::Binary | Role::Unary | Role::Index | Role::Return => true,
        _ => false,
    }
}

/// Its parameters, and what it assigns to.
fn variables(function: Node<'_>) -> Vec<&str> {
    let holders = function.descendants().flat_map(|node| match node.role() {
        Role::Parameters => node.children(),
        Role::Assignment => node.children().into_iter().take(1).collect(),
        _ => Vec::new(),
    });
    let holders = holders.filter(|it| !matches!(it.role(), Role::Member | Role::Index));
    let names = holders.filter_map(|it| it.descendants().find(|it| it.role() == Role::Name));
    let names = names.map(|name| name.text()).filter(|it| !["self", "cls", "_"].contains(it));
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The line of an assignment or a call that has it to itself, and is not alone in its block.
fn droppable(text: &str, node: Node<'_>) -> Option<Range<usize>> {
    let block = node.parent().filter(|it| it.role() == Role::Block)?;
    let is_effect = |it: &Node<'_>| matches!(it.role(), Role::Assignment | Role::Call);
    if !(is_effect(&node)
        || matches!(&node.children()[..], [inner] if is_effect(inner) && node.role() == Role::Other))
    {
        return None;
    }
    let (before, after) = (text.get(..node.bytes().start)?, text.get(node.bytes().end..)?);
    let line = before.rfind('\n').map_or(0, |at| at + 1)..node.bytes().end + after.find('\n')? + 1;
    let is_alone =
        text.get(line.clone())?.trim().trim_end_matches(';') == node.text().trim_end_matches(';');
    (is_alone && block.children().len() > 1).then_some(line)
}

fn gutted(language: &Language, text: &str, body: Node<'_>) -> Option<(Range<usize>, String)> {
    let (_, stub) =
        STUBS.iter().find(|(names, _)| names.split(' ').any(|it| it == language.name()))?;
    if body.text().starts_with('{') {
        let inside = body.text().strip_prefix('{')?.strip_suffix('}')?;
        let start = body.bytes().start + 1 + inside.len() - inside.trim_start().len();
        let code = inside.trim();
        return (!code.is_empty()).then(|| (start..start + code.len(), (*stub).to_owned()));
    }
    // A docstring stays, since it says what the function should do.
    let statements = body.children();
    let first =
        statements.iter().find(|it| !it.text().trim_start_matches('r').starts_with(['"', '\'']))?;
    let bytes = first.bytes().start..body.bytes().end;
    let is_block = ["python", "ruby"].contains(&language.name());
    (is_block && text.get(bytes.clone())? != *stub).then(|| (bytes, (*stub).to_owned()))
}
