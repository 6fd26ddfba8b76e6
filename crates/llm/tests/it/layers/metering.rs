use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use jig_llm::layers::{Ledger, Limited, Metered, Outcome, Prices, Stack};
use jig_llm::{
    Error, ErrorKind::*, Message, Model, OnDelta, Price, Reply, Request, Scripted, Usage,
};
use tokio::time::{Instant, sleep, timeout};

use super::{ask, error};

const SECOND: Duration = Duration::from_secs(1);

struct Slow;

#[async_trait]
impl Model for Slow {
    fn name(&self) -> &str {
        "slow"
    }

    async fn stream(&self, _: &Request, _: OnDelta<'_>) -> Result<Reply, Error> {
        sleep(SECOND).await;
        Ok(Reply::new(Message::assistant("ok"), Usage::new(1, 0, 1)))
    }
}

fn ledger() -> Ledger {
    Ledger::new(
        Prices::default().with("scripted", Price::per_million(2.0, 0.5, 8.0).with_cache_write(4.0)),
    )
}

#[tokio::test(start_paused = true)]
async fn failed_and_discarded_attempts_are_billed() {
    let mut usage = Usage::new(4_000_000, 2_000_000, 1_000_000);
    usage.cache_written = 1_000_000;
    let script = Scripted::new()
        .fail(error(Transient).with_usage(usage))
        .reply(Reply::new(Message::assistant(""), usage))
        .reply(Reply::new(Message::assistant("ok"), usage));
    let ledger = ledger();
    let model = Stack::new().model(script).ledger(ledger.clone()).build().unwrap();
    assert_eq!(model.complete(&Request::default()).await.unwrap().usage.cost, Some(15.0));
    let total = ledger.total();
    assert_eq!((total.uncached(), total.cached, total.output), (6_000_000, 6_000_000, 3_000_000));
    assert_eq!(
        (total.cost, total.is_partial, ledger.take_attempts().len()),
        (Some(45.0), false, 3)
    );
    assert_eq!((ledger.total(), ledger.attempts()), (total, vec![]));
}

#[tokio::test(start_paused = true)]
async fn what_is_unknown_is_not_counted_as_free() {
    let mut billed = Usage::new(10, 0, 10);
    billed.cost = Some(0.25);
    let script = || Scripted::new().reply(Reply::new(Message::assistant("ok"), billed));

    let unpriced = ledger();
    ask(&Metered::new(Slow, unpriced.clone())).await.unwrap();
    assert_eq!(unpriced.total().cost, None);
    ask(&Metered::new(script(), unpriced.clone())).await.unwrap();
    assert_eq!((unpriced.total().cost, unpriced.total().is_partial), (Some(0.25), true));

    let unreported = ledger();
    ask(&Metered::new(Scripted::new().fail(error(Transient)), unreported.clone()))
        .await
        .unwrap_err();
    assert!(unreported.attempts()[0].usage.is_none() && unreported.total().is_partial);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_attempt_is_entered() {
    let (ledger, (sender, watched)) = (ledger(), std::sync::mpsc::channel());
    ledger.watch(move |it| sender.send((it.outcome.clone(), it.usage, it.elapsed)).unwrap());
    timeout(SECOND / 2, ask(&Metered::new(Slow, ledger))).await.unwrap_err();
    assert_eq!(Vec::from_iter(watched.try_iter()), [(Outcome::Cancelled, None, SECOND / 2)]);
}

#[test]
fn the_closest_price_wins() {
    let [any, family, exact] = [1.0, 2.0, 3.0].map(|it| Price::per_million(it, it, it));
    let prices = Prices::default()
        .with("openai/*", any)
        .with("openai/gpt-4*", family)
        .with("openai/gpt-4o", exact);
    let found =
        ["openai/gpt-5.4", "openai/gpt-4.1", "openai/gpt-4o", "groq/new"].map(|it| prices.of(it));
    assert_eq!(found, [Some(any), Some(family), Some(exact), None]);
    assert_eq!(prices.of("deepseek/deepseek-flash"), Some(Price::per_million(0.3, 0.006, 1.2)));
}

#[tokio::test(start_paused = true)]
async fn only_so_many_calls_run_at_once_and_a_cancelled_one_frees_its_slot() {
    let first = Limited::new(Slow, 2);
    let second = first.share(Slow);
    timeout(SECOND / 2, join_all([ask(&first), ask(&first)])).await.unwrap_err();
    let start = Instant::now();
    join_all([&first, &second, &first, &second, &first].map(ask)).await;
    assert_eq!(start.elapsed(), 3 * SECOND);
}
