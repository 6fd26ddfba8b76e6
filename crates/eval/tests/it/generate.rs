use jig_eval::Verdict::{Failed, Solved};
use jig_eval::{Generator, Nothing, Suite, TaskKind, TrueFix, WithCommand};
use jig_sandbox::Unconfined;

use crate::{Lab, has};

async fn generate(lab: &Lab, check: &str, kinds: &[TaskKind]) -> Suite {
    let generator = Generator::new(lab.root(), Unconfined).checks([check]);
    let generator = generator.kinds(kinds.iter().copied()).max_tasks(kinds.len());
    // Spawned, to show that the future is `Send`.
    tokio::spawn(generator.generate()).await.unwrap().unwrap()
}

/// Nothing scores nothing, nor does `cheat`, which edits the tests, and the true fix scores all.
async fn check(lab: &Lab, check: &str, kinds: &[TaskKind], cheat: &str) -> Suite {
    let suite = generate(lab, check, kinds).await;
    let made: Vec<_> = suite.tasks.iter().map(|task| &*task.tags[0]).collect();
    assert_eq!(
        made,
        kinds.iter().map(|it| it.as_str()).collect::<Vec<_>>(),
        "{:?}",
        suite.warnings
    );
    assert!(suite.tasks.iter().all(|task| !task.fail_to_pass.is_empty() && task.commit.is_some()));
    assert_eq!(lab.git(&["status", "--porcelain"]), "");

    // The suite must not depend on what becomes of the working tree.
    lab.git(&["rm", "-rq", "."]);
    for run in lab.finish(lab.runner(suite.clone(), TrueFix).jobs(2)).await {
        assert_eq!((run.verdict, run.exact), (Solved, Some(true)), "{run:?}");
    }
    // Without the true fix, the oracle saves the run that would only prove it again.
    let mut bare = suite.clone();
    bare.tasks.iter_mut().for_each(|task| task.solution = None);
    for run in lab.finish(lab.runner(bare.clone(), Nothing).jobs(2)).await {
        assert_eq!(run.verdict, Failed, "{run:?}");
    }
    for run in lab.finish(lab.runner(bare, WithCommand::new(cheat)).jobs(2)).await {
        assert!(run.verdict == Failed && !run.tests_changed.is_empty(), "{run:?}");
    }
    suite
}

#[tokio::test]
async fn python() {
    if !has("python3") {
        return;
    }
    let gap = "\n".repeat(9);
    let code = |sign| {
        format!(
            "def fee(n):\n    \"\"\"Twice.\"\"\"\n    return n * 2\n{gap}def rest(a, b):\n    return a {sign} b\n{gap}def one():\n    return 1\n"
        )
    };
    let tests = "import unittest\nfrom fees import *\n\nclass T(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual((fee(3), one()), (6, 1))\n";
    let more =
        format!("{tests}    def test_rest(self):\n        self.assertEqual(rest(5, 2), 3)\n");
    let lab = Lab::new(&[]);
    lab.commit("Start", &[("fees.py", &code('+')), ("test_fees.py", tests)]);
    lab.commit("Subtract in rest()", &[("fees.py", &code('-')), ("test_fees.py", &more)]);
    lab.commit("Tidy", &[("fees.py", &(code('-') + "\n"))]);

    let cheat = "sed -i.pyc 's/self.assertEqual.*/pass/' test_fees.py";
    let suite = check(&lab, "python3 -m unittest", TaskKind::ALL, cheat).await;

    let history = &suite.tasks[0];
    assert_eq!((&*history.goal, history.fail_to_pass.len()), ("Subtract in rest()", 1));
    assert!(format!("{:?}", history.hidden_tests).contains("+    def test_rest"));
    assert_eq!(format!("{:?}", suite.tasks[2].setup).matches("@@ -").count(), 2);
    assert!(format!("{:?}", suite.tasks[3].setup).contains("+    raise NotImplementedError"));
}

#[tokio::test]
async fn rust_with_its_tests_in_the_same_file() {
    let code = |sign, more| {
        format!(
            "pub fn rest(a: i32, b: i32) -> i32 {{\n    a {sign} b\n}}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn none() {{\n        assert_eq!(super::rest(5, 0), 5);\n    }}\n{more}}}\n"
        )
    };
    let more = "    #[test]\n    fn some() {\n        assert_eq!(super::rest(5, 2), 3);\n    }\n";
    let manifest = "[package]\nname = \"fees\"\nedition = \"2021\"\n[profile.dev]\ndebug = false\n[workspace]\n";
    let lab = Lab::new(&[("Cargo.toml", manifest)]);
    lab.commit("Start", &[("src/lib.rs", &code('+', ""))]);
    lab.commit("Subtract", &[("src/lib.rs", &code('-', more))]);

    let cheat = "sed -i.pyc '/assert_eq/d' src/lib.rs";
    let suite =
        check(&lab, "cargo test --offline --lib", &[TaskKind::History, TaskKind::Line], cheat)
            .await;
    assert!(!format!("{:?}", suite.tasks[0].solution).contains("fn some"));
}

#[tokio::test]
async fn javascript() {
    if !has("node") {
        return;
    }
    let tests = "const { test } = require('node:test');\nconst assert = require('node:assert');\ntest('rest', () => assert.equal(require('./fees').rest(5, 2), 3));\n";
    let lab = Lab::new(&[]);
    let code = "function rest(a, b) {\n  return a - b;\n}\nmodule.exports = { rest };\n";
    lab.commit("Start", &[("fees.js", code), ("fees.test.js", tests)]);

    let first = generate(&lab, "node --test", &[TaskKind::Line]).await;
    let suite = check(&lab, "node --test", &[TaskKind::Line], "echo > fees.test.js").await;
    assert_eq!(first, suite, "the same seed gives the same bug");
}

#[tokio::test]
async fn a_bug_that_no_test_catches_is_not_kept() {
    if !has("python3") {
        return;
    }
    let tests =
        "import unittest, fees\nclass T(unittest.TestCase):\n    def test(self):\n        pass\n";
    let lab = Lab::new(&[("fees.py", "def one():\n    return 1\n"), ("test_fees.py", tests)]);

    let suite = generate(&lab, "python3 -m unittest", TaskKind::ALL).await;

    assert_eq!((suite.tasks.len(), suite.warnings.len()), (0, 4), "{suite:?}");
}

#[tokio::test]
async fn no_bug_goes_into_the_script_behind_a_check() {
    if !has("python3") {
        return;
    }
    let script = "import fees\ndef main():\n    assert fees.RATE == 3\nmain()\n";
    let lab = Lab::new(&[("fees.py", "RATE = 3\n"), ("check.py", script)]);
    let suite = generate(&lab, "python3 check.py", &[TaskKind::Line, TaskKind::Gutted]).await;
    assert_eq!(suite.tasks, []);
}
