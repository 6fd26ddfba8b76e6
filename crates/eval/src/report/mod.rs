//! Reports, as they are stored.

mod journal;
mod labels;
mod run;
mod summary;

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use jig_llm::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

pub(crate) use self::journal::Journal;
pub use self::labels::{LabelChange, Labels};
pub use self::run::{TaskRun, Verdict};
pub use self::summary::Summary;
use crate::Error;
use crate::error::At;
use crate::json::{documents, draft, keep_new, text, typed};

const FORMAT: &str = "jig-eval-report";
/// Raised only when a field changes its meaning. New fields have defaults, so old reports load.
const VERSION: u64 = 1;

/// The results of a suite.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// What was measured.
    pub labels: Labels,
    /// False if the suite was stopped before every run had ended.
    pub complete: bool,
    /// What a dollar weighs in the [score](Summary::score).
    pub cost_weight: f64,
    /// What was spent on runs that were cut short, or blocked and then run again.
    pub discarded: Usage,
    /// Every run, in the suite's order.
    pub tasks: Vec<TaskRun>,
}

/// Apart from [`Report`], so that none is read without its version being checked.
#[derive(Deserialize)]
struct Stored {
    labels: Labels,
    #[serde(default)]
    complete: bool,
    #[serde(default)]
    cost_weight: f64,
    #[serde(default)]
    discarded: Usage,
    tasks: Vec<TaskRun>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    run: &'a TaskRun,
    /// For scripts, which sum it.
    matched: bool,
}

impl Report {
    /// Reads a report of this version or an earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut documents = documents(&text(path)?).map_err(|it| it.within(path))?;
        let top = documents.pop().filter(|_| documents.is_empty()).map_or(Value::Null, |it| it.1);
        match top.get("version").and_then(Value::as_u64).filter(|_| top["format"] == FORMAT) {
            Some(1..=VERSION) => {
                let Stored { labels, complete, cost_weight, discarded, tasks } =
                    typed(&path.display().to_string(), top)?;
                Ok(Self { labels, complete, cost_weight, discarded, tasks })
            }
            Some(version) => {
                Err(format!("this Jig reads reports up to version {VERSION}, not {version}"))
                    .at(path)
            }
            None => Err("it is not a report of `jig eval run`").at(path),
        }
    }

    /// Writes a new file. Fails if it exists.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let file = self.write(path, &self.summary(), self.tasks.iter().map(Ok))?;
        keep_new(file, path)
    }

    /// The totals.
    pub fn summary(&self) -> Summary {
        Summary::of(&self.tasks)
    }

    /// Joins the shards of one suite. Fails if their labels differ, or if two have a result for the
    /// same run.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let mut parts = parts.into_iter().peekable();
        let first = parts.peek().ok_or_else(|| Error::Unusable("there is no report".into()))?;
        let (labels, cost_weight) = (first.labels.clone(), first.cost_weight);
        let mut all = Self { labels, cost_weight, complete: true, ..Self::default() };
        let mut runs = BTreeMap::<_, TaskRun>::new();
        for (part, number) in parts.zip(1..) {
            if let Some(how) = part.labels.mismatch(&all.labels) {
                return Err(Error::Mismatch(format!("report {number} is unlike the first: {how}")));
            }
            all.complete &= part.complete;
            all.discarded += part.discarded;
            for mut run in part.tasks {
                let key = (run.position, run.rep);
                if let Some(mut other) = runs.remove(&key) {
                    if run.verdict == Verdict::Blocked {
                        std::mem::swap(&mut run, &mut other);
                    }
                    if other.verdict != Verdict::Blocked {
                        let twice = format!("`{}`, repetition {}", run.name, run.rep);
                        return Err(Error::Mismatch(format!(
                            "two reports have a result for {twice}"
                        )));
                    }
                    all.discarded += other.metrics.usage;
                }
                runs.insert(key, run);
            }
        }
        all.tasks = runs.into_values().collect();
        all.complete &= all.tasks_run() == all.labels.suite_tasks;
        Ok(all)
    }

    /// How many different tasks it has runs of.
    pub fn tasks_run(&self) -> usize {
        self.tasks.chunk_by(|a, b| a.name == b.name).count()
    }

    /// Writes `runs`, one a line and one at a time, in place of its own.
    fn write(
        &self,
        path: &Path,
        summary: &Summary,
        runs: impl Iterator<Item = Result<impl Borrow<TaskRun>, Error>>,
    ) -> Result<NamedTempFile, Error> {
        let head = json!({
            "format": FORMAT,
            "version": VERSION,
            "matched": summary.solved,
            "total": summary.total,
            "score": summary.score(self.cost_weight),
            "cost_weight": self.cost_weight,
            "complete": self.complete,
            "labels": self.labels,
            "summary": summary,
            "discarded": self.discarded,
        })
        .to_string();
        let file = draft(path)?;
        let mut out = BufWriter::new(file.as_file());
        write!(out, "{},\"tasks\":[", head.strip_suffix('}').unwrap_or(&head)).at(path)?;
        for (at, run) in runs.enumerate() {
            out.write_all(if at == 0 { b"\n" } else { b",\n" }).at(path)?;
            let run = run?;
            let run: &TaskRun = run.borrow();
            let row = Row { run, matched: run.verdict == Verdict::Solved };
            serde_json::to_writer(&mut out, &row).at(path)?;
        }
        out.write_all(b"\n]}\n").and_then(|()| out.flush()).at(path)?;
        drop(out);
        file.as_file().sync_all().at(path)?;
        Ok(file)
    }
}
