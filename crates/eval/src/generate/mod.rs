//! Makes a suite from a repository.

mod bugs;
mod history;
mod inject;
mod kind;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jig_sandbox::{Sandbox, Scratch};
use jig_verify::{CommandCheck, Outcome, TestOutcome};

pub use self::kind::TaskKind;
use crate::error::At;
use crate::oracle::{self, Results};
use crate::{Error, Suite, Task};

type Listener = dyn Fn(&GeneratorProgress<'_>) + Send + Sync;

/// How far a [`Generator`] has got.
#[derive(Debug)]
#[non_exhaustive]
pub struct GeneratorProgress<'a> {
    /// How many tasks there are so far.
    pub made: usize,
    /// The task that has just been made, if one has.
    pub task: Option<&'a Task>,
}

/// Makes tasks from a project, keeping only those that its real tests catch. The project is only read.
#[must_use]
pub struct Generator {
    root: PathBuf,
    sandbox: Arc<dyn Sandbox>,
    checks: Vec<String>,
    check_timeout: Duration,
    kinds: Vec<TaskKind>,
    max_tasks: usize,
    seed: u64,
    max_commits: usize,
    max_lines: usize,
    visible_tests: bool,
    scratch: PathBuf,
    listener: Option<Box<Listener>>,
}

impl Generator {
    /// Makes up to 20 tasks of all kinds from the project at `root`, with its usual test command.
    pub fn new(root: impl Into<PathBuf>, sandbox: impl Sandbox + 'static) -> Self {
        Self {
            root: root.into(),
            sandbox: Arc::new(sandbox),
            checks: Vec::new(),
            check_timeout: Duration::from_secs(600),
            kinds: TaskKind::ALL.into(),
            max_tasks: 20,
            seed: 1,
            max_commits: 200,
            max_lines: 200,
            visible_tests: false,
            scratch: std::env::temp_dir(),
            listener: None,
        }
    }

    /// Names the commands that run the tests.
    pub fn checks(self, checks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { checks: checks.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets how long one run of a check may take. The default is ten minutes.
    pub fn check_timeout(self, check_timeout: Duration) -> Self {
        Self { check_timeout, ..self }
    }

    /// Makes only these kinds, which take turns.
    pub fn kinds(self, kinds: impl IntoIterator<Item = TaskKind>) -> Self {
        Self { kinds: kinds.into_iter().collect(), ..self }
    }

    /// Sets the most tasks to make.
    pub fn max_tasks(self, max_tasks: usize) -> Self {
        Self { max_tasks, ..self }
    }

    /// Chooses other bugs. The same project and seed give the same suite.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many of the latest commits to look at. The default is 200.
    pub fn max_commits(self, max_commits: usize) -> Self {
        Self { max_commits, ..self }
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

    /// Calls `listener` before each try, and with each new task.
    pub fn progress(
        self,
        listener: impl Fn(&GeneratorProgress<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Makes the suite. Its warnings say which kinds ran out, and why.
    pub async fn generate(mut self) -> Result<Suite, Error> {
        self.root = self.root.canonicalize().at(&self.root)?;
        let scratch = Scratch::create_in(&self.root, &self.scratch)?.detach()?;
        if self.checks.is_empty() {
            let usual = jig_verify::usual_check(&*self.sandbox, &scratch).await;
            let unknown = || Error::Unusable("found no test command; name one as a check".into());
            self.checks.push(usual.ok_or_else(unknown)?);
        }
        let project = self.root.file_name().unwrap_or("project".as_ref()).to_string_lossy();
        let mut suite = Suite::new(project, Vec::new());
        let (mut history, mut injector) = (history::History::default(), None);
        let mut kinds = std::collections::VecDeque::from(self.kinds.clone());
        while suite.tasks.len() < self.max_tasks
            && let Some(kind) = kinds.pop_front()
        {
            let tell = || self.tell(suite.tasks.len(), None);
            let found = match (kind, &mut injector) {
                (TaskKind::History, _) => history.next(&self, &tell).await?,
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
                Err(why) => {
                    suite.warnings.push(format!("no more `{}` tasks: {why}", kind.as_str()))
                }
                Ok(mut task) => {
                    task.name = format!("{}-{}-{}", suite.name, kind.as_str(), task.name);
                    task.tags.insert(0, kind.as_str().into());
                    (task.checks, task.dir) = (self.checks.clone(), Some(self.root.clone()));
                    self.tell(suite.tasks.len() + 1, Some(&task));
                    suite.tasks.push(task);
                    kinds.push_back(kind);
                }
            }
        }
        Ok(suite)
    }

    fn tell(&self, made: usize, task: Option<&Task>) {
        self.listener.iter().for_each(|listener| listener(&GeneratorProgress { made, task }));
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
