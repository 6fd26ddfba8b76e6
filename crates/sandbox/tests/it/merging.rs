use std::fs;

use jig_sandbox::{Error, Merged, Patch};

use crate::{Project, sh};

const START: &str = r"printf 'a\nb\nc\nd\ne' > f";

/// What `f` holds, and which files are left out, when the patch of `ours` meets `theirs`.
#[track_caller]
fn check(ours: &str, theirs: &str, expected: &[u8], left_out: &[&str]) {
    let project = Project::new(START);
    let scratch = project.scratch();
    sh(scratch.root().path(), ours);
    sh(&project.origin, theirs);

    let renewed = project.scratch();
    let Merged { snapshot: merged, left_out: rest, .. } =
        renewed.original().merge(&scratch.patch().unwrap()).unwrap();
    renewed.restore(&merged).unwrap();
    renewed.patch().unwrap().apply(&project.origin).unwrap();

    assert_eq!(fs::read(project.origin.join("f")).unwrap_or_default(), expected);
    assert_eq!(Vec::from_iter(rest.files().iter().map(|it| it.path())), left_out);
}

#[test]
fn changes_to_different_lines_are_both_kept() {
    let ours = r"printf 'A\nb\nc\nd\ne' > f";
    check(ours, r"printf 'a\nb\nc\nd\nE' > f", b"A\nb\nc\nd\nE", &[]);
    check(ours, r"printf 'a\nb\nc\n\351\r\ne' > f", b"A\nb\nc\n\xe9\r\ne", &[]);
    check(ours, "chmod +x f", b"A\nb\nc\nd\ne", &[]);
    check(ours, ours, b"A\nb\nc\nd\ne", &[]);
}

#[test]
fn a_clash_leaves_their_file_as_it_is() {
    let ours = r"printf 'A\nb\nc\nd\ne' > f; echo new > g";
    check(ours, r"printf 'X\nb\nc\nd\ne' > f", b"X\nb\nc\nd\ne", &["f"]);
    check(ours, r"printf 'a\nb\nc\nd\n\0' > f", b"a\nb\nc\nd\n\0", &["f"]);
    check(ours, "rm f", b"", &["f"]);
    check(ours, "mkdir g; touch g/h", b"A\nb\nc\nd\ne", &["g"]);
    check("rm f", "echo kept > f", b"kept\n", &["f"]);
}

#[test]
fn patches_in_a_row_make_one_and_can_be_taken_back() {
    let project = Project::new(START);
    let scratch = project.scratch();
    let mut all = Patch::default();
    for step in ["echo 1 >> f; touch brief", "echo 2 >> f; rm brief; touch new"] {
        let before = scratch.snapshot().unwrap();
        sh(scratch.root().path(), step);
        let next = scratch.patch_between(&before, &scratch.snapshot().unwrap()).unwrap();
        all = all.then(&next).unwrap();
    }
    assert_eq!(all, scratch.patch().unwrap());
    assert_eq!(all.then(&all.reversed()).unwrap(), Patch::default());
}

#[test]
fn patches_that_do_not_follow_each_other_are_not_joined() {
    let project = Project::new(START);
    let patch = |script| {
        let scratch = project.scratch();
        sh(scratch.root().path(), script);
        scratch.patch().unwrap()
    };
    for (first, next) in [("echo 1 >> f", "echo 2 >> f"), ("ln -s f g", "put g/h")] {
        let joined = patch(first).then(&patch(next));
        assert!(matches!(joined, Err(Error::Conflict { .. })), "{first}: {joined:?}");
    }
    assert_eq!(patch("put g").then(&patch("put h")).unwrap(), patch("put g; put h"));
}
