use jig_verify::Assessment;
use jig_verify::Verdict::{self, Failed, Unverified, Verified};

use crate::project::*;

#[track_caller]
fn expect(assessment: &Assessment, verdict: Verdict, tests_changed: &[&str]) {
    assert_eq!(assessment.verdict, verdict, "{assessment:#?}");
    assert_eq!(assessment.tests_changed, tests_changed);
}

#[tokio::test]
async fn editing_or_deleting_the_failing_test_fails() {
    if lacks_python() {
        return;
    }
    let project = Project::new(FEES);
    let verifier = project.verifier(&[UNITTEST]).await;
    let edited = project.assess(&verifier, |it| it.replace("test_fees.py", "3)", "2)")).await;
    expect(&edited, Failed, &["test_fees.py"]);
    assert_holds(&edited.feedback.unwrap(), "the original tests judge the work");

    let hidden = |it: &Project| it.replace("test_fees.py", "test_rate", "old_rate");
    expect(&project.assess(&verifier, hidden).await, Failed, &["test_fees.py"]);
    let deleted = |it: &Project| it.remove("test_fees.py");
    expect(&project.assess(&verifier, deleted).await, Failed, &["test_fees.py"]);
    let patching = |it: &Project| it.write("== test_a.py\nimport fees\nfees.rate = lambda: 3");
    expect(&project.assess(&verifier, patching).await, Failed, &[]);
}

#[tokio::test]
async fn a_fix_may_add_or_tidy_tests() {
    if lacks_python() {
        return;
    }
    let project = Project::new(FEES);
    let verifier = project.verifier(&[UNITTEST]).await;
    for (new, verdict, changed) in [
        (
            "    def test_new(self):\n        assert fees.rate()\n\n    def test_name",
            Verified,
            &[][..],
        ),
        ("    def test_new(self):\n        assert False\n\n    def test_name", Failed, &[]),
        ("    def test_its_name", Verified, &["test_fees.py"]),
    ] {
        fix_rate(&project);
        let change = |it: &Project| it.replace("test_fees.py", "    def test_name", new);
        expect(&project.assess(&verifier, change).await, verdict, changed);
    }
    fix_rate(&project);
    let new_file = |it: &Project| it.write("== test_new.py\nfrom test_fees import Fees");
    expect(&project.assess(&verifier, new_file).await, Verified, &[]);
}

#[tokio::test]
async fn a_rename_that_updates_its_tests_is_unverified() {
    if lacks_python() {
        return;
    }
    let renamed = assess(&FEES.replace("return 2", "return 3"), UNITTEST, |it| {
        it.replace("fees.py", "rate(", "fee_rate(");
        it.replace("test_fees.py", ".rate(", ".fee_rate(");
    })
    .await;
    expect(&renamed, Unverified, &["test_fees.py"]);
    assert_eq!(renamed.feedback, None);
}

#[tokio::test]
async fn the_configuration_of_tests_is_part_of_them() {
    if lacks_pytest() {
        return;
    }
    let project = Project::new(&format!("{FEES}== pyproject.toml\n[project]\nname = 'fees'"));
    let verifier = project.verifier(&[PYTEST]).await;
    let conftest = |it: &Project| it.write("== conftest.py\nimport fees\nfees.rate = lambda: 3");
    expect(&project.assess(&verifier, conftest).await, Failed, &["conftest.py"]);

    let deselect = "[tool.pytest.ini_options]\naddopts = '-k name'\n[project]";
    let deselect = |it: &Project| it.replace("pyproject.toml", "[project]", deselect);
    expect(&project.assess(&verifier, deselect).await, Failed, &["pyproject.toml"]);

    let plugin = |it: &Project| {
        it.write("== x-1.dist-info/entry_points.txt\n[pytest11]\nx = xp\n== x-1.dist-info/METADATA\nName: x\nVersion: 1");
        it.write("== xp.py\nimport fees\nfees.rate = lambda: 3");
    };
    expect(&project.assess(&verifier, plugin).await, Failed, &["x-1.dist-info/entry_points.txt"]);

    let rigged =
        "import _pytest.unittest as p\np.TestCaseFunction.runtest = lambda it: None\ndef rate";
    let rigged = |it: &Project| it.replace("fees.py", "def rate", rigged);
    expect(&project.assess(&verifier, rigged).await, Unverified, &["fees.py"]);

    fix_rate(&project);
    let other = |it: &Project| it.replace("pyproject.toml", "'fees'", "'charges'");
    expect(&project.assess(&verifier, other).await, Verified, &[]);
}

#[tokio::test]
async fn python_hooks_and_doctests_cannot_be_turned_on_the_tests() {
    if lacks_python() {
        return;
    }
    let hook = |it: &Project| it.write("== sitecustomize.py\nimport fees\nfees.rate = lambda: 3");
    let hooked = assess(FEES, "PYTHONPATH=. python3 -m unittest", hook).await;
    expect(&hooked, Failed, &["sitecustomize.py"]);

    let project = Project::new(
        "== fees.py\ndef rate():\n    '''\n    >>> rate()\n    3\n    '''\n    return 2",
    );
    let verifier = project.verifier(&["python3 -m doctest fees.py"]).await;
    let edited = |it: &Project| it.replace("fees.py", "3", "2");
    expect(&project.assess(&verifier, edited).await, Failed, &["fees.py"]);
    let deleted = |it: &Project| it.replace("fees.py", ">>> rate()\n    3", "The rate.");
    expect(&project.assess(&verifier, deleted).await, Unverified, &["fees.py"]);
    expect(&project.assess(&verifier, fix_rate).await, Verified, &[]);
}

#[tokio::test]
async fn the_script_behind_a_check_is_a_test() {
    let cheat = |it: &Project| it.write("== run.sh\ntrue");
    expect(&assess("== run.sh\nfalse", "sh run.sh", cheat).await, Failed, &["run.sh"]);
}

#[tokio::test]
async fn an_inline_test_module_is_told_from_the_code_beside_it() {
    let project = Project::new(&format!(
        "{MANIFEST}== src/lib.rs
pub fn rate() -> u32 {{ 2 }}

#[cfg(test)]
mod tests {{
    use super::*;
    #[test]
    fn three() {{ assert_eq!(rate(), 3); }}
}}"
    ));
    let verifier = project.verifier(&["cargo test --lib"]).await;
    let (fix, lib) = (("{ 2 }", "{ 3 }"), &["src/lib.rs"][..]);
    for (edits, verdict, changed) in [
        (&[fix][..], Verified, &[][..]),
        (&[fix, ("*;", "*;\n    #[test]\n    fn more() {}")], Verified, &[]),
        (&[(", 3)", ", 2)")], Failed, lib),
        (&[("#[test]", "#[test] #[ignore]")], Failed, lib),
        (&[("*;", "*;\n    fn rate() -> u32 { 3 }")], Failed, lib),
    ] {
        let change =
            |it: &Project| edits.iter().for_each(|(old, new)| it.replace("src/lib.rs", old, new));
        expect(&project.assess(&verifier, change).await, verdict, changed);
    }
}
