//! What holds for every sandbox.

use std::{env, fs, path::Path, process, time::Duration};

use jig_sandbox::{Command, Error, Exit, Grants, Sandbox, Scratch, Unconfined};

use crate::{
    Project,
    backends::{confined, fails, python, sandboxes, succeeds},
    changed,
};

/// Starts two sleepers that each hold a lock and the output pipe. The second is a daemon.
const SLEEPERS: &str = "
    flock first sh -c ': > 1; exec sleep 300' &
    (setsid flock second sh -c 'trap \"\" TERM HUP; : > 2; exec sleep 300' &)
    until test -e 1 -a -e 2; do sleep 0.01; done; : > started";

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("never happened: {what}");
}

fn living_sleepers(root: &Path) -> usize {
    let is_held = |name: &&str| {
        let file = fs::File::open(root.join(name)).unwrap();
        // Unlocked by hand, since another test's fork may hold this descriptor for a moment.
        file.try_lock().is_err() || file.unlock().is_err()
    };
    ["first", "second"].into_iter().filter(is_held).count()
}

#[tokio::test]
async fn output_is_interleaved_and_the_exit_reported() {
    let project = Project::new("");
    let scratch = project.scratch();
    for sandbox in sandboxes() {
        let command = Command::shell(
            "cat; echo 1; echo 2 >&2; echo 3 > /dev/stderr; echo 4 > /dev/null; exit 7",
        );
        let output = sandbox.run(&scratch, &command.with_timeout(Duration::MAX)).await.unwrap();
        assert_eq!(
            (output.exit.to_string().as_str(), output.text.as_str()),
            ("exit code 7", "1\n2\n3\n")
        );
        let output = sandbox.run(&scratch, &Command::shell("kill -9 $$")).await.unwrap();
        let killed = if sandbox.name() == "bubblewrap" { Exit::Code(137) } else { Exit::Signal(9) };
        assert_eq!(output.exit, killed);
    }
}

#[tokio::test]
async fn long_output_keeps_its_ends() {
    let project = Project::new("");
    let command = Command::shell("echo first; yes | head -c 9000000; echo last");
    let text = Unconfined.run(&project.scratch(), &command).await.unwrap().text;
    assert!(text.starts_with("first\n") && text.ends_with("last\n"));
    assert!(text.contains("\n[4805707 bytes left out]\n") && text.len() < (4 << 20) + 100);
}

#[tokio::test]
async fn programs_are_found_from_the_root_or_explained() {
    let project = Project::new(
        "put bin/ok '#!/bin/sh'; put orphan '#!/no/such'; chmod +x bin/ok orphan; put plain",
    );
    let scratch = project.scratch();
    for sandbox in sandboxes() {
        for command in [Command::new("bin/ok"), Command::new("ok").with_env("PATH", "bin")] {
            assert!(sandbox.run(&scratch, &command).await.unwrap().exit.success());
        }
        let error =
            async |program| sandbox.run(&scratch, &Command::new(program)).await.unwrap_err();
        for program in ["no-such-program", "./missing", "plain", "nul\0"] {
            assert!(matches!(error(program).await, Error::ProgramNotFound { .. }), "{program}");
        }
        for (program, reason) in [
            ("./plain", "it is not marked executable"),
            ("./bin", "it is not a file"),
            ("./orphan", "the interpreter that it names was not found"),
        ] {
            assert_eq!(
                error(program).await.to_string(),
                format!("`{program}` cannot be run: {reason}")
            );
        }
    }
}

#[tokio::test]
async fn git_does_not_find_the_repository_around_the_scratch_tree() {
    let project = Project::new("git init -q");
    let scratch = Scratch::create_in(&project.origin, project.origin.join(".jig")).unwrap();
    let command = Command::shell(r#"git rev-parse || git -C "$TMPDIR" rev-parse"#);
    assert_eq!(Unconfined.run(&scratch, &command).await.unwrap().exit, Exit::Code(128));
    let control = command.with_env("GIT_CEILING_DIRECTORIES", "");
    assert!(Unconfined.run(&scratch, &control).await.unwrap().exit.success());
}

#[tokio::test]
async fn memory_is_capped_for_each_process_and_for_all_together() {
    let project = Project::new("");
    let scratch = project.scratch();
    let reserve = python("import mmap; mmap.mmap(-1, 9 << 30, mmap.MAP_PRIVATE)");
    let hoard =
        python("import time; os.fork(); os.fork(); kept = b'x' * (30 << 20); time.sleep(60)");
    for sandbox in confined() {
        assert!(fails(&sandbox, &scratch, &reserve).await.contains("Cannot allocate memory"));
        fails(&sandbox, &scratch, &Command::shell("ulimit -d unlimited")).await;
        let small = sandbox.grants(Grants::default().max_memory(64 << 20)).unwrap();
        assert!(fails(&small, &scratch, &hoard).await.contains("over 64 MiB of memory"));
    }
}

#[tokio::test]
async fn nothing_outlives_an_exit_or_a_timeout() {
    let project = Project::new("");
    let exits = Command::shell(SLEEPERS);
    let hangs = Command::shell(format!("{SLEEPERS}; wait")).with_timeout(Duration::from_secs(1));
    for sandbox in sandboxes() {
        for (command, exit) in [(&exits, Exit::Code(0)), (&hangs, Exit::TimedOut)] {
            let scratch = project.scratch();
            assert_eq!(sandbox.run(&scratch, command).await.unwrap().exit, exit);
            assert_eq!(living_sleepers(scratch.root().path()), 0, "{}", sandbox.name());
        }
    }
}

#[tokio::test]
async fn killing_the_keeper_saves_nobody() {
    let project = Project::new("");
    for sandbox in sandboxes() {
        let scratch = project.scratch();
        sandbox.run(&scratch, &Command::shell(format!("{SLEEPERS}; kill -9 $PPID"))).await.unwrap();
        eventually("the sleepers' end", || living_sleepers(scratch.root().path()) == 0).await;
    }
}

#[tokio::test]
async fn nothing_outlives_a_dropped_call() {
    let project = Project::new("");
    let command = Command::shell(format!("{SLEEPERS}; wait"));
    for sandbox in sandboxes() {
        let scratch = project.scratch();
        let root = scratch.root().path();
        let mut running = sandbox.run(&scratch, &command);
        tokio::select! {
            output = &mut running => panic!("ended by itself: {output:?}"),
            () = eventually("the start", || root.join("started").exists()) => {}
        }
        // The end of one command must not take another's processes with it.
        sandbox.run(&scratch, &Command::new("true")).await.unwrap();
        assert_eq!(living_sleepers(root), 2);
        drop(running);
        assert_eq!(living_sleepers(root), 0, "{}", sandbox.name());
    }
}

/// Starts itself again as the caller that is killed.
#[tokio::test]
async fn nothing_outlives_a_killed_caller_and_its_tree_is_swept() {
    if let (Ok(name), Ok(origin)) = (env::var("CALLER_SANDBOX"), env::var("CALLER_PROJECT")) {
        let scratch =
            Scratch::create_in(&origin, Path::new(&origin).with_file_name("scratches")).unwrap();
        let sandbox = sandboxes().into_iter().find(|it| it.name() == name).unwrap();
        sandbox.run(&scratch, &Command::shell(format!("{SLEEPERS}; wait"))).await.unwrap();
        return;
    }
    for sandbox in sandboxes() {
        let project = Project::new("put node_modules/a");
        let mut caller = process::Command::new(env::current_exe().unwrap())
            .arg("nothing_outlives_a_killed_caller")
            .env("CALLER_SANDBOX", sandbox.name())
            .env("CALLER_PROJECT", &project.origin)
            .stdout(process::Stdio::null())
            .spawn()
            .unwrap();
        let root =
            || Some(fs::read_dir(project.parent()).ok()?.next()?.ok()?.path().join("tree/project"));
        eventually("the start", || root().is_some_and(|it| it.join("started").exists())).await;
        assert_eq!(living_sleepers(&root().unwrap()), 2);

        caller.kill().unwrap();
        caller.wait().unwrap();

        eventually("the sleepers' end", || living_sleepers(&root().unwrap()) == 0).await;
        drop(project.scratch());
        assert_eq!(root(), None);
    }
}

#[tokio::test]
async fn real_suites_pass_confined_and_leave_no_patch() {
    let project = Project::new(
        r#"put Cargo.toml 'package = { name = "small", edition = "2021" }'
           put src/lib.rs '#[test] fn adds() { assert_eq!(1 + 1, 2) }'
           put test_small.py 'import asyncio, tempfile, unittest
class Small(unittest.TestCase):
    def test_runs(self):
        with tempfile.TemporaryDirectory():
            asyncio.run(asyncio.sleep(0))'"#,
    );
    let scratch = project.scratch();
    for sandbox in confined() {
        for (line, summary) in
            [("cargo test --lib", "1 passed"), ("python3 -m unittest", "Ran 1 test")]
        {
            assert!(succeeds(&sandbox, &scratch, &Command::shell(line)).await.contains(summary));
        }
    }
    assert_eq!(changed(&scratch), [""; 0]);
}
