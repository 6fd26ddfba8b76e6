//! Keeps results on disk as they come, so that memory stays flat and a killed suite can resume.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jig_llm::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Labels, Report, Summary, TaskRun, Verdict};
use crate::Error;
use crate::error::At;

const VERSION: u64 = 1;
const START: &[u8] = br#"{"jig-eval-journal":"#;
const NO_JOURNAL: &str = "it is no journal of a suite, and is never overwritten";
/// A child that a killed run had just forked holds the lock until it starts its program.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Line {
    JigEvalJournal { version: u64, labels: Labels },
    Run(Box<TaskRun>),
    Discarded(Usage),
}

struct Known {
    offset: u64,
    /// What it took, if it was blocked and so may be run again.
    blocked: Option<Box<Usage>>,
}

pub(crate) struct Journal {
    file: File,
    path: PathBuf,
    /// With no runs.
    report: Report,
    runs: BTreeMap<(usize, u32), Known>,
    end: u64,
}

impl Journal {
    pub(crate) fn beside(report: &Path) -> PathBuf {
        let mut name = report.as_os_str().to_owned();
        name.push(".partial");
        name.into()
    }

    /// Takes up whatever results `report` and its journal hold, if they have these labels.
    pub(crate) fn open(report: &Path, labels: Labels) -> Result<Self, Error> {
        let refuse = |path: &Path, theirs: &Labels| match theirs.mismatch(&labels) {
            None => Ok(()),
            Some(how) => Err(Error::Mismatch(format!(
                "{} exists, and holds results of another set-up: its {how}. Name another report",
                path.display()
            ))),
        };
        let mut earlier = Report::default();
        if fs::metadata(report).is_ok_and(|it| it.len() > 0 || !it.is_file()) {
            let kept =
                |error| Error::Mismatch(format!("{error}. It exists, and is never overwritten"));
            earlier = Report::load(report).map_err(kept)?;
            refuse(report, &earlier.labels)?;
        }
        let path = Self::beside(report);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).at(report)?;
        let file = File::options().read(true).append(true).create(true).open(&path).at(&path)?;
        let started = Instant::now();
        while let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            if started.elapsed() > LOCK_PATIENCE {
                return Err(Error::Mismatch(format!(
                    "another run is writing {}",
                    report.display()
                )));
            }
            std::thread::sleep(LOCK_PATIENCE / 50);
        }
        let report = Report { labels: labels.clone(), ..Report::default() };
        let mut journal = Self { file, path, report, runs: BTreeMap::new(), end: 0 };

        let mut reader = BufReader::new(journal.file.try_clone().at(&journal.path)?);
        let mut bytes = Vec::new();
        // A line without its end was cut short by a kill.
        while reader.read_until(b'\n', &mut bytes).at(&journal.path)? > 0 && bytes.ends_with(b"\n")
        {
            if journal.end == 0 {
                check_head(&bytes).at(&journal.path)?;
            }
            let line = serde_json::from_slice(&bytes).at(&journal.path)?;
            if let Line::JigEvalJournal { labels, .. } = &line {
                refuse(&journal.path, labels)?;
            }
            journal.note(&line, bytes.len());
            bytes.clear();
        }
        if journal.end == 0 && bytes.iter().zip(START).any(|(theirs, ours)| theirs != ours) {
            return Err(NO_JOURNAL).at(&journal.path);
        }
        journal.file.set_len(journal.end).at(&journal.path)?;
        if journal.end == 0 {
            journal.append(&Line::JigEvalJournal { version: VERSION, labels })?;
            journal.discard(earlier.discarded)?;
        }
        for run in earlier.tasks {
            if !journal.runs.contains_key(&(run.position, run.rep)) {
                journal.add(run)?;
            }
        }
        Ok(journal)
    }

    pub(crate) fn has_result(&self, position: usize, rep: u32) -> bool {
        self.runs.get(&(position, rep)).is_some_and(|known| known.blocked.is_none())
    }

    pub(crate) fn add(&mut self, run: TaskRun) -> Result<(), Error> {
        self.append(&Line::Run(Box::new(run)))
    }

    pub(crate) fn discard(&mut self, usage: Usage) -> Result<(), Error> {
        self.append(&Line::Discarded(usage))
    }

    pub(crate) fn discarded(&self) -> Usage {
        self.report.discarded
    }

    /// Every run, in the suite's order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Result<TaskRun, Error>> {
        self.runs.values().map(|known| {
            let (mut reader, mut line) = (BufReader::new(&self.file), String::new());
            reader.seek(SeekFrom::Start(known.offset)).at(&self.path)?;
            reader.read_line(&mut line).at(&self.path)?;
            match serde_json::from_str(&line).at(&self.path)? {
                Line::Run(run) => Ok(*run),
                _ => Err("it was changed meanwhile").at(&self.path),
            }
        })
    }

    /// Writes the report, which then holds all that the journal did.
    pub(crate) fn finish(
        mut self,
        path: &Path,
        is_complete: bool,
        cost_weight: f64,
    ) -> Result<Summary, Error> {
        (self.report.complete, self.report.cost_weight) = (is_complete, cost_weight);
        let mut summary = Summary::default();
        self.runs().try_for_each(|run| run.map(|run| summary.add(&run)))?;
        let file = self.report.write(path, &summary, self.runs())?;
        file.persist(path).map_err(|it| it.error).at(path)?;
        fs::remove_file(&self.path).at(&self.path)?;
        Ok(summary)
    }

    fn append(&mut self, line: &Line) -> Result<(), Error> {
        let mut bytes = serde_json::to_vec(line).at(&self.path)?;
        bytes.push(b'\n');
        self.file.write_all(&bytes).at(&self.path)?;
        self.note(line, bytes.len());
        Ok(())
    }

    fn note(&mut self, line: &Line, length: usize) {
        match line {
            Line::JigEvalJournal { .. } => {}
            Line::Discarded(usage) => self.report.discarded += *usage,
            Line::Run(run) => {
                let blocked = (run.verdict == Verdict::Blocked).then(|| run.metrics.usage.into());
                let known = Known { offset: self.end, blocked };
                let replaced = self.runs.insert((run.position, run.rep), known);
                self.report.discarded += *replaced.and_then(|it| it.blocked).unwrap_or_default();
            }
        }
        self.end += length as u64;
    }
}

/// Looks at the version alone, since the rest of a later one's first line may have any shape.
fn check_head(line: &[u8]) -> Result<(), String> {
    let head: Value = serde_json::from_slice(line).unwrap_or_default();
    match head.pointer("/jig-eval-journal/version").and_then(Value::as_u64) {
        Some(1..=VERSION) => Ok(()),
        Some(version) => Err(format!("this Jig resumes up to version {VERSION}, not {version}")),
        None => Err(NO_JOURNAL.into()),
    }
}
