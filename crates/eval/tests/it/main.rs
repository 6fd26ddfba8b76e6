//! Suites run on real projects, with real checks.
#![cfg(test)]
#![cfg(unix)]

mod compare;
mod formats;
mod generate;
mod oracle;
mod proxy;
mod runner;
mod stored;
mod suites;

use std::path::{Path, PathBuf};
use std::process::Command;

use jig_eval::{Isolation, Runner, Solver, Suite, TaskRun, WithCommand};
use jig_sandbox::Unconfined;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A project, and a folder apart from it for suites and reports.
struct Lab {
    project: TempDir,
    out: TempDir,
}

impl Lab {
    fn new(files: &[(&str, &str)]) -> Self {
        let [project, out] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let lab = Self { project, out };
        lab.write(files);
        lab
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = self.root().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
    }

    fn root(&self) -> &Path {
        self.project.path()
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]);
        let output = git.args(arguments).current_dir(self.root()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        self.write(files);
        for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", message]] {
            self.git(arguments);
        }
        self.git(&["rev-parse", "HEAD"])
    }

    fn runner(&self, suite: Suite, solver: impl Solver + 'static) -> Runner {
        let runner = Runner::new(suite, solver, Isolation::custom(Unconfined));
        runner.root(self.root()).scratch(self.out.path().join("scratch"))
    }

    fn report_path(&self) -> PathBuf {
        self.out.path().join("report.json")
    }

    /// The runs of a new report.
    async fn finish(&self, runner: Runner) -> Vec<TaskRun> {
        let folder = tempfile::tempdir_in(self.out.path()).unwrap();
        runner.run(folder.path().join("report.json")).await.unwrap().load_report().unwrap().tasks
    }

    /// What comes of one task, with a shell line for the agent.
    async fn judge(&self, mut task: Value, agent: &str) -> TaskRun {
        (task["name"], task["goal"]) = (json!("task"), json!("Fix it"));
        self.finish(self.runner(suite(json!([task])), WithCommand::new(agent))).await.remove(0)
    }
}

fn suite(tasks: Value) -> Suite {
    Suite::parse(&json!({"name": "suite", "tasks": tasks}).to_string()).unwrap()
}

/// Whether `program` is installed. CI must have it.
fn has(program: &str) -> bool {
    let is_there =
        Command::new(program).arg("--version").output().is_ok_and(|it| it.status.success());
    assert!(is_there || std::env::var_os("CI").is_none(), "{program} is missing");
    is_there
}
