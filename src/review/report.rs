//! Shows a review. Every line of foreign text has a gutter, so that a CI log takes none for a command.

use anstyle::Style;
use jig_review::{Finding, Outcome, Severity, State};
use serde_json::{Value, json};

use crate::terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, paint};

const MOST_EXCERPT_LINES: usize = 12;
const MOST_LINE_CHARACTERS: usize = 200;

pub(super) fn for_scripts(outcome: &Outcome) -> Value {
    let mut document = json!(outcome);
    document["conclusion"] = json!(outcome.projection.as_ref().map(|it| it.conclusion));
    if let Some(message) = &outcome.failure {
        document["error"] = json!({"message": message});
    }
    document
}

pub(super) fn for_people(outcome: &Outcome) -> String {
    let mut out: String = outcome.findings.iter().map(finding).collect();
    for Finding { state, id, title, .. } in &outcome.closed {
        out += &paint(DIM, &format!("{state}: {title} [{id}]\n"));
    }
    for file in &outcome.unreviewed {
        out +=
            &paint(DIM, &format!("not reviewed: {} ({})\n", file.path.escape_debug(), file.reason));
    }
    if !outcome.dropped.is_empty() {
        out += &paint(
            DIM,
            &format!("dropped by validation: {}; --json says why\n", outcome.dropped.len()),
        );
    }
    out += &match &outcome.projection {
        Some(projection) => paint(BOLD, &format!("{}.\n", projection.title)),
        None => guttered(PLAIN, "jig: ", &outcome.message),
    };
    out
}

fn finding(finding: &Finding) -> String {
    let Finding { severity, title, path, line, id, state, category, .. } = finding;
    let colour = match severity {
        Severity::Critical | Severity::High => RED,
        Severity::Medium => YELLOW,
        Severity::Low | Severity::Info => CYAN,
    };
    let doubt = if *state == State::Open { String::new() } else { format!(", {state}") };
    let mut out =
        paint(colour.bold(), &severity.to_string()) + &paint(BOLD, &format!(": {title}\n"));
    out += &paint(PLAIN, &format!("  --> {path}:{line} "));
    out += &paint(DIM, &format!("[{id}, {category}{doubt}]\n"));
    for (text, number) in finding.code.lines().zip(*line..).take(MOST_EXCERPT_LINES) {
        let text: String = text.chars().take(MOST_LINE_CHARACTERS).collect();
        out += &(paint(DIM, &format!("{number:>5} | ")) + &paint(PLAIN, &format!("{text}\n")));
    }
    out += &guttered(GREEN, "      + ", finding.suggestion.as_deref().unwrap_or_default());
    out + &guttered(PLAIN, "      = ", &finding.description) + "\n"
}

fn guttered(style: Style, gutter: &str, text: &str) -> String {
    text.lines().map(|line| paint(style, &format!("{gutter}{line}\n"))).collect()
}
