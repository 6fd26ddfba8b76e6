//! Projects written as text: a line `== path` starts each file.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use jig_orchestrate::Run;
use jig_sandbox::{Scratch, Unconfined};
use jig_verify::CommandCheck;
use tempfile::TempDir;

pub(crate) const UNITTEST: &str = "python3 -m unittest";

pub(crate) struct Project {
    files: String,
    origin: TempDir,
    home: TempDir,
}

impl Project {
    pub(crate) fn new(files: &str) -> Self {
        let (origin, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for (path, text) in parse(files) {
            let path = origin.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { files: files.to_owned(), origin, home }
    }

    pub(crate) fn path(&self) -> &Path {
        self.origin.path()
    }

    pub(crate) fn scratch(&self) -> Scratch {
        Scratch::create_in(self.origin.path(), self.home.path()).unwrap()
    }

    /// An unconfined run in a new scratch tree.
    pub(crate) fn run(&self, goal: &str, checks: &[&str]) -> Run {
        let run = Run::new(goal, self.scratch(), Unconfined);
        checks.iter().fold(run, |run, line| run.check(CommandCheck::parse(line).unwrap()))
    }

    /// Asserts that the project is as it was written, and that no scratch tree is left.
    #[track_caller]
    pub(crate) fn assert_untouched(&self) {
        let mut expected = parse(&self.files);
        expected.sort();
        assert_eq!(read(self.origin.path(), ""), expected);
        assert_eq!(read(self.home.path(), ""), []);
    }
}

#[track_caller]
pub(crate) fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Whether a test that needs Python must be skipped. In CI it fails instead.
pub(crate) fn lacks_python() -> bool {
    let is_there = Command::new("python3").arg("-V").output().is_ok_and(|it| it.status.success());
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "CI must install python3");
        // The test harness would swallow `eprintln!`.
        writeln!(io::stderr(), "skipped: python3 is not installed").unwrap();
    }
    !is_there
}

fn parse(files: &str) -> Vec<(String, String)> {
    let file = |file: &str| {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        (path.to_owned(), format!("{}\n", text.trim_end()))
    };
    format!("\n{files}").split("\n== ").skip(1).map(file).collect()
}

fn read(folder: &Path, prefix: &str) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            files.extend(read(&entry.path(), &format!("{name}/")));
        } else {
            files.push((name, fs::read_to_string(entry.path()).unwrap()));
        }
    }
    files.sort();
    files
}
