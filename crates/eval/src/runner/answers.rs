//! Finds what an agent must not read.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Suite;
use crate::report::Journal;

/// Each hidden folder costs every command a mount.
const MOST_PROJECTS: usize = 100;
const MOST_NEIGHBOURS: usize = 200;
const MOST_BYTES_READ: u64 = 64 << 10;
/// A file holds answers if its start has every string of one of these rows, each in quotes.
const MARKS: &[&[&str]] = &[
    &["jig-eval-suite"],
    &["jig-eval-report"],
    &["jig-eval-journal"],
    &["jig-eval-page"],
    &["jig-trace"],
    // A suite that was written by hand.
    &["goal", "solution"],
    &["goal", "hidden_tests"],
    // The instances of SWE-bench, and predictions for them.
    &["FAIL_TO_PASS"],
    &["instance_id", "base_commit"],
    &["instance_id", "model_patch"],
    &["instance_id", "patch"],
];

/// The suite, its hidden tests, the report, and whatever beside those holds answers too.
pub(super) fn files(suite: &Suite, report: &Path, more: &[PathBuf]) -> Vec<PathBuf> {
    let report = std::path::absolute(report).unwrap_or_else(|_| report.into());
    let own = suite.file.iter().cloned().chain([Journal::beside(&report), report]);
    let mut all: BTreeSet<PathBuf> = own.collect();
    let folders: BTreeSet<PathBuf> =
        all.iter().filter_map(|it| Some(it.parent()?.into())).collect();
    let beside = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let beside = beside.map(|it| it.path()).filter(|it| holds_answers(it) || holds_traces(it));
    all.extend(beside.take(MOST_NEIGHBOURS));
    all.extend(suite.tasks.iter().filter_map(|it| Some(suite.locate(it.hidden_dir.as_ref()?))));
    let canonical = all.iter().chain(more).filter_map(|path| path.canonicalize().ok());
    canonical.collect::<BTreeSet<_>>().into_iter().collect()
}

fn holds_answers(path: &Path) -> bool {
    let endings = ["json", "jsonl", "partial", "html"];
    let is_data = path.extension().is_some_and(|it| endings.iter().any(|ending| it == *ending));
    let is_marked = || {
        let mut start = Vec::new();
        let file = std::fs::File::open(path);
        let read = file.and_then(|it| it.take(MOST_BYTES_READ).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        let has = |word: &&str| start.contains(&format!("\"{word}\""));
        read.is_ok() && MARKS.iter().any(|row| row.iter().all(has))
    };
    is_data && path.is_file() && (path.ends_with("answers.jsonl") || is_marked())
}

/// Whether it is the folder of another suite's traces, which are named `POSITION-NAME-REP.jsonl`.
fn holds_traces(path: &Path) -> bool {
    let is_trace = |entry: std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with(|c: char| c.is_ascii_digit())
            && name.ends_with(".jsonl")
            && holds_answers(&entry.path())
    };
    std::fs::read_dir(path).into_iter().flatten().flatten().take(5).any(is_trace)
}

/// The tasks' projects, since one may hold the right code for another's bug. If there are very
/// many, the folders that hold several.
pub(super) fn projects(sources: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let all: BTreeSet<PathBuf> = sources.filter_map(|it| it.canonicalize().ok()).collect();
    if all.len() <= MOST_PROJECTS {
        return all.into_iter().collect();
    }
    let all: Vec<PathBuf> = all.into_iter().collect();
    let groups = all.chunk_by(|a, b| a.parent() == b.parent());
    groups
        .filter_map(|group| match group {
            [one] => Some(one.clone()),
            _ => Some(group.first()?.parent()?.into()),
        })
        .collect()
}
