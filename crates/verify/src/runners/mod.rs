//! Per-test results from the test runners that are understood.

pub(crate) mod cargo;
pub(crate) mod go;
pub(crate) mod jest;
pub(crate) mod junit;
pub(crate) mod nextest;
pub(crate) mod node;
pub(crate) mod python;
mod steady;

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::Path;

pub(crate) use steady::{steady, steady_output};

use crate::{Location, Test, TestOutcome};

const MOST_REPORT_BYTES: u64 = 256 << 20;
const NEVER_ENDED: &str = "the process ended in the middle of this test";

/// What a runner printed, read test by test.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) tests: Vec<Test>,
    /// Whether the runner ended before it summed up, as it does if a test calls `exit`.
    pub(crate) is_cut_short: bool,
}

/// The project lines that `text` names, as `src/a.rs:3:9` or as `File "a.py", line 3`.
pub(crate) fn locations(text: &str) -> Vec<Location> {
    let python = |line: &str| {
        let (path, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
        location(path, rest.split(',').next()?)
    };
    let colons = |word: &str| {
        let word = word.trim_matches(['(', ')', ',', '\'', '"']);
        let mut parts = word.trim_start_matches("file://").split(':');
        location(parts.next()?, parts.next()?)
    };
    let on_line = |line: &str| python(line).or_else(|| line.split_whitespace().find_map(colons));
    text.lines().filter_map(on_line).collect()
}

fn location(path: &str, line: &str) -> Option<Location> {
    let path = path.trim_start_matches("./");
    let is_in_project = path.contains('.')
        && !path.starts_with(['/', '$'])
        && !path.starts_with("../")
        && !path.contains("node_modules/");
    Some(Location { path: path.to_owned(), line: line.parse().ok().filter(|_| is_in_project)? })
}

/// A result whose `printed` explanation lists its stack innermost first. Frames outside the project
/// are dropped.
fn explained(id: String, outcome: TestOutcome, printed: &str) -> Test {
    let mut test = Test::new(id, outcome);
    if test.is_failure() {
        let is_foreign =
            |line: &&str| line.trim_start().starts_with("at ") && locations(line).is_empty();
        let lines = printed.lines().filter(|line| !is_foreign(line)).map(str::trim_end);
        test.message = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        test.frames = locations(&test.message);
        test.frames.dedup();
        test.frames.reverse();
    }
    test
}

/// Sorts `tests`, which arrive in any order, and numbers namesakes so that losing one shows.
fn in_order(mut tests: Vec<Test>) -> Vec<Test> {
    tests.sort_by(|a, b| a.id.cmp(&b.id));
    let mut seen: HashMap<String, usize> = HashMap::new();
    for test in &mut tests {
        let count = *seen.entry(test.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            test.id += &format!(" #{count}");
        }
    }
    tests
}

/// The text of a file that a check wrote. It could have left anything there, a pipe included.
fn read_report(path: &Path) -> Option<String> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    fs::File::open(path).ok()?.take(MOST_REPORT_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether a command runs `program` with one of `subcommands`.
fn runs(command: (&str, &[String]), program: &str, subcommands: &[&str]) -> bool {
    let subcommand = command.1.iter().find(|word| !word.starts_with(['-', '+']));
    Path::new(command.0).file_stem().is_some_and(|name| name == program)
        && subcommand.is_some_and(|word| subcommands.contains(&word.as_str()))
}
