use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jig_sandbox::{Sandbox, Scratch, Unconfined};
use jig_verify::{Check, Error, Intent, Outcome, Report, Scope, Verdict, Verifier};

use crate::project::*;

#[tokio::test]
async fn the_verdict_follows_the_tests() {
    if lacks_python() {
        return;
    }
    let project = Project::new(FEES);
    let verifier = project.verifier(&[UNITTEST]).await;

    let fixed = project.assess(&verifier, fix_rate).await;
    assert_eq!((fixed.verdict, fixed.feedback), (Verdict::Verified, None));
    assert_eq!(fixed.evidence.fixed, ["test_fees.Fees.test_rate"]);
    assert_eq!(fixed.evidence.unchanged, 1);

    for (body, feedback) in [
        ("return 4", "AssertionError: 4 != 3"),
        ("import os; os._exit(0)", "the process ended"),
        ("return 2\nimport os; os._exit(0)", "must run and pass: test_fees.Fees.test_rate"),
        ("import unittest; raise unittest.SkipTest", "must run and pass: test_fees.Fees.test_rate"),
    ] {
        let wrong = project.assess(&verifier, |it| it.replace("fees.py", "return 2", body)).await;
        assert_eq!(wrong.verdict, Verdict::Failed, "{body}");
        assert_holds(&wrong.feedback.unwrap(), feedback);
    }

    fix_rate(&project);
    let broke = project.assess(&verifier, |it| it.replace("fees.py", "'fees'", "''")).await;
    assert_eq!(broke.verdict, Verdict::Failed);
    assert_holds(&broke.feedback.unwrap(), "Your change broke: test_fees.Fees.test_name\n");
}

#[tokio::test]
async fn an_exit_code_is_evidence_and_no_check_is_none() {
    let project = Project::new("== latest.txt\n2");
    for (checks, verdict) in [
        (&["grep 3 latest.txt"][..], Verdict::Verified),
        (&["grep 3 latest.txt", "grep 2 latest.txt"], Verdict::Failed),
        (&["grep 4 latest.txt"], Verdict::Failed),
        (&["true"], Verdict::Unverified),
        (&[], Verdict::Unverified),
    ] {
        let verifier = project.verifier(checks).await;
        let assessment = project.assess(&verifier, |it| it.write("== latest.txt\n3")).await;
        assert_eq!(assessment.verdict, verdict, "{checks:?}");
    }
}

#[tokio::test]
async fn an_old_failure_is_excused_only_if_it_is_far_from_the_change() {
    if lacks_python() {
        return;
    }
    let other = |body: &str| {
        format!(
            "{FEES}== test_other.py\nimport fees, unittest\nclass Other(unittest.TestCase):\n{body}"
        )
    };
    let unrelated = other("    def test_old(self): assert fees.name() == ''");
    let assessment = assess(&unrelated, UNITTEST, fix_rate).await;
    assert_eq!((assessment.verdict, assessment.feedback), (Verdict::Verified, None));
    assert_eq!(assessment.evidence.still_failing, ["test_other.Other.test_old"]);

    let also_a_table = |it: &Project| {
        it.replace("fees.py", "def rate():\n    return 2", "n = 3\ndef rate():\n    return n")
    };
    assert_eq!(assess(&unrelated, UNITTEST, also_a_table).await.verdict, Verdict::Unverified);

    for body in [
        "    def test_old(self): assert fees.rate() == 9",
        "    def setUp(self): self.n = fees.rate()\n    def test_old(self): assert self.n == 9",
    ] {
        let related = assess(&other(body), UNITTEST, fix_rate).await;
        assert_eq!(related.verdict, Verdict::Unverified, "{body}");
        assert_holds(&related.feedback.unwrap(), "test_old");
    }
}

#[tokio::test]
async fn feedback_tells_old_failures_from_new_ones() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&format!(
        "{FEES}\n    def test_old(self):\n        assert fees.rate() > 8, 'too low'"
    ));
    let verifier = project.verifier(&[UNITTEST]).await;
    let assess = async |goal: &str| {
        let assessment = verifier.assess_for(&project.scratch, &Intent::new(goal)).await.unwrap();
        (assessment.feedback.unwrap(), assessment.may_leave_failures)
    };
    let as_before = "Failing just as before your change: test_fees.Fees.test_old";

    project.replace("fees.py", "return 2", "return 4");
    assert!(!assess("Raise the rate").await.1);

    project.replace("fees.py", "return 4", "return 3");
    let (feedback, may_leave) = assess("Raise the rate").await;
    assert_holds(&feedback, "too low");
    assert_holds(&feedback, &format!("Your change fixed: test_fees.Fees.test_rate\n{as_before}"));
    assert!(may_leave && !assess("Make the tests pass").await.1);

    project.replace("fees.py", "'fees'", "'dues'");
    let (feedback, may_leave) = assess("Raise the rate").await;
    assert_holds(&feedback, "Your change broke: test_fees.Fees.test_name\n");
    assert_holds(&feedback, as_before);
    assert!(!may_leave && !feedback.contains("too low"), "{feedback}");

    // Once the test expects the new name, what still fails is not laid to the change.
    project.replace("test_fees.py", "'fees')", "'dues')\n\n");
    let (feedback, may_leave) = assess("Raise the rate").await;
    assert_holds(&feedback, as_before);
    assert!(may_leave && !feedback.contains("broke"), "{feedback}");

    project.replace("test_fees.py", "> 8", "> 1");
    project.replace("fees.py", "'dues'", "'fees'");
    project.replace("test_fees.py", "'dues'", "'fees'");
    let (feedback, may_leave) = assess("Raise the rate").await;
    assert_holds(&feedback, "the original tests judge the work");
    assert!(!may_leave);
}

#[tokio::test]
async fn a_wrong_fix_sees_its_assertion_beside_an_old_lint_and_may_not_leave_it() {
    if lacks_python() {
        return;
    }
    let files =
        format!("{FEES}\n    def test_old(self):\n        assert fees.rate() > 8, 'too low'");
    let project = Project::new(&files.replace("def test_rate", "def unused"));
    let verifier = project.verifier(&["grep -q tidy fees.py", UNITTEST]).await;
    project.replace("fees.py", "return 2", "return 4");
    let intent = Intent::new("Raise the rate");
    let assessment = verifier.assess_for(&project.scratch, &intent).await.unwrap();
    assert!(!assessment.may_leave_failures);
    assert_holds(&assessment.feedback.unwrap(), "too low");

    // Nor does a new test that passes either way show that the task is done.
    project.scratch.restore(&project.scratch.original()).unwrap();
    let verifier = project.verifier(&[UNITTEST]).await;
    project.replace("fees.py", "return 2", "return 4");
    project.replace(
        "test_fees.py",
        "    def test_old",
        "    def test_new(self):\n        assert fees.rate()\n\n    def test_old",
    );
    let assessment = verifier.assess_for(&project.scratch, &intent).await.unwrap();
    assert!(assessment.feedback.is_some() && !assessment.may_leave_failures);
}

#[tokio::test]
async fn a_command_that_outlasts_its_time_is_inconclusive() {
    let mut scope = Scope::default();
    scope.timeout = Some(Duration::from_millis(1));
    let report = Project::new("").try_run("sleep 600", &scope).await.unwrap();
    assert_eq!(report.describe(), "`sleep 600` proves nothing: it timed out.");
}

/// Times out, with no wait, if `code` is slow and `tests/speed` lets that show.
#[derive(Debug)]
struct Hangs;

#[async_trait]
impl Check for Hangs {
    fn name(&self) -> &str {
        "hangs"
    }

    async fn run(&self, _: &dyn Sandbox, scratch: &Scratch, _: &Scope) -> Result<Report, Error> {
        let is_slow = |path| scratch.root().read_text(path).unwrap().as_str().contains("slow");
        let hangs = is_slow("code") && is_slow("tests/speed");
        let outcome = if hangs { Outcome::Error("it timed out".into()) } else { Outcome::Passed };
        Ok(Report::new("hangs", outcome, ""))
    }
}

#[tokio::test]
async fn a_new_timeout_is_never_verified_and_starts_no_repair() {
    let project = Project::new("== code\nquick\n== tests/speed\nslow");
    let flips = jig_verify::CommandCheck::parse("grep slow code").unwrap();
    let checks: Vec<Arc<dyn Check>> = vec![Arc::new(Hangs), Arc::new(flips)];
    let verifier =
        Verifier::builder(Unconfined).checks(checks).start(&project.scratch).await.unwrap();
    for (files, verdict) in [
        ("== code\nslow", Verdict::Failed),
        ("== code\nslow\n== tests/speed\nquick", Verdict::Unverified),
    ] {
        let assessment = project.assess(&verifier, |it| it.write(files)).await;
        assert_eq!((assessment.verdict, assessment.feedback), (verdict, None));
        assert_eq!(assessment.evidence.unknown, ["hangs"]);
    }
}

#[tokio::test]
async fn what_a_check_writes_never_reaches_the_patch() {
    let project = Project::new("== a\n2\n== b\nkept\n== c\nkept");
    let verifier = project.verifier(&["sh -c 'echo x > log; echo x > b; rm c; grep 3 a'"]).await;
    verifier.retry_first_failure(&project.scratch, &Scope::default()).await.unwrap();
    verifier.suspects(&project.scratch).await.unwrap();
    assert!(project.scratch.patch().unwrap().is_empty());
    assert_eq!(
        project.assess(&verifier, |it| it.write("== a\n3")).await.verdict,
        Verdict::Verified
    );
}
