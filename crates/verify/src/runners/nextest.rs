//! `cargo nextest run`, read from what it prints.
//!
//! A test's id is nextest's own, its binary and its name: `fees::outside passes`.

use std::collections::BTreeMap;

use jig_sandbox::Command;

use super::{Results, cargo, runs};
use crate::{Scope, Test, TestOutcome};

/// Makes any nextest that `command` starts list every test, with each failure's output under it.
pub(crate) fn attach(command: Command) -> Command {
    command.with_env("NEXTEST_STATUS_LEVEL", "skip").with_env("NEXTEST_FAILURE_OUTPUT", "immediate")
}

/// The arguments with which nextest runs the tests in `scope`. Others are left alone.
pub(crate) fn arguments(program: &str, mut given: Vec<String>, scope: &Scope) -> Vec<String> {
    let is_run = runs((program, &given), "cargo", &["nextest"])
        && given.iter().any(|word| word == "run" || word == "r");
    if !is_run {
        return given;
    }
    given.retain(|word| !matches!(&**word, "--fail-fast" | "--ff" | "--no-fail-fast" | "--nff"));
    let mut extra = Vec::new();
    if !scope.fail_fast && !given.iter().any(|word| word.starts_with("--max-fail")) {
        extra.push("--no-fail-fast".to_owned());
    }
    let filter = |id: &String| {
        id.split_once(' ').map(|(binary, name)| format!("(binary_id(={binary}) & test(={name}))"))
    };
    let filters: Option<Vec<String>> = scope.only.iter().map(filter).collect();
    if let Some(filters) = filters.filter(|filters| !filters.is_empty()) {
        extra.extend(["-E".to_owned(), filters.join(" | ")]);
    }
    let end = given.iter().position(|word| word == "--").unwrap_or(given.len());
    given.splice(end..end, extra);
    given
}

/// The results, and the rest of `output`: nextest quotes libtest, which must not be read twice.
pub(crate) fn read(output: &str) -> (Results, String) {
    let mut results: BTreeMap<String, (TestOutcome, Vec<&str>)> = BTreeMap::new();
    let (mut is_running, mut current, mut rest) = (false, None, String::new());
    for line in output.lines() {
        let bare = line.trim_start();
        if !is_running {
            is_running = line.starts_with("    Starting ") && line.contains(" across ");
            rest.extend([line, "\n"]);
        } else if bare.starts_with("Summary [") {
            (is_running, current) = (false, None);
        } else if let Some((id, outcome)) = status(line) {
            // A retry replaces the attempt before it.
            results.insert(id.clone(), (outcome, Vec::new()));
            current = Some(id);
        } else if let Some((_, printed)) = current.as_ref().and_then(|id| results.get_mut(id)) {
            printed.extend((!is_framing(bare)).then(|| line.strip_prefix("    ").unwrap_or(line)));
        }
    }
    let tests = results.into_iter().map(|(id, (outcome, printed))| {
        let mut test = Test::new(id, outcome);
        if test.is_failure() {
            let name = test.id.rsplit(' ').next().unwrap_or_default();
            let printed: Vec<&str> = printed.into_iter().filter(|it| it.trim() != name).collect();
            cargo::add_details(&mut test, &printed);
        }
        test
    });
    (Results { tests: tests.collect(), is_cut_short: is_running }, rest)
}

/// From `PASS [ 0.007s] (1/4) fees tests::positive`, whose first words end at the twelfth column.
fn status(line: &str) -> Option<(String, TestOutcome)> {
    let (word, rest) = line.split_once(" [").filter(|(word, _)| word.len() == 12)?;
    let rest = rest.split_once("] ")?.1;
    let rest = if rest.starts_with('(') { rest.split_once(") ")?.1 } else { rest };
    let (binary, name) = rest.trim().split_once(' ')?;
    let outcome = match word.rsplit(' ').next()? {
        "PASS" | "LEAK" => TestOutcome::Passed,
        "SKIP" => TestOutcome::Skipped,
        "SLOW" | "START" | "TERMINATING" | "TRMNTG" => return None,
        word if word.starts_with(|c: char| c.is_ascii_uppercase()) => TestOutcome::Failed,
        _ => return None,
    };
    Some((format!("{binary} {}", name.trim()), outcome))
}

/// What nextest and libtest print around a test's own output.
fn is_framing(line: &str) -> bool {
    line.is_empty()
        || line.contains("───")
        || ["--- STD", "running 1 test", "failures:", "test result: ", "Cancel"]
            .iter()
            .any(|start| line.starts_with(start))
        || line.starts_with("test ") && line.contains(" ... ")
}
