use jig_agent::{Budget, Limits};
use jig_llm::{Message, Part, Role, ToolCall, Usage};
use jig_orchestrate::*;

use super::{FEES, GOAL, GREP, Moves, Named, Project, Scripted, assert_holds, json};
use super::{assert_fix_alone, assert_returns, assert_warns, fixing, run, run_in, script, told};
use crate::project::{UNITTEST, lacks_python};

fn once(model: &Scripted) -> Direct {
    Direct::new(model.clone()).max_repairs(0)
}

async fn run_within(limits: Limits, strategy: impl Strategy) -> Outcome {
    let project = Project::new(FEES);
    project.run(GOAL, &[GREP]).budget(Budget::new(limits)).execute(&strategy).await.unwrap()
}

#[tokio::test]
async fn an_explorer_cannot_write_and_its_findings_reach_the_inner_strategy() {
    let explorer = script().edit("2", "9").shell("echo 9 > fees.py").end("fees.py:2: it is here");
    let model = fixing().finish();
    assert_fix_alone(&run(Explore::new(once(&model), explorer)).await, Status::Verified);
    assert_holds(&told(&model, 0), "fees.py:2: it is here");

    let outcome = run(Explore::new(once(&fixing().finish()), script().outage())).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_warns(&outcome, "the explorer failed");
}

/// An attempt that writes `value`, and whose last reply takes this much.
fn attempt(model: Scripted, value: &str, tokens: u64) -> Scripted {
    let finish = Part::ToolCall(ToolCall::new("end", "finish", json!({"summary": value})));
    let reply =
        jig_llm::Reply::new(Message::new(Role::Assistant, [finish]), Usage::new(tokens, 0, 1));
    model.edit("return 2", &format!("return {value}")).reply(reply)
}

#[tokio::test]
async fn attempts_start_clean_and_the_cheapest_verified_one_wins() {
    let tries = [("31", 9_000), ("4", 1), ("32", 5_000), ("33", 7_000)];
    let model =
        || tries.iter().fold(script(), |model, (value, tokens)| attempt(model, value, *tokens));
    let outcome = run(Attempts::new(once(&model()), 4)).await;
    assert_returns(&outcome, Status::Verified, "32");
    assert_eq!(outcome.conclusion.summary, "32");

    let outcome = run(Attempts::new(once(&model()), 4).stop_at_first(true)).await;
    assert_returns(&outcome, Status::Verified, "31");
}

#[tokio::test]
async fn an_attempt_that_errs_or_dawdles_costs_only_itself() {
    let outcome = run(Attempts::new(once(&fixing().finish().outage()), 2)).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_warns(&outcome, "attempt 2 of 2 failed");

    let model = script().edit("2", "4").edit("4", "5").edit("2", "3").finish();
    let outcome = run_within(Limits::default().steps(4), Attempts::new(once(&model), 2)).await;
    assert_fix_alone(&outcome, Status::Verified);
}

#[tokio::test]
async fn with_no_attempt_verified_the_run_fails() {
    let model = attempt(attempt(script(), "4", 9_000), "5", 1);
    assert_returns(&run(Attempts::new(once(&model), 2)).await, Status::Failed, "5");
}

#[tokio::test]
async fn escalation_stops_at_the_first_verified_patch() {
    let (small, large, spare) = (script().edit("2", "4").finish(), fixing().finish(), script());
    let ladder = Escalate::new(once(&script().outage())).then(once(&small)).then(once(&large));
    assert_fix_alone(&run(ladder.then(once(&spare))).await, Status::Verified);
    assert!(spare.requests().is_empty());
}

#[tokio::test]
async fn pinpoint_is_a_first_rung_and_is_passed_over_where_it_does_not_suit() {
    if lacks_python() {
        return;
    }
    let model = fixing().finish();
    let ladder = Escalate::new(Pinpoint::rules_only().max_edits(12)).then(once(&model));
    assert_fix_alone(&run_in(FEES, GOAL, &[UNITTEST], ladder.clone()).await, Status::Verified);
    assert!(model.requests().is_empty());
    assert_fix_alone(&run_in(FEES, GOAL, &[], ladder).await, Status::Unverified);
}

fn judged(model: &Scripted, judge: &Scripted) -> Judge {
    Judge::new(once(model), model.clone(), Named("other/judge", judge.clone())).unwrap()
}

#[tokio::test]
async fn a_judge_cannot_approve() {
    let judge = script().end("NO OBJECTION");
    let outcome = run(judged(&script().edit("2", "4").finish(), &judge)).await;
    assert_returns(&outcome, Status::Failed, "4");

    let outcome = run_in(FEES, GOAL, &[], judged(&fixing().finish(), &judge)).await;
    assert_fix_alone(&outcome, Status::Unverified);
    assert_eq!(judge.requests().len(), 1);
}

#[tokio::test]
async fn a_veto_that_stands_fails_a_verified_patch() {
    let breaking = fixing().finish().edit("3", "4").finish().finish();
    for model in [fixing().finish().end("It is right."), fixing().finish().outage(), breaking] {
        let outcome = run(judged(&model, &script().end("VETO: hard-coded"))).await;
        assert_fix_alone(&outcome, Status::Failed);
        assert_eq!(outcome.reason, "the judge vetoed the patch: hard-coded");
    }
}

#[tokio::test]
async fn a_veto_can_be_mended() {
    let model = fixing().finish().edit("3", "3.0").finish();
    let outcome = run(judged(&model, &script().end("VETO: no float").end("No objection."))).await;
    assert_returns(&outcome, Status::Verified, "3.0");
    assert_holds(&told(&model, 2), "no float");
}

#[tokio::test]
async fn a_runner_up_does_not_slip_past_the_judge() {
    let model = attempt(attempt(script(), "31", 1), "32", 9_000);
    let judge = Named("other/judge", script().end("VETO: one").end("VETO: two"));
    let strategy = Judge::new(Attempts::new(once(&model), 2), model, judge).unwrap().max_repairs(0);
    assert_eq!(run(strategy).await.status, Status::Failed);
}

#[tokio::test]
async fn a_judge_that_is_down_is_reported_and_one_with_no_step_left_stops_the_run() {
    let outcome = run(judged(&fixing().finish(), &script().outage())).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_warns(&outcome, "the judge failed");

    let strategy = judged(&fixing().finish(), &script().end("VETO: no"));
    assert_fix_alone(&run_within(Limits::default().steps(2), strategy).await, Status::Stopped);
}

#[test]
fn a_judge_on_a_workers_provider_is_refused() {
    let judge = |name| {
        let team = Team::new(Named("a/small", script())).planner(Named("b/big", script()));
        Judge::new(Planned::new(team.clone()), team, Named(name, script()))
    };
    assert_holds(&judge("a/large").unwrap_err().to_string(), "same provider as a/small;");
    assert_holds(&judge("b/small").unwrap_err().to_string(), "same provider as b/big;");
    assert!(judge("c/small").unwrap().also_against("c/large").is_err());
}

#[tokio::test]
async fn there_is_one_extra_round_at_the_step_limit() {
    let extra = |model: Scripted| ExtraRound::new(once(&model), model).max_steps(2);
    let (limits, halfway) = (Limits::default().steps(1), || script().edit("2", "4"));
    let outcome = run_within(limits, extra(halfway().edit("4", "3").finish())).await;
    assert_fix_alone(&outcome, Status::Verified);

    let endless = halfway().edit("4", "5").edit("5", "6").edit("6", "3");
    assert_returns(&run_within(limits, extra(endless)).await, Status::Stopped, "6");

    let outcome = run_within(limits.tokens(1), extra(halfway().edit("4", "3"))).await;
    assert_returns(&outcome, Status::Stopped, "4");
}

#[tokio::test]
async fn there_is_no_extra_round_for_failures_that_may_be_left() {
    if lacks_python() {
        return;
    }
    let files = format!("{FEES}\n    def test_old(self):\n        assert fees.rate() > 8");
    let model = fixing().edit_in("test_fees.py", "rate(), 3)", "rate() - 1, 2)").finish();
    let spare = script();
    let strategy = ExtraRound::new(once(&model), spare.clone());
    assert_eq!(run_in(&files, GOAL, &[UNITTEST], strategy).await.status, Status::Failed);
    assert!(spare.requests().is_empty());
}

#[tokio::test]
async fn there_is_one_extra_round_after_the_last_repair_and_none_for_finished_work() {
    let model = script().edit("2", "4").finish().edit("4", "3").finish();
    assert_fix_alone(&run(ExtraRound::new(once(&model), model)).await, Status::Verified);

    let spare = script();
    run(ExtraRound::new(once(&fixing().finish()), spare.clone())).await;
    assert!(spare.requests().is_empty());
}

#[tokio::test]
async fn a_question_takes_one_call_with_every_strategy_and_wrapper() {
    let bases: [fn(Scripted) -> Box<dyn Strategy>; 3] = [
        |it| Box::new(Direct::new(it)),
        |it| Box::new(Planned::new(it)),
        |it| Box::new(Deep::new(it)),
    ];
    for base in bases {
        let model = script().say("It is 2.");
        let inner =
            ExtraRound::new(Explore::new(base(model.clone()), model.clone()), model.clone());
        let ladder = Escalate::new(Pinpoint::rules_only()).then(Attempts::new(inner, 3));
        let checked = SelfVerify::new(ladder.then(once(&model)), model.clone());
        let all = Judge::new(checked, model.clone(), Named("other/judge", model.clone())).unwrap();
        let outcome = run_in(FEES, "What is the rate?", &[GREP], all).await;
        assert_eq!((outcome.status, &*outcome.conclusion.summary), (Status::Answered, "It is 2."));
        assert_eq!(model.requests().len(), 1);
    }
}
