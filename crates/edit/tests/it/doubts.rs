//! Replies that fit as they stand, and would then write something that was not meant.

use jig_edit::Hunk;
use jig_edit::gate::{Gates, ObjectionKind};
use serde_json::json;

use crate::{applied, check, check_at, check_reply, owned, swap};

const SHOP: &str = "def buy():\n    return 1\n\ndef sell():\n    return 2\n\ndef lend():\n    return 3\n\n\
                    def rest():\n    return 4\n";

fn shown_and_stated(path: &str, text: &str) -> [String; 2] {
    [format!("{path}\n```\n{text}```\n"), json!({"path": path, "content": text}).to_string()]
}

#[test]
fn a_whole_file_does_not_lose_what_it_merely_leaves_out() {
    let no_middle = "def buy():\n    return 1\n\ndef rest():\n    return 5\n";
    for excerpt in ["def sell():\n    return 5\n", no_middle] {
        for reply in shown_and_stated("a.py", excerpt) {
            check_reply(&[("a.py", SHOP)], &reply, Err("only a part"));
        }
    }
    let tiny = [("a.py", "def on():\n    return 1\ndef off():\n    return 2\n")];
    check_reply(&tiny, "a.py\n```\ndef off():\n    return 0\n```\n", Err("would lose `on`"));
}

#[test]
fn a_shorter_rewrite_goes_through() {
    for text in
        ["def trade(n):\n    return n\n", "def rest():\n    return 4\n", "PRICES = [1, 2]\n"]
    {
        let [_, stated] = shown_and_stated("a.py", text);
        check_reply(&[("a.py", SHOP)], &stated, Ok(&[("a.py", text)]));
    }
    let helped = "def one():\n    return 1\ndef run():\n    return one()\n";
    let inlined = "def run():\n    return 1 + 0\n";
    for reply in shown_and_stated("a.py", inlined) {
        check_reply(&[("a.py", helped)], &reply, Ok(&[("a.py", inlined)]));
    }
}

#[test]
fn a_whole_file_without_its_folder_is_not_made_anew() {
    let (files, new) = ([("src/a.py", SHOP)], SHOP.replace('4', "5"));
    for reply in shown_and_stated("a.py", &new) {
        check_reply(&files, &reply, Err("`src/a.py` has nearly this text"));
    }
    for (path, text) in [("./a.py", &*new), ("a.py", "x = 1\n")] {
        for reply in shown_and_stated(path, text) {
            check_reply(&files, &reply, Ok(&[files[0], ("a.py", text)]));
        }
    }
}

#[test]
fn a_file_named_in_passing_does_not_take_a_block() {
    let block =
        |name| format!("<<<<<<< SEARCH\n{name} = 1\n=======\n{name} = 2\n>>>>>>> REPLACE\n");
    let reply = |prose| format!("a.py\n{}{prose}\n{}", block("x"), block("y"));
    let files = [("a.py", "x = 1\ny = 1\n"), ("b.py", "y = 1\n")];
    for prose in ["The same as in b.py:", "This keeps b.py working:"] {
        check_reply(&files, &reply(prose), Err("names no file"));
    }
    let edited = [("a.py", "x = 2\ny = 1\n"), ("b.py", "y = 2\n")];
    check_reply(&files, &reply("Then, in `b.py`, raise it:"), Ok(&edited));
}

#[cfg(feature = "languages")]
#[test]
fn an_edit_by_name_heeds_its_signature_and_its_class() {
    let text = "class A:\n    def f(self, n: int):\n        pass\n";
    let new = "def f(self):\n    pass";
    let replaced = |name, new| [Hunk::replace_definition(name, new)];
    check_at("a.py", text, &replaced("f(self, word)", new), Err("does not have"));
    check_at("a.py", text, &replaced("f(n)", new), Ok(&text.replace(", n: int", "")));
    check_at(
        "a.py",
        text,
        &replaced("f", "import os\ndef f(self):\n    pass"),
        Err("inside `class A`"),
    );
}

#[test]
fn a_last_line_without_its_sign_is_not_dropped() {
    let diff = "--- a/a.md\n+++ b/a.md\n@@\n-old\n+One.\nTwo.\n";
    check_reply(&[("a.md", "old\nend\n")], diff, Err("Two."));
    check_reply(&[("a.md", "old\nTwo.\n")], diff, Ok(&[("a.md", "One.\nTwo.\n")]));
    let text = "first_call()\nsecond_call()\nthird_call()\n";
    let diff = "--- a/a.py\n+++ b/a.py\n@@\n first_call()\n second_call()\n+more()\n# and a note\n";
    check_reply(&[("a.py", text)], diff, Err("# and a note"));
}

#[test]
fn a_space_after_the_sign_does_not_indent_a_bullet() {
    for (added, written) in [(" - b", "- b"), ("  - b", "  - b")] {
        let diff = format!("--- a/a.md\n+++ b/a.md\n@@\n - a\n+{added}\n");
        check_reply(&[("a.md", "- a\n")], &diff, Ok(&[("a.md", &format!("- a\n{written}\n"))]));
    }
}

#[test]
fn a_word_boundary_in_json_is_not_a_backspace() {
    check_reply(&[], r#"{"path": "a", "content": "\bx\u0008"}"#, Ok(&[("a", "\\bx\u{8}")]));
}

#[test]
fn a_fragment_keeps_to_the_files_white_space() {
    let text = "if (a) {\n\tb = f(1);\n}\n";
    check_at("a.js", text, &swap("f(1)", "f(\n        1)"), Err("mixes tabs and spaces"));
    check_at("a.js", text, &swap("f(1)", "f(\n\t\t1)"), Ok("if (a) {\n\tb = f(\n\t\t1);\n}\n"));
    check("a\rb\r", &swap("a\nb", "x\ny"), Ok("x\ry\r"));
    check("a\rb\r", &swap("a", "x\ny"), Ok("x\ry\rb\r"));
    check_reply(
        &[("a", "x\ry\r")],
        r#"{"path": "a", "content": "x\nz\n"}"#,
        Ok(&[("a", "x\rz\r")]),
    );
}

#[test]
fn a_double_spaced_hunk_is_read_as_the_file_is_spaced() {
    let hunk = swap("a\n\nb\n\nc", "a\n\nx\n\ny\n\nc");
    check("a\nb\nc\n", &hunk, Ok("a\nx\ny\nc\n"));
    check("a\n\nb\n\nc\n", &hunk, Ok("a\n\nx\n\ny\n\nc\n"));
    check("a\nb\nc\na\n\nb\n\nc\n", &hunk, Ok("a\nb\nc\na\n\nx\n\ny\n\nc\n"));
}

#[test]
fn numbered_lines_may_be_replaced_by_plain_ones_as_deep() {
    let hunk = Hunk::numbered(&["2:2|b"], &["  c", "    d"]).unwrap();
    check("a\n  b\n", &[hunk], Ok("a\n  c\n    d\n"));
    assert!(Hunk::numbered(&["2:2|b"], &["c"]).is_err());
}

#[test]
fn a_miss_names_a_cause_that_cannot_be_seen() {
    check(
        "zero\nfirst one\rsecond\rthird\n",
        &swap("first one\nsecond", "x"),
        Err("carriage returns"),
    );
    let mixed = "th\u{E9} vert, cafe\u{301} noir\n";
    check(mixed, &swap("th\u{E9} vert, caf\u{E9} noir", "x"), Err("normal form"));
}

#[test]
fn accents_may_be_in_the_other_normal_form() {
    check("un th\u{E9}\n", &swap("the\u{301}", "cafe\u{301}"), Ok("un caf\u{E9}\n"));
    check("un the\u{301}\nb\n", &swap("th\u{E9}\nb", "th\u{E9}\nc"), Ok("un the\u{301}\nc\n"));
}

#[test]
fn an_accent_stays_with_its_letter_and_a_sign_is_not_swapped() {
    check("le cafe\u{301} noir\n", &swap("le cafe", "le the"), Err("not in the file"));
    let hunk = swap("the\u{301}", "the\u{301}\ne\u{301} \u{2126} \u{F900}");
    check("th\u{E9}\n", &hunk, Ok("th\u{E9}\n\u{E9} \u{2126} \u{F900}\n"));
}

#[test]
fn replacing_all_does_not_settle_for_the_whole_lines_in_other_quotes() {
    let all = [Hunk::replace("f(\"a\")", "f(1)").all()];
    check_at("a.py", "f('a')\ng(f('a'))\n", &all, Err("not in the file"));
}

#[test]
fn the_kind_of_quotes_does_not_overrule_a_number_or_a_scope() {
    let text = "def a():\n    return 'x'\ndef b():\n    return \"x\"\n";
    let hunk = || Hunk::replace("    return \"x\"", "    return 1");
    for hunk in [hunk().near(2), hunk().under("def a():")] {
        check_at("a.py", text, &[hunk], Err("at line 2"));
    }
    for hunk in [hunk().near(4), hunk().under("def b():")] {
        check_at("a.py", text, &[hunk], Ok(&text.replace("\"x\"", "1")));
    }
}

#[test]
fn a_misquoted_hunk_is_not_cut_to_fit_two_places() {
    let body = |name: &str, number: u8| {
        format!(
            "def {name}():\n    report_on_{name}()\n    flush(total)\n    result = finish(total, {number})\n    return result\n"
        )
    };
    let text = body("first", 1) + &body("second", 2);
    let upper = "-def first():\n+def first(x):\n     report_on_first()\n";
    for rows in [
        format!("{upper}     flush(total)\n-    result = finish(total, 2)\n+    result = 3\n"),
        format!(
            "{upper}     flush(total)\n     result = finish(total, 2)\n+    log()\n     return result\n"
        ),
    ] {
        let diff = format!("--- a/a.py\n+++ b/a.py\n@@\n{rows}");
        check_reply(&[("a.py", &text)], &diff, Err("not in the file"));
    }
}

#[test]
fn a_second_call_may_repeat_the_check_of_the_first() {
    let check = "\tif err != nil {\n\t\treturn err\n\t}\n";
    let text = format!("package a\n\nfunc f() error {{\n\terr := a()\n{check}\treturn nil\n}}\n");
    let (old, new) = ("\terr := a()", format!("\terr := a(1)\n{check}\terr = b()"));
    check_at("a.go", &text, &swap(old, &new), Ok(&text.replace(old, &new)));
    check_at("a.go", &text, &swap(old, &new.replace("err = ", "")), Err("there twice"));
}

#[test]
fn a_removed_string_may_be_in_the_other_quotes_if_its_value_is_the_same() {
    let hunk = swap("a = \"x\"", "a = 1");
    check_at("a.py", "a = 'x'\n", &hunk, Ok("a = 1\n"));
    check_at("a.py", "a = 'X'\n", &hunk, Err("not in the file"));
    check_at("a.sh", "a = 'x'\n", &hunk, Err("not in the file"));
    check_at("a.py", "a = \"'x'\"\n", &swap("a = '\"x\"'", "a = 1"), Err("not in the file"));
    check_at("a.py", "s = \"\"\"\na = 'x'\n\"\"\"\n", &hunk, Err("not in the file"));
    check_at("a.js", "a = /'x'/\n", &swap("a = /\"x\"/", "a = 1"), Err("not in the file"));
    let restyled = swap("weather = 'rainy'", "weather = \"rainy\"");
    check_at("a.py", "weather = \"rainy\"\n", &restyled, Err("already"));
}

#[test]
fn hunks_may_run_together_if_each_has_its_own_context() {
    let text = "first_line = 1\nsecond_line = 2\nx = 0\ny = 0\nthird_line = 3\nfourth_line = 4\n";
    let (one, two) =
        ("-first_line = 1\n+a = 1\n second_line = 2\n", " third_line = 3\n-fourth_line = 4\n");
    let diff = |rows: String| format!("--- a/a.py\n+++ b/a.py\n@@\n{rows}");
    let expected = "a = 1\nsecond_line = 2\nx = 0\ny = 0\nthird_line = 3\n";
    check_reply(&[("a.py", text)], &diff(format!("{one}{two}")), Ok(&[("a.py", expected)]));
    for rows in [format!("{one}{}", two.replace('4', "5")), format!("{one}-fourth_line = 4\n")] {
        check_reply(&[("a.py", text)], &diff(rows), Err("not in the file"));
    }
}

#[test]
fn lines_added_on_both_sides_are_not_added_again() {
    let (old, new) = ("keep_this()", "above()\nabove_too()\nkeep_this()\nbelow()");
    let hunk = [Hunk::lines(&[old, "x()"], &[new.replace(old, "y()\nkeep_this()\nx()")])];
    check("above()\nabove_too()\ny()\nkeep_this()\nx()\nbelow()\n", &hunk, Err("already"));
}

#[test]
fn an_exact_diff_repeats_lines_only_within_a_run_or_by_leave() {
    let diff =
        |after: usize| format!("--- a/a\n+++ b/a\n@@ -{after},0 +{} @@\n+again\n", after + 1);
    let (text, longer) = ([("a", "again\nagain\n")], [("a", "again\nagain\nagain\n")]);
    check_reply(&text, &diff(1), Ok(&longer));
    check_reply(&text, &diff(0), Err("already"));
    let gates = Gates::default().allow(ObjectionKind::AlreadyApplied);
    assert_eq!(applied(owned(&text), &diff(0), &gates), Ok(owned(&longer)));
}

#[test]
fn many_replacements_are_found_as_each_would_be() {
    let text: String = (0..100).map(|n| format!("a = f({n}) + 1\r\nb = 2\r\n")).collect();
    let hunk = |n| Hunk::replace(format!("{n}) + 1\nb"), format!("{n}) + 3\nc"));
    let mut hunks: Vec<Hunk> = (0..100).map(hunk).collect();
    check(&text, &hunks, Ok(&text.replace("1\r\nb", "3\r\nc")));
    hunks.insert(0, Hunk::replace("= 2", "= 4"));
    check(&text, &hunks, Err("100"));
}

#[test]
fn new_text_alone_may_be_escaped_twice() {
    check_at("a.py", "a = 1\n", &swap("a = 1", r"a = 2\nb = 3"), Ok("a = 2\nb = 3\n"));
    for text in ["s = 'one'\n", "s = \"\"\"\none\n\"\"\"\n"] {
        check_at("a.py", text, &swap("one", r"one\ntwo"), Ok(&text.replace("one", r"one\ntwo")));
    }
}
