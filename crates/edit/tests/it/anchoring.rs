use jig_edit::{Hunk, limits};

use crate::{check, swap};

#[test]
fn old_text_may_be_part_of_a_line_or_many() {
    check("a = f(1)\n", &swap("f(1)", "g(2)"), Ok("a = g(2)\n"));
    check("a = f(\n  1)  # b\n", &swap("f(\n  1)", "g()"), Ok("a = g()  # b\n"));
    check("a\nb\nc\n", &swap("a\nb\n", "d\n"), Ok("d\nc\n"));
}

#[test]
fn a_match_never_cuts_a_name_number_or_operator() {
    check("max = 10\n", &swap("x = 1", "x = 2"), Err("is not in the file"));
    check("x = 1.5\n", &swap("x = 1", "x = 2"), Err("1|x = 1.5"));
    check("a <= b\n", &swap("a <", "a >"), Err("is not in the file"));
    check("max = 10\nx = 1\n", &swap("x = 1", "x = 2"), Ok("max = 10\nx = 2\n"));
    check("你好世界\n", &swap("世界", "朋友"), Ok("你好朋友\n"));
}

#[test]
fn a_miss_shows_the_closest_text() {
    let text = "import os\n\ndef fee(n):\n    rate = 3\n    return n * rate\n\nprint(fee(1))\n";
    let closest = "3|def fee(n):\n4|    rate = 3\n5|    return n * rate";
    check(text, &swap("def fee(n):\n    rate = 2\n    return n * rate", "pass"), Err(closest));
    check(text, &swap("while queue:", "pass"), Err("Nothing there is like it"));
}

#[test]
fn repeats_are_refused_unless_a_line_chooses() {
    let (text, hunk) = ("a()\nb()\na()\n", Hunk::replace("a()", "c()"));
    check(text, &swap("a()", "c()"), Err("at line 1:\n1|a()\n2|b()\nat line 3:\n2|b()\n3|a()"));
    check(text, &[hunk.clone().near(2)], Err("fits 2 places"));
    check(text, &[hunk.clone().near(7)], Err("fits 2 places"));
    check(text, &[hunk.clone().near(3)], Ok("a()\nb()\nc()\n"));
    let far_apart = format!("a()\n{}a()\n", "b()\n".repeat(30));
    check(&far_apart, &[hunk.near(29)], Ok(&format!("a()\n{}c()\n", "b()\n".repeat(30))));
}

#[test]
fn overlapping_repeats_are_repeats() {
    check("a\na\na\n", &swap("a\na\n", "b\n"), Err("fits 2 places"));
    check("a\na\n", &swap("a\na\n", "b\n"), Ok("b\n"));
}

#[test]
fn a_stricter_rung_wins_but_each_must_be_unique() {
    check("f(a, b)\nf(a,b)\n", &swap("f(a,b)", "g()"), Ok("f(a, b)\ng()\n"));
    check("f(a, b)\nf(a,b)\n", &swap("f( a, b )", "g()"), Err("fits 2 places"));
}

#[test]
fn all_replaces_every_whole_occurrence() {
    let hunk = Hunk::replace("n", "k").all();
    check("n = n + len(n)\n  n\n", &[hunk], Ok("k = k + len(k)\n  k\n"));
}

#[test]
fn spacing_is_overlooked_only_where_it_means_nothing() {
    check("a = f(x, y)  \nb\n", &swap("a=f(x,y)\nb", "a=f(x,y)\nc"), Ok("a = f(x, y)  \nc\n"));
    check("s = 'a  b'\n", &swap("s = 'a b'", "s = ''"), Err("is not in the file"));
    check("s = 'a  b'\n", &swap("s='a  b'", "s = ''"), Ok("s = ''\n"));
    check("not able\n", &swap("notable", "x"), Err("is not in the file"));
}

#[test]
fn blank_padding_is_ignored() {
    check("a\nb\n", &swap("\n\na\n\n", "\n\nc\n\n"), Ok("c\nb\n"));
}

#[test]
fn endings_and_marks_stay_as_the_file_has_them() {
    check("a\r\nb\r\n", &swap("a\nb", "a\nx\nb"), Ok("a\r\nx\r\nb\r\n"));
    check("a\nb\n", &swap("a\r\n", "x\r\ny\r\n"), Ok("x\ny\nb\n"));
    check("a\r\nb\nc\r\n", &swap("a\nb\nc", "a\nb\nd"), Ok("a\r\nb\nd\r\n"));
    check("f(a)\r\n", &swap("a", "\n  a\n"), Ok("f(\r\n  a\r\n)\r\n"));
    check("a\r\nb", &swap("b\n", "b\nc\n"), Ok("a\r\nb\r\nc"));
    check("a\nb", &swap("b", ""), Ok("a"));
    check("\u{FEFF}a = 1\n", &swap("a=1", "b"), Ok("\u{FEFF}b\n"));
}

#[test]
fn deleting_a_line_leaves_nothing_of_it() {
    check("  a\n  b\n", &swap("a", ""), Ok("  b\n"));
    check("  a\n  b\n", &swap("a\n", ""), Ok("  b\n"));
    check("  pub a\n", &swap("pub ", ""), Ok("  a\n"));
}

#[test]
fn gutters_are_undone_only_after_the_literal_text_fails() {
    check("a\n  b\na\n", &swap("2|  b\n3|a", "2|  b\n  c\n3|a"), Ok("a\n  b\n  c\na\n"));
    check("a\nb\na\n", &swap("3|a", "3|c"), Ok("a\nb\nc\n"));
    check("a\n1|a\n", &swap("1|a", "1|b"), Ok("a\n1|b\n"));
    check("a = 1\n", &swap("1|a = 2", "1|b"), Err("1|a = 1"));
}

#[test]
fn hunks_anchor_on_the_text_before_the_edit() {
    check("a b\n", &[Hunk::replace("b", "a"), Hunk::replace("a", "b")], Ok("b a\n"));
    check("a\n", &[Hunk::replace("a", "b"), Hunk::replace("x", "c")], Err("(hunk 2)"));
    let overlapping = [Hunk::replace("a\nb", "x"), Hunk::replace("b\nc", "y")];
    check("a\nb\nc\n", &overlapping, Err("hunks 1 and 2 overlap at line 2"));
    check("a\nb\nc\n", &[Hunk::replace("a\nb", "x"), Hunk::replace("c", "y")], Ok("x\ny\n"));
}

#[test]
fn empty_and_idle_edits_are_refused() {
    check("a\n", &swap("", "b"), Err("is empty"));
    check("a\n", &swap("a", "a"), Err("the same"));
    check("a = 1\n", &swap("a=1", "a = 1"), Err("the same"));
    check("a\n", &[], Err("the same"));
    check("a \n", &swap("a \n", "a\n"), Ok("a\n"));
}

/// Quadratic matching would take minutes here.
#[test]
fn large_repetitive_files_are_handled() {
    let (text, run) = ("x = 1\n".repeat(40_000), "x = 1\n".repeat(10_000));
    check(&text, &swap(&format!("{run}x = 2\n"), "y"), Err("is not in the file"));
    check(&text, &swap(&run, "y"), Err("fits 30001 places"));
    check(&text, &[Hunk::replace("1", "2").all()], Ok(&text.replace('1', "2")));
}

#[test]
fn a_hunk_with_no_place_may_build_on_those_before_it() {
    check("a\n", &[Hunk::replace("a", "b"), Hunk::replace("b", "c")], Ok("c\n"));
    let hunks = [Hunk::replace("x\na", "x\nb"), Hunk::replace("a", "c")];
    check("x\na\na\n", &hunks, Ok("x\nb\nc\n"));
}

#[test]
fn hunks_may_share_context_and_may_be_repeated() {
    let hunks = [Hunk::replace("a\nb", "x\nb"), Hunk::replace("b\nc", "b\ny")];
    check("a\nb\nc\n", &hunks, Ok("x\nb\ny\n"));
    check("a\nb\n", &[swap("a", "a\nx"), swap("a", "a\nx")].concat(), Ok("a\nx\nb\n"));
    check("a\nb\n", &[swap("a", "a\nx"), swap("a", "a\ny")].concat(), Err("overlap"));
}

#[test]
fn a_repeat_that_differs_invisibly_is_still_a_repeat() {
    check("a\nb\n-\na \nb\n", &swap("a\nb", "a\nc"), Err("fits 2 places"));
    check("it's\nb\nit’s\nb\n", &swap("it's\nb", "it's\nc"), Err("fits 2 places"));
}

#[test]
fn a_scope_chooses_among_repeats() {
    let text = "def a():\n    x()\n\ndef b():\n    x()\n    y()\n";
    let under = |scope| [Hunk::replace("    x()", "    z()").under(scope)];
    check(text, &under("def a():"), Ok(&text.replacen("x()", "z()", 1)));
    check(text, &under("def b"), Ok(&text.replace("x()\n    y", "z()\n    y")));
    check(text, &under("def c():"), Err("fits 2 places"));
    check(
        "x()\ndef b():\n  y\n",
        &[Hunk::replace("x()", "z").under("def b():")],
        Err("only above"),
    );
}

#[test]
fn a_dialect_of_lines_may_quote_a_part_that_stands_alone() {
    let lines = |old, new| [Hunk::lines(&[old], &[new])];
    check("go(host, wait=3)\n", &lines("wait=3", "wait=9"), Ok("go(host, wait=9)\n"));
    check("return a + b\n", &lines("return a", "return 2 * a * c"), Err("is not in the file"));
    check("self.n = 1\n", &lines("n = 1", "n = 2"), Err("is not in the file"));
}

#[test]
fn an_edit_that_is_already_applied_is_refused() {
    let applied = Err("already applied");
    check("import os\nimport re\n", &swap("import os", "import os\nimport re"), applied);
    check("import re\nimport os\n", &swap("import os", "import re\nimport os"), applied);
    check("x = f(a) + 1\n", &swap("f(a)", "f(a) + 1"), applied);
    check("retries = 3\n", &swap("retries = 1", "retries = 3"), applied);
    check("if a:\n    go()\n", &swap("go()", "if a:\n    go()"), applied);
    check("x = f(a) + 10\n", &swap("f(a)", "f(a) + 1"), Ok("x = f(a) + 1 + 10\n"));
    let twins = "limit = 2\nb\nlimit = 1\n";
    check(twins, &[Hunk::replace("limit = 1\n", "limit = 2\n").near(1)], applied);
    check(twins, &swap("limit = 1", "limit = 2"), Ok("limit = 2\nb\nlimit = 2\n"));
}

#[test]
fn input_past_a_limit_is_refused() {
    check(&"a".repeat(limits::MAX_TEXT_BYTES + 1), &swap("a", "b"), Err("bytes in the file"));
    check("a\n", &vec![Hunk::replace("a", "b"); limits::MAX_OPERATIONS + 1], Err("10000 hunks"));
}

#[test]
fn any_line_of_a_long_text_is_found_and_so_is_its_twin() {
    let line = |n: usize| format!("    entry_{n:04} = {}\n", "9".repeat(n % 3 + 1));
    let text: String = (0..600).map(line).collect();
    let hunk = |n: usize| Hunk::lines(&[line(n).replace(' ', "")], &["x"]);
    for n in 0..600 {
        assert_eq!(jig_edit::Resolver::new("", &text).locate(&hunk(n)), Some(n + 1..=n + 1));
    }
    check(&format!("{text}\t{}", line(7)), &[hunk(7)], Err("601"));
}
