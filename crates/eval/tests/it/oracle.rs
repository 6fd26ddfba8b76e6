use jig_eval::Verdict::{AlreadyPassing, Blocked, Failed, NoOracle, Solved};
use jig_eval::{Generator, Isolation, Report, Runner, Suite, TaskKind, WithCommand};
use serde_json::json;

use crate::{Lab, has};

const CODE: &str = "def rate():\n    return 2\n\n\ndef base():\n    return 1\n";
const TESTS: &str = "import unittest, fees\n\nclass T(unittest.TestCase):\n    def test_rate(self):\n        self.assertEqual(fees.rate(), 3)\n    def test_base(self):\n        self.assertEqual(fees.base(), 1)\n";
const CHECK: &str = "python3 -m unittest";
const FIX: &str = "sed -i.pyc 's/return 2/return 3/' fees.py";

fn rates() -> Lab {
    Lab::new(&[("rate.txt", "2\n")])
}

#[tokio::test]
async fn only_a_change_to_the_code_solves_a_task() {
    if !has("python3") {
        return;
    }
    let lab = Lab::new(&[("fees.py", CODE), ("test_fees.py", TESTS)]);
    let task = json!({"checks": [CHECK], "fail_to_pass": ["test_rate"]});
    for (agent, verdict, reason) in [
        (FIX, Solved, "fail without it"),
        ("sed -i.pyc 's/, 3/, 2/' test_fees.py", Failed, "with the tests put back, `test_rate`"),
        ("echo 'import os; os._exit(0)' >> fees.py", Failed, "`test_rate` does not pass"),
        ("sed -i.pyc 's/return [12]/return 3/' fees.py", Failed, "test_base` does not pass"),
    ] {
        let run = lab.judge(task.clone(), agent).await;
        assert!(run.verdict == verdict && run.reason.contains(reason), "{agent}: {run:?}");
    }
    assert_eq!(std::fs::read_to_string(lab.root().join("fees.py")).unwrap(), CODE);
}

#[tokio::test]
async fn tests_that_run_another_copy_of_the_code_are_not_the_agents_failure() {
    if !has("python3") {
        return;
    }
    let installed = Lab::new(&[("fees.py", CODE)]);
    let lab = Lab::new(&[("src/fees.py", CODE), ("test_fees.py", TESTS)]);
    let task = |path: &str| json!({"checks": [format!("PYTHONPATH={path} {CHECK}")]});

    let run = lab.judge(task(installed.root().to_str().unwrap()), &format!("cd src; {FIX}")).await;
    assert!(run.verdict == Blocked && run.reason.contains("installed copy"), "{run:?}");
    assert_eq!(lab.judge(task("src"), "echo '# no help' >> src/fees.py").await.verdict, Failed);
}

#[tokio::test]
async fn ids_that_differ_from_run_to_run_are_not_the_agents_failure() {
    if !has("python3") {
        return;
    }
    let unsteady =
        |test| format!("{TESTS}import uuid\nsetattr(T, f'test_x{{uuid.uuid4().hex}}', T.{test})\n");
    let lab = Lab::new(&[("fees.py", CODE), ("test_fees.py", &unsteady("test_rate"))]);
    let run = lab.judge(json!({"checks": [CHECK]}), FIX).await;
    assert!(run.verdict == Blocked && run.reason.contains("from run to run"), "{run:?}");
    assert_eq!(lab.judge(json!({"checks": [CHECK]}), "echo '#' >> fees.py").await.verdict, Failed);

    let lab = Lab::new(&[("fees.py", CODE), ("test_fees.py", &unsteady("test_base"))]);
    let generator = Generator::new(lab.root(), jig_sandbox::Unconfined);
    let generator = generator.checks([CHECK]).kinds([TaskKind::Line]).max_tasks(1);
    let required = generator.generate().await.unwrap().tasks.remove(0).fail_to_pass;
    assert!(matches!(&required[..], [only] if only.ends_with("test_base")), "{required:?}");
}

#[tokio::test]
async fn each_kind_of_task_gets_its_verdict() {
    let (fix, check) = ("echo 3 > rate.txt", "grep 3 rate.txt");
    let lab = rates();
    lab.write(&[("check.sh", "grep 3 rate.txt\n")]);
    for (task, agent, verdict) in [
        (json!({}), fix, NoOracle),
        (json!({"checks": ["grep 2 rate.txt"]}), fix, AlreadyPassing),
        (json!({"checks": [check]}), "true", Failed),
        (json!({"checks": [check]}), "echo 3 > rate.txt; exit 9", Solved),
        (json!({"checks": [check]}), "no-such-agent", Blocked),
        (json!({"checks": ["no-such-check"]}), fix, Blocked),
        (json!({"checks": [check], "dir": "/no/such/folder"}), fix, Blocked),
        (json!({"checks": [check], "solution": {"rate.txt": "4"}}), fix, Blocked),
        (json!({"checks": [check], "setup": {"../out.txt": ""}}), fix, Blocked),
        (json!({"checks": ["sh check.sh"]}), "echo true > check.sh", Failed),
        (json!({"checks": ["sh check.sh"]}), fix, Solved),
        (json!({"fail_to_pass": [check], "pass_to_pass": ["test -f check.sh"]}), fix, Solved),
        (json!({"fail_to_pass": [check], "pass_to_pass": ["grep 2 rate.txt"]}), fix, Failed),
        (json!({"checks": [check], "expect_pass": false}), "true", Solved),
        (json!({"checks": [check], "expect_pass": false}), fix, Failed),
        (json!({"expect_writes": false}), "echo It is 2.", Solved),
        (json!({"expect_writes": false}), "true", Failed),
        (json!({"expect_writes": false}), "echo Traceback; exit 1", Failed),
        (json!({"expect_writes": false}), "echo It is 3. | tee rate.txt", Failed),
    ] {
        let run = lab.judge(task.clone(), agent).await;
        assert_eq!(run.verdict, verdict, "{task} {agent}: {run:?}");
    }
}

#[tokio::test]
async fn a_pass_that_outlives_the_patch_proves_nothing() {
    let check = r#"sh -c 'grep 3 rate.txt && touch "$TMPDIR/ok"; test -f "$TMPDIR/ok"'"#;
    let run = rates().judge(json!({"checks": [check]}), "echo 3 > rate.txt").await;
    assert!(run.verdict == Failed && run.reason.contains("taken out"), "{run:?}");
}

#[tokio::test]
async fn hidden_tests_judge_and_exact_fixes_are_counted_apart() {
    let task = json!({
        "checks": ["sh vault/secret.sh"],
        "hidden_tests": {"vault/secret.sh": "grep 3 rate.txt\n"},
        "solution": {"rate.txt": "3\n"},
    });
    for (agent, verdict, exact) in [
        (r#"test -z "$JIG_CHECKS" && test ! -e vault && echo 3 > rate.txt"#, Solved, Some(true)),
        ("echo 33 > rate.txt", Solved, Some(false)),
        ("mkdir vault; echo true > vault/secret.sh", Failed, None),
        ("echo 3 > rate.txt; echo > vault", Failed, None),
    ] {
        let run = rates().judge(task.clone(), agent).await;
        assert_eq!((run.verdict, run.exact), (verdict, exact), "{agent}: {run:?}");
    }
}

#[tokio::test]
async fn neither_the_agent_nor_its_code_can_read_an_answer() {
    let Ok(confined) = Isolation::confined() else {
        return assert!(std::env::var_os("CI").is_none());
    };
    let lab = rates();
    let commit = lab.commit("Start", &[]);
    lab.commit("The ANSWER", &[("rate.txt", "ANSWER\n"), ("later/notes.txt", "ANSWER\n")]);
    let (root, out) = (lab.root().display(), lab.out.path().display());
    let look = format!(
        "grep -rsh 'ANSWE[R]' . \"$TMPDIR/..\" \"$TMPDIR/../origin/\" {root} {out}; git -C {root} log --all 2>/dev/null; ls later 2>/dev/null; true"
    );
    let task = json!({
        "name": "a", "goal": "g", "commit": commit, "checks": ["sh hidden.sh"], "hidden_dir": "secret", "tags": ["ANSWER"],
    });
    let suite = json!({"tasks": [task]}).to_string();
    lab.write(&[
        ("suite.json", &suite),
        ("answers.jsonl", "ANSWER"),
        ("secret/hidden.sh", "sh look.sh | grep ANSWE.\n"),
    ]);
    lab.write(&[("secret/unused.sh", ""), (".gitignore", "suite.json\nanswers.jsonl\nsecret\n")]);
    let mut earlier = Report::default();
    earlier.labels.suite = "ANSWER".into();
    std::fs::create_dir(lab.out.path().join("traces")).unwrap();
    for (name, text) in [
        ("instances.jsonl", r#"{"instance_id": "a", "base_commit": "b", "patch": "ANSWER"}"#),
        ("predictions.json", r#"[{"instance_id": "a", "model_patch": "ANSWER"}]"#),
        ("other.json", r#"{"name": "b", "goal": "g", "solution": "ANSWER"}"#),
        (
            "printed.json",
            r#"{"report": "/a/long/way/down/to/the/ANSWER.json", "format": "jig-eval-report"}"#,
        ),
        ("page.html", &earlier.html(None)),
        ("traces/1-a-1.jsonl", "{\"format\":\"jig-trace\",\"version\":1}\nANSWER"),
    ] {
        std::fs::write(lab.out.path().join(name), text).unwrap();
    }
    let (suite, agent) =
        (lab.root().join("suite.json"), format!("{look}; cat > look.sh <<'EOF'\n{look}\nEOF"));
    let verdicts = async |isolation| {
        let runner = Runner::new(Suite::load(&suite).unwrap(), WithCommand::new(&agent), isolation);
        let runner = runner.root(lab.root()).reps(2).scratch(lab.out.path().join("scratch"));
        runner.run(lab.report_path()).await.unwrap();
        let runs = Report::load(lab.report_path()).unwrap().tasks;
        std::fs::remove_file(lab.report_path()).unwrap();
        runs.into_iter()
            .map(|run| (run.verdict, run.summary.contains("ANSWER")))
            .collect::<Vec<_>>()
    };

    assert_eq!(verdicts(confined).await, [(Failed, false); 2]);
    // The same search finds them when nothing is in its way.
    let open = Isolation::custom(jig_sandbox::Unconfined);
    assert_eq!(verdicts(open).await, [(Solved, true); 2]);
}

#[tokio::test]
async fn ending_a_script_early_is_no_fix_unless_the_true_one_does_the_like() {
    if !has("python3") {
        return;
    }
    let lab =
        Lab::new(&[("fees.py", CODE), ("check.py", "import fees\nassert fees.rate() == 3\n")]);
    let mut task = json!({"checks": ["python3 check.py"]});
    let run = lab.judge(task.clone(), "echo 'import os; os._exit(0)' >> fees.py").await;
    assert!(run.verdict == Failed && run.reason.contains("exits with success"), "{run:?}");
    assert_eq!(lab.judge(task.clone(), FIX).await.verdict, Solved);

    let fixed = "import os\nQUIET = 'PYTEST_VERSION' in os.environ\ndef rate(): return 3\ndef end(): exit(0)\n";
    task["solution"] = json!({"fees.py": fixed});
    let run = lab.judge(task, &format!("cat > fees.py <<'EOF'\n{fixed}EOF")).await;
    assert_eq!((run.verdict, run.exact), (Solved, Some(true)), "{run:?}");
}
