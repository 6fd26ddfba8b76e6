//! Added lines whose depth no matched line can correct.

use jig_edit::Hunk;

use crate::{check_at, check_reply, swap};

const RUST: &str = "fn f() {\n    if a {\n        b();\n        c();\n    }\n}\n";
const PYTHON: &str = "def f():\n    if a:\n        b()\n    c()\n";

fn patch(path: &str, text: &str, rows: &str, expected: Result<&str, &str>) {
    let reply = format!("--- a/{path}\n+++ b/{path}\n{rows}");
    match expected {
        Ok(new) => check_reply(&[(path, text)], &reply, Ok(&[(path, new)])),
        Err(words) => check_reply(&[(path, text)], &reply, Err(words)),
    }
}

#[test]
fn brackets_correct_added_lines_amid_exact_context() {
    let expected = RUST.replace("c();", "x();\n        c();");
    for depth in [0, 4, 7, 9, 12] {
        let rows = format!("@@\n         b();\n+{}x();\n         c();\n", " ".repeat(depth));
        patch("a.rs", RUST, &rows, Ok(&expected));
    }
    let list = "x = [\n    1,\n    3,\n]\n";
    patch("a.py", list, "@@\n     1,\n+2,\n     3,\n", Ok(&list.replace('3', "2,\n    3")));
}

#[test]
fn odd_depths_stay_where_they_may_be_meant() {
    let odd = RUST.replace("c();", "    x();\n        c();");
    patch(
        "a.rs",
        RUST,
        "@@ -3,2 +3,3 @@\n         b();\n+            x();\n         c();\n",
        Ok(&odd),
    );
    let irregular = "fn f() {\n    a();\n      b();\n    c();\n}\n";
    let expected = irregular.replace("c();", "  x();\n    c();");
    check_at("a.rs", irregular, &swap("    c();", "      x();\n    c();"), Ok(&expected));
    let broken = "  import os\nx = 1\n";
    check_at(
        "a.py",
        broken,
        &swap("  import os\nx = 1", "import os\nx = 1\ny = 2"),
        Ok("import os\nx = 1\ny = 2\n"),
    );
    let (markup, tag) =
        ("f()\ng = <a>\n  <b/>\n</a>\n", "  <b/>\n  <c\n    d=\"1\"\n    e=\"2\"\n  />");
    check_at("a.jsx", markup, &swap("  <b/>", tag), Ok(&markup.replace("  <b/>", tag)));
    let parts = [
        Hunk::replace("    if a {", "    if a {\n        if z {"),
        Hunk::replace("        b();", "            x();"),
        Hunk::replace("        c();", "        }\n        c();"),
    ];
    let wrapped = RUST.replace("b();", "if z {\n            x();\n        }");
    check_at("a.rs", RUST, &parts, Ok(&wrapped));
}

#[cfg(feature = "languages")]
#[test]
fn a_python_statement_is_refused_rather_than_moved() {
    for new in ["         x()", "            x()", "x()"] {
        let hunk = swap("    if a:\n        b()", &format!("    if a:\n        b()\n{new}"));
        check_at("a.py", PYTHON, &hunk, Err("would break the syntax"));
    }
}

#[test]
fn one_side_may_be_at_another_margin() {
    let (old, new) = ("    if a:\n        b()\n    c()", "    if a:\n        x()\n    c()");
    let dedented = |side: &str| side.replace("\n    ", "\n").trim_start().to_owned();
    let expected = PYTHON.replace("b()", "x()");
    for (old, new) in [(old, &*dedented(new)), (&dedented(old), new), (old, new.trim_start())] {
        check_at("a.py", PYTHON, &swap(old, new), Ok(&expected));
    }
    let text = "if a {\n    if b {\n        c\n    }\n}\n";
    check_at(
        "a.rs",
        text,
        &swap("if b {\n    c\n}\n", "    if b {\n    }\n"),
        Ok(&text.replace("        c\n", "")),
    );
}

#[test]
fn a_block_is_not_dropped_to_the_margin_from_among_others() {
    let text = "job:\n  env:\n    a: 1\n  os: b\n";
    check_at("a.yml", text, &swap("  env:\n    a: 1", "env:\n  a: 2"), Err("does not fit"));
    patch("a.sh", "f() {\n  a\n  b\n}\n", "@@\n   a\n+x\n   b\n", Err("does not fit"));
}

#[test]
fn a_flat_hunk_takes_its_depths_from_the_file_or_is_refused() {
    let text = "try {\n  try {\n    a()\n  } catch {\n  }\n} finally {}\n";
    let expected = text.replace("catch {\n", "catch {\n    b()\n");
    patch("a.js", text, "@@ -4,2 +4,3 @@\n } catch {\n+b()\n }\n", Ok(&expected));
    let rows = "@@\n-if a:\n-b()\n+if not a:\n+b(1)\n c()\n";
    patch("a.py", PYTHON, rows, Ok("def f():\n    if not a:\n        b(1)\n    c()\n"));
    patch("a.py", PYTHON, "@@\n b()\n+x()\n+\n c()\n", Err("does not fit"));
}

#[test]
fn spaces_become_tabs_although_a_few_lines_have_spaces() {
    let text = "int f(int a,\n      int b)\n{\n\ta();\n\tb();\n\tc();\n\td();\n\te();\n}\n";
    let expected = text.replace("\tb();", "\tx();\n\tb();");
    patch("a.c", text, "@@\n \ta();\n+    x();\n \tb();\n", Ok(&expected));
    let hunk = swap("\n\ta();\n\tb();", "\n\ta();\n    x();\n\tb();");
    check_at("a.c", text, &hunk, Ok(&expected));
}

#[track_caller]
fn is_written_as_sent(path: &str, text: &str, swaps: &[(&str, &str)]) {
    let hunks: Vec<Hunk> = swaps.iter().map(|&(old, new)| Hunk::replace(old, new)).collect();
    let expected = swaps.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    check_at(path, text, &hunks, Ok(&expected));
}

#[test]
fn a_python_statement_keeps_its_depth() {
    let tuple = "def f():\n    for x in y:\n        z = a,\n";
    is_written_as_sent("a.py", tuple, &[("        z = a,", "        z = a,\n    done()")]);
    let text = "def f():\n    pass\n    import os\n    y = 2\n";
    let hoisted = ("    import os\n    y = 2", "import os\ndef g():\n    y = 2");
    is_written_as_sent("a.py", text, &[hoisted]);
}

#[test]
fn directives_and_labels_stay_at_the_margin() {
    let text = "void f() {\n    a();\n    b();\n}\n";
    for (path, added) in [
        ("a.cs", "#if DEBUG\n    c();\n#endif"),
        ("a.c", "out: c();"),
        ("a.c", "out: /* done */\n    c();"),
        ("a.c", "Py_BEGIN_ALLOW_THREADS\n    c();\nPy_END_ALLOW_THREADS"),
    ] {
        is_written_as_sent(path, text, &[("    a();", &format!("    a();\n{added}"))]);
    }
}

#[test]
fn a_new_branch_may_start_at_the_margin() {
    is_written_as_sent("a.sh", "if x; then\n  a\n  b\nfi\n", &[("  a\n  b", "  a\nelse\n  b")]);
    is_written_as_sent("a.rb", "def f\n  a\n  b\nend\n", &[("  b", "ensure\n  b")]);
    is_written_as_sent("a.py", "if x:\n    a()\n    b()\n", &[("    b()", "else:\n    c()")]);
    let deep = "f() {\n  if x; then\n    a\n    b\n  fi\n}\n";
    patch("a.sh", deep, "@@\n     a\n+else\n     b\n", Err("does not fit"));
}

#[test]
fn text_that_looks_like_code_is_not_moved() {
    for (path, start, end) in [
        ("a.php", "<?php\n$s = '\n", "';\n"),
        ("a.php", "<pre>\n", "</pre>\n"),
        ("a.ex", "s = \"\n", "\"\n"),
        ("a.vue", "<template><pre>\n", "</pre></template>\n"),
    ] {
        let text = format!("{start}select (\n    a,\n    b\n);\n{end}");
        is_written_as_sent(path, &text, &[("    a,\n    b", "    a,\nx,\n    b")]);
    }
}

#[test]
fn several_hunks_may_take_code_out_of_its_block() {
    let swaps = [("if q:\n    a()", "a()"), ("    b(1)", "b(1)\nc()"), ("    d(1)", "d(1)")];
    is_written_as_sent("a.py", "if q:\n    a()\n    b(1)\n    d(1)\n", &swaps);
    let swaps = [
        ("mod m {\n    fn a() {}", "fn a(x: u8) {}"),
        ("    fn b() {}", "pub fn b() {}"),
        ("    fn c() {}\n}", "fn c() {}"),
    ];
    is_written_as_sent("a.rs", "mod m {\n    fn a() {}\n    fn b() {}\n    fn c() {}\n}\n", &swaps);
}
