//! Tells a check that could not be started from one that ran and failed.

use jig_sandbox::Exit;

use crate::{Test, TestOutcome};

/// How a launcher says that what it was asked to run is not there: its exit code,
/// how the line starts, and what the line holds. A program's own complaints use the
/// same words, so all three must match.
const COMPLAINTS: &[(i32, &str, &str)] = &[
    (1, "ImportError: ", "Start directory is not importable"),
    (1, "npm ", "Missing script"),
    (1, "python", ": No module named "),
    (1, "python", ": Error while finding module specification"),
    (2, "python", ": can't open file "),
    (2, "make: ", "No rule to make target"),
    (2, "sh: ", "annot open"),
    (2, "sh: ", "an't open"),
    // pytest's code for bad usage.
    (4, "ERROR: ", "not found: "),
    (4, "", "error: unrecognized arguments"),
    (101, "error: no such command", ""),
    (101, "error: could not find `Cargo.toml`", ""),
    (101, "error: no test target named", ""),
    (101, "error: package ID specification", "did not match any packages"),
    (1, "go: ", "cannot find main module"),
    (1, "go: ", "go.mod file not found"),
    (1, "pattern ./...: ", "does not contain main module"),
    (2, "go ", "unknown command"),
];
/// What shells say when they exit with 126 or 127.
const SHELL_COMPLAINTS: &[&str] = &[
    ": not found",
    ": command not found",
    ": No such file or directory",
    ": Permission denied",
    ": cannot open ",
    ": Can't open ",
];

/// The line of `output` that says why the check did not start, if it did not.
pub(crate) fn reason<'a>(
    arguments: &[String],
    exit: Exit,
    output: &'a str,
    tests: &'a [Test],
) -> Option<&'a str> {
    let Exit::Code(code @ 1..) = exit else { return None };
    if !tests.is_empty() {
        return tests.iter().find_map(|test| missing_module(arguments, test));
    }
    if matches!(code, 126 | 127) {
        return output.lines().rfind(|line| SHELL_COMPLAINTS.iter().any(|it| line.contains(it)));
    }
    output.lines().find(|line| {
        // A program may name itself by its path, as in `/usr/bin/python3: No module named pytest`.
        let speaker = line.find(": ").map_or("", |end| &line[..end]);
        let line = &line[speaker.rfind(['/', '\\']).map_or(0, |slash| slash + 1)..];
        COMPLAINTS.iter().any(|&(their_code, start, words)| {
            code == their_code && line.starts_with(start) && line.contains(words)
        })
    })
}

/// unittest reports a test module that is named but not there as a test that failed.
fn missing_module<'a>(arguments: &[String], test: &'a Test) -> Option<&'a str> {
    let line = test.message.trim_end().lines().next_back()?;
    let module = line.strip_prefix("ModuleNotFoundError: No module named ")?.trim_matches('\'');
    let is_named = |word: &String| format!("{word}.").starts_with(&format!("{module}."));
    let is_the_test = test.outcome == TestOutcome::NotLoaded
        && module.rsplit('.').next() == Some(test.id.as_str());
    (is_the_test && arguments.iter().any(is_named)).then_some(line)
}
