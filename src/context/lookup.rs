//! The map, outlines, definitions and references.

use jig_context::{Definition, Index};
use serde_json::{Value, json};

use super::{Answer, ContextArguments};
use crate::failure::Failure;

const MAX_REFERENCES: usize = 1000;

pub(super) fn look_up(index: &Index, arguments: &ContextArguments) -> Result<Answer, Failure> {
    if let Some(path) = &arguments.outline {
        let outline = index.outline(path).ok_or_else(|| not_indexed(index, path))?;
        Ok(definitions(&outline))
    } else if let Some(name) = &arguments.definition {
        Ok(definitions(&index.definitions(name)))
    } else if let Some(name) = &arguments.references {
        let (json, text): (Vec<Value>, String) = (index.references(name).take(MAX_REFERENCES))
            .map(|it| {
                let line = format!("{}:{}: {}\n", it.path, it.line, it.text);
                (
                    json!({"path": it.path, "line": it.line, "within": it.within, "text": it.text}),
                    line,
                )
            })
            .unzip();
        Ok(Answer { json: json!({"references": json}), text })
    } else {
        let text = index.map(arguments.budget);
        Ok(Answer { json: json!({"text": text}), text })
    }
}

fn definitions(found: &[Definition]) -> Answer {
    let describe = |Definition { path, name, lines, signature, .. }: &Definition| {
        let (start, end) = (lines.start(), lines.end());
        let json = json!({
            "path": path, "name": name, "start_line": start, "end_line": end, "signature": signature
        });
        (json, format!("{path}:{start}-{end} {name}: {signature}\n"))
    };
    let (json, text): (Vec<Value>, String) = found.iter().map(describe).unzip();
    Answer { json: json!({"definitions": json}), text }
}

fn not_indexed(index: &Index, given: &str) -> Failure {
    let path = index.root().relative(given).unwrap_or_default();
    let skipped = index.skipped().iter().find(|skipped| skipped.path == path);
    match (skipped, index.root().read_text(given)) {
        (Some(skipped), _) => Failure::usage(format!("`{given}` is skipped: {}", skipped.reason)),
        (None, Err(error)) => Failure::usage(error),
        (None, Ok(_)) => {
            Failure::usage(format!("`{given}` is ignored, or lies in a cache or a dependency"))
        }
    }
}
