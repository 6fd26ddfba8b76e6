use super::*;

/// A project in one language, with a module `fees`.
struct In(&'static str);

impl Surroundings for In {
    fn has_language(&self, language: &str) -> bool {
        language == self.0
    }

    fn has_module(&self, name: &str) -> bool {
        name == "fees"
    }
}

fn advice(language: &'static str, occasion: Occasion, text: &str) -> String {
    Reflexes::default().fire((occasion, text), &[], &In(language), &mut BTreeSet::new()).concat()
}

#[test]
fn the_built_in_reflexes_are_valid() {
    assert!(!BUILT_IN.is_empty());
    for fault in BUILT_IN.iter().filter_map(|it| it.validate().err()) {
        // Which languages exist depends on the features of jig-syntax.
        assert!(fault.starts_with("there is no language"), "{fault}");
    }
}

#[test]
fn each_fires_on_its_trigger_and_in_its_language_only() {
    for (language, output, expected) in [
        ("python", "ModuleNotFoundError: No module named 'yaml'", "`yaml` is not installed"),
        ("python", "TypeError: a bytes-like object is required, not 'str'", ".decode()"),
        ("python", "AssertionError: b'ab' != 'ab'", ".decode()"),
        ("typescript", "Error: Cannot find module '@scope/pad'", "`@scope/pad` is not"),
        ("rust", "use of unresolved module or unlinked crate `rand`", "`rand` is not in scope"),
        ("rust", "expected `&str`, found `&[u8]`", "as_bytes"),
        ("rust", "byte index 1 is not a char boundary", "char_indices"),
        ("go", "no required module provides package example.com/x; to add", "`example.com/x`"),
        ("go", "cannot use b (variable of type []byte) as string value", "[]rune"),
        ("java", "A.java:1: error: package org.json does not exist", "`org.json`"),
        ("ruby", "cannot load such file -- rack (LoadError)", "`rack`"),
        ("javascript", "must be of type string. Received an instance of Buffer", "utf8"),
    ] {
        assert!(advice(language, Occasion::Output, output).contains(expected), "{output}");
        assert_eq!(advice("lua", Occasion::Output, output), "");
        assert_eq!(advice(language, Occasion::Goal, output), "");
    }
}

#[test]
fn near_misses_are_silent() {
    for (language, output) in [
        ("python", "No module named 'fees'"),
        ("python", "No module named 'os.nope'"),
        ("python", "AssertionError: b'a' != b'b'"),
        ("javascript", "Cannot find module './pad'"),
    ] {
        assert_eq!(advice(language, Occasion::Output, output), "", "{output}");
    }
    assert!(advice("go", Occasion::Goal, "Validate should return all the errors").contains("loop"));
    for goal in ["Make all tests pass", "Find all callers and rename it", "Return the tally"] {
        assert_eq!(advice("go", Occasion::Goal, goal), "", "{goal}");
    }
}

#[test]
fn a_file_can_replace_and_disable() {
    let text = "disable = ['removed-symbol']\n[[reflex]]\nname = 'all-means-accumulate'\n\
                on = 'goal'\npattern = 'all (?<what>\\w+)'\nadvice = 'Every one of the {{what}}.'";
    let (reflexes, mut given) =
        (Reflexes::default().extend_from_toml(text).unwrap(), BTreeSet::new());
    assert!(!reflexes.wait_for(Occasion::Removal));
    let mut fire =
        || reflexes.fire((Occasion::Goal, "return all rows"), &[], &In("go"), &mut given);
    assert_eq!(fire(), ["Every one of the rows."]);
    assert!(fire().is_empty());
}

#[test]
fn a_mistake_is_named() {
    let reflex = |rest: &str| format!("[[reflex]]\nname = 'x'\non = 'goal'\n{rest}");
    for (text, expected) in [
        (reflex("advice = 'a'"), "needs a `pattern`"),
        (reflex("advice = 'a'\npattern = '('"), "unclosed group"),
        (reflex("advice = 'a'\npattern = 'a'\nunless = '['"), "unclosed character class"),
        (reflex("advice = '{{b}}'\npattern = '(?<a>.)'"), "no placeholder {{b}}; it has {{a}}"),
        (reflex("advice = 'a'\npattern = 'a'\nlanguages = ['pyton']"), "no language \"pyton\""),
        (reflex("advice = 'a'\npattern = 'a'\nunless_in_project = 'm'"), "no group named \"m\""),
        (reflex("advice = ' '\npattern = 'a'"), "advice is empty"),
        (reflex("advise = 'a'"), "reflexes:4:1: unknown field `advise`"),
        ("version = 2\nfuture = 1".into(), "reads version 1, not 2"),
        ("version = '1'".into(), "must be a whole number"),
        ("```toml\nversion = 1".into(), "Markdown fence"),
        (reflex("advice =\u{a0}'a'"), "no-break"),
        (reflex("advice = 'a'\npattern = 'a'").replace("'x'", "''"), "name is empty"),
        ("disable = ['nope']".into(), "no reflex \"nope\""),
    ] {
        let error = Reflexes::default().extend_from_toml(&text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
