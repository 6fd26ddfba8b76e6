//! The course of a run, and the status that it ends with.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jig_llm::{ErrorKind, Usage};
use jig_sandbox::Patch;
use jig_sandbox::internal::without;
use jig_verify::{Assessment, Intent, Verifier};

use crate::job::{Shared, lock};
use crate::journal::Journal;
use crate::run::Past;
use crate::{
    Conclusion, Error, Event, FollowUp, Job, Outcome, Recording, Run, Status, Strategy, is_question,
};

const MOST_DIFF_BYTES: usize = 12_000;

/// What is left when the work ends, before it is given a status.
struct Ending {
    result: Result<Conclusion, Error>,
    assessment: Option<Assessment>,
}

impl Run {
    /// Runs the checks, lets `strategy` work, and judges what it leaves.
    ///
    /// Fails only if the checks cannot be started, the scratch tree cannot be read, or an earlier
    /// run cannot be followed. Any other error is in [`Outcome::error`], beside the work done until
    /// then.
    pub async fn execute(self, strategy: &dyn Strategy) -> Result<Outcome, Error> {
        let started = Instant::now();
        let journal = Arc::new(self.begin(strategy.name())?);
        let (ending, job) = match self.job(&journal).await {
            Ok(job) => (work(&job, self.follows.as_ref(), strategy).await?, Some(job)),
            Err(stop @ Error::Stopped(_)) => (Ending { result: Err(stop), assessment: None }, None),
            Err(error) => return Err(error),
        };
        let patch = self.scratch.patch()?;
        let (status, reason) = ending.status(&patch);
        let Ending { result, assessment } = ending;
        let (mut conclusion, error) = match result {
            Ok(conclusion) => (conclusion, None),
            Err(error) => (Conclusion::default(), Some(error)),
        };
        if let Some(job) = &job {
            let mut warnings = std::mem::take(&mut *lock(&job.shared.warnings));
            warnings.retain(|warning| !conclusion.warnings.contains(warning));
            conclusion.warnings.splice(..0, warnings);
        }
        if let Past::Replayed(recording) = &self.past
            && recording.patch()? != patch
        {
            return Err(Error::Recording(
                "the replay ends in another patch than the run did".into(),
            ));
        }

        let earlier = self.past.recording();
        let recorded = earlier.map(Recording::usage).unwrap_or_default();
        let usage = std::cmp::max_by_key(recorded, self.budget.usage(), Usage::total);
        let context = job.map(|job| job.context_use(&patch)).unwrap_or_default();
        journal.emit(&Event::Finished {
            status,
            reason: reason.clone(),
            patch: patch.to_string(),
            changes: patch.clone(),
            assessment: assessment.clone().map(Box::new),
            summary: conclusion.summary.clone(),
            usage,
            context,
        });
        let duration = started.elapsed() + earlier.map(Recording::duration).unwrap_or_default();
        Ok(Outcome {
            status,
            reason,
            patch,
            assessment,
            conclusion,
            error,
            usage,
            context,
            duration,
        })
    }

    /// Reports the start, or takes up the record.
    fn begin(&self, strategy: &str) -> Result<Journal, Error> {
        let tree = without(self.scratch.original(), &self.own_file()).fingerprint();
        let checks: Vec<String> = self.checks.iter().map(|check| check.name().to_owned()).collect();
        let Some(recording) = self.past.recording() else {
            let journal = Journal::new(self.sinks.clone(), &[], false);
            journal.emit(&Event::Started {
                goal: self.goal.clone(),
                root: self.scratch.origin().to_string_lossy().into_owned(),
                strategy: strategy.to_owned(),
                sandbox: self.sandbox.name().to_owned(),
                checks,
                tree,
                settings: self.settings.clone(),
                follows: self.follows.clone(),
            });
            return Ok(journal);
        };

        let differences = [
            (recording.tree() != tree, "the project's files have changed since that run began"),
            (recording.goal() != self.goal, "that run had another goal"),
            (recording.strategy() != strategy, "that run had another strategy"),
            (recording.checks() != checks, "that run had other checks"),
        ];
        if let Some((_, how)) = differences.iter().find(|(differs, _)| *differs) {
            return Err(Error::Recording(format!("{how}, so its record no longer holds")));
        }
        let past: Vec<Event> = recording.entries().iter().map(|it| it.event.clone()).collect();
        if matches!(self.past, Past::Replayed(_)) {
            recording.patch()?;
            past.iter().for_each(|event| self.sinks.iter().for_each(|sink| sink.emit(event)));
            return Ok(Journal::new(Vec::new(), &past, true));
        }
        self.budget.spend_time(recording.duration());
        let journal = Journal::new(self.sinks.clone(), &past, false);
        journal.emit(&Event::Resumed { settings: self.settings.clone() });
        Ok(journal)
    }

    pub(crate) async fn job(&self, journal: &Arc<Journal>) -> Result<Job, Error> {
        if !self.checks.is_empty() {
            journal.emit(&Event::Stage { doing: "running the checks on the original code".into() });
        }
        let verifier = self.verifier(journal).await?;
        for report in verifier.baseline() {
            journal.emit(&Event::Baseline {
                check: report.check.clone(),
                outcome: report.outcome.clone(),
                tests: report.tests.len(),
                failing: report.failures().map(|test| test.id.clone()).collect(),
            });
        }
        let shared = Shared {
            scratch: Arc::clone(&self.scratch),
            verifier,
            outfit: self.outfit.clone(),
            journal: Arc::clone(journal),
            own_file: self.own_file(),
            intent: Intent::new(&self.goal).expect_change(!is_question(&self.goal)).into(),
            candidates: Default::default(),
            assemblies: Default::default(),
            warnings: Default::default(),
        };
        Ok(Job::new(&self.goal, &self.notes, self.budget.clone(), shared))
    }

    async fn verifier(&self, journal: &Journal) -> Result<Verifier, Error> {
        let mut builder = Verifier::builder(Arc::clone(&self.sandbox)).checks(self.checks.clone());
        if let Some(folder) = &self.baseline_cache {
            builder = builder.cache(folder);
        }
        let start = builder.clone().start(&self.scratch);
        let run = async { Ok::<_, Error>(self.budget.within(start).await??.baseline().to_vec()) };
        let baseline = journal.recorded("baseline", run).await?;
        Ok(builder.resume(baseline)?)
    }

    fn own_file(&self) -> PathBuf {
        let trace = self.past.recording().map(Recording::path).or(self.trace.as_deref());
        let inside = trace.and_then(|path| path.strip_prefix(self.scratch.origin()).ok());
        inside.map(Path::to_owned).unwrap_or_default()
    }
}

async fn work(
    job: &Job,
    follows: Option<&FollowUp>,
    strategy: &dyn Strategy,
) -> Result<Ending, Error> {
    let stopped = async {
        let stop = job.budget().stopped().await;
        job.shared.journal.caught_up().await;
        stop
    };
    let working = async {
        let Some(earlier) = follows else { return strategy.work(job).await };
        job.scratch().reset_to(&earlier.patch)?;
        let start = job.snapshot()?;
        lock(&job.shared.candidates).superseded = Some(start).filter(|_| !earlier.patch.is_empty());
        // Makes the earlier patch a candidate, so that the feedback cannot lose it.
        job.assess().await?;
        strategy.work(&job.with_note(briefing(earlier))?).await
    };
    // The strategy is polled first, so that its agents can give their cancelled calls a result.
    let result = tokio::select! {
        biased;
        result = working => result,
        stop = stopped => Err(stop.into()),
    };
    // Half a replay is not a result, and must not stand in the trace as one.
    if let Err(error @ Error::Recording(_)) = result {
        return Err(error);
    }
    // Work that was cut short is judged too, unless there is no time left for that.
    let assessed = job.assess().await;
    let assessment = job.restore_best()?;
    let now = job.snapshot()?;
    let unheeded = lock(&job.shared.candidates).unheeded(&now);
    unheeded.into_iter().for_each(|warning| job.warn(warning));
    Ok(Ending { result: result.and_then(|it| assessed.map(|_| it)), assessment })
}

fn briefing(FollowUp { patch, summary, feedback }: &FollowUp) -> String {
    let diff = jig_sandbox::excerpt(&format!("{patch:#}"), MOST_DIFF_BYTES);
    let work = match patch.is_empty() {
        true => "It changed no file.".to_owned(),
        false => format!("These changes are already in the files:\n{}", diff.trim_end()),
    };
    let work = format!("{}\n{work}", summary.trim());
    format!(
        "# Earlier work on this task\n{}\n\n# The user's feedback on it, which you must act on\n{}",
        work.trim_start(),
        feedback.join("\n\n")
    )
}

impl Ending {
    fn status(&self, patch: &Patch) -> (Status, String) {
        let (status, reason) = match (&self.result, &self.assessment) {
            (Err(error @ Error::Stopped(_)), _) => return (Status::Stopped, error.to_string()),
            (Err(Error::Model(error)), _) if error.kind() == ErrorKind::ContextOverflow => {
                return (Status::Stopped, error.to_string());
            }
            (Err(error), _) => return (Status::Failed, error.to_string()),
            (Ok(Conclusion { stop: Some(stop), .. }), _) => {
                return (Status::Stopped, stop.to_string());
            }
            (Ok(_), Some(assessment)) if !patch.is_empty() => {
                (assessment.verdict.into(), assessment.reason.as_str())
            }
            (Ok(conclusion), _) if conclusion.is_answer => {
                (Status::Answered, "the goal was a question, and nothing was changed")
            }
            (Ok(_), _) => (Status::Failed, "nothing was changed"),
        };
        (status, reason.to_owned())
    }
}
