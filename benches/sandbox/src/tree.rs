//! Making the scratch tree, and a snapshot and a rollback after a small edit.

use std::{fs, path::Path, process::Command, thread, time::Duration};

use jig_sandbox::Scratch;

use crate::{Result, Times, beside, report, run};

const FILES: usize = 7_000;
const COPIES: usize = 9;
const EDITS: usize = 41;

/// Ten files to a folder, of 0.3 to 33 kB and all different.
pub fn generate(project: &Path) -> Result<()> {
    for number in 0..FILES {
        let folder = project.join(format!("package_{}/module_{}", number / 250, number / 10));
        let lines =
            (0..10 << (number % 8)).map(|line| format!("value_{number} = compute({line})\n"));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("file_{number}.py")), lines.collect::<String>())?;
    }
    Ok(fs::write(project.join(".gitignore"), "*.log\n/build/\n*.egg-info\n.env\n")?)
}

pub fn measure(project: &Path) -> Result<()> {
    let (copy, parent) = (beside(project, "copy"), beside(project, "scratch"));
    fs::write(project.join("edited.txt"), "original\n")?;
    // Git reads every file that is as new as its index.
    thread::sleep(Duration::from_millis(1100));
    // The repository lies elsewhere, so that `cp` does not pay for copying its history.
    let git = |arguments: &[&str]| {
        let settings =
            ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"];
        run(Command::new("git").args(settings).args(arguments).current_dir(project))
    };
    git(&["init", "-q", "--separate-git-dir", "../repository"])?;
    git(&["add", "."])?;
    git(&["commit", "-qm", "Start"])?;

    let [mut create, mut cp, mut snapshot, mut restore, mut status] = <[Times; 5]>::default();
    // Nothing is removed until the end: ext4 is slow to make files where it has just freed some.
    let mut kept = Vec::new();
    for round in 0..COPIES {
        run(&mut Command::new("sync"))?;
        cp.add(|| {
            run(Command::new("cp")
                .arg("-r")
                .arg(project)
                .arg(copy.with_extension(round.to_string())))
        })?;
        run(&mut Command::new("sync"))?;
        kept.push(create.add(|| Scratch::create_in(project, &parent))?);
    }
    let scratch = &kept[0];
    println!("{} files", scratch.root().files().len());
    report("make the scratch tree", create.median(), "cp -r", cp.median());

    for round in 0..EDITS {
        for root in [scratch.root().path(), scratch.origin()] {
            fs::write(root.join("edited.txt"), format!("edit {round}\n"))?;
        }
        status.add(|| git(&["status", "--porcelain"]))?;
        assert_ne!(snapshot.add(|| scratch.snapshot())?, scratch.original());
        restore.add(|| scratch.restore(&scratch.original()))?;
        assert!(scratch.patch()?.is_empty());
    }
    report("snapshot", snapshot.median(), "git status", status.median());
    report("rollback", restore.median(), "git status", status.median());
    Ok(())
}
