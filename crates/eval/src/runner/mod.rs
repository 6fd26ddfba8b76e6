//! Runs a suite.

mod answers;
mod schedule;
mod shard;
mod spending;
mod trial;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jig_agent::{Budget, Limits, Stop};
use jig_llm::Usage;
use serde_json::json;

pub use self::shard::Shard;
pub(crate) use self::spending::Tap;
use crate::{Error, Isolation, Labels, Report, Solver, Suite, Summary, Task, TaskRun, git};

type Listener = dyn Fn(&Progress<'_>) + Send + Sync;

/// Gives each task of a suite to a [`Solver`], and writes a [`Report`].
#[must_use]
pub struct Runner {
    suite: Suite,
    solver: Box<dyn Solver>,
    isolation: Isolation,
    root: PathBuf,
    checks: Vec<String>,
    check_timeout: Duration,
    jobs: usize,
    reps: u32,
    max_tasks: usize,
    shard: Shard,
    cost_weight: f64,
    scratch: Option<PathBuf>,
    traces: Option<PathBuf>,
    secrets: Vec<String>,
    hidden: Vec<PathBuf>,
    listener: Option<Box<Listener>>,
    budget: Budget,
}

/// How far a suite has got.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The run that has just ended, if one has. They end in no fixed order.
    pub ended: Option<&'a TaskRun>,
    /// The totals of the runs that have ended, those of an earlier sitting included.
    pub summary: &'a Summary,
    /// How many runs there will be in all.
    pub planned: usize,
    /// What the suite has spent, on unfinished runs too.
    pub spent: Usage,
}

/// How a suite ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    /// The report's totals.
    pub summary: Summary,
    /// How many of its runs were there already.
    pub resumed: usize,
    /// Why some runs are missing, if they are.
    pub stop: Option<Stop>,
    /// Where the report is.
    pub path: PathBuf,
}

impl Ending {
    /// Reads the report, with every run's patch. While the suite runs they are kept only on disk.
    pub fn load_report(&self) -> Result<Report, Error> {
        Report::load(&self.path)
    }
}

impl Runner {
    /// Runs each task once, one at a time, with no cap.
    pub fn new(suite: Suite, solver: impl Solver + 'static, isolation: Isolation) -> Self {
        Self {
            suite,
            solver: Box::new(solver),
            isolation,
            root: ".".into(),
            checks: Vec::new(),
            check_timeout: Duration::from_secs(600),
            jobs: 1,
            reps: 1,
            max_tasks: usize::MAX,
            shard: Shard::ALL,
            cost_weight: 0.0,
            scratch: None,
            traces: None,
            secrets: Vec::new(),
            hidden: Vec::new(),
            listener: None,
            budget: Budget::new(Limits::none()),
        }
    }

    /// Sets the project of tasks that name none. The default is the current folder.
    pub fn root(self, root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..self }
    }

    /// Sets the checks of tasks that have none.
    pub fn checks(self, checks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { checks: checks.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets how long one run of a check may take. The default is ten minutes.
    pub fn check_timeout(self, check_timeout: Duration) -> Self {
        Self { check_timeout, ..self }
    }

    /// Sets how many tasks run at a time.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: jobs.max(1), ..self }
    }

    /// Sets how often each task is run.
    pub fn reps(self, reps: u32) -> Self {
        Self { reps: reps.max(1), ..self }
    }

    /// Runs only the first so many tasks.
    pub fn max_tasks(self, max_tasks: usize) -> Self {
        Self { max_tasks, ..self }
    }

    /// Runs only this part of those.
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Holds the whole suite to the tokens, cost and time of `budget`, but not to its steps. What
    /// earlier sittings spent is charged to it first, and only calls that are under way can go past it.
    ///
    /// Keep a clone to [interrupt](Budget::interrupt) the suite in good order.
    pub fn budget(self, budget: impl Into<Budget>) -> Self {
        Self { budget: budget.into(), ..self }
    }

    /// Sets what a dollar weighs in the report's [score](Summary::score).
    pub fn cost_weight(self, cost_weight: f64) -> Self {
        Self { cost_weight, ..self }
    }

    /// Makes the copies in `folder`, in place of a temporary one. It must hold nothing that a task
    /// needs. The next run there removes what a killed one left.
    pub fn scratch(self, folder: impl Into<PathBuf>) -> Self {
        Self { scratch: Some(folder.into()), ..self }
    }

    /// Keeps each run's trace in `folder`.
    pub fn traces(self, folder: impl Into<PathBuf>) -> Self {
        Self { traces: Some(folder.into()), ..self }
    }

    /// Keeps these texts, such as keys, out of the [traces](Self::traces).
    pub fn secrets(self, secrets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { secrets: secrets.into_iter().map(Into::into).collect(), ..self }
    }

    /// Keeps one more file or folder from the agent.
    pub fn hide(mut self, path: impl Into<PathBuf>) -> Self {
        self.hidden.push(path.into());
        self
    }

    /// Calls `listener` at the start, after each run, and about once a second.
    pub fn progress(self, listener: impl Fn(&Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// What the report will be labelled with.
    pub fn labels(&self) -> Labels {
        let mut identity = self.solver.identity();
        let settings = &mut identity.settings;
        settings.insert("checks.timeout".into(), self.check_timeout.as_secs().to_string());
        // An agent that may use the network may find the answer there.
        if self.isolation.has_network() {
            settings.insert("sandbox.allow_network".into(), "true".into());
        }
        if !self.checks.is_empty() {
            settings.insert("checks.commands".into(), json!(self.checks).to_string());
        }
        let tasks = &self.suite.tasks;
        let is_one_project = tasks
            .windows(2)
            .all(|pair| pair.first().map(|it| &it.dir) == pair.last().map(|it| &it.dir));
        let project = tasks.first().filter(|_| is_one_project).map(|it| self.source(it));
        let is_id = |it: &String| it.len() >= 7 && it.bytes().all(|it| it.is_ascii_hexdigit());
        let hidden: BTreeSet<_> = tasks.iter().filter_map(|it| it.hidden_dir.as_ref()).collect();
        let suite_hash = hidden.into_iter().fold(self.suite.hash(), |so_far, folder| {
            crate::hash(so_far + &crate::hash_files(&self.suite.locate(folder)))
        });
        Labels {
            suite: self.suite.name.clone(),
            suite_hash,
            suite_tasks: tasks.len(),
            commit: git::state(&project.unwrap_or_else(|| self.suite.locate(".".as_ref()))),
            pinned: tasks.iter().all(|task| task.commit.as_ref().is_some_and(is_id)),
            agent: identity.name,
            models: identity.models,
            config_hash: crate::hash(json!(identity.settings).to_string()),
            settings: identity.settings,
            jig_version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    fn source(&self, task: &Task) -> PathBuf {
        task.dir.as_ref().map_or_else(|| self.root.clone(), |dir| self.suite.locate(dir))
    }
}

impl std::fmt::Debug for Runner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runner").field("suite", &self.suite.name).finish_non_exhaustive()
    }
}
