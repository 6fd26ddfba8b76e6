//! The new text of an edit by name. Nothing is quoted, so only its shape shows whether it has too
//! little (a body alone) or too much (the class around it, a neighbour).

use super::Search;
use super::definition::{Extent, is_annotation};
use crate::Reason;
use crate::hunk::Place;
use crate::text::{alike, indent_of, is_blank, splits_token, starts_definition, words};
use crate::view::clipped;

const STATEMENTS: [&str; 9] =
    ["if", "for", "while", "switch", "match", "try", "with", "return", ""];

impl Search<'_, '_> {
    pub(super) fn check_named_text(
        self,
        name: &str,
        extent: &Extent,
        place: Place,
        new: &[&str],
    ) -> Result<(), Reason> {
        let source = self.source;
        let code = new
            .iter()
            .copied()
            .filter(|it| !is_blank(it) && (is_annotation(it) || !source.family.is_comment(it)));
        let Some(first) = code.clone().next() else { return Ok(()) };
        let outermost: Vec<&str> =
            code.filter(|it| indent_of(it).len() <= indent_of(first).len()).collect();
        let header = source.line(extent.bare);
        let repeats = |line: &str| {
            let line = clipped(line.trim());
            Err(self.misplaced(format!("repeats `{line}`, which would stay in the file as well. Give only the new definition")))
        };

        let depth = indent_of(header).len();
        let mut above =
            std::iter::successors(source.above(extent.lines.start), |&at| source.above(at))
                .map(|at| source.line(at));
        let parent = above.find(|line| indent_of(line).len() < depth && !head(line).is_empty());
        if let Some(parent) = parent.filter(|parent| head(parent) == head(first)) {
            return repeats(parent);
        }
        let is_module = |line: &str| words(line).any(|word| matches!(word, "mod" | "namespace"));
        if let Some(parent) = parent.filter(|parent| is_import(first) && !is_module(parent)) {
            return Err(self.misplaced(format!(
                "would put `{}` inside `{}`. Give only the definition, and add the import in an \
                 edit of its own",
                clipped(first.trim()),
                clipped(head(parent))
            )));
        }
        // An annotation may set apart two definitions that start alike.
        let is_plain = !outermost.iter().any(|line| is_annotation(line));
        let is_repeated = |line: &str| {
            let is_unique = !line.trim_start().starts_with("impl") && !line.ends_with('(');
            // A return type or a template may have the first line to itself.
            let has_name = line.contains(['(', '=']) || starts_definition(line);
            is_plain && is_unique && has_name && outermost.iter().any(|new| alike(new, line))
        };
        if place != Place::Instead {
            return if is_repeated(header) { repeats(header) } else { Ok(()) };
        }
        let others = self.outline.definitions(name).unwrap_or_default();
        let others = others
            .iter()
            .filter(|it| !it.is_meant && depth == 0)
            .map(|it| source.line(source.line_at(it.bare_start)));
        if let Some(other) = others
            .filter(|line| indent_of(line).is_empty() && *line != header)
            .find(|line| is_repeated(line))
        {
            return repeats(other);
        }
        let own = name.rsplit(['.', ':', '#', '/']).next().unwrap_or(name);
        if outermost.iter().any(|line| defines(line, own, header)) {
            return Ok(());
        }
        Err(self.misplaced(format!(
            "replaces all of `{name}`, but its text is not a whole definition. Start it with the first line:\n{}",
            source.quote([extent.bare])
        )))
    }
}

fn is_import(line: &str) -> bool {
    let starts = ["import ", "from ", "use ", "using ", "#include", "require ", "package "];
    starts.iter().any(|start| line.trim_start().starts_with(start)) && !line.contains('=')
}

/// A definition's first line, up to its parameters or its body.
fn head(line: &str) -> &str {
    line.split(['(', ':', '{']).next().unwrap_or(line).trim()
}

/// Whether `line` defines `name`, or something of the same kind as `header` does.
fn defines(line: &str, name: &str, header: &str) -> bool {
    let (line, header) = (line.trim(), header.trim());
    let first_word = line.split(|c: char| !c.is_alphanumeric() && !"_$#@~*[:<".contains(c)).next();
    let is_whole =
        |(at, _): (usize, &str)| !splits_token(line, at) && !splits_token(line, at + name.len());
    let assigns = |line: &str| line.split('(').next().is_some_and(|start| start.contains('='));
    let is_alike = line.split(' ').next() == header.split(' ').next()
        || (assigns(line) && assigns(header))
        || (line.ends_with('{') && line.contains('('));
    (first_word == Some(name) || !STATEMENTS.contains(&first_word.unwrap_or("")))
        && (line.match_indices(name).any(is_whole) || starts_definition(line) || is_alike)
}
