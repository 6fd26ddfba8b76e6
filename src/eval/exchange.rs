//! `jig eval import` and `jig eval export`.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use jig_eval::swebench::{self, Harness};
use jig_eval::{Report, Suite};
use serde_json::json;

use super::show;
use crate::failure::Failure;
use crate::terminal::{PLAIN, Terminal, paint};

#[derive(Debug, Args)]
pub(super) struct ImportArguments {
    /// Instances of SWE-bench or SWE-bench Pro, one a line or in a JSON array
    instances: PathBuf,
    /// The folder that has a clone of each repository, at OWNER/NAME
    #[arg(long, value_name = "DIR", default_value = "repos")]
    clones: PathBuf,
    /// A command that runs the tests here, to judge without the benchmark's harness; may be repeated
    #[arg(long = "check", value_name = "CMD")]
    checks: Vec<String>,
    /// The suite's file, which must not exist yet
    #[arg(long, short, alias = "output", value_name = "FILE")]
    out: PathBuf,
}

#[derive(Debug, Args)]
pub(super) struct ExportArguments {
    /// What to write
    format: Format,
    /// A report, or for atif a trace
    file: PathBuf,
    /// Where to write it [default: standard output]
    #[arg(long, short, alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,
    /// The repetition whose patches are the predictions
    #[arg(long, value_name = "N", default_value_t = 1)]
    rep: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A page with plots and diffs
    Html,
    /// JUnit XML
    Junit,
    /// Predictions for SWE-bench: one a line, or an array if FILE ends in .json
    Swebench,
    /// Predictions for SWE-bench Pro
    SwebenchPro,
    /// A trace as a trajectory, for Harbor
    Atif,
}

pub(super) fn import(
    arguments: &ImportArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let import = swebench::Import::new(&arguments.clones).checks(&arguments.checks);
    let suite = import.load(&arguments.instances)?;
    show::save(&suite, &arguments.out, terminal)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn export(
    arguments: &ExportArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let ExportArguments { format, file, out, rep } = arguments;
    let predictions = |harness| {
        let report = Report::load(file)?;
        let rows = swebench::predictions(&report, *rep, harness);
        let left_out = report.tasks_run().saturating_sub(rows.len());
        if left_out > 0 {
            terminal.warn(&format!(
                "{left_out} tasks are left out: repetition {rep} is blocked or missing"
            ));
        }
        Ok::<_, Failure>(rows)
    };
    // The swebench package goes by the file's name.
    let is_array = out.as_ref().is_some_and(|it| it.extension().is_some_and(|it| it == "json"));
    let text = match format {
        Format::Html => Report::load(file)?.html(None),
        Format::Junit => Report::load(file)?.junit(None),
        Format::Atif => format!("{:#}\n", jig_eval::atif(file)?),
        Format::SwebenchPro => format!("{:#}\n", json!(predictions(Harness::SweBenchPro)?)),
        Format::Swebench if is_array => format!("{:#}\n", json!(predictions(Harness::SweBench)?)),
        Format::Swebench => {
            predictions(Harness::SweBench)?.iter().map(|it| format!("{it}\n")).collect()
        }
    };
    match (out, terminal.is_json()) {
        (Some(path), is_json) => {
            write(path, &text)?;
            match is_json {
                true => terminal.print_json(&json!({"file": path.to_string_lossy()})),
                false => terminal.print(&paint(PLAIN, &format!("wrote {}\n", path.display()))),
            }
        }
        (None, true) => terminal.print_json(&json!({"text": text})),
        // Each format has escaped the control characters in its own way.
        (None, false) => terminal.print_exact(text.as_bytes()),
    }
    Ok(ExitCode::SUCCESS)
}

/// Replaces an earlier export, but never a suite, a report or a trace.
pub(super) fn write(path: &Path, text: &str) -> Result<(), Failure> {
    let failure =
        |why: &dyn std::fmt::Display| Failure::usage(format!("{}: {why}", path.display()));
    if path.is_file() {
        let is_precious = Report::load(path).is_ok()
            || Suite::load(path).is_ok_and(|suite| !suite.tasks.is_empty())
            || jig_orchestrate::Recording::load(path).is_ok();
        let mut start = Vec::new();
        std::fs::File::open(path)
            .and_then(|it| it.take(40).read_to_end(&mut start))
            .map_err(|it| failure(&it))?;
        // The mark also covers journals, and the formats of later versions.
        if is_precious || String::from_utf8_lossy(&start).contains("\"jig-eval-") {
            return Err(failure(&"it holds tasks or results, and is never overwritten"));
        }
    }
    std::fs::write(path, text).map_err(|error| failure(&error))
}
