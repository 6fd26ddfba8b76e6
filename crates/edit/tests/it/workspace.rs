//! Edits to real files.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::{fs, path::Path, process::Command};

use jig_edit::workspace::{FileError, Preview, Root, Workspace};
use jig_edit::{Error, Reply};
use tempfile::TempDir;

/// Names and contents. A content of `-> target` is a symlink.
type Listing<'a> = &'a [(&'a str, &'a [u8])];

fn folder(files: Listing<'_>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match content.strip_prefix(b"-> ") {
            Some(target) => symlink(str::from_utf8(target).unwrap(), path).unwrap(),
            None => fs::write(path, content).unwrap(),
        }
    }
    folder
}

fn contents(folder: impl AsRef<Path>) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder.as_ref()).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        let content = if let Ok(target) = fs::read_link(&path) {
            format!("-> {}", target.display())
        } else if path.is_dir() {
            format!("{:?}", contents(path))
        } else {
            fs::read(path).unwrap().escape_ascii().to_string()
        };
        found.insert(name, content);
    }
    found
}

fn preview(folder: &TempDir, reply: &str) -> Result<Preview, Error> {
    Workspace::new(Root::new(folder).unwrap()).preview(&Reply::parse(reply)?)
}

/// Expects the files after `reply`, or a refusal with these words. Undo must restore the files, and
/// where they are UTF-8, `git apply` must make the same of the diff.
#[track_caller]
fn check(files: Listing<'_>, reply: &str, expected: Result<Listing<'_>, &str>) {
    let root = folder(files);
    let before = contents(&root);
    let outcome = preview(&root, reply);
    assert_eq!(contents(&root), before);
    let (preview, expected) = match (outcome, expected) {
        (Ok(preview), Ok(expected)) => (preview, contents(folder(expected))),
        (Err(error), Err(words)) => return assert!(error.to_string().contains(words), "{error}"),
        (actual, expected) => panic!("expected {expected:?}, got {actual:?}"),
    };
    let (diff, undo) = (preview.diff(), preview.commit().unwrap());
    assert_eq!(contents(&root), expected);
    undo.apply().unwrap();
    assert_eq!(contents(&root), before);

    if files.iter().all(|(_, content)| str::from_utf8(content).is_ok()) {
        let patch = folder(&[("patch", diff.as_bytes())]);
        let mut git = Command::new("git");
        git.arg("apply").arg(patch.path().join("patch")).current_dir(&root);
        let output = git.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
        assert_eq!(contents(&root), expected, "{diff}\n{output:?}");
    }
}

fn swap(path: &str, old: &str, new: &str) -> String {
    format!("{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n")
}

fn envelope(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

#[test]
fn files_are_created_moved_edited_and_deleted_together() {
    let reply = envelope(
        "*** Add File: new/deep/c.txt\n+c\n*** Delete File: b.txt\n\
         *** Update File: a.txt\n*** Move to: new/a.txt\n@@\n one\n-two\n+2",
    );
    let after: Listing<'_> = &[("new/deep/c.txt", b"c\n"), ("new/a.txt", b"one\n2\n")];
    check(&[("a.txt", b"one\ntwo\n"), ("b.txt", b"b\n")], &reply, Ok(after));
}

#[test]
fn one_refusal_stops_them_all() {
    let reply = swap("a.txt", "one", "1") + &swap("b.txt", "missing", "2");
    check(&[("a.txt", b"one\n"), ("b.txt", b"two\n")], &reply, Err("b.txt"));
}

#[test]
fn bytes_are_kept() {
    for (before, after) in [
        (&b"\xEF\xBB\xBFa\r\nb"[..], &b"\xEF\xBB\xBF\xC3\xA9\r\nb"[..]),
        (b"\xFF\xFEa\0\r\0\n\0", b"\xFF\xFE\xE9\0\r\0\n\0"),
        (b"\xFC\na\n", b"\xFC\n\xE9\n"),
    ] {
        check(&[("a.txt", before)], &swap("a.txt", "a", "é"), Ok(&[("a.txt", after)]));
    }
    check(&[("a.txt", b"\xEF\xBB\xBFa\n")], &envelope("*** Delete File: a.txt"), Ok(&[]));
}

#[test]
fn what_cannot_be_kept_is_refused_by_the_preview() {
    check(&[("a.txt", b"\xFC\na\n")], &swap("a.txt", "a", "→"), Err("ISO-8859-1"));
    check(&[("a.txt", b"a\n\0\0\0\x01")], &swap("a.txt", "a", "b"), Err("binary"));
}

const LINKED: Listing<'_> = &[("a.txt", b"one\ntwo\n"), ("link.txt", b"-> a.txt")];

#[test]
fn two_names_for_a_file_are_one_file() {
    let reply = swap("link.txt", "one", "1") + &swap("./a.txt", "two", "2");
    check(LINKED, &reply, Ok(&[("a.txt", b"1\n2\n"), LINKED[1]]));
}

#[test]
fn deleting_or_moving_a_link_spares_its_target() {
    check(LINKED, &envelope("*** Delete File: link.txt"), Ok(&[LINKED[0]]));
    let replace = envelope("*** Delete File: link.txt\n*** Add File: link.txt\n+own");
    check(LINKED, &replace, Ok(&[LINKED[0], ("link.txt", b"own\n")]));
    let rename = "diff --git a/link.txt b/alias.txt\nrename from link.txt\nrename to alias.txt\n";
    check(LINKED, rename, Ok(&[LINKED[0], ("alias.txt", b"-> a.txt")]));
}

#[test]
fn no_operation_leaves_the_root_or_enters_git() {
    let outer = folder(&[("secret.txt", b"one\n")]);
    let (link, absolute) =
        (format!("-> {}", outer.path().display()), outer.path().join("secret.txt"));
    let files: Listing<'_> =
        &[("a.txt", b"one\n"), ("out", link.as_bytes()), (".git/config", b"one\n")];
    for (path, words) in [
        ("../secret.txt", "outside"),
        ("out/secret.txt", "outside"),
        (absolute.to_str().unwrap(), "outside"),
        ("..\\secret.txt", "outside"),
        ("C:\\secret.txt", "outside"),
        ("~/secret.txt", "outside"),
        (".git/config", ".git"),
        ("src/../.GIT/config", ".git"),
    ] {
        for body in [
            format!("*** Update File: {path}\n@@\n-one\n+1"),
            format!("*** Add File: {path}\n+1"),
            format!("*** Delete File: {path}"),
            format!("*** Update File: a.txt\n*** Move to: {path}\n@@\n-one\n+1"),
        ] {
            check(files, &envelope(&body), Err(words));
        }
    }
}

#[test]
fn the_mode_is_kept() {
    let root = folder(&[("run.txt", b"one\n")]);
    let path = root.path().join("run.txt");
    fs::set_permissions(&path, PermissionsExt::from_mode(0o750)).unwrap();
    preview(&root, &swap("run.txt", "one", "1")).unwrap().commit().unwrap();
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_save_after_the_preview_is_not_overwritten() {
    let root = folder(&[("a.txt", b"one\n"), ("b.txt", b"two\n")]);
    let preview =
        preview(&root, &(swap("a.txt", "one", "1") + &swap("b.txt", "two", "2"))).unwrap();
    fs::write(root.path().join("b.txt"), "TWO\n").unwrap();
    let before = contents(&root);
    assert!(matches!(preview.commit(), Err(FileError::Changed { path, .. }) if path == "b.txt"));
    assert_eq!(contents(&root), before);
}
