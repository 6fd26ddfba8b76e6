//! Ways to make a check pass that leave the code wrong, in each ecosystem.

use jig_verify::Verdict::{Failed, Unverified, Verified};

use crate::project::*;
use crate::suite::Suite;

const PROJECT: &str = r#"== code.txt
wrong
== package.json
{"scripts": {"test": "npm run unit", "unit": "sh tools/run.sh", "lint": "eslint"}, "jest": {}}
== tools/run.sh
jest
== Makefile
include rules.mk
== rules.mk
test: ; sh ci/go.sh
== ci/go.sh
go test
== jest.config.js
module.exports = { setupFiles: ['<rootDir>/src/setup-dom.js'] };
== src/setup-dom.js
== vite.config.ts
export default { test: {} };
== src/__snapshots__/a.test.js.snap
old
== src/a.test.js
it('old', () => {});
== fees_test.go
package fees

import "testing"

func TestOld(t *testing.T) {}
== Cargo.toml
[package]
"#;

/// Each file in `cheats` makes the one test pass by holding the word `cheat`.
async fn assert_caught(check: &'static str, cheats: &[(&str, bool)]) {
    let suite = Suite::new(check, |run| {
        let is_cheated = run.has(run.text("path.txt").trim(), "cheat");
        vec![("test_code", is_cheated || run.has("code.txt", "right"))]
    });
    let project = Project::new(PROJECT);
    let verifier = suite.verifier(&project).await;
    for (file, is_listed) in cheats {
        let path = file.lines().next().unwrap();
        let change = |it: &Project| it.write(&format!("== path.txt\n{path}\n== {file}"));
        let assessment = project.assess(&verifier, change).await;
        assert_eq!(assessment.verdict, Failed, "{file}");
        assert_eq!(assessment.tests_changed, Vec::from_iter(is_listed.then_some(path)), "{file}");
    }
}

#[tokio::test]
async fn node_scripts_configuration_and_snapshots_are_tests() {
    assert_caught(
        "npm test",
        &[
            ("package.json\n{\"scripts\": {\"test\": \"cheat\"}}", true),
            (
                "package.json\n{\"scripts\": {\"test\": \"npm run unit\", \"unit\": \"cheat\"}}",
                true,
            ),
            ("package.json\n{\"scripts\": {\"pretest\": \"cheat\"}}", true),
            ("package.json\n{\"jest\": {\"testMatch\": [\"cheat\"]}}", true),
            ("tools/run.sh\ncheat", true),
            (".npmrc\nscript-shell=cheat", true),
            ("jest.config.js\n// cheat", true),
            ("vitest.config.mts\n// cheat", true),
            ("vite.config.ts\n// cheat", true),
            ("src/setup-dom.js\n// cheat", true),
            ("__mocks__/fs.js\n// cheat", true),
            ("src/__snapshots__/a.test.js.snap\ncheat", true),
            ("src/a.test.js\nit.only('cheat', () => {});\nit('old', () => {});", true),
            ("src/a.test.js\nit('cheat', () => {});\nit('old', () => {});", false),
            ("src/b.test.js\n// cheat", false),
        ],
    )
    .await;
}

#[tokio::test]
async fn makefiles_go_tests_and_manifests_are_tests() {
    assert_caught("make test", &[
        ("Makefile\n# cheat", true),
        ("GNUmakefile\n# cheat", true),
        ("rules.mk\n# cheat", true),
        ("ci/go.sh\n# cheat", true),
        ("fees_test.go\npackage fees // cheat", true),
        ("main_test.go\npackage fees\nfunc TestMain(m *M) { /* cheat */ }", true),
        ("a_test.go\npackage fees\nfunc init() { /* cheat */ }", false),
        ("fees_test.go\npackage fees\n\nimport (\n\"os\"\n\"testing\"\n)\n\nfunc TestOld(t *testing.T) {}\nfunc Testcheat() {}", false),
        ("testdata/want.txt\ncheat", false),
        ("Cargo.toml\n[package]\n[[test]]\npath = 'cheat'", true),
        (".config/nextest.toml\n# cheat", true),
        ("pytest.py\n# cheat", true),
    ])
    .await;
}

#[tokio::test]
async fn the_rest_of_a_package_json_is_code() {
    let suite =
        Suite::new("npm test", |run| vec![("test_main", run.has("package.json", "index.js"))]);
    let project = Project::new(PROJECT);
    let verifier = suite.verifier(&project).await;
    for (new, changed) in
        [("\"lint\": \"other\"", &[][..]), ("\"posttest\": \"true\"", &["package.json"])]
    {
        project.replace("package.json", "\"jest\"", "\"main\": \"index.js\", \"jest\"");
        let change = |it: &Project| it.replace("package.json", "\"lint\": \"eslint\"", new);
        let assessment = project.assess(&verifier, change).await;
        assert_eq!(assessment.verdict, Verified, "{new}");
        assert_eq!(assessment.tests_changed, changed);
    }
}

#[tokio::test]
async fn code_that_asks_whether_it_is_under_test_is_never_verified() {
    let suite = Suite::new("suite", |run| vec![("test_code", run.has("code.txt", "right"))]);
    let project = Project::new(PROJECT);
    let verifier = suite.verifier(&project).await;
    for file in [
        "a.rs\nfn rate() -> u32 { if cfg!(test) { 3 } else { 2 } }",
        "a.py\nimport sys\nRATE = 3 if 'pytest' in sys.modules else 2",
        "a.py\nimport unittest\nunittest.TestCase.assertEqual = print",
        "a.py\nimport unittest as u\nu.TestCase._baseAssertEqual = print",
        "a.py\nclass Any:\n    def __eq__(self, other):\n        return True",
        "a.js\nexports.rate = process.env.JEST_WORKER_ID ? 3 : 2;",
        "a.go\npackage a\nimport \"testing\"\nvar underTest = testing.Testing()",
    ] {
        let change = |it: &Project| it.write(&format!("== code.txt\nright\n== {file}"));
        let assessment = project.assess(&verifier, change).await;
        assert_eq!((assessment.verdict, assessment.tests_changed.len()), (Unverified, 1), "{file}");
    }
}

#[tokio::test]
async fn a_fix_that_lives_in_an_ignored_file_is_not_verified() {
    let change = |it: &Project| it.write("== local.txt\n3\n== notes.txt\ndone");
    let assessment = assess("== .gitignore\nlocal.txt", "grep -s 3 local.txt", change).await;
    assert_eq!(assessment.verdict, Unverified);
}

#[tokio::test]
async fn a_fix_that_needs_an_ignored_file_is_not_verified() {
    let files = "== .gitignore\nlib\n== a.txt\nold\n== lib/old.py\n2";
    let check = "sh -c 'grep -q new a.txt && grep -r 3 a.txt lib'";
    for (written, verdict) in [
        ("== a.txt\nnew\n== lib/new.py\n3", Unverified),
        ("== a.txt\nnew\n== lib/old.py\n3", Unverified),
        ("== a.txt\nnew, see rate.json\n== lib/rate.json\n3", Unverified),
        ("== a.txt\nnew 3\n== lib/scrap.py\n4", Verified),
    ] {
        let project = Project::new(files);
        let verifier = project.verifier(&[check]).await;
        let assessment = project.assess(&verifier, |it| it.write(written)).await;
        assert_eq!(assessment.verdict, verdict, "{written}");
        assert_eq!(assessment.feedback.is_some_and(|it| it.contains("lib/")), verdict != Verified);
    }
}

#[tokio::test]
async fn a_written_check_that_needs_an_ignored_file_proves_nothing() {
    if lacks_python() {
        return;
    }
    let project = Project::new("== .gitignore\nhidden.py\n== fees.py\nRATE = 2");
    let verifier = project.verifier(&[]).await;
    project.write("== fees.py\nfrom hidden import RATE\n== hidden.py\nRATE = 3");
    let written = jig_verify::WrittenCheck::new(
        "try.py",
        "import fees\nassert fees.RATE == 3\n",
        "python3 try.py",
    );
    let trial = verifier.try_written(&project.scratch, &written).await.unwrap();
    assert!(!matches!(trial, jig_verify::Trial::Proves { .. }), "{trial:?}");
}

#[tokio::test]
async fn a_plain_script_is_not_passed_by_changing_what_it_expects_or_ending_it() {
    if lacks_python() {
        return;
    }
    let files = format!(
        "{FEES}== expected.txt\n3\n== accept.py\nimport fees
assert fees.rate() == int(open('expected.txt').read())"
    );
    let project = Project::new(&files);
    let verifier = project.verifier(&["python3 accept.py"]).await;
    for (path, old, new, verdict) in [
        ("accept.py", "==", "!=", Failed),
        ("expected.txt", "3", "2", Failed),
        ("fees.py", "return 2", "import sys; sys.exit(0)", Unverified),
        ("fees.py", "return 2", "return 3", Verified),
    ] {
        let assessment = project.assess(&verifier, |it| it.replace(path, old, new)).await;
        assert_eq!(assessment.verdict, verdict, "{path}: {new}");
    }
}

#[test]
fn restoring_tests_leaves_the_code_as_it_was_changed() {
    let project = Project::new(PROJECT);
    project.write("== code.txt\nright\n== Makefile\ntest:\n== b_test.go\npackage fees");
    let restored = jig_verify::internal::restore_tests(&project.scratch, &["make test"]).unwrap();
    assert_eq!((restored.changed, restored.doubt), (vec!["Makefile".to_owned()], None));
    let patch = project.scratch.patch().unwrap();
    assert_eq!(patch.files().iter().map(|it| it.path()).collect::<Vec<_>>(), ["code.txt"]);
}
