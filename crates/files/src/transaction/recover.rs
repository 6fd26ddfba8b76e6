//! Ending a commit that failed, or whose process died.

use super::{
    commit::remove_empty,
    journal::{Intent, Journal, Phase, failure},
    step::{Step, is_there},
};
use crate::{Error, Root};

/// What [`Root::recover`] made of a commit that was cut off.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interrupted {
    /// Whether the commit was completed. If not, it was taken back.
    pub is_completed: bool,
    /// Its files that were left as they are, since something else has changed them or has removed
    /// their old copies.
    pub changed: Vec<String>,
}

pub(crate) fn recover(root: &Root, waits: bool) -> Result<Option<Interrupted>, Error> {
    let Some(journal) = Journal::abandoned(root, waits).map_err(failure)? else { return Ok(None) };
    let (intent, phase) = journal.read(root)?;
    if matches!(phase, Phase::Preparing | Phase::Settled) {
        return settle(journal, &intent).map(|()| None);
    }
    let is_changed = |step: &&Step| !step.holds(step.before) && !step.holds(step.after);
    let changed: Vec<&Step> = intent.steps.iter().filter(is_changed).collect();
    let is_made_by_hand = |step: &Step| !step.was_taken() && step.holds(step.after);
    // Nobody was told that the commit landed, so it goes back, unless it has been built upon.
    let is_built_upon = (!changed.is_empty() || intent.steps.iter().any(is_made_by_hand))
        && changed.iter().all(|step| step.was_taken());
    // Someone has reverted the file, or has deleted the new one that waited beside it.
    let is_undone = |step: &Step| step.was_taken() && step.holds(step.before);
    let is_completed = phase == Phase::Forward
        && !intent.steps.iter().any(is_undone)
        && (is_built_upon || intent.steps.iter().all(Step::was_taken));
    if is_completed {
        let waiting = intent.steps.iter().filter(|it| !it.was_taken() && it.holds(it.before));
        for step in waiting {
            step.take().map_err(|cause| Error::Io { path: step.name.clone(), cause })?;
        }
    } else {
        take_back(&journal, &intent, &intent.steps)
            .map_err(|(step, cause)| Error::Io { path: step.name.clone(), cause })?;
    }
    let is_left = |step: &&Step| !step.holds(if is_completed { step.after } else { step.before });
    let changed = intent.steps.iter().filter(is_left).map(|step| step.name.clone()).collect();
    settle(journal, &intent).map(|()| Some(Interrupted { is_completed, changed }))
}

/// Takes back those of `steps` whose files are still as the commit left them. After a failure the
/// journal must stay, for the next attempt.
pub(super) fn take_back<'s>(
    journal: &Journal,
    intent: &Intent,
    steps: &'s [Step],
) -> Result<(), (&'s Step, std::io::Error)> {
    // A full disk is no reason not to go back.
    let _ = journal.enter(Phase::Back);
    let can_go_back = |step: &&Step| {
        step.was_taken()
            && (step.before.is_none() || is_there(&step.old_file()))
            && step.holds(step.after)
    };
    let failures: Vec<_> = (steps.iter().rev().filter(can_go_back))
        .filter_map(|step| Some((step, step.take_back().err()?)))
        .collect();
    remove_empty(&intent.folders);
    failures.into_iter().next().map_or(Ok(()), Err)
}

/// Removes all trace of a commit, the journal last.
pub(super) fn settle(journal: Journal, intent: &Intent) -> Result<(), Error> {
    // An empty journal lacks even its version, which must come first.
    if !intent.steps.is_empty() {
        let _ = journal.enter(Phase::Settled);
    }
    intent.steps.iter().for_each(Step::clear_aside);
    journal.remove().map_err(failure)
}
