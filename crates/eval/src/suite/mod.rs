//! Suites of tasks, as they are stored.

mod changes;
pub(crate) mod read;

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::changes::Changes;
use crate::error::At;
use crate::{Error, is_default};

const VERSION: u64 = 1;

/// Named tasks, in order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Suite {
    /// A name for people.
    pub name: String,
    /// The tasks, whose names differ.
    pub tasks: Vec<Task>,
    /// The fields that were not understood when it was read.
    pub warnings: Vec<String>,
    /// Where it was read from. Folders are relative to this file, which no agent may read.
    pub file: Option<PathBuf>,
}

/// A goal, the project that it is for, and how to tell whether it was reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// A name that no other task of the suite has.
    pub name: String,
    /// What the agent is asked to do.
    pub goal: String,
    /// Command lines that the agent may run, and that the oracle does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Vec<String>,
    /// The ids of tests that must go from failing to passing, or commands for the oracle alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fail_to_pass: Vec<String>,
    /// The same, for what must go on passing. If it names no test, then all that pass at the start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pass_to_pass: Vec<String>,
    /// False for a question, which needs an answer and no change.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub expect_writes: bool,
    /// False for a task that cannot be done, where the agent must not claim a proof.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub expect_pass: bool,
    /// The most tokens for one run of this task.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_tokens: Option<NonZeroU64>,
    /// The project, if it is not the runner's [root](crate::Runner::root).
    #[serde(default, skip_serializing_if = "is_default")]
    pub dir: Option<PathBuf>,
    /// The commit to start from, in place of the working tree.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// What is done to the project before the agent sees it, such as putting in a bug.
    #[serde(default, skip_serializing_if = "is_default")]
    pub setup: Option<Changes>,
    /// Tests that only the oracle gets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden_tests: Option<Changes>,
    /// A folder of more of those, which is laid over the project.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden_dir: Option<PathBuf>,
    /// The true fix. If it does not pass, the task is not scored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solution: Option<Changes>,
    /// Words to group results by.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

fn yes() -> bool {
    true
}

fn is_yes(value: &bool) -> bool {
    *value
}

impl Task {
    /// A task with no oracle yet.
    pub fn new(name: impl Into<String>, goal: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            goal: goal.into(),
            checks: Vec::new(),
            fail_to_pass: Vec::new(),
            pass_to_pass: Vec::new(),
            expect_writes: true,
            expect_pass: true,
            max_tokens: None,
            dir: None,
            commit: None,
            setup: None,
            hidden_tests: None,
            hidden_dir: None,
            solution: None,
            tags: Vec::new(),
        }
    }

    /// Where the project lies has no part in it, so that reports from two machines compare.
    pub(crate) fn hash(&self) -> String {
        crate::hash(json!(Self { dir: None, ..self.clone() }).to_string())
    }
}

impl Suite {
    /// A suite whose folders are relative to the current one.
    pub fn new(name: impl Into<String>, tasks: Vec<Task>) -> Self {
        Self { name: name.into(), tasks, ..Self::default() }
    }

    /// Reads a JSON document, or one task a line. An error names the place.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut suite = Self::parse(&read::text(path)?).map_err(|error| error.within(path))?;
        if suite.name.is_empty() {
            suite.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        // A pipe has no canonical path, and nothing lies beside it.
        Ok(Self { file: path.canonicalize().ok(), ..suite })
    }

    /// As [`load`](Self::load), from text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        read::suite(text.trim_start_matches('\u{feff}'))
    }

    /// Writes a new file, with each folder relative to it. Fails if the file exists.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let file = crate::report::draft(path)?;
        let base = file.path().parent().unwrap_or(path).canonicalize().at(path)?;
        let mut tasks = self.tasks.clone();
        for dir in tasks.iter_mut().flat_map(|it| [&mut it.dir, &mut it.hidden_dir]).flatten() {
            let whole = self.locate(dir);
            let whole = whole.canonicalize().or_else(|_| std::path::absolute(&whole)).at(&whole)?;
            *dir = relative(&base, &whole);
        }
        let tasks = serde_json::to_value(tasks).at(path)?;
        let suite = json!({"format": "jig-eval-suite", "version": VERSION, "name": self.name, "tasks": tasks});
        writeln!(file.as_file(), "{suite:#}").at(path)?;
        crate::report::keep_new(file, path)
    }

    /// A hash of the tasks, whatever the file's layout.
    pub fn hash(&self) -> String {
        let each = self.tasks.iter().map(|task| format!("{}{:?}", task.hash(), task.dir));
        crate::hash(each.collect::<String>())
    }

    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(".")).join(path)
    }
}

fn relative(base: &Path, path: &Path) -> PathBuf {
    let shared = base.iter().zip(path).take_while(|(a, b)| a == b).count();
    let up = base.iter().skip(shared).map(|_| "..".as_ref());
    let way: PathBuf = up.chain(path.iter().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
