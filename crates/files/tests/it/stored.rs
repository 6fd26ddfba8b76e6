//! What a released version wrote must keep loading. Never regenerate a sample.

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    time::UNIX_EPOCH,
};

use jig_files::{Error, Root};
use tempfile::TempDir;

use crate::{project, tree};

/// Of a commit that made `new/c.txt`, replaced `a.txt` and removed `z é.txt`, in that order.
const JOURNAL: &str = include_str!("../stored/journal-1");

const BEFORE: &[(&str, &str)] = &[("a.txt", "old\n"), ("z é.txt", "old\n")];
const AFTER: &[(&str, &str)] = &[("a.txt", "new\n"), ("new", "/"), ("new/c.txt", "made\n")];

/// The folder as a kill leaves it before the commit's last step, or after.
fn killed(journal: &str, is_removed: bool) -> (TempDir, Root) {
    let files = [
        ("new/c.txt", "made\n"),
        ("a.txt", "new\n"),
        (".jig-d4d21c496cf8246-1.old", "old\n"),
        (if is_removed { ".jig-d4d21c496cf8246-2.old" } else { "z é.txt" }, "old\n"),
        (".jig-journal", ""),
    ];
    let (outer, root) = project(&files);
    for (name, _) in files {
        fs::set_permissions(root.path().join(name), Permissions::from_mode(0o644)).unwrap();
    }
    // A copied journal is never obeyed, so this record alone has to be the copy's own.
    let path = root.path().join(".jig-journal");
    let metadata = fs::metadata(&path).unwrap();
    let born = metadata.created().map_or(0, |it| it.duration_since(UNIX_EPOCH).unwrap().as_nanos());
    let own = format!("identity {} {born}", metadata.ino());
    fs::write(path, journal.replace("identity 10323128 1798581460889459754", &own)).unwrap();
    (outer, root)
}

fn owned(files: &[(&str, &str)]) -> BTreeMap<String, String> {
    files.iter().map(|&(name, content)| (name.to_owned(), content.to_owned())).collect()
}

#[test]
fn journal_1_is_recovered_from() {
    let unsettled = JOURNAL.strip_suffix("settled\0").unwrap();
    for (journal, is_removed, is_completed, expected) in [
        (unsettled, false, Some(false), BEFORE),
        (unsettled, true, Some(true), AFTER),
        (JOURNAL, true, None, AFTER),
    ] {
        let (_outer, root) = killed(journal, is_removed);
        let found = root.recover().unwrap().map(|it| (it.is_completed, it.changed));
        assert_eq!(found, is_completed.map(|it| (it, Vec::new())));
        assert_eq!(tree(root.path()), owned(expected));
    }
}

#[test]
fn a_newer_journal_stops_commits_and_moves_nothing() {
    let (_outer, root) = killed(&JOURNAL.replace("jig-journal 1", "jig-journal 2"), false);
    let (before, mut files) = (tree(root.path()), root.transaction());
    files.write("b", "new").unwrap();
    let error = files.commit().unwrap_err();
    assert!(matches!(error, Error::NewerJournal { version: 2, .. }), "{error}");
    assert_eq!(tree(root.path()), before);
}
