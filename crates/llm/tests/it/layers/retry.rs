use std::collections::BTreeSet;
use std::time::Duration;

use jig_llm::layers::{Backoff, Retry};
use jig_llm::{ErrorKind::*, Request, Scripted};
use tokio::time::Instant;

use super::{ask, broken_after, error, watch};

#[tokio::test(start_paused = true)]
async fn a_transient_error_is_retried_after_the_wait_asked_for() {
    let (wait, start) = (Duration::from_secs(7), Instant::now());
    let model = Retry::new(Scripted::new().fail(error(Transient).with_retry_after(wait)).say("ok"));
    assert_eq!((ask(&model).await, start.elapsed()), (Ok("ok".into()), wait));
}

#[tokio::test(start_paused = true)]
async fn waits_double_and_are_jittered() {
    let mut totals = BTreeSet::new();
    for _ in 0..20 {
        let script = (0..3).fold(Scripted::new(), |it, _| it.fail(error(Transient))).say("ok");
        let start = Instant::now();
        ask(&Retry::new(script)).await.unwrap();
        totals.insert(start.elapsed().as_millis());
    }
    assert!(totals.len() > 10 && totals.iter().all(|it| (1750..=3503).contains(it)), "{totals:?}");
}

#[tokio::test(start_paused = true)]
async fn retries_are_bounded_and_only_for_transient_errors() {
    let waiting = |seconds| error(Transient).with_retry_after(Duration::from_secs(seconds));
    let cases = [
        (error(Transient), 3),
        (error(Auth), 1),
        (error(Unreachable), 1),
        (waiting(70), 2),
        (waiting(u64::MAX), 1),
    ];
    for (error, attempts) in cases {
        let script = (0..3).fold(Scripted::new(), |it, _| it.fail(error.clone())).say("late");
        let model = Retry::new(script.clone()).backoff(Backoff::default().max_retries(2));
        assert_eq!((ask(&model).await, script.requests().len()), (Err(error.kind()), attempts));
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_answered_before_is_given_time_to_restart() {
    let model = Retry::new(Scripted::new().say("one").fail(error(Unreachable)).say("two"));
    assert_eq!((ask(&model).await, ask(&model).await), (Ok("one".into()), Ok("two".into())));
}

#[tokio::test(start_paused = true)]
async fn a_reader_starts_over_only_when_it_has_something_to_forget() {
    let script =
        Scripted::new().fail(error(Transient)).fail(broken_after("Par")).fail(error(Transient));
    assert_eq!(watch(&Retry::new(script.say("Paris")), &Request::default()).await.1, "Par↺Paris");
}
