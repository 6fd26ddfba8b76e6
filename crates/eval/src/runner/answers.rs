//! Finds what an agent must not read.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Suite;
use crate::report::Journal;

/// Each hidden folder costs every command a mount.
const MOST_PROJECTS: usize = 100;
const MOST_NEIGHBOURS: usize = 200;

/// The suite, its hidden tests, the report, and the suites, answers and reports beside those.
pub(super) fn files(suite: &Suite, report: &Path, more: &[PathBuf]) -> Vec<PathBuf> {
    let report = std::path::absolute(report).unwrap_or_else(|_| report.into());
    let own = suite.file.iter().cloned().chain([Journal::beside(&report), report]);
    let mut all: BTreeSet<PathBuf> = own.collect();
    let folders: BTreeSet<PathBuf> =
        all.iter().filter_map(|it| Some(it.parent()?.into())).collect();
    let beside = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    all.extend(beside.map(|it| it.path()).filter(|it| holds_answers(it)).take(MOST_NEIGHBOURS));
    all.extend(suite.tasks.iter().filter_map(|it| Some(suite.locate(it.hidden_dir.as_ref()?))));
    let canonical = all.iter().chain(more).filter_map(|path| path.canonicalize().ok());
    canonical.collect::<BTreeSet<_>>().into_iter().collect()
}

fn holds_answers(path: &Path) -> bool {
    let is_data =
        path.extension().is_some_and(|it| it == "json" || it == "jsonl" || it == "partial");
    let is_marked = || {
        let mut start = Vec::new();
        let read = std::fs::File::open(path).and_then(|it| it.take(40).read_to_end(&mut start));
        read.is_ok() && String::from_utf8_lossy(&start).contains("\"jig-eval-")
    };
    is_data && path.is_file() && (path.ends_with("answers.jsonl") || is_marked())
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
