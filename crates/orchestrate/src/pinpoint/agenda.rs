//! What to do next: one queue of edits to try and questions to ask, the most promising first.
//!
//! An item's priority is the logarithm of its odds of being, or leading to, the fix.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};

use jig_edit::Edit;
use jig_edit::gate::{Gate, ParseGate, Subject};

use super::candidate::Candidate;
use super::conditions::plainly_disables;
use super::reading::Reading;
use super::region::Region;
use super::source::words;
use super::suggestions::Opening;
use super::vocabulary::Vocabulary;

/// Suspicion is a rank more than a probability; this power makes it behave like one.
const SUSPICION_POWER: f32 = 1.8;
/// Correct code surprises a small model all the time, so its doubt counts for only so much.
const DOUBT_WEIGHT: f32 = 0.45;
const DOUBT_RANGE: (f32, f32) = (-6.0, 5.0);
/// How far the model's choice among edits is trusted over the rules' own.
const TRUST: f32 = 0.8;
/// For an edit that involves a name which the failure complains of.
const NAMED_BONUS: f32 = 1.0;
/// For an edit whose result stands elsewhere in the file.
const PRECEDENT_BONUS: f32 = 1.0;
/// A fix usually stands out once its region is read, so reading comes before the lesser edits.
const READING_PROMISE: f32 = 0.2;
/// Writing a line takes the time of several trials.
const WRITING_COST: f32 = 1.7;
/// What each failed edit takes from the other edits to its line. Their odds are rough, and without
/// this one line with many tokens could hold up the search.
const FATIGUE: f32 = 0.07;
/// Going back to a region means reading it again, so this many of its lines are written at once.
const OPENINGS_AT_ONCE: usize = 6;

pub(super) enum Task {
    /// Have the region read, and propose its edits.
    Propose,
    /// Have the model finish these lines.
    Write(Vec<Opening>),
    Try(Candidate),
}

pub(super) struct Item {
    pub(super) priority: f32,
    pub(super) region: usize,
    pub(super) task: Task,
    /// Breaks ties, so that the order is the same in every run.
    arrival: usize,
    /// The part of its line's fatigue that has been taken from `priority`.
    fatigue: f32,
}

pub(super) struct Agenda<'a> {
    regions: &'a [Region],
    queue: BinaryHeap<Item>,
    arrivals: usize,
    tried: HashSet<u64>,
    /// How many edits have been tried, by region and line.
    tries: HashMap<(usize, usize), u16>,
    /// The names that the failure complains of.
    quoted: BTreeSet<&'a str>,
}

impl<'a> Agenda<'a> {
    pub(super) fn new(regions: &'a [Region], vocabulary: &'a Vocabulary) -> Self {
        let mut agenda = Self {
            regions,
            quoted: vocabulary.quoted_names(),
            tries: HashMap::new(),
            queue: BinaryHeap::new(),
            arrivals: 0,
            tried: HashSet::new(),
        };
        for (index, region) in regions.iter().enumerate() {
            agenda.push(
                SUSPICION_POWER * region.weight().ln() + READING_PROMISE,
                index,
                Task::Propose,
            );
        }
        agenda
    }

    pub(super) fn add_edits(
        &mut self,
        region: usize,
        reading: Option<&Reading>,
        edits: Vec<Candidate>,
    ) {
        for edit in edits {
            self.push(self.priority(region, reading, &edit), region, Task::Try(edit));
        }
    }

    pub(super) fn add_openings(
        &mut self,
        region: usize,
        reading: &Reading,
        openings: Vec<Opening>,
    ) {
        let rank =
            |opening: Opening| (self.priority(region, Some(reading), &opening.start), opening);
        let mut ranked: Vec<_> = openings.into_iter().map(rank).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        for batch in ranked.chunks(OPENINGS_AT_ONCE) {
            let mut openings: Vec<Opening> =
                batch.iter().map(|(_, opening)| opening.clone()).collect();
            // From the bottom up, each prompt is a prefix of the one before, and so is cached.
            openings.sort_by_key(|opening| std::cmp::Reverse(opening.start.bytes.start));
            let mean =
                batch.iter().map(|(priority, _)| priority.exp()).sum::<f32>() / batch.len() as f32;
            self.push(mean.ln() - WRITING_COST, region, Task::Write(openings));
        }
    }

    /// The next question, if one is more promising than every edit.
    pub(super) fn next_question(&mut self) -> Option<Item> {
        self.queue.peek().filter(|item| !matches!(item.task, Task::Try(_)))?;
        self.queue.pop()
    }

    /// The next edit that is new and passes the gates, unless a question comes first.
    pub(super) fn next_edit(&mut self) -> Option<(f32, usize, Candidate)> {
        while matches!(self.queue.peek()?.task, Task::Try(_)) {
            let mut item = self.queue.pop()?;
            let Task::Try(edit) = &item.task else { break };
            let place = (item.region, edit.line);
            let fatigue = FATIGUE * f32::from(self.tries.get(&place).copied().unwrap_or(0));
            if fatigue > item.fatigue {
                (item.priority, item.fatigue) = (item.priority + item.fatigue - fatigue, fatigue);
                self.queue.push(item);
            } else if self.admits(item.region, edit) {
                let tries = self.tries.entry(place).or_default();
                *tries = tries.saturating_add(1);
                return Some((item.priority + fatigue, item.region, edit.clone()));
            }
        }
        None
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Forgets all but the edits to these lines of a region, which are the rivals of a fix found there.
    pub(super) fn narrow_to(&mut self, region: usize, line: usize, least_priority: f32) {
        self.queue.retain(|item| match &item.task {
            Task::Try(edit) => {
                item.priority + item.fatigue >= least_priority
                    || item.region == region && edit.line == line
            }
            Task::Propose | Task::Write(_) => false,
        });
    }

    fn admits(&mut self, region: usize, edit: &Candidate) -> bool {
        use std::hash::{Hash, Hasher};

        let source = &self.regions[region].source;
        let edited = edit.applied_to(source);
        let is_same =
            edit.text.split_whitespace().eq(source.slice(edit.bytes.clone()).split_whitespace());
        // Edits reached in different ways can differ in nothing but blank lines.
        let mut hasher = std::hash::DefaultHasher::new();
        source.path.hash(&mut hasher);
        edited
            .lines()
            .filter(|line| !line.trim().is_empty())
            .for_each(|line| line.hash(&mut hasher));
        let splits_character = [edit.bytes.start, edit.bytes.end]
            .iter()
            .any(|&at| !source.text().is_char_boundary(at));
        !(is_same || splits_character)
            && self.tried.insert(hasher.finish())
            && !plainly_disables(source, &edited)
            && ParseGate
                .check(&Subject::new(&source.path, &Edit::between(source.text(), edited)))
                .is_ok()
    }

    fn priority(&self, region: usize, reading: Option<&Reading>, edit: &Candidate) -> f32 {
        let region = &self.regions[region];
        let source = &region.source;
        let suspicion = region.weights.get(&edit.line).copied().unwrap_or(f32::MIN_POSITIVE);
        let by_rule = edit.rivals.recip();
        let likelihood = match reading.and_then(|reading| reading.opinion(region, edit)) {
            Some(opinion) => {
                // Past its first token the model has not seen the edit, and it has rivals there.
                let unseen =
                    if opinion.covers_edit || edit.by_model { 1.0 } else { by_rule.sqrt() };
                let preference = TRUST * opinion.preference * unseen + (1.0 - TRUST) * by_rule;
                preference.ln() + DOUBT_WEIGHT * opinion.doubt.clamp(DOUBT_RANGE.0, DOUBT_RANGE.1)
            }
            None => by_rule.max(0.05 * f32::from(edit.by_model)).ln(),
        };

        let is_named = words(&edit.text)
            .chain(words(source.slice(edit.bytes.clone())))
            .any(|word| self.quoted.contains(word));
        let line = edit.lines(source).1;
        let has_precedent = words(&line).nth(2).is_some()
            && !edit.text.is_empty()
            && source.text().contains(line.trim());
        SUSPICION_POWER * suspicion.ln()
            + edit.share.ln()
            + likelihood
            + NAMED_BONUS * f32::from(is_named)
            + PRECEDENT_BONUS * f32::from(has_precedent)
    }

    fn push(&mut self, priority: f32, region: usize, task: Task) {
        self.arrivals += 1;
        self.queue.push(Item { priority, region, task, arrival: self.arrivals, fatigue: 0.0 });
    }
}

impl Ord for Item {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.total_cmp(&other.priority).then(other.arrival.cmp(&self.arrival))
    }
}

impl PartialOrd for Item {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Item {}
