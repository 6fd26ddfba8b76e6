use jig_syntax::{DefinitionKind, InvalidLanguage, Language, Role, is_test_path};

#[test]
fn a_file_is_known_by_its_name_and_its_text() {
    for (path, text, expected) in [
        ("src/a.PY", "", Some("python")),
        ("a.py/notes", "", None),
        ("docs\\Makefile", "", Some("make")),
        ("Dockerfile.dev", "", Some("dockerfile")),
        ("dockerfile.py", "", Some("python")),
        ("Makefile.in", "", None),
        ("tsconfig.base.json", "", Some("jsonc")),
        ("a.h", "/*\nclass of the thing */\nint f();\n", Some("c")),
        ("a.h", "class A : public B {\n", Some("cpp")),
        ("a.ts", "<?xml version=\"1.0\"?>", Some("xml")),
        ("bin/run", "#!/usr/bin/env -S python3.12 -u\n", Some("python")),
        ("a.sh", "#!/bin/zsh\n", None),
        ("README.md", "", None),
    ] {
        assert_eq!(Language::detect(path, text).map(Language::name), expected, "{path}");
    }
}

#[test]
fn every_language_loads() {
    assert!(Language::all().count() >= 20);
    for language in Language::all() {
        assert!(language.parse("").is_some(), "{language:?}");
    }
}

#[test]
fn a_language_is_added_from_outside() {
    static MINE: Language = Language::new("mine", tree_sitter_python::LANGUAGE)
        .files(&["*.mine"])
        .definitions(&[(DefinitionKind::Function, "function_definition")]);
    MINE.register().unwrap();
    assert_eq!(crate::parse("a.mine", "def f(): pass").definitions()[0].name, "f");

    static MISSPELT: Language = Language::new("misspelt", tree_sitter_python::LANGUAGE)
        .roles(&[(Role::Name, "identifier identifer")]);
    let refused = MISSPELT.register();
    assert!(
        matches!(refused, Err(InvalidLanguage::Unknown { names, .. }) if names == ["identifer"])
    );
    assert!(Language::named("misspelt").is_none());
}

#[test]
fn test_paths_follow_conventions() {
    for path in ["tests/data.json", "a/test_b.py", "test.py", "b_test.go", "ui/x.spec.ts"] {
        assert!(is_test_path(path), "{path}");
    }
    for path in ["src/contest.py", "testing.py", "attest/x.rs", ""] {
        assert!(!is_test_path(path), "{path}");
    }
}
