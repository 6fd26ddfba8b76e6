//! `find_context`, `outline_file` and `apply_patch`.

use jig_context::{O200k, Tokenizer};
use jig_tools::View;
use serde_json::json;

use super::{Project, answer};

#[tokio::test]
async fn context_keeps_to_its_budget_in_either_view_and_counts_as_shown() {
    let levy = |n| format!("def levy_{n}(amount):\n    return amount * {n}\n\n\n");
    let project = Project::new(&[("levies.py", &(0..60).map(levy).collect::<String>())]);
    for (view, row) in
        [(View::Plain, "|    return amount * 7\n"), (View::Indents, ":4|return amount * 7\n")]
    {
        let bench = project.bench().view(view);
        for budget in [60, 300] {
            let arguments = json!({"task": "levy_7 takes the wrong amount", "budget": budget});
            let found = answer(&bench.extra_tools(), "find_context", arguments).await;
            assert!(found.contains(&format!("30{row}")), "{found}");
            assert!(O200k.count(&found) <= budget, "{found}");
        }
        assert!(bench.shown()["levies.py"].iter().any(|lines| lines.contains(&30)));
    }
}

#[tokio::test]
async fn each_says_what_to_try_when_it_has_nothing_to_give() {
    let project = Project::new(&[]);
    let tools = project.bench().extra_tools();
    for (tool, arguments, expected) in [
        ("outline_file", json!({"path": "pkg/fees.py"}), "1-2 def rate():\n5-6 def floor():\n"),
        ("outline_file", json!({"path": ".gitignore"}), "No definitions were found"),
        ("find_context", json!({"task": " "}), "Malformed/arguments: give the task"),
        ("find_context", json!({"task": "zebra"}), "No code matches"),
        ("find_context", json!({"task": "floor", "budget": 1}), "Failed/range: nothing fits"),
    ] {
        let answer = answer(&tools, tool, arguments).await;
        assert!(answer.starts_with(expected), "{answer}");
    }
    let patch =
        "pkg/fees.py\n<<<<<<< SEARCH\n    return 2\n=======\n    return 3\n>>>>>>> REPLACE\n";
    let refusal = answer(&tools, "apply_patch", json!({"patch": patch})).await;
    assert!(
        refusal.starts_with("Refused/ambiguous") && !refusal.contains("replace_all"),
        "{refusal}"
    );
}
