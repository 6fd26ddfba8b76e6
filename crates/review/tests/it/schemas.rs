//! Checks Jig's requests against the schemas that GitHub publishes.
//! `scripts/github-schemas` installs them.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::bench::*;
use crate::fake::{ANN, Fault, Request, refuse};
use crate::publication::{anchored, push_event};

/// Makes every kind of request that Jig can.
async fn tour() -> Vec<Request> {
    let (pull, reviewer) = (Pull::with_two_faults(), with(&Matcher::default()));
    let blank = pull.fake.world().clone();
    pull.fake.world().page = 1;
    pull.review(&reviewer).await;
    let event = pull.fake.world().reply(INJECTION, ANN, "/jig dismiss");
    pull.deliver(&reviewer, &event).await.unwrap();
    pull.push(&reviewer, &[("stats.py", &[STATS, SAFE_MEAN].concat())]).await;
    pull.push(&reviewer, &[("stats.py", &[STATS, MEAN].concat())]).await;
    *pull.fake.world() = blank;
    pull.fake.world().has_pull_request = false;
    pull.deliver(&reviewer, &push_event(&pull, "fix/7-mean")).await.unwrap();

    let (other, model) = anchored();
    let mut refusal = Some(Fault::Instead(refuse(502, "Bad Gateway")));
    other.fake.hook(move |_, request| refusal.take_if(|_| request.path.ends_with("/events")));
    other.review(&with(&model)).await;
    [pull.fake.requests(), other.fake.requests()].concat()
}

#[tokio::test]
async fn every_request_fits_githubs_schemas() {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = std::env::var_os("JIG_GITHUB_SCHEMAS")
        .map_or(home.join("../../target/github-schemas"), PathBuf::from);
    if !folder.join("node_modules").exists() {
        assert!(std::env::var_os("CI").is_none(), "run scripts/github-schemas");
        return;
    }
    let sound = tour().await.into_iter();
    let mut requests: Vec<_> = sound
        .map(|it| json!({"method": it.method, "path": it.path, "query": it.query, "body": it.body}))
        .collect();
    // The checker must be able to object.
    let post =
        |path: &str, body| json!({"method": "POST", "path": path, "query": {}, "body": body});
    let reviews = "/api/v3/repos/a/b/pulls/7/reviews";
    let first_bad = requests.len();
    requests.extend([
        post(reviews, json!({"event": "COMMENTED"})),
        post(reviews, json!({"comments": [{"path": "a", "body": "b", "subject_type": "file"}]})),
        post("/api/v3/repos/a/b/pulls/7/review", json!({})),
        post("/api/graphql", json!({"query": "query { viewer { loginName } }", "variables": {}})),
        post(
            "/api/graphql",
            json!({"query": "query($id: ID!) { node(id: $id) { id } }", "variables": {}}),
        ),
    ]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Value::from(requests).to_string()).unwrap();

    let output = Command::new("node")
        .arg(home.join("tests/schemas.cjs"))
        .arg(&folder)
        .arg(file.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let verdicts: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let (sound, bad) = verdicts.split_at(first_bad);
    assert_eq!(sound.iter().find(|it| !it["fault"].is_null()), None);
    assert!(bad.iter().all(|it| it["fault"].is_string()), "{bad:?}");

    let operations: std::collections::BTreeSet<_> =
        sound.iter().map(|it| it["operation"].as_str().unwrap()).collect();
    assert_eq!(
        Vec::from_iter(operations).join(" "),
        OPERATIONS.split_whitespace().collect::<Vec<_>>().join(" ")
    );
}

const OPERATIONS: &str = "
    addPullRequestReviewThread checks/create checks/list-for-ref checks/update git/get-ref git/get-tree
    issues/add-labels issues/create-comment issues/get issues/list-comments issues/list-labels-on-issue
    issues/remove-label issues/update-comment node pulls/create-reply-for-review-comment
    pulls/create-review pulls/delete-pending-review pulls/get pulls/list pulls/list-files
    pulls/list-reviews pulls/submit-review pulls/update-review pulls/update-review-comment
    repos/compare-commits-with-basehead repos/get-collaborator-permission-level repos/get-content repository
    resolveReviewThread unresolveReviewThread viewer";
