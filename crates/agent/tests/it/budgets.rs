use std::time::Duration;

use futures::future::join_all;
use jig_agent::{Budget, Error, Limits, Stop};
use jig_llm::{Scripted, Usage};
use serde_json::json;

use crate::{agent, assert_only_grows, calling, ping, results};

#[tokio::test]
async fn limits_are_checked_before_each_step() {
    let mut usage = Usage::new(60, 0, 40);
    usage.cost = Some(0.5);
    let limits = Limits::default();
    let cases = [
        (limits.steps(2), Stop::Steps),
        (limits.tokens(150), Stop::Tokens),
        (limits.cost(1.0), Stop::Cost),
    ];
    for (limits, expected) in cases {
        let model = (0..5).fold(Scripted::new(), |model, _| model.reply(ping(usage)));
        let budget = Budget::new(limits);
        let error = agent(&model).budget(budget.clone()).run("go").await.unwrap_err();
        assert!(matches!(error, Error::Stopped(stop) if stop == expected), "{error}");
        assert_eq!((model.requests().len(), budget.usage().total()), (2, 200));
    }
}

#[tokio::test]
async fn parallel_agents_share_one_limit() {
    let budget = Budget::new(Limits::default().steps(7));
    let models = [(); 3].map(|()| calling("ping", 10));
    let mut agents = models.each_ref().map(|model| agent(model).budget(budget.clone()));
    let ended = join_all(agents.iter_mut().map(|agent| agent.run("go"))).await;
    assert!(ended.iter().all(|it| *it == Err(Stop::Steps.into())));
    assert_eq!(models.iter().map(|model| model.requests().len()).sum::<usize>(), 7);
}

#[tokio::test]
async fn a_share_has_its_own_limit_and_spends_from_its_parent() {
    let parent = Budget::new(Limits::default().steps(5).tokens(1_000));
    let run = async |budget: &Budget| {
        let model = (0..9).fold(Scripted::new(), |it, _| it.reply(ping(Usage::new(60, 0, 40))));
        agent(&model).budget(budget.clone()).run("go").await.unwrap_err()
    };
    let (first, second) = (parent.share(Limits::none().steps(2)), parent.share(Limits::none()));
    assert_eq!(run(&first).await, Stop::Steps.into());
    assert_eq!((first.steps_left(), second.steps_left()), (0, 3));
    assert_eq!(run(&second).await, Stop::Steps.into());
    assert_eq!([&first, &second, &parent].map(|it| it.usage().total()), [200, 300, 500]);

    second.grant_steps(20);
    assert_eq!(run(&second).await, Stop::Tokens.into());
    parent.interrupt();
    assert_eq!(first.stopped().await, Stop::Interrupted);
}

#[tokio::test]
async fn the_notice_to_wrap_up_comes_once_and_in_time() {
    let mut usage = Usage::new(60, 0, 40);
    usage.cost = Some(0.125);
    let none = Limits::none();
    for (limits, steps, noticed) in [
        (none.steps(20), 20, 4),
        (none.steps(3), 3, 2),
        (none.tokens(800), 8, 2),
        (none.cost(1.0), 8, 2),
    ] {
        let model = (0..30).fold(Scripted::new(), |model, _| model.reply(ping(usage)));
        agent(&model).budget(Budget::new(limits)).run("go").await.unwrap_err();
        let notices = model.requests().into_iter().map(|request| {
            request.messages.iter().filter(|it| it.text().contains("nearly spent")).count()
        });
        assert_eq!(Vec::from_iter(notices), [vec![0; steps - noticed], vec![1; noticed]].concat());
        assert_only_grows(&model);
    }
}

#[tokio::test]
async fn calls_that_run_out_of_time_still_get_results() {
    let model = Scripted::new().calls([("hang", json!({})), ("ping", json!({}))]);
    let budget = Budget::new(Limits::default().time(Duration::from_millis(500)));
    let mut agent = agent(&model).budget(budget);
    assert_eq!(agent.run("go").await, Err(Stop::Time.into()));
    assert_eq!(results(&agent), ["cancelled: the time limit was reached"; 2]);
}
