use jig_edit::{Hunk, Reason};

use crate::check;

const TEXT: &str = "def f():\n    if a:\n        return 4\n    return 4\n";

fn numbered(old: &[&str], new: &[&str]) -> [Hunk; 1] {
    [Hunk::numbered(old, new).unwrap()]
}

#[test]
fn the_number_chooses_among_repeats() {
    let text = "a\nb\na\n";
    check(text, &numbered(&["3:0|a"], &["0|c"]), Ok("a\nb\nc\n"));
    check(text, &numbered(&["2:0|a"], &["0|c"]), Err("fits 2 places"));
}

#[test]
fn content_overrides_a_stale_number() {
    check(TEXT, &numbered(&["1:4|if a:"], &["4|if b:"]), Ok(&TEXT.replace("a:", "b:")));
}

#[test]
fn wrong_content_is_refused() {
    check(TEXT, &numbered(&["3:8|return 5"], &["8|return 0"]), Err("3|        return 4"));
    check(TEXT, &numbered(&["3:8|return"], &["8|yield"]), Err("is not in the file"));
    check(TEXT, &numbered(&["3:8|return 4"], &["8|return 0"]), Ok(&TEXT.replacen('4', "0", 1)));
}

#[test]
fn a_number_and_an_indent_that_point_apart_are_refused() {
    check(TEXT, &numbered(&["3:4|return 4"], &["4|return 0"]), Err("fits 2 places"));
    check(TEXT, &numbered(&["2:2|if a:"], &["2|if b:"]), Ok(&TEXT.replace("a:", "b:")));
}

#[test]
fn indents_are_written_in_the_files_own_kind() {
    let hunk = numbered(&["1:0|f() {"], &["0|f() {", "1|if a {", "2|b", "1|}", "0|"]);
    check("f() {\n\tc\n}\n", &hunk, Ok("f() {\n\tif a {\n\t\tb\n\t}\n\n\tc\n}\n"));
}

#[test]
fn lines_can_be_deleted() {
    check("a\nb\n", &numbered(&["1:0|a"], &[]), Ok("b\n"));
    check("a\n\nb\n", &numbered(&["2:0|"], &[]), Ok("a\nb\n"));
    check("a\n\nb\n", &numbered(&["1:0|"], &[]), Err("does not fit at line 1"));
    check("a\n", &numbered(&[], &["0|b"]), Err("is empty"));
}

#[test]
fn malformed_lines_are_named() {
    for (old, new, culprit) in [
        ("8|a", "8|b", "8|a"),
        ("1:8|a", "b", "b"),
        ("1:8|a", "8|  b", "8|  b"),
        ("1:0|a", "99999999999|b", "99999999999|b"),
    ] {
        let error = Hunk::numbered(&[old], &[new]).unwrap_err();
        assert!(
            matches!(error.reason(), Reason::Malformed { problem, .. } if problem.contains(culprit))
        );
    }
    check("  a\n", &numbered(&["1:2|  a"], &["1:2|b | c"]), Ok("  b | c\n"));
}
