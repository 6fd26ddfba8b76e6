use jig_llm::Scripted;
use jig_review::{ErrorKind, Omission, Outcome, Reviewer};
use serde_json::{Value, json};

use crate::bench::*;

async fn review(findings: impl IntoIterator<Item = Value>) -> Outcome {
    let base = [
        ("stats.py", STATS),
        ("use.py", "import stats\n\nprint(stats.total([1]))\n"),
        (".env", "KEY=1\n"),
        (".jig/review.toml", "ignore = ['vendor/']\nfloor = 'medium'\n"),
    ];
    let change = [("stats.py", &*[STATS, MEAN].concat()), ("vendor/a/b.py", "x = 1\n")];
    Repository::new(&base, &change).review(&with(&reports(findings))).await
}

fn division(more: Value) -> Value {
    proposal("stats.py", "return total(items) / len(items)", DIVISION, more)
}

#[tokio::test]
async fn each_bad_finding_is_dropped_for_its_reason_and_the_good_one_stays() {
    let bad = [
        (json!({"path": "../stats.py"}), "not safe"),
        (json!({"path": "/stats.py"}), "not safe"),
        (json!({"path": ".git/config"}), "not safe"),
        (json!({"path": ".env", "quote": "KEY=1"}), "closed"),
        (json!({"path": "other.py"}), "does not exist"),
        (json!({"path": "vendor/a/b.py", "quote": "x = 1"}), "ignored"),
        (json!({"id": "a --> b"}), "id is malformed"),
        (json!({"id": "a".repeat(33)}), "id is malformed"),
        (json!({"confidence": 0.5}), "confidence"),
        (json!({"confidence": 90}), "confidence"),
        (json!({"severity": "low"}), "floor"),
        (json!({"severity": "dire"}), "severity is unknown"),
        (json!({"quote": "return total(items) / count"}), "quote"),
        (json!({"quote": " \n"}), "quote"),
        (json!({"title": " "}), "no title"),
        (json!({"title": null}), "malformed"),
    ];
    let outcome =
        review(bad.iter().map(|(more, _)| division(more.clone())).chain([division(json!({}))]))
            .await;
    assert_eq!((outcome.findings.len(), outcome.dropped.len()), (1, bad.len()), "{outcome:#?}");
    for (dropped, (more, reason)) in outcome.dropped.iter().zip(bad) {
        assert!(dropped.reason.contains(reason), "{more}: {}", dropped.reason);
    }
}

#[tokio::test]
async fn the_quote_corrects_the_line_and_duplicates_collapse_while_causes_stay_apart() {
    let outcome = review([
        division(
            json!({"line": 99, "title": "Division by zero if the list is empty", "confidence": 0.7}),
        ),
        division(
            json!({"line": 1, "quote": "+5|def mean(items):\n+6|    return total(items) / len(items)"}),
        ),
        division(
            json!({"title": "A generator has no length", "quote": "\treturn total(items) / len(items)"}),
        ),
        division(json!({"title": "`total` may be given None"})),
        division(json!({"title": "`len` may be given None"})),
    ]);
    let outcome = outcome.await;
    let lines: Vec<_> = outcome.findings.iter().map(|it| (it.line, it.end_line)).collect();
    assert_eq!(lines, [(5, 6), (6, 6), (6, 6), (6, 6)], "{outcome:#?}");
    assert_eq!(outcome.findings[0].title, DIVISION);
}

#[tokio::test]
async fn a_suggestion_is_shown_only_if_it_applies_and_passes_the_gates() {
    let cases = [
        ("len(items)", "max(1, len(items))", Some("    return total(items) / max(1, len(items))")),
        ("len(items)", "max(1, len(items)", None),
        ("len(items)", "size(items)", None),
        ("len(items)", "len(items)", None),
        ("    return total(items) / len(items)", "    # ... rest of the code unchanged ...", None),
        // It is sound in its own file, and leaves a caller in another dangling.
        (&[STATS, MEAN].concat(), &[STATS, MEAN].concat().replace("total", "add_up"), None),
    ];
    let titles = ["Alpha", "Beta", "Gamma", "Delta", "Epsilon", "Zeta"];
    let proposals = cases
        .iter()
        .zip(titles)
        .map(|(it, title)| proposal("stats.py", it.0, title, json!({"suggestion": it.1})));
    let outcome = review(proposals).await;
    for ((_, code, expected), title) in cases.iter().zip(titles) {
        assert_eq!(finding(&outcome, title).suggestion.as_deref(), *expected, "{code}");
    }
}

#[tokio::test]
async fn the_prompt_has_the_whole_function_and_its_callers() {
    let body: String = (0..20).map(|it| format!("    step({it})\n")).collect();
    let old = format!("def work(step):\n{body}");
    let base = [("a.py", &*old), ("b.py", "import a\n\na.work(print)\n")];
    let model = Matcher::default();
    Repository::new(&base, &[("a.py", &old.replace("(19)", "(91)"))]).review(&with(&model)).await;
    let prompt = &model.prompts()[0];
    assert!(
        prompt.contains("2|    step(0)") && prompt.contains("work is used at b.py:3|a.work(print)"),
        "{prompt}"
    );
}

#[tokio::test]
async fn a_large_diff_is_split_and_the_next_run_takes_up_what_was_not_reached() {
    let text = |name: &str| {
        (0..300).map(|it| format!("{name} {it} {}\n", "x".repeat(80))).collect::<String>()
    };
    let repository = Repository::new(&[], &[("a.txt", &text("a")), ("b.txt", &text("b"))]);
    let forge = repository.forge();
    let outcome = with(&reports([])).review(&forge).await.unwrap();
    let left: Vec<_> = outcome.unreviewed.iter().map(|it| (it.path.as_str(), it.reason)).collect();
    assert_eq!(left, [("b.txt", Omission::NotReached)]);

    let model = Matcher::default();
    let outcome = with(&model).review(&forge).await.unwrap();
    assert!(outcome.unreviewed.is_empty() && outcome.failure.is_none());
    let [prompt] = model.prompts().try_into().unwrap();
    assert!(prompt.contains("|b 299 ") && !prompt.contains("|b 0 "));
}

#[tokio::test]
async fn an_answer_without_a_list_of_findings_is_no_clean_review() {
    let model = Scripted::new().say("Looks good.").say("{}").say("{\"summary\": \"Fine\"}");
    let outcome = Repository::new(&[], &[("parse.py", PARSE)]).review(&with(&model)).await;
    assert!(outcome.failure.is_some() && outcome.unreviewed.len() == 1);
}

#[tokio::test]
async fn an_unreadable_agents_file_stops_no_review() {
    let repository = Repository::new(&[("AGENTS.md", "Be exact.\0\0")], &[("a.py", "x = 1\n")]);
    assert!(repository.review(&Reviewer::new()).await.findings.is_empty());
}

#[tokio::test]
async fn malformed_rules_are_refused_by_name() {
    let repository = Repository::new(&[], &[]);
    for (rules, cause) in [
        ("flor = 'low'", "flor"),
        ("version = 2", "version"),
        ("ignore = ['[']", "`[`"),
        ("inline = 0", "inline"),
        ("floor = 'high'\0\0", "is not text"),
        (&"# a remark\n".repeat(200_000), "is too large"),
    ] {
        repository.commit(&[(".jig/review.toml", rules)]);
        let error = Reviewer::new().review(&repository.forge()).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains(cause), "{error}");
    }
}
