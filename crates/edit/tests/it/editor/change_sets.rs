use jig_edit::editor::{Bias, ChangeError, ChangeSet};
use jig_edit::{Change, Edit};
use proptest::prelude::*;

use super::{applied, boundaries, replaced, seeded, text, typing};

/// `|` marks cursors. Expects the smallest changes between the texts to carry each to its mark.
#[track_caller]
fn check_cursors(before: &str, bias: Bias, after: &str) {
    let cursors = |text: &str| -> Vec<usize> {
        text.match_indices('|').enumerate().map(|(earlier, (at, _))| at - earlier).collect()
    };
    let changes = ChangeSet::from(&Edit::between(before.replace('|', ""), after.replace('|', "")));
    let mapped: Vec<_> = cursors(before).into_iter().map(|at| changes.map(at, bias)).collect();
    assert_eq!(mapped, cursors(after));
}

#[test]
fn cursors_stay_with_their_words() {
    check_cursors("pay(to|tal)\nlo|g()\n", Bias::After, "if ok:\n    pay(to|tal, 2)\n    lo|g()\n");
    check_cursors("f(|)", Bias::Before, "f(|x)");
    check_cursors("f(|)", Bias::After, "f(x|)");
    check_cursors("(|o|ld|)", Bias::Before, "(||new|)");
    check_cursors("(|o|ld|)", Bias::After, "(|new||)");
}

#[test]
fn a_huge_reindentation_still_spares_the_words() {
    let (old, new) = ("pay()\n".repeat(5000), "  pay()\n".repeat(5000));
    let changes = ChangeSet::from(&Edit::between(&old, &new));
    assert!(changes.changes().iter().all(|change| change.range.is_empty()));
    assert_eq!(applied(&old, &changes), new);
}

#[test]
fn a_selection_does_not_grow_at_its_ends() {
    let changes = ChangeSet::new("abcd", vec![Change::new(1..1, "<"), Change::new(3..3, ">")]);
    assert_eq!(changes.unwrap().map_range(1..3), 2..4);
}

#[test]
fn another_version_of_the_text_is_refused() {
    let changes = ChangeSet::new("abc", vec![Change::new(1..2, "x")]).unwrap();
    for other in ["abcd", "aXc", "éc"] {
        let mut text = other.to_owned();
        assert_eq!(changes.apply(&mut text), Err(ChangeError::OtherText));
        assert_eq!(text, other);
    }
    assert_eq!(changes.compose(&changes), Err(ChangeError::OtherText));
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn inverting_restores(old in text(12), typing in typing()) {
        let changes = typing.on(&old);
        let new = applied(&old, &changes);
        prop_assert_eq!(&new, &replaced(&old, &typing.changes(&old)));
        prop_assert_eq!(applied(&new, &changes.invert()), old);
        prop_assert!(changes.compose(&changes.invert()).unwrap().is_empty());
    }

    #[test]
    fn the_smallest_changes_have_the_same_effect(old in text(20), new in text(20)) {
        let changes = ChangeSet::from(&Edit::between(&old, &new));
        prop_assert_eq!(applied(&old, &changes), new);
    }

    #[test]
    fn composing_is_applying_in_turn(old in text(12), turns in prop::collection::vec(typing(), 1..5)) {
        let (mut text, mut all) = (old.clone(), ChangeSet::empty(&old));
        for turn in turns {
            let changes = turn.on(&text);
            text = applied(&text, &changes);
            all = all.compose(&changes).unwrap();
        }
        prop_assert_eq!(&applied(&old, &all), &text);
        prop_assert_eq!(applied(&text, &all.invert()), old);
    }

    #[test]
    fn a_rebase_makes_both_sides_or_reports_where_they_meet(
        old in text(30), ours in typing(), theirs in typing(),
    ) {
        let (ours, theirs) = (ours.on(&old), theirs.on(&old));
        let meets = |a: &&Change| {
            theirs.changes().iter().any(|b| a.range.start <= b.range.end && b.range.start <= a.range.end)
        };
        match (ours.rebase(&theirs), ours.changes().iter().find(meets)) {
            (Ok(rebased), None) => {
                let mut both = [ours.changes(), theirs.changes()].concat();
                both.sort_by_key(|change| change.range.start);
                prop_assert_eq!(applied(&applied(&old, &theirs), &rebased), replaced(&old, &both));
            }
            (Err(ChangeError::Conflict { range, .. }), Some(met)) => prop_assert_eq!(&range, &met.range),
            disagreement => prop_assert!(false, "{disagreement:?}"),
        }
    }

    #[test]
    fn a_cursor_stays_beside_a_character_that_stays(old in text(12), typing in typing()) {
        let changes = typing.on(&old);
        let new = applied(&old, &changes);
        for (at, character) in old.char_indices() {
            if changes.changes().iter().all(|change| !change.range.contains(&at)) {
                let start = changes.map(at, Bias::After);
                let end = changes.map(at + character.len_utf8(), Bias::Before);
                prop_assert_eq!(&new[start..end], character.to_string());
            }
        }
        for bias in [Bias::Before, Bias::After] {
            let mapped: Vec<_> = boundaries(&old).into_iter().map(|at| changes.map(at, bias)).collect();
            prop_assert!(mapped.is_sorted() && mapped.iter().all(|&at| new.is_char_boundary(at)));
        }
    }

    #[cfg(feature = "rope")]
    #[test]
    fn a_rope_behaves_as_a_string(old in text(12), copies in 1..200_usize, typing in typing()) {
        let old = old.repeat(copies);
        let mut rope = ropey::Rope::from_str(&old);
        let changes = ChangeSet::new(&rope, typing.changes(&old)).unwrap();
        prop_assert_eq!(&changes, &typing.on(&old));
        changes.apply(&mut rope).unwrap();
        prop_assert_eq!(rope.to_string(), applied(&old, &changes));
    }

    #[test]
    fn ranges_and_texts_that_do_not_fit_are_errors(
        (old, other) in (text(4), text(4)),
        ranges in prop::collection::vec((0..9_usize, prop_oneof![9 => 0..9_usize, 1 => Just(usize::MAX)]), 0..3),
        (first, second) in (typing(), typing()),
    ) {
        let changes: Vec<_> = ranges.iter().map(|&(start, end)| Change::new(start..end, "é")).collect();
        let fit = changes.iter().all(|change| old.get(change.range.clone()).is_some())
            && changes.is_sorted_by(|a, b| a.range.end <= b.range.start);
        prop_assert_eq!(Edit::new(&old, changes.clone()).is_ok(), fit);
        #[cfg(feature = "rope")]
        prop_assert_eq!(ChangeSet::new(&ropey::Rope::from_str(&old), changes.clone()).is_ok(), fit);
        prop_assert_eq!(ChangeSet::new(&old, changes).is_ok(), fit);

        let (first, second) = (first.on(&old), second.on(&other));
        for mixed in [first.compose(&second), first.rebase(&second), Ok(second)].into_iter().flatten() {
            let mut text = old.clone();
            prop_assert!(mixed.apply(&mut text).is_ok() || text == old);
            prop_assert!(mixed.map(usize::MAX, Bias::After) >= mixed.map(0, Bias::Before));
        }
    }
}
