use std::time::Duration;

use jig_llm::layers::{KeyPool, Retry};
use jig_llm::{Error, ErrorKind::*, Model, Scripted};
use tokio::time::{Instant, advance};

use super::{ask, error, saying};

fn limited(seconds: u64) -> Error {
    error(Transient).with_status(429).with_retry_after(Duration::from_secs(seconds))
}

async fn answers(model: &impl Model, calls: usize) -> String {
    let mut all = String::new();
    for _ in 0..calls {
        all += &ask(model).await.unwrap();
    }
    all
}

#[tokio::test]
async fn keys_take_turns() {
    let pool = KeyPool::new(["a", "b", "c"].map(|key| saying(key, 2))).unwrap();
    assert_eq!(answers(&pool, 5).await, "abcab");
    assert_eq!(KeyPool::<Scripted>::new([]).unwrap_err().kind(), Config);
}

#[tokio::test(start_paused = true)]
async fn a_dead_spent_or_limited_key_is_skipped_without_waiting_and_returns_later() {
    for (error, rest) in [(error(Auth), 900), (error(Quota), 900), (limited(30), 30)] {
        let (start, first) = (Instant::now(), Scripted::new().fail(error).say("a"));
        let pool = KeyPool::new([first, saying("b", 9)]).unwrap();
        assert_eq!((answers(&pool, 2).await.as_str(), start.elapsed()), ("bb", Duration::ZERO));
        advance(Duration::from_secs(rest - 1)).await;
        assert_eq!(answers(&pool, 2).await, "bb");
        advance(Duration::from_secs(1)).await;
        assert_eq!(answers(&pool, 2).await, "ab");
    }
}

#[tokio::test]
async fn a_fault_that_is_not_the_keys_does_not_use_up_the_others() {
    let pool = KeyPool::new([Scripted::new().fail(error(BadRequest)), saying("b", 1)]).unwrap();
    assert_eq!(ask(&pool).await, Err(BadRequest));
}

#[tokio::test(start_paused = true)]
async fn when_every_key_is_out_the_wait_is_for_the_first_to_return() {
    let keys = [(error(Auth), "a"), (limited(40), "b"), (limited(10), "c")];
    let pool = KeyPool::new(keys.map(|(error, key)| Scripted::new().fail(error).say(key))).unwrap();
    let start = Instant::now();
    assert_eq!((ask(&Retry::new(pool)).await, start.elapsed().as_secs()), (Ok("c".into()), 10));
}

#[tokio::test]
async fn spent_keys_are_tried_again_when_no_other_is_left() {
    let keys = ["a", "b"].map(|key| Scripted::new().fail(error(Quota)).say(key).say(key));
    let pool = KeyPool::new(keys).unwrap();
    assert_eq!(ask(&pool).await, Err(Quota));
    assert_eq!(answers(&pool, 2).await, "aa");
}
