use std::{fs, time::SystemTime};

use crate::{Project, changed, content, edit, fingerprint};

#[test]
fn a_rewrite_with_the_same_size_and_time_is_seen() {
    let project = Project::new("put a 0");
    let scratch = project.scratch();
    let path = scratch.root().path().join("a");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    for digit in (0..10).rev().cycle().take(100) {
        let previous = scratch.snapshot().unwrap();
        fs::write(&path, format!("{digit}\n")).unwrap();
        fs::File::open(&path).unwrap().set_modified(modified).unwrap();
        let next = scratch.snapshot().unwrap();
        assert_ne!(next, previous);
        assert_eq!(next == scratch.original(), digit == 0);
    }
}

#[test]
fn what_commands_leave_behind_is_not_a_change() {
    let project = Project::new("put .gitignore '*.log'; put Cargo.toml");
    let scratch = project.scratch();
    edit(
        &scratch,
        "put a.log; put Cargo.lock; put target/app; put __pycache__/a.pyc; put .pytest_cache/v
         put .coverage; put x.egg-info/PKG-INFO; put .git/HEAD; put out/.gitignore '*'; put out/a; mkfifo pipe",
    );
    assert_eq!(scratch.snapshot().unwrap(), scratch.original());

    edit(&scratch, "put src/target/mod.rs; put build/make.py");
    assert_eq!(changed(&scratch), ["build/make.py", "src/target/mod.rs"]);
    scratch.restore(&scratch.original()).unwrap();
    edit(&scratch, "test -f target/app; test ! -e src");
}

#[test]
fn editing_the_ignore_file_neither_hides_nor_exposes_the_users_files() {
    let project = Project::new("put .gitignore local; put local mine; put a");
    let scratch = project.scratch();
    edit(&scratch, "printf 'a\\nhidden\\n' > .gitignore; put hidden");
    assert_eq!(changed(&scratch), [".gitignore"]);

    scratch.restore(&scratch.original()).unwrap();
    assert_eq!(content(scratch.root().path()), content(&project.origin));
}

#[test]
fn restored_files_look_new_and_others_do_not() {
    let project = Project::new("put a old; put b; touch -t 200001010000 a b");
    let scratch = project.scratch();
    edit(&scratch, "put a new");
    let start = SystemTime::now();
    scratch.restore(&scratch.original()).unwrap();
    let modified =
        |name| fs::metadata(scratch.root().path().join(name)).unwrap().modified().unwrap();
    assert!(modified("a") >= start);
    assert!(modified("b") < start);
}

#[test]
fn restoring_does_not_write_through_planted_links() {
    let project = Project::new(
        "put a 1; put b 2; put src/c 3; put .gitignore src/; git init -q; git add -f src
         put ../victim/a mine; put ../victim/b mine; put ../victim/c mine",
    );
    let victim = project.outside.path().join("victim");
    let scratch = project.scratch();
    let plant =
        format!("v='{}'; rm -r a b src; ln -s $v/a a; ln $v/b b; ln -s $v src", victim.display());
    edit(&scratch, &plant);
    let before = content(&victim);

    scratch.restore(&scratch.original()).unwrap();

    assert_eq!(content(&victim), before);
    assert_eq!(content(scratch.root().path()), content(&project.origin));
}

#[test]
fn a_wrecked_tree_is_restored() {
    let project = Project::new("put a 1; put src/b 2; put src/c 3");
    let before = fingerprint(&project.origin);
    let scratch = project.scratch();
    let swap_root = format!("cd ..; rm -r project; ln -s '{}' project", project.origin.display());
    for wreck in
        ["rm -r a src; put a/x; put src", "put src/b x; chmod 0 src/b src/c src", &swap_root]
    {
        edit(&scratch, wreck);
        scratch.restore(&scratch.original()).unwrap();
        assert_eq!(scratch.snapshot().unwrap(), scratch.original(), "{wreck}");
        assert_eq!(content(scratch.root().path()), content(&project.origin), "{wreck}");
    }
    assert_eq!(fingerprint(&project.origin), before);
}
