use std::sync::{Arc, Mutex};

use jig_sandbox::internal::written_as;
use jig_sandbox::{Allowlisted, Approver, Command, Error, Grant, Sandbox};

use crate::{Project, changed};

fn allowing(prefixes: &[&str]) -> Result<Allowlisted, Error> {
    Allowlisted::new(prefixes.iter().map(|prefix| Grant::Command((*prefix).into())).collect())
}

#[tokio::test]
async fn whole_word_prefixes_run_without_a_shell() {
    let project = Project::new("");
    let (scratch, sandbox) = (project.scratch(), allowing(&["echo test", "A=1 printenv"]).unwrap());
    for (line, printed) in [
        ("echo test", "test\n"),
        (" echo  'test' foo 2>&1", "test foo\n"),
        (r#"echo test '$HOME; *' "a|b" \& ~ a[1]"#, "test $HOME; * a|b & ~ a[1]\n"),
        ("A=1 printenv A", "1\n"),
    ] {
        assert_eq!(sandbox.run(&scratch, &Command::shell(line)).await.unwrap().text, printed);
    }
}

#[tokio::test]
async fn anything_else_is_refused() {
    let project = Project::new("");
    let (scratch, sandbox) = (project.scratch(), allowing(&["echo test"]).unwrap());
    let lines = [
        "",
        "echo",
        "echo test-x",
        "'echo test'",
        "./echo test",
        "A=1 echo test",
        "echo test; touch a",
        "echo test && touch a",
        "echo test\ntouch a",
        "echo test > a",
        "echo test \"$(touch a)\"",
        "echo test `touch a`",
        "echo test 'open",
    ];
    let built = [
        Command::new("touch").with_args(["a"]),
        Command::new("sh").with_args(["-c", "echo test"]),
        Command::new("echo").with_args(["test"]).with_env("PATH", "."),
        written_as(Command::new("echo").with_args(["test"]), "touch a"),
    ];
    for command in lines.map(Command::shell).into_iter().chain(built) {
        let result = sandbox.run(&scratch, &command).await;
        assert!(matches!(result, Err(Error::NotAllowed { .. })), "{command:?}: {result:?}");
    }
    assert_eq!(changed(&scratch), [""; 0]);

    let error = sandbox.run(&scratch, &Command::shell("python3 -m pytest -x")).await.unwrap_err();
    assert!(error.to_string().ends_with(": `echo test`"), "{error}");
    let Error::NotAllowed { grant: Some(grant), .. } = error else { panic!("{error}") };
    assert_eq!(grant.to_string(), "--allow-command 'python3 -m pytest'");
}

#[tokio::test]
async fn what_the_caller_adds_to_a_check_needs_no_approval() {
    let project = Project::new("");
    let (scratch, sandbox) = (project.scratch(), allowing(&["echo test"]).unwrap());
    let check = Command::new("echo").with_args(["--added", "test"]).with_env("ADDED", "1");
    for command in [check.clone().trusted(), written_as(check, "echo test")] {
        assert_eq!(sandbox.run(&scratch, &command).await.unwrap().text, "--added test\n");
    }
}

struct SaysYesToA(Arc<Mutex<Vec<String>>>);

#[async_trait::async_trait]
impl Approver for SaysYesToA {
    async fn approve(&self, line: &str) -> bool {
        self.0.lock().unwrap().push(line.to_owned());
        line.ends_with('a')
    }
}

#[tokio::test]
async fn the_approver_is_asked_about_the_rest() {
    let (project, asked) = (Project::new(""), Arc::default());
    let sandbox = allowing(&["true"]).unwrap().approver(SaysYesToA(Arc::clone(&asked)));
    let scratch = project.scratch();
    for (line, runs) in [("true", true), ("true > a", true), ("true > b", false)] {
        assert_eq!(sandbox.run(&scratch, &Command::shell(line)).await.is_ok(), runs, "{line}");
    }
    assert_eq!(*asked.lock().unwrap(), ["true > a", "true > b"]);
    assert_eq!(changed(&scratch), ["a"]);
}

#[test]
fn a_prefix_that_would_allow_everything_or_nothing_is_an_error() {
    for prefix in ["", " ", "# a", "a && b", "'open"] {
        assert!(matches!(allowing(&[prefix]), Err(Error::BadGrant { .. })), "{prefix}");
    }
}

#[tokio::test]
async fn a_launcher_keeps_trust_and_is_judged_with_the_line() {
    let project = Project::new("");
    let (scratch, sandbox) = (project.scratch(), allowing(&["echo"]).unwrap());
    let command = Command::shell("echo $A $B").with_env("A", "a").prefixed(["env", "B=b"]);
    for refused in [&command, &Command::shell("echo a").prefixed(["env"])] {
        assert!(matches!(sandbox.run(&scratch, refused).await, Err(Error::NotAllowed { .. })));
    }
    let trusted = command.clone().trusted().prefixed(["env"]);
    assert!(trusted.is_trusted() && !command.is_trusted());
    assert_eq!(sandbox.run(&scratch, &trusted).await.unwrap().text, "a b\n");

    let asking: Box<dyn Sandbox> = Box::new(sandbox.approver(|line: &str| line.contains("B=b")));
    assert!(!Sandbox::has_shell(&asking));
    assert_eq!(Sandbox::run(&asking, &scratch, &command).await.unwrap().text, "a b\n");
}
