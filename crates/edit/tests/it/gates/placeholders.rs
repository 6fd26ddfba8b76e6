use jig_edit::gate::{Gates, PlaceholderGate};

const BODY: &str = "    a = 1\n    b = 2\n    c = 3\n";
const TEXT: &str = "def f():\n    start()\n    a = 1\n    b = 2\n    c = 3\n";

#[track_caller]
fn check(path: &str, text: &str, change: [&str; 2], is_refused: bool) {
    let expected = if is_refused { Err("placeholder") } else { Ok(()) };
    super::check(&Gates::none().refuse(PlaceholderGate), path, text, change, expected);
}

#[test]
fn a_note_in_place_of_code_is_refused_in_any_style() {
    for note in [
        "# ... rest unchanged",
        "// ... existing code ...",
        "/* rest of the function stays the same */",
        "{/* ...other components... */}",
        "<!-- remaining content omitted for brevity -->",
        "-- (remaining code unchanged)",
        "# ... (keep the existing implementation)",
        "; Rest of code",
        "// REST OF THE UserService CLASS",
        "# Other methods remain the same.",
        "# same as before",
        "// existing validation logic here",
        "# … previous code …",
        "# [unchanged]",
        "pass  # rest of the implementation",
        "...  # unchanged",
        "fn f() { /* ... */ }",
        "fn f() { ... }",
        "... rest of the file ...",
        "[rest of the file unchanged]",
        "\"\"\"... existing code ...\"\"\"",
        "// ...",
        "...",
    ] {
        check("a.py", TEXT, [BODY, &format!("    {note}\n")], true);
    }
}

#[test]
fn comments_and_code_that_only_resemble_one_pass() {
    for line in [
        "# the rest of the line is a comment",
        "# leave the value unchanged if it is negative",
        "# Existing users keep their plan.",
        "# wait for the other threads...",
        "# ...and then commit",
        "# TODO: handle the remaining cases",
        "x = y  # unchanged",
        "print('... rest unchanged')",
        "print(\"a # ... existing code ...\")",
        "...rest,",
        "rest = remaining[...]",
        "existing_code",
    ] {
        check("a.py", TEXT, [BODY, &format!("    {line}\n")], false);
    }
}

#[test]
fn where_nothing_disappears_only_unmistakable_wording_is_refused() {
    let add = |note: &str, is_refused| {
        check("a.py", TEXT, ["    a = 1\n", &format!("    {note}\n    a = 1\n")], is_refused);
    };
    add("# ... existing code ...", true);
    add("# same as before", false);
    add("# ...", false);
    add("...", false);
    check("a.rs", "fn f() {}\n", ["fn f", "/// // ... existing code ...\nfn f"], false);
    check("a.md", "# Use\n", ["\n", "\n```\n// ... existing code ...\n```\n"], false);
    check(
        "a.md",
        "# Use\none\ntwo\n",
        ["one\ntwo", "<!-- rest of the document unchanged -->"],
        true,
    );
}

#[test]
fn an_ellipsis_with_a_meaning_of_its_own_passes() {
    let whole = &TEXT["def f():\n".len()..];
    check("a.py", TEXT, [whole, "    ...\n"], true);
    check("a.pyi", TEXT, [whole, "    ...\n"], false);
    check("a.py", &format!("@abstractmethod\n{TEXT}"), [whole, "    ...\n"], false);
    check("a.yml", "a: 1\nb: 2\nc: 3\n", ["b: 2\nc: 3", "..."], false);
}

#[test]
fn a_note_that_was_there_already_may_move() {
    let text = "# ... existing code ...\na = 1\nb = 2\nc = 3\n";
    check("a.py", text, [text, "c = 3\n  # ... existing code ...\n"], false);
}

#[cfg(feature = "languages")]
#[test]
fn a_note_inside_a_string_is_data() {
    check("a.py", "P = '''\nSay:\n'''\n", ["Say:\n", "Say:\n# ... existing code ...\n"], false);
}

#[test]
fn a_note_does_not_stand_in_for_part_of_a_comment() {
    let text = "/// One.\n/// Two.\n/// Three.\n/// Four.\nfn f() {}\n";
    let check = |new, expected| {
        let gates = jig_edit::gate::Gates::default();
        super::check(&gates, "a.rs", text, ["/// Two.\n/// Three.", new], expected);
    };
    check("// ... rest unchanged", Err("placeholder"));
    check("/// rest of code ...", Err("placeholder"));
    check("/// Two, three...", Ok(()));
}
