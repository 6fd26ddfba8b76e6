//! The code for a task, and why each part of it is there.

use jig_context::{Hit, Index, O200k, Packed, Packer, Reason, SkipReason, Span, Tokenizer};
use serde_json::json;

use super::{Answer, ContextArguments};
use crate::terminal::{PLAIN, Terminal, paint};

const FILES_EXPLAINED: usize = 10;

pub(super) fn pack(
    index: &Index,
    task: &str,
    arguments: &ContextArguments,
    terminal: &Terminal,
) -> Answer {
    let mut packer = Packer::new(arguments.budget).numbered(arguments.numbered);
    if !terminal.is_json() {
        // Control characters are printed as escapes, which take more tokens.
        packer = packer.tokenizer(|text: &str| O200k.count(&paint(PLAIN, text)));
    }
    let packed = packer.pack(index, task);
    let skipped = index.skipped().iter().filter(|skipped| skipped.reason.is_notable());
    let mut json = json!({
        "tokens": packed.tokens,
        "ranking": packed.ranking.iter().map(|file| &file.path).collect::<Vec<_>>(),
        "items": packed.spans,
        "text": packed.text,
        "accounting": packed.accounting,
        "skipped": skipped.collect::<Vec<_>>(),
    });
    if !arguments.explain {
        return Answer { json, text: packed.text };
    }
    for (at, span) in packed.spans.iter().enumerate() {
        json["items"][at]["why"] = json!(purpose(&packed, span));
        json["items"][at]["hits"] = json!(hits_in(&packed, span).collect::<Vec<_>>());
    }
    json["files"] = json!(packed.ranking.iter().take(FILES_EXPLAINED).collect::<Vec<_>>());
    Answer { json, text: explanation(index, &packed) }
}

fn hits_in<'a>(packed: &'a Packed, span: &'a Span) -> impl Iterator<Item = &'a Hit> {
    let overlaps =
        |hit: &&Hit| *hit.lines.start() <= span.end_line && span.start_line <= *hit.lines.end();
    packed.hits.iter().filter(|hit| hit.path == span.path).filter(overlaps)
}

fn purpose(packed: &Packed, span: &Span) -> &'static str {
    if hits_in(packed, span).next().is_some() {
        "matches the task"
    } else if span.path.ends_with("AGENTS.md") || packed.hits.iter().all(|it| it.path != span.path)
    {
        "instructions for agents"
    } else {
        "starts a definition around a match"
    }
}

fn explanation(index: &Index, packed: &Packed) -> String {
    let listed = |reasons: &[Reason]| {
        let shown = reasons.iter().filter(|reason| reason.score.abs() >= 0.005);
        shown.map(|it| format!("{} {:+.2}", it.why, it.score)).collect::<Vec<_>>().join(", ")
    };
    let mut lines = vec!["Files".to_owned()];
    for file in packed.ranking.iter().take(FILES_EXPLAINED).filter(|file| file.score > 0.0) {
        lines.push(format!("  {:.2} {}: {}", file.score, file.path, listed(&file.reasons)));
    }
    lines.push("\nItems".to_owned());
    for span in &packed.spans {
        let Span { path, start_line, end_line, .. } = span;
        lines.push(format!("  {path}:{start_line}-{end_line}: {}", purpose(packed, span)));
        for hit in hits_in(packed, span) {
            let name =
                hit.definition.clone().unwrap_or_else(|| format!("line {}", hit.lines.start()));
            lines.push(format!("    {:.2} {name}: {}", hit.score, listed(&hit.reasons)));
        }
    }
    let total = packed.accounting.total;
    lines.push(format!(
        "\nTokens: {} of {}; {} included, {} windowed, {} dropped, {} deduplicated",
        packed.tokens,
        packed.accounting.budget,
        total.included,
        total.windowed,
        total.dropped,
        total.deduplicated
    ));
    let mut reasons: Vec<SkipReason> = index.skipped().iter().map(|it| it.reason).collect();
    reasons.sort_unstable();
    lines.push(format!("Files searched: {}", index.paths().len()));
    let alike = reasons.chunk_by(SkipReason::eq);
    lines.extend(alike.map(|alike| format!("Files skipped: {} ({})", alike.len(), alike[0])));
    lines.join("\n") + "\n"
}
