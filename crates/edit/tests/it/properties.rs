use jig_edit::gate::{Gates, Subject};
use jig_edit::{Edit, Hunk, Reply, Stream, resolve};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{applied, owned};

/// Few pieces, so that anchors often match, and all of them awkward.
fn text(max_pieces: usize) -> impl Strategy<Value = String> {
    let pieces = [
        "a", "é", "1", ".", " ", "    ", "\t", "\n", "\n", "\r\n", "\r", ":", "'", "2|", "1:2|",
        "\u{FEFF}", "\u{A0}",
    ];
    prop::collection::vec(select(pieces.to_vec()), 0..max_pieces).prop_map(|all| all.concat())
}

/// Lines that repeat, and that look like the syntax of a diff.
fn file() -> impl Strategy<Value = String> {
    let lines = [
        "a", "a", "b", "", " ", "  a", "\tb", "-- a", "++ b", "- c", "@@", "```", "\\ x", "é’",
        "1|a", "again()", "again()", "other(1)",
    ];
    let line = (select(lines.to_vec()), select(vec!["\n", "\n", "\n", "\r\n"]));
    (prop::collection::vec(line, 0..16), select(vec!["", "", "a", "z"])).prop_map(
        |(lines, last)| lines.into_iter().flat_map(<[_; 2]>::from).chain([last]).collect(),
    )
}

/// Pieces of every dialect, in any order.
fn reply() -> impl Strategy<Value = String> {
    let pieces = [
        "f.py\n",
        "<<<<<<< SEARCH\n",
        "=======\n",
        ">>>>>>> REPLACE\n",
        "*** Begin Patch\n",
        "*** Update File: f.py\n",
        "*** End Patch\n",
        "--- a/f.py\n+++ b/f.py\n",
        "@@ -1,2 +1 @@\n",
        "@@ a\n",
        "```\n",
        "{\"path\": \"f.py\", ",
        "\"old\": \"a\", ",
        "\"new\": \"b\"}",
        "a\n",
        "-a\n",
        "+b\n",
        " a\n",
        "\n",
        "  ",
        "é",
        "...\n",
    ];
    prop::collection::vec(select(pieces.to_vec()), 0..14).prop_map(|all| all.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_input_gives_a_change_or_a_refusal(
        (before, old, after, new) in (text(8), text(6), text(8), text(8)),
        near in prop_oneof![0..5usize, Just(usize::MAX)],
    ) {
        let text = format!("{before}{old}{after}");
        let hunk = Hunk::replace(&old, &new);
        let respaced = Hunk::replace(old.replace('\t', " ").replace("    ", "\t"), &new);
        let counted = Hunk::numbered(&[format!("{near}:1|{old}")], &[format!("2|{new}")]);
        let hunks = [hunk.clone().near(near), hunk.all(), respaced];
        for hunk in hunks.into_iter().chain(counted) {
            match resolve(&text, &[hunk]) {
                Ok(edit) => {
                    prop_assert_ne!(edit.new_text(), &text);
                    prop_assert!(edit.excerpt().lines().count() <= edit.new_text().lines().count());
                }
                Err(error) => prop_assert!(error.to_string().starts_with("nothing changed: ")),
            }
        }
    }

    #[test]
    fn a_diff_of_any_two_texts_applies_exactly(old in file(), new in file(), context in 0..4usize) {
        prop_assume!(old != new);
        let diff = similar::TextDiff::from_lines(&old, &new);
        let theirs = diff.unified_diff().context_radius(context).header("a/f", "b/f").to_string();
        for diff in [Edit::between(&old, &new).diff("f"), theirs] {
            // A model writes this very diff for a file of CRLF alone, and means no LF by it.
            let is_all_crlf = old.contains("\r\n") && !old.replace("\r\n", "").contains('\n');
            let takes_crlf = is_all_crlf && !diff.contains('\r');
            let new = if takes_crlf { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new.clone() };
            let result = applied(owned(&[("f", &old)]), &diff, &Gates::none());
            prop_assert_eq!(result, Ok(owned(&[("f", &new)])), "{}", diff);
        }
    }

    #[test]
    fn a_refusal_changes_nothing_and_no_reply_panics(text in file(), reply in reply()) {
        let mut files = owned(&[("f.py", &text)]);
        let planned = Reply::parse(&reply).and_then(|it| jig_edit::plan(&it, &mut files, &Gates::none()));
        prop_assert_eq!(files, owned(&[("f.py", &text)]));
        match planned {
            Ok(plan) => prop_assert!(!plan.diff().is_empty()),
            Err(error) => prop_assert!(error.to_string().starts_with("nothing changed: ")),
        }
    }

    #[test]
    fn a_reply_reads_the_same_in_pieces(reply in reply(), size in 1..9usize) {
        let mut stream = Stream::new();
        let characters: Vec<char> = reply.chars().collect();
        characters.chunks(size).for_each(|piece| stream.push(&String::from_iter(piece)));
        prop_assert_eq!(stream.finish(), Reply::parse(&reply));
    }

    #[test]
    fn bytes_outside_a_hunk_never_change(before in file(), after in file(), indent in "[ \t]{0,3}", new in text(8)) {
        let (before, after) = (format!("{before}\n"), format!("end\n{after}"));
        let text = format!("{before}  one = 1\r\n  two = 2\n{after}");
        let hunk = Hunk::replace(format!("{indent}one = 1\n{indent}two=2"), format!("{indent}x{new}"));
        if let Ok(edit) = resolve(&text, &[hunk]) {
            prop_assert!(edit.new_text().starts_with(&before) && edit.new_text().ends_with(&after));
        }
    }

    #[test]
    fn the_gate_passes_whatever_was_already_there(text in text(20)) {
        let edit = Edit::between(&text, &text);
        prop_assert!(Gates::default().check(&Subject::new("a.py", &edit)).is_ok());
    }

    #[test]
    fn only_the_named_line_changes(
        shapes in prop::collection::vec(("[ \t]{0,5}", " ?\r?\n"), 1..8),
        target: Index,
        quoted_indent in "[ \t]{0,5}",
        spacing in " ?",
    ) {
        let mut lines: Vec<String> = (shapes.iter().enumerate())
            .map(|(n, (indent, ending))| format!("{indent}v{n} = 1{ending}"))
            .collect();
        let n = target.index(lines.len());
        let old = format!("{quoted_indent}v{n}{spacing}= 1");
        let edit = resolve(&lines.concat(), &[Hunk::replace(old, format!("{quoted_indent}w"))])?;
        let mut changed: Vec<&str> = edit.new_text().split_inclusive('\n').collect();
        prop_assert_eq!(changed.remove(n).trim_end(), format!("{}w", shapes[n].0));
        lines.remove(n);
        prop_assert_eq!(changed, lines);
    }
}
