use futures::executor::block_on;
use jig_tools::Workbench;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{FEES, Project, answer, transcript};

/// Reads the file, has it become `now`, and makes the calls.
async fn after_a_change(now: &str, script: &str) -> (String, Option<String>) {
    let project = Project::new(&[]);
    let tools = project.bench().tools();
    answer(&tools, "read_file", json!({"path": "pkg/fees.py"})).await;
    project.write("pkg/fees.py", now);
    (transcript(&tools, script).await, project.read("pkg/fees.py"))
}

#[tokio::test]
async fn a_change_that_rests_on_a_stale_read_is_refused_and_the_news_is_shown() {
    // `floor` now starts where `rate` did.
    let shifted = format!("import os\nimport re\nimport sys\n\n{FEES}");
    let renamed = FEES.replace("floor", "least");
    let overwrite =
        r#"create_file {"path": "pkg/fees.py", "content": "x = 1\n", "overwrite": true}"#;
    let elsewhere =
        format!("read_file {{\"path\": \"pkg/fees.py\", \"end_line\": 1}}\n{overwrite}");
    let cases = [
        (
            &shifted,
            r#"edit_file {"path": "pkg/fees.py", "old": ["6:4|return 2"], "new": ["4|return 0"]}"#,
        ),
        (&shifted, r##"edit_file {"path": "pkg/fees.py", "insert_line": 4, "text": "# Least."}"##),
        (
            &renamed,
            r#"edit_file {"path": "pkg/fees.py", "old_string": "floor", "new_string": "low"}"#,
        ),
        (&renamed, r#"delete_file {"path": "pkg/fees.py"}"#),
        (&renamed, &elsewhere),
    ];
    let mut all = String::new();
    for (now, script) in cases {
        let (transcript, text) = after_a_change(now, script).await;
        assert!(transcript.contains("Refused/stale") && text.as_ref() == Some(now), "{transcript}");
        all += &transcript;
    }
    insta::assert_snapshot!(all);
}

#[tokio::test]
async fn an_edit_elsewhere_keeps_the_other_change_and_tells_of_it() {
    let script =
        r#"edit_file {"path": "pkg/fees.py", "old_string": "def rate", "new_string": "def fee"}"#;
    let now = format!("{FEES}\n\nLIMIT = 9\n");
    let (transcript, text) = after_a_change(&now, script).await;
    assert_eq!(text.unwrap(), now.replace("rate", "fee"));
    insta::assert_snapshot!(transcript);
}

#[tokio::test]
async fn a_model_that_knows_of_the_change_is_not_held_up() {
    let delete = r#"delete_file {"path": "pkg/fees.py"}"#;
    let now = FEES.replace("floor", "least");
    for first in [
        delete,
        r#"read_file {"path": "pkg/fees.py", "start_line": 5, "end_line": 5}"#,
        r#"edit_file {"path": "pkg/fees.py", "old_string": "least", "new_string": "lowest"}"#,
    ] {
        let (transcript, text) = after_a_change(&now, &format!("{first}\n{delete}")).await;
        assert_eq!(text, None, "{transcript}");
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_change_is_noticed_and_no_unseen_line_counts_as_shown(
        before in "((a|é|ab| )?\r?\n){1,6}a?",
        now in "((a|é|ab|new| )?\r?\n){0,6}a?",
        end in 1..5_usize,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let (file, root) = (folder.path().join("a.txt"), jig_files::Root::new(folder.path()).unwrap());
        let bench = Workbench::on(root);
        let call = |name, arguments| block_on(answer(&bench.tools(), name, arguments));
        std::fs::write(&file, &before).unwrap();
        call("read_file", json!({"path": "a.txt", "end_line": end}));
        std::fs::write(&file, &now).unwrap();

        let mut read = before.lines().take(end);
        for number in bench.shown().into_values().flatten().flatten() {
            let line = now.lines().nth(number - 1).unwrap();
            prop_assert!(read.any(|it| it == line), "line {number}");
        }
        let deleted = call("delete_file", json!({"path": "a.txt"}));
        prop_assert_eq!(deleted.starts_with("Refused/stale"), before != now, "{}", deleted);
        call("delete_file", json!({"path": "a.txt"}));
        prop_assert!(!file.exists());
    }
}
