use jig_edit::editor::{ChangeError, ChangeSet, Proposal, Status};
use jig_edit::{Change, Edit};
use proptest::prelude::*;
use proptest::sample::Index;

use super::{applied, replaced, seeded, text, typing};

/// Proposes `new` for `old`, in which the user then replaces what is in `[]` with `typed`. Expects
/// the text once all is accepted, or `None` for a conflict.
#[track_caller]
fn check(old: &str, new: &str, typed: &str, expected: Option<&str>) {
    let range = old.find('[').unwrap()..old.find(']').unwrap() - 1;
    let mut text = old.replace(['[', ']'], "");
    let mut proposal = Proposal::new(&Edit::between(&text, new));
    let typed = ChangeSet::new(&text, vec![Change::new(range, typed)]).unwrap();
    typed.apply(&mut text).unwrap();
    let conflicts = proposal.rebase(&typed, &text).unwrap();
    assert_eq!(conflicts.is_empty(), expected.is_some());
    assert_eq!(proposal.accept_all(&mut text).ok().map(|_| &*text), expected);
}

#[test]
fn typing_on_other_lines_is_kept() {
    check("a[]\nb\nc\n", "a\nB\nc\n", "!", Some("a!\nB\nc\n"));
    check("a\n[]b\nc\n", "a\nB\nc\n", "new\n", Some("a\nnew\nB\nc\n"));
    check("[a\n]b\nc\n", "a\nB\nc\n", "", Some("B\nc\n"));
    check("a\nb\n[]c\n", "a\nB\nc\n", "!", Some("a\nB\n!c\n"));
}

#[test]
fn typing_on_a_suggestions_lines_is_a_conflict() {
    check("x = 1[]\n", "y = 1\n", "0", None);
    check("a\n[]b\n", "a\nB\n", "# ", None);
    check("a[\n]b\n", "a\nB\n", "", None);
    check("a\nb[]", "a\nB", "!", None);
    check("a\n[]b\n", "a\nours\nb\n", "theirs\n", None);
}

#[test]
fn a_conflict_holds_back_the_rest_until_it_is_rejected() {
    let mut text = String::from("a\nb\nc\n");
    let mut proposal = Proposal::new(&Edit::between(&text, "A\nb\nC\n"));
    let typed = ChangeSet::new(&text, vec![Change::new(4..5, "mine")]).unwrap();
    typed.apply(&mut text).unwrap();
    assert_eq!(proposal.accept(0, &mut text), Err(ChangeError::OtherText));
    assert_eq!(proposal.rebase(&typed, &text), Ok(vec![1]));
    let refused = proposal.accept_all(&mut text);
    assert!(matches!(refused, Err(ChangeError::Conflict { range, .. }) if range == (4..9)));
    proposal.reject(1).unwrap();
    proposal.accept_all(&mut text).unwrap();
    assert_eq!(text, "A\nb\nmine\n");
    for index in 0..3 {
        let refused = proposal.accept(index, &mut text);
        assert!(matches!(refused, Err(ChangeError::NotOpen { index: at, .. }) if at == index));
    }
}

#[test]
fn a_suggestion_is_reverted_unless_its_lines_were_typed_on() {
    let mut text = String::from("a\nb\nc\n");
    let mut proposal = Proposal::new(&Edit::between(&text, "A\nb\nC\n"));
    assert!(matches!(proposal.revert(0, &mut text), Err(ChangeError::NotAccepted { .. })));
    proposal.accept_all(&mut text).unwrap();
    let typed = ChangeSet::between(&text, "top\nA\nb\nC!\n");
    typed.apply(&mut text).unwrap();
    assert_eq!(proposal.rebase(&typed, &text), Ok(vec![]));

    assert!(matches!(proposal.revert(1, &mut text), Err(ChangeError::Conflict { .. })));
    proposal.revert(0, &mut text).unwrap();
    assert_eq!(text, "top\na\nb\nC!\n");
    assert_eq!(applied(&text, &proposal.changes_for([0, 0], &text).unwrap()), "top\nA\nb\nC!\n");
    assert!(matches!(proposal.changes_for([0, 1], &text), Err(ChangeError::NotOpen { .. })));
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn any_choice_in_any_order_gives_those_hunks(
        old in text(40), typing in typing(), picks in prop::collection::vec(any::<Index>(), 0..4),
    ) {
        let edit = Edit::new(&old, typing.changes(&old)).unwrap();
        let mut proposal = Proposal::new(&edit);
        let hunks = proposal.suggestions().to_vec();
        let (mut text, mut all) = (old.clone(), ChangeSet::empty(&old));
        let mut chosen = std::collections::BTreeSet::new();
        for index in picks.iter().filter(|_| !hunks.is_empty()).map(|pick| pick.index(hunks.len())) {
            let accepted = proposal.accept(index, &mut text);
            prop_assert_eq!(accepted.is_ok(), chosen.insert(index));
            all = accepted.map_or(all.clone(), |changes| all.compose(&changes).unwrap());
        }
        let by_hand = chosen.iter().map(|&at| Change::new(hunks[at].range.clone(), &hunks[at].new_text));
        prop_assert_eq!(&text, &replaced(&old, &by_hand.collect::<Vec<_>>()));
        prop_assert_eq!(applied(&text, &all.invert()), old);
        proposal.accept_all(&mut text).unwrap();
        prop_assert_eq!(&text, edit.new_text());
        for suggestion in proposal.suggestions() {
            prop_assert_eq!(&text[suggestion.range.clone()], &suggestion.new_text);
        }
    }

    #[test]
    fn reverting_in_any_order_leaves_just_the_typing(
        old in text(60), ours in typing(), theirs in typing(), first in any::<Index>(),
    ) {
        let mut proposal = Proposal::new(&Edit::new(&old, ours.changes(&old)).unwrap());
        let mut text = old.clone();
        proposal.accept_all(&mut text).unwrap();
        let (accepted, hunks) = (text.clone(), proposal.suggestions().to_vec());
        let typed = theirs.on(&accepted);
        typed.apply(&mut text).unwrap();
        proposal.rebase(&typed, &text).unwrap();

        let mut both = typed.changes().to_vec();
        for turn in 0..hunks.len() {
            let index = (turn + first.index(hunks.len())) % hunks.len();
            let range = hunks[index].range.clone();
            if proposal.revert(index, &mut text).is_ok() {
                both.push(Change::new(range, &hunks[index].old_text));
            } else {
                let mut typed = typed.changes().iter().map(|change| &change.range);
                prop_assert!(typed.any(|it| it.start <= range.end && range.start <= it.end));
            }
        }
        both.sort_by_key(|change| (change.range.start, change.range.end));
        prop_assert_eq!(text, replaced(&accepted, &both));
    }

    #[test]
    fn typing_is_never_overwritten(old in text(60), ours in typing(), theirs in typing()) {
        let mut proposal = Proposal::new(&Edit::new(&old, ours.changes(&old)).unwrap());
        let hunks = proposal.suggestions().to_vec();
        let typed = theirs.on(&old);
        let mut text = applied(&old, &typed);
        let conflicts = proposal.rebase(&typed, &text).unwrap();

        let mut both = typed.changes().to_vec();
        for (index, hunk) in hunks.iter().enumerate() {
            let (start, end) = (hunk.range.start, hunk.range.end);
            let typed = || typed.changes().iter().map(|change| &change.range);
            if conflicts.contains(&index) {
                prop_assert!(typed().any(|range| range.start <= end && start <= range.end));
                prop_assert_eq!(proposal.suggestions()[index].status, Status::Conflicted);
                proposal.reject(index).unwrap();
            } else {
                prop_assert!(!typed().any(|range| range.start < end && start < range.end));
                both.push(Change::new(start..end, &hunk.new_text));
            }
        }
        both.sort_by_key(|change| change.range.start);
        proposal.accept_all(&mut text).unwrap();
        prop_assert_eq!(text, replaced(&old, &both));
    }
}
