use jig_orchestrate::{Deep, Direct, SelfVerify, Team};

use super::*;
use crate::project::lacks_python;

const UNTESTED: &str = "== fees.py\ndef rate():\n    return 2";

fn submit(checker: Scripted, assertion: &str) -> Scripted {
    let content = format!(
        "import unittest\nimport fees\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        {assertion}\n"
    );
    let command = "python3 -m unittest test_new";
    checker.call("submit", json!({"path": "test_new.py", "content": content, "command": command}))
}

fn sound() -> Scripted {
    submit(script(), "self.assertEqual(fees.rate(), 3)")
}

async fn verify(model: &Scripted, checker: &Scripted) -> Outcome {
    let team = Team::new(model.clone()).checker(checker.clone());
    let outcome =
        run_in(UNTESTED, GOAL, &[], SelfVerify::new(Direct::new(team.clone()), team)).await;
    assert_eq!((model.remaining(), checker.remaining()), (0, 0));
    outcome
}

#[tokio::test]
async fn a_check_that_flips_verifies_and_its_writer_never_sees_a_body() {
    if lacks_python() {
        return;
    }
    let checker = sound();
    let outcome = verify(&script().edit("2", "1 + 2").end("It is 1 + 2."), &checker).await;
    assert_returns(&outcome, Status::Verified, "1 + 2");
    let evidence = outcome.assessment.unwrap().evidence;
    assert!(evidence.fixed.is_empty() && evidence.model_written.len() == 1, "{evidence:?}");

    let request = checker.requests().remove(0);
    assert_holds(&told(&checker, 0), "def rate()");
    assert!(!format!("{:?}", request.messages).contains("1 + 2"));
    assert_eq!(request.tools.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["submit"]);
}

#[tokio::test]
async fn a_check_that_is_idle_or_broken_neither_verifies_nor_starts_a_repair() {
    if lacks_python() {
        return;
    }
    let checker = submit(submit(script(), "fees.rate()"), "assert (");
    let outcome = verify(&fixing().finish(), &checker).await;
    assert_fix_alone(&outcome, Status::Unverified);
    assert_warns(&outcome, "proves nothing");
}

#[tokio::test]
async fn a_real_failure_is_repaired() {
    if lacks_python() {
        return;
    }
    let model = script().edit("2", "4").finish().edit("4", "5").finish().edit("5", "3").finish();
    assert_fix_alone(&verify(&model, &sound()).await, Status::Verified);
    assert_holds(&told(&model, 2), "4 != 3");
    assert_holds(&told(&model, 4), "5 != 3");
}

#[tokio::test]
async fn anything_short_of_a_proven_repair_restores_the_earlier_patch() {
    if lacks_python() {
        return;
    }
    let wrong = || script().edit("2", "4").finish().edit("4", "5");
    for model in [wrong().finish().edit("5", "6").finish(), wrong().outage()] {
        let outcome = verify(&model, &sound()).await;
        assert_returns(&outcome, Status::Unverified, "4");
        assert_warns(&outcome, "fails a model-written check");
    }
}

#[tokio::test]
async fn no_check_is_written_where_the_projects_own_have_decided() {
    for (value, status) in [("3", Status::Verified), ("4", Status::Failed)] {
        let (inner, checker) =
            (Direct::new(script().edit("2", value).finish()).max_repairs(0), sound());
        assert_returns(&run(SelfVerify::new(inner, checker.clone())).await, status, value);
        assert!(checker.requests().is_empty());
    }
}

#[tokio::test]
async fn deep_ends_with_it() {
    if lacks_python() {
        return;
    }
    let model = script().end("").end("1. Return 3").edit("2", "3").finish();
    let deep = Deep::new(Team::new(model).checker(sound())).planners(1);
    assert_fix_alone(&run_in(UNTESTED, GOAL, &[], deep).await, Status::Verified);
}
