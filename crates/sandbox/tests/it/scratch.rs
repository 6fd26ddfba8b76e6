use std::{fs, os::unix::fs::MetadataExt};

use jig_sandbox::Scratch;

use crate::{Project, changed, content, edit, fingerprint, listing, sh};

#[test]
fn the_copy_holds_what_tests_need_and_no_caches() {
    let project = Project::new(
        "git init -q; put .gitignore '_version.py'; put Cargo.toml; put run.sh; chmod 750 run.sh
         put _version.py; put target/debug/app; put src/target/mod.rs; put src/__pycache__/a.pyc
         put .venv/pyvenv.cfg; put node_modules/x/index.js; mkdir empty; mkfifo pipe",
    );
    let scratch = project.scratch();
    let root = scratch.root().path();

    let names: Vec<_> = listing(root).keys().map(|path| path.display().to_string()).collect();
    assert_eq!(
        names.join(" "),
        ".gitignore .venv .venv/pyvenv.cfg Cargo.toml _version.py empty node_modules node_modules/x \
         run.sh src src/target src/target/mod.rs target"
    );
    assert_eq!(
        root.join("node_modules/x").canonicalize().unwrap(),
        project.origin.join("node_modules/x")
    );
    assert_eq!(fs::metadata(root.join("run.sh")).unwrap().mode() & 0o777, 0o750);
    assert_eq!(fs::metadata(project.parent()).unwrap().mode() & 0o777, 0o700);
    assert!(scratch.patch().unwrap().is_empty());
}

#[test]
fn a_huge_ignored_file_is_linked() {
    let project = Project::new("put .gitignore '*.bin'; put small.bin");
    fs::File::create(project.origin.join("huge.bin")).unwrap().set_len(1 << 30).unwrap();
    edit(&project.scratch(), "test -L huge.bin; test -f huge.bin; test ! -L small.bin");
}

#[test]
fn the_origin_is_not_written_and_its_programs_do_not_run() {
    let project = Project::new(
        r#"git init -q; put a old; git add a; put a uncommitted; put untracked
           printf '#!/bin/sh\ntouch "%s/ran"\n' "$PWD" > .git/hooks/post-index-change
           chmod +x .git/hooks/post-index-change
           git config core.fsmonitor "$PWD/.git/hooks/post-index-change""#,
    );
    let before = fingerprint(&project.origin);

    let scratch = project.scratch();
    assert_eq!(content(scratch.root().path()), content(&project.origin));
    edit(&scratch, "echo more >> a; rm untracked");
    assert_eq!(changed(&scratch.duplicate().unwrap()), ["a", "untracked"]);
    scratch.restore(&scratch.original()).unwrap();
    drop(scratch);

    assert_eq!(fingerprint(&project.origin), before);
    sh(&project.origin, "git ls-files; test -e ran");
}

#[test]
fn tracked_files_count_whatever_would_hide_them() {
    let project = Project::new(
        "git init -q; put .gitignore gen; put gen/kept; put gen/other; put node_modules/vendored.js
         git add -f gen/kept node_modules",
    );
    let scratch = project.scratch();
    edit(
        &scratch,
        "put gen/kept new; put gen/other new; put gen/made; put node_modules/vendored.js new",
    );
    assert_eq!(changed(&scratch), ["gen/kept", "node_modules/vendored.js"]);
}

#[test]
fn a_repository_above_has_a_say_only_if_it_tracks_the_project() {
    let project =
        Project::new("git init -q; put .gitignore '*.log'; put ours/a; put stray/a; git add ours");
    for (folder, expected) in [("ours", &["b"][..]), ("stray", &["b", "c.log"])] {
        let scratch = Scratch::create_in(project.origin.join(folder), project.parent()).unwrap();
        edit(&scratch, "put b; put c.log");
        assert_eq!(changed(&scratch), expected);
    }
}

#[test]
fn links_into_the_origin_lead_into_the_copy() {
    let project = Project::new(
        r#"put src/a old; put ../outer outer; ln -s "$PWD/src/a" src/absolute; ln -s "$PWD" top
           ln -s "$PWD/src/b" dangling; ln -s ../project/src/a roundabout; ln -s ../outer shared"#,
    );
    let before = fingerprint(&project.origin);
    let scratch = project.scratch();
    let write =
        "echo 1 > src/absolute; echo 2 >> roundabout; echo 3 >> top/src/a; echo 4 > dangling";

    assert_eq!(edit(&scratch, &format!("{write}; cat src/a src/b shared")), "1\n2\n3\n4\nouter\n");
    assert_eq!(changed(&scratch), ["src/a", "src/b"]);
    edit(&scratch, "rm src/absolute roundabout top dangling");
    scratch.restore(&scratch.original()).unwrap();
    edit(&scratch, write);
    edit(&scratch.duplicate().unwrap(), write);
    assert_eq!(fingerprint(&project.origin), before);

    edit(&scratch, "rm top");
    scratch.patch().unwrap().apply(&project.origin).unwrap();
    assert!(!project.origin.join("top").is_symlink());
}

#[test]
fn scratch_trees_inside_the_origin_are_not_copied() {
    let project = Project::new("put a");
    for parent in [project.origin.join("deep/er"), project.origin.clone()] {
        let _first = Scratch::create_in(&project.origin, &parent).unwrap();
        let second = Scratch::create_in(&project.origin, &parent).unwrap();
        assert_eq!(second.root().files(), ["a"]);
    }
}

#[test]
fn dead_trees_are_swept_and_live_ones_go_on_drop() {
    let project = Project::new("put a");
    let live = project.scratch();
    edit(&live, "put locked/in/file; chmod 0 locked/in; chmod 500 locked .");
    sh(&project.parent(), "put jig-scratch-dead/lock; put jig-scratch-dead/tree/a; put other/lock");

    drop(project.scratch());
    assert!(live.root().path().join("a").exists());
    drop(live);

    assert_eq!(sh(&project.parent(), "ls -A"), "other\n");
}

#[test]
fn a_duplicate_is_independent() {
    let project = Project::new("put a old; put .venv/pyvenv.cfg");
    let first = project.scratch();
    edit(&first, "put a new");
    let second = first.duplicate().unwrap();
    let shared = first.snapshot().unwrap();
    assert_eq!(second.snapshot().unwrap(), shared);

    edit(&second, "put b");
    assert_eq!(changed(&first), ["a"]);
    first.restore(&second.snapshot().unwrap()).unwrap();
    assert_eq!(changed(&first), ["a", "b"]);

    drop(first);
    second.restore(&second.original()).unwrap();
    assert_eq!(edit(&second, "test -f .venv/pyvenv.cfg; cat a"), "old\n");
}

#[test]
fn a_missing_origin_is_named() {
    let project = Project::new("");
    let error = Scratch::create_in("no/such", project.parent()).unwrap_err();
    assert_eq!(error.to_string(), "`no/such` does not exist");
}

#[test]
fn it_knows_beforehand_what_a_patch_would_hold() {
    let project = Project::new(
        "git init -q; put .gitignore '*.log'; put sub/.gitignore gen; put kept.log; put Cargo.toml; git add -f .",
    );
    let scratch = project.scratch();
    let held = ["kept.log", "new/a.py", "gen/a"];
    let others = ["a.log", "sub/gen/a", "target/a", "node_modules/a", ".git/config", "a.pyc"];
    for path in held.iter().chain(&others) {
        assert_eq!(scratch.holds(path), held.contains(path), "{path}");
        edit(&scratch, &format!("put {path} new"));
    }
    assert_eq!(changed(&scratch), ["gen/a", "kept.log", "new/a.py"]);
    assert!(!scratch.holds("../a") && !scratch.holds("/a"));
}

#[test]
fn a_worktree_with_a_submodule_reaches_the_patch() {
    let project = Project::new(
        "git() { command git -c user.name=n -c user.email=n@localhost -c protocol.file.allow=always \"$@\"; }
         git init -q ../library; (cd ../library; put .gitignore '*.gen'; put a.gen old; git add -f .; git commit -qm a)
         git init -q ../main; cd ../main; git submodule -q add ../library; git commit -qm a; put .git/info/exclude '*.tmp'
         git worktree add -q ../project; cd ../project; git submodule -q update --init",
    );
    let scratch = project.scratch();
    edit(
        &scratch,
        "test ! -e .git; test ! -e library/.git; put library/a.gen new; put library/b.gen; put c.tmp",
    );
    assert_eq!(changed(&scratch), ["library/a.gen"]);

    fs::write(project.outside.path().join("diff"), scratch.patch().unwrap().to_string()).unwrap();
    assert_eq!(sh(&project.origin, "git apply ../diff; cat library/a.gen"), "new\n");
}
