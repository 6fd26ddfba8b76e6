//! One run of one task: the oracle's first look, the agent's work, and the verdict.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use jig_agent::Trace;
use jig_llm::Usage;
use jig_orchestrate::Status;
use jig_sandbox::{Patch, Sandbox, Scratch, excerpt};
use jig_verify::CommandCheck;

use super::{Runner, Tap};
use crate::error::At;
use crate::oracle::{Oracle, Ruling};
use crate::trees::Trees;
use crate::{Assignment, Attempt, Changes, Error, Task, TaskRun, Verdict};

const MOST_FAILING: usize = 100;
const MOST_TEXT_BYTES: usize = 4_000;

/// What all the runs of a suite share.
pub(super) struct Bench {
    pub(super) runner: Runner,
    pub(super) sandbox: Arc<dyn Sandbox>,
    pub(super) parent: PathBuf,
    pub(super) answers: Vec<PathBuf>,
}

impl Bench {
    /// The result, or what had been spent when the suite was stopped.
    pub(super) async fn trial(
        &self,
        task: &Task,
        position: usize,
        rep: u32,
    ) -> Result<TaskRun, Usage> {
        let mut run = TaskRun {
            name: task.name.clone(),
            position,
            rep,
            tags: task.tags.clone(),
            task_hash: task.hash(),
            ..TaskRun::default()
        };
        let mut ruling = match unwound(self.rule(task, &mut run)).await {
            Ok(Ok(Some(ruling))) => ruling,
            Ok(Ok(None)) => return Err(run.metrics.usage),
            Ok(Err(error)) => Ruling::new(Verdict::Blocked, error),
            Err(panic) => Ruling::new(Verdict::Blocked, format!("the oracle crashed: {panic}")),
        };
        ruling.failing.truncate(MOST_FAILING);
        let Ruling { verdict, reason, failing, tests_changed, exact } = ruling;
        let reason = excerpt(&reason, MOST_TEXT_BYTES);
        Ok(TaskRun { verdict, reason, failing, tests_changed, exact, ..run })
    }

    async fn rule(&self, task: &Task, run: &mut TaskRun) -> Result<Option<Ruling>, Error> {
        let runner = &self.runner;
        let trees = Trees {
            task,
            source: runner.source(task),
            hidden_dir: task.hidden_dir.as_ref().map(|it| runner.suite.locate(it)),
            parent: &self.parent,
            answers: &self.answers,
        };
        let lines = if task.checks.is_empty() { &runner.checks } else { &task.checks };
        let first_look = async {
            let mut oracle =
                Oracle::start(&trees, &*self.sandbox, lines, runner.check_timeout).await?;
            let objection = match &mut oracle {
                Some(oracle) => oracle.objection().await?,
                None => None,
            };
            Ok::<_, Error>((oracle, objection))
        };
        let Ok(seen) = runner.budget.within(first_look).await else { return Ok(None) };
        let (oracle, objection) = seen?;
        if objection.is_some() {
            return Ok(objection);
        }

        let assignment = self.assign(&trees, lines, run)?;
        let began = Instant::now();
        let worked = assignment.tap.share().within(unwound(runner.solver.work(&assignment))).await;
        run.metrics = assignment.tap.metrics();
        run.metrics.seconds = began.elapsed().as_secs_f64();
        let Some(worked) = worked.ok().filter(|_| !assignment.tap.is_cut_short()) else {
            return Ok(None);
        };
        let patch = assignment.scratch.patch();
        drop(assignment);
        let patch = match patch {
            Ok(patch) => patch,
            Err(error) => {
                let reason = format!("the agent left a tree that cannot be read: {error}");
                return Ok(Some(Ruling::new(Verdict::Failed, reason)));
            }
        };
        run.patch = patch.to_string();
        let attempt = match worked {
            Ok(Ok(attempt)) => attempt,
            Ok(Err(blocked)) => return Ok(Some(Ruling::new(Verdict::Blocked, blocked))),
            Err(panic) => {
                return Ok(Some(Ruling::new(
                    Verdict::Failed,
                    format!("the agent crashed: {panic}"),
                )));
            }
        };
        (run.claim, run.summary) = (attempt.claim, excerpt(&attempt.summary, MOST_TEXT_BYTES));
        // The work is paid for, so it is judged even past the cap on spending.
        let judging = judge(task, oracle.as_ref(), &patch, &attempt);
        let Ok(ruling) = runner.budget.within(judging).await else { return Ok(None) };
        let mut ruling = ruling?;
        if let Some(trouble) = attempt.trouble.filter(|_| ruling.verdict != Verdict::Solved) {
            ruling.reason += &format!("; the agent ended early: {trouble}");
        }
        Ok(Some(ruling))
    }

    fn assign(
        &self,
        trees: &Trees<'_>,
        lines: &[String],
        run: &mut TaskRun,
    ) -> Result<Assignment, Error> {
        let (runner, scratch) = (&self.runner, trees.fresh()?);
        let shown = lines.iter().filter(|line| !needs_hidden_file(line, trees, &scratch));
        let checks = shown.map(|it| Ok(CommandCheck::parse(it)?.timeout(runner.check_timeout)));
        let checks = checks.collect::<Result<_, Error>>()?;
        let mut trace = None;
        if let Some(folder) = &runner.traces {
            let name = run.name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
            let name: String = name.chars().take(50).collect();
            let stem = format!("{}-{name}-{}", run.position + 1, run.rep);
            let mut paths = (1..).map(|number| match number {
                1 => folder.join(format!("{stem}.jsonl")),
                _ => folder.join(format!("{stem}.{number}.jsonl")),
            });
            let path = paths.find(|path| !path.exists()).unwrap_or_default();
            trace = Some(Trace::create(&path).at(&path)?.secrets(&runner.secrets));
            run.trace = path.canonicalize().ok().filter(|it| it.to_str().is_some());
        }
        Ok(Assignment {
            task: trees.task.clone(),
            checks,
            scratch: Arc::new(scratch),
            sandbox: Arc::clone(&self.sandbox),
            isolation: runner.isolation.clone(),
            tap: Tap::new(&runner.budget, trace),
        })
    }
}

async fn judge(
    task: &Task,
    oracle: Option<&Oracle<'_>>,
    patch: &Patch,
    attempt: &Attempt,
) -> Result<Ruling, Error> {
    use Verdict::{Failed, NoOracle, Solved};

    if !task.expect_writes {
        let has_answered = !attempt.summary.trim().is_empty() && attempt.trouble.is_none();
        return Ok(match (patch.is_empty(), has_answered) {
            (true, true) => Ruling::new(Solved, "it answered, and changed nothing"),
            (true, false) => Ruling::new(Failed, "it gave no answer"),
            (false, _) => Ruling::new(Failed, "it changed files, and was expected not to"),
        });
    }
    let Some(oracle) = oracle else {
        return Ok(Ruling::new(NoOracle, "it has no checks, so nothing can judge the patch"));
    };
    let ruling = oracle.judge(patch).await?;
    let (verdict, reason) = match ruling.verdict {
        _ if task.expect_pass => return Ok(ruling),
        Solved => (Failed, "the checks pass, and were expected not to"),
        Failed if attempt.claim == Some(Status::Verified) => {
            (Failed, "it claims a proof that fails")
        }
        Failed => (Solved, "the checks fail, as expected"),
        _ => return Ok(ruling),
    };
    Ok(Ruling { verdict, reason: reason.into(), exact: None, ..ruling })
}

/// The agent could not run such a check, and its line would give away the test's name.
fn needs_hidden_file(line: &str, trees: &Trees<'_>, scratch: &Scratch) -> bool {
    let words = line.split([' ', '\'', '"', '=']).filter_map(|word| word.split("::").next());
    let words = words.map(|word| word.trim_start_matches("./").trim_end_matches('/'));
    let mut missing = words.filter(|it| !it.is_empty() && !scratch.root().path().join(it).exists());
    missing.any(|word| {
        let in_changes = match &trees.task.hidden_tests {
            Some(Changes::Files(files)) => files.keys().any(|it| Path::new(it).starts_with(word)),
            Some(Changes::Diff(diff)) => (diff.lines().filter_map(|it| it.strip_prefix("+++ b/")))
                .any(|path| Path::new(path).starts_with(word)),
            None => false,
        };
        in_changes || trees.hidden_dir.as_ref().is_some_and(|it| it.join(word).exists())
    })
}

/// The future's output, or the message of its panic.
async fn unwound<T>(work: impl Future<Output = T>) -> Result<T, String> {
    let mut work = Box::pin(work);
    std::future::poll_fn(|context| {
        match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
            Ok(poll) => poll.map(Ok),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
                Poll::Ready(Err(text.unwrap_or("a panic").to_owned()))
            }
        }
    })
    .await
}
