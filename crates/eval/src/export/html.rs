//! One page that needs no script and fetches nothing.

use std::fmt::{self, Write};

use jig_sandbox::excerpt;

use super::{Escaped, plot};
use crate::compare::{by_task, percent, some_of};
use crate::{Comparison, Report, TaskRun, Verdict};

const MOST_DIFF_BYTES: usize = 100_000;

impl Report {
    /// A self-contained page with plots and each run's diff, and the comparison with `baseline`.
    pub fn html(&self, baseline: Option<&Report>) -> String {
        let comparison = baseline.map(|it| Comparison::new(it, self));
        let page = fmt::from_fn(|f| match baseline {
            Some(baseline) => write(f, [("A", baseline), ("B", self)], comparison.as_ref()),
            None => write(f, [("A", self)], None),
        });
        page.to_string()
    }
}

fn write<const N: usize>(
    f: &mut impl Write,
    reports: [(&str, &Report); N],
    comparison: Option<&Comparison>,
) -> fmt::Result {
    let suite = Escaped(reports.last().map_or("", |(_, report)| &report.labels.suite));
    write!(
        f,
        r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="generator" content="jig-eval-page">
<title>{suite}: evaluation</title><style>{}</style>
<main>"#,
        include_str!("page.css")
    )?;
    match comparison {
        None => writeln!(f, "<h1>{suite}</h1>")?,
        Some(comparison) => {
            let [finding, figures] = comparison.headline();
            writeln!(
                f,
                r#"<p class="note">{suite}</p><h1>{finding}</h1><p>{}</p>"#,
                Escaped(&figures)
            )?;
            for warning in &comparison.warnings {
                writeln!(f, r#"<p class="warning">Warning: {}</p>"#, Escaped(warning))?;
            }
        }
    }
    totals(f, &reports)?;
    write!(f, r#"<div class="columns"><section><h2>Solved against cost</h2>"#)?;
    plot::write(f, &reports)?;
    write!(
        f,
        r#"<p class="note">Bars are 95% intervals. Small dots are repetitions.</p></section>"#
    )?;
    if let Some(comparison) = comparison {
        write!(f, r#"<section class="numbers"><h2>For one run</h2>"#)?;
        table(
            f,
            ["Metric", "A", "B", "Change", "95% interval"],
            comparison.metrics.iter().map(|it| it.cells()),
        )?;
        write!(f, "</section>")?;
    }
    writeln!(f, "</div>")?;
    if let Some(comparison) = comparison.filter(|it| !it.labels.is_empty()) {
        write!(f, "<h2>What differs</h2>")?;
        table(
            f,
            ["Label", "A", "B"],
            comparison.labels.iter().map(|it| it.cells().map(String::from)),
        )?;
    }
    let (sides, tasks) = (reports.map(|it| it.0), by_task(reports.map(|it| it.1)));
    grid(f, sides, &tasks, comparison)?;
    diffs(f, sides, &tasks)?;
    writeln!(f, "</main></html>")
}

fn table<const N: usize>(
    f: &mut impl Write,
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    write!(f, "<table><tr>")?;
    head.iter().try_for_each(|title| write!(f, "<th>{title}</th>"))?;
    for row in rows {
        write!(f, "</tr>\n<tr>")?;
        row.iter().try_for_each(|cell| write!(f, "<td>{}</td>", Escaped(cell)))?;
    }
    writeln!(f, "</tr></table>")
}

fn totals(f: &mut impl Write, reports: &[(&str, &Report)]) -> fmt::Result {
    let rows = reports.iter().map(|(side, report)| {
        let (labels, summary) = (&report.labels, report.summary());
        let share = summary.score(0.0).map(|it| format!(" ({})", percent(it))).unwrap_or_default();
        let cut_short = if report.complete { "" } else { ", incomplete" };
        [
            format!("{side}: {}{cut_short}", labels.agent),
            labels.models.join(", "),
            labels.commit.iter().flat_map(|it| it.chars().take(10)).collect(),
            format!("{} of {}{share}", summary.solved, summary.scored()),
            summary.exact.to_string(),
            (summary.total - summary.scored()).to_string(),
        ]
    });
    write!(f, "<h2>Totals</h2>")?;
    table(f, ["Agent", "Models", "Commit", "Solved", "Exact", "Not scored"], rows)
}

fn grid<const N: usize>(
    f: &mut impl Write,
    sides: [&str; N],
    tasks: &[[Vec<&TaskRun>; N]],
    comparison: Option<&Comparison>,
) -> fmt::Result {
    write!(
        f,
        r#"<h2>Tasks by runs</h2><p class="note">✓ solved, ✗ failed, – not scored. Each leads to its diff.</p>"#
    )?;
    write!(f, "<table><tr><th>Task</th>")?;
    sides.iter().try_for_each(|side| write!(f, "<th>{side}</th>"))?;
    writeln!(f, "{}</tr>", comparison.map_or("", |_| "<th>What flipped</th>"))?;
    for (number, task) in tasks.iter().enumerate() {
        write!(f, "<tr><td>{}</td>", Escaped(name(task)))?;
        for (side, runs) in sides.iter().zip(task) {
            write!(f, "<td>")?;
            for run in runs {
                let ((class, mark), reason) = (look(run.verdict), Escaped(&run.reason));
                let link = format!("#{side}-{number}-{}", run.rep);
                write!(
                    f,
                    r#"<a class="cell {class}" href="{link}" title="{}: {reason}">{mark}</a>"#,
                    run.verdict
                )?;
            }
            write!(f, "</td>")?;
        }
        match comparison.map(|it| it.moved.iter().find(|moved| moved.name == name(task))) {
            None => {}
            Some(None) => write!(f, "<td></td>")?,
            Some(Some(moved)) => {
                let (class, arrow) =
                    if moved.improved { ("solved", '▲') } else { ("failed", '▼') };
                let what = if moved.flipped.is_empty() {
                    moved.reason.clone()
                } else {
                    some_of(&moved.flipped)
                };
                write!(
                    f,
                    r#"<td class="note"><span class="{class}">{arrow}</span> {}</td>"#,
                    Escaped(&what)
                )?;
            }
        }
        writeln!(f, "</tr>")?;
    }
    writeln!(f, "</table>")
}

fn diffs<const N: usize>(
    f: &mut impl Write,
    sides: [&str; N],
    tasks: &[[Vec<&TaskRun>; N]],
) -> fmt::Result {
    writeln!(f, "<h2>Diffs</h2>")?;
    for (number, task) in tasks.iter().enumerate() {
        writeln!(f, "<details><summary>{}</summary>", Escaped(name(task)))?;
        for (side, run) in
            sides.iter().zip(task).flat_map(|(side, runs)| runs.iter().map(move |it| (side, it)))
        {
            let (rep, class, verdict) = (run.rep, look(run.verdict).0, run.verdict);
            write!(
                f,
                r#"<h3 id="{side}-{number}-{rep}">{side}, run {rep}: <span class="{class}">{verdict}</span></h3>"#
            )?;
            write!(f, r#"<p class="note">{}</p>"#, Escaped(&run.reason))?;
            if !run.tests_changed.is_empty() {
                let tests = some_of(&run.tests_changed);
                write!(f, r#"<p class="warning">It changed tests: {}</p>"#, Escaped(&tests))?;
            }
            if !run.patch.is_empty() {
                write!(f, "<pre>")?;
                for line in excerpt(&run.patch, MOST_DIFF_BYTES).lines() {
                    match line.as_bytes().first() {
                        Some(b'+') => writeln!(f, "<ins>{}</ins>", Escaped(line))?,
                        Some(b'-') => writeln!(f, "<del>{}</del>", Escaped(line))?,
                        _ => writeln!(f, "{}", Escaped(line))?,
                    }
                }
                write!(f, "</pre>")?;
            }
        }
        writeln!(f, "</details>")?;
    }
    Ok(())
}

fn name<'a>(task: &[Vec<&'a TaskRun>]) -> &'a str {
    task.iter().flatten().next().map_or("", |run| &run.name)
}

fn look(verdict: Verdict) -> (&'static str, char) {
    match verdict {
        Verdict::Solved => ("solved", '✓'),
        Verdict::Failed => ("failed", '✗'),
        _ => ("apart", '–'),
    }
}
