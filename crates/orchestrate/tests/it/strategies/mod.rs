mod cheats;
mod deep;
mod direct;
mod planned;
mod prompts;
mod reflexes;
mod resuming;
mod self_verify;
mod wrappers;

use async_trait::async_trait;
use jig_llm::{Error, ErrorKind, Model, OnDelta, Reply, Request, Scripted};
use jig_orchestrate::{Outcome, Status, Strategy};
use serde_json::json;

use crate::project::{Project, assert_holds};

const GOAL: &str = "Raise the rate to 3";
const GREP: &str = "grep 3 fees.py";
const FEES: &str = "\
== fees.py
def rate():
    return 2
== test_fees.py
import unittest
import fees

class Fees(unittest.TestCase):
    def test_rate(self):
        self.assertEqual(fees.rate(), 3)
";

trait Moves: Sized {
    fn edit_in(self, path: &str, old: &str, new: &str) -> Self;
    fn shell(self, command: &str) -> Self;
    fn end(self, summary: &str) -> Self;
    fn outage(self) -> Self;

    fn edit(self, old: &str, new: &str) -> Self {
        self.edit_in("fees.py", old, new)
    }

    fn finish(self) -> Self {
        self.end("All tests pass.")
    }
}

impl Moves for Scripted {
    fn edit_in(self, path: &str, old: &str, new: &str) -> Self {
        self.call("edit_file", json!({"path": path, "old_string": old, "new_string": new}))
    }

    fn shell(self, command: &str) -> Self {
        self.call("run_command", json!({"command": command}))
    }

    fn end(self, summary: &str) -> Self {
        self.call("finish", json!({"summary": summary}))
    }

    fn outage(self) -> Self {
        self.fail(Error::new(ErrorKind::Quota, "no credit"))
    }
}

fn script() -> Scripted {
    Scripted::new()
}

fn fixing() -> Scripted {
    script().edit("2", "3")
}

/// A script under another name.
struct Named(&'static str, Scripted);

#[async_trait]
impl Model for Named {
    fn name(&self) -> &str {
        self.0
    }

    async fn stream(&self, request: &Request, on: OnDelta<'_>) -> Result<Reply, Error> {
        self.1.stream(request, on).await
    }
}

async fn run_in(files: &str, goal: &str, checks: &[&str], strategy: impl Strategy) -> Outcome {
    let project = Project::new(files);
    let outcome = project.run(goal, checks).execute(&strategy).await.unwrap();
    project.assert_untouched();
    outcome
}

async fn run(strategy: impl Strategy) -> Outcome {
    run_in(FEES, GOAL, &[GREP], strategy).await
}

/// The last message of request `index`, with any tool results in it.
fn told(model: &Scripted, index: usize) -> String {
    let message = model.requests()[index].messages.last().unwrap().clone();
    message.tool_results().fold(message.text(), |all, result| all + &result.text)
}

/// The last message of each request.
fn all_told(model: &Scripted) -> String {
    (0..model.requests().len()).map(|index| told(model, index) + "\n").collect()
}

#[track_caller]
fn assert_returns(outcome: &Outcome, status: Status, value: &str) {
    assert_eq!(outcome.status, status, "{} {:?}", outcome.reason, outcome.conclusion);
    assert_eq!(outcome.patch.files().len(), 1, "{}", outcome.patch);
    assert_holds(&outcome.patch.to_string(), &format!("-    return 2\n+    return {value}\n"));
}

#[track_caller]
fn assert_fix_alone(outcome: &Outcome, status: Status) {
    assert_returns(outcome, status, "3");
}

#[track_caller]
fn assert_warns(outcome: &Outcome, part: &str) {
    assert_holds(&outcome.conclusion.warnings.join("\n"), part);
}
