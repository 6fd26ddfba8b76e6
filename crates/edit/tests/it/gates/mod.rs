//! Each objection is paired with a near miss that must pass.

#[cfg(feature = "languages")]
mod lints;
mod placeholders;
#[cfg(feature = "languages")]
mod syntax;

use jig_edit::Edit;
use jig_edit::gate::{Gate, Gates, Objection, ObjectionKind, Subject};

/// The first objection of `gates` to replacing `old` by `new` in `text`.
#[track_caller]
fn objection(gates: &Gates, path: &str, text: &str, old: &str, new: &str) -> Option<Objection> {
    assert!(text.contains(old), "{old:?} is not in the text");
    let edit = Edit::between(text, text.replacen(old, new, 1));
    let outcome = gates.check(&Subject::new(path, &edit));
    #[cfg(feature = "languages")]
    if let Some(language) = jig_syntax::Language::detect(path, edit.new_text()) {
        let parse = jig_syntax::Parse::new(language, text).unwrap();
        let open = gates.check(&Subject::new(path, &edit).old_parse(parse));
        assert_eq!(open.is_ok(), outcome.is_ok(), "an open document is judged differently");
    }
    outcome.err()
}

/// Expects no objection, or one whose message has the given words.
#[track_caller]
fn check(gates: &Gates, path: &str, text: &str, [old, new]: [&str; 2], expected: Result<(), &str>) {
    match (objection(gates, path, text, old, new), expected) {
        (None, Ok(())) => {}
        (Some(objection), Err(words)) if objection.message.contains(words) => {}
        (actual, expected) => panic!("{old:?} -> {new:?}: expected {expected:?}, got {actual:#?}"),
    }
}

struct Fussy;

impl Gate for Fussy {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        Err(Objection::new(format!("not {}", subject.path())))
    }

    fn parses(&self, _: &Subject<'_>) -> bool {
        true
    }
}

#[test]
fn a_file_is_not_emptied() {
    let gates = Gates::default();
    check(&gates, "a.txt", "one\n", ["one", "\u{feff} "], Err("leave the file empty"));
    check(&gates, "a.txt", "one\ntwo\n", ["one\n", ""], Ok(()));
    check(&gates, "a.txt", "\n\n", ["\n\n", ""], Ok(()));
    check(&gates.allow(ObjectionKind::Emptied), "a.txt", "one\n", ["one\n", ""], Ok(()));
}

#[test]
fn a_hosts_gate_refuses_or_warns_and_may_count_as_a_parse() {
    let edit = Edit::between("a\n", "b\n");
    let subject = Subject::new("a.txt", &edit);
    assert!(!Gates::default().check(&subject).unwrap().parsed);
    assert_eq!(Gates::none().refuse(Fussy).check(&subject), Err(Objection::new("not a.txt")));
    let passed = Gates::none().warn(Fussy).check(&subject).unwrap();
    assert_eq!((passed.warnings, passed.parsed), (vec![Objection::new("not a.txt")], true));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_text_makes_a_gate_panic(
        [head, old, new, tail] in proptest::array::uniform4(
            r#"([(){}\[\]"'`\\/*#:;=.$é…\t\r]|\n| |\n    |f"|r#|def f|fn f|if x|#if 0|#else|return|self\.f|\.\.\. rest|x){0,12}"#
        ),
    ) {
        let edit = Edit::between(format!("{head}{old}{tail}"), format!("{head}{new}{tail}"));
        let unchanged = Edit::between(edit.old_text(), edit.old_text());
        let lenient = Gates::default().allow(ObjectionKind::Syntax).allow(ObjectionKind::Placeholder);
        for path in ["a.py", "a.rs", "a.tsx", "a.cpp", "a.go", "a.json", "Makefile", "Dockerfile"] {
            if let Err(objection) = lenient.check(&Subject::new(path, &edit)) {
                proptest::prop_assert_eq!(objection.kind, ObjectionKind::Emptied);
            }
            proptest::prop_assert!(Gates::strict().check(&Subject::new(path, &unchanged)).is_ok());
        }
    }
}

#[test]
fn a_kind_is_named_as_it_is_serialised() {
    for kind in jig_edit::gate::ObjectionKind::ALL {
        assert_eq!(serde_json::json!(kind), kind.as_str());
    }
}
