use jig_orchestrate::{Planned, Team};

use super::*;

const PLAN: &str = "1. fees.py: return 3";

fn planned(implementer: &Scripted, reviewer: &Scripted) -> Planned {
    let team = Team::new(implementer.clone()).planner(script().end(PLAN));
    Planned::new(team.reviewer(reviewer.clone()))
}

#[tokio::test]
async fn one_model_takes_every_seat_and_only_the_implementer_may_write() {
    let model = script().edit("2", "7").end(PLAN).edit("2", "3").finish();
    let model = model.edit("3", "8").end("APPROVE");
    assert_fix_alone(&run(Planned::new(model.clone())).await, Status::Verified);
    assert_holds(&told(&model, 2), &format!("# Plan\n{PLAN}"));
    assert_holds(&told(&model, 4), "+    return 3");
    assert_eq!(model.remaining(), 0);
}

#[tokio::test]
async fn an_objection_is_acted_on() {
    let implementer = fixing().finish().edit("3", "3.0").finish();
    let reviewer = script().end("REVISE: it must be a float").end("APPROVE");
    let outcome = run(planned(&implementer, &reviewer)).await;
    assert_returns(&outcome, Status::Verified, "3.0");
    assert_holds(&told(&implementer, 2), "it must be a float");
    assert!(outcome.conclusion.warnings.is_empty());
}

#[tokio::test]
async fn a_good_patch_that_review_breaks_comes_back_and_the_model_is_told() {
    let implementer = fixing().end("Raised it.").edit("3", "4").finish().finish().finish().finish();
    let outcome = run(planned(&implementer, &script().end("REVISE: use 4"))).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_holds(&all_told(&implementer), "they were undone");
    assert_eq!(outcome.conclusion.summary, "Raised it.");
    assert_warns(&outcome, "the reviewer still objects: use 4");
}

#[tokio::test]
async fn with_no_checks_a_revision_that_a_gate_objects_to_is_undone() {
    let implementer = fixing().finish().shell("echo 'def (' >> fees.py").finish().finish();
    let strategy = planned(&implementer, &script().end("REVISE: more")).max_rounds(2);
    let outcome = run_in(FEES, GOAL, &[], strategy).await;
    assert_fix_alone(&outcome, Status::Unverified);
    assert_eq!(outcome.assessment.unwrap().hits, []);
    assert_eq!(implementer.remaining(), 0);
}

#[tokio::test]
async fn a_failing_patch_is_not_the_reviewers_to_approve_and_rounds_are_bounded() {
    let implementer = ["24", "45", "56", "67"]
        .iter()
        .fold(script(), |model, it| model.edit(&it[..1], &it[1..]).finish());
    let reviewer = script().end("APPROVE");
    let outcome = run(planned(&implementer, &reviewer).max_rounds(2)).await;
    assert_returns(&outcome, Status::Failed, "7");
    assert!(outcome.error.is_none() && reviewer.requests().is_empty());
}

#[tokio::test]
async fn without_partial_work_a_round_starts_clean_and_knows_why() {
    let implementer = script().edit("2", "4").finish().finish().edit("2", "3").finish();
    let strategy = planned(&implementer, &script().say("LGTM")).keep_partial(false);
    assert_fix_alone(&run(strategy).await, Status::Verified);
    assert_eq!(implementer.requests()[3].messages.len(), 2);
    assert_holds(&told(&implementer, 3), "now undone");
}

#[tokio::test]
async fn the_run_outlives_its_planner_and_its_reviewer() {
    let model = script().outage().edit("2", "3").finish().say("Hmm.").say("Well.");
    let outcome = run(Planned::new(model)).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_warns(&outcome, "the planner failed");
    assert_warns(&outcome, "the reviewer failed: it gave no decision");
}

#[tokio::test]
async fn an_outage_fails_the_run_only_before_the_checks_accept_a_round() {
    let implementer = fixing().finish().edit("3", "4").outage();
    let outcome = run(planned(&implementer, &script().end("REVISE: use 4"))).await;
    assert_fix_alone(&outcome, Status::Verified);
    assert_warns(&outcome, "the revision failed");

    let implementer = script().edit("2", "4").finish().finish().outage();
    assert!(run(planned(&implementer, &script())).await.error.is_some());
}
