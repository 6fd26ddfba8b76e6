use async_trait::async_trait;
use jig_sandbox::{Command, Error, Grant, Output, Sandbox, Scratch, Unconfined};
use jig_verify::{Check, CommandCheck, Outcome, Scope, Verdict};

use crate::project::*;

/// Runs commands freely, but explains their failures as a sandbox without network would.
#[derive(Debug)]
struct Offline;

#[async_trait]
impl Sandbox for Offline {
    fn name(&self) -> &str {
        "offline"
    }

    async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
        Unconfined.run(scratch, command).await
    }

    fn missing_grant(&self, _: &Scratch, output: &str) -> Option<Grant> {
        output.contains("unreachable").then_some(Grant::Network)
    }
}

#[tokio::test]
async fn trouble_with_the_machine_is_told_from_a_failure() {
    let project = Project::new("== requirements.txt\ntabulate==1.0");
    let blocked = |reason: &str| Outcome::Blocked(reason.into());
    for (said, outcome) in [
        (
            "Network is unreachable",
            blocked(&format!("Network is unreachable (try `{}`)", Grant::Network)),
        ),
        ("cp: No space left on device", blocked("cp: No space left on device")),
        ("No module named 'tabulate'", blocked("a dependency is not installed: tabulate")),
        ("No module named 'fees'", Outcome::Failed),
        ("AssertionError: wanted Connection refused", Outcome::Failed),
    ] {
        project.write(&format!("== said\n{said}"));
        let check = CommandCheck::parse("sh -c 'cat said; exit 1'").unwrap();
        let report = check.run(&Offline, &project.scratch, &Scope::default()).await.unwrap();
        assert_eq!(report.outcome, outcome);
    }
}

#[tokio::test]
async fn a_blocked_test_proves_nothing_and_hides_nothing() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&format!(
        "{FEES}\n    def test_db(self):\n        import no_such_driver\n== requirements.txt\nno-such-driver\nno-such-table"
    ));
    let verifier = project.verifier(&[UNITTEST]).await;

    let fixed = project.assess(&verifier, fix_rate).await;
    assert_eq!(fixed.verdict, Verdict::Verified);
    assert_eq!(fixed.evidence.unknown, ["test_fees.Fees.test_db"]);
    assert_eq!(fixed.blocked, ["a dependency is not installed: no_such_driver"]);

    fix_rate(&project);
    let full = "raise OSError(28, 'No space left on device')";
    let hindered =
        project.assess(&verifier, |it| it.replace("fees.py", "return 'fees'", full)).await;
    assert_eq!((hindered.verdict, hindered.feedback), (Verdict::Failed, None));

    // It is the change that asks for this one.
    let needy = project
        .assess(&verifier, |it| it.replace("fees.py", "return 2", "import no_such_table"))
        .await;
    assert_eq!(needy.verdict, Verdict::Failed);
    assert_holds(&needy.feedback.unwrap(), "No module named 'no_such_table'");
}

#[tokio::test]
async fn a_test_that_the_change_blocks_is_laid_to_it() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&format!("{FEES}\n    def test_old(self):\n        assert False"));
    let verifier = project.verifier(&[UNITTEST]).await;
    fix_rate(&project);
    project.replace("fees.py", "return 'fees'", "raise OSError(28, 'No space left on device')");
    let intent = jig_verify::Intent::new("Raise the rate");
    let assessment = verifier.assess_for(&project.scratch, &intent).await.unwrap();
    assert!(assessment.verdict == Verdict::Failed && !assessment.may_leave_failures);
    let feedback = assessment.feedback.unwrap();
    assert_holds(&feedback, "1 more cannot run here");
    assert_holds(&feedback, "they cannot have here: test_fees.Fees.test_name");
}
