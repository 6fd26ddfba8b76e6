use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
};

use jig_files::{Error, Root, Transaction};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{project, seeded, tree};

fn sample() -> (TempDir, Root) {
    let (outer, root) = project(&[("a", "1"), ("src/b", "2")]);
    symlink("src/b", root.path().join("link")).unwrap();
    (outer, root)
}

/// Expects the whole tree after `steps`, or their refusal. Undo and redo must restore each side.
#[track_caller]
fn check(steps: impl Fn(&mut Transaction) -> Result<(), Error>, expected: Result<&str, &str>) {
    let (_outer, root) = sample();
    let before = tree(root.path());
    let mut transaction = root.transaction();
    let outcome = steps(&mut transaction);
    assert_eq!(tree(root.path()), before);
    if let Err(error) = outcome {
        return assert_eq!(Err(&*error.to_string()), expected);
    }
    let undo = transaction.commit().unwrap();
    let after = tree(root.path());
    let listed: Vec<_> = after.iter().map(|(name, is)| format!("{name} {is}")).collect();
    assert_eq!(Ok(&*listed.join(", ")), expected);
    let redo = undo.apply().unwrap();
    assert_eq!(tree(root.path()), before);
    redo.apply().unwrap();
    assert_eq!(tree(root.path()), after);
}

#[test]
fn each_step_sees_those_before_it() {
    let steps = |files: &mut Transaction| {
        files.rename("a", "x/y/a")?;
        let moved = files.read("x/y/a")?;
        files.write("a", format!("{}!", moved.as_str()))?;
        files.remove("src/b")
    };
    check(steps, Ok("a 1!, link -> src/b, src /, x /, x/y /, x/y/a 1"));
}

#[test]
fn a_symlink_is_written_through_but_moved_and_removed_itself() {
    check(|files| files.write("link", "3"), Ok("a 1, link -> src/b, src /, src/b 3"));
    check(|files| files.remove("link"), Ok("a 1, src /, src/b 2"));
    check(
        |files| files.remove("link").and(files.write("link", "3")),
        Ok("a 1, link 3, src /, src/b 2"),
    );
    check(
        |files| files.rename("link", "m").and(files.write("m", "3")),
        Ok("a 1, m -> src/b, src /, src/b 3"),
    );
}

#[test]
fn impossible_steps_are_refused_before_the_commit() {
    let under_a_file = "`a/x` cannot exist, as one of the folders on its way is a file";
    check(|files| files.remove("c"), Err("`c` does not exist"));
    check(|files| files.rename("a", "link"), Err("`link` already exists"));
    check(|files| files.remove("src"), Err("`src` is a folder, not a file"));
    check(|files| files.write("new/", ""), Err("`new/` is a folder, not a file"));
    check(|files| files.write("a/x", ""), Err(under_a_file));
    check(|files| files.remove("a").and(files.write("a/x", "")), Err(under_a_file));
    check(
        |files| files.write("n/x", "").and(files.write("n", "")),
        Err("`n` is a folder, not a file"),
    );
}

#[test]
fn a_change_by_someone_else_stops_the_commit() {
    type Intrusion = fn(&std::path::Path);
    let intrusions: [(&str, Intrusion); 6] = [
        ("a", |root| fs::write(root.join("a"), "9").unwrap()),
        ("a", |root| fs::remove_file(root.join("a")).unwrap()),
        ("a", |root| {
            fs::set_permissions(root.join("a"), PermissionsExt::from_mode(0o700)).unwrap()
        }),
        ("src/b", |root| fs::write(root.join("src/b"), "9").unwrap()),
        ("new/c", |root| fs::create_dir_all(root.join("new/c")).unwrap()),
        ("new/c", |root| symlink("..", root.join("new")).unwrap()),
    ];
    for (changed, intrude) in intrusions {
        let (outer, root) = sample();
        let mut transaction = root.transaction();
        transaction.read("src/b").unwrap();
        transaction.write("a", "x").unwrap();
        transaction.write("new/c", "y").unwrap();
        intrude(root.path());
        let before = tree(outer.path());
        let error = transaction.commit().unwrap_err();
        assert!(matches!(&error, Error::Changed { path, .. } if path == changed), "{error}");
        assert_eq!(tree(outer.path()), before);
    }
}

#[test]
fn undo_spares_later_work() {
    let (_outer, root) = sample();
    let mut transaction = root.transaction();
    transaction.write("a", "x").unwrap();
    transaction.write("new/c", "y").unwrap();
    let undo = transaction.commit().unwrap();
    assert_eq!(undo.paths().collect::<Vec<_>>(), ["a", "new/c"]);

    fs::write(root.path().join("new/c"), "mine").unwrap();
    let before = tree(root.path());
    assert!(matches!(undo.apply(), Err(Error::Changed { .. })));
    assert_eq!(tree(root.path()), before);

    fs::write(root.path().join("new/c"), "y").unwrap();
    fs::write(root.path().join("new/mine"), "mine").unwrap();
    undo.apply().unwrap();
    assert_eq!(root.files(), ["a", "new/mine", "src/b"]);
}

/// The name is too long to make, which nothing notices while its folder is missing.
#[test]
fn a_failure_among_the_renames_takes_back_the_earlier_ones() {
    let (_outer, root) = sample();
    let before = tree(root.path());
    let mut transaction = root.transaction();
    transaction.write("a", "x").unwrap();
    transaction.write("m/n/first", "x").unwrap();
    transaction.write(format!("z/{}", "z".repeat(300)), "x").unwrap();
    assert!(matches!(transaction.commit(), Err(Error::Io { .. })));
    assert_eq!(tree(root.path()), before);
}

#[test]
fn the_mode_and_the_encoding_follow_a_file() {
    let (_outer, root) = sample();
    let mode = |name| fs::metadata(root.path().join(name)).unwrap().mode() & 0o7777;
    fs::write(root.path().join("a"), b"\xFF\xFE1\0").unwrap();
    fs::set_permissions(root.path().join("a"), PermissionsExt::from_mode(0o550)).unwrap();
    let mut transaction = root.transaction();
    transaction.rename("a", "c").unwrap();
    transaction.write("c", "é").unwrap();
    transaction.write("new", "").unwrap();
    let undo = transaction.commit().unwrap();
    assert_eq!(fs::read(root.path().join("c")).unwrap(), b"\xFF\xFE\xE9\0");
    assert_eq!((mode("c"), mode("new")), (0o550, mode("src/b")));
    undo.apply().unwrap();
    assert_eq!(mode("a"), 0o550);
}

#[cfg(target_os = "linux")]
#[test]
fn the_owner_and_extended_attributes_are_kept() {
    let (_outer, root) = sample();
    let path = root.path().join("a");
    // Either may be beyond this user or file system, and then must stay unset.
    let _ = std::os::unix::fs::chown(&path, Some(1234), Some(1234));
    let _ = rustix::fs::setxattr(&path, "user.note", b"kept", rustix::fs::XattrFlags::empty());
    let attributes = || {
        let (metadata, mut note) = (fs::metadata(&path).unwrap(), [0; 4]);
        let _ = rustix::fs::getxattr(&path, "user.note", &mut note);
        (metadata.uid(), metadata.gid(), note)
    };
    let before = attributes();
    let mut transaction = root.transaction();
    transaction.write("a", "x").unwrap();
    transaction.commit().unwrap();
    assert_eq!(attributes(), before);
}

/// Package managers link files to a store that other projects share.
#[test]
fn another_hard_link_keeps_the_old_content() {
    let (outer, root) = sample();
    fs::hard_link(root.path().join("a"), outer.path().join("store")).unwrap();
    let mut transaction = root.transaction();
    transaction.write("a", "x").unwrap();
    transaction.commit().unwrap();
    assert_eq!(fs::read(root.path().join("a")).unwrap(), b"x");
    assert_eq!(fs::read(outer.path().join("store")).unwrap(), b"1");
}

fn name() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["a", "c", "src/b", "src/d", "x/y/z"][..])
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_commit_agrees_with_a_map_and_undo_restores(
        steps in prop::collection::vec((0..3, name(), name(), "[a-cé\r\n]{0,4}"), 0..8),
    ) {
        let (_outer, root) = project(&[("a", "1"), ("src/b", "2")]);
        let before = tree(root.path());
        let mut model = BTreeMap::from([("a", "1".to_owned()), ("src/b", "2".to_owned())]);
        let mut files = root.transaction();
        for (kind, name, other, content) in steps {
            if kind == 0 {
                files.write(name, &content).unwrap();
                model.insert(name, content);
            } else if kind == 1 {
                prop_assert_eq!(files.remove(name).is_ok(), model.remove(name).is_some());
            } else {
                let is_possible = model.contains_key(name) && !model.contains_key(other);
                prop_assert_eq!(files.rename(name, other).is_ok(), is_possible);
                if is_possible {
                    let moved = model.remove(name).unwrap();
                    model.insert(other, moved);
                }
            }
        }
        let undo = files.commit().unwrap();
        let after = tree(root.path());
        let found = after.iter().filter(|(_, is)| *is != "/").map(|(name, is)| (&**name, is.clone()));
        prop_assert_eq!(found.collect::<BTreeMap<_, _>>(), model);
        undo.apply().unwrap();
        prop_assert_eq!(tree(root.path()), before);
    }
}

#[test]
fn commits_at_the_same_time_lose_no_update() {
    let (_outer, root) = project(&[("a", ""), ("b", "")]);
    let append = || {
        let mut files = root.transaction();
        for name in ["a", "b"] {
            let text = files.read(name)?.into_string();
            files.write(name, text + "x")?;
        }
        files.commit().map(drop)
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..5 {
                    while let Err(error) = append() {
                        assert!(matches!(error, jig_files::Error::Changed { .. }), "{error}");
                    }
                }
            });
        }
    });
    assert_eq!(root.files(), ["a", "b"]);
    assert!(["a", "b"].iter().all(|name| root.read_text(name).unwrap().as_str().len() == 20));
}
