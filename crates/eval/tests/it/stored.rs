//! Files that a released Jig wrote. They must go on loading, so never write them again.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use jig_eval::Verdict::{AlreadyPassing, Blocked, Failed, NoOracle, Solved};
use jig_eval::swebench::{self, Harness};
use jig_eval::{
    Assignment, Attempt, Changes, Identity, Report, Solver, Status, Suite, Task, async_trait,
};
use serde_json::{Value, json};

use crate::Lab;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

/// Every value in `old` is in `new`, which may have more fields.
fn assert_holds(new: &Value, old: &Value) {
    match old {
        Value::Object(fields) => fields.iter().for_each(|(key, old)| assert_holds(&new[key], old)),
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()));
            items.iter().enumerate().for_each(|(at, old)| assert_holds(&new[at], old));
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
fn a_suite_of_version_1_loads_whole() {
    let suite = Suite::load(path("suite-1.json")).unwrap();

    let files = |files: &[(&str, Option<&str>)]| {
        let files = files.iter().map(|(path, text)| (path.to_string(), text.map(Into::into)));
        Some(Changes::Files(files.collect()))
    };
    let mut first = Task::new("raise", "Change rate.txt to 3").with_check("grep 3 rate.txt");
    first.fail_to_pass = vec!["sh tests/more.sh".into()];
    first.pass_to_pass = vec!["test -f rate.txt".into()];
    (first.dir, first.hidden_dir) = (Some("project".into()), Some("hidden".into()));
    (first.max_tokens, first.tags) = (NonZeroU64::new(9_000), vec!["line".into()]);
    first.setup = files(&[("rate.txt", Some("2\n"))]);
    first.hidden_tests = files(&[("tests/new.sh", Some("true\n")), ("tests/check.sh", None)]);
    let diff = "--- a/rate.txt\n+++ b/rate.txt\n@@ -1 +1 @@\n-2\n+3\n";
    first.solution = Some(Changes::Diff(diff.into()));
    assert_eq!((&*suite.name, suite.tasks.len(), suite.warnings.len()), ("fees", 6, 0));
    assert_eq!(suite.tasks[0], first);
    assert!(!suite.tasks[2].expect_pass && !suite.tasks[4].expect_writes);
    assert_eq!(suite.tasks[5].commit.as_deref(), Some("v1"));
}

#[test]
fn a_report_of_version_1_loads_whole() {
    let (lab, report) = (Lab::new(&[]), Report::load(path("report-1.json")).unwrap());

    let verdicts: Vec<_> = report.tasks.iter().map(|run| run.verdict).collect();
    assert_eq!(verdicts, [Solved, Failed, NoOracle, AlreadyPassing, Blocked]);
    assert_eq!(
        (report.tasks[0].claim, report.tasks[0].exact),
        (Some(Status::Verified), Some(true))
    );
    assert_eq!(report.tasks[1].tests_changed, ["tests/check.sh"]);
    assert_eq!(report.summary().score(report.cost_weight), Some(0.1875));
    report.save(lab.report_path()).unwrap();
    let [new, old] = [std::fs::read_to_string(lab.report_path()).unwrap(), text("report-1.json")]
        .map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_holds(&new, &old);
}

/// Has the labels of the agent that made the samples.
struct Sample;

#[async_trait]
impl Solver for Sample {
    fn identity(&self) -> Identity {
        let mut identity = Identity::new("sample");
        identity.models.push("scripted".into());
        identity
    }

    async fn work(&self, _: &Assignment) -> Result<Attempt, jig_eval::Blocked> {
        Ok(Attempt::new("It is 1."))
    }
}

/// It also shows that a suite's hash is still made as it was.
#[tokio::test]
async fn a_journal_of_version_1_resumes() {
    // Results of two releases are never mixed, so the sample has to claim this one.
    let journal = text("journal-1.jsonl").replace("0.1.0", env!("CARGO_PKG_VERSION"));
    let lab = Lab::new(&[
        ("suite.json", &text("suite-1.json")),
        ("report.json.partial", &journal),
        ("project/rate.txt", "1\n"),
        ("hidden/tests/more.sh", "grep 3 rate.txt\n"),
    ]);
    let runner = lab.runner(Suite::load(lab.root().join("suite.json")).unwrap(), Sample);

    let ending = runner.max_tasks(5).run(lab.root().join("report.json")).await.unwrap();

    let (new, old) = (ending.load_report().unwrap(), Report::load(path("report-1.json")).unwrap());
    assert_eq!((ending.resumed, &new.tasks[..4]), (4, &old.tasks[..4]));
    assert_eq!((new.tasks[4].verdict, new.discarded.cost), (Solved, Some(0.5)));
    assert_eq!(new.tasks[4].task_hash, old.tasks[4].task_hash);
}

#[test]
fn predictions_keep_their_shape() {
    let report = Report::load(path("report-1.json")).unwrap();
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let rows: Vec<_> = text("swebench.jsonl").lines().map(parse).collect();

    assert_eq!(swebench::predictions(&report, 1, Harness::SweBench), rows);
    let pro = swebench::predictions(&report, 1, Harness::SweBenchPro);
    assert_eq!(json!(pro), parse(&text("swebench-pro.json")));
}
