//! Replaying, applying and following up a finished run.

use std::fs;

use jig_agent::{Budget, Limits};
use jig_orchestrate::{Error, Status};

use super::*;
use crate::project::assert_holds;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, why: &str) {
    let Err(Error::Recording(message)) = result else { panic!("{result:?}") };
    assert_holds(&message, why);
}

#[tokio::test]
async fn a_replay_needs_no_model_and_notices_a_trace_that_does_not_add_up() {
    let (bench, silent) = (Bench::new(), Scripted::new());
    let (first, recording) = bench.record("run", bench.run(), fixing()).await;
    let replay = async |it| bench.run().replay(it).execute(&Direct::new(silent.clone())).await;
    let again = replay(recording).await.unwrap();
    assert_eq!((again.status, again.patch, again.usage), (first.status, first.patch, first.usage));

    let text = fs::read_to_string(bench.file("run")).unwrap();
    let (steps, last) = text.trim_end().rsplit_once('\n').unwrap();
    let without_finish: Vec<_> = steps.lines().filter(|it| !it.contains("Raised it.")).collect();
    for (text, why) in [
        (format!("{steps}\n{}\n", last.replace("return 3", "return 5")), "another patch"),
        (format!("{}\n{last}\n", without_finish.join("\n")), "lacks the next step"),
        (format!("{steps}\n"), "has not finished"),
    ] {
        fs::write(bench.file("run"), text).unwrap();
        assert_refused(replay(Recording::load(bench.file("run")).unwrap()).await, why);
    }
    assert!(silent.requests().is_empty());
}

#[tokio::test]
async fn a_record_is_refused_for_another_project_goal_or_check() {
    let bench = Bench::new();
    let (_, recording) = bench.record("run", bench.run(), fixing()).await;
    let changed = Project::new(&FEES.replace("None yet", "Some"));
    for (run, why) in [
        (changed.run(GOAL, &[GREP]), "files have changed"),
        (bench.project.run("Lower it", &[GREP]), "another goal"),
        (bench.project.run(GOAL, &[]), "other checks"),
    ] {
        assert_refused(run.resume(recording.clone()).execute(&Direct::new(fixing())).await, why);
    }
}

#[tokio::test]
async fn a_finished_run_is_applied_later_unless_its_files_have_changed() {
    let bench = Bench::new();
    let (_, recording) = bench.record("run", bench.run(), fixing()).await;
    fs::write(recording.root().join("notes.txt"), "Unrelated.").unwrap();
    recording.patch().unwrap().apply(recording.root()).unwrap();
    assert_holds(&fs::read_to_string(recording.root().join("fees.py")).unwrap(), "return 3");
    let again = recording.patch().unwrap().apply(recording.root());
    assert!(matches!(again, Err(jig_sandbox::Error::Conflict { .. })));
    assert_refused(bench.run().follow_up(&recording, "More"), "start a new run");
}

#[tokio::test]
async fn feedback_builds_on_the_patch_and_cannot_lose_it() {
    let bench = Bench::new();
    let (_, first) = bench.record("first", bench.run(), fixing()).await;

    let model = Scripted::new().edit("3", "3.0").end("A float now.");
    let run = bench.run().follow_up(&first, "Make it a float").unwrap();
    let (outcome, second) = bench.record("second", run, model.clone()).await;
    assert_eq!(outcome.status, Status::Verified);
    assert_holds(&outcome.patch.to_string(), "-    return 2\n+    return 3.0\n");
    for part in ["Raised it.", "+    return 3", "Make it a float", GOAL] {
        assert_holds(&model.requests()[0].messages[1].text(), part);
    }
    let replayed = bench.run().replay(second.clone()).execute(&Direct::new(Scripted::new())).await;
    assert_eq!(replayed.unwrap().patch, outcome.patch);

    let model = (0..5).fold(Scripted::new().edit("3.0", "4"), |model, _| model.end("Four."));
    let run = bench.run().follow_up(&second, "Use 4").unwrap();
    let (broken, third) = bench.record("third", run, model).await;
    assert_eq!((broken.status, broken.patch), (Status::Verified, outcome.patch));
    assert_holds(&broken.conclusion.warnings.join("\n"), "undone");
    assert_eq!(third.feedback(), ["Make it a float", "Use 4"]);
}

#[tokio::test]
async fn a_key_stays_out_of_the_trace_and_its_stand_in_out_of_the_project() {
    const KEY: &str = "sk-0123456789";
    let bench = Bench::new();
    let model = Scripted::new().edit("2", &format!("3  # {KEY}")).end(KEY);
    let run = bench.run().trace(Trace::create(bench.file("run")).unwrap().secrets([KEY]));
    assert_holds(&run.execute(&Direct::new(model)).await.unwrap().patch.to_string(), KEY);
    assert!(!fs::read_to_string(bench.file("run")).unwrap().contains(KEY));
    assert_refused(Recording::load(bench.file("run")).unwrap().patch(), "adds a key");
    let resumed = resuming(bench.run(), &bench.file("run"));
    assert_refused(resumed.execute(&Direct::new(Scripted::new())).await, "cannot be followed");
}

#[tokio::test]
async fn a_step_adds_as_much_to_the_trace_late_as_early_however_large_the_file() {
    const STEPS: usize = 20;
    let filler = "Some words of no importance.\n".repeat(700);
    let project = Project::new(&format!("== log.txt\n{filler}count 0;\n{filler}"));
    let model = (0..STEPS).fold(Scripted::new(), |model, n| {
        let (old, new) = (format!("count {n};"), format!("count {};", n + 1));
        model.call("edit_file", json!({"path": "log.txt", "old_string": old, "new_string": new}))
    });
    let bench = Bench { project, ..Bench::new() };
    let run = bench.project.run("Count", &[]).budget(Budget::new(Limits::none()));
    assert_eq!(bench.record("run", run, model.end("Done.")).await.0.status, Status::Unverified);
    let text = fs::read_to_string(bench.file("run")).unwrap();
    let steps: Vec<usize> = text.split(r#""event":"asked""#).map(str::len).collect();
    assert!(steps[1..=STEPS].iter().all(|bytes| *bytes < 3_000), "{steps:?}");
}
