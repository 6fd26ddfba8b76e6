use jig_edit::Change;
use jig_edit::editor::lsp::{ContentChange, Position, PositionEncoding, Range, TextEdit};
use jig_edit::editor::{ChangeError, ChangeSet};
use proptest::prelude::*;
use serde_json::json;

use super::{applied, replaced, seeded, text, typing};

const ENCODINGS: &[PositionEncoding] =
    &[PositionEncoding::Utf8, PositionEncoding::Utf16, PositionEncoding::Utf32];

fn edit([line, character, end_line, end_character]: [u32; 4], new_text: &str) -> TextEdit {
    let end = Position { line: end_line, character: end_character };
    TextEdit {
        range: Range { start: Position { line, character }, end },
        new_text: new_text.into(),
    }
}

#[track_caller]
fn check(text: &str, edits: &[TextEdit], expected: Result<&str, &str>) {
    match (ChangeSet::from_lsp(text, edits, PositionEncoding::Utf16), expected) {
        (Ok(changes), Ok(expected)) => assert_eq!(applied(text, &changes), expected),
        (Err(error), Err(words)) => assert!(error.to_string().contains(words), "{error}"),
        (actual, expected) => panic!("expected {expected:?}, got {actual:?}"),
    }
}

#[test]
fn edits_come_in_any_order() {
    let edits = [edit([1, 0, 1, 1], "B"), edit([0, 0, 0, 0], "1"), edit([0, 0, 0, 0], "2")];
    check("a\rb", &edits, Ok("12a\rB"));
}

#[test]
fn a_position_past_an_end_means_that_end() {
    check("a\r\nb", &[edit([0, 9, 0, u32::MAX], "!")], Ok("a!\r\nb"));
    check("a\nb", &[edit([0, 0, u32::MAX, 0], "all")], Ok("all"));
}

#[test]
fn impossible_edits_are_refused() {
    check("🦀", &[edit([0, 1, 0, 2], "")], Err("0:1 is inside a character"));
    check("abc", &[edit([0, 2, 0, 1], "")], Err("reversed"));
    check("abc", &[edit([0, 0, 0, 2], ""), edit([0, 1, 0, 3], "")], Err("overlaps"));
}

#[test]
fn the_json_is_the_protocols() {
    let range = json!({"start": {"line": 1, "character": 2}, "end": {"line": 3, "character": 4}});
    let ours = edit([1, 2, 3, 4], "x");
    assert_eq!(json!(ours), json!({"range": range, "newText": "x"}));
    let typed = json!({"range": range, "rangeLength": 9, "text": "x"});
    let change = ContentChange { range: Some(ours.range), text: ours.new_text };
    assert_eq!(serde_json::from_value::<ContentChange>(typed).unwrap(), change);
    assert_eq!(json!(ENCODINGS), json!(["utf-8", "utf-16", "utf-32"]));
}

#[test]
fn the_changes_of_a_notification_build_on_each_other() {
    let at = |place, text: &str| json!({"range": edit(place, "").range, "text": text});
    for (changes, expected) in [
        (json!([]), "🦀b\n"),
        (json!([at([0, 0, 0, 0], "\n"), at([1, 2, 1, 3], "c")]), "\n🦀c\n"),
        (json!([at([0, 0, 0, 2], ""), {"text": "x\ny\n"}, at([1, 1, 1, 1], "!")]), "x\ny!\n"),
    ] {
        let changes: Vec<ContentChange> = serde_json::from_value(changes).unwrap();
        let all = ChangeSet::from_did_change("🦀b\n", &changes, PositionEncoding::Utf16).unwrap();
        assert_eq!(applied("🦀b\n", &all), expected);
    }
}

/// The plain model: every position that `text` has, with its offset.
fn positions(text: &str, encoding: PositionEncoding) -> Vec<(Position, usize)> {
    let is_position = |&at: &usize| {
        text.is_char_boundary(at) && !(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
    };
    let describe = |at: usize| {
        let before = text[..at].replace("\r\n", "\n").replace('\r', "\n");
        let last = before.rsplit('\n').next().unwrap();
        let character = match encoding {
            PositionEncoding::Utf8 => last.len(),
            PositionEncoding::Utf16 => last.encode_utf16().count(),
            PositionEncoding::Utf32 => last.chars().count(),
        };
        (Position { line: before.matches('\n').count() as u32, character: character as u32 }, at)
    };
    (0..=text.len()).filter(is_position).map(describe).collect()
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn positions_agree_with_counting(text in text(12), encoding in prop::sample::select(ENCODINGS)) {
        for (position, offset) in positions(&text, encoding) {
            prop_assert_eq!(encoding.position(&text, offset), Ok(position));
            prop_assert_eq!(encoding.offset(&text, position), Ok(offset));
        }
        for offset in 0..text.len() + 2 {
            prop_assert_eq!(encoding.position(&text, offset).is_ok(), text.is_char_boundary(offset));
        }
    }

    #[test]
    fn a_client_gets_the_same_text(
        old in text(12), typing in typing(), encoding in prop::sample::select(ENCODINGS),
    ) {
        let changes = typing.on(&old);
        let edits = changes.to_lsp(&old, encoding).unwrap();
        let known = positions(&old, encoding);
        let offset = |wanted| known.iter().find(|(position, _)| *position == wanted).unwrap().1;
        let by_hand = edits.iter().map(|edit| {
            Change::new(offset(edit.range.start)..offset(edit.range.end), &edit.new_text)
        });
        let new = applied(&old, &changes);
        prop_assert_eq!(&replaced(&old, &by_hand.collect::<Vec<_>>()), &new);
        prop_assert_eq!(applied(&old, &ChangeSet::from_lsp(&old, &edits, encoding).unwrap()), new);
    }

    #[test]
    fn any_edits_are_made_or_refused(
        old in text(8),
        ranges in prop::collection::vec(prop::array::uniform4(0..4_u32), 0..3),
        encoding in prop::sample::select(ENCODINGS),
    ) {
        let edits: Vec<_> = ranges.into_iter().map(|range| edit(range, "!")).collect();
        match ChangeSet::from_lsp(&old, &edits, encoding) {
            Ok(changes) => prop_assert_eq!(applied(&old, &changes).matches('!').count(), edits.len()),
            Err(error) => prop_assert_ne!(error, ChangeError::OtherText),
        }
    }
}
