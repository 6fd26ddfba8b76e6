//! Projects written as text: a line `== path` starts each file.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use jig_sandbox::{Scratch, Unconfined};
use jig_verify::{Assessment, Check, CommandCheck, Error, Report, Scope, Verifier};
use tempfile::TempDir;

pub(crate) const PYTEST: &str = "python3 -m pytest";
pub(crate) const UNITTEST: &str = "python3 -m unittest";
pub(crate) const MANIFEST: &str =
    "== Cargo.toml\n[package]\nname = 'fees'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n";

/// `rate` should be 3.
pub(crate) const FEES: &str = "\
== fees.py
def rate():
    return 2

def name():
    return 'fees'
== test_fees.py
import unittest
import fees

class Fees(unittest.TestCase):
    def test_rate(self):
        self.assertEqual(fees.rate(), 3)

    def test_name(self):
        self.assertEqual(fees.name(), 'fees')
";

pub(crate) struct Project {
    pub(crate) scratch: Scratch,
    pub(crate) origin: TempDir,
    _home: TempDir,
}

impl Project {
    pub(crate) fn new(files: &str) -> Self {
        let (origin, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        write(origin.path(), files);
        Self {
            scratch: Scratch::create_in(origin.path(), home.path()).unwrap(),
            origin,
            _home: home,
        }
    }

    pub(crate) fn write(&self, files: &str) {
        write(self.scratch.root().path(), files);
    }

    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) {
        let path = self.scratch.root().path().join(path);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{old:?} is not in {text}");
        fs::write(path, text.replace(old, new)).unwrap();
    }

    pub(crate) fn remove(&self, path: &str) {
        fs::remove_file(self.scratch.root().path().join(path)).unwrap();
    }

    pub(crate) async fn try_run(&self, line: &str, scope: &Scope) -> Result<Report, Error> {
        CommandCheck::parse(line)?.run(&Unconfined, &self.scratch, scope).await
    }

    pub(crate) async fn run(&self, line: &str) -> Report {
        self.try_run(line, &Scope::default()).await.unwrap()
    }

    pub(crate) async fn run_only(&self, line: &str, ids: &[&str], fail_fast: bool) -> Report {
        let mut scope = Scope::default();
        scope.only = ids.iter().map(|id| (*id).to_owned()).collect();
        scope.fail_fast = fail_fast;
        self.try_run(line, &scope).await.unwrap()
    }

    pub(crate) async fn verifier(&self, lines: &[&str]) -> Verifier {
        let checks = lines.iter().map(|line| CommandCheck::parse(line).unwrap());
        Verifier::builder(Unconfined).checks(checks).start(&self.scratch).await.unwrap()
    }

    /// Assesses `change` and undoes it. Assessing must leave the patch as it was.
    pub(crate) async fn assess(&self, by: &Verifier, change: impl FnOnce(&Self)) -> Assessment {
        change(self);
        let patch = self.scratch.patch().unwrap();
        let assessment = by.assess(&self.scratch).await.unwrap();
        assert_eq!(self.scratch.patch().unwrap(), patch);
        self.scratch.restore(&self.scratch.original()).unwrap();
        assessment
    }
}

pub(crate) async fn assess(files: &str, check: &str, change: impl FnOnce(&Project)) -> Assessment {
    let project = Project::new(files);
    project.assess(&project.verifier(&[check]).await, change).await
}

pub(crate) fn proof() -> jig_verify::Trial {
    serde_json::from_str(r#"{"proves": {"tests": ["written"]}}"#).unwrap()
}

pub(crate) fn fix_rate(project: &Project) {
    project.replace("fees.py", "return 2", "return 3");
}

/// Each test as `Outcome id`, in the order reported.
pub(crate) fn results(report: &Report) -> Vec<String> {
    report.tests.iter().map(|test| format!("{:?} {}", test.outcome, test.id)).collect()
}

#[track_caller]
pub(crate) fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

pub(crate) fn lacks_python() -> bool {
    static IS_THERE: LazyLock<bool> = LazyLock::new(|| can_import("unittest"));
    lacks("python3", *IS_THERE)
}

pub(crate) fn lacks_pytest() -> bool {
    static IS_THERE: LazyLock<bool> = LazyLock::new(|| can_import("pytest"));
    lacks("pytest", *IS_THERE)
}

/// The checks for those of unittest and pytest that are installed.
pub(crate) fn python_runners() -> Vec<&'static str> {
    let runners = [(UNITTEST, lacks_python()), (PYTEST, lacks_pytest())];
    runners.into_iter().filter(|(_, is_lacking)| !is_lacking).map(|(check, _)| check).collect()
}

fn lacks(tool: &str, is_there: bool) -> bool {
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "CI must install {tool}");
        // The test harness would swallow `eprintln!`.
        writeln!(io::stderr(), "skipped: {tool} is not installed").unwrap();
    }
    !is_there
}

fn can_import(module: &str) -> bool {
    let output = Command::new("python3").args(["-c", &format!("import {module}")]).output();
    output.is_ok_and(|output| output.status.success())
}

pub(crate) fn lacks_program(name: &str) -> bool {
    lacks(name, Command::new(name).arg("--version").output().is_ok())
}

/// Each file's path and text.
pub(crate) fn files(all: &str) -> impl Iterator<Item = (String, String)> {
    all.strip_prefix("== ").into_iter().flat_map(|all| all.split("\n== ")).map(|file| {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        (path.to_owned(), format!("{}\n", text.trim_end()))
    })
}

fn write(root: &Path, all: &str) {
    for (path, text) in files(all) {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}
