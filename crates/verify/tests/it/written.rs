//! Evidence that a model wrote: tests in the patch, and checks outside it.

use jig_verify::{Change, Trial, Verdict, Verifier, WrittenCheck, changed_signatures};

use crate::project::*;

async fn trial(project: &Project, verifier: &Verifier, content: &str) -> Trial {
    let written = WrittenCheck::new(
        "ignored/check.py",
        format!("import fees\n{content}\n"),
        "PYTHONPATH=. python3 ignored/check.py",
    );
    let patch = project.scratch.patch().unwrap();
    let trial = verifier.try_written(&project.scratch, &written).await.unwrap();
    assert_eq!(project.scratch.patch().unwrap(), patch);
    assert!(!project.scratch.root().path().join("ignored").exists());
    trial
}

#[track_caller]
fn assert_inconclusive(trial: &Trial, part: &str) {
    let Trial::Inconclusive { reason, .. } = trial else { panic!("{trial:?}") };
    assert_holds(reason, part);
}

#[tokio::test]
async fn a_written_check_counts_only_if_it_fails_before_for_the_right_reason() {
    if lacks_python() {
        return;
    }
    let project = Project::new("== .gitignore\nignored\n== fees.py\ndef rate():\n    return 2");
    let verifier = project.verifier(&[]).await;
    project.write("== fees.py\ndef rate():\n    return 3\ndef tax():\n    return 1\ndef _inner():\n    return 0");
    let assessment = verifier.assess(&project.scratch).await.unwrap();

    for content in ["assert fees.rate() == 3", "assert fees.tax() == 1"] {
        let proven = assessment.clone().after_trial(&trial(&project, &verifier, content).await);
        assert_eq!((proven.verdict, proven.evidence.model_written.len()), (Verdict::Verified, 1));
        assert!(proven.evidence.fixed.is_empty() && proven.reason.contains("model-written"));
    }
    let refuted = assessment
        .clone()
        .after_trial(&trial(&project, &verifier, "assert fees.rate() == 4, 'not 4'").await);
    assert_eq!(refuted.verdict, Verdict::Unverified);
    assert_holds(&refuted.feedback.unwrap(), "AssertionError: not 4");

    for (content, reason) in [
        ("assert fees.rate() > 0", "does not fail on the original"),
        ("assert 'tax' in open('fees.py').read()", "reads the source"),
        ("import inspect\nassert '3' in inspect.getsource(fees)", "reads the source"),
        ("assert hasattr(fees, 'tax')", "only shows that a name exists"),
        ("assert fees.rat() == 3", "wrong reason:\nAttributeError"),
        ("assert (", "wrong reason:\nSyntaxError"),
        ("assert fees._inner() == 0", "wrong reason"),
        ("fees.tax()", "wrong reason"),
        ("assert fees.rate() == 3\nprint(typo)", "may itself be at fault:\nNameError"),
        ("raise ConnectionRefusedError(111, 'Connection refused')", "blocked by the environment"),
        (
            "import os\nassert os.path.exists(os.environ['TMPDIR'] + '/a') or os.mkdir(os.environ['TMPDIR'] + '/a')",
            "flaky",
        ),
    ] {
        let trial = trial(&project, &verifier, content).await;
        assert_inconclusive(&trial, reason);
        assert_eq!(assessment.clone().after_trial(&trial), assessment);
    }
}

#[tokio::test]
async fn a_written_check_cannot_replace_a_file_or_borrow_the_projects_tests() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&format!("{FEES}== old.py\n"));
    let verifier = project.verifier(&[UNITTEST]).await;
    fix_rate(&project);
    project.remove("old.py");
    for (path, command, reason) in [
        ("fees.py", "true", "not a new file"),
        ("old.py", "true", "not a new file"),
        ("../outside.py", "true", "outside"),
        ("fees.py/inner.py", "true", "fees.py"),
        ("new.py", "a && b", "needs a shell"),
        ("new.py", "no-such-program", "not found"),
        ("new.py", UNITTEST, "no new test"),
    ] {
        let written = WrittenCheck::new(path, String::new(), command);
        assert_inconclusive(
            &verifier.try_written(&project.scratch, &written).await.unwrap(),
            reason,
        );
    }
}

#[tokio::test]
async fn no_proof_outweighs_a_failing_check() {
    let failed = assess("== a\n2", "grep 3 a", |it| it.write("== a\n4")).await;
    let proof = proof();
    assert_eq!(failed.after_trial(&proof).verdict, Verdict::Failed);

    let verified = assess("== a\n2", "grep 3 a", |it| it.write("== a\n3")).await;
    let refutation = serde_json::from_str(r#"{"refutes": {"feedback": "no"}}"#).unwrap();
    let refuted = verified.after_trial(&refutation);
    assert_eq!((refuted.verdict, refuted.feedback), (Verdict::Verified, Some("no".into())));
}

#[tokio::test]
async fn an_added_test_is_evidence_if_it_fails_on_the_original() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&FEES.replace("return 2", "return 3"));
    let verifier = project.verifier(&[UNITTEST]).await;
    for (import, verdict, proving) in [
        ("tax", Verdict::Verified, &["test_tax.Tax.test_tax"][..]),
        ("rate as tax", Verdict::Unverified, &[]),
    ] {
        let assessment = project
            .assess(&verifier, |it| {
                it.replace("fees.py", "def name", "def tax():\n    return 3\n\ndef name");
                it.write(&format!(
                    "== test_tax.py\nimport unittest\nfrom fees import {import}
class Tax(unittest.TestCase):\n    def test_tax(self): assert tax() == 3"
                ));
            })
            .await;
        assert_eq!((assessment.verdict, assessment.evidence.fixed.len()), (verdict, 0));
        assert_eq!(assessment.evidence.model_written, proving);
    }
}

#[tokio::test]
async fn an_added_inline_test_is_run_on_the_original_code_beside_it() {
    let project = Project::new(&format!(
        "{MANIFEST}== src/lib.rs\npub fn rate() -> u32 {{ 2 }}\n#[test]\nfn old() {{}}"
    ));
    let verifier = project.verifier(&["cargo test --lib"]).await;
    let new = "pub fn tax() -> u32 { 1 }\n#[test]\nfn new() { assert_eq!(tax(), 1); }\n#[test]";
    let assessment = project.assess(&verifier, |it| it.replace("src/lib.rs", "#[test]", new)).await;
    assert_eq!(assessment.verdict, Verdict::Verified, "{assessment:#?}");
    assert_eq!(assessment.evidence.model_written, ["fees:src/lib.rs::new"]);
}

#[tokio::test]
async fn an_added_test_that_reads_the_source_proves_nothing() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&FEES.replace("return 2", "return 3"));
    let verifier = project.verifier(&[UNITTEST]).await;
    for (claim, verdict) in [
        ("'tax' in open('fees.py').read()", Verdict::Unverified),
        ("fees.tax() == 1", Verdict::Verified),
    ] {
        project.replace("fees.py", "def name", "def tax():\n    return 1\ndef name");
        let test = format!(
            "== test_tax.py\nimport fees, unittest
class Tax(unittest.TestCase):\n    def test_tax(self): assert {claim}"
        );
        assert_eq!(project.assess(&verifier, |it| it.write(&test)).await.verdict, verdict);
    }
}

#[test]
fn signatures_show_nothing_of_bodies() {
    for (path, before, after, expected) in [
        (
            "a.py",
            "class A:\n    def f(self):\n        return 1\n    def g(self): pass\ndef old(): pass",
            "LIMIT = 'secret'\nclass A:\n    def f(self):  # secret\n        def secret(): pass\n    def g(self): pass",
            "added: LIMIT|changed in A: def f(self)|removed: def old()",
        ),
        (
            "a.rs",
            "",
            "const A: u8 = secret();\n/// secret\npub fn f(\n    a: u8,\n) -> u8 { secret() }\n#[test] fn secret() {}",
            "added: const A: u8|added: pub fn f( a: u8, ) -> u8",
        ),
        (
            "a.go",
            "package a",
            "package a\nfunc (c *C) F(a int) error { return secret }",
            "added in C: func (c *C) F(a int) error",
        ),
        (
            "a.ts",
            "",
            "export const f = (a: number) => secret(a);\nexport const o = { secret() {} };",
            "added: export const f = (a: number)|added: export const o",
        ),
    ] {
        let text =
            changed_signatures(&[Change::new(path, Some(before.into()), Some(after.into()))]);
        assert_eq!(text.lines().skip(1).map(str::trim).collect::<Vec<_>>().join("|"), expected);
    }
}
