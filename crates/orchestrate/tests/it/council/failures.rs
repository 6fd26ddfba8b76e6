use jig_llm::layers::{Ledger, Metered, Outcome};
use tokio::time::Instant;

use super::*;

const NEVER: u64 = 1_000_000;

#[tokio::test]
async fn one_reply_is_enough_for_a_step() {
    let members =
        [failing(ErrorKind::Auth, "bad key"), Scripted::new().say(" "), proposing("read a")];
    let reply = council(members).complete(&request()).await.unwrap();
    assert_eq!((&*step(&reply), record(&reply).basis), ("read a", Basis::Unopposed));
    let summaries: Vec<String> = record(&reply).proposals.iter().map(|it| it.summary()).collect();
    assert_eq!(summaries, ["(bad key)", "(the reply is empty)", "read path=a"]);
}

#[tokio::test]
async fn a_member_that_failed_is_not_the_default_merger() {
    let second = proposing("read a").say("CHOICE: 2");
    let members = [failing(ErrorKind::Auth, "bad key"), second, proposing("read b")];
    assert_eq!(step(&council(members).complete(&request()).await.unwrap()), "read b");
}

#[tokio::test]
async fn when_all_fail_each_is_named_and_an_overflow_comes_through() {
    let billed = Error::new(ErrorKind::BadReply, "noise").with_usage(Usage::new(9, 0, 1));
    let members = [Scripted::new().fail(billed), failing(ErrorKind::ContextOverflow, "too long")];
    let error = council(members).complete(&request()).await.unwrap_err();
    assert_eq!(error.to_string(), "no model answered:\n  scripted: noise\n  scripted: too long");
    assert_eq!((error.kind(), error.usage().unwrap().total()), (ErrorKind::ContextOverflow, 10));
}

#[tokio::test]
async fn every_member_and_the_merger_are_billed() {
    let costing = |text: &str, input| {
        let mut usage = Usage::new(input, 0, 1);
        usage.cost = Some(0.25);
        Scripted::new().reply(Reply::new(Message::assistant(text), usage))
    };
    let council = council([costing("A", 100), costing("B", 110), costing("", 90)]);
    let reply = council.merger(costing("?", 200)).complete(&request()).await.unwrap();
    assert_eq!((reply.usage.input, reply.usage.output, reply.usage.cost), (500, 4, Some(1.0)));
    assert_eq!(reply.prompt_tokens(), 110);
}

/// A step, and the seconds that it took on the paused clock.
async fn timed(council: &Council) -> (Reply, u64) {
    let start = Instant::now();
    (council.complete(&request()).await.unwrap(), start.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn members_work_in_parallel_and_the_wait_starts_at_the_first_proposal() {
    let down = Slow(0, failing(ErrorKind::Auth, "bad key"));
    let council = council([down, Slow(500, proposing("A")), Slow(550, proposing("A"))]);
    let (reply, seconds) = timed(&council).await;
    assert_eq!((record(&reply).basis, seconds), (Basis::Agreement, 550));
}

#[tokio::test(start_paused = true)]
async fn a_stalled_member_is_left_behind_and_then_waited_for_less() {
    let council = council([Slow(NEVER, Scripted::new()), Slow(1, proposing("A").say("B"))]);
    let (reply, seconds) = timed(&council).await;
    assert_eq!((&*step(&reply), seconds, reply.usage.is_partial), ("A", 61, true));
    assert_eq!(record(&reply).proposals[0].summary(), "(no reply after a wait of 60s)");
    assert_eq!(timed(&council).await.1, 16);
}

#[tokio::test(start_paused = true)]
async fn a_merger_that_stalls_or_fails_does_not_lose_the_step() {
    for (delay, why) in [(NEVER, "no reply after a wait of 5s"), (0, "no credit")] {
        let merger = Slow(delay, failing(ErrorKind::Quota, "no credit"));
        let council =
            council(["A", "B"].map(proposing)).merger(merger).wait(Duration::from_secs(5));
        let (reply, _) = timed(&council).await;
        assert_eq!((&*step(&reply), record(&reply).basis), ("A", Basis::Fallback));
        assert!(record(&reply).reason.ends_with(why), "{}", record(&reply).reason);
    }
}

#[tokio::test(start_paused = true)]
async fn the_longest_wait_is_no_overflow() {
    let council = council([Slow(0, proposing("A")), Slow(9, proposing("A"))]).wait(Duration::MAX);
    assert_eq!(timed(&council).await.1, 9);
}

#[tokio::test(start_paused = true)]
async fn cancelling_stops_every_member_and_the_ledger_keeps_what_was_spent() {
    let ledger = Ledger::default();
    let member = |delay| Arc::new(Metered::new(Slow(delay, proposing("A")), ledger.clone()));
    let mut agent = jig_agent::Agent::new(council([0, 30, 30].map(member)), Default::default());
    let handle = agent.handle();
    let cancel = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        handle.cancel();
    };
    let (ended, ()) = tokio::join!(agent.run("Hello"), cancel);
    assert_eq!(ended, Err(jig_agent::Stop::Cancelled.into()));
    let attempts = ledger.attempts();
    let cancelled = attempts.iter().filter(|it| matches!(it.outcome, Outcome::Cancelled));
    assert_eq!((attempts.len(), cancelled.count()), (3, 2));
    assert!(ledger.total().total() > 0);
}
