//! Each call of a run fails in turn. Running again must end where an untroubled run does.

use jig_review::Reviewer;
use serde_json::Value;

use crate::bench::*;
use crate::fake::{ANN, Fault, World, refuse};

/// Spoils the `nth` request from now. After a crash, no later one arrives either.
pub(crate) fn spoil(pull: &Pull, nth: usize, has_effect: bool, is_crash: bool) {
    let mut seen = 0;
    pull.fake.hook(move |_, _| {
        seen += 1;
        match seen - 1 {
            at if at == nth && has_effect => Some(Fault::Lost),
            at if at >= nth && is_crash => Some(Fault::Instead(refuse(401, "Bad credentials"))),
            at if at == nth => Some(Fault::Instead(refuse(502, "Bad Gateway"))),
            _ => None,
        }
    });
}

/// Leaves the world as the untroubled run does.
async fn converges(
    pull: &Pull,
    reviewer: &Reviewer,
    event: impl FnOnce(&mut World) -> (&'static str, Value),
) {
    let event = event(&mut pull.fake.world());
    let start = pull.fake.world().clone();
    pull.fake.requests();
    pull.deliver(reviewer, &event).await.unwrap();
    let (calls, end) = (pull.fake.requests(), pull.fake.world().clone());
    assert_ne!(start.page_text(), end.page_text());

    for (nth, call) in calls.iter().enumerate() {
        // A read has no effect, and all reads are retried by the same code as the first.
        let ways = [(false, true), (false, false), (true, true), (true, false)];
        let count = if call.is_write() { 4 } else { 1 + usize::from(nth == 0) };
        for (has_effect, is_crash) in ways.into_iter().take(count) {
            let case = format!(
                "call {nth}, {} {}, effect {has_effect}, crash {is_crash}",
                call.method, call.path
            );
            *pull.fake.world() = start.clone();
            spoil(pull, nth, has_effect, is_crash);
            let first = pull.deliver(reviewer, &event).await;
            assert!(is_crash || first.is_ok(), "one failure is survived: {case}: {first:?}");
            if is_crash {
                pull.fake.hook(|_, _| None);
                pull.deliver(reviewer, &event).await.unwrap();
            }
            assert_eq!(pull.fake.world().page_text(), end.page_text(), "{case}");
        }
    }
    pull.fake.hook(|_, _| None);
    *pull.fake.world() = end;
}

#[tokio::test]
async fn a_first_review() {
    converges(&Pull::with_two_faults(), &with(&Matcher::default()), |world| world.pushed()).await;
}

#[tokio::test]
async fn a_review_with_a_comment_on_a_whole_file() {
    let old = format!("import os\n\nprint(os.sep)\n{}", "pass\n".repeat(9));
    let base = [("a.py", &*format!("{old}print(os.name)\n"))];
    let pull =
        Pull::new(&base, &[("a.py", &base[0].1.replace("import os\n\nprint(os.sep)\n", ""))]);
    converges(&pull, &Reviewer::new(), |world| world.pushed()).await;
    assert_eq!(pull.fake.world().threads[0].place, "a.py FILE");
}

#[tokio::test]
async fn a_push_that_fixes_moves_and_adds_and_one_that_reopens() {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    pull.review(&reviewer).await;
    let moved = format!("import os\n{PARSE}\n\nprint(9 / len(os.sep))\n");
    pull.fake.world().push(&[("stats.py", &[STATS, SAFE_MEAN].concat()), ("parse.py", &moved)]);
    converges(&pull, &reviewer, |world| world.pushed()).await;
    assert_eq!(pull.fake.world().threads.len(), 3);

    // A thread that a person resolved must not turn the reopened finding into a dismissal.
    pull.fake.world().threads[1].resolved_by = Some(ANN);
    pull.fake.world().push(&[("stats.py", &[STATS, MEAN].concat())]);
    converges(&pull, &reviewer, |world| world.pushed()).await;
    assert!(pull.fake.world().card().contains("3 open findings"));
}

#[tokio::test]
async fn a_dismissal() {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    pull.review(&reviewer).await;
    converges(&pull, &reviewer, |world| world.reply(INJECTION, ANN, "/jig dismiss")).await;
}
