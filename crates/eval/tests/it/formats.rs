use jig_eval::swebench::{self, Harness, Import};
use jig_eval::{Report, Verdict, WithCommand};
use serde_json::json;

use crate::Lab;
use crate::compare::report;

const HOSTILE: &str = "</pre><script>alert(\"x\")</script>]]>&\u{1b}\0";

fn hostile() -> Report {
    let mut report = report(&["sf", "b"]);
    (report.labels.suite, report.labels.agent) = (HOSTILE.into(), HOSTILE.into());
    for run in &mut report.tasks {
        (run.reason, run.patch, run.failing) =
            (HOSTILE.into(), format!("+{HOSTILE}\n"), vec![HOSTILE.into()]);
        run.name += HOSTILE;
    }
    report
}

#[test]
fn junit_is_well_formed_and_counts_each_kind() {
    let xml = hostile().junit(Some(&report(&["ss"])));
    let document = roxmltree::Document::parse(&xml).unwrap();

    let count = |name| document.descendants().filter(|it| it.has_tag_name(name)).count();
    assert_eq!(["testcase", "failure", "error", "script"].map(count), [3, 1, 1, 0]);
    assert_eq!(document.root_element().attribute("failures"), Some("1"));
}

#[test]
fn the_page_keeps_text_as_text_and_needs_nothing_else() {
    for page in [
        hostile().html(None),
        hostile().html(Some(&report(&["s"]))),
        hostile().html(Some(&hostile())),
    ] {
        assert!(page.contains("<svg") && page.contains("<ins>+&#60;/pre&#62;"));
        assert!(
            ["<script", "src=", "http:", "https:", "\u{1b}", "NaN"]
                .iter()
                .all(|it| !page.contains(it))
        );
    }
    assert!(!Report::default().html(Some(&Report::default())).contains("NaN"));
}

#[test]
fn reports_of_the_first_version_load_and_later_ones_are_refused() {
    let lab = Lab::new(&[]);
    let load = |version: u32| {
        let tasks = json!([{"name": "a", "verdict": "solved", "metrics": {"rounds": 2, "new": 1}}]);
        let old = json!({"format": "jig-eval-report", "version": version, "labels": {"suite": "s"}, "tasks": tasks});
        std::fs::write(lab.report_path(), old.to_string()).unwrap();
        Report::load(lab.report_path())
    };
    let summary = load(1).unwrap().summary();
    assert_eq!((summary.solved, summary.metrics.rounds), (1, 2));
    assert!(load(2).unwrap_err().to_string().ends_with("up to version 1, not 2"));

    let path = lab.out.path().join("saved.json");
    hostile().save(&path).unwrap();
    assert_eq!(Report::load(&path).unwrap(), hostile());
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!([0, 1, 2].map(|at| &saved["tasks"][at]["matched"]), [true, false, false]);
}

#[tokio::test]
async fn an_instance_becomes_a_task_and_its_patch_a_prediction() {
    let lab = Lab::new(&[]);
    let commit = lab.commit("Start", &[("rate.txt", "2\n")]);
    std::fs::create_dir(lab.out.path().join("acme")).unwrap();
    std::os::unix::fs::symlink(lab.root(), lab.out.path().join("acme/fees")).unwrap();
    let patch =
        "diff --git a/rate.txt b/rate.txt\n--- a/rate.txt\n+++ b/rate.txt\n@@ -1 +1 @@\n-2\n+3\n";
    let plain = json!({
        "instance_id": "acme__fees-1", "repo": "acme/fees", "base_commit": commit, "patch": patch, "test_patch": "",
        "problem_statement": "The rate is wrong", "FAIL_TO_PASS": "[\"a::b\"]", "PASS_TO_PASS": ["c"],
    });
    let pro = json!({
        "instance_id": "instance_acme__fees-2", "repo": "acme/fees", "base_commit": commit,
        "problem_statement": "\"Wrong\\nrate\"", "requirements": "- 3", "interface": null,
        "fail_to_pass": r#"['it\'s \xe9', "b, c"]"#, "pass_to_pass": "[]",
    });
    let file = lab.out.path().join("lite.jsonl");
    std::fs::write(&file, format!("{plain}\n{pro}\n")).unwrap();

    let judged = Import::new(lab.out.path()).checks(["pytest"]).load(&file).unwrap().tasks;
    assert_eq!([&judged[0].fail_to_pass, &judged[0].pass_to_pass], [&["a::b"], &["c"]]);
    assert_eq!(judged[1].fail_to_pass, ["it's é", "b, c"]);
    assert_eq!(judged[1].goal, "Wrong\nrate\n\nRequirements:\n- 3");

    let suite = Import::new(lab.out.path()).load(&file).unwrap();
    lab.runner(suite, WithCommand::new("echo 3 > rate.txt")).run(lab.report_path()).await.unwrap();
    let report = Report::load(lab.report_path()).unwrap();
    assert!(report.tasks.iter().all(|run| run.verdict == Verdict::NoOracle));
    let [plain, pro] =
        [Harness::SweBench, Harness::SweBenchPro].map(|it| swebench::predictions(&report, 1, it));
    assert_eq!(
        (&plain[0]["instance_id"], &plain[0]["model_name_or_path"]),
        (&json!("acme__fees-1"), &json!("jig-command"))
    );
    assert!(plain[0]["model_patch"].as_str().unwrap().ends_with("-2\n+3\n"));
    assert_eq!(pro[1]["patch"], plain[0]["model_patch"]);

    std::fs::write(&file, "\n{\"instance_id\": \"x\"}").unwrap();
    let error = Import::new(lab.out.path()).load(&file).unwrap_err().to_string();
    assert!(error.ends_with("lite.jsonl, line 2: missing field `repo`"), "{error}");
    let blank =
        json!({"instance_id": "x", "repo": "a/b", "base_commit": "c", "problem_statement": " "});
    std::fs::write(&file, blank.to_string()).unwrap();
    let error = Import::new(lab.out.path()).load(&file).unwrap_err().to_string();
    assert!(error.ends_with("line 1, field `problem_statement`: it is empty"), "{error}");
}
