//! `find_context`.

use std::collections::BTreeMap;

use jig_context::{Assembler, Fit, Hit, Item, O200k, Tokenizer};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Workbench, lock};
use crate::{Call, Error};

const USUAL_TOKENS: usize = 4_000;
/// These two keep a result within what a registry passes on uncut.
const MOST_TOKENS: usize = 10_000;
const MOST_BYTES: usize = 50_000;
const MOST_TASK_BYTES: usize = 1 << 20;
/// More than fit the largest budget.
const MOST_HITS: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What is to be done or found. Include any names, error messages or tracebacks.
    #[serde(alias = "query", alias = "goal", alias = "question")]
    task: String,
    /// The most tokens to return: 4000 unless given, and never over 10000.
    #[serde(alias = "max_tokens", alias = "tokens")]
    #[schemars(range(min = 1))]
    budget: Option<usize>,
}

pub(super) fn find(bench: &Workbench, arguments: Arguments, _: &Call) -> Result<String, Error> {
    let Arguments { task, budget } = arguments;
    if task.trim().is_empty() || task.len() > MOST_TASK_BYTES {
        let message = "give the task in words, and in at most 1 MiB";
        return Err(Error::malformed(message).because("arguments"));
    }
    let mut hits = bench.with_index(|index| index.rank(&task).hits);
    hits.retain(|hit| bench.access.is_open(&hit.path));
    hits.truncate(MOST_HITS);
    let Some(best) = hits.first() else {
        return Ok("No code matches those words. Try others, or list_files".into());
    };

    let (view, budget) = (bench.view, budget.unwrap_or(USUAL_TOKENS).min(MOST_TOKENS));
    let size = move |text: &str| {
        let text = view.restyled(text);
        O200k.count(&text).max(text.len().div_ceil(MOST_BYTES / MOST_TOKENS))
    };
    let mut files = BTreeMap::new();
    let items = hits.iter().filter_map(|Hit { path, lines, focus, .. }| {
        let read = || bench.open(path).ok().map(|text| (Item::file(path, &text), text));
        let (file, _) = files.entry(path).or_insert_with(read).as_ref()?;
        let item = file.clone().lines(lines.clone()).fit(Fit::Windowable);
        Some(focus.iter().copied().fold(item, Item::focus))
    });
    let assembly = Assembler::new(budget).tokenizer(size).numbered(true).assemble(items)?;
    if assembly.spans.is_empty() {
        let message = format!("nothing fits in {budget} tokens. Raise it, or read {}", best.path);
        return Err(Error::new(message).because("range"));
    }
    for span in &assembly.spans {
        if let Some(Some((_, text))) = files.get(&span.path) {
            lock(&bench.seen).show(&span.path, text, span.start_line..=span.end_line);
        }
    }
    Ok(view.restyled(&assembly.text))
}
