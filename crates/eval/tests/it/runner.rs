use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use async_trait::async_trait;
use jig_agent::{Agent, Budget, Limits, Stop};
use jig_eval::Verdict::{Blocked, Failed, Solved};
use jig_eval::{
    Assignment, Attempt, Error, Identity, Metrics, Nothing, Report, Solver, Suite, WithStrategy,
};
use jig_llm::{ErrorKind, Message, Part, Reply, Role, Scripted, ToolCall, Usage};
use jig_orchestrate::Direct;
use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::Lab;

fn goals(goals: &[&str]) -> Suite {
    let task =
        |(at, goal)| json!({"name": format!("t{at}"), "goal": goal, "checks": ["grep 3 rate.txt"]});
    crate::suite(goals.iter().enumerate().map(task).collect())
}

fn rates() -> Lab {
    Lab::new(&[("rate.txt", "2\n")])
}

/// Does as each goal says, and counts its runs.
#[derive(Clone)]
struct Obedient {
    runs: Arc<AtomicUsize>,
    meeting: Arc<Barrier>,
}

fn obedient() -> Obedient {
    Obedient { runs: Arc::default(), meeting: Arc::new(Barrier::new(2)) }
}

#[async_trait]
impl Solver for Obedient {
    fn identity(&self) -> Identity {
        Identity::new("obedient")
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, jig_eval::Blocked> {
        let (earlier, path) =
            (self.runs.fetch_add(1, SeqCst), assignment.scratch().root().path().join("rate.txt"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "2\n");
        std::fs::write(path, "3\n").unwrap();
        match assignment.goal() {
            "crash" => panic!("oh no"),
            "meet" => _ = self.meeting.wait().await,
            "fail at first" if earlier < 2 => return Err(jig_eval::Blocked::because("no route")),
            "hang at first" if earlier < 2 => std::future::pending().await,
            _ => {}
        }
        Ok(Attempt::default())
    }
}

/// A model that makes each call for 110 tokens and a quarter of a dollar.
fn model(calls: &[(&str, Value)]) -> Scripted {
    let mut usage = Usage::new(100, 40, 10);
    usage.cost = Some(0.25);
    calls.iter().fold(Scripted::new(), |model, (tool, arguments)| {
        let call = Part::ToolCall(ToolCall::new("c", *tool, arguments.clone()));
        model.reply(Reply::new(Message::new(Role::Assistant, [call]), usage))
    })
}

fn edit(old: &str) -> (&'static str, Value) {
    ("edit_file", json!({"path": "rate.txt", "old_string": old, "new_string": "3"}))
}

fn finish() -> (&'static str, Value) {
    ("finish", json!({"summary": "Done."}))
}

#[tokio::test]
async fn tasks_run_side_by_side_and_a_crash_fails_one() {
    let lab = rates();
    // The first can end only once the last has begun.
    let runs =
        lab.finish(lab.runner(goals(&["meet", "crash", "fix", "meet"]), obedient()).jobs(2)).await;

    let seen: Vec<_> = runs.iter().map(|run| (&*run.name, run.verdict)).collect();
    assert_eq!(seen, [("t0", Solved), ("t1", Failed), ("t2", Solved), ("t3", Solved)]);
    assert_eq!(runs[1].reason, "the agent crashed: oh no");
    assert_eq!(std::fs::read_dir(lab.out.path().join("scratch")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_interrupted_suite_resumes_and_no_result_is_made_twice() {
    let (lab, solver, suite) = (rates(), obedient(), goals(&["fix", "hang at first", "fix"]));
    let (path, runner) = (lab.report_path(), lab.runner(suite.clone(), solver.clone()));
    let (stop, runs) = (Budget::new(Limits::none()), Arc::clone(&solver.runs));
    let runner = runner.budget(stop.clone()).progress(move |_| {
        if runs.load(SeqCst) == 2 {
            stop.interrupt();
        }
    });

    let ending = runner.run(&path).await.unwrap();
    assert_eq!((ending.stop, ending.summary.total), (Some(Stop::Interrupted), 1));
    let first = Report::load(&path).unwrap();
    assert!(!first.complete);

    let ending = lab.runner(suite.clone(), solver.clone()).run(&path).await.unwrap();
    assert_eq!((ending.stop, ending.resumed, ending.summary.solved), (None, 1, 3));
    assert_eq!(solver.runs.load(SeqCst), 4);
    assert_eq!(Report::load(&path).unwrap().tasks[0].patch, first.tasks[0].patch);

    let before = std::fs::read(&path).unwrap();
    let error = lab.runner(suite, Nothing).run(&path).await.unwrap_err();
    assert!(error.to_string().contains("agent is obedient, not nothing"), "{error}");
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[tokio::test]
async fn a_file_that_is_no_report_is_left_alone() {
    let lab = rates();
    let error = lab.runner(goals(&["fix"]), Nothing).run(lab.root().join("rate.txt")).await;
    assert!(matches!(error, Err(Error::Mismatch(_))));
    assert_eq!(std::fs::read_dir(lab.root()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_blocked_run_is_not_scored_and_is_tried_again() {
    let (lab, solver, suite) = (rates(), obedient(), goals(&["fix", "fail at first"]));
    let summary =
        lab.runner(suite.clone(), solver.clone()).run(lab.report_path()).await.unwrap().summary;
    assert_eq!((summary.blocked, summary.score(0.0)), (1, Some(1.0)));

    let summary = lab.runner(suite, solver.clone()).run(lab.report_path()).await.unwrap().summary;
    assert_eq!((summary.total, summary.solved, solver.runs.load(SeqCst)), (2, 2, 3));
}

#[tokio::test]
async fn only_an_endpoints_own_failure_is_excused() {
    for (kind, verdict) in
        [(ErrorKind::Auth, Blocked), (ErrorKind::Transient, Blocked), (ErrorKind::Refused, Failed)]
    {
        let (lab, model) = (rates(), Scripted::new().fail(jig_llm::Error::new(kind, "no")));
        let runs = lab
            .finish(lab.runner(goals(&["Make it 3"]), WithStrategy::new(Direct::new(model))))
            .await;
        assert_eq!(runs[0].verdict, verdict, "{kind:?}");
    }
}

#[tokio::test]
async fn metrics_are_those_of_the_trace() {
    let (lab, model) = (rates(), model(&[edit("no such text"), edit("2"), finish()]));
    let runner =
        lab.runner(goals(&["Change rate.txt to 3"]), WithStrategy::new(Direct::new(model)));
    let run = lab.finish(runner.traces(lab.out.path().join("traces"))).await.remove(0);

    let Metrics { usage, model_calls, tool_calls, rounds, edits, .. } = run.metrics;
    assert_eq!((usage.input, usage.cached, usage.output, usage.cost), (300, 120, 30, Some(0.75)));
    assert_eq!((run.verdict, model_calls, tool_calls, rounds, edits), (Solved, 3, 3, 1, 1));
    assert_eq!(run.metrics.refused_edits.values().collect::<Vec<_>>(), [&1]);
    assert!(run.metrics.context.included > 0);
    let mut folded = Metrics::of_trace(run.trace.as_ref().unwrap()).unwrap();
    folded.seconds = run.metrics.seconds;
    assert_eq!(folded, run.metrics);
    assert_eq!(jig_eval::Summary::of([&run]).score(0.5), Some(0.625));

    let trajectory = jig_eval::atif(run.trace.unwrap()).unwrap();
    let steps = trajectory["steps"].as_array().unwrap();
    let calls: Vec<_> = steps.iter().filter(|step| step["source"] == "agent").collect();
    assert!(steps.iter().zip(1..).all(|(step, id)| step["step_id"] == id));
    assert_eq!(calls[1]["tool_calls"][0]["arguments"]["old_string"], "2");
    assert_eq!(
        calls[1]["observation"]["results"][0]["source_call_id"],
        calls[1]["tool_calls"][0]["tool_call_id"]
    );
    assert_eq!(trajectory["final_metrics"]["total_cost_usd"], 0.75);
}

#[tokio::test]
async fn the_cap_stops_the_suite_and_counts_earlier_sittings() {
    let (lab, calls) = (rates(), [edit("2"), finish(), edit("2"), finish(), edit("2"), finish()]);
    let sitting = async |dollars| {
        let runner =
            lab.runner(goals(&["Make it 3"; 3]), WithStrategy::new(Direct::new(model(&calls))));
        let ending =
            runner.budget(Limits::none().cost(dollars)).run(lab.report_path()).await.unwrap();
        (
            ending.stop,
            ending.summary.solved,
            Report::load(lab.report_path()).unwrap().discarded.cost,
        )
    };
    assert_eq!(sitting(0.7).await, (Some(Stop::Cost), 1, Some(0.25)));
    assert_eq!(sitting(0.7).await, (Some(Stop::Cost), 1, Some(0.25)));
    assert_eq!(sitting(1.7).await, (None, 3, Some(0.25)));
}

#[tokio::test]
async fn shards_merge_into_the_whole() {
    let (lab, mut parts) = (rates(), Vec::new());
    for shard in ["2/2", "1/2"] {
        let path = lab.out.path().join(shard);
        lab.runner(goals(&["a", "b", "c"]), Nothing)
            .shard(shard.parse().unwrap())
            .run(&path)
            .await
            .unwrap();
        parts.push(Report::load(path).unwrap());
    }

    let whole = Report::merge(parts.clone()).unwrap();
    assert_eq!(whole.tasks.iter().map(|run| &*run.name).collect::<Vec<_>>(), ["t0", "t1", "t2"]);
    assert!(whole.complete && !Report::merge([parts[1].clone()]).unwrap().complete);
    let twice = Report::merge([parts[0].clone(), parts[0].clone()]).unwrap_err();
    assert_eq!(twice.to_string(), "two reports have a result for `t1`, repetition 1");
    parts[1].labels.models.push("other".into());
    assert!(Report::merge(parts).unwrap_err().to_string().contains("models is other"));
}

#[tokio::test]
async fn each_run_is_equipped_and_the_report_labelled() {
    let (lab, model) = (rates(), Arc::new(model(&[edit("2"), finish()])));
    let solver = WithStrategy::new(Direct::new(Arc::clone(&model)))
        .limits(Limits::default().tokens(9_000))
        .equip(|run| run.standing("Mind the gap."))
        .label("standing", "gap");
    let runner = lab.runner(goals(&["Make it 3"]), solver).checks(["true"]);
    let settings = runner.labels().settings;

    assert_eq!(lab.finish(runner).await[0].verdict, Solved);
    assert!(json!(model.requests()[0]).to_string().contains("Mind the gap."));
    assert_eq!(
        ["standing", "limits", "checks.commands"].map(|key| &*settings[key]),
        ["gap", "40 steps, 9000 tokens", r#"["true"]"#]
    );
}

#[tokio::test]
async fn results_are_taken_up_only_if_nothing_that_bears_on_them_has_changed() {
    let lab = rates();
    let commit = lab.commit("Start", &[]);
    let hidden = lab.out.path().join("hidden");
    std::fs::create_dir(&hidden).unwrap();
    let sitting = async |report: &str, mut task: Value| {
        (task["name"], task["goal"]) = (json!("a"), json!("g"));
        task["checks"] = json!(["grep 3 rate.txt"]);
        let runner = lab.runner(crate::suite(json!([task])), Nothing);
        let ending = runner.run(lab.out.path().join(report)).await;
        ending.map(|it| it.resumed).map_err(|it| it.to_string())
    };
    let (pinned, tested) = (json!({"commit": commit}), json!({"hidden_dir": hidden}));
    lab.write(&[("rate.txt", "4\n")]);
    for (report, task) in [("loose", &json!({})), ("pinned", &pinned), ("tested", &tested)] {
        assert_eq!(sitting(report, task.clone()).await, Ok(0));
        assert_eq!(sitting(report, task.clone()).await, Ok(1));
    }

    std::fs::write(hidden.join("test.sh"), "true").unwrap();
    assert!(sitting("tested", tested).await.unwrap_err().contains("suite_hash is"));
    lab.write(&[("rate.txt", "5\n")]);
    assert!(sitting("loose", json!({})).await.unwrap_err().contains("commit is"));
    lab.commit("Later", &[]);
    assert_eq!(sitting("pinned", pinned).await, Ok(1));
}

#[tokio::test]
async fn a_strange_journal_is_left_alone() {
    let lab = rates();
    let journal = lab.out.path().join("report.json.partial");
    for (text, message) in [
        ("my notes", "never overwritten"),
        ("my notes\n", "never overwritten"),
        ("{\"jig-eval-journal\":{\"version\":2,\"labels\":[1]}}\n", "version 1, not 2"),
    ] {
        std::fs::write(&journal, text).unwrap();
        let error = lab.runner(goals(&["a"]), Nothing).run(lab.report_path()).await.unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(std::fs::read_to_string(&journal).unwrap(), text);
    }
}

/// Makes one call for a quarter of a dollar, through an agent or by its own means.
struct Caller {
    has_agent: bool,
}

#[async_trait]
impl Solver for Caller {
    fn identity(&self) -> Identity {
        Identity::new("caller")
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, jig_eval::Blocked> {
        let mut usage = Usage::new(100, 0, 10);
        usage.cost = Some(0.25);
        let text = if self.has_agent {
            let model = Scripted::new().reply(Reply::new(Message::assistant("No."), usage));
            let mut agent = Agent::new(model, Default::default()).events(assignment.events());
            agent.run(assignment.goal()).await.map_err(jig_eval::Blocked::because)?.text
        } else {
            let call = async { ("No.".to_owned(), usage) };
            assignment.metered(call).await.map_err(jig_eval::Blocked::because)?
        };
        Ok(Attempt::new(text))
    }
}

#[tokio::test]
async fn any_solver_is_metered_and_held_to_the_budget() {
    for has_agent in [true, false] {
        let (lab, budget) = (rates(), Budget::new(Limits::none().cost(0.4)));
        let runner = lab.runner(goals(&["a"; 3]), Arc::new(Caller { has_agent }));
        // Spawned, to show that the future is `Send`.
        let ending = tokio::spawn(runner.budget(budget.clone()).run(lab.report_path()));
        let ending = ending.await.unwrap().unwrap();

        let Metrics { model_calls, usage, .. } = ending.summary.metrics;
        assert_eq!((ending.stop, model_calls, usage.cost), (Some(Stop::Cost), 2, Some(0.5)));
        assert_eq!((budget.usage().cost, budget.check()), (Some(0.5), Err(Stop::Cost)));
    }
}
