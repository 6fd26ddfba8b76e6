//! The search itself: propose, try, and choose among what passes.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use jig_agent::Stop;
use jig_verify::{Location, Verdict};

use super::adviser::Adviser;
use super::agenda::{Agenda, Item, Task};
use super::candidate::Candidate;
use super::reading::Reading;
use super::region::Region;
use super::suggestions::suggest;
use super::trials::{Temporary, Trial, Trials};
use super::vocabulary::Vocabulary;
use super::{Pinpoint, conditions, rules};
use crate::{Error, Event, Job};

/// The first edit that passes is not always the right one, so this many of its rivals are tried...
const RIVALS_TRIED: usize = 30;
/// ...from its own line, and from any whose priority is within this of its own.
const RIVAL_MARGIN: f32 = 1.5;
/// How much the model's view of the whole line counts against an edit's priority.
const GAIN_WEIGHT: f32 = 0.5;
/// What a line loses for each unit of log-probability that the model's own rest of it lacks.
const FLUENCY_WEIGHT: f32 = 0.2;

/// Edits that fix only some tests are the last resort, and assessing each takes a whole run.
const PARTIAL_FIXES_ASSESSED: usize = 8;

/// An edit that got past the screening tests, or some of them.
#[derive(Clone, Debug)]
pub(super) struct Find {
    pub(super) region: usize,
    pub(super) edit: Candidate,
    merit: f32,
    trial: Trial,
    /// How many tests and checks still fail.
    pub(super) left_failing: usize,
    /// The tests do as well with the condition that it changes made constant.
    pub(super) is_unproven_condition: bool,
}

impl Find {
    /// Orders the better find first.
    pub(super) fn rank(&self, other: &Self) -> Ordering {
        let flaws = |find: &Self| (find.left_failing, find.is_unproven_condition);
        flaws(self).cmp(&flaws(other)).then(other.merit.total_cmp(&self.merit))
    }
}

#[derive(Debug, Default)]
pub(super) struct Findings {
    pub(super) verified: Vec<Find>,
    pub(super) tried: usize,
    /// How many passed only by disabling a condition.
    pub(super) rejected: usize,
    /// The limit that ended the search, if one did.
    pub(super) stop: Option<Stop>,
}

pub(super) struct Search<'a> {
    pub(super) options: &'a Pinpoint,
    pub(super) job: &'a Job,
    pub(super) regions: &'a [Region],
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) adviser: Option<Adviser<'a>>,
    pub(super) trials: Trials<'a>,
}

/// What the trees share while they work through the agenda.
struct Progress<'a> {
    agenda: Agenda<'a>,
    findings: Findings,
    /// Passing edits that have not been vetted yet.
    unvetted: Vec<Find>,
    /// Edits that fix only some of the failing tests.
    partial: Vec<Find>,
    most_tried: usize,
    started: Instant,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Search<'a> {
    pub(super) async fn run(&self) -> Result<Findings, Error> {
        let progress = Mutex::new(Progress {
            agenda: Agenda::new(self.regions, self.vocabulary),
            findings: Findings::default(),
            unvetted: Vec::new(),
            partial: Vec::new(),
            most_tried: self.options.max_edits,
            started: Instant::now(),
        });
        let mut readings = HashMap::new();
        while !self.is_over(&mut lock(&progress)) {
            let question = lock(&progress).agenda.next_question();
            if let Some(question) = question {
                self.ask(question, &mut readings, &progress).await?;
                continue;
            }
            // The model and the tests take turns, since each can use every core.
            self.try_edits(&progress).await?;
            let unvetted = std::mem::take(&mut lock(&progress).unvetted);
            for find in unvetted {
                self.vet(find, &progress).await?;
            }
        }
        let mut partial = std::mem::take(&mut lock(&progress).partial);
        if lock(&progress).findings.verified.is_empty() {
            partial.sort_by(Find::rank);
            for find in partial.into_iter().take(PARTIAL_FIXES_ASSESSED) {
                self.vet(find, &progress).await?;
            }
        }
        Ok(std::mem::take(&mut lock(&progress).findings))
    }

    fn is_over(&self, progress: &mut Progress<'_>) -> bool {
        if progress.findings.tried >= progress.most_tried {
            progress.findings.stop = Some(Stop::Steps);
        } else if progress.started.elapsed() >= self.options.max_time {
            progress.findings.stop = Some(Stop::Time);
        }
        progress.findings.stop.is_some() || progress.agenda.is_empty()
    }

    async fn ask(
        &self,
        question: Item,
        readings: &mut HashMap<usize, Reading>,
        progress: &Mutex<Progress<'a>>,
    ) -> Result<(), Error> {
        let (index, region) = (question.region, &self.regions[question.region]);
        let mut edits = Vec::new();
        match (question.task, &self.adviser) {
            (Task::Propose, adviser) => {
                if self.options.uses_rules {
                    edits = rules::propose(region, self.vocabulary);
                }
                if let Some(adviser) = adviser {
                    let reading = adviser.read(region).await?;
                    let (swaps, openings) = suggest(&reading, region, self.vocabulary);
                    edits.extend(swaps);
                    lock(progress).agenda.add_openings(index, &reading, openings);
                    readings.insert(index, reading);
                }
            }
            (Task::Write(openings), Some(adviser)) => {
                for opening in openings {
                    let (rest, logprob) = adviser.finish(region, &opening).await?;
                    // The line is paid for now, so trying it should not wait for long.
                    let share = opening.start.share * 4.0 * (FLUENCY_WEIGHT * logprob).exp();
                    edits.extend(
                        opening
                            .finished(region, &rest)
                            .into_iter()
                            .map(|edit| Candidate { share, ..edit }),
                    );
                }
            }
            _ => {}
        }
        lock(progress).agenda.add_edits(index, readings.get(&index), edits);
        Ok(())
    }

    /// Tries the next edit in each tree. They keep in step, so that which trial ends first has no
    /// bearing on the result, and a resumed search makes the same choices.
    async fn try_edits(&self, progress: &Mutex<Progress<'a>>) -> Result<(), Error> {
        let next = |tree| {
            let mut progress = lock(progress);
            let next = (!self.is_over(&mut progress)).then(|| progress.agenda.next_edit())??;
            progress.findings.tried += 1;
            Some((tree, next))
        };
        let batch: Vec<_> = self.trials.trees().map_while(next).collect();
        let trials = batch.iter().map(|(tree, (_, region, edit))| {
            self.trials.run(tree, &self.regions[*region].source, edit)
        });
        let trials = futures::future::try_join_all(trials).await?;
        for ((_, (merit, region, edit)), trial) in batch.into_iter().zip(trials) {
            let source = &self.regions[region].source;
            let (lines, text) = edit.lines(source);
            let at = Location::new(source.path.clone(), source.line_of(lines.start));
            self.job.emit(Event::Tried { at, text, passed: trial == Trial::Passes });
            let find =
                Find { region, edit, merit, trial, left_failing: 0, is_unproven_condition: false };
            match trial {
                Trial::Passes => lock(progress).unvetted.push(find),
                Trial::Helps => lock(progress).partial.push(find),
                Trial::Fails => {}
            }
        }
        Ok(())
    }

    /// Adds an edit to the findings if it does more than switch a condition off, and every check agrees.
    async fn vet(&self, mut find: Find, progress: &Mutex<Progress<'a>>) -> Result<(), Error> {
        let (region, tree) = (&self.regions[find.region], self.job.scratch());
        let gain = match &self.adviser {
            Some(adviser) => adviser.gain(region, &find.edit).await?,
            None => 0.0,
        };
        find.merit += GAIN_WEIGHT * gain;
        if let Some(changed) = conditions::changed(&region.source, &find.edit) {
            for constant in &changed.constants {
                find.is_unproven_condition |=
                    self.trials.run(tree, &region.source, constant).await? >= find.trial;
            }
            // The tests cannot tell this edit from no condition at all, so something else must.
            if find.is_unproven_condition && !changed.keeps_operands && gain <= 0.0 {
                lock(progress).findings.rejected += 1;
                return Ok(());
            }
        }
        // Once it is assessed, the run hands it over even if it is stopped among the rivals.
        let _edit = Temporary::write(tree, &region.source, &find.edit);
        let assessment = self.job.assess().await?;
        if assessment.verdict == Verdict::Verified {
            find.left_failing = assessment.evidence.still_failing.len();
            lock(progress).accept(find);
        }
        Ok(())
    }
}

impl Progress<'_> {
    fn accept(&mut self, find: Find) {
        if self.findings.verified.is_empty() {
            self.agenda.narrow_to(find.region, find.edit.line, find.merit.min(0.0) - RIVAL_MARGIN);
            self.most_tried = self.most_tried.min(self.findings.tried + RIVALS_TRIED);
        }
        self.findings.verified.push(find);
    }
}
