//! Commits in a child process that meets a real limit, or is killed.

use std::{
    env,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use jig_files::Root;

use crate::{project, tree};

const BIG: usize = 256 << 10;
const WIDE: usize = 40;

/// This test binary running [`child`] on `root`, from a shell that has run `setup`.
fn child_after(setup: &str, task: &str, root: &Root) -> Command {
    let script = format!(r#"{setup} && exec "$0" --ignored --exact --nocapture faults::child"#);
    let mut command = Command::new("sh");
    command.args(["-c", &script]).arg(env::current_exe().unwrap());
    command.env("FAULT_ROOT", root.path()).env("FAULT_TASK", task);
    command
}

#[test]
#[ignore = "the other tests here run it"]
#[expect(clippy::print_stderr, reason = "the parent reads it")]
fn child() {
    let (Ok(root), Ok(task)) = (env::var("FAULT_ROOT"), env::var("FAULT_TASK")) else { return };
    let root = Root::new(root).unwrap();
    let mut files = root.transaction();
    if task == "many" {
        (0..300).for_each(|name| files.write(format!("new/{name}"), "x").unwrap());
    } else if task == "wide" {
        (0..WIDE).for_each(|name| files.write(format!("{name:02}"), "new").unwrap());
    } else {
        files.write("a", "new").unwrap();
        files.write("new/c", "new").unwrap();
        files.write("z", "n".repeat(BIG)).unwrap();
    }
    let mut undo = files.commit().inspect_err(|error| eprintln!("{error}")).unwrap();
    eprintln!("committed");
    // Bounded, so that it ends even if its parent is gone.
    for _ in 0..if task == "again" || task == "wide" { 10_000 } else { 0 } {
        undo = undo.apply().unwrap();
    }
}

#[test]
fn running_out_of_room_changes_nothing() {
    // Unless it is ignored, the limit's signal kills the child in the middle of a write.
    for (setup, said) in
        [("trap '' XFSZ; ulimit -f 64", "`z`: File too large"), ("ulimit -c 0; ulimit -f 64", "")]
    {
        let (_outer, root) = project(&[("a", "old"), ("z", "old")]);
        let before = tree(root.path());
        let output = child_after(setup, "once", &root).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains(said), "{stderr}");
        assert_eq!(output.status.code(), (!said.is_empty()).then_some(101), "{stderr}");
        let mut after = tree(root.path());
        if said.is_empty() && !has_nameless_files(&root) {
            after.retain(|name, _| !name.starts_with(".jig-"));
        }
        assert_eq!(after, before);
    }
}

fn has_nameless_files(root: &Root) -> bool {
    use rustix::fs::{Mode, OFlags};
    rustix::fs::open(root.path(), OFlags::TMPFILE | OFlags::WRONLY, Mode::RUSR).is_ok()
}

#[test]
fn there_can_be_more_files_than_descriptors() {
    let (_outer, root) = project(&[]);
    let output = child_after("ulimit -n 256", "many", &root).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(root.files().len(), 300);
}

#[test]
fn a_kill_leaves_each_file_whole_and_the_next_transaction_all_or_none() {
    for round in 0..20 {
        let (_outer, root) = project(&[("a", "old"), ("z", &"o".repeat(BIG))]);
        let mut command = child_after("true", "again", &root);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(child.stderr.take().unwrap()).lines().next();
        thread::sleep(Duration::from_micros(round * 700));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(said.unwrap().unwrap(), "committed");

        let after = tree(root.path());
        assert!(["old", "new"].contains(&&*after["a"]));
        assert!(after.get("new/c").is_none_or(|content| content == "new"));
        assert!(after["z"] == "o".repeat(BIG) || after["z"] == "n".repeat(BIG));

        drop(root.transaction());
        let is_new = tree(root.path())["a"] == "new";
        assert_eq!(root.files(), if is_new { &["a", "new/c", "z"][..] } else { &["a", "z"] });
        assert_eq!(tree(root.path())["z"].starts_with('n'), is_new);
    }
}

#[test]
fn a_kill_amid_the_renames_is_recovered_from() {
    let names: Vec<String> = (0..WIDE).map(|name| format!("{name:02}")).collect();
    let is_mixed = |root: &Root| {
        let read = |name| std::fs::read(root.path().join(name)).unwrap();
        read(&names[0]) != read(&names[WIDE - 1])
    };
    // The renames are quick, so it may take many kills to land one among them.
    for _ in 0..500 {
        let files: Vec<_> = names.iter().map(|name| (&**name, "old")).collect();
        let (_outer, root) = project(&files);
        let mut child = child_after("true", "wide", &root);
        let mut child = child.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !is_mixed(&root) && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(50));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let was_mixed = is_mixed(&root);

        let found = root.recover().unwrap();
        let after = tree(root.path());
        assert_eq!(root.files(), names);
        assert!(names.iter().all(|name| after[name] == after["00"]));
        if was_mixed {
            return assert!(!found.unwrap().is_completed);
        }
    }
    panic!("no kill landed amid the renames");
}

#[test]
fn a_journal_that_is_not_ours_moves_nothing() {
    for journal in [
        "jig-journal 0\0",
        "notes",
        "jig-journal 1\0file - 1 b\0aside .jig-1\0forward\0",
        "jig-journal 1\0identity 1 1\0file - 1 b\0aside .jig-1\0forward\0",
    ] {
        let (_outer, root) = project(&[("a.new", "mine"), (".jig-journal", journal)]);
        let (before, mut files) = (tree(root.path()), root.transaction());
        assert!(matches!(files.remove(".jig-journal"), Err(jig_files::Error::Reserved { .. })));
        files.write("b", "new").unwrap();
        assert!(matches!(files.commit(), Err(jig_files::Error::UnknownJournal)));
        assert_eq!(tree(root.path()), before);
    }
}
