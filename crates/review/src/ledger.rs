//! The lifecycle: reads the state of every finding from what has been published.

use crate::marker::{CardMarker, FindingMarker, Marker, ReplyMarker, ReviewMarker};
use crate::text::digest;
use crate::{Actor, Finding, Post, PostKind, Severity, State, Thread};

/// All that earlier runs left on a forge.
#[derive(Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) posts: Vec<Post>,
    pub(crate) entries: Vec<Entry>,
}

/// A published finding.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// Its state is the one that counts, which may not be the marker's.
    pub(crate) finding: Finding,
    /// `None` if it is lost or malformed.
    pub(crate) marker: Option<FindingMarker>,
    /// The index of the post that holds the marker, or should.
    pub(crate) post: usize,
    /// The marker's line in that post. `None` if the finding's own comment is gone.
    pub(crate) slot: Option<usize>,
    pub(crate) thread: Option<Thread>,
}

/// The state that counts, from the stored one and who has resolved the thread, if anyone has.
fn state(stored: State, resolved_by: Option<Actor>) -> State {
    match (stored, resolved_by) {
        (State::Dismissed, _) | (State::Open, Some(Actor::Person)) => State::Dismissed,
        (State::Open, None) => State::Open,
        (State::Fixed | State::Obsolete, Some(_)) => stored,
        (State::Open, Some(Actor::Jig | Actor::Bot)) | (State::Fixed | State::Obsolete, None) => {
            State::VerificationRequired
        }
        (State::Open, Some(Actor::Unknown)) | (State::Unknown | State::VerificationRequired, _) => {
            State::Unknown
        }
    }
}

impl Ledger {
    pub(crate) fn read(posts: Vec<Post>) -> Self {
        let mut ledger = Self { posts, entries: Vec::new() };
        let mut entries: Vec<Entry> = Vec::new();
        for (index, post) in ledger.own().filter(|(_, post)| post.parent.is_none()) {
            for entry in
                FindingMarker::all(&post.body).map(|(slot, it)| entry(post, index, slot, it))
            {
                // Two runs at once can both publish a finding. The first counts, and any dismissal.
                match entries.iter_mut().find(|other| other.finding.id == entry.finding.id) {
                    Some(first) if entry.finding.state == State::Dismissed => *first = entry,
                    Some(_) => {}
                    None => entries.push(entry),
                }
            }
        }
        for (post, review) in ledger.reviews() {
            for id in review.findings {
                if entries.iter().all(|entry| entry.finding.id != id) {
                    let finding = unknown(id, "The comment of this finding is missing");
                    entries.push(Entry { finding, marker: None, post, slot: None, thread: None });
                }
            }
        }
        ledger.entries = entries;
        ledger
    }

    /// Only what Jig's account wrote can hold a marker.
    fn own(&self) -> impl Iterator<Item = (usize, &Post)> {
        self.posts.iter().enumerate().filter(|(_, post)| post.by == Actor::Jig)
    }

    /// Jig's summaries, oldest first, each with the index of its post.
    pub(crate) fn reviews(&self) -> Vec<(usize, ReviewMarker)> {
        self.own().filter_map(|(at, post)| Some((at, ReviewMarker::first(&post.body)?))).collect()
    }

    /// Jig's status cards, oldest first.
    pub(crate) fn cards(&self) -> impl Iterator<Item = &Post> {
        let comments = self.own().map(|(_, post)| post).filter(|it| it.kind == PostKind::Comment);
        comments.filter(|post| CardMarker::all(&post.body).next().is_some())
    }

    /// How far the last review got. A card that cannot be believed means that nothing was reviewed.
    pub(crate) fn progress(&self) -> CardMarker {
        let card = self.cards().next().filter(|card| !card.is_altered);
        card.and_then(|card| CardMarker::first(&card.body)).unwrap_or_default()
    }

    pub(crate) fn has_replied(&self, comment: &str) -> bool {
        self.own()
            .any(|(_, post)| ReplyMarker::first(&post.body).is_some_and(|it| it.to == comment))
    }

    /// The finding whose thread starts with the post `id`.
    pub(crate) fn in_thread(&self, id: &str) -> Option<&Entry> {
        let starts = |entry: &&Entry| self.posts.get(entry.post).is_some_and(|post| post.id == id);
        self.entries.iter().filter(|entry| entry.thread.is_some()).find(starts)
    }

    pub(crate) fn unresolved(&self) -> impl Iterator<Item = &Finding> {
        self.entries.iter().map(|entry| &entry.finding).filter(|it| !it.state.is_closed())
    }
}

fn entry(post: &Post, index: usize, slot: usize, marker: Option<FindingMarker>) -> Entry {
    let resolved_by = post.thread.as_ref().and_then(|thread| thread.resolved_by);
    let mut finding = match &marker {
        Some(marker) => marker.finding(),
        None => unknown(salvaged_id(post, slot), "The marker of this finding cannot be read"),
    };
    finding.state = match &marker {
        Some(marker) if !post.is_altered && (marker.detached || post.thread.is_none()) => {
            marker.state
        }
        Some(marker) if !post.is_altered => state(marker.state, resolved_by),
        _ if resolved_by == Some(Actor::Person) => State::Dismissed,
        _ => State::Unknown,
    };
    Entry { finding, marker, post: index, slot: Some(slot), thread: post.thread.clone() }
}

/// The id in a damaged marker, so that its finding is not also counted as missing.
fn salvaged_id(post: &Post, slot: usize) -> String {
    let line = post.body.lines().nth(slot).unwrap_or_default();
    let id = line.split_once("\"id\":\"").and_then(|(_, rest)| rest.split('"').next());
    let made = || digest(&[&post.id, &slot.to_string()]).chars().take(10).collect();
    id.filter(|id| crate::marker::is_id(id)).map_or_else(made, String::from)
}

/// Its severity is not known, so it is taken to be the worst.
fn unknown(id: String, title: &str) -> Finding {
    let (title, state) = (title.to_owned(), State::Unknown);
    Finding { id, title, state, severity: Severity::Critical, ..Finding::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marker_and_the_thread_decide_together() {
        use State::{Dismissed, Fixed, Obsolete, Open, Unknown, VerificationRequired as Verify};
        let resolvers =
            [None, Some(Actor::Person), Some(Actor::Jig), Some(Actor::Bot), Some(Actor::Unknown)];
        for (stored, expected) in [
            (Open, [Open, Dismissed, Verify, Verify, Unknown]),
            (Fixed, [Verify, Fixed, Fixed, Fixed, Fixed]),
            (Obsolete, [Verify, Obsolete, Obsolete, Obsolete, Obsolete]),
            (Dismissed, [Dismissed; 5]),
        ] {
            assert_eq!(resolvers.map(|by| state(stored, by)), expected, "{stored}");
        }
    }
}
