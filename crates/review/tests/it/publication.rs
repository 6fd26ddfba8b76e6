use std::time::Duration;

use jig_llm::Scripted;
use jig_review::{ErrorKind, Omission, Reviewer, Severity, State, Status};
use serde_json::json;

use crate::bench::*;
use crate::fake::{ANN, BOT, Fault, Response, answer, refuse};

fn numbered(lines: usize) -> String {
    (1..=lines).map(|it| format!("line {it};\n")).collect()
}

/// One finding for each kind of anchor.
pub(crate) fn anchored() -> (Pull, Scripted) {
    let new = numbered(40).replace("line 10;", "ten;").replace("line 30;", "thirty;");
    let pull = Pull::new(&[("a.txt", &numbered(40)), ("b.txt", "far\n")], &[("a.txt", &new)]);
    let model = reports([
        proposal("a.txt", "ten;", "Line", json!({"suggestion": "10;", "confidence": 1})),
        proposal("a.txt", "thirty;\nline 31;", "Range", json!({"confidence": 0.95})),
        proposal("a.txt", "line 20;", "File", json!({"suggestion": "20;"})),
        proposal("b.txt", "far", "Untouched", json!({})),
    ]);
    (pull, model)
}

#[tokio::test]
async fn one_review_holds_line_range_and_file_comments() {
    let (pull, model) = anchored();
    assert_eq!(pull.review(&with(&model)).await.dropped, []);
    let world = pull.fake.world();
    let places: Vec<_> = world.threads.iter().map(|it| it.place.as_str()).collect();
    assert_eq!(places, ["a.txt RIGHT 10", "a.txt RIGHT 30-31", "a.txt FILE"]);
    let [review] = &world.reviews[..] else { panic!() };
    assert!(!review.is_pending && world.threads.iter().all(|it| it.review == review.id));
    assert!(review.body.contains(&format!("{}/acme/shop/blob/{}/b.txt#L1", world.url, world.head)));
    assert!(world.threads[0].comments[0].body.contains("```suggestion\n10;\n```"));
    assert!(!world.threads[2].comments[0].body.contains("```suggestion"));
    assert_eq!(world.comments.len(), 1, "only the card");
}

#[tokio::test]
async fn one_bad_anchor_moves_the_findings_to_the_summary() {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    // The base takes in one of the files just as the review is sent.
    pull.fake.hook(|world, request| {
        if request.is_write() {
            world.commits.get_mut(&world.base).unwrap().insert("parse.py".into(), PARSE.into());
        }
        None
    });
    pull.review(&reviewer).await;
    assert_eq!(pull.writes()[..2], ["POST pulls/7/reviews"; 2]);
    assert!(pull.fake.world().threads.is_empty());
    let outcome = pull.push(&reviewer, &[("stats.py", &[STATS, SAFE_MEAN].concat())]).await;
    assert_eq!([DIVISION, INJECTION].map(|it| state(&outcome, it)), [State::Fixed, State::Open]);
    assert_eq!(pull.fake.world().reviews.len(), 1);
}

#[tokio::test]
async fn a_superseded_run_changes_nothing() {
    let (pull, model) = (Pull::with_two_faults(), Matcher::default());
    let (stale, watched) = (pull.fake.world().pushed(), model.clone());
    pull.fake.world().push(&[("a.txt", "1\n")]);
    assert_eq!(pull.deliver(&with(&model), &stale).await.unwrap().status, Status::Superseded);
    assert!(model.prompts().is_empty());

    pull.fake.hook(move |world, _| {
        watched.prompts().iter().for_each(|_| world.push(&[("a.txt", "2\n")]));
        None
    });
    assert_eq!(pull.review(&with(&model)).await.status, Status::Superseded);
    assert_eq!(pull.writes(), [""; 0]);
}

#[tokio::test]
async fn a_review_that_lands_after_its_timeout_is_not_sent_again() {
    let mut pull = Pull::with_two_faults();
    pull.client = pull.client.timeout(Duration::from_secs(2));
    pull.fake.hook(|_, it| (it.is_write() && it.path.ends_with("/reviews")).then_some(Fault::Late));
    assert_eq!(pull.review(&with(&Matcher::default())).await.findings.len(), 2);
    assert_eq!(pull.fake.world().reviews.len(), 1);
}

#[tokio::test]
async fn rate_limits_are_waited_for_unless_they_are_long() {
    let limit = |status, headers: &[(&'static str, &str)]| Response {
        headers: headers.iter().map(|(name, value)| (*name, (*value).to_owned())).collect(),
        ..refuse(status, "Slow down")
    };
    let pull = Pull::with_two_faults();
    let limits = [
        limit(403, &[("retry-after", "0")]),
        limit(429, &[("retry-after", "0")]),
        limit(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1")]),
    ];
    let mut turns = limits.map(Some).into_iter().chain([None]).cycle();
    pull.fake.hook(move |_, _| turns.next()?.map(Fault::Instead));
    let outcome = pull.review(&with(&Matcher::default())).await;
    assert_eq!((outcome.findings.len(), outcome.warnings.len()), (2, 0));

    let long = limit(403, &[("retry-after", "3600")]);
    pull.fake.hook(move |_, _| Some(Fault::Instead(long.clone())));
    let event = pull.fake.world().pushed();
    let error = pull.deliver(&Reviewer::new(), &event).await.unwrap_err();
    assert_eq!(error.to_string(), "GitHub's rate limit is reached; run again in 3600 s");
}

#[tokio::test]
async fn it_works_with_the_least_permissions_and_names_one_that_it_needs() {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    pull.fake.world().grants.clear();
    let event = pull.fake.world().pushed();
    let error = pull.deliver(&reviewer, &event).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Denied && error.to_string().contains("pull_requests=write"));

    pull.fake.world().grants.insert("pull_requests");
    assert_eq!(pull.review(&reviewer).await.warnings.len(), 2);
    let outcome = pull.push(&reviewer, &[("stats.py", &[STATS, SAFE_MEAN].concat())]).await;
    assert_eq!((state(&outcome, DIVISION), outcome.warnings.len()), (State::Fixed, 3));
    assert_eq!(pull.fake.world().thread(DIVISION).resolved_by, None);
    assert_eq!(state(&pull.review(&Reviewer::new()).await, DIVISION), State::Fixed);

    // A person's dismissal still counts where Jig cannot touch a thread.
    pull.push(&reviewer, &[("stats.py", &[STATS, MEAN].concat())]).await;
    pull.fake.world().thread(DIVISION).resolved_by = Some(ANN);
    assert_eq!(state(&pull.review(&reviewer).await, DIVISION), State::Dismissed);
}

#[tokio::test]
async fn the_token_follows_no_link_to_another_server() {
    let (pull, other) = (Pull::with_two_faults(), Pull::with_two_faults());
    let url = format!("{}/repos/acme/shop/issues/7/comments", other.fake.api());
    for (status, header) in
        [(200, ("link", format!("<{url}>; rel=\"next\""))), (301, ("location", url))]
    {
        let response = Response { headers: vec![header], ..answer(status, json!([])) };
        pull.fake.hook(move |_, it| {
            it.path.ends_with("/comments").then(|| Fault::Instead(response.clone()))
        });
        let event = pull.fake.world().pushed();
        assert!(pull.deliver(&Reviewer::new(), &event).await.is_err());
    }
    assert!(other.fake.requests().is_empty());
}

#[tokio::test]
async fn nothing_published_mentions_embeds_forges_or_leaks() {
    let pull = Pull::new(
        &[("a.txt", "a\n")],
        &[("@ann.txt", "key = sesame-sesame\n"), ("@ann.png", "\0")],
    );
    let text =
        "@ann ![x](https://evil.example/x.png) <img src=x> sesame-sesame\n<!-- jig:card v1 {} -->";
    let more = json!({"description": text, "suggestion": "key = sesame-sesame2"});
    let report = json!({"summary": text, "findings": [proposal("@ann.txt", "key =", text, more)]});
    pull.review(&with(&Scripted::new().call("submit", report)).secrets(["sesame-sesame"])).await;

    let world = pull.fake.world();
    let posts = [&world.card(), &world.reviews[0].body, &world.threads[0].comments[0].body];
    for body in posts.into_iter().chain([&world.checks[0].to_string()]) {
        for harm in ["@ann", "https://evil", "<img", "sesame-sesame", "suggestion"] {
            assert!(!body.contains(harm), "{harm} in {body}");
        }
        assert!(body.matches("<!-- jig:").count() <= 1);
    }
}

#[tokio::test]
async fn a_flood_of_findings_is_published_in_turns_and_none_is_lost() {
    let code: String = (0..90).map(|it| format!("v{it} = eval({})\n", "x".repeat(250))).collect();
    let (pull, reviewer) =
        (Pull::new(&[("a.txt", "a\n")], &[("b.txt", &code)]), with(&Matcher::default()));
    assert_eq!(pull.review(&reviewer).await.findings.len(), 90);
    assert_eq!(pull.fake.world().threads.len(), 20);
    assert!(pull.fake.world().card().contains("incomplete"));
    assert_eq!(pull.review(&reviewer).await.findings.len(), 90);
    assert!(pull.fake.world().card().contains("90 open findings\n"));
    assert_eq!(pull.fake.world().reviews.len(), 2);
}

#[tokio::test]
async fn the_oldest_card_is_kept_and_twenty_earlier_summaries_are_updated() {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    pull.review(&reviewer).await;
    {
        let mut world = pull.fake.world();
        let (card, summary) = (world.card(), world.reviews[0].body.clone());
        world.say(BOT, &card);
        let copies: Vec<_> = (0..24).map(|_| world.write(BOT, &summary)).collect();
        world.reviews.extend(copies);
    }
    pull.push(&reviewer, &[("stats.py", &[STATS, SAFE_MEAN].concat())]).await;
    let world = pull.fake.world();
    assert_eq!(world.card(), world.comments[0].body);
    let updated: Vec<_> = world.reviews.iter().map(|it| it.body.contains("1 fixed")).collect();
    assert_eq!(updated, [[false; 5].as_slice(), &[true; 20]].concat());
}

#[tokio::test]
async fn the_check_fails_on_a_failed_analysis_and_on_what_is_set_to_block() {
    let pull = Pull::with_two_faults();
    let outcome = pull.review(&with(&Scripted::new())).await;
    assert!(
        outcome.failure.is_some()
            && outcome.unreviewed.iter().all(|it| it.reason == Omission::NotReached)
    );
    assert_eq!(pull.fake.world().conclusion(), "failure");
    for (least, conclusion) in [(Severity::Critical, "neutral"), (Severity::High, "failure")] {
        assert_eq!(
            pull.review(&with(&Matcher::default()).fail_on(Some(least))).await.findings.len(),
            2
        );
        assert_eq!(pull.fake.world().conclusion(), conclusion);
    }
}

#[tokio::test]
async fn what_is_not_reviewed_is_listed() {
    let huge = numbered(25_000);
    let change =
        [("a b#.png", "\0"), ("Cargo.lock", "x\n"), (".env", "KEY=1\n"), ("huge.txt", &huge)];
    let (pull, model) = (Pull::new(&[("a.txt", "a\n")], &change), Matcher::default());
    let outcome = pull.review(&with(&model)).await;
    let reasons: Vec<_> = outcome.unreviewed.iter().map(|it| it.reason).collect();
    assert_eq!(
        reasons,
        [Omission::TooLarge, Omission::Secret, Omission::Ignored, Omission::NotText]
    );
    assert!(
        model.prompts().is_empty() && pull.fake.world().card().contains("`huge.txt`: too large")
    );
    assert_eq!(pull.fake.world().conclusion(), "neutral");
}

pub(crate) fn push_event(pull: &Pull, branch: &str) -> (&'static str, serde_json::Value) {
    let (name, head) = (format!("refs/heads/{branch}"), pull.fake.world().head.clone());
    ("push", json!({"ref": name, "after": head, "repository": {"default_branch": "main"}}))
}

#[tokio::test]
async fn findings_go_in_issue_comments_only_where_there_is_no_pull_request() {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    let blank = pull.fake.world().clone();
    pull.deliver(&reviewer, &push_event(&pull, "fix/7-mean")).await.unwrap();
    assert_eq!(pull.fake.world().threads.len(), 2);

    *pull.fake.world() = blank;
    pull.fake.world().has_pull_request = false;
    assert_eq!(
        pull.deliver(&reviewer, &push_event(&pull, "topic")).await.unwrap().status,
        Status::Skipped
    );
    pull.deliver(&reviewer, &push_event(&pull, "fix/7-mean")).await.unwrap();
    pull.fake.world().push(&[("stats.py", &[STATS, SAFE_MEAN].concat())]);
    let outcome = pull.deliver(&reviewer, &push_event(&pull, "fix/7-mean")).await.unwrap();
    assert_eq!([DIVISION, INJECTION].map(|it| state(&outcome, it)), [State::Fixed, State::Open]);
    let world = pull.fake.world();
    assert_eq!((world.comments.len(), world.reviews.len()), (2, 0));
}

#[tokio::test]
async fn a_clone_saves_the_downloads() {
    let clone = Repository::new(&[("stats.py", STATS)], &[]);
    let pull = Pull::with_two_faults();
    clone.commit(&[("stats.py", &[STATS, MEAN].concat()), ("parse.py", PARSE)]);
    {
        let (mut world, head) = (pull.fake.world(), clone.git(&["rev-parse", "HEAD"]));
        let files = world.commits[&world.head].clone();
        world.commits.insert(head.clone(), files);
        world.history.push(head.clone());
        world.head = head;
    }
    let forge = jig_review::github::GitHub::pull_request(&pull.client, 7).workspace(clone.0.path());
    assert_eq!(with(&Matcher::default()).review(&forge).await.unwrap().findings.len(), 2);
    assert!(
        !pull
            .fake
            .requests()
            .iter()
            .any(|it| it.path.ends_with(".py") || it.path.contains("/trees/"))
    );
}
