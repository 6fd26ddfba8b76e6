//! Which proposals are in the running, by rule.
//!
//! A call may depend on those before it, as a test does on an edit, and nothing here knows which do.
//! So a step is always the opening calls of one proposal: never a later call alone, nor a mixture.
//! And a member backs a call only in a step that holds all of its own calls before that one.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use jig_llm::ToolSpec;

use super::action::Action;
use super::member::Ballot;

/// A step that could be taken: the first `actions`, at least one, of the member in `seat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Motion {
    pub(super) seat: usize,
    pub(super) actions: usize,
}

pub(super) struct Tally {
    /// By seat. Empty for a member that has no vote.
    proposed: Vec<Vec<Action>>,
    backers: HashMap<Action, BTreeSet<usize>>,
}

impl Tally {
    /// Replies with a fault have a vote only if all replies have one.
    pub(super) fn new(ballots: &[Ballot], tools: &[ToolSpec]) -> Self {
        let is_sound = |it: &Ballot| it.proposal.fault.is_none();
        let any_is_sound = ballots.iter().any(is_sound);
        let votes = |it: &Ballot| it.reply.is_ok() && is_sound(it) == any_is_sound;
        let proposed: Vec<_> = (ballots.iter())
            .map(|it| if votes(it) { Action::all_of(&it.proposal, tools) } else { Vec::new() })
            .collect();
        let mut backers: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (seat, actions) in proposed.iter().enumerate() {
            for action in actions {
                backers.entry(action.clone()).or_default().insert(seat);
            }
        }
        Self { proposed, backers }
    }

    /// The steps between which no rule decides, the likeliest first. Empty if nobody has a vote.
    pub(super) fn shortlist(&self) -> Vec<Motion> {
        let mut motions = self.agreed();
        let answers = || self.whole().filter(|&it| self.is_answer(it));
        match motions.first() {
            // That more members think the work is done is not for a rule to overrule.
            Some(&it) if !self.is_answer(it) && answers().count() > self.support(it) => {
                motions.extend(self.ranked(answers()));
            }
            Some(_) => {}
            None if self.whole().any(|it| self.shared(it) > 0) => {
                motions = self.ranked(self.whole().filter(|&it| self.shared(it) > 0));
            }
            None => motions = self.ranked(self.whole()),
        }
        let mut seen = HashSet::new();
        motions.retain(|&it| seen.insert(self.actions(it)));
        motions
    }

    /// How many members back the least backed of its actions.
    pub(super) fn support(&self, motion: Motion) -> usize {
        self.backing(motion).into_iter().min().unwrap_or_default()
    }

    pub(super) fn agrees(&self, seat: usize, motion: Motion) -> bool {
        let mut backers = self.actions(motion).iter().filter_map(|it| self.backers.get(it));
        backers.any(|seats| seats.contains(&seat))
    }

    pub(super) fn first_voter(&self) -> Option<usize> {
        self.whole().next().map(|it| it.seat)
    }

    /// The best backed openings in which every action has two votes, less any that another holds.
    fn agreed(&self) -> Vec<Motion> {
        let openings = self.whole().map(|mut motion| {
            // A call that is dropped may take the backers of an earlier one with it.
            while let Some(unbacked) = self.backing(motion).iter().position(|&it| it < 2) {
                motion.actions = unbacked;
            }
            motion
        });
        let mut openings: Vec<Motion> = openings.filter(|it| it.actions > 0).collect();
        let strength = |it: Motion| self.backing(it).into_iter().max();
        let most = openings.iter().map(|&it| strength(it)).max();
        openings.retain(|&it| Some(strength(it)) == most);
        let set = |it: Motion| self.actions(it).iter().collect::<HashSet<_>>();
        openings.sort_by_cached_key(|&it| Reverse(set(it).len()));
        let mut kept: Vec<Motion> = Vec::new();
        for opening in openings {
            if !kept.iter().any(|&it| set(opening).is_subset(&set(it))) {
                kept.push(opening);
            }
        }
        kept
    }

    /// For each of its actions, how many members would take it in this step.
    fn backing(&self, motion: Motion) -> Vec<usize> {
        let step = self.actions(motion);
        let mut backing: HashMap<&Action, usize> = step.iter().map(|it| (it, 0)).collect();
        for own in &self.proposed {
            for action in own {
                let Some(backers) = backing.get_mut(action) else { break };
                *backers += 1;
            }
        }
        step.iter().filter_map(|it| backing.get(it).copied()).collect()
    }

    /// Those with the most shared actions first, then those whose opening move most members made.
    fn ranked(&self, motions: impl Iterator<Item = Motion>) -> Vec<Motion> {
        let opening = |it: Motion| self.actions(it).first().map(Action::tool);
        let alike = |motion| self.whole().filter(|&it| opening(it) == opening(motion)).count();
        let mut motions: Vec<Motion> = motions.collect();
        motions.sort_by_cached_key(|&it| Reverse((self.shared(it), alike(it))));
        motions
    }

    /// Each proposal that has a vote.
    fn whole(&self) -> impl Iterator<Item = Motion> {
        let motions = self.proposed.iter().enumerate();
        motions.map(|(seat, it)| Motion { seat, actions: it.len() }).filter(|it| it.actions > 0)
    }

    fn shared(&self, motion: Motion) -> usize {
        self.actions(motion).iter().filter(|it| self.votes(it) > 1).count()
    }

    fn is_answer(&self, motion: Motion) -> bool {
        matches!(self.actions(motion), [Action::Answer(_)])
    }

    fn actions(&self, motion: Motion) -> &[Action] {
        &self.proposed[motion.seat][..motion.actions]
    }

    fn votes(&self, action: &Action) -> usize {
        self.backers.get(action).map_or(0, BTreeSet::len)
    }
}
