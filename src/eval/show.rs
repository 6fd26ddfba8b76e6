//! Prints a suite's progress and its results.

use std::io::{Read, Write};
use std::path::Path;

use anstyle::Style;
use jig_eval::{Progress, Suite, Summary, Verdict};
use jig_llm::Usage;
use serde_json::json;

use crate::failure::Failure;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, paint};

pub(super) fn progress(progress: &Progress<'_>, terminal: &Terminal) {
    let Progress { ended, summary, planned, spent, .. } = progress;
    let totals = format!("{} of {} solved, {}", summary.solved, summary.scored(), spending(spent));
    if let Some(run) = ended {
        let rep = if run.rep > 1 { format!(" #{}", run.rep) } else { String::new() };
        let why = match run.verdict {
            Verdict::Solved if run.exact == Some(true) => ", exactly".to_owned(),
            Verdict::Solved => String::new(),
            _ => format!(": {}", run.reason.lines().next().unwrap_or_default()),
        };
        // With no bar to hold them, the totals go on each line.
        let tail = if terminal.is_live() { String::new() } else { format!(" ({totals})") };
        let (done, name, verdict) = (summary.total, one_line(&run.name), run.verdict);
        terminal
            .say(style(verdict), &format!("[{done}/{planned}] {name}{rep} {verdict}{why}{tail}"));
    }
    terminal.bar(&totals, summary.total as u64, *planned as u64);
}

pub(super) fn save(suite: &Suite, path: &Path, terminal: &Terminal) -> Result<(), Failure> {
    suite.save(path)?;
    suite.warnings.iter().for_each(|warning| terminal.warn(warning));
    if terminal.is_json() {
        let tasks = suite.tasks.iter().map(|task| json!({"name": task.name, "tags": task.tags}));
        let (path, tasks) = (path.to_string_lossy(), tasks.collect::<Vec<_>>());
        terminal.print_json(&json!({"suite": path, "tasks": tasks, "warnings": suite.warnings}));
    } else {
        terminal
            .print(&paint(PLAIN, &format!("{} tasks: {}\n", suite.tasks.len(), path.display())));
    }
    Ok(())
}

pub(super) fn report(
    path: &Path,
    totals: &Summary,
    cost_weight: f64,
    terminal: &Terminal,
) -> Result<(), Failure> {
    if terminal.is_json() {
        return print_report(path, terminal)
            .map_err(|it| Failure::usage(format!("{}: {it}", path.display())));
    }
    terminal.print(&summary(totals, cost_weight));
    terminal.print(&paint(DIM, &format!("report: {}\n", path.display())));
    Ok(())
}

/// Copies the report, which can be too large to hold, with its own path as one more field.
fn print_report(path: &Path, terminal: &Terminal) -> std::io::Result<()> {
    let mut file = std::fs::File::open(path)?;
    file.read_exact(&mut [0])?;
    let own = json!(std::path::absolute(path)?.to_string_lossy());
    terminal.print_with(|out| {
        write!(out, "{{\"report\":{own},")?;
        std::io::copy(&mut file, out).map(drop)
    });
    Ok(())
}

fn summary(summary: &Summary, cost_weight: f64) -> String {
    let (solved, scored, metrics) = (summary.solved, summary.scored(), &summary.metrics);
    let mut headline = match summary.score(0.0) {
        Some(rate) => format!("solved {solved} of {scored} ({:.1}%)", rate * 100.0),
        None => "nothing was scored".to_owned(),
    };
    if summary.exact > 0 {
        headline += &format!(", {} exactly as the true fix does", summary.exact);
    }
    if cost_weight > 0.0 && scored > 0 {
        let score = summary.score(cost_weight).map(|score| format!("{score:.3}"));
        headline += &format!("; score {}", score.as_deref().unwrap_or("unknown, as is the cost"));
    }
    let mut text = paint(BOLD, &headline) + "\n";
    let apart = [
        (summary.blocked, "blocked by the endpoint or the environment"),
        (summary.already_passing, "already passing before any edit"),
        (summary.no_oracle, "with no oracle"),
    ];
    for (count, why) in apart.into_iter().filter(|(count, _)| *count > 0) {
        text += &paint(YELLOW, &format!("not scored: {count} {why}\n"));
    }
    let (calls, rounds) = (metrics.model_calls, metrics.rounds);
    let (spent, seconds) = (spending(&metrics.usage), metrics.seconds);
    text +=
        &paint(PLAIN, &format!("{spent}, {calls} model calls, {rounds} rounds, {seconds:.1} s\n"));
    let refused = metrics.refused_edits.iter().map(|(cause, count)| format!("{count} {cause}"));
    let refused = refused.collect::<Vec<_>>().join(", ");
    if !refused.is_empty() {
        text += &paint(PLAIN, &format!("refused edits: {refused}\n"));
    }
    text
}

fn spending(usage: &Usage) -> String {
    let cached =
        if usage.cached > 0 { format!(" ({} cached)", usage.cached) } else { String::new() };
    let cost = usage.cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
    let bound = if usage.is_partial { "at least " } else { "" };
    format!("{bound}{} tokens{cached}{cost}", usage.total())
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Solved => GREEN,
        Verdict::Failed => RED,
        Verdict::NoOracle => DIM,
        _ => YELLOW,
    }
}

fn one_line(text: &str) -> String {
    text.replace('\n', "\\n")
}
