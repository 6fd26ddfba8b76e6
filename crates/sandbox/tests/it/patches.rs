use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use jig_sandbox::{Error, Patch, Scratch};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::{Project, content, edit, fingerprint, sh};

/// `git apply`, `Patch::apply` and a stored copy of the patch must each turn the origin into the scratch tree.
fn check_round_trip(project: &Project, scratch: &Scratch) {
    let (patch, wanted) = (scratch.patch().unwrap(), content(scratch.root().path()));
    let twin = project.outside.path().join("twin");
    sh(project.outside.path(), "cp -RPp project twin");
    if !patch.is_empty() {
        fs::write(project.outside.path().join("diff"), patch.to_string()).unwrap();
        sh(&twin, "git init -q; git apply ../diff || { cat ../diff >&2; false; }");
    }
    assert_eq!(content(&twin), wanted, "{patch}");

    let stored: Patch = serde_json::from_str(&serde_json::to_string(&patch).unwrap()).unwrap();
    assert_eq!(stored, patch);
    let fresh = project.scratch();
    fresh.reset_to(&stored).unwrap();
    assert_eq!((content(fresh.root().path()), fresh.patch().unwrap()), (wanted.clone(), stored));

    let original = content(&project.origin);
    patch.apply(&project.origin).unwrap();
    assert_eq!(content(&project.origin), wanted);
    scratch.restore(&scratch.original()).unwrap();
    assert_eq!(content(scratch.root().path()), original);
}

#[test]
fn the_diff_reads_like_gits() {
    let project = Project::new("printf 'a\\nb\\n' > text");
    let scratch = project.scratch();
    edit(&scratch, "printf 'a\\nc' > text; chmod +x text");
    let patch = scratch.patch().unwrap();
    assert_eq!(
        patch.to_string(),
        "diff --git a/text b/text\nold mode 100644\nnew mode 100755\n--- a/text\n+++ b/text\n\
         @@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n"
    );
    let [file] = patch.files() else { panic!("{patch}") };
    assert_eq!((file.before(), file.after()), (Some(&b"a\nb\n"[..]), Some(&b"a\nc"[..])));
}

#[test]
fn every_kind_of_change_round_trips() {
    for (before, after) in [
        ("", "put new/file text; : > empty"),
        ("put old/file text; : > empty", "rm -r old empty"),
        ("put 'a b'; put c; chmod +x c", "chmod +x 'a b'; chmod -x c"),
        ("ln -s x a; ln -s x b; put c", "rm a b c; ln -s y a; put b; ln -s z c"),
        ("", r#"put "$(printf 'caf\351')"; ln -s "$(printf '\377')" link"#),
        ("put a; put b/c", "rm -r a b; put a/c; put b"),
        (r"printf 'a\r\nb\r\n' > crlf", r"printf 'a\r\nc\r\n' > crlf"),
        (r"printf 'caf\351\n' > latin; printf '\0' > gone", r"printf 'th\351\n' > latin; rm gone"),
    ] {
        let project = Project::new(before);
        let scratch = project.scratch();
        edit(&scratch, after);
        check_round_trip(&project, &scratch);
    }
}

#[test]
fn git_applies_the_diff_in_a_subfolder_of_a_repository() {
    let project = Project::new("git init -q; put sub/a old");
    let origin = project.origin.join("sub");
    let scratch = Scratch::create_in(&origin, project.parent()).unwrap();
    edit(&scratch, "put a new");
    let patch = scratch.patch().unwrap();
    fs::write(project.origin.join("diff"), patch.to_string()).unwrap();

    assert_eq!(patch.files()[0].path(), Path::new("a"));
    assert_eq!(sh(&origin, "git apply ../diff; cat a"), "new\n");
}

#[test]
fn the_users_own_changes_are_never_overwritten() {
    for (meanwhile, conflicts) in [
        ("put changed two", "changed"),
        ("rm changed; put deleted mine", "changed, deleted"),
        ("chmod +x changed", "changed"),
        ("put folder/created mine", "folder/created"),
        ("mkdir ../elsewhere; ln -s ../elsewhere folder", "folder/created"),
    ] {
        let project = Project::new("put changed one; put deleted; put fine");
        let scratch = project.scratch();
        edit(&scratch, "put changed new; rm deleted; put fine new; put folder/created");
        sh(&project.origin, meanwhile);
        let before = fingerprint(&project.origin);

        let error = scratch.patch().unwrap().apply(&project.origin).unwrap_err();

        assert!(matches!(error, Error::Conflict { .. }), "{error}");
        assert!(error.to_string().ends_with(&format!("meanwhile: {conflicts}")), "{error}");
        assert_eq!(fingerprint(&project.origin), before);
    }
}

#[test]
fn applying_keeps_modes_and_changes_to_other_files() {
    let project = Project::new("put private old; chmod 600 private; put other old");
    let scratch = project.scratch();
    edit(&scratch, "put private new");
    sh(&project.origin, "put other mine");
    scratch.patch().unwrap().apply(&project.origin).unwrap();
    assert_eq!(sh(&project.origin, "ls -A; cat private other"), "other\nprivate\nnew\nmine\n");
    assert_eq!(fs::metadata(project.origin.join("private")).unwrap().mode() & 0o777, 0o600);
}

const NAMES: &[&str] = &[
    "a",
    "a/b",
    "d/e/f",
    "two words",
    " edges ",
    "q\"uo\\te",
    "tab\tline\n",
    "é中",
    "-x",
    "a b/b c",
];
const LINES: &[&str] = &["a\n", "b\n", "c\n", "\n", "a\r\n", "\r", "x", "--- a\n", "\\ b\n", "é\n"];

#[derive(Debug, Clone)]
enum Node {
    File(Vec<u8>, u32),
    Link(&'static str),
    Absent,
}

fn writes() -> impl Strategy<Value = Vec<(&'static str, Node)>> {
    let text =
        prop::collection::vec(select(LINES), 0..30).prop_map(|lines| lines.concat().into_bytes());
    let bytes = prop_oneof![4 => text, 1 => prop::collection::vec(any::<u8>(), 0..200)];
    let node = prop_oneof![
        5 => (bytes, select(&[0o644, 0o755][..])).prop_map(|(bytes, mode)| Node::File(bytes, mode)),
        1 => select(&["nowhere", "d"][..]).prop_map(Node::Link),
        1 => Just(Node::Absent),
    ];
    prop::collection::vec((select(NAMES), node), 0..12)
}

fn perform(root: &Path, writes: &[(&str, Node)]) {
    for (name, node) in writes {
        let mut path = PathBuf::from(root);
        for part in Path::new(name) {
            fs::create_dir_all(&path).unwrap();
            path.push(part);
            let _ = fs::remove_file(&path);
        }
        let _ = fs::remove_dir_all(&path);
        match node {
            Node::File(bytes, mode) => {
                fs::write(&path, bytes).unwrap();
                fs::set_permissions(&path, fs::Permissions::from_mode(*mode)).unwrap();
            }
            Node::Link(target) => symlink(target, &path).unwrap(),
            Node::Absent => {}
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_change_round_trips(before in writes(), after in writes()) {
        let project = Project::new("");
        perform(&project.origin, &before);
        let scratch = project.scratch();
        perform(scratch.root().path(), &after);
        check_round_trip(&project, &scratch);
    }
}

#[test]
fn a_new_link_to_the_copys_own_path_works_in_the_project() {
    let project = Project::new("put a mine; put sub/b");
    let scratch = project.scratch();
    edit(&scratch, &format!("ln -s {}/a sub/link", scratch.root().path().display()));
    scratch.patch().unwrap().apply(&project.origin).unwrap();
    drop(scratch);
    assert_eq!(sh(&project.origin, "cat sub/link"), "mine\n");
}
