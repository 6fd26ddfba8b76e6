use jig_edit::Edit;
use jig_edit::gate::{Gates, ObjectionKind, ParseGate, Subject};

#[track_caller]
fn check(path: &str, text: &str, change: [&str; 2], expected: Result<(), &str>) {
    super::check(&Gates::none().refuse(ParseGate), path, text, change, expected);
}

#[test]
fn python_2_is_refused_unless_the_file_is_in_it() {
    for new in ["print x", "print 'a', x", "exec x", "raise KeyError, x"] {
        check("a.py", "x = 1\ny = 2\n", ["y = 2", new], Err("Python 2"));
        check("a.py", "print 1\na\nb\nc\nd\ny = 2\n", ["y = 2", new], Ok(()));
    }
    for new in ["print (x)", "print = x", "print if x else y", "raise E(x, y)"] {
        check("a.py", "x = 1\ny = 2\n", ["y = 2", new], Ok(()));
    }
}

#[test]
fn a_new_error_is_refused_in_each_language() {
    for (path, text, old, valid, broken) in [
        ("a.rs", "fn f() {\n    g(1);\n}\n", "g(1)", "g(2)", "g(1 2)"),
        (
            "a.rs",
            "macro_rules! m {\n    () => { f!(($($a)*) ($($b)*)) };\n}\n",
            "$a)*",
            "$c)*",
            "$a*",
        ),
        ("a.py", "g(1)\n", "g(1)", "g(2)", "g(1"),
        ("a.go", "package a\nfunc f() {\n\tg(1)\n}\n", "g(1)", "g(2)", "g(1"),
        ("a.js", "g(1);\n", "g(1)", "g(<a>it's</a>)", "g(1 2)"),
        ("a.ts", "let a: A = 1;\n", ": A", ": B<A>", ": B<A"),
        ("a.tsx", "let a = <A />;\n", "<A />", "<A></A>", "<A>"),
        ("A.java", "class A {\n  int a = 1;\n}\n", "1;", "2;", "2"),
        ("a.c", "void f() {\n  g(1);\n}\n", "g(1)", "g(2)", "g(1"),
        ("a.cpp", "void f() {\n  g(\"a\");\n}\n", "\"a\"", "R\"x()\")x\"", "\"a"),
        ("a.rb", "def f\n  g\nend\n", "  g\n", "  g if a\n", "  if a\n"),
        ("a.php", "<?php\ng(1);\nh();\n", "g(1);", "g(2);", "g(2)"),
        ("a.sh", "if a; then\n  b\nfi\n", "fi", "else c; fi", ""),
        ("a.lua", "if a then\n  b()\nend\n", "end", "else c() end", ""),
        ("a.json", "{\"a\": 1}\n", "1", "1e+5", "1,"),
        ("a.yml", "a:\n  b: 1\n  c: 2\n", "  c: 2", "c: ${{ x }}", " c: 2"),
        ("a.toml", "a = 1\n", "1", "\"b\"", "\"b"),
        ("a.toml", "[t]\na = 1\n", "1", "'''\na = 1'''\n[u]\na = 2", "1\na = 2"),
        ("a.xml", "<a><b/></a>\n", "<b/>", "<b></b>", "<b>"),
        ("a.css", "a { b: c }\n", "c }", "c; @new 1 }", "c"),
        ("a.tf", "a {\n  b = 1\n}\n", "1", "[1]", "[1"),
        ("Makefile", "a:\n\tcc a.c\n", "\tcc", "\tgcc", "    cc"),
        ("Dockerfile", "FROM a\nRUN b \\\n  && c\n", "b \\", "d \\", "b"),
    ] {
        check(path, text, [old, valid], Ok(()));
        check(path, text, [old, broken], Err("would break the syntax"));
    }
}

#[test]
fn the_refusal_names_the_fault_and_shows_the_lines() {
    let text = "fn f() {\n    g(1);\n}\n";
    check("a.rs", text, ["g(1)", "g(1"], Err("at line 2 (`(` is never closed)"));
    check("a.rs", text, ["g(1)", "g(1"], Err("1|fn f() {\n2|    g(1;\n3|}"));
    check("a.py", "", ["", "def f(:\n    pass\n"], Err("at line 1"));
}

#[test]
fn the_result_says_whether_a_parse_gate_ran() {
    let edit = Edit::between("g(1)\n", "g(1\n");
    let parsed = |gates: Gates, path| gates.check(&Subject::new(path, &edit)).map(|it| it.parsed);
    assert_eq!(parsed(Gates::default(), "a.txt"), Ok(false));
    assert_eq!(parsed(Gates::default().allow(ObjectionKind::Syntax), "a.py"), Ok(false));
    assert_eq!(parsed(Gates::default(), "a.py").unwrap_err().kind, ObjectionKind::Syntax);
    let edit = Edit::between("g(1)\n", "g(2)\n");
    assert!(Gates::default().check(&Subject::new("a.py", &edit)).unwrap().parsed);
}

#[test]
fn python_indentation_is_syntax() {
    let before = "import a\nimport b\nimport c\nimport d\n";
    let text = format!("{before}def f():\n    a()\n    b()\n{before}");
    check("a.py", &text, ["    b()", "      b()"], Err("line 7 (unexpected indent)"));
    check("a.py", &text, ["    b()", "  b()"], Err("matches no enclosing block"));
    check("a.py", &text, ["    b()", "\tb()"], Err("line 7"));
    check("a.py", &text, ["    a()\n    b()\n", ""], Err("expected an indented block"));
    check("a.py", &text, ["    b()", "b()"], Ok(()));
}

#[test]
fn errors_are_told_apart_by_identity() {
    let text = "fn f() {\n    a(1);\n}\nfn g() {\n    b(2;\n}\n";
    check("a.rs", text, ["a(1);", "a(1);\n    c();"], Ok(()));
    check("a.rs", text, ["    b(2;", "  b(3;"], Ok(()));
    check("a.rs", text, ["b(2;", "b(2);"], Ok(()));
    check(
        "a.rs",
        text,
        ["a(1);\n}\nfn g() {\n    b(2;", "a(1;\n}\nfn g() {\n    b(2);"],
        Err("at line 2"),
    );

    let text = "fn f() {\n    let a = 1;\n    a\n}\n\nfn g() {\n    let b = 2\n    b\n}\n";
    check("a.rs", text, ["= 1;", "= 3;"], Ok(()));
    check("a.rs", text, ["= 1;", "= 3"], Err("line 2 (missing `;`)"));

    let text = "def f():\n    a()\n      b()\n\ndef g():\n    c()\n";
    check("a.py", text, ["c()", "c()\n    d()"], Ok(()));
    check("a.py", text, ["c()", "c()\n      d()"], Err("at line 7"));
}

#[test]
fn one_of_several_faults_may_be_mended() {
    let text = "fn f() {\n    if a {\n        if b {\n            c();\n}\n";
    check("a.rs", text, ["c();\n", "c();\n        }\n"], Ok(()));
    check("a.rs", text, ["c();", "if d { c();"], Err("never closed"));
    check("a.py", "a = '''\nb = 1\nc = 2\nd = 3\n  e = 4\n", ["'''", "''"], Ok(()));
}

#[test]
fn what_the_grammar_misreads_goes_through() {
    let c = "int f(void) {\n    int a = 1;\n    return a;\n}\n";
    check("a.c", c, ["int f", "API NORETURN int CALL f"], Ok(()));
    check("a.c", c, ["    return", "    list_for_each(p, q)\n        g(p);\n    return"], Ok(()));
    check(
        "a.c",
        c,
        ["    return a;", "#if A\n    if (a) {\n#else\n    if (b) {\n#endif\n    }"],
        Ok(()),
    );
    check("a.c", c, ["    return a;", "#if 0\n    don't (\n#endif"], Ok(()));
    check("a.c", c, ["    return a;", "#if A\n    return a;"], Err("`#if` has no `#endif`"));
    check("a.c", c, ["a = 1;", "a = 1"], Err("missing `;`"));

    check(
        "a.rs",
        "fn f() {}\n",
        ["fn f() {}", "unsafe extern \"C\" {\n    pub safe fn f();\n}"],
        Ok(()),
    );
    check(
        "a.rs",
        "fn f() {}\n",
        ["fn f() {}", "unsafe extern \"C\" {\n    pub safe fn f(;\n}"],
        Err("`(`"),
    );
    check("a.py", "x = 1\n", ["x = 1", "class A[T = int]:\n    x = f\"{a[\"b\"]}\""], Ok(()));
    check("a.js", "// @flow\nlet a = 1;\n", ["a = 1", "a: ?number = 1"], Ok(()));
    check(
        "a.yml",
        "a: 1\n",
        ["a: 1", "{{- if .Values.a }}\na: {{ .Values.a }}\n{{- end }}"],
        Ok(()),
    );
    check("tsconfig.json", "{\n  \"a\": 1\n}\n", ["1", "[1,], // why"], Ok(()));
    check("tsconfig.json", "{\n  \"a\": 1,\n}\n", ["1", "[1"], Err("never closed"));
}

#[test]
fn a_header_is_read_as_cpp_when_it_is() {
    let edit = Edit::between("", "namespace a {\nclass B {};\n}\n");
    assert_eq!(Subject::new("a.h", &edit).language().unwrap().name(), "cpp");
}
