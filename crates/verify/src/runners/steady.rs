//! Takes out of a runner's text what differs between equal runs, since it ends up in prompts.

use std::sync::LazyLock;

use jig_sandbox::Scratch;
use regex::Regex;

/// What comes just before a random word: an object's address, and temporary folders.
const BEFORE_RANDOM: &[&str] = &[
    " at 0x",
    "$TMPDIR/go-build",
    "$TMPDIR/probe-",
    "$TMPDIR/rustdoctest",
    "$TMPDIR/tmp",
    "$TMPDIR/.tmp",
    "/pytest-",
];

/// Lines that tell of time, of what was cached, or of where a log went.
const PASSING_REMARKS: &[&str] = &[
    "# duration_ms",
    "Blocking waiting for",
    "Checking ",
    "Compiling ",
    "Duration ",
    "Finished `",
    "JSON report written",
    "Locking ",
    "Nextest run ID",
    "Start at ",
    "Test results written",
    "Time: ",
    "duration_ms:",
    "npm ERR! A complete log",
    "npm error A complete log",
    "warning: build failed, waiting",
    "ℹ duration_ms",
];

/// A duration as runners write it, and a thread's id in a panic.
static TIMINGS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let time = r"[0-9]+(?:\.[0-9]+)? ?(?:ms|s|seconds)";
    let forms = format!(r" in {time}(?-u:\b)| \({time}\)|\t{time}$| \[ *{time}\]");
    Regex::new(&format!(r"(?m){forms}| \([0-9]+\)( panicked at)")).ok()
});

/// A failure's message, without the scratch tree's paths and random words.
pub(crate) fn steady(text: &str, scratch: &Scratch) -> String {
    BEFORE_RANDOM.iter().fold(scratch.relativize(text), |text, marker| {
        let mut pieces = text.split(marker);
        let start = pieces.next().unwrap_or_default().to_owned();
        let is_random = |c: char| c.is_ascii_alphanumeric() || c == '_';
        pieces.fold(start, |all, piece| all + marker + "..." + piece.trim_start_matches(is_random))
    })
}

/// A command's [`steady`] output, without timings either.
pub(crate) fn steady_output(text: &str) -> String {
    let is_remark = |line: &&str| {
        // Cargo indents its progress; a project's own script may well say "Checking a.txt: bad".
        let is_own = line.starts_with("Checking ") || line.starts_with("Compiling ");
        !is_own && PASSING_REMARKS.iter().any(|start| line.trim_start().starts_with(start))
    };
    let kept = text.lines().filter(|line| !is_remark(line)).collect::<Vec<_>>().join("\n");
    match &*TIMINGS {
        Some(timings) => timings.replace_all(&kept, "$1").into_owned(),
        None => kept,
    }
}
