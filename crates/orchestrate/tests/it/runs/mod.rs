//! What holds of a run whatever its strategy.

mod invariants;
mod recordings;
mod resuming;

use std::path::{Path, PathBuf};

use jig_agent::Trace;
use jig_llm::Scripted;
use jig_orchestrate::{Direct, Outcome, Recording, Run};
use serde_json::json;
use tempfile::TempDir;

use crate::project::Project;

const GOAL: &str = "Raise the rate to 3";
const GREP: &str = "grep 3 fees.py";
const FEES: &str = "== fees.py\ndef rate():\n    return 2\n== notes.txt\nNone yet.";

trait Moves {
    fn edit(self, old: &str, new: &str) -> Self;
    fn shell(self, command: &str) -> Self;
    fn end(self, summary: &str) -> Self;
}

impl Moves for Scripted {
    fn edit(self, old: &str, new: &str) -> Self {
        self.call("edit_file", json!({"path": "fees.py", "old_string": old, "new_string": new}))
    }

    fn shell(self, command: &str) -> Self {
        self.call("run_command", json!({"command": command}))
    }

    fn end(self, summary: &str) -> Self {
        self.call("finish", json!({"summary": summary}))
    }
}

fn fixing() -> Scripted {
    Scripted::new().edit("2", "3").end("Raised it.")
}

/// A project, and a folder for its traces.
struct Bench {
    project: Project,
    folder: TempDir,
}

impl Bench {
    fn new() -> Self {
        Self { project: Project::new(FEES), folder: tempfile::tempdir().unwrap() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn run(&self) -> Run {
        self.project.run(GOAL, &[GREP])
    }

    /// Executes `run` with `model`, and reads back the trace that it leaves under `name`.
    async fn record(&self, name: &str, run: Run, model: Scripted) -> (Outcome, Recording) {
        let run = run.trace(Trace::create(self.file(name)).unwrap());
        (run.execute(&Direct::new(model)).await.unwrap(), Recording::load(self.file(name)).unwrap())
    }
}

fn resuming(run: Run, trace: &Path) -> Run {
    let (recording, trace) = Recording::reopen(trace).unwrap();
    run.trace(trace).resume(recording)
}
