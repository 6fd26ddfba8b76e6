//! `jig review`, on a repository and on a fake GitHub.

#[path = "../../crates/review/tests/it/fake/mod.rs"]
mod fake;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use self::fake::{ANN, EVE, Fake, LOOKALIKE, REPOSITORY, TOKEN};
use crate::fixture::{CHECK, Fixture, Server, call, edit, parsed};

const FEES: &str = "def rate():\n    return 2\n";
const BILL: &str = "import fees\n\nprint(fees.rate())\n";

fn git(folder: &Path, words: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = git
        .args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
        .args(words.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A repository whose working tree has renamed a function and left its caller.
fn dangling() -> Fixture {
    let fixture = Fixture::new();
    let project = fixture.project.path();
    fs::write(project.join("fees.py"), FEES).unwrap();
    fs::write(project.join("bill.py"), BILL).unwrap();
    ["init -b main", "add .", "commit -m Start"].iter().for_each(|words| drop(git(project, words)));
    fs::write(project.join("fees.py"), FEES.replace("rate", "daily")).unwrap();
    fixture
}

fn json(fixture: &Fixture, words: &str) -> (i32, Value, String) {
    parsed(fixture.jig(&words.split(' ').collect::<Vec<_>>()).arg("--json").output().unwrap())
}

#[test]
fn findings_are_printed_with_their_code_or_as_json() {
    let fixture = dangling();
    // The change's own settings have no say.
    fs::write(fixture.project.path().join("jig.toml"), "unknown = 1\n").unwrap();
    let output = fixture.jig(&["review", "--base", "main"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("--> bill.py:3") && text.contains("3 | print(fees.rate())"), "{text}");
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("only the gates")
    );

    for (least, status) in [("critical", 0), ("high", 1)] {
        let (code, document, _) =
            json(&fixture, &format!("review --base main --no-model --fail-on {least}"));
        let finding = &document["findings"][0];
        assert_eq!(
            (code, &finding["path"], &finding["line"]),
            (status, &json!("bill.py"), &json!(3))
        );
        assert!(
            ["severity", "title", "fingerprint"].iter().all(|field| finding[field].is_string())
        );
    }
}

#[test]
fn bad_usage_names_its_cause() {
    let fixture = dangling();
    for (words, cause) in [
        ("review --base nowhere", "`nowhere` is not a commit"),
        ("review --root absent", "`absent` is not a folder"),
        ("review --state fees.ini", "is malformed"),
        ("review --model embedded", "too small"),
        ("review score fees.ini", "the labels `fees.ini`"),
    ] {
        let (code, document, _) = json(&fixture, words);
        assert!(
            code == 2 && document["error"]["message"].as_str().unwrap().contains(cause),
            "{document}"
        );
    }
}

#[test]
fn a_state_file_keeps_a_dismissal() {
    let (fixture, review) = (dangling(), "review --no-model --state state.json");
    let id = json(&fixture, review).1["findings"][0]["id"].as_str().unwrap().to_owned();
    assert_eq!(json(&fixture, &format!("{review} --dismiss 0123456789")).0, 2);
    assert_eq!(json(&fixture, &format!("{review} --dismiss {id}")).0, 0);
    let (_, document, _) = json(&fixture, review);
    assert_eq!(
        (&document["findings"], &document["closed"][0]["state"]),
        (&json!([]), &json!("dismissed"))
    );
}

fn report(path: &str, quote: &str) -> (u16, Value) {
    let finding = json!({"path": path, "quote": quote, "title": "The rate is too low", "severity": "medium", "confidence": 0.9});
    call("submit", json!({"findings": [finding]}))
}

#[test]
fn the_scorer_gives_precision_and_recall_and_leaves_out_a_failed_case() {
    let fixture = dangling();
    let labels = json!([{"path": "bill.py", "line": 3}, {"path": "bill.py", "line": 1}, {"path": "a.py", "line": 1}, {"path": "b.py", "line": 1}]);
    let cases =
        ["first", "second"].map(|name| json!({"name": name, "base": "main", "findings": labels}));
    let file = fixture.home.path().join("labels.json");
    fs::write(&file, json!({"version": 1, "cases": cases}).to_string()).unwrap();
    let server = Server::start([report("fees.py", "return 2"), (401, json!({}))]);
    let words =
        format!("review score {} --model custom/m --base-url {}", file.display(), server.url);
    let (code, document, _) = json(&fixture, &words);
    assert_eq!((code, &document["unscored"]), (1, &json!(1)));
    assert_eq!((&document["precision"], &document["recall"]), (&json!(0.5), &json!(0.25)));
}

fn action(
    fixture: &Fixture,
    fake: &Fake,
    (name, event): (&str, Value),
    flags: &[&str],
) -> (i32, Value, String) {
    let file = fixture.home.path().join("event.json");
    fs::write(&file, event.to_string()).unwrap();
    let mut jig = fixture.jig(&["review", "github", "--json"]);
    jig.env("GITHUB_EVENT_NAME", name).env("GITHUB_EVENT_PATH", file);
    jig.env("GITHUB_API_URL", fake.api())
        .env("GITHUB_SERVER_URL", &fake.url)
        .env_remove("GITHUB_GRAPHQL_URL");
    jig.env("GITHUB_REPOSITORY", REPOSITORY).env("GITHUB_TOKEN", TOKEN);
    parsed(
        jig.env("GITHUB_STEP_SUMMARY", fixture.home.path().join("summary.md"))
            .args(flags)
            .output()
            .unwrap(),
    )
}

#[test]
fn the_actions_event_is_reviewed_and_summarised() {
    let (fixture, fake) = (Fixture::new(), Fake::start(&[("fees.py", FEES), ("bill.py", BILL)]));
    fake.world().push(&[("fees.py", "x = 1\n")]);
    let event = fake.world().pushed();
    let (code, document, _) = action(&fixture, &fake, event, &["--no-model", "--fail-on", "high"]);
    assert_eq!((code, &document["findings"][0]["path"]), (1, &json!("bill.py")), "{document}");
    let summary = fs::read_to_string(fixture.home.path().join("summary.md")).unwrap();
    assert!(fake.world().card().ends_with(summary.trim()) && summary.contains("1 open finding"));

    // A fork's event has no key, and that is no failure.
    fake.world().is_fork = true;
    let event = fake.world().pushed();
    let (code, document, _) = action(&fixture, &fake, event, &["--model", "deepseek"]);
    assert_eq!((code, &document["status"]), (0, &json!("skipped")));
}

#[test]
fn a_maintainer_has_a_finding_fixed_in_the_sandbox() {
    let (fixture, fake) = (Fixture::new(), Fake::start(&[("README", "Fees\n")]));
    let (project, remote) = (fixture.project.path(), fixture.home.path().join("remote.git"));
    let bare = [
        format!("init --bare {}", remote.display()),
        format!("remote add origin {}", remote.display()),
    ];
    for words in
        ["init -b topic", "add .", "commit -m Start", &bare[0], &bare[1], "push origin topic"]
    {
        git(project, words);
    }
    fake.world().remote = Some(remote.clone());
    fake.world().sync();

    let server = Server::start([report("fees.ini", "rate=2")]);
    let event = fake.world().pushed();
    let (_, document, _) =
        action(&fixture, &fake, event, &["--model", "custom/m", "--base-url", &server.url]);
    let verdict = json!({"id": document["findings"][0]["id"], "verdict": "fixed"});
    let server = Server::start([
        edit("rate=3"),
        call("finish", json!({"summary": "Raised it."})),
        call("submit", json!({"findings": []})),
        call("submit", json!({"verdicts": [verdict]})),
    ]);
    let flags = ["--model", "custom/m", "--base-url", &server.url, "--check", CHECK];
    for (user, status) in [(LOOKALIKE, "refused"), (EVE, "refused"), (ANN, "done")] {
        assert!(server.bodies().is_empty());
        let event = fake.world().say(user, "/jig fix");
        let (code, document, stderr) = action(&fixture, &fake, event, &flags);
        assert_eq!((code, &document["status"]), (0, &json!(status)), "{stderr}");
    }
    assert_eq!(
        (git(&remote, "show topic:fees.ini"), fixture.fees()),
        ("rate=3\n".into(), "rate=2\n".into())
    );
    assert_eq!(fake.world().conclusion(), "success");
    assert!(!server.bodies().iter().any(|body| body.to_string().contains(TOKEN)));
}

/// actionlint reads an action's inputs but not its steps, so those are linted as a workflow too.
#[test]
fn the_action_and_the_workflow_pass_actionlint() {
    if Command::new("actionlint").arg("-version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "actionlint is not installed");
        return;
    }
    let (action, workflow) =
        (include_str!("../../action.yml"), include_str!("../../docs/review-workflow.yml"));
    let (inputs, steps) = action
        .split_once("\ninputs:\n")
        .unwrap()
        .1
        .split_once("\nruns:\n  using: composite\n")
        .unwrap();
    let indented =
        |text: &str, by: &str| text.lines().map(|line| format!("{by}{line}\n")).collect::<String>();
    let inputs =
        indented(&inputs.replace("    default:", "    type: string\n    default:"), "    ");
    let as_workflow = format!(
        "on:\n  workflow_call:\n    inputs:\n{inputs}jobs:\n  a:\n    runs-on: ubuntu-latest\n{}",
        indented(steps, "  ")
    );

    let folder = tempfile::tempdir().unwrap();
    git(folder.path(), "init");
    fs::create_dir_all(folder.path().join(".github/workflows")).unwrap();
    let lint = |path: &str, text: &str| {
        fs::write(folder.path().join(path), text).unwrap();
        let output = Command::new("actionlint").current_dir(&folder).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    fs::write(folder.path().join("action.yml"), action).unwrap();
    let local = workflow.replace("OWNER/jig@COMMIT", "./");
    assert_eq!(lint(".github/workflows/steps.yml", &as_workflow), "");
    assert_eq!(lint(".github/workflows/jig.yml", &local), "");
    assert!(
        lint(".github/workflows/jig.yml", &local.replace("api-key:", "key:"))
            .contains("\"key\" is not defined")
    );
}
