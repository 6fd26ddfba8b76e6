use serde_json::{Value, json};

use crate::bench::*;

const CALL: &str = "value = eval(text)";

/// Reports the injection in `a.py`, makes `change`, and reports `later`, in which an id of `OLD`
/// stands for the first finding's. Gives the open findings, and whether each has that id.
async fn after(change: &[(&str, &str)], later: &[Value]) -> Vec<(String, bool)> {
    let repository = Repository::new(&[], &[("a.py", PARSE)]);
    let forge = repository.forge();
    let first = with(&reports([proposal("a.py", CALL, INJECTION, json!({}))]))
        .review(&forge)
        .await
        .unwrap();
    let id = &first.findings[0].id;
    repository.write(change);
    let later =
        later.iter().map(|it| serde_json::from_str(&it.to_string().replace("OLD", id)).unwrap());
    let model = reports(later).call("submit", json!({"verdicts": []}));
    let outcome = with(&model).review(&forge).await.unwrap();
    assert_eq!(outcome.failure, None);
    outcome.findings.iter().map(|it| (format!("{}:{}", it.path, it.line), it.id == *id)).collect()
}

fn expected(findings: &[(&str, bool)]) -> Vec<(String, bool)> {
    findings.iter().map(|(place, is_old)| ((*place).to_owned(), *is_old)).collect()
}

#[tokio::test]
async fn a_finding_follows_its_code_to_another_file_unreported() {
    let change = [("a.py", ""), ("b.py", &*format!("import os\n{PARSE}"))];
    assert_eq!(after(&change, &[]).await, expected(&[("b.py:3", true)]));
}

#[tokio::test]
async fn other_words_for_the_same_cause_keep_the_id_and_another_cause_does_not() {
    let change = [("a.py", &*format!("import os\n{PARSE}"))];
    let reworded = proposal("a.py", CALL, "Untrusted input gets run", json!({}));
    assert_eq!(after(&change, &[reworded]).await, expected(&[("a.py:3", true)]));
    let other = proposal("a.py", CALL, "Trailing spaces raise an error", json!({"id": "OLD"}));
    assert_eq!(after(&change, &[other]).await, expected(&[("a.py:3", true), ("a.py:3", false)]));
}

#[tokio::test]
async fn a_claimed_id_is_reused_only_if_compatible() {
    let change =
        [("a.py", &*PARSE.replace("eval(text)", "exec(text, {})")), ("b.py", "exec(input())\n")];
    let claim = |path, more| proposal(path, "exec(", "Arbitrary code execution", more);
    assert_eq!(
        after(&change, &[claim("a.py", json!({"id": "OLD"}))]).await,
        expected(&[("a.py:2", true)])
    );
    for wrong in [
        claim("b.py", json!({"id": "OLD"})),
        claim("a.py", json!({"id": "OLD", "category": "performance"})),
    ] {
        assert_eq!(after(&change, &[wrong]).await.len(), 2);
    }
}

#[tokio::test]
async fn a_match_by_meaning_must_be_unambiguous() {
    let renamed = PARSE.replace("text", "source");
    let at = |path| proposal(path, "value = eval(source)", INJECTION, json!({}));
    assert_eq!(
        after(&[("a.py", ""), ("b.py", &renamed)], &[at("b.py")]).await,
        expected(&[("b.py:2", true)])
    );

    let twice =
        after(&[("a.py", ""), ("b.py", &renamed), ("c.py", &renamed)], &[at("b.py"), at("c.py")])
            .await;
    assert_eq!(twice, expected(&[("a.py:2", true), ("b.py:2", false), ("c.py:2", false)]));
    let copy = after(&[("b.py", &renamed)], &[at("b.py")]).await;
    assert_eq!(copy, expected(&[("a.py:2", true), ("b.py:2", false)]));
}
