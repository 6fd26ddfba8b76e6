use std::collections::BTreeMap;

use jig_edit::editor::{Document, Documents, Proposal};
use jig_edit::gate::{Gate, Gates, Objection, Subject};
use jig_edit::{Files, Reply, plan};

/// Expects the text once `reply` is accepted, or a refusal with these words that changes nothing.
#[track_caller]
fn check(document: &mut Document, reply: &str, expected: Result<&str, &str>) {
    let before = document.text().to_owned();
    let checked = document.plan(&Reply::parse(reply).unwrap());
    assert_eq!(document.text(), before);
    match (checked, expected) {
        (Ok(checked), Ok(expected)) => {
            Proposal::new(&checked.edit).accept_all(document).unwrap();
            assert_eq!(document.text(), expected);
        }
        (Err(error), Err(words)) => assert!(error.to_string().contains(words), "{error}"),
        (actual, expected) => panic!("expected {expected:?}, got {actual:?}"),
    }
}

/// A reply that names no file.
fn swap(old: &str, new: &str) -> String {
    format!("<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n")
}

#[test]
fn a_reply_may_touch_this_document_alone() {
    let reply = |path: &str| format!("{path}\n{}", swap("a = 1", "a = 2"));
    let open = |path| Document::new(path, "a = 1\n");
    check(&mut open("src/a.py"), &reply("./src/a.py"), Ok("a = 2\n"));
    check(&mut open("/home/project/src/a.py"), &reply("src/a.py"), Ok("a = 2\n"));
    check(&mut open("src/a.py"), &reply("a.py"), Err("only the text of `src/a.py`"));
    check(&mut open("a.py"), &(reply("a.py") + &reply("b.py")), Err("only the text of `a.py`"));
    let delete = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch\n";
    check(&mut open("a.py"), delete, Err("only the text of `a.py`"));
}

/// The new texts when `a = 1` becomes `a = 2` in each of `paths`, or the refusal.
fn planned(paths: &[&str], mut files: impl Files) -> Result<Vec<String>, String> {
    let reply =
        String::from_iter(paths.iter().map(|it| format!("{it}\n{}", swap("a = 1", "a = 2"))));
    let plan = plan(&Reply::parse(&reply).unwrap(), &mut files, &Gates::default());
    let files = plan.map_err(|error| error.to_string())?.into_files();
    Ok(files.into_iter().map(|file| file.edit.into_new_text()).collect())
}

#[test]
fn open_documents_hide_the_files_behind_them() {
    let mut open = [Document::new("./a.py", "a = 1 # typed\n"), Document::new("b.py", "a = 1\n")];
    let both = planned(&["b.py", "a.py"], Documents::new(&mut open));
    assert_eq!(both.unwrap(), ["a = 2\n", "a = 2 # typed\n"]);
    assert!(planned(&["c.py"], Documents::new(&mut open)).unwrap_err().contains("not open"));
    assert!(planned(&["../a.py"], Documents::new(&mut open)).unwrap_err().contains("outside"));

    let mut saved =
        BTreeMap::from(["a.py", "c.py"].map(|it| (it.to_owned(), "a = 1\n".to_owned())));
    let both = planned(&["a.py", "c.py"], Documents::new(&mut open).or(&mut saved));
    assert_eq!(both.unwrap(), ["a = 2 # typed\n", "a = 2\n"]);
}

#[cfg(feature = "files")]
#[test]
fn a_folder_knows_a_document_by_its_absolute_path() {
    use jig_edit::workspace::{Root, Workspace};

    let folder = tempfile::tempdir().unwrap();
    let root = Root::new(folder.path()).unwrap();
    for name in ["a.py", "src/a.py"] {
        root.write_text(name, &jig_edit::files::Text::new("a = 1\n")).unwrap();
    }
    let path = root.path().join("src/a.py");
    let mut open = [Document::new(path.to_str().unwrap(), "a = 1 # typed\n")];
    let workspace = Workspace::new(root);
    let both = planned(&["a.py", "src/a.py"], Documents::new(&mut open).or(workspace.files()));
    assert_eq!(both.unwrap(), ["a = 2\n", "a = 2 # typed\n"]);
}

#[test]
fn a_gate_is_shown_the_lines_that_differ() {
    let edit = jig_edit::Edit::between("a\r\nb\r\nc\r\nd", "a\r\nB\r\n\r\nc\r\n");
    let subject = Subject::new("a.txt", &edit);
    assert_eq!(Vec::from_iter(subject.added_lines()), [(2, "B"), (3, "")]);
    assert_eq!(Vec::from_iter(subject.removed_lines()), [(2, "b"), (4, "d")]);
    assert_eq!(subject.added_ranges(), std::slice::from_ref(&(3..8)));
}

#[test]
fn a_host_brings_its_own_parser() {
    struct Brackets;
    impl Gate for Brackets {
        fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
            let count = |bracket| subject.edit().new_text().matches(bracket).count();
            if count('(') == count(')') { Ok(()) } else { Err(Objection::new("unbalanced")) }
        }
    }
    let mut document = Document::new("a.lisp", "(pay 1)\n").gates(Gates::none().refuse(Brackets));
    check(&mut document, &swap("(pay 1)", "(pay (fee 1)"), Err("unbalanced"));
    check(&mut document, &swap("(pay 1)", "(pay (fee 1))"), Ok("(pay (fee 1))\n"));
}

#[cfg(feature = "languages")]
mod parsing {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::super::seeded;
    use super::*;

    #[test]
    fn the_gate_judges_the_text_as_typed() {
        let mut document = Document::new("a.py", "def pay():\n    return 1\n");
        let reply = |new: &str| swap("    return 1", &format!("    {new}"));
        check(&mut document, &reply("return (2"), Err("syntax"));
        // Inside a string, the same text is harmless.
        document.replace(0..0, "'''\n").unwrap();
        let end = document.text().len();
        document.replace(end..end, "'''\n").unwrap();
        check(&mut document, &reply("return (2"), Ok("'''\ndef pay():\n    return (2\n'''\n"));
    }

    proptest! {
        #![proptest_config(seeded(128))]

        /// Every step leaves valid code, on which an incremental parse must match a fresh one.
        #[test]
        fn the_tree_follows_typing_accepting_and_rejecting(
            steps in prop::collection::vec((0..5, any::<Index>(), select(vec!["é", "pay", "x_1"])), 1..12),
        ) {
            let mut document = Document::new("a.py", "def first(): return 0\nlast = 0\n");
            let outline = |document: &mut Document| document.tree().unwrap().definitions();
            for (turn, (kind, at, name)) in steps.into_iter().enumerate() {
                let starts: Vec<_> = document.text().match_indices('\n').map(|(at, _)| at + 1).collect();
                let line = at.index(starts.len() - 1);
                let definition = format!("def {name}{turn}(): return 0\n");
                match kind {
                    0 => drop(document.replace(starts[line]..starts[line], &definition).unwrap()),
                    1 if line > 0 => drop(document.replace(starts[line - 1]..starts[line], "").unwrap()),
                    2 | 3 => {
                        let reply = swap("last = 0", &(definition + "last = 0"));
                        let checked = document.plan(&Reply::parse(&reply).unwrap()).unwrap();
                        if kind == 2 {
                            Proposal::new(&checked.edit).accept_all(&mut document).unwrap();
                        }
                    }
                    _ => drop(outline(&mut document)),
                }
            }
            let mut fresh = Document::new("a.py", document.text());
            prop_assert_eq!(outline(&mut document), outline(&mut fresh));
        }
    }
}
