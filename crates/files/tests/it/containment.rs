use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use jig_files::{Error, Root, Text};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{project, seeded, tree};

fn maze() -> (TempDir, Root) {
    let (outer, root) = project(&[("src/a.py", "a"), (".git/config", "git"), ("../private", "no")]);
    let link = |name, target| symlink(target, root.path().join(name)).unwrap();
    link("alias", "src/a.py");
    link("folder", "src");
    link("up", "..");
    link("dangling", "../missing");
    link("hooks", ".git/hooks");
    link("loop", "loop");
    symlink(outer.path(), root.path().join("absolute")).unwrap();
    (outer, root)
}

#[test]
fn paths_inside_get_one_name() {
    let (_outer, root) = maze();
    let absolute = root.path().join("src/a.py");
    for path in
        ["./src//a.py", "new/../src/a.py", "alias", "folder/a.py", absolute.to_str().unwrap()]
    {
        assert_eq!(root.relative(path).unwrap(), "src/a.py", "{path}");
    }
    assert_eq!(root.relative(".").unwrap(), "");
    assert_eq!(root.relative(".github/new.yml").unwrap(), ".github/new.yml");
}

#[test]
fn ways_out_are_refused() {
    let (outer, root) = maze();
    let absolute = outer.path().join("private");
    let absolute = absolute.to_str().unwrap();
    for path in
        ["..", "../project/src", "up/private", "dangling", "absolute/x", "new/../up", absolute]
    {
        assert!(matches!(root.resolve(path), Err(Error::Outside { .. })), "{path}");
    }
    for path in [".git", ".GIT/config", "src/.git/x", "hooks/pre-commit", "src/../.git/config"] {
        assert!(matches!(root.resolve(path), Err(Error::GitFolder { .. })), "{path}");
    }
    for path in [
        ".git./x",
        ".git /x",
        "GIT~1/x",
        ".git::$INDEX_ALLOCATION/x",
        ".g\u{200C}it/x",
        "a\\.git\\x",
    ] {
        assert!(matches!(root.resolve(path), Err(Error::GitFolder { .. })), "{path}");
    }
    assert!(matches!(root.resolve("loop"), Err(Error::LinkLoop { .. })));
}

#[test]
fn a_write_keeps_the_link_and_the_mode() {
    let (_outer, root) = maze();
    let file = root.path().join("src/a.py");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
    root.write_text("alias", &Text::new("new")).unwrap();
    assert!(root.path().join("alias").is_symlink());
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(root.files(), ["src/a.py"]);
}

#[test]
fn a_pipe_is_refused_rather_than_waited_on() {
    let (_outer, root) = project(&[]);
    let made = std::process::Command::new("mkfifo").arg(root.path().join("pipe")).status();
    assert!(made.unwrap().success());
    assert_eq!(root.read_text("pipe").unwrap_err().to_string(), "`pipe` is not a regular file");
    assert!(matches!(root.write_text("pipe", &Text::new("x")), Err(Error::NotAFile { .. })));
}

const PARTS: &[&str] = &[
    "..", ".", "src", "new", "alias", "folder", "up", "dangling", "hooks", "loop", "absolute",
    ".git", "config", "project", "private", "\0",
];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_path_reads_or_writes_outside(parts in prop::collection::vec(prop::sample::select(PARTS), 1..5)) {
        let (outer, root) = maze();
        let path = parts.join("/");
        if let Ok(text) = root.read_text(&path) {
            prop_assert_eq!(text.as_str(), "a");
        }
        if root.write_text(&path, &Text::new("written")).is_ok() {
            let written = root.resolve(&path).unwrap().canonicalize().unwrap();
            prop_assert!(written.starts_with(root.path()));
        }
        prop_assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 2);
        prop_assert_eq!(fs::read_dir(root.path().join(".git")).unwrap().count(), 1);
        prop_assert_eq!(fs::read(outer.path().join("private")).unwrap(), b"no");
        prop_assert_eq!(fs::read(root.path().join(".git/config")).unwrap(), b"git");
    }

    #[test]
    fn no_transaction_reaches_outside(
        steps in prop::collection::vec((0..3, path(), path()), 1..5),
    ) {
        let (outer, root) = maze();
        let beyond = || {
            let mut all = tree(outer.path());
            all.retain(|name, _| !name.starts_with("project/") || name.contains(".git"));
            all
        };
        let before = beyond();
        let mut transaction = root.transaction();
        for (kind, path, other) in steps {
            let _ = match kind {
                0 => transaction.write(path, "written"),
                1 => transaction.remove(path),
                _ => transaction.rename(path, other),
            };
        }
        transaction.commit().unwrap();
        prop_assert_eq!(beyond(), before);
    }
}

fn path() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PARTS), 1..3).prop_map(|parts| parts.join("/"))
}
