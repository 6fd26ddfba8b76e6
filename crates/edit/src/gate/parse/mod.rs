mod grammar;
mod lexical;

use std::collections::BTreeSet;

use jig_syntax::internal::{LanguageExt, TreeExt};
use jig_syntax::{SyntaxError, SyntaxErrorKind};

use super::mapping::Side;
use super::{Gate, Objection, ObjectionKind, Subject};
use crate::view::quote;

const CONTEXT_LINES: usize = 2;
/// How many of the lines that the edit wrote a refusal shows.
const MOST_WRITTEN_LINES: usize = 12;

/// Objects to an edit that adds a syntax error.
///
/// Errors that the file already had do not count, and nor do those where the grammar is known to
/// refuse valid code. Text in an unknown language passes.
#[derive(Debug, Clone, Copy, Default)]
pub struct ParseGate;

impl Gate for ParseGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let blocks = subject.blocks();
        let (Some(language), Some(first), Some(last)) =
            (subject.language(), blocks.first(), blocks.last())
        else {
            return Ok(());
        };
        let errors = match subject.new_tree() {
            Some(tree) => tree.errors_around(first.new_bytes.start..last.new_bytes.end),
            // An unpaired bracket may be the very reason why the parser ran away.
            None => language.scan(subject.edit().new_text()),
        };
        let (lexical, grammatical): (Vec<_>, Vec<_>) =
            errors.into_iter().partition(|error| error.kind < SyntaxErrorKind::Grammar);
        let mut introduced = lexical::introduced(subject, language, &lexical);
        // Mending one of several unpaired brackets leaves the parser lost in a new way.
        let is_mending = || {
            !lexical.is_empty() && language.scan(subject.edit().old_text()).len() > lexical.len()
        };
        if introduced.is_empty() && !is_mending() {
            introduced = grammar::introduced(subject, &grammatical);
        }
        let is_kept = |error: &SyntaxError| Side::New.trace(blocks, error.bytes.start).is_ok();
        let likeliest = introduced.into_iter().min_by_key(|error| (error.kind, is_kept(error)));
        likeliest.map_or(Ok(()), |error| Err(objection(subject, error)))
    }

    fn parses(&self, subject: &Subject<'_>) -> bool {
        subject.new_tree().is_some()
    }
}

fn objection(subject: &Subject<'_>, error: &SyntaxError) -> Objection {
    // A parser often blames the start of a construct, so show the nearest new lines as well.
    let blocks = subject.blocks();
    let within = Side::New.touching(blocks, &error.bytes).first();
    let nearest = within
        .or_else(|| blocks.iter().min_by_key(|it| error.line.abs_diff(it.new_lines.start + 1)));
    let written = nearest.map_or(0..0, |block| block.new_lines.start + 1..block.new_lines.end + 1);
    let line = if within.is_some() { error.line.max(written.start) } else { error.line };
    let around = |first: usize, last: usize| {
        first.saturating_sub(CONTEXT_LINES).max(1)..=last + CONTEXT_LINES
    };
    let mut shown: BTreeSet<usize> = around(line, line).collect();
    if written.len() <= MOST_WRITTEN_LINES || !written.contains(&line) {
        shown.extend(around(
            written.start,
            written.end.min(written.start + MOST_WRITTEN_LINES).saturating_sub(1),
        ));
    }
    let message = format!(
        "this edit would break the syntax at line {line} ({}). Correct the new text and send it \
         again. The file would have read:\n{}",
        error.message,
        quote(subject.edit().new_text(), shown)
    );
    Objection::new(message).with_kind(ObjectionKind::Syntax).with_line(line)
}
