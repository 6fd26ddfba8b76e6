//! `cargo test`, read from what it prints.
//!
//! A test's id is its target and its name: `fees:src/lib.rs::tests::rounds_down`.

use std::collections::HashMap;

use super::{Results, locations, runs};
use crate::{Scope, Test, TestOutcome};

/// These hide the names of tests, or mix their output into the results.
const UNREADABLE: &[&str] = &["-q", "--quiet", "--nocapture", "--no-capture"];

/// The arguments with which a `cargo test` shows every test in `scope`. Others are left alone.
pub(crate) fn arguments(program: &str, given: &[String], scope: &Scope) -> Vec<String> {
    if !runs((program, given), "cargo", &["test", "t"]) {
        return given.to_vec();
    }
    let mut words = given.iter().map(String::as_str).filter(|word| !UNREADABLE.contains(word));
    let mut for_cargo: Vec<&str> = words.by_ref().take_while(|word| *word != "--").collect();
    let mut for_tests: Vec<&str> = words.collect();

    // Without this, the targets after a failing one have no result to compare with.
    if !scope.fail_fast && !for_cargo.contains(&"--no-fail-fast") {
        for_cargo.push("--no-fail-fast");
    }
    let selection: Option<Vec<_>> = scope.only.iter().map(|id| selection(id)).collect();
    for (target, name) in selection.filter(|_| !for_cargo.contains(&"--doc")).unwrap_or_default() {
        if !for_cargo.windows(target.len()).any(|words| words == target) {
            for_cargo.extend(target);
        }
        for_tests.push(name);
        if !for_tests.contains(&"--exact") {
            for_tests.push("--exact");
        }
    }
    if !for_tests.is_empty() {
        for_cargo.push("--");
    }
    for_cargo.into_iter().chain(for_tests).map(str::to_owned).collect()
}

/// The flags that build only this test's target, and its name.
fn selection(id: &str) -> Option<(Vec<&str>, &str)> {
    let (target, name) = id.split_once("::")?;
    let (binary, source) = target.split_once(':')?;
    let stem = source.strip_prefix("tests/").and_then(|file| file.split(['/', '.']).next());
    let flags = match (source, stem) {
        ("doc", _) => return None,
        ("src/lib.rs", _) => vec!["--lib"],
        // A manifest can give a target a name other than its file's.
        (_, Some(stem)) if stem.replace('-', "_") == binary => vec!["--test", stem],
        _ => vec!["--tests"],
    };
    Some((flags, name))
}

pub(crate) fn read(output: &str) -> Results {
    let mut sections = vec![Section::default()];
    for line in output.lines() {
        if let Some(target) = target(line) {
            sections.push(Section { target, ..Section::default() });
        } else if let Some(section) = sections.last_mut() {
            section.push(line);
        }
    }
    Results {
        is_cut_short: sections.iter().any(|it| it.is_running && !it.target.is_empty()),
        tests: sections.into_iter().flat_map(Section::finish).collect(),
    }
}

/// From `Running unittests src/lib.rs (target/debug/deps/fees-0a1b)` or `Doc-tests fees`.
fn target(line: &str) -> Option<String> {
    if let Some(name) = line.strip_prefix("   Doc-tests ") {
        return Some(format!("{name}:doc"));
    }
    let (source, binary) = line.strip_prefix("     Running ")?.split_once(" (")?;
    let (name, _hash) = binary.rsplit(['/', '\\']).next()?.rsplit_once('-')?;
    Some(format!("{name}:{}", source.trim_start_matches("unittests ")))
}

/// The output of one test binary.
#[derive(Default)]
struct Section<'a> {
    target: String,
    /// Other programs print lines like `test that it adds ... ok` too, so only these are read.
    is_running: bool,
    results: Vec<(&'a str, TestOutcome)>,
    printed: HashMap<&'a str, Vec<&'a str>>,
    printing: Option<&'a str>,
}

impl<'a> Section<'a> {
    fn push(&mut self, line: &'a str) {
        if !self.is_running {
            self.is_running = announces_tests(line);
        } else if line.starts_with("test result: ") {
            (self.is_running, self.printing) = (false, None);
        } else if let Some(name) =
            line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"))
        {
            self.printing = Some(name);
        } else if line == "failures:" {
            self.printing = None;
        } else if let Some(name) = self.printing {
            self.printed.entry(name).or_default().push(line);
        } else if let Some((name, result)) =
            line.strip_prefix("test ").and_then(|it| it.split_once(" ... "))
        {
            let outcome = match result.split([',', ' ']).next() {
                Some("ok") => TestOutcome::Passed,
                Some("ignored") => TestOutcome::Skipped,
                Some("FAILED") => TestOutcome::Failed,
                _ => return,
            };
            let kinds = [" - should panic", " - compile fail", " - compile"];
            let name = kinds.iter().find_map(|kind| name.strip_suffix(kind)).unwrap_or(name);
            self.results.push((name, outcome));
        }
    }

    fn finish(mut self) -> Vec<Test> {
        // Results arrive in any order, and a doctest is named by a line that edits move.
        self.results.sort_by_key(|(name, _)| without_line(name));
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let tests = self.results.iter().map(|(name, outcome)| {
            let stable = without_line(name).0;
            let count = *seen.entry(stable).and_modify(|count| *count += 1).or_insert(1);
            let ordinal = if count > 1 { format!(" #{count}") } else { String::new() };
            let mut test = Test::new(format!("{}::{stable}{ordinal}", self.target), *outcome);
            if let Some(lines) = self.printed.get(name) {
                add_details(&mut test, lines);
            }
            test
        });
        tests.collect()
    }
}

fn announces_tests(line: &str) -> bool {
    let words: Vec<&str> = line.splitn(4, ' ').collect();
    matches!(words[..], ["running", count, "test" | "tests"] if count.parse::<usize>().is_ok())
}

fn without_line(name: &str) -> (&str, usize) {
    let split = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (line "));
    split.and_then(|(name, line)| Some((name, line.parse().ok()?))).unwrap_or((name, 0))
}

pub(super) fn add_details(test: &mut Test, printed: &[&str]) {
    let backtrace = printed.iter().position(|line| *line == "stack backtrace:");
    let message = printed.iter().take(backtrace.unwrap_or(printed.len()));
    // A panic's first line holds a thread id, which differs from run to run.
    let message = message.filter(|line| !line.starts_with("note: run with")).map(|line| {
        line.find("panicked at ")
            .filter(|_| line.starts_with("thread "))
            .map_or(*line, |at| &line[at..])
    });
    test.message = message.collect::<Vec<_>>().join("\n").trim().to_owned();
    test.frames = locations(&printed.join("\n"));
    test.frames.dedup();
    test.frames.reverse();
}
