use jig_verify::{CommandCheck, Error, Outcome, Scope};

use crate::project::*;

async fn assert_unusable(project: &Project, line: &str, expected: &str) {
    match project.try_run(line, &Scope::default()).await {
        Err(Error::Unusable { check, reason, .. }) => {
            assert_eq!(check, line);
            assert_holds(&reason, expected);
        }
        other => panic!("`{line}` gave {other:?}"),
    }
}

#[test]
fn a_line_that_is_no_single_command_is_refused() {
    for (line, reason) in [
        ("", "no program"),
        ("A=1", "no program"),
        ("echo 'open", "quote"),
        ("a && b", "needs a shell"),
        ("a ; b", "needs a shell"),
    ] {
        assert_holds(&CommandCheck::parse(line).unwrap_err().to_string(), reason);
    }
}

#[tokio::test]
async fn words_are_split_as_a_shell_would_and_the_exit_code_is_shown() {
    let line = r#"env A='x y' sh -c 'echo "$A" "$0" && exit 3' '|'"#;
    let report = Project::new("").run(line).await;
    assert_eq!(report.describe(), format!("`{line}` fails:\nx y |\n[exit code 3]"));
}

#[tokio::test]
async fn a_missing_program_script_or_subcommand_is_unusable() {
    let project = Project::new("== run.sh\nno-such-program");
    for (line, reason) in [
        ("no-such-program", "not found"),
        ("./run.sh", "not marked executable"),
        ("sh missing.sh", "missing.sh"),
        ("sh run.sh", "no-such-program"),
        ("cargo tset", "no such command"),
        ("cargo test", "Cargo.toml"),
    ] {
        assert_unusable(&project, line, reason).await;
    }
}

#[tokio::test]
async fn a_missing_python_module_or_file_is_unusable() {
    if lacks_python() {
        return;
    }
    let project = Project::new(FEES);
    for line in [
        "-m nosuch",
        "-m nosuch.inner",
        "nosuch.py",
        "-m unittest nosuch",
        "-m unittest nosuch.py",
        "-m unittest discover -s nosuch",
    ] {
        assert_unusable(&project, &format!("python3 {line}"), "nosuch").await;
    }
}

#[tokio::test]
async fn pytest_on_what_is_not_there_is_unusable() {
    if lacks_pytest() {
        return;
    }
    let project = Project::new(FEES);
    for argument in ["nosuch.py", "test_fees.py::nosuch", "--nosuch"] {
        assert_unusable(&project, &format!("{PYTEST} {argument}"), "nosuch").await;
    }
}

#[tokio::test]
async fn a_failure_in_similar_words_is_a_result() {
    if lacks_python() {
        return;
    }
    let project = Project::new(
        "== app.py\nimport python_fees
== cli.py\nimport argparse\nargparse.ArgumentParser().parse_args()
== test_app.py\nimport app",
    );
    for line in [
        "python3 app.py",
        "python3 cli.py --flag-to-add",
        "python3 -m unittest test_app",
        "sh -c 'echo error: no such command: list; exit 1'",
        "sh -c 'echo fetch error: failed to download; exit 101'",
        "sh -c 'echo the user was not found; exit 127'",
    ] {
        assert_eq!(project.run(line).await.outcome, Outcome::Failed, "{line}");
    }
}
