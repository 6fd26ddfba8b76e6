//! Tests of the public API. They need `sh`, `git`, `flock`, `python3` and `cargo`.
#![cfg(test)]
#![cfg(unix)]

mod allowlist;
#[cfg(target_os = "linux")]
mod commands;
#[cfg(target_os = "linux")]
mod confinement;
#[cfg(target_os = "linux")]
mod dependencies;
#[cfg(target_os = "linux")]
mod grants;
#[cfg(target_os = "linux")]
mod guarded;
mod merging;
mod patches;
mod scratch;
mod snapshots;
mod stored;

use std::{
    collections::BTreeMap,
    fs,
    os::unix::{ffi::OsStringExt, fs::MetadataExt},
    path::{Path, PathBuf},
    process,
};

use jig_sandbox::Scratch;
use tempfile::TempDir;

/// A user's project, inside a folder that stands for the rest of the disk.
struct Project {
    outside: TempDir,
    origin: PathBuf,
}

impl Project {
    /// Makes the project by running `script` in an empty folder.
    fn new(script: &str) -> Self {
        let outside = tempfile::tempdir().unwrap();
        let origin = outside.path().canonicalize().unwrap().join("project");
        fs::create_dir(&origin).unwrap();
        sh(&origin, script);
        Self { outside, origin }
    }

    fn parent(&self) -> PathBuf {
        self.outside.path().join("scratches")
    }

    fn scratch(&self) -> Scratch {
        Scratch::create_in(&self.origin, self.parent()).unwrap()
    }
}

#[cfg(target_os = "linux")]
mod backends {
    use jig_sandbox::{Backend, Command, Confined, Sandbox, Scratch, Unconfined};

    /// Each backend that works here. In CI all must.
    pub(crate) fn confined() -> Vec<Confined> {
        let all = [Backend::Namespaces, Backend::Bubblewrap, Backend::Landlock];
        let tried = all.into_iter().map(Confined::with_backend);
        tried
            .filter(|it| it.is_ok() || std::env::var_os("CI").is_some())
            .map(Result::unwrap)
            .collect()
    }

    pub(crate) fn with_mounts() -> Vec<Confined> {
        confined().into_iter().filter(|it| it.backend() != Backend::Landlock).collect()
    }

    pub(crate) fn sandboxes() -> Vec<Box<dyn Sandbox>> {
        let confined = confined().into_iter().map(|it| Box::new(it) as Box<dyn Sandbox>);
        confined.chain([Box::new(Unconfined) as _]).collect()
    }

    pub(crate) fn python(code: &str) -> Command {
        // The interpreter itself, since a version manager's shim takes longer than the test.
        static PROGRAM: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            crate::sh("/".as_ref(), "python3 -c 'import sys; print(sys.executable, end=\"\")'")
        });
        Command::new(&*PROGRAM)
            .with_args(["-c", &format!("import os; from socket import *; {code}")])
    }

    pub(crate) async fn succeeds(
        sandbox: &dyn Sandbox,
        scratch: &Scratch,
        command: &Command,
    ) -> String {
        let output = sandbox.run(scratch, command).await.unwrap();
        assert!(output.exit.success(), "{}: {command:?}: {}", sandbox.name(), output.text);
        output.text
    }

    pub(crate) async fn fails(
        sandbox: &dyn Sandbox,
        scratch: &Scratch,
        command: &Command,
    ) -> String {
        let output = sandbox.run(scratch, command).await.unwrap();
        assert!(!output.exit.success(), "{}: {command:?}: {}", sandbox.name(), output.text);
        output.text
    }
}

/// Runs a script that must succeed. In it, `put PATH [LINE]` writes a file and makes its folders.
fn sh(folder: &Path, script: &str) -> String {
    let put = r#"put() { mkdir -p "$(dirname "$1")"; echo "${2-}" > "$1"; }"#;
    let output = process::Command::new("sh")
        .args(["-ec", &format!("{put}\n{script}")])
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn edit(scratch: &Scratch, script: &str) -> String {
    sh(scratch.root().path(), script)
}

fn changed(scratch: &Scratch) -> Vec<String> {
    scratch.patch().unwrap().files().iter().map(|file| file.path().display().to_string()).collect()
}

/// Everything under `root`, by relative path.
fn listing(root: &Path) -> BTreeMap<PathBuf, fs::Metadata> {
    let (mut all, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let metadata = entry.metadata().unwrap();
            folders.extend(metadata.is_dir().then(|| entry.path()));
            all.insert(entry.path().strip_prefix(root).unwrap().to_owned(), metadata);
        }
    }
    all
}

/// What git would record of the files under `root`: type, executable bit and content.
fn content(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let files = listing(root)
        .into_iter()
        .filter(|(path, metadata)| !metadata.is_dir() && !path.starts_with(".git"));
    files
        .map(|(path, metadata)| {
            let bytes = match fs::read_link(root.join(&path)) {
                Ok(target) => target.into_os_string().into_vec(),
                Err(_) => fs::read(root.join(&path)).unwrap(),
            };
            (path, (metadata.mode() & 0o170_100, bytes))
        })
        .collect()
}

/// Differs after any write under `root`, `.git` included, even one that changed no bytes.
fn fingerprint(root: &Path) -> impl PartialEq + std::fmt::Debug + use<> {
    let times = listing(root)
        .into_iter()
        .map(|(path, metadata)| (path, metadata.ctime(), metadata.ctime_nsec()));
    (times.collect::<Vec<_>>(), content(root))
}
