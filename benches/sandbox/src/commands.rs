//! What confinement adds to running `true`, counted from a bare run of it.

use std::{fs, path::Path, process};

use jig_sandbox::{Backend, Command, Confined, Sandbox, Scratch};

use crate::{Result, Times, beside, report, run};

const RUNS: usize = 201;

pub fn measure(project: &Path) -> Result<()> {
    measure_with(project, false)?;
    fs::create_dir_all(project.join("node_modules/package"))?;
    measure_with(project, true)
}

fn measure_with(project: &Path, has_overlay: bool) -> Result<()> {
    let scratch = Scratch::create_in(project, beside(project, "scratch"))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let sandboxes: Vec<_> = Backend::ALL.iter().copied().flat_map(Confined::with_backend).collect();

    // The usual recipe, which hides no credentials and filters no system calls.
    let mut bwrap = process::Command::new("bwrap");
    bwrap.args(
        "--unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp"
            .split(' '),
    );
    bwrap.arg("--bind").args([scratch.root().path(), scratch.origin()]);
    if has_overlay {
        let packages = project.join("node_modules");
        bwrap.arg("--overlay-src").arg(&packages).arg("--tmp-overlay").arg(&packages);
    }
    bwrap.arg("/bin/true");

    let (mut bare, mut peer) = (Times::default(), Times::default());
    let mut ours = vec![Times::default(); sandboxes.len()];
    for _ in 0..RUNS {
        bare.add(|| run(&mut process::Command::new("/bin/true")))?;
        peer.add(|| run(&mut bwrap))?;
        for (sandbox, times) in sandboxes.iter().zip(&mut ours) {
            let output = times
                .add(|| runtime.block_on(sandbox.run(&scratch, &Command::new("/bin/true"))))?;
            assert!(output.exit.success(), "{}", output.text);
        }
    }
    for (sandbox, times) in sandboxes.iter().zip(ours) {
        let name =
            format!("{} adds{}", sandbox.name(), if has_overlay { ", with packages" } else { "" });
        report(&name, times.median() - bare.median(), "bwrap", peer.median() - bare.median());
    }
    Ok(())
}
