//! A run's outcome, for people and for scripts.

use jig_llm::Usage;
use jig_orchestrate::internal::Record;
use jig_orchestrate::{Outcome, Status};
use jig_verify::Assessment;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, paint};

const MOST_TESTS_NAMED: usize = 5;

pub(super) fn for_scripts(
    outcome: &Outcome,
    record: &Record,
    applied: bool,
    failure: Option<&Failure>,
) -> Value {
    let assessment = outcome.assessment.as_ref();
    let mut document = json!({
        "status": outcome.status,
        "reason": outcome.reason,
        "summary": outcome.conclusion.summary,
        "patch": outcome.patch.to_string(),
        "applied": applied,
        "evidence": assessment.map(|it| &it.evidence),
        "tests_changed": assessment.map_or(&[][..], |it| &it.tests_changed),
        "gates": assessment.map_or(&[][..], |it| &it.hits),
        "warnings": warnings(outcome),
        "usage": outcome.usage,
        "context": outcome.context,
        "seconds": outcome.duration.as_millis() as f64 / 1000.0,
        "trace": record.trace_file().to_string_lossy(),
    });
    if let Some(failure) = failure {
        document["error"] = json!(failure);
    }
    document
}

pub(super) fn warnings(outcome: &Outcome) -> Vec<String> {
    let cautions = outcome.assessment.iter().flat_map(cautions);
    cautions.chain(outcome.conclusion.warnings.iter().cloned()).collect()
}

/// What to know before trusting an assessment.
pub(crate) fn cautions(assessment: &Assessment) -> Vec<String> {
    let about_tests = Some(&assessment.tests_changed).filter(|it| !it.is_empty()).map(|paths| {
        format!(
            "THE PATCH CHANGES THE TESTS THAT JUDGE IT. Read these with care: {}",
            paths.join(", ")
        )
    });
    about_tests.into_iter().chain(assessment.blocked.iter().cloned()).collect()
}

/// A status and its evidence, as painted lines.
pub(crate) fn verdict(status: Status, reason: &str, of: Option<&Assessment>) -> Vec<String> {
    let colour = match status {
        Status::Verified | Status::Answered => GREEN,
        Status::Unverified | Status::Stopped => YELLOW,
        Status::Failed => RED,
    };
    let line = format!("{}: {}", paint(colour.bold(), &status.to_string()), paint(PLAIN, reason));
    [line].into_iter().chain(of.into_iter().flat_map(evidence)).collect()
}

pub(super) fn for_people(outcome: &Outcome, record: &Record) -> String {
    let mut paragraphs = vec![diff(&format!("{:#}", outcome.patch))];
    paragraphs.push(paint(PLAIN, outcome.conclusion.summary.trim()));

    let mut lines = verdict(outcome.status, &outcome.reason, outcome.assessment.as_ref());
    let seconds = outcome.duration.as_secs_f64();
    lines.push(paint(DIM, &format!("{}, {seconds:.1} s", tokens(outcome.usage))));
    lines.push(paint(DIM, &format!("trace: {}", record.trace_file().display())));
    paragraphs.push(lines.join("\n"));

    paragraphs.iter().filter(|it| !it.is_empty()).map(|it| format!("\n{it}\n")).collect()
}

pub(crate) fn diff(patch: &str) -> String {
    let mut in_hunk = false;
    let lines = patch.lines().map(|line| {
        in_hunk = line.starts_with("@@") || in_hunk && !line.starts_with("diff ");
        let style = match line.chars().next() {
            _ if !in_hunk => BOLD,
            Some('@') => CYAN,
            Some('+') => GREEN,
            Some('-') => RED,
            _ => PLAIN,
        };
        paint(style, line)
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn evidence(assessment: &Assessment) -> Vec<String> {
    let evidence = &assessment.evidence;
    let hits: Vec<String> = assessment.hits.iter().map(ToString::to_string).collect();
    let mut unknown = evidence.unknown.clone();
    unknown.retain(|test| !evidence.flaky.contains(test));
    let groups = [
        ("fixed", GREEN, &evidence.fixed),
        ("model-written", CYAN, &evidence.model_written),
        ("broke", RED, &evidence.broke),
        ("still failing", YELLOW, &evidence.still_failing),
        ("flaky", YELLOW, &evidence.flaky),
        ("unknown", YELLOW, &unknown),
        ("gate", RED, &hits),
    ];
    let mut rows = Vec::new();
    for (label, colour, names) in groups {
        let row = |text: &str| {
            format!("  {} {}", paint(colour, &format!("{label:<13}")), paint(PLAIN, text))
        };
        rows.extend(names.iter().take(MOST_TESTS_NAMED).map(|name| row(name)));
        if names.len() > MOST_TESTS_NAMED {
            rows.push(row(&format!("and {} more", names.len() - MOST_TESTS_NAMED)));
        }
    }
    if evidence.unchanged > 0 {
        rows.push(format!("  {:<13} {}", "still passing", evidence.unchanged));
    }
    rows
}

pub(crate) fn tokens(usage: Usage) -> String {
    let cost = usage.cost.map(|dollars| format!(", ${dollars:.4}")).unwrap_or_default();
    let bound = match (usage.is_partial, usage.is_estimate) {
        (true, _) => "at least ",
        (_, true) => "about ",
        _ => "",
    };
    format!(
        "{bound}{} tokens in ({} cached), {} out{cost}",
        usage.input, usage.cached, usage.output
    )
}
