use jig_edit::Hunk;

use crate::{check, check_at, swap};

const SPACES: &str = "def f():\n    if a:\n        b()\n    c()\n";
const TABS: &str = "def f():\n\tif a:\n\t\tb()\n\tc()\n";

#[test]
fn added_lines_take_the_files_indentation() {
    let expected = "def f():\n    if a:\n        if d:\n            b()\n    c()\n";
    for (old, new) in [
        ("if a:\n    b()", "if a:\n    if d:\n        b()"),
        ("  if a:\n    b()", "  if a:\n    if d:\n      b()"),
        ("if a:\n  b()", "if a:\n  if d:\n    b()"),
        ("\tif a:\n\t\tb()", "\tif a:\n\t\tif d:\n\t\t\tb()"),
        ("    b()", "    if d:\n        b()"),
        ("b()", "if d:\n    b()"),
    ] {
        check(SPACES, &swap(old, new), Ok(expected));
        check(TABS, &swap(old, new), Ok(&expected.replace("    ", "\t")));
    }
}

#[test]
fn one_matched_depth_can_show_a_rescale() {
    let expected = "def f():\n    if a:\n        b()\n    if d:\n        c()\n";
    check(SPACES, &swap("  c()", "  if d:\n    c()"), Ok(expected));
}

#[test]
fn indentation_that_fits_no_rule_is_refused() {
    check(
        SPACES,
        &swap("if a:\nb()", "if a:\nb()\nd()\nif e:\nf()"),
        Err("2|    if a:\n3|        b()"),
    );
    check(SPACES, &swap("if a:\nb()\nc()", "if a:\nb()\nd()\nc()"), Err("does not fit"));
    check(SPACES, &swap("if a:\nb()", "if a:\nd()"), Ok(&SPACES.replace("b()", "d()")));
    check(SPACES, &swap("if a:\n  b()", "if a:\n  d()"), Ok(&SPACES.replace("b()", "d()")));
}

#[test]
fn a_shift_is_not_applied_to_new_text_that_does_not_need_it() {
    check(SPACES, &swap("    b()", "        d()"), Ok(&SPACES.replace("b()", "d()")));
    check(SPACES, &swap("    b()", "    d()"), Ok(&SPACES.replace("b()", "d()")));
}

#[test]
fn nothing_goes_left_of_the_margin() {
    check("a\n", &swap("    a", "    a\nb"), Err("does not fit"));
    check("a\n", &swap("    a", "    a\n    b"), Ok("a\nb\n"));
}

#[test]
fn after_an_exact_anchor_the_new_indentation_is_meant() {
    check(SPACES, &swap("    c()", "        c()"), Ok(&SPACES.replace("c()", "    c()")));
    check(SPACES, &swap("    c()", "    c()\n\nd()"), Ok(&format!("{SPACES}\nd()\n")));
}

#[test]
fn an_anchor_may_start_at_the_first_word() {
    let two = format!("{SPACES}    d()\n");
    check(SPACES, &swap("c()", "c()\n    d()"), Ok(&two));
    check(SPACES, &swap("c()", "c()\nd()"), Ok(&two));
    check(SPACES, &swap("c()", "    c()\n    d()"), Ok(&two));
    check(SPACES, &swap("b()\n    c()", "b()\n    c()\n    d()"), Ok(&two));
    check(SPACES, &swap("b() \n    c()", "b()\n    c()\n    d()"), Ok(&two));
    check("  f(1)\n", &swap("f(", "g()\nf("), Ok("  g()\n  f(1)\n"));
    check(SPACES, &swap("b()", "b()\n    d()"), Ok(&SPACES.replace("b()", "b()\n    d()")));
    check(
        SPACES,
        &swap("c()", "c()\n\ndef g():\n    d()"),
        Ok(&format!("{SPACES}\ndef g():\n    d()\n")),
    );
    check(SPACES, &swap("c()", "c()\n\nd()"), Err("quote the line above:\n4|    c()"));
}

#[test]
fn deliberate_reindentation_is_kept() {
    let wrapped = "def f():\n    if d:\n        if a:\n            b()\n    c()\n";
    check(
        SPACES,
        &swap("    if a:\n        b()", "    if d:\n        if a:\n            b()"),
        Ok(wrapped),
    );
    check(SPACES, &swap("if a:\n    b()", "if d:\n    if a:\n        b()"), Ok(wrapped));
    let moved_in = SPACES.replace("c()", "    c()");
    check(SPACES, &swap("    b()\nc()", "    b()\n    c()"), Ok(&moved_in));
}

#[test]
fn continuation_lines_stay_aligned() {
    let hunk = swap("  if a:\n    b()", "  if a:\n    total(1,\n          2)");
    let aligned = SPACES.replace("b()", "total(1,\n              2)");
    check_at("a.py", SPACES, &hunk, Ok(&aligned));
    check_at("a.py", TABS, &hunk, Ok(&TABS.replace("b()", "total(1,\n\t\t      2)")));
}

#[test]
fn the_inside_of_a_string_is_left_alone_but_a_docstring_moves() {
    let hunk = swap("if a:\n    b()", "if a:\n    b(\"\"\"\none\n  two\n\"\"\")\n    d()");
    check_at(
        "a.py",
        SPACES,
        &hunk,
        Ok(&SPACES.replace("b()", "b(\"\"\"\none\n  two\n\"\"\")\n        d()")),
    );
    let hunk = swap("x()\ny()", "x()\ns := `\n  raw\n`\ny()");
    let go = "package a\n\nfunc f() {\n\tx()\n\ty()\n}\n";
    check_at("a.go", go, &hunk, Ok(&go.replace("y()", "s := `\n  raw\n`\n\ty()")));
    let hunk =
        swap("def m(self):\n    pass", "def m(self):\n    \"\"\"One.\n\n    Two.\n    \"\"\"");
    let documented =
        "class A:\n    def m(self):\n        \"\"\"One.\n\n        Two.\n        \"\"\"\n";
    check_at("a.py", "class A:\n    def m(self):\n        pass\n", &hunk, Ok(documented));
}

#[test]
fn added_lines_take_the_files_kind_even_after_an_exact_anchor() {
    let hunk = swap("all: a", "all: a\n    strip a");
    check_at("Makefile", "all: a\n\tcc a\n", &hunk, Ok("all: a\n\tstrip a\n\tcc a\n"));
    check_at("a.txt", "all: a\n\tcc a\n", &hunk, Ok("all: a\n    strip a\n\tcc a\n"));
    let hunk = swap("def f():", "def f():\n\tz()");
    check_at("a.py", SPACES, &hunk, Ok(&SPACES.replace("f():", "f():\n    z()")));
}

#[test]
fn an_insertion_that_shows_no_depth_takes_that_of_its_place() {
    let expected = SPACES.replace("if a:", "if a:\n        if y:\n            z()");
    check_at("a.py", SPACES, &[Hunk::insert_after_line(2, "if y:\n  z()")], Ok(&expected));
    check_at(
        "a.py",
        SPACES,
        &[Hunk::insert_after_line(1, "z()")],
        Ok(&SPACES.replace("f():", "f():\n    z()")),
    );
    check_at("a.py", SPACES, &[Hunk::insert_after_line(9, "z()")], Err("does not fit at line 10"));
}

#[test]
fn a_hunk_with_no_indentation_is_nested_by_its_brackets() {
    let text = "fn f() {\n    a();\n    b();\n}\n";
    let expected = "fn f() {\n    a();\n    if c {\n        d();\n    }\n    b();\n}\n";
    check_at("a.rs", text, &swap("a();\nb();\n}", "a();\nif c {\nd();\n}\nb();\n}"), Ok(expected));
    check_at("a.py", SPACES, &swap("c()", "if d:\ne()\nc()"), Err("does not fit"));
}

#[test]
fn code_within_a_template_is_code() {
    let text = "if (a) {\n  b()\n  c()\n}\n";
    let hunk = swap("b()\nc()", "b()\nd(`${e(\n  f)}\ng`)\nc()");
    check_at("a.js", text, &hunk, Ok(&text.replace("c()", "d(`${e(\n    f)}\ng`)\n  c()")));
}

#[test]
fn a_continued_line_is_no_sign_of_a_rescale() {
    let hunk = swap("fn a() {\n}", "fn a() {\n    b()\n        .c()\n}");
    let expected = "mod m {\n    fn a() {\n        b()\n            .c()\n    }\n}\n";
    check_at("a.rs", "mod m {\n    fn a() {\n    }\n}\n", &hunk, Ok(expected));
}

#[test]
fn a_line_under_a_bracket_by_chance_is_not_aligned() {
    let text = "if (a &&\n  b\n) {\n  c()\n}\n";
    let hunk = swap("if (a &&\n    b\n", "if (a &&\n    z &&\n    b\n");
    check_at("a.js", text, &hunk, Ok(&text.replace("  b", "  z &&\n  b")));
}

#[test]
fn an_item_of_yaml_stands_level_with_the_one_above() {
    let text = "doc:\n  about:\n    - One.\n  options:\n    a: 1\n";
    let hunk = swap("- One.\n    options:", "- One.\n        - Two.\n    options:");
    check_at("a.yml", text, &hunk, Ok(&text.replace("One.", "One.\n    - Two.")));

    // In a block of text, the same reply may mean a nested list.
    let hunk = swap("- a", "- a\n  - c");
    check_at("a.yml", "body:\n  - a\n  - b\n", &hunk, Ok("body:\n  - a\n  - c\n  - b\n"));
    check_at("a.yml", "body: |\n  Notes\n  - a\n  - b\n", &hunk, Err("does not fit"));
}

#[test]
fn a_block_of_text_in_yaml_keeps_its_depth() {
    let text = "steps:\n  - run: a\n    env: b\n";
    let added = "  - run: |\n      c\n      d\n  - run: a";
    let deeper = |text: &str| format!("  {}", text.replace('\n', "\n  "));
    let hunk = swap(&deeper("  - run: a\n    env: b"), &deeper(&format!("{added}\n    env: b")));
    check_at("a.yml", text, &hunk, Ok(&text.replace("  - run: a", added)));
}
