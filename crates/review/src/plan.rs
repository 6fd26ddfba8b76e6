//! Sets a fresh analysis against the ledger, and says what must change.

use crate::detect::Analysis;
use crate::identity::{self, Earlier};
use crate::ledger::{Entry, Ledger};
use crate::marker::FindingMarker;
use crate::rules::Rules;
use crate::{Finding, Snapshot, Source, State};

#[derive(Debug)]
pub(crate) struct Plan {
    /// Findings to publish, best first.
    pub(crate) new: Vec<Finding>,
    /// Published findings as they should be, by their index in the ledger.
    pub(crate) known: Vec<(usize, Finding)>,
}

impl Plan {
    pub(crate) fn new(
        ledger: &Ledger,
        analysis: &Analysis,
        snapshot: &Snapshot,
        rules: &Rules,
    ) -> Self {
        let entries = ledger.entries.iter().enumerate();
        let sound: Vec<_> = entries.filter(|(_, entry)| entry.marker.is_some()).collect();
        let places: Vec<_> =
            sound.iter().map(|(_, entry)| identity::relocate(&entry.finding, snapshot)).collect();
        let earlier = sound.iter().zip(&places).map(|((_, entry), now)| {
            let was = &entry.finding;
            Earlier { was, now: now.as_ref(), path: snapshot.follow(&was.path) }
        });
        let matches = identity::matches(&earlier.collect::<Vec<_>>(), &analysis.findings);

        let mut plan = Self { new: Vec::new(), known: Vec::new() };
        for (at, ((index, entry), place)) in sound.into_iter().zip(places).enumerate() {
            let again = analysis.findings.iter().zip(&matches).find(|(_, old)| **old == Some(at));
            let next = next(entry, again.map(|it| it.0), place, analysis, snapshot, rules);
            plan.known.extend(next.map(|finding| (index, finding)));
        }
        for (finding, _) in analysis.findings.iter().zip(&matches).filter(|(_, old)| old.is_none())
        {
            plan.add(ledger, finding);
        }
        plan
    }

    fn add(&mut self, ledger: &Ledger, finding: &Finding) {
        let holder = |id: &str| ledger.entries.iter().zip(0..).find(|(it, _)| it.finding.id == id);
        // A record that was lost or damaged has no place, and its id says that this is its finding.
        let is_placed = |entry: &Entry| !entry.finding.path.is_empty();
        let id = identity::new_id(finding, |id| {
            self.new.iter().any(|other| other.id == id)
                || holder(id).is_some_and(|it| is_placed(it.0))
        });
        let finding = Finding { id: id.clone(), ..finding.clone() };
        match holder(&id) {
            Some((entry, _)) if entry.finding.state == State::Dismissed => {}
            Some((entry, index)) if entry.slot.is_some() => self.known.push((index, finding)),
            _ => self.new.push(finding),
        }
    }

    /// Every finding as it will be once the plan is carried out.
    pub(crate) fn preview(&self, ledger: &Ledger) -> Vec<Finding> {
        let entries = ledger.entries.iter().enumerate();
        let kept = entries.filter(|(_, entry)| self.new.iter().all(|it| it.id != entry.finding.id));
        let kept = kept.map(|(index, entry)| {
            self.known.iter().find(|(at, _)| *at == index).map_or(&entry.finding, |it| &it.1)
        });
        kept.chain(&self.new).cloned().collect()
    }
}

/// What a published finding becomes. `None` if this review has nothing to say of it.
fn next(
    entry: &Entry,
    again: Option<&Finding>,
    place: Option<Finding>,
    analysis: &Analysis,
    snapshot: &Snapshot,
    rules: &Rules,
) -> Option<Finding> {
    let was = &entry.finding;
    if was.state == State::Dismissed {
        // Once that is recorded, a person who reopens the thread has only more to say in it.
        let is_recorded = entry.marker.as_ref().is_some_and(|it| it.state == State::Dismissed);
        return (!is_recorded).then(|| was.clone());
    }
    if let Some(again) = again {
        // Its comment keeps its words, so its record does too.
        let (id, title, description) = (was.id.clone(), was.title.clone(), was.description.clone());
        let is_same = again.title == title;
        let description = if is_same { again.description.clone() } else { description };
        return Some(Finding { id, title, description, severity: was.severity, ..again.clone() });
    }
    if was.state.is_closed() {
        return None;
    }
    let path = snapshot.follow(&was.path);
    let is_skipped =
        snapshot.file(path).and_then(|file| file.omission).is_some_and(|it| it.is_gap());
    let verdict = match was.source {
        _ if rules.ignores(path) => Some(State::Obsolete),
        Source::Gate if !analysis.gates_saw_all || is_skipped || was.severity < rules.floor => None,
        Source::Gate if snapshot.text(path).is_none() => Some(State::Obsolete),
        Source::Gate => Some(State::Fixed),
        Source::Model => analysis.verdicts.get(&was.id).copied(),
    };
    let state = verdict.or((was.state == State::Open).then_some(State::Open))?;
    Some(Finding { state, ..place.unwrap_or_else(|| was.clone()) })
}

/// The marker that `entry` should have, to become `finding` at `head`.
pub(crate) fn marker(entry: &Entry, finding: &Finding, head: &str) -> FindingMarker {
    let old = entry.marker.as_ref();
    let reopens = entry.finding.state.is_closed() && !finding.state.is_closed();
    let raised = old.filter(|_| !reopens).map_or(head, |old| &old.raised);
    FindingMarker::new(finding, raised)
}
