//! `find_symbol`.

use jig_context::{Definition, Index, Reference};
use schemars::JsonSchema;
use serde::Deserialize;

use super::read::Page;
use super::search::Hits;
use super::{Workbench, lock};
use crate::{Call, Error, names};

/// More definitions than this are listed without their bodies.
const MOST_BODIES: usize = 3;
const MOST_BODY_LINES: usize = 60;
const MOST_DEFINITIONS: usize = 30;
/// Each further file would have to be parsed only to be counted.
const MOST_REFERENCES: usize = 500;
const MOST_NAME_BYTES: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(alias = "symbol", alias = "query", alias = "pattern")]
    name: String,
}

pub(super) fn find(bench: &Workbench, arguments: Arguments, _: &Call) -> Result<String, Error> {
    // Models send `def total(items)` as often as `total`.
    let before_parameters = arguments.name.split('(').next().unwrap_or_default();
    let name =
        before_parameters.split_whitespace().last().unwrap_or_default().trim_end_matches(':');
    if name.is_empty() || name.len() > MOST_NAME_BYTES {
        return Err(
            Error::malformed("give one name, such as total or Cart.total").because("arguments")
        );
    }
    let (definitions, references) = bench.with_index(|index| look_up(bench, index, name));
    if definitions.is_empty() && references.is_empty() {
        return Ok(format!("No code defines or uses `{}`. Try search_text", names::echo(name)));
    }

    let mut report = String::new();
    for definition in definitions.iter().take(MOST_DEFINITIONS) {
        let Definition { path, name, lines, signature, .. } = definition;
        report += &format!("{name} is defined in {path}, lines {}-{}:", lines.start(), lines.end());
        match (definitions.len() <= MOST_BODIES).then(|| body(bench, definition)).flatten() {
            Some(body) => report += &format!("\n{body}"),
            None => report += &format!(" {signature}\n"),
        }
    }
    if definitions.is_empty() {
        report += "The project does not define it.\n";
    } else if definitions.len() > MOST_DEFINITIONS {
        let more = definitions.len() - MOST_DEFINITIONS;
        report += &format!("[{more} more; name the owner too, as in Cart.total]\n");
    }
    Ok(match uses(bench, &references) {
        Some(uses) => format!("{report}Used at:\n{uses}"),
        None => report + "No code uses it.",
    })
}

fn look_up(bench: &Workbench, index: &Index, name: &str) -> (Vec<Definition>, Vec<Reference>) {
    let mut definitions = index.definitions(name);
    definitions.retain(|definition| bench.access.is_open(&definition.path));
    let references = index.references(name).filter(|it| bench.access.is_open(&it.path));
    (definitions, references.take(MOST_REFERENCES).collect())
}

fn body(bench: &Workbench, Definition { path, lines, .. }: &Definition) -> Option<String> {
    let text = bench.root.read_text(path).ok()?.into_string();
    let (first, last) = (*lines.start().max(&1), *lines.end());
    let page = Page::of(&text, first..=last.min(first + MOST_BODY_LINES - 1), bench.view);
    lock(&bench.seen).show(path, &text, page.whole);
    let rest = (page.next <= last).then(|| format!("[read_file from start_line {}]\n", page.next));
    Some(page.text + &rest.unwrap_or_default())
}

fn uses(bench: &Workbench, references: &[Reference]) -> Option<String> {
    let mut hits = Hits::default();
    for in_file in references.chunk_by(|one, next| one.path == next.path) {
        let Some(Reference { path, .. }) = in_file.first() else { continue };
        let Ok(text) = bench.root.read_text(path) else { continue };
        let lines = Vec::from_iter(text.as_str().lines());
        let line = |it: &Reference| Some((it.line, *lines.get(it.line.checked_sub(1)?)?, 0));
        let shown = hits.add(path, bench.view, in_file.iter().filter_map(line));
        if !shown.is_empty() {
            lock(&bench.seen).show(path, text.as_str(), shown);
        }
    }
    hits.report(if references.len() == MOST_REFERENCES {
        "and more were not counted. Use search_text with a path"
    } else {
        "use search_text with a path"
    })
}
