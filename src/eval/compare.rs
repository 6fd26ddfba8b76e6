//! `jig eval compare` and `jig eval merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use jig_eval::{Comparison, Finding, Report};
use serde_json::json;

use super::arguments::amount;
use super::exchange::write;
use super::show;
use crate::failure::{Failure, NO};
use crate::terminal::{BOLD, GREEN, PLAIN, RED, Terminal, YELLOW, paint};

#[derive(Debug, Args)]
pub(super) struct CompareArguments {
    /// The earlier report
    a: PathBuf,
    /// The report to compare with it
    b: PathBuf,
    /// Also write a page with plots and diffs
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write B's runs and the comparison as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// What the score loses for each dollar that a task costs on average [default: B's own]
    #[arg(long, value_name = "W", value_parser = amount)]
    cost_weight: Option<f64>,
    /// Exit with 1 if B is worse than noise explains, or if no task is scored in both
    #[arg(long)]
    fail_if_worse: bool,
}

#[derive(Debug, Args)]
pub(super) struct MergeArguments {
    /// The reports of one suite's shards
    #[arg(required = true)]
    reports: Vec<PathBuf>,
    /// The joined report, which must not exist yet
    #[arg(long, short, aliases = ["output", "report"], value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn compare(
    arguments: &CompareArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let (a, mut b) = (Report::load(&arguments.a)?, Report::load(&arguments.b)?);
    b.cost_weight = arguments.cost_weight.unwrap_or(b.cost_weight);
    let comparison = Comparison::new(&a, &b);
    arguments.html.iter().try_for_each(|path| write(path, &b.html(Some(&a))))?;
    arguments.junit.iter().try_for_each(|path| write(path, &b.junit(Some(&a))))?;
    if terminal.is_json() {
        terminal.print_json(&json!(comparison));
    } else {
        for (at, line) in comparison.to_string().split_inclusive('\n').enumerate() {
            let styles = [("warning:", YELLOW), ("  + ", GREEN), ("  - ", RED)];
            let style = styles.into_iter().find(|(start, _)| line.starts_with(start));
            terminal
                .print(&paint(if at == 0 { BOLD } else { style.map_or(PLAIN, |it| it.1) }, line));
        }
    }
    // A run that the endpoint blocked throughout must not pass as no worse.
    let has_failed = arguments.fail_if_worse
        && matches!(comparison.finding, Finding::Worse | Finding::Incomparable);
    Ok(if has_failed { NO.into() } else { ExitCode::SUCCESS })
}

pub(super) fn merge(arguments: &MergeArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let parts = arguments.reports.iter().map(Report::load).collect::<Result<Vec<_>, _>>()?;
    let report = Report::merge(parts)?;
    report.save(&arguments.out)?;
    if !report.complete {
        let (run, all) = (report.tasks_run(), report.labels.suite_tasks);
        terminal.warn(&format!("the report is incomplete: it has runs of {run} of {all} tasks"));
    }
    show::report(&arguments.out, &report.summary(), report.cost_weight, terminal)?;
    Ok(ExitCode::SUCCESS)
}
