//! The trees that the checks have judged, so that correct work is never lost.

use std::time::Duration;

use jig_sandbox::Snapshot;
use jig_sandbox::internal::without;
use jig_tools::{Effect, FnTool, tool};
use jig_verify::{Assessment, Trial, Verdict, WrittenCheck};

use crate::job::lock;
use crate::{Error, Event, Job};

pub(crate) const RUN_CHECKS: &str = "run_checks";
/// Each check has a timeout of its own.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

#[derive(Default)]
pub(crate) struct Candidates {
    /// Each judged tree, with the one last asked about at the end.
    judged: Vec<(Snapshot, Assessment)>,
    /// The tree of an earlier run that the user has asked to have changed.
    pub(crate) superseded: Option<Snapshot>,
}

impl Candidates {
    fn of(&self, tree: &Snapshot) -> Option<&(Snapshot, Assessment)> {
        self.judged.iter().find(|(seen, _)| seen == tree)
    }

    fn set(&mut self, tree: Snapshot, assessment: Assessment) {
        self.judged.retain(|(seen, _)| *seen != tree);
        self.judged.push((tree, assessment));
    }

    /// What to tell a user whose feedback has left the tree as it was.
    pub(crate) fn unheeded(&self, present: &Snapshot) -> Option<&'static str> {
        let warning = match self.judged.iter().any(|(tree, _)| tree != present) {
            true => "the changes made for the feedback were undone: this is the earlier patch",
            false => "nothing was changed for the feedback: this is the earlier patch",
        };
        (self.superseded.as_ref() == Some(present)).then_some(warning)
    }

    /// The best tree, if it is worth going back to from `present`.
    fn better_than(&self, present: &Snapshot) -> Option<(Snapshot, Assessment)> {
        let merit =
            |(tree, it): &(Snapshot, Assessment)| match self.superseded.as_ref() == Some(tree) {
                // What the user asked for gives way to it only by failing.
                true => (it.verdict.min(Verdict::Unverified), 0),
                false => (it.verdict, it.evidence.fixed.len()),
            };
        let best = self.judged.iter().max_by_key(|it| merit(it))?;
        let is_better = self.of(present).is_none_or(|present| merit(present) < merit(best));
        (is_better && best.1.verdict != Verdict::Failed).then(|| best.clone())
    }
}

impl Job {
    /// Judges the tree as it is now. The same content is never checked twice, and the run will not
    /// end on a tree that is worse than one assessed here.
    pub async fn assess(&self) -> Result<Assessment, Error> {
        let snapshot = self.snapshot()?;
        if snapshot == self.scratch().original() {
            return self.judge().await;
        }
        let assessment = match self.known(&snapshot) {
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
        assessment.hits = proven.hits;
        self.replace_assessment(assessment)
    }

    /// Runs a check that a model wrote on the original tree and the present one, and adds what it
    /// shows to the present tree's [assessment](Self::assess).
    pub async fn try_written(&self, check: &WrittenCheck) -> Result<Trial, Error> {
        let before = self.assess().await?;
        let WrittenCheck { path, content, command, .. } = check;
        let name = format!(
            "written check {:?}",
            (self.fingerprint(&self.snapshot()?), path, command, content)
        );
        let run = async {
            Ok(self.budget().within(self.verifier().try_written(self.scratch(), check)).await??)
        };
        let trial = self.recorded(&name, run).await?;
        let after = before.clone().after_trial(&trial);
        if after != before {
            self.replace_assessment(after)?;
        }
        Ok(trial)
    }

    /// Goes back to the best tree assessed so far if the present one is worse or unjudged, and
    /// returns the assessment of the tree that is left. A tie keeps the present tree.
    pub fn restore_best(&self) -> Result<Option<Assessment>, Error> {
        let snapshot = self.snapshot()?;
        let better = lock(&self.shared.candidates).better_than(&snapshot);
        let Some((snapshot, best)) = better else { return Ok(self.known(&snapshot)) };
        self.stage("going back to an earlier, better patch");
        self.rollback(&snapshot)?;
        lock(&self.shared.candidates).set(snapshot, best.clone());
        Ok(Some(best))
    }

    fn known(&self, snapshot: &Snapshot) -> Option<Assessment> {
        lock(&self.shared.candidates).of(snapshot).map(|(_, assessment)| assessment.clone())
    }

    /// Notes a state of the tree, so that the gates notice what a later edit drops.
    pub(crate) fn note_draft(&self, snapshot: &Snapshot) {
        // Whatever needs the tree next will report a failure properly.
        if let Ok(patch) = self.scratch().patch_between(&self.scratch().original(), snapshot) {
            lock(&self.shared.intent).record(&patch);
        }
    }

    async fn judge(&self) -> Result<Assessment, Error> {
        let intent = lock(&self.shared.intent).clone();
        Ok(self.verifier().assess_for(self.scratch(), &intent).await?)
    }

    /// A tool that tells a model what the checks say of the tree.
    pub(crate) fn run_checks(&self) -> FnTool {
        let job = self.clone();
        let run = move |Nothing {}| {
            let job = job.clone();
            async move {
                let it = job.assess().await?;
                let parts = [Some(format!("Result: {}.", it.reason)), it.objections(), it.feedback];
                Ok(parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
            }
        };
        let tool = tool(RUN_CHECKS, "Run the project's checks.", run);
        tool.with_effect(Effect::Check).with_timeout(NO_TIMEOUT)
    }

    pub(crate) fn last_assessment(&self) -> Option<Assessment> {
        lock(&self.shared.candidates).judged.last().map(|(_, assessment)| assessment.clone())
    }

    fn fingerprint(&self, snapshot: &Snapshot) -> String {
        without(snapshot.clone(), &self.shared.own_file).fingerprint()
    }

    async fn check(&self, snapshot: &Snapshot) -> Result<Assessment, Error> {
        let tree = self.fingerprint(snapshot);
        if let Some(recorded) = self.shared.journal.assessment(&tree) {
            return Ok(recorded);
        }
        self.stage("running the checks on the changed code");
        let assessment = self.budget().within(self.judge()).await??;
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
