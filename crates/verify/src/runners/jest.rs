//! jest and vitest, read from the JSON report that a preloaded probe asks them for.
//!
//! A test's id is its file and its titles: `fees.test.js::fees > rounds down`.

use std::path::Path;
use std::{fs, io};

use jig_sandbox::{Command, Scratch};
use serde::Deserialize;

use super::{explained, in_order, read_report, steady};
use crate::{Test, TestOutcome};

const PROBE: &str = "jig_probe.cjs";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    message: Option<String>,
    assertion_results: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

/// Has every Node process that `command` starts load the probe, which is written to `folder`.
pub(crate) fn attach(command: Command, folder: &Path, scratch: &Scratch) -> io::Result<Command> {
    let probe = folder.join(PROBE);
    fs::write(&probe, include_str!("probe/jig_probe.cjs"))?;
    let quoted = probe.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    let mut options = command.variable("NODE_OPTIONS", scratch).unwrap_or_default();
    options.push(format!(" --require \"{quoted}\""));
    Ok(command.with_env("NODE_OPTIONS", options).with_env("npm_config_update_notifier", "false"))
}

/// The tests in the reports in `folder`, or `None` if neither runner wrote one.
pub(crate) fn read(folder: &Path, scratch: &Scratch) -> Option<Vec<Test>> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let reports = entries.filter(|it| it.file_name().to_string_lossy().starts_with("jest-"));
    let runs: Vec<Run> =
        reports.filter_map(|it| serde_json::from_str(&read_report(&it.path())?).ok()).collect();
    if runs.is_empty() {
        return None;
    }
    let files = runs.into_iter().flat_map(|run| run.test_results);
    Some(in_order(files.flat_map(|file| tests_in(file, scratch)).collect()))
}

fn tests_in(file: File, scratch: &Scratch) -> Vec<Test> {
    let path = scratch.relativize(&file.name).replace('\\', "/");
    let cases = file.assertion_results.into_iter().map(|case| {
        let outcome = match &*case.status {
            "passed" => TestOutcome::Passed,
            "failed" => TestOutcome::Failed,
            _ => TestOutcome::Skipped,
        };
        let titles = case.ancestor_titles.into_iter().chain([case.title]);
        let titles: Vec<String> = titles.filter(|title| !title.is_empty()).collect();
        let message = steady(&case.failure_messages.unwrap_or_default().join("\n"), scratch);
        explained(format!("{path}::{}", titles.join(" > ")), outcome, &message)
    });
    let mut tests: Vec<Test> = cases.collect();
    if file.status == "failed" && !tests.iter().any(Test::is_failure) {
        let message = steady(&file.message.unwrap_or_default(), scratch);
        tests.push(explained(path, TestOutcome::NotLoaded, &message));
    }
    tests
}
