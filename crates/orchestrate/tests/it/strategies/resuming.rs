//! Strategies are deterministic, so a run that is cut anywhere resumes to the same patch.

use std::collections::HashMap;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use jig_agent::Trace;
use jig_orchestrate::{Attempts, Deep, Escalate, Judge, Pinpoint, Planned, Recording, Team};

use super::*;
use crate::project::{UNITTEST, lacks_python};

/// Follows its script, but answers a request that it has seen as it did before.
struct Steady {
    script: Named,
    answers: Mutex<HashMap<String, Result<Reply, Error>>>,
    calls: Arc<AtomicUsize>,
}

#[async_trait]
impl Model for Steady {
    fn name(&self) -> &str {
        self.script.name()
    }

    async fn stream(&self, request: &Request, on: OnDelta<'_>) -> Result<Reply, Error> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let key = serde_json::to_string(request).unwrap();
        let known = self.answers.lock().unwrap().get(&key).cloned();
        let answer = match known {
            Some(answer) => answer,
            None => self.script.stream(request, on).await,
        };
        self.answers.lock().unwrap().insert(key, answer.clone());
        answer
    }
}

/// Resumes from `cuts` places in the trace of a whole run, and returns that run's outcome.
async fn check(strategy: impl Strategy, check: &str, calls: &AtomicUsize, cuts: usize) -> Outcome {
    let (project, folder) = (Project::new(FEES), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace.jsonl");
    let run = || project.run(GOAL, &[check]);
    let whole = run().trace(Trace::create(&path).unwrap()).execute(&strategy).await.unwrap();
    let (all_calls, text) = (calls.swap(0, Ordering::Relaxed), fs::read_to_string(&path).unwrap());
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    for kept in (2..lines.len()).rev().step_by(lines.len().div_ceil(cuts)) {
        let head = lines[..kept].concat();
        fs::write(&path, &head).unwrap();
        let (recording, trace) = Recording::reopen(&path).unwrap();
        let resumed = run().trace(trace).resume(recording).execute(&strategy).await.unwrap();
        assert_eq!((resumed.status, &resumed.patch), (whole.status, &whole.patch), "{kept} lines");
        assert_eq!(resumed.conclusion, whole.conclusion, "{kept} lines");
        let paid = head.matches("\"event\":\"replied\"").count();
        assert!(calls.swap(0, Ordering::Relaxed) + paid <= all_calls, "{kept} lines");
    }
    whole
}

#[tokio::test]
async fn a_stack_of_wrappers_resumes() {
    let calls = Arc::new(AtomicUsize::new(0));
    let steady = |name, script| Steady {
        script: Named(name, script),
        answers: Mutex::default(),
        calls: Arc::clone(&calls),
    };
    let small = script().end("1. Raise it").edit("2", "4").finish().finish();
    let merger = script().call("read_file", json!({"path": "test_fees.py"}));
    let large = script().end("").shell("mv fees.py old.py; sed s/2/3/ old.py > fees.py; rm old.py");
    let large = Team::new(steady("a/large", large.finish().finish().edit("3", "3.0").finish()))
        .planner(steady("a/down", script().outage()))
        .planner(steady("a/up", script().end("1. Raise it\nAlready handled: tax")))
        .merger(steady("a/merger", merger.end("1. Raise it\nAlready handled: test_fees.py")));
    let attempts = Attempts::new(Planned::new(steady("a/small", small)).max_rounds(1), 2);
    let ladder = Escalate::new(attempts).then(Deep::new(large.clone()));
    let judge = steady("b/judge", script().end("VETO: no float").end("NO OBJECTION"));
    let outcome = check(Judge::new(ladder, large, judge).unwrap(), GREP, &calls, 5).await;
    assert_returns(&outcome, Status::Verified, "3.0");
}

#[tokio::test]
async fn pinpoint_resumes() {
    if lacks_python() {
        return;
    }
    let outcome = check(Pinpoint::rules_only(), UNITTEST, &AtomicUsize::new(0), 2).await;
    assert_fix_alone(&outcome, Status::Verified);
}
