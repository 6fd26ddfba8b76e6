use jig_agent::{Patience, Stop};
use jig_llm::Scripted;
use serde_json::json;

use crate::{agent, assert_only_grows, calling, results};

/// Makes each call, then answers. Returns whether the turn was stopped as stuck, how many calls were
/// made, and which of them got a nudge.
async fn check(
    calls: impl IntoIterator<Item = (&'static str, usize)>,
) -> (bool, usize, Vec<usize>) {
    let script =
        calls.into_iter().fold(Scripted::new(), |it, (tool, n)| it.call(tool, json!({"n": n})));
    let model = script.say("Done.");
    let mut agent = agent(&model);
    let is_stuck = agent.run("go").await == Err(Stop::Stuck.into());
    assert_only_grows(&model);
    let results = results(&agent);
    let nudged = (1..).zip(&results).filter(|(_, text)| text.contains("\n\n")).map(|(n, _)| n);
    (is_stuck, results.len(), nudged.collect())
}

#[tokio::test]
async fn a_repeated_refusal_is_nudged_and_then_stopped() {
    assert_eq!(check([("typo", 0); 9]).await, (true, 6, vec![3]));
    assert_eq!(check([("typo", 0), ("look", 0)].repeat(9)).await, (true, 11, vec![5]));
    assert_eq!(check([("typo", 0), ("typo", 0), ("ping", 0)].repeat(6)).await, (false, 18, vec![]));
}

#[tokio::test]
async fn so_is_a_run_of_different_refusals() {
    assert_eq!(check((0..20).map(|n| ("typo", n))).await, (true, 12, vec![6]));
}

#[tokio::test]
async fn reading_without_acting_is_nudged_but_never_stopped() {
    assert_eq!(check([("look", 0); 20]).await, (false, 20, vec![12]));
    let varied = [vec![("look", 0); 11], vec![("ping", 0)], vec![("look", 0); 11]].concat();
    assert_eq!(check(varied).await, (false, 23, vec![]));
}

#[tokio::test]
async fn finishing_without_the_expected_change_goes_back_once() {
    for (has_changed, steps) in [(false, 2), (true, 1)] {
        let model = calling("done", 3);
        let patience = Patience::new().expect_change(move || has_changed);
        agent(&model).patience(patience).run("go").await.unwrap();
        assert_eq!(model.requests().len(), steps);
    }
}
