use jig_syntax::internal::LanguageExt;
use jig_syntax::{Language, SyntaxErrorKind};

use crate::parse;

/// Expects the first error that is not doubtful, as `LINE: MESSAGE`, to start with `expected`.
#[track_caller]
fn check(path: &str, text: &str, expected: &str) {
    let errors = parse(path, text).errors();
    let first =
        errors.iter().filter(|it| it.kind != SyntaxErrorKind::Doubtful).min_by_key(|it| it.kind);
    let actual = first.map_or("none".to_owned(), |it| format!("{}: {}", it.line, it.message));
    assert!(actual.starts_with(expected), "{text:?}: expected {expected:?}, got {errors:#?}");
}

#[test]
fn broken_syntax_is_located() {
    check("a.rs", "fn a() {\n    let x = 1\n    x\n}\n", "2: missing `;`");
    check("a.rs", "fn a() {\n    let x = 1;\n  x\n}\n", "none");
    check("a.py", "x = 1\ny = = 2\n", "2: invalid syntax");
    check("a.js", "f(\n  [1, 2\n);\n", "2: `[` is never closed");
    check("a.c", "int a;\n}\n", "2: `}` closes nothing");
}

#[test]
fn python_that_the_grammar_accepts_and_the_compiler_does_not() {
    for (text, expected) in [
        ("def f():\n    a = 1\n      b = 2\n", "3: unexpected indent"),
        ("  x = 1\n", "1: unexpected indent"),
        ("def f():\nx = 1\n", "1: expected an indented block"),
        ("def f():\n    # nothing\n", "1: expected an indented block"),
        ("if a:\n        b()\n    c()\n", "3: the indentation matches no"),
        ("if a:\n    b()\n  else:\n    c()\n", "3: the indentation matches no"),
        ("if a:\n        b()\n\tc()\n", "3: tabs and spaces"),
        ("if a:\n    b()\n    else:\n        c()\n", "3: `else` does not line up"),
        ("try:\n    a()\nb()\n", "1: `try` has no"),
        ("class A:\n    @a\ndef f(): pass\n", "2: the decorator"),
        ("def f():\n    a()\nreturn 1\n", "3: `return` is outside"),
        ("for a in b:\n    c()\nelse:\n    break\n", "4: `break` is outside"),
        ("x = 1 +\n2\n", "1: the statement is unfinished"),
        ("if a\n    b()\n", "1: expected `:`"),
    ] {
        check("a.py", text, expected);
    }
}

#[test]
fn unusual_but_valid_python_is_accepted() {
    for text in [
        "",
        "\u{feff}x = 1.\ny = ...\nfrom a import *\n\x0c\n",
        "if a: b(); c()\nelse: d()\n",
        "def f():\r\n\tx = (1,\r\n  2)\r\n# note\r\n\treturn x\r\n",
        "a = 1; \\\n   b = 2\n",
        "match x:\n    case 1:\n        pass\n    case _:\n        pass\n",
        "class A:\n    @property\n    async def f(self): ...\n",
        "try:\n  a()\nexcept E:\n      b()\nfinally:\n c()\n",
        "x = f'{a['(']:'>{b}} {{' r'\\'' '''\n  (\n'''\n",
        "def f():\n    return (a.\nb)\n",
    ] {
        check("a.py", text, "none");
    }
}

#[test]
fn brackets_in_literals_and_comments_do_not_count() {
    for (name, text) in [
        ("rust", "fn f<'a>(a: &'a u8) { g('(', '\\'', r#\"(\"(\"#, \"\n(\"); /* /* ( */ ( */ }"),
        ("javascript", "f(/[(/]/, `(${g(`(`)}`, '(', a / b / (c)); // (\n<a>it's (ok)</a>"),
        ("go", "func f() { g(`\\`, '(', \"\\\"(\") }"),
        ("cpp", "#define A (\nint a = f(1'000, R\"x(\")x\");\n#error don't\n"),
        ("java", "class A { String a = \"\"\"\n  \"(\n  \"\"\"; }"),
    ] {
        let language = Language::named(name).unwrap();
        assert_eq!(language.scan(text), [], "{name}");
        assert_eq!(language.scan(&format!("{text}\n(")).len(), 1, "{name}");
    }
}
