//! The trees that the checks have judged, so that correct work is never lost.

use std::time::Duration;

use jig_sandbox::Snapshot;
use jig_tools::{Effect, FnTool, tool};
use jig_verify::{Assessment, Verdict};

use crate::job::lock;
use crate::{Error, Event, Job};

pub(crate) const RUN_CHECKS: &str = "run_checks";
/// Each check has a timeout of its own.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

/// Each judged tree, with the one last asked about at the end.
#[derive(Default)]
pub(crate) struct Candidates(Vec<(Snapshot, Assessment)>);

impl Candidates {
    fn of(&self, tree: &Snapshot) -> Option<Assessment> {
        self.0.iter().find(|(seen, _)| seen == tree).map(|(_, it)| it.clone())
    }

    fn set(&mut self, tree: Snapshot, assessment: Assessment) {
        self.0.retain(|(seen, _)| *seen != tree);
        self.0.push((tree, assessment));
    }
}

fn merit(assessment: &Assessment) -> impl Ord + use<> {
    (assessment.verdict, assessment.evidence.fixed.len())
}

impl Job {
    /// Judges the tree as it is now. The same content is never checked twice, and the run will not
    /// end on a tree that is worse than one assessed here.
    pub async fn assess(&self) -> Result<Assessment, Error> {
        let snapshot = self.snapshot()?;
        if snapshot == self.scratch().original() {
            return Ok(self.verifier().assess(self.scratch()).await?);
        }
        let known = lock(&self.shared.candidates).of(&snapshot);
        let assessment = match known {
            Some(known) => known,
            None => self.check(&snapshot).await?,
        };
        lock(&self.shared.candidates).set(snapshot, assessment.clone());
        Ok(assessment)
    }

    /// Replaces the present tree's assessment, as a judge's veto does. An opinion is not evidence,
    /// so the verdict can only fall and the evidence stays as it is.
    pub async fn amend(&self, mut assessment: Assessment) -> Result<Assessment, Error> {
        let proven = self.assess().await?;
        if assessment.verdict > proven.verdict {
            return Ok(proven);
        }
        (assessment.evidence, assessment.tests_changed) = (proven.evidence, proven.tests_changed);
        self.replace_assessment(assessment)
    }

    /// Goes back to the best tree assessed so far if the present one is worse or unjudged, and
    /// returns the assessment of the tree that is left. A tie keeps the present tree.
    pub fn restore_best(&self) -> Result<Option<Assessment>, Error> {
        let snapshot = self.snapshot()?;
        let candidates = lock(&self.shared.candidates);
        let best = candidates.0.iter().max_by_key(|(_, it)| merit(it)).cloned();
        let present = candidates.of(&snapshot);
        drop(candidates);
        match best {
            Some((snapshot, best))
                if best.verdict != Verdict::Failed
                    && present.as_ref().is_none_or(|present| merit(present) < merit(&best)) =>
            {
                self.stage("going back to an earlier, better patch");
                self.rollback(&snapshot)?;
                lock(&self.shared.candidates).set(snapshot, best.clone());
                Ok(Some(best))
            }
            _ => Ok(present),
        }
    }

    /// A tool that tells a model what the checks say of the tree.
    pub(crate) fn run_checks(&self) -> FnTool {
        let job = self.clone();
        let run = move |Nothing {}| {
            let job = job.clone();
            async move {
                let Assessment { reason, feedback, .. } = job.assess().await?;
                Ok(format!("Result: {reason}.\n{}", feedback.unwrap_or_default()))
            }
        };
        let tool = tool(RUN_CHECKS, "Run the project's checks.", run);
        tool.with_effect(Effect::Check).with_timeout(NO_TIMEOUT)
    }

    pub(crate) fn last_assessment(&self) -> Option<Assessment> {
        lock(&self.shared.candidates).0.last().map(|(_, assessment)| assessment.clone())
    }

    async fn check(&self, snapshot: &Snapshot) -> Result<Assessment, Error> {
        let tree = snapshot.clone().without(&self.shared.own_file).fingerprint();
        if let Some(recorded) = self.shared.journal.assessment(&tree) {
            return Ok(recorded);
        }
        self.stage("running the checks on the changed code");
        let assessment = self.budget().within(self.verifier().assess(self.scratch())).await??;
        self.emit(Event::Assessed { tree, assessment: assessment.clone() });
        Ok(assessment)
    }

    fn replace_assessment(&self, assessment: Assessment) -> Result<Assessment, Error> {
        let snapshot = self.snapshot()?;
        // No patch is no candidate.
        if snapshot != self.scratch().original() {
            lock(&self.shared.candidates).set(snapshot, assessment.clone());
            self.emit(Event::Amended { assessment: assessment.clone() });
        }
        Ok(assessment)
    }
}
