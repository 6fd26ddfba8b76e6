use jig_syntax::{Language, Parse, Role};

use crate::parse;

#[test]
fn roles_are_the_same_across_languages() {
    for (path, text) in [
        ("a.py", "f(a.b + 1)"),
        ("a.rs", "fn g() { f(a.b + 1) }"),
        ("a.ts", "f(a.b + 1)"),
        ("a.c", "void g() { f(a.b + 1); }"),
    ] {
        let tree = parse(path, text);
        let first = |role| tree.root().descendants().find(|n| n.role() == role).unwrap().text();
        assert_eq!(first(Role::Call), "f(a.b + 1)");
        assert_eq!(first(Role::Binary), "a.b + 1");
        assert_eq!(first(Role::Member), "a.b");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let text = format!("x = {}y{}\n", "(".repeat(20_000), ")".repeat(20_000));
    let tree = parse("a.py", &text);
    assert_eq!((tree.definitions().len(), tree.references().len(), tree.errors().len()), (1, 1, 0));
}

#[test]
fn a_text_past_the_limit_is_not_parsed() {
    assert!(Language::named("json").unwrap().parse(&" ".repeat((16 << 20) + 1)).is_none());
}

#[test]
fn a_text_that_would_crash_its_grammar_is_not_parsed() {
    let stairs = |steps: usize, line: &str| {
        (0..steps).map(|n| format!("{}{line}\n", " ".repeat(n))).collect::<String>()
    };
    // Few distinct margins, but as many depths.
    let continued = |n: usize| format!("{}if 'a':\n", " \\\n".repeat(n));
    let dashes = |n: usize| format!("{}{}\n", " ".repeat(200 * n), "- ".repeat(100));
    let nested = format!("{}<<AAA\nAAA\n{}", "\"#{".repeat(203), "}\"".repeat(203));
    for (name, usual, hazard) in [
        ("python", (0..99).map(continued).collect(), (0..520).map(continued).collect()),
        ("yaml", dashes(0), (0..3).map(dashes).collect()),
        ("ruby", nested.replacen("\"#{", "", 1), nested.replace("AAA", "AAAA")),
        ("python", stairs(99, "if a:"), stairs(600, "if 'a':")),
        ("yaml", stairs(99, "a:"), stairs(300, "a:")),
        ("yaml", "- - a".to_owned(), "- ".repeat(300)),
        ("ruby", "a(<<~A)\nA\n".repeat(500), format!("a = <<\"{}", "b\n".repeat(150))),
    ] {
        let language = Language::named(name).unwrap();
        assert!(language.parse(&usual).is_some() && language.parse(&hazard).is_none(), "{name}");
    }
}

#[test]
fn any_number_of_open_heredocs_is_survived() {
    let ruby = Language::named("ruby").unwrap();
    let parsed = (1..=12).filter(|&length| {
        ruby.parse(&format!("a({})", format!("<<{}, ", "A".repeat(length)).repeat(300))).is_some()
    });
    assert!((1..12).contains(&parsed.count()), "some lengths overrun, and some do not");
}

#[test]
fn a_very_long_run_of_comments_hides_no_code() {
    let comments = "# it's one of many\n".repeat(20_000);
    let text = format!("a = 1\n{comments}b = \'\'\'\n{comments}# \'\'\'\ndef c(): pass\n");
    let tree = parse("a.py", &text);
    assert_eq!((tree.definitions().len(), tree.errors().len()), (3, 0));
    assert_eq!(tree.definitions()[2].name, "c");
}

#[test]
fn reparsing_gives_what_parsing_does_even_if_the_changes_are_wrong() {
    let (old, new) = ("def a(): pass\ndef b(): pass\n", "def é():\n    c()\ndef d(): pass\n");
    let first = Parse::new(Language::named("python").unwrap(), old).unwrap();
    for changes in [vec![(4..13, 13), (18..19, 1)], vec![(4..5, 2)], vec![(99..100, 0)], vec![]] {
        let second = first.reparse(old, new, changes).unwrap();
        assert_eq!(second.tree(new).symbols(), parse("a.py", new).symbols());
    }
}

#[test]
fn strings_and_comments_are_found_by_range() {
    let text = "a = '''\n# no\n''' # yes\r\nb = f'{\"c\"}'\n";
    let tree = parse("a.py", text);
    let texts = |ranges: Vec<std::ops::Range<usize>>| {
        ranges.into_iter().map(|it| &text[it]).collect::<Vec<_>>()
    };
    assert_eq!(texts(tree.strings(0..text.len())), ["'''\n# no\n'''", "f'{\"c\"}'"]);
    assert_eq!(texts(tree.strings(9..10)), ["'''\n# no\n'''"]);
    assert_eq!(texts(tree.comments(0..text.len())), ["# yes"]);
}

/// The line that holds `^` is the place, and what is before the `^` is the indentation.
#[test]
fn the_depth_of_an_inserted_statement() {
    for (path, marked) in [
        ("a.py", "^\na()\n"),
        ("a.py", "def f():\n  ^\n  a()\n"),
        ("a.py", "class A:\n\tdef f():\n\t\t^\n"),
        ("a.py", "if a:\n    b(1,\n      2)\n# note\n    ^\nc()\n"),
        ("a.py", "def f():\n    if a:\n        return\n    ^\n    b()\n"),
        ("a.py", "if a:\n    raise b\n    ^\nelse:\n    c()\n"),
        ("a.py", "def f():\n    a()\n\n^\ndef g(): pass\n"),
        ("a.py", "class A:\n    def f():\n        a()\n\n    ^\n    def g(): pass\n"),
        ("a.rs", "fn f() {\n    if a {\n        b();\n    }\n    ^\n}\n"),
        ("a.rs", "impl A {\n    fn f(\n        a: u8,\n    ) {\n        ^\n    }\n}\n"),
        ("a.go", "package a\nfunc f() {\n\tswitch a {\n\tcase 1:\n\t\tb()\n\t\t^\n\t}\n}\n"),
        ("a.js", "f(() => {\n  a\n    .b();\n  ^\n});\n"),
        ("a.c", "void f() {\n  if (a)\n    b();\n  ^\n}\n"),
        ("a.rb", "def f\n  a\n  ^\nend\n"),
    ] {
        let (line, mark) =
            marked.lines().enumerate().find(|(_, line)| line.ends_with('^')).unwrap();
        let text = marked.replacen(&format!("{mark}\n"), "", 1);
        assert_eq!(
            parse(path, &text).indentation_at(line + 1).as_deref(),
            mark.strip_suffix('^'),
            "{marked}"
        );
    }
    assert_eq!(parse("a.py", "a = '''\nb\n'''\n").indentation_at(2), None);
    assert_eq!(parse("a.py", "a\n").indentation_at(3), None);
}
