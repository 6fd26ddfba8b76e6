use std::time::Duration;

use jig_llm::layers::{Backoff, Fallback, Stack};
use jig_llm::{ErrorKind::*, Model, Request, Scripted};

use super::{ask, broken_after, error, saying, watch};

#[tokio::test(start_paused = true)]
async fn a_model_that_is_down_is_passed_over_for_a_while() {
    let chain = Fallback::new(Scripted::new().fail(broken_after("Fir")).say("first"))
        .or(saying("second", 2));
    let (reply, seen) = watch(&chain, &Request::default()).await;
    assert_eq!((seen.as_str(), reply.unwrap().warnings.len()), ("Fir↺second", 1));
    assert_eq!(ask(&chain).await.unwrap(), "second");
    tokio::time::advance(Duration::from_secs(60)).await;
    assert_eq!(ask(&chain).await.unwrap(), "first");
}

#[tokio::test]
async fn a_fault_in_one_request_does_not_demote_a_model_and_a_refusal_is_final() {
    let first = Scripted::new().fail(error(ContextOverflow)).fail(error(Refused));
    let chain = Fallback::new(first).or(saying("second", 2));
    assert_eq!((ask(&chain).await, ask(&chain).await), (Ok("second".into()), Err(Refused)));
}

#[tokio::test]
async fn when_all_fail_the_error_names_each() {
    let [first, second] =
        [error(Auth), error(Transient).with_status(503)].map(|it| Scripted::new().fail(it));
    let error = Fallback::new(first).or(second).complete(&Request::default()).await.unwrap_err();
    assert_eq!(error.to_string(), "no model answered:\n  scripted: Auth\n  scripted: Transient");
    assert_eq!((error.kind(), error.status()), (Transient, Some(503)));
}

#[tokio::test(start_paused = true)]
async fn a_stack_retries_and_recovers_before_it_falls_back() {
    let first = Scripted::new()
        .say("<think>Hm</think>")
        .fail(broken_after("<thi"))
        .fail(broken_after("Lyo"));
    let stack = Stack::new().model(first.clone()).model(saying("<think>So</think>Paris", 1));
    let model = stack.backoff(Backoff::default().max_retries(1)).build().unwrap();
    assert_eq!(watch(&model, &Request::default()).await.1, "(Hm)↺Lyo↺(So)Paris");
    let [plain, changed, retried] = first.requests().try_into().unwrap();
    assert!(plain != changed && changed == retried);
}
