use std::future::pending;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use futures::FutureExt;
use jig_tools::{Call, Effect, Error, ErrorKind, Output, Registry, Update, tool, tool_with};
use serde_json::{Value, json};
use tokio::sync::Notify;

const BRIEF: Duration = Duration::from_millis(20);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

fn calls(names: &str) -> Vec<(String, Value)> {
    names.split(' ').map(|name| (name.to_owned(), json!({}))).collect()
}

fn brief(result: &Result<Output, Error>) -> String {
    result.as_ref().map_or_else(|error| format!("{:?}", error.kind()), |it| it.text().to_owned())
}

async fn run(tools: &Registry, names: &str) -> Vec<String> {
    tools.call_all(calls(names), pending(), |_, _| {}).await.iter().map(brief).collect()
}

/// Counts its drops, which take a while.
struct Held(Arc<AtomicUsize>);

impl Drop for Held {
    fn drop(&mut self) {
        std::thread::sleep(BRIEF);
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

/// A tool that never ends, says when it has begun, and counts its futures that were dropped.
fn waiting() -> (Registry, Arc<Notify>, Arc<AtomicUsize>) {
    let (begun, dropped) = (Arc::new(Notify::new()), Arc::new(AtomicUsize::new(0)));
    let shared = (Arc::clone(&begun), Arc::clone(&dropped));
    let wait = tool("wait", "", move |_: Nothing| {
        let held = Held(Arc::clone(&shared.1));
        shared.0.notify_one();
        async move {
            let _held = held;
            pending::<Result<String, Error>>().await
        }
    });
    (Registry::new().with(wait), begun, dropped)
}

#[tokio::test]
async fn reads_overlap_and_a_write_runs_alone_between_them() {
    let (value, meeting) = (Arc::new(AtomicUsize::new(0)), Arc::new(Barrier::new(2)));
    let written = Arc::clone(&value);
    // Each read blocks until another is running, so in sequence they would time out.
    let read = tool("read", "", move |_: Nothing| {
        meeting.wait();
        std::future::ready(Ok(value.load(Ordering::SeqCst).to_string()))
    });
    let write = tool("write", "", move |_: Nothing| {
        let written = Arc::clone(&written);
        async move {
            let before = written.load(Ordering::SeqCst);
            tokio::time::sleep(BRIEF).await;
            written.store(before + 1, Ordering::SeqCst);
            Ok("wrote")
        }
    });
    let tools = Registry::new().with(read.with_effect(Effect::Read)).with(write);
    let tools = tools.timeout(Duration::from_secs(20));
    // Spawning shows that a turn is `Send`.
    let turn =
        tokio::spawn(async move { run(&tools, "read typo read write write read read").await });
    assert_eq!(turn.await.unwrap(), ["0", "Malformed", "0", "wrote", "wrote", "2", "2"]);
}

#[tokio::test]
async fn the_listener_hears_start_progress_and_end_and_nothing_runs_after_a_final_output() {
    let work = tool_with("work", "", |_: Nothing, call: Call| async move {
        call.progress("half");
        call.progress("all");
        Ok(Output::finish("done"))
    });
    let mut heard = Vec::new();
    let listener = |at, update: Update<'_>| {
        heard.push(match update {
            Update::Ended(result) => format!("{at} {}", brief(result)),
            Update::Progress(text) => format!("{at} {text}"),
            other => format!("{at} {other:?}"),
        });
    };
    Registry::new().with(work).call_all(calls("typo work work"), pending(), listener).await;
    assert_eq!(heard, ["0 Malformed", "1 Started", "1 half", "1 all", "1 done", "2 Cancelled"]);
}

#[tokio::test]
async fn a_tool_that_panics_waits_blocks_or_chatters_costs_one_call() {
    let (release, blocked) = mpsc::channel::<()>();
    let blocked = Mutex::new(blocked);
    let block = tool("block", "", move |_: Nothing| {
        let _ = blocked.lock().unwrap().recv();
        async { Ok("late") }
    });
    let chatter = tool_with("chatter", "", |_: Nothing, call: Call| async move {
        while !call.is_cancelled() {
            call.progress("more");
        }
        Ok("late")
    });
    let crash = tool("crash", "", |_: Nothing| async { Ok(Vec::<String>::new().remove(0)) });
    let fine = tool("fine", "", |_: Nothing| async { Ok("fine") }).with_timeout(Duration::MAX);
    let (tools, _, dropped) = waiting();
    let tools = tools.with(block).with(chatter).with(crash.with_timeout(Duration::MAX)).with(fine);
    let results = run(&tools.timeout(BRIEF), "wait block chatter crash fine").await;
    assert_eq!(results, ["TimedOut", "TimedOut", "TimedOut", "Failed", "fine"]);
    assert_eq!(dropped.load(Ordering::SeqCst), 1);
    drop(release);
}

#[tokio::test]
async fn stopping_a_turn_or_dropping_a_call_ends_the_tool_before_the_caller_goes_on() {
    let (tools, begun, dropped) = waiting();
    let results = tools.call_all(calls("wait wait"), begun.notified(), |_, _| {}).await;
    let errors: Vec<Error> = results.into_iter().map(Result::unwrap_err).collect();
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Cancelled));
    assert_eq!(errors[0].to_string(), "wait was cancelled before it ended");
    assert_eq!(errors[1].to_string(), "not run: the turn was stopped");
    assert_eq!(dropped.load(Ordering::SeqCst), 1);

    tokio::select! {
        _ = tools.call("wait", json!({})) => unreachable!(),
        () = begun.notified() => {}
    }
    assert_eq!(dropped.load(Ordering::SeqCst), 2);

    // An interrupt often does both at once.
    let stop = begun.notified().shared();
    tokio::select! {
        biased;
        _ = tools.call_all(calls("wait"), stop.clone(), |_, _| {}) => {}
        () = stop => {}
    }
    assert_eq!(dropped.load(Ordering::SeqCst), 3);
}

#[test]
fn a_registry_needs_no_tokio_runtime() {
    let tools = waiting().0.timeout(BRIEF);
    assert_eq!(futures::executor::block_on(run(&tools, "wait")), ["TimedOut"]);
}
