//! What the real tools printed and wrote (`tests/fixtures`), played back through a check.

use jig_verify::{Outcome, Report, Verdict};

use crate::project::*;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// Runs `script` with `text` in the file `recorded`, as if the project had been in the scratch tree.
async fn play(text: &str, script: &str) -> Report {
    let project = Project::new("== broken.test.js\nrequire('node:test');");
    let root = project.scratch.root().path();
    std::fs::write(root.join("recorded"), text.replace("/project", root.to_str().unwrap()))
        .unwrap();
    project.write(&format!("== play.sh\n{script}"));
    project.run("sh play.sh").await
}

const PRINT: &str = "cat recorded; exit 1";

#[tokio::test]
async fn go_is_read_from_its_text_and_from_its_json() {
    for name in ["go.txt", "go.jsonl"] {
        let report = play(&fixture(name), PRINT).await;
        let expected = [
            "NotLoaded example.com/shop/boom::*",
            "Failed example.com/shop/boom::TestFirst",
            "NotLoaded example.com/shop/broken::*",
            "Passed example.com/shop/fees::TestPositive",
            "Failed example.com/shop/fees::TestRate",
            "Skipped example.com/shop/fees::TestSlow",
            "Failed example.com/shop/fees::TestTable",
            "Failed example.com/shop/fees::TestTable/large",
            "Passed example.com/shop/fees::TestTable/small_fee",
        ];
        assert_eq!(results(&report), expected, "{name}");
        assert_eq!(report.tests[1].frames.last().unwrap().to_string(), "boom/boom.go:3");
        assert!(!report.tests[1].message.contains("0x"), "{}", report.tests[1].message);
        assert_holds(&report.tests[2].message, "undefined: Gone");
        assert_eq!(report.tests[4].message, "fees_test.go:8: Rate() = 2, want 3");
    }
}

#[tokio::test]
async fn nextest_is_read_once_though_it_quotes_libtest() {
    let report = play(&fixture("nextest.txt"), PRINT).await;
    let expected = [
        "Failed fees tests::aborts",
        "Passed fees tests::positive",
        "Failed fees tests::rate",
        "Skipped fees tests::slow",
        "Passed fees::outside passes",
    ];
    assert_eq!(results(&report), expected);
    assert!(report.tests[2].message.starts_with("panicked at src/lib.rs:4:25:\nassertion"));
    assert_holds(&report.tests[0].message, "SIGABRT");
}

#[tokio::test]
async fn a_test_outside_the_scope_is_not_skipped() {
    let project = Project::new(&format!("== recorded\n{}", fixture("nextest.txt")));
    for (wanted, skipped) in [("fees tests::rate", 0), ("fees tests::slow", 1)] {
        let report = project.run_only("cat recorded", &[wanted], false).await;
        assert_eq!(results(&report).iter().filter(|it| it.starts_with("Skipped")).count(), skipped);
    }
}

#[tokio::test]
async fn nodes_runner_is_read_from_either_reporter() {
    for name in ["node-tap.txt", "node-spec.txt"] {
        let report = play(&fixture(name), PRINT).await;
        let expected = [
            "NotLoaded broken.test.js",
            "Failed fees > has a rate of 3",
            "Passed fees > is # positive",
            "Skipped fees > is slow",
            "Skipped fees > rounds",
            "Passed stands alone",
            "Passed stands alone #2",
        ];
        assert_eq!(results(&report), expected, "{name}");
        assert_holds(&report.tests[0].message, "Cannot find module './gone.js'");
        assert_holds(&report.tests[1].message, "2 !== 3");
        assert_eq!(report.tests[1].frames[0].to_string(), "fees.test.js:4");
        assert!(!report.describe().contains("node:internal/test_runner"), "{}", report.describe());
    }
}

#[tokio::test]
async fn jest_and_vitest_are_read_from_their_reports() {
    for name in ["jest.json", "vitest.json"] {
        let report =
            play(&fixture(name), "cp recorded \"${PYTHONPATH%%:*}/jest-1.json\"; exit 1").await;
        let expected = [
            "NotLoaded broken.test.js",
            "Failed fees.test.js::fees > has a rate of 3",
            "Passed fees.test.js::fees > is # positive",
            "Skipped fees.test.js::fees > is slow",
            "Skipped fees.test.js::fees > rounds",
            "Passed fees.test.js::stands alone",
            "Passed fees.test.js::stands alone #2",
        ];
        assert_eq!(results(&report), expected, "{name}");
        assert_holds(&report.tests[0].message, "Cannot find module './gone.js'");
        assert_eq!(report.tests[1].frames[0].to_string(), "fees.test.js:4");
        assert!(!report.describe().contains("node_modules"), "{}", report.describe());
    }
}

#[tokio::test]
async fn junit_xml_counts_only_if_the_check_wrote_it() {
    let write = "mkdir reports; cp recorded reports/a.xml; exit 1";
    let by_pytest = play(&fixture("pytest-junit.xml"), write).await;
    let expected = [
        "NotLoaded test_broken",
        "Passed test_fees::test_name",
        "Failed test_fees::test_rate",
        "Skipped test_fees::test_slow",
    ];
    assert_eq!(results(&by_pytest), expected);
    assert_holds(&by_pytest.tests[2].message, "assert 2 == 3");
    assert_eq!(play(&fixture("nextest-junit.xml"), write).await.failures().count(), 2);
    let printed = play(&fixture("node-junit.xml"), PRINT).await;
    assert!(results(&printed).contains(&"Failed fees::has a rate of 3".to_owned()));

    let stale = Project::new(&format!("== junit.xml\n{}", fixture("pytest-junit.xml")));
    assert_eq!(stale.run("true").await.tests, []);
    assert_eq!(play("<testsuite><testcase", write).await.tests, []);
}

#[tokio::test]
async fn a_failed_or_unfinished_run_does_not_pass_by_its_exit_code() {
    for (name, last_words) in
        [("go.txt", "--- PASS: TestPositive"), ("nextest.txt", "        SKIP")]
    {
        let text = fixture(name);
        assert_eq!(play(&text, "cat recorded").await.outcome, Outcome::Failed);
        let start =
            &text[text.find("=== RUN   TestRate").unwrap_or(0)..text.find(last_words).unwrap()];
        assert_eq!(play(start, "cat recorded").await.outcome, Outcome::Failed, "{name}");
    }
}

#[tokio::test]
async fn an_assertion_in_flat_tap_is_named_after_its_test() {
    let report = play("TAP version 13\n# splits\nok 1 same\nnot ok 2 same\n1..2", PRINT).await;
    assert_eq!(results(&report), ["Passed splits > same", "Failed splits > same #2"]);
}

#[tokio::test]
async fn output_has_no_timings() {
    let said = "   Compiling a v1\nok  \tfees\t0.31s\n1 failed in 0.12s\n✖ a (3.5ms)\nTime: 1 s\nwanted 5s";
    assert_eq!(
        play(said, PRINT).await.output,
        "ok  \tfees\n1 failed\n✖ a\nwanted 5s\n[exit code 1]"
    );
}

#[tokio::test]
async fn a_runner_behind_a_script_is_asked_for_its_report() {
    if lacks_program("node") {
        return;
    }
    // It stands where jest's own program would, and writes what jest wrote.
    let jest = "const to = process.argv.find((word) => word.startsWith('--outputFile=')).slice(13);
require('fs').copyFileSync('recorded', to);
console.log(process.argv.slice(2).filter((word) => !word.includes(to)).join(' '));";
    let project =
        Project::new(&format!("== jest.js\n{jest}\n== recorded\n{}", fixture("jest.json")));
    let report =
        project.run_only("sh -c 'node jest.js --bail 2 -u --ci'", &["a.test.js::a"], false).await;
    assert_eq!(report.tests.len(), 7);
    assert_eq!(
        report.output,
        "--ci --bail=0 --json ".to_owned() + report.output.split("--json ").nth(1).unwrap()
    );
    assert_holds(&report.output, "a\\.test\\.js$");
}

#[tokio::test]
async fn a_node_project_is_judged_test_by_test() {
    if lacks_program("node") {
        return;
    }
    let project = Project::new(
        "== fees.test.js
const test = require('node:test');
const fees = require('./fees.js');
test('has a rate of 3', () => require('assert').equal(fees.rate(), 3));",
    );
    let verifier = project.verifier(&["node --test"]).await;
    assert_eq!(results(&verifier.baseline()[0]), ["NotLoaded fees.test.js"]);
    for (code, verdict) in
        [("exports.rate = () => 3;", Verdict::Verified), ("process.exit(0);", Verdict::Failed)]
    {
        let assessment =
            project.assess(&verifier, |it| it.write(&format!("== fees.js\n{code}"))).await;
        assert_eq!(assessment.verdict, verdict, "{assessment:#?}");
    }
}
