//! `outline_file`: a table of contents, which also stands in for a file too large to show.

use jig_syntax::{Definition, DefinitionKind, Language};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Workbench;
use crate::names::shortened;
use crate::{Call, Error};

const MOST_ENTRIES: usize = 150;
const MOST_SIGNATURE_BYTES: usize = 100;
/// A larger file is data or generated, and slow to parse.
const MOST_PARSED_BYTES: usize = 2 << 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(alias = "file_path", alias = "file", alias = "filename")]
    path: String,
}

pub(super) fn show(bench: &Workbench, arguments: Arguments, _: &Call) -> Result<String, Error> {
    let path = bench.permitted(&arguments.path)?;
    let outline = outline(&path, &bench.open(&path)?);
    Ok(outline.unwrap_or_else(|| format!("No definitions were found in {path}. Use read_file")))
}

/// One line for each definition, as `12-40 def total(items):`. Nothing if there are none.
pub(super) fn outline(path: &str, text: &str) -> Option<String> {
    let language = Language::detect(path, text).filter(|_| text.len() <= MOST_PARSED_BYTES)?;
    let mut definitions = language.parse(text)?.definitions();
    let total = definitions.len();
    // What matters least goes first, so that the outline still spans the whole file.
    let thinnings: [fn(&Definition) -> bool; 3] = [
        |it| !matches!(it.kind, DefinitionKind::Variable | DefinitionKind::Constant),
        |it| it.scope.len() <= 1,
        |it| it.scope.is_empty(),
    ];
    for keeps in thinnings {
        if definitions.len() > MOST_ENTRIES && definitions.iter().filter(|it| keeps(it)).count() > 1
        {
            definitions.retain(keeps);
        }
    }
    definitions.truncate(MOST_ENTRIES);
    let entry = |definition: &Definition| {
        let before = text.get(..definition.name_bytes.start)?;
        let line = text.get(before.rfind('\n').map_or(0, |at| at + 1)..)?.lines().next()?;
        let (first, last) = (definition.lines.start(), definition.lines.end());
        let (depth, signature) = (" ".repeat(definition.scope.len()), line.trim());
        Some(format!("{first}-{last} {depth}{}\n", shortened(signature, MOST_SIGNATURE_BYTES)))
    };
    let mut outline: String = definitions.iter().filter_map(entry).collect();
    if total > definitions.len() {
        outline += &format!("[{} more; find_symbol finds them]\n", total - definitions.len());
    }
    (total > 0).then_some(outline)
}
