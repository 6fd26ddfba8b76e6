//! `go test`, read from what it prints with `-v` or `-json`.
//!
//! A test's id is its package and its name: `example.com/shop/fees::TestTable/large`. The tests of
//! a package that did not build, or that a panic kept from running, are `example.com/shop/fees::*`.

use std::collections::{BTreeMap, BTreeSet};

use jig_sandbox::{Command, Scratch};
use serde::Deserialize;

use super::{NEVER_ENDED, Results, explained, in_order, locations, runs};
use crate::{Scope, Test, TestOutcome};

/// Makes any `go test` that `command` starts name every test, and run it rather than recall it.
pub(crate) fn attach(command: Command, scratch: &Scratch) -> Command {
    let mut flags = command.variable("GOFLAGS", scratch).unwrap_or_default();
    flags.push(if flags.is_empty() { "-v -count=1" } else { " -v -count=1" });
    command.with_env("GOFLAGS", flags)
}

/// The arguments with which a `go test` runs the tests in `scope`. Others are left alone.
pub(crate) fn arguments(program: &str, mut given: Vec<String>, scope: &Scope) -> Vec<String> {
    if !runs((program, &given), "go", &["test"]) {
        return given;
    }
    // With it, the tests after a failure would have no result to compare with.
    given.retain(|word| word.trim_start_matches('-') != "failfast");
    let names: Option<BTreeSet<&str>> = (scope.only.iter())
        .map(|id| id.split_once("::")?.1.split('/').next().filter(|name| *name != "*"))
        .collect();
    let selects = given.iter().any(|word| word.trim_start_matches('-').starts_with("run"));
    let mut extra = Vec::from_iter(scope.fail_fast.then(|| "-failfast".to_owned()));
    if let Some(names) = names.filter(|names| !names.is_empty() && !selects) {
        extra.push(format!("-run=^({})$", Vec::from_iter(names).join("|")));
    }
    let end = given.iter().position(|word| word == "-args").unwrap_or(given.len());
    given.splice(end..end, extra);
    given
}

pub(crate) fn read(output: &str, scratch: &Scratch) -> Results {
    let (mut tests, mut package) = (Vec::new(), Package::default());
    let mut complaints: BTreeMap<&str, String> = BTreeMap::new();
    let mut building = None;
    // Escapes in JSON can hide a path from the first pass.
    let text = scratch.relativize(&as_printed(output));
    for line in text.lines() {
        if let Some((is_ok, name)) = summary(line) {
            let complaint = complaints.remove(name);
            // A package fails to build if one that it imports does.
            let complaint = complaint.or_else(|| complaints.values().next().cloned());
            tests.extend(std::mem::take(&mut package).finish(name, is_ok, complaint));
            building = None;
        } else if package.push(line) {
            building = None;
        } else if let Some(heading) = line.strip_prefix("# ") {
            let name = heading.split(' ').next().unwrap_or(heading).trim_matches(['[', ']']);
            building = Some(name.trim_end_matches("_test"));
        } else if let Some(name) = building {
            complaints.entry(name).or_default().extend([line, "\n"]);
        }
    }
    Results { is_cut_short: !package.results.is_empty(), tests: in_order(tests) }
}

/// `-json` wraps each printed line in an event, and mixes the packages.
fn as_printed(output: &str) -> String {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Event {
        #[serde(default)]
        package: String,
        #[serde(default)]
        output: String,
    }
    let mut by_package: BTreeMap<String, String> = BTreeMap::new();
    for line in output.lines() {
        let is_event = line.starts_with('{') && line.contains("\"Action\":");
        match is_event.then(|| serde_json::from_str::<Event>(line).ok()).flatten() {
            Some(event) => by_package.entry(event.package).or_default().push_str(&event.output),
            None => by_package.entry(String::new()).or_default().extend([line, "\n"]),
        }
    }
    by_package.into_values().collect()
}

/// From `ok  <tab>fees<tab>0.1s` or `FAIL<tab>fees [build failed]`.
fn summary(line: &str) -> Option<(bool, &str)> {
    let (word, rest) = line.split_once('\t')?;
    let is_summary = rest.contains('\t') || rest.ends_with(" failed]");
    let name = rest.split(['\t', ' ']).next().filter(|_| is_summary)?;
    matches!(word, "ok  " | "FAIL").then_some((word != "FAIL", name))
}

#[derive(Default)]
struct Package<'a> {
    /// `None` for a test that has started and not ended.
    results: BTreeMap<&'a str, Option<TestOutcome>>,
    printed: BTreeMap<&'a str, Vec<&'a str>>,
    /// The test that is printing, or none.
    current: &'a str,
    has_summed_up: bool,
}

impl<'a> Package<'a> {
    /// Whether `line` came from a test binary.
    fn push(&mut self, line: &'a str) -> bool {
        let words: Vec<&str> = line.split_whitespace().take(3).collect();
        match words[..] {
            ["===", "RUN", name] => {
                self.results.entry(name).or_default();
                self.current = name;
            }
            ["===", _, name] => self.current = name,
            ["---", word @ ("PASS:" | "FAIL:" | "SKIP:"), name] => {
                let result = self.results.entry(name).or_default();
                *result = Some(match word {
                    // Under -count, one failure outweighs any number of passes.
                    _ if word == "FAIL:" || *result == Some(TestOutcome::Failed) => {
                        TestOutcome::Failed
                    }
                    "PASS:" => TestOutcome::Passed,
                    _ => TestOutcome::Skipped,
                });
                self.current = name;
            }
            ["PASS" | "FAIL"] if !self.results.is_empty() => self.has_summed_up = true,
            _ => {
                self.printed.entry(self.current).or_default().push(line);
                return !self.results.is_empty();
            }
        }
        true
    }

    fn finish(self, package: &str, is_ok: bool, complaint: Option<String>) -> Vec<Test> {
        let printed = |name| tidy(self.printed.get(name).map_or(&[], Vec::as_slice));
        let results = self.results.iter().map(|(&name, outcome)| {
            let ending = if outcome.is_none() { NEVER_ENDED } else { "" };
            let outcome = outcome.unwrap_or(TestOutcome::Failed);
            explained(format!("{package}::{name}"), outcome, &format!("{}{ending}", printed(name)))
        });
        let mut tests: Vec<Test> = results.collect();
        if !is_ok && !self.has_summed_up {
            let message = match complaint {
                _ if !tests.is_empty() => "the package's remaining tests did not run".to_owned(),
                Some(complaint) => complaint,
                None => printed(""),
            };
            tests.push(explained(format!("{package}::*"), TestOutcome::NotLoaded, &message));
        }
        tests
    }
}

/// Of a panic's stack, which is full of addresses, only the project's lines are kept.
fn tidy(lines: &[&str]) -> String {
    let stack = lines.iter().position(|line| line.starts_with("goroutine ")).unwrap_or(lines.len());
    let said = lines.iter().take(stack).filter(|line| !line.starts_with("[signal "));
    let frames = lines.iter().skip(stack).flat_map(|line| locations(line));
    let said = said.map(|line| format!("{}\n", line.strip_prefix("    ").unwrap_or(line)));
    said.chain(frames.map(|frame| format!("    at {frame}\n"))).collect()
}
