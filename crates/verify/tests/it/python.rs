use jig_verify::{Outcome, Verdict};

use crate::project::*;

const MIXED_PYTEST: &str = "\
== test_a.py
import pytest

@pytest.mark.parametrize('n', [1, 2])
def test_odd(n):
    assert n % 2 == 1

@pytest.mark.skip
def test_skipped(): pass

@pytest.mark.xfail
def test_known(): assert False

@pytest.fixture
def messy():
    yield
    raise OSError('left a mess')

def test_tidy(messy): pass
";

const MIXED_UNITTEST: &str = "\
== test_a.py
import unittest

class A(unittest.TestCase):
    def test_described(self):
        '''test that this is no cargo test'''
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_partly_skipped(self):
        for n in (1, 2):
            with self.subTest(n=n):
                if n == 2: self.skipTest('later')
    @unittest.skip('later')
    def test_skipped(self): pass
    def test_subtests(self):
        for n in (1, 2, 3):
            with self.subTest(n=n): self.assertNotEqual(n, 2)
    @unittest.expectedFailure
    def test_surprise(self): pass
";

#[tokio::test]
async fn pytest_is_read_per_test_whatever_its_flags() {
    if lacks_pytest() {
        return;
    }
    let report = Project::new(MIXED_PYTEST).run("python3 -m pytest -qq -x --tb=no").await;
    let expected = [
        "Passed test_a.py::test_odd[1]",
        "Failed test_a.py::test_odd[2]",
        "Skipped test_a.py::test_skipped",
        "Skipped test_a.py::test_known",
        "Failed test_a.py::test_tidy",
    ];
    assert_eq!(results(&report), expected);
    assert_eq!(report.tests[1].frames[0].to_string(), "test_a.py:5");
    assert_holds(&report.describe(), "assert (2 % 2) == 1");
    assert_holds(&report.describe(), "OSError: left a mess");
}

#[tokio::test]
async fn unittest_is_read_per_test_whatever_its_flags() {
    if lacks_python() {
        return;
    }
    let project = Project::new(MIXED_UNITTEST);
    for flags in ["-v", "-q -b -f"] {
        let report = project.run(&format!("{UNITTEST} {flags}")).await;
        let expected = [
            "Passed test_a.A.test_described",
            "Skipped test_a.A.test_known",
            "Passed test_a.A.test_partly_skipped",
            "Skipped test_a.A.test_skipped",
            "Failed test_a.A.test_subtests",
            "Failed test_a.A.test_surprise",
        ];
        assert_eq!(results(&report), expected);
        assert_holds(&report.describe(), "AssertionError: 2 == 2");
    }
}

#[tokio::test]
async fn pytest_reads_unittest_subtests_and_doctests() {
    if lacks_pytest() {
        return;
    }
    let doctest =
        "== fees.py\ndef rate():\n    '''\n    >>> rate()\n    3\n    '''\n    return 2\n";
    let project = Project::new(&format!("{MIXED_UNITTEST}{doctest}"));
    let report = project.run("python3 -m pytest --doctest-modules -k 'subtests or rate'").await;
    assert_eq!(
        results(&report),
        ["Failed fees.py::fees.rate", "Failed test_a.py::A::test_subtests"]
    );
    assert_holds(&report.tests[0].message, "Expected:\n    3\nGot:\n    2");
    assert_holds(&report.tests[1].message, "2 == 2");
}

#[tokio::test]
async fn a_scope_picks_tests_in_order_and_can_stop_at_a_failure() {
    let project = Project::new(&format!("{FEES}== test_other.py\nimport nosuch\n"));
    for check in python_runners() {
        let prefix = if check == UNITTEST { "test_fees.Fees." } else { "test_fees.py::Fees::" };
        let (rate, name) = (format!("{prefix}test_rate"), format!("{prefix}test_name"));
        let both = project.run_only(check, &[&rate, &name], false).await;
        assert_eq!(results(&both), [format!("Failed {rate}"), format!("Passed {name}")]);
        let first = project.run_only(check, &[&rate, &name], true).await;
        assert_eq!(results(&first), [format!("Failed {rate}")]);
    }
}

#[tokio::test]
async fn a_module_that_does_not_load_stands_for_its_tests() {
    for check in python_runners() {
        let id = if check == UNITTEST { "test_fees" } else { "test_fees.py" };
        let project = Project::new(&FEES.replace("return 2", "return 3\nundefined"));
        let verifier = project.verifier(&[check]).await;
        assert_eq!(results(&verifier.baseline()[0]), [format!("NotLoaded {id}")]);
        assert_holds(&verifier.baseline()[0].describe(), "NameError");

        project.replace("fees.py", "undefined", "");
        let screened = project.run_only(check, &[id], true).await;
        assert_eq!((screened.outcome, screened.tests.len()), (Outcome::Passed, 2));
        let assessment = project.assess(&verifier, |_| {}).await;
        assert_eq!(assessment.verdict, Verdict::Verified);
        assert_eq!(assessment.evidence.fixed, [id]);
    }
}

#[tokio::test]
async fn mending_a_class_fixture_is_a_fix() {
    if lacks_python() {
        return;
    }
    for fixture in ["setUpClass", "tearDownClass"] {
        let files = FEES.replace("fees.rate(), 3", "3, 3")
            + &format!("    @classmethod\n    def {fixture}(cls): assert fees.rate() == 3\n");
        let assessment = assess(&files, UNITTEST, fix_rate).await;
        assert_eq!(assessment.verdict, Verdict::Verified, "{fixture}");
        assert_eq!(assessment.evidence.fixed, ["test_fees.Fees"]);
    }
}

#[tokio::test]
async fn a_runner_is_read_behind_a_script_but_not_inside_a_test() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&format!(
        "{FEES}== run.sh\npython3 -m unittest test_outer >/dev/null 2>&1\n== test_outer.py
import subprocess, sys, unittest
class Outer(unittest.TestCase):
    def test_inner_fails(self):
        assert subprocess.call([sys.executable, '-m', 'unittest', 'test_fees']) == 1"
    ));
    let report = project.run("sh run.sh").await;
    assert_eq!(results(&report), ["Passed test_outer.Outer.test_inner_fails"]);
    assert_eq!(report.outcome, Outcome::Passed);
}

#[tokio::test]
async fn a_check_keeps_its_own_python_path() {
    if lacks_pytest() {
        return;
    }
    let project = Project::new(&FEES.replace("== fees.py", "== src/fees.py"));
    let report = project.run("PYTHONPATH=src python3 -m pytest -k name").await;
    assert_eq!(results(&report), ["Passed test_fees.py::Fees::test_name"]);
}

#[tokio::test]
async fn an_editable_install_imports_the_scratch_tree() {
    if lacks_python() {
        return;
    }
    let project = Project::new(&FEES.replace("== fees.py", "== src/fees.py"));
    let venv = tempfile::tempdir().unwrap();
    let python = venv.path().join("bin/python").display().to_string();
    let made = project.run(&format!("python3 -m venv --without-pip {:?}", venv.path())).await;
    assert_eq!(made.outcome, Outcome::Passed, "{}", made.output);
    let lib = std::fs::read_dir(venv.path().join("lib")).unwrap().next().unwrap().unwrap().path();
    let source = project.origin.path().canonicalize().unwrap().join("src");
    std::fs::write(lib.join("site-packages/fees.pth"), source.to_str().unwrap()).unwrap();

    let verifier = project.verifier(&[&format!("{python} -m unittest")]).await;
    let fix = |project: &Project| project.replace("src/fees.py", "return 2", "return 3");
    assert_eq!(project.assess(&verifier, fix).await.evidence.fixed, ["test_fees.Fees.test_rate"]);
}

#[tokio::test]
async fn leaving_in_the_middle_of_a_test_fails_it() {
    let project = Project::new(&FEES.replace("return 2", "import os; os._exit(0)"));
    for check in python_runners() {
        let report = project.run(check).await;
        assert_eq!(report.outcome, Outcome::Failed);
        assert_holds(&report.describe(), "test_rate\nthe process ended in the middle");
    }
}

#[tokio::test]
async fn finding_no_tests_is_not_a_pass() {
    for check in python_runners() {
        let report = Project::new("== fees.py").run(check).await;
        assert_eq!(report.outcome, Outcome::Error("it ran no tests".into()));
    }
}

#[tokio::test]
async fn a_failure_reads_the_same_in_every_run() {
    if lacks_python() {
        return;
    }
    let files = FEES.replace("return 2", "return [object(), __file__]");
    let described = Project::new(&files).run(UNITTEST).await.describe();
    assert_holds(&described, "<object object at 0x...>");
    assert_eq!(Project::new(&files).run(UNITTEST).await.describe(), described);
}
