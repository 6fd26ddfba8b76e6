use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use jig_agent::{Budget, Limits, Stop};
use jig_llm::{Capabilities, ErrorKind, Model, OnDelta, Reply, Request, Scripted};
use jig_orchestrate::{Conclusion, Direct, Error, Event, Job, Outcome, Run, Status, Strategy};
use jig_sandbox::Unconfined;
use jig_verify::{CommandCheck, Verdict};
use serde_json::json;

use super::{FEES, GOAL, GREP, Moves, assert_fix_alone, fixing, run_in, told};
use crate::project::{Project, UNITTEST, assert_holds, lacks_python};

async fn direct(goal: &str, checks: &[&str], model: &Scripted) -> Outcome {
    let project = Project::new(FEES);
    let outcome = project.run(goal, checks).execute(&Direct::new(model.clone())).await.unwrap();
    project.assert_untouched();
    assert_eq!(model.remaining(), 0);
    outcome
}

#[tokio::test]
async fn a_fix_is_verified() {
    if lacks_python() {
        return;
    }
    let model = fixing().finish();
    let outcome = direct(GOAL, &[UNITTEST], &model).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_eq!(outcome.assessment.unwrap().evidence.fixed, ["test_fees.Fees.test_rate"]);
    assert_holds(&told(&model, 0), "AssertionError: 2 != 3");
}

#[tokio::test]
async fn a_claim_of_success_goes_back_with_the_assertion_and_fails() {
    if lacks_python() {
        return;
    }
    let model = Scripted::new().edit("2", "4").finish().finish().finish();
    let outcome = direct(GOAL, &[UNITTEST], &model).await;
    assert_holds(&told(&model, 2), "AssertionError: 4 != 3");
    assert_eq!(outcome.status, Status::Failed);
    assert!(outcome.error.is_none());
}

#[tokio::test]
async fn a_model_is_not_pressed_to_fix_what_failed_before() {
    if lacks_python() {
        return;
    }
    let files = format!("{FEES}\n    def test_old(self):\n        assert fees.rate() > 8");
    let model = fixing().end("Raised it.").end("test_old is another matter.");
    let outcome = run_in(&files, GOAL, &[UNITTEST], Direct::new(model.clone())).await;
    assert_fix_alone(&outcome, Status::Unverified);
    assert_holds(&told(&model, 2), "no part of the task, change nothing");
    assert_eq!(outcome.conclusion.summary, "Raised it.\ntest_old is another matter.");

    let model = fixing().finish().finish().finish();
    run_in(&files, "Make the tests pass", &[UNITTEST], Direct::new(model.clone())).await;
    assert!(!told(&model, 2).contains("no part of the task"));
    assert_holds(&told(&model, 3), "You have changed nothing");
}

#[tokio::test]
async fn a_refused_edit_is_recalled_once_if_no_check_proves_the_patch() {
    let slipping = || fixing().edit("def tariff():", "def fee():").finish();
    let model = slipping().finish();
    assert_fix_alone(&direct(GOAL, &["true"], &model).await, Status::Unverified);
    assert_holds(
        &told(&model, 3),
        "not sent it again:\nnothing changed: in fees.py, the old text is",
    );

    assert_fix_alone(&direct(GOAL, &[GREP], &slipping()).await, Status::Verified);
    let mended = Scripted::new().edit("return 9", "return 3").edit("2", "3").finish();
    assert_fix_alone(&direct(GOAL, &["true"], &mended).await, Status::Unverified);
}

#[tokio::test]
async fn requests_only_grow_and_equal_runs_send_equal_bytes() {
    if lacks_python() {
        return;
    }
    let mut sent = Vec::new();
    for _ in 0..2 {
        let model = Scripted::new().call("run_command", json!({"command": "pwd; echo $TMPDIR"}));
        let model = model.edit("2", "[object(), __file__]").finish();
        let model = model.edit("[object(), __file__]", "3").finish();
        assert_fix_alone(&direct(GOAL, &[UNITTEST], &model).await, Status::Verified);
        for pair in model.requests().windows(2) {
            assert!(pair[1].messages.starts_with(&pair[0].messages));
            assert_eq!(pair[0].tools, pair[1].tools);
        }
        sent.push(serde_json::to_string(&model.requests()).unwrap());
    }
    assert_eq!(sent[0], sent[1]);
}

#[tokio::test]
async fn a_question_is_answered() {
    let outcome =
        direct("What calls fees.update?", &[GREP], &Scripted::new().say("Nothing.")).await;
    assert_eq!((outcome.status, &*outcome.conclusion.summary), (Status::Answered, "Nothing."));
    assert!(outcome.patch.is_empty());
}

#[tokio::test]
async fn a_file_made_on_the_way_to_an_answer_does_not_fail_it() {
    let model = Scripted::new().shell("cat fees.py > seen.txt").end("It returns 2.");
    let outcome = direct("What does rate return?", &[GREP], &model).await;
    assert_eq!((outcome.status, outcome.patch.is_empty()), (Status::Answered, true));
    assert_holds(&outcome.conclusion.warnings.concat(), "not kept: seen.txt");

    let model = Scripted::new().call("create_file", json!({"path": "NOTES", "content": "2"}));
    let model = model.finish().finish().finish();
    assert!(!direct("Are there notes? If not, add some", &[GREP], &model).await.patch.is_empty());
}

#[test]
fn a_question_needs_no_mark() {
    for (goal, is_one) in [
        ("Is the rate tested", true),
        ("Does rate handle zero", true),
        ("Show me where the rate is set", true),
        ("Find out who calls rate", true),
        ("In fees.py, what does rate return", true),
        ("What does rate do? Make it brief.", true),
        ("Find out why it crashes and fix it", false),
        ("How about raising the rate", false),
        ("Does not start on Windows", false),
        ("is_open returns the wrong value", false),
        ("In fees.py, raise the rate", false),
        ("Why does it crash? Please correct that.", false),
        ("Show the rate in the footer", false),
    ] {
        assert_eq!(jig_orchestrate::is_question(goal), is_one, "{goal}");
    }
}

#[tokio::test]
async fn no_change_fails_even_if_the_checks_pass() {
    let outcome = direct(GOAL, &["true"], &Scripted::new().say("Done.").say("Done.")).await;
    assert_eq!((outcome.status, &*outcome.reason), (Status::Failed, "nothing was changed"));
}

#[tokio::test]
async fn with_no_checks_a_patch_is_unverified() {
    assert_fix_alone(&direct(GOAL, &[], &fixing().finish()).await, Status::Unverified);
}

#[tokio::test]
async fn a_check_that_does_not_exist_is_an_error_before_any_request() {
    let (project, model) = (Project::new(FEES), Scripted::new());
    let result = project.run(GOAL, &["no-such-program"]).execute(&Direct::new(model.clone())).await;
    assert!(matches!(result, Err(Error::Verify(jig_verify::Error::Unusable { .. }))));
    assert!(model.requests().is_empty());
    project.assert_untouched();
}

#[tokio::test]
async fn the_step_limit_stops_the_run_and_its_patch_is_still_judged() {
    let project = Project::new(FEES);
    let run = project.run(GOAL, &[GREP]).budget(Budget::new(Limits::default().steps(1)));
    let outcome = run.execute(&Direct::new(fixing().finish())).await.unwrap();
    assert_fix_alone(&outcome, Status::Stopped);
    assert_eq!(outcome.assessment.unwrap().verdict, Verdict::Verified);
}

#[tokio::test]
async fn a_provider_error_keeps_the_work() {
    for (kind, status) in
        [(ErrorKind::Quota, Status::Failed), (ErrorKind::ContextOverflow, Status::Stopped)]
    {
        let outcome = direct(GOAL, &[GREP], &fixing().fail(jig_llm::Error::new(kind, "no"))).await;
        assert_fix_alone(&outcome, status);
        assert!(matches!(outcome.error, Some(Error::Model(error)) if error.kind() == kind));
    }
}

/// Shell words that wait for [`interrupted`] to step in.
const HANG: &str = "touch $TMPDIR/hanging; sleep 600";

async fn interrupted(check: &str, model: Scripted) -> Outcome {
    let (project, budget) = (Project::new(FEES), Budget::new(Limits::default()));
    let scratch = project.scratch();
    let sign = scratch.temp_dir().join("hanging");
    let run = Run::new(GOAL, scratch, Unconfined);
    let run = run.check(CommandCheck::parse(check).unwrap()).budget(budget.clone());
    tokio::spawn(async move {
        while !sign.exists() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        budget.interrupt();
    });
    let outcome = run.execute(&Direct::new(model)).await.unwrap();
    assert!(matches!(outcome.error, Some(Error::Stopped(Stop::Interrupted))), "{outcome:?}");
    project.assert_untouched();
    outcome
}

#[tokio::test]
async fn an_interrupt_during_a_command_hands_over_the_patch() {
    let model = fixing().call("run_command", json!({"command": HANG}));
    assert_fix_alone(&interrupted(GREP, model).await, Status::Stopped);
}

#[tokio::test]
async fn an_interrupt_during_a_check_leaves_its_files_out_of_the_patch() {
    let check = format!("sh -c 'echo x > litter; {GREP} || exit 1; {HANG}'");
    assert_fix_alone(&interrupted(&check, fixing().finish()).await, Status::Stopped);

    let at_once = interrupted(&format!("sh -c 'echo x > litter; {HANG}'"), fixing()).await;
    assert_eq!(at_once.status, Status::Stopped);
    assert!(at_once.patch.is_empty());
}

#[tokio::test]
async fn an_interrupt_while_the_original_tests_run_keeps_the_changed_ones() {
    let command = "echo '# edited' >> test_fees.py; echo 3 > fees.py";
    let model = Scripted::new().call("run_command", json!({"command": command})).finish();
    let check = format!("sh -c '{GREP} || exit 1; grep edited test_fees.py && exit; {HANG}'");
    assert_holds(&interrupted(&check, model).await.patch.to_string(), "+# edited");
}

/// Fixes the bug with another strategy, then writes this rate.
struct Spoils(u32);

#[async_trait]
impl Strategy for Spoils {
    fn name(&self) -> &str {
        "spoils"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let conclusion = Direct::new(fixing().finish()).work(job).await?;
        let text = format!("def rate():\n    return {}\n", self.0);
        std::fs::write(job.scratch().root().path().join("fees.py"), text).unwrap();
        Ok(conclusion)
    }
}

#[tokio::test]
async fn a_spoiled_tree_goes_back_to_the_verified_patch() {
    let project = Project::new(FEES);
    for rate in [4, 2] {
        let outcome = project.run(GOAL, &[GREP]).execute(&Spoils(rate)).await.unwrap();
        assert_fix_alone(&outcome, Status::Verified);
    }
}

#[tokio::test]
async fn events_frame_the_run_and_one_tree_is_assessed_once() {
    let (project, events) = (Project::new(FEES), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&events);
    let run = project
        .run(GOAL, &[GREP])
        .events(move |event: &Event| log.lock().unwrap().push(event.clone()));
    run.execute(&Direct::new(fixing().finish())).await.unwrap();

    let mut events = events.lock().unwrap();
    events.retain(|event| {
        !matches!(event, Event::Stage { .. } | Event::Recorded { .. } | Event::Agent(_))
    });
    let is_in_order = matches!(
        events[..],
        [
            Event::Started { .. },
            Event::Baseline { .. },
            Event::Assembled { .. },
            Event::Assessed { .. },
            Event::Finished { status: Status::Verified, .. }
        ]
    );
    assert!(is_in_order, "{events:#?}");
}

struct SmallContext(Scripted);

#[async_trait]
impl Model for SmallContext {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = self.0.capabilities();
        capabilities.context_tokens = Some(4_000);
        capabilities
    }

    async fn stream(&self, request: &Request, on: OnDelta<'_>) -> Result<Reply, jig_llm::Error> {
        self.0.stream(request, on).await
    }
}

#[tokio::test]
async fn a_full_context_keeps_the_goal_the_diff_and_the_failure_and_the_rest_can_be_recalled() {
    let counting = |model: Scripted, from: u32| {
        model.call("run_command", json!({"command": format!("seq {from} {}", from + 400)}))
    };
    let model = Scripted::new()
        .call("run_command", json!({"command": "echo the parseInvoice job timed out"}))
        .edit("2", "4")
        .finish();
    let model = (1..12).map(|n| n * 1_000).fold(model, counting);
    let model = model.call("recall", json!({"query": "parsing invoices"})).edit("4", "3").finish();
    let strategy = Direct::new(SmallContext(model.clone()));
    let project = Project::new(&format!("{FEES}== AGENTS.md\nKeep rates whole."));
    let outcome = project.run(GOAL, &[GREP]).execute(&strategy).await.unwrap();
    assert_eq!(outcome.status, Status::Verified);

    let last = model.requests().pop().unwrap().messages;
    let briefing = last[1].text();
    for kept in [GOAL, "Keep rates whole.", "-    return 2\n+    return 4", "Not done yet"] {
        assert_holds(&briefing, kept);
    }
    assert_eq!(briefing.matches(GREP).count(), 1, "{briefing}");
    let results: String =
        last.iter().flat_map(|it| it.tool_results()).map(|it| &*it.text).collect();
    assert_holds(&results, "the parseInvoice job timed out");
}

#[tokio::test]
async fn the_outcome_says_how_much_of_the_packed_code_lay_in_patched_files() {
    let context = direct(GOAL, &[GREP], &fixing().finish()).await.context;
    assert!(
        0 < context.in_patched_files && context.in_patched_files < context.tokens,
        "{context:?}"
    );

    let elsewhere = Scripted::new().call("create_file", json!({"path": "NOTES", "content": "3"}));
    let context = direct(GOAL, &[], &elsewhere.finish()).await.context;
    assert!(context.tokens > 0 && context.in_patched_files == 0, "{context:?}");
}
