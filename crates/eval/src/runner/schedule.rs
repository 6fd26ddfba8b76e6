//! Starts runs as others end, and records each result at once.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jig_agent::{Budget, Limits, Stop};
use tokio::runtime::Handle;
use tokio::task::JoinSet;

use super::trial::Bench;
use super::{Ending, Progress, Runner, answers};
use crate::error::At;
use crate::report::Journal;
use crate::{Error, Summary, TaskRun, Verdict};

const TICK: Duration = Duration::from_secs(1);

/// Runs have threads of their own, which would otherwise go on if the suite's future were dropped.
struct StopOnDrop(Budget);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.interrupt();
    }
}

impl Runner {
    /// Runs the suite and writes its report to `report`, even if it is stopped.
    ///
    /// Results that are there already are kept, and only the missing and blocked runs are made. Fails
    /// with [`Error::Mismatch`] if they have other labels.
    pub async fn run(mut self, report: impl AsRef<Path>) -> Result<Ending, Error> {
        let report = report.as_ref();
        self.suite.validate()?;
        let temporary = tempfile::tempdir().at(std::env::temp_dir())?;
        let parent = self.scratch.clone().unwrap_or_else(|| temporary.path().into());
        for folder in self.traces.iter().chain([&parent]) {
            std::fs::create_dir_all(folder).at(folder)?;
        }
        // Tried first, so that a bad grant leaves no journal behind.
        self.isolation.sandbox([])?;
        let mut journal = Journal::open(report, self.labels())?;
        self.hidden.extend(self.traces.clone());
        let answers = answers::files(&self.suite, report, &self.hidden);
        let projects = answers::projects(self.suite.tasks.iter().map(|task| self.source(task)));
        let unreadable = answers.iter().cloned().chain(projects).chain([parent.clone()]);
        self.isolation = self.isolation.hiding(unreadable);
        // A share, so that the end of this suite does not interrupt the caller's own budget.
        self.budget = self.budget.share(Limits::none());
        let _stop = StopOnDrop(self.budget.clone());
        let sandbox = self.isolation.sandbox([])?;
        let bench = Arc::new(Bench { runner: self, sandbox, parent, answers });

        let (resumed, stop) = schedule(&bench, &mut journal).await?;
        let summary = journal.finish(report, stop.is_none(), bench.runner.cost_weight)?;
        Ok(Ending { summary, resumed, stop, path: report.into() })
    }

    /// Every task gets its first repetition before any gets its second, so that a suite that is cut
    /// short covers as many as it can.
    fn plan(&self) -> impl Iterator<Item = (usize, u32)> {
        let positions =
            || (0..self.suite.tasks.len().min(self.max_tasks)).filter(|it| self.shard.holds(*it));
        (1..=self.reps).flat_map(move |rep| positions().map(move |position| (position, rep)))
    }
}

async fn schedule(
    bench: &Arc<Bench>,
    journal: &mut Journal,
) -> Result<(usize, Option<Stop>), Error> {
    let (runner, mut summary) = (&bench.runner, Summary::default());
    runner.budget.charge(journal.discarded());
    for run in journal.runs() {
        let run = run?;
        runner.budget.charge(run.metrics.usage);
        if run.verdict != Verdict::Blocked {
            summary.add(&run);
        }
    }
    let resumed = summary.total;
    let planned = resumed + runner.plan().filter(|&(at, rep)| !journal.has_result(at, rep)).count();
    let tell = |ended: Option<&TaskRun>, summary: &Summary| {
        let progress = Progress { ended, summary, planned, spent: runner.budget.usage() };
        runner.listener.iter().for_each(|listener| listener(&progress));
    };
    tell(None, &summary);

    let (mut plan, mut running) = (runner.plan(), JoinSet::new());
    loop {
        while runner.budget.check().is_ok()
            && running.len() < runner.jobs
            && let Some((position, rep)) = plan.find(|&(at, rep)| !journal.has_result(at, rep))
        {
            let (bench, runtime) = (Arc::clone(bench), Handle::current());
            // Copying, indexing and parsing all block, so each run gets a thread.
            running.spawn_blocking(move || {
                let task = bench.runner.suite.tasks.get(position)?;
                Some(runtime.block_on(bench.trial(task, position, rep)))
            });
        }
        match tokio::time::timeout(TICK, running.join_next()).await {
            Err(_) => tell(None, &summary),
            Ok(None) => break,
            Ok(Some(Ok(Some(Ok(run))))) => {
                summary.add(&run);
                journal.add(run.clone())?;
                tell(Some(&run), &summary);
            }
            Ok(Some(Ok(Some(Err(spent))))) => journal.discard(spent)?,
            Ok(Some(Ok(None))) => {}
            Ok(Some(Err(error))) => return Err(Error::Unusable(error.to_string())),
        }
    }
    Ok((resumed, runner.budget.check().err().filter(|_| summary.total < planned)))
}
