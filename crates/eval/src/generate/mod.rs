//! Makes a suite from a repository.

mod bugs;
mod history;
mod inject;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jig_sandbox::{Sandbox, Scratch};
use jig_verify::{CommandCheck, Outcome, TestOutcome};

use crate::error::At;
use crate::oracle::{self, Results};
use crate::{Error, Suite, Task};

/// Where a generated task comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A commit whose tests fail before it and pass after it.
    History,
    /// One wrong or missing line.
    Line,
    /// Two or three of those, each of which breaks a test.
    Hunks,
    /// A function with its body taken out.
    Gutted,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::History, Self::Line, Self::Hunks, Self::Gutted];

    /// The word for it, which is each task's first tag.
    pub fn name(self) -> &'static str {
        match self {
            Self::History => "history",
            Self::Line => "line",
            Self::Hunks => "hunks",
            Self::Gutted => "gutted",
        }
    }
}

impl std::str::FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name);
        kind.ok_or_else(|| Error::Unusable("expected history, line, hunks or gutted".into()))
    }
}

type Listener = dyn Fn(usize, Option<&Task>) + Send + Sync;

/// Makes tasks from a project, keeping only those that its real tests catch. The project is only read.
#[must_use]
pub struct Generator {
    root: PathBuf,
    sandbox: Arc<dyn Sandbox>,
    checks: Vec<String>,
    check_timeout: Duration,
    kinds: Vec<Kind>,
    count: usize,
    seed: u64,
    commits: usize,
    max_lines: usize,
    visible_tests: bool,
    scratch: PathBuf,
    listener: Option<Box<Listener>>,
}

impl Generator {
    /// Makes up to 20 tasks of all kinds from the project at `root`, with its usual test command.
    pub fn new(root: impl Into<PathBuf>, sandbox: Arc<dyn Sandbox>) -> Self {
        Self {
            root: root.into(),
            sandbox,
            checks: Vec::new(),
            check_timeout: Duration::from_secs(600),
            kinds: Kind::ALL.into(),
            count: 20,
            seed: 1,
            commits: 200,
            max_lines: 200,
            visible_tests: false,
            scratch: std::env::temp_dir(),
            listener: None,
        }
    }

    /// Names the commands that run the tests.
    pub fn checks(self, checks: Vec<String>) -> Self {
        Self { checks, ..self }
    }

    /// Sets how long one run of a check may take. The default is ten minutes.
    pub fn check_timeout(self, check_timeout: Duration) -> Self {
        Self { check_timeout, ..self }
    }

    /// Makes only these kinds, which take turns.
    pub fn kinds(self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        Self { kinds: kinds.into_iter().collect(), ..self }
    }

    /// Sets the most tasks to make.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Chooses other bugs. The same project and seed give the same suite.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many of the latest commits to look at. The default is 200.
    pub fn commits(self, commits: usize) -> Self {
        Self { commits, ..self }
    }

    /// Passes over commits that add and remove more lines of code. The default is 200.
    pub fn max_lines(self, max_lines: usize) -> Self {
        Self { max_lines, ..self }
    }

    /// Lets the agent see a commit's tests, which are otherwise hidden.
    pub fn visible_tests(self, visible_tests: bool) -> Self {
        Self { visible_tests, ..self }
    }

    /// Makes the copies in `folder`.
    pub fn scratch(self, folder: impl Into<PathBuf>) -> Self {
        Self { scratch: folder.into(), ..self }
    }

    /// Calls `listener` with the number of tasks so far: before each try, and with each new task.
    pub fn progress(self, listener: impl Fn(usize, Option<&Task>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Makes the suite. Its warnings say which kinds ran out, and why.
    pub async fn generate(mut self) -> Result<Suite, Error> {
        self.root = self.root.canonicalize().at(&self.root)?;
        let scratch = Scratch::create(&self.root, &self.scratch)?.detach()?;
        if self.checks.is_empty() {
            let usual = jig_verify::usual_check(&*self.sandbox, &scratch).await;
            let unknown = || Error::Unusable("found no test command; name one as a check".into());
            self.checks.push(usual.ok_or_else(unknown)?);
        }
        let project = self.root.file_name().unwrap_or("project".as_ref()).to_string_lossy();
        let mut suite = Suite::new(project, Vec::new());
        let (mut history, mut injector) = (history::History::default(), None);
        let mut kinds = std::collections::VecDeque::from(self.kinds.clone());
        while suite.tasks.len() < self.count
            && let Some(kind) = kinds.pop_front()
        {
            let tell = || self.listener.iter().for_each(|it| it(suite.tasks.len(), None));
            let found = match (kind, &mut injector) {
                (Kind::History, _) => history.next(&self, &tell).await?,
                (_, Some(injector)) => inject::Injector::next(injector, kind, &tell).await?,
                (_, unset) => {
                    tell();
                    unset
                        .insert(inject::Injector::start(&self, &scratch).await?)
                        .next(kind, &tell)
                        .await?
                }
            };
            match found {
                Err(why) => suite.warnings.push(format!("no more `{}` tasks: {why}", kind.name())),
                Ok(mut task) => {
                    task.name = format!("{}-{}-{}", suite.name, kind.name(), task.name);
                    task.tags.insert(0, kind.name().into());
                    (task.checks, task.dir) = (self.checks.clone(), Some(self.root.clone()));
                    self.listener.iter().for_each(|it| it(suite.tasks.len() + 1, Some(&task)));
                    suite.tasks.push(task);
                    kinds.push_back(kind);
                }
            }
        }
        Ok(suite)
    }

    async fn run(&self, scratch: &Scratch, timeout: Duration) -> Result<Results, Error> {
        let checks = self.checks.iter().map(|line| Ok(CommandCheck::parse(line)?.timeout(timeout)));
        oracle::run(&checks.collect::<Result<Vec<_>, Error>>()?, &*self.sandbox, scratch).await
    }
}

/// A task, or why there are no more.
type Found = Result<Task, String>;

/// The tests that pass in `good` and not in `bad`, if `bad` fails for a reason of its own. There are
/// none if the checks say no more than their exit codes.
fn broken(good: &Results, bad: &Results) -> Option<Vec<String>> {
    let (passing, now) = (good.index(), bad.index());
    let is_failure = |outcome: &Outcome| matches!(outcome, Outcome::Failed | Outcome::Passed);
    if bad.all_pass() || !bad.0.iter().all(|report| is_failure(&report.outcome)) {
        return None;
    }
    if good.tests().next().is_none() {
        return good.all_pass().then(Vec::new);
    }
    let ids = good.with(TestOutcome::Passed).filter(|id| passing.passes(id) == Some(true));
    let mut ids: Vec<_> =
        ids.filter(|id| now.passes(id) != Some(true)).map(str::to_owned).collect();
    ids.sort();
    ids.dedup();
    (!ids.is_empty()).then_some(ids)
}

impl std::fmt::Debug for Generator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Generator").field("root", &self.root).finish_non_exhaustive()
    }
}
