//! Flaky tests, the order of runs, and baselines that are not run afresh.

use std::sync::Arc;

use jig_sandbox::Unconfined;
use jig_verify::Verdict::{Failed, Unverified, Verified};
use jig_verify::{Assessment, Error, Intent, Report, Verifier};

use crate::project::*;
use crate::suite::{Run, Suite, Tests};

const FOUR: &str = "== fees.py\ndef rate():\n    return 2\ndef name():\n    return 'fees'
== test_fees.py\ndef test_rate(): rate()\ndef test_odd(): rate()\ndef test_name(): name()\ndef test_far(): pass";

fn is_fixed(run: &Run<'_>) -> bool {
    run.has("fees.py", "return 3")
}

async fn assess_fix(tests: Tests) -> Assessment {
    let project = Project::new(FOUR);
    project.assess(&Suite::new("suite", tests).verifier(&project).await, fix_rate).await
}

#[tokio::test]
async fn a_flip_that_does_not_happen_again_proves_nothing() {
    let by_chance: [Tests; 4] = [
        |run| vec![("test_rate", run.count > 0)],
        |run| vec![("test_rate", run.count == 1)],
        |run| vec![("test_rate", run.count % 2 == 1)],
        |run| vec![("test_rate", is_fixed(run) && run.count % 2 == 1)],
    ];
    for tests in by_chance {
        let assessment = assess_fix(tests).await;
        assert_eq!((assessment.verdict, assessment.feedback), (Unverified, None));
        assert_eq!(assessment.evidence.flaky, ["test_rate"]);
        assert_eq!((assessment.evidence.fixed.len(), assessment.evidence.unknown.len()), (0, 1));
    }
}

#[tokio::test]
async fn an_exit_code_that_flips_by_chance_proves_nothing() {
    let line = r#"sh -c 'test -e "$TMPDIR/seen" || { touch "$TMPDIR/seen"; exit 1; }'"#;
    let assessment = assess(FEES, line, fix_rate).await;
    assert_eq!(
        (assessment.verdict, assessment.evidence.flaky),
        (Unverified, vec![line.to_owned()])
    );
}

#[tokio::test]
async fn a_flaky_test_blocks_a_fix_only_if_it_may_run_it() {
    let far =
        assess_fix(|run| vec![("test_rate", is_fixed(run)), ("test_far", run.count != 2)]).await;
    assert_eq!((far.verdict, far.evidence.flaky), (Verified, vec!["test_far".to_owned()]));
    let near =
        assess_fix(|run| vec![("test_rate", is_fixed(run)), ("test_odd", run.count != 1)]).await;
    assert_eq!((near.verdict, near.evidence.broke), (Unverified, vec![]));
}

#[tokio::test]
async fn a_test_that_needs_the_others_is_not_flaky() {
    let tests: Tests = |run| {
        let mut tests =
            vec![("test_rate", is_fixed(run) && run.is_whole), ("test_odd", run.is_whole)];
        tests.extend([("test_name", true), ("test_far", true)]);
        tests
    };
    assert_eq!(assess_fix(tests).await.verdict, Verified);
}

#[tokio::test]
async fn affected_tests_run_first_and_only_they_can_fail_a_change_early() {
    let suite = Suite::new("suite", |run| {
        let far = !run.has("fees.py", "# breaks far");
        vec![
            ("test_rate", is_fixed(run)),
            ("test_odd", true),
            ("test_name", true),
            ("test_far", far),
        ]
    });
    let project = Project::new(FOUR);
    let verifier = suite.verifier(&project).await;
    let affected = "test_rate test_odd";

    let wrong = project.assess(&verifier, |it| it.replace("fees.py", "2", "4")).await;
    assert_eq!(wrong.verdict, Failed);
    assert_holds(&wrong.feedback.unwrap(), "FAILED test_rate");
    assert_eq!(suite.scopes()[1..], [affected; 3]);

    assert_eq!(project.assess(&verifier, fix_rate).await.verdict, Verified);
    assert_eq!(suite.scopes()[4..], [affected, "all", "test_rate"]);

    let far = project.assess(&verifier, |it| it.replace("fees.py", "2", "3 # breaks far")).await;
    assert_eq!((far.verdict, far.evidence.broke), (Failed, vec!["test_far".to_owned()]));
}

#[tokio::test]
async fn an_old_failure_does_not_block_a_change_that_is_about_something_else() {
    let project = Project::new(FOUR);
    let verifier = Suite::new("suite", |_| vec![("test_rate", false), ("test_name", true)])
        .verifier(&project)
        .await;
    project.replace("fees.py", "'fees'", "'Fees'");
    for (goal, verdict) in [
        ("Capitalise what name() returns", Unverified),
        ("The rate should be 3, whatever the name", Failed),
        ("Make the test of name pass", Failed),
        ("Fix the capital in name()", Unverified),
        ("Rate the capital that name() returns", Unverified),
        ("Fix the bug in fees.py", Failed),
        ("Fix name() and the tests", Failed),
        ("Do the right thing", Failed),
        ("", Failed),
    ] {
        let assessment = verifier.assess_for(&project.scratch, &Intent::new(goal)).await.unwrap();
        assert_eq!(assessment.verdict, verdict, "{goal}");
        assert_eq!(assessment.feedback.is_some(), verdict == Failed);
    }
}

#[tokio::test]
async fn a_cached_baseline_is_trusted_only_for_what_passed() {
    let (project, cache) = (Project::new(FOUR), tempfile::tempdir().unwrap());
    let start = async |tests: Tests| {
        let (suite, sandbox) = (Suite::new("suite", tests), Unconfined);
        let verifier = Verifier::builder(sandbox)
            .checks(suite.checks())
            .cache(cache.path())
            .start(&project.scratch);
        (verifier.await.unwrap(), suite.scopes())
    };
    let failing: Tests = |_| vec![("test_rate", false), ("test_far", true)];
    let passing: Tests = |_| vec![("test_rate", true), ("test_far", true)];

    let (first, scopes) = start(failing).await;
    assert_eq!(scopes, ["all"]);
    let (second, scopes) = start(failing).await;
    assert_eq!((second.baseline(), scopes), (first.baseline(), vec!["test_rate".to_owned()]));

    // The machine was mended meanwhile, and no patch may take the credit.
    let (mended, scopes) = start(passing).await;
    assert_eq!(scopes, ["test_rate", "all"]);
    assert_eq!(project.assess(&mended, fix_rate).await.verdict, Unverified);
    assert_eq!(start(passing).await.1, [""; 0]);

    let file = std::fs::read_dir(cache.path()).unwrap().next().unwrap().unwrap().path();
    let stored = std::fs::read_to_string(&file).unwrap();
    for text in [stored.replace("\"version\":1", "\"version\":2"), "{".into()] {
        std::fs::write(&file, text).unwrap();
        assert_eq!(start(passing).await.1, ["all"]);
    }
    fix_rate(&project);
    assert_eq!(start(passing).await.1, ["all"]);
}

#[tokio::test]
async fn a_recorded_baseline_gives_the_same_assessment() {
    let (project, suite) =
        (Project::new(FOUR), Suite::new("suite", |run| vec![("test_rate", is_fixed(run))]));
    let verifier = suite.verifier(&project).await;
    let recorded = serde_json::to_string(verifier.baseline()).unwrap();
    let resume = |suite: Arc<Suite>| {
        let baseline: Vec<Report> = serde_json::from_str(&recorded).unwrap();
        Verifier::builder(Unconfined).checks(suite.checks()).resume(baseline)
    };
    let resumed = resume(suite.clone()).unwrap();
    assert_eq!((resumed.baseline(), suite.scopes().len()), (verifier.baseline(), 1));

    let assessment = project.assess(&resumed, fix_rate).await;
    assert_eq!(assessment, project.assess(&verifier, fix_rate).await);
    assert_eq!(
        serde_json::from_value::<Assessment>(serde_json::json!(assessment)).unwrap(),
        assessment
    );

    assert!(matches!(resume(Suite::new("other", |_| vec![])), Err(Error::OtherBaseline { .. })));
    let outdated = resume(Suite::new("suite", |_| vec![("test_rate", true)])).unwrap();
    assert_eq!(project.assess(&outdated, fix_rate).await.verdict, Unverified);
}
