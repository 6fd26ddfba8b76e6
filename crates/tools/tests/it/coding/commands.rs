use std::time::Duration;

use jig_sandbox::{Allowlisted, Command, Grant, Grants, Output, Sandbox, Scratch, Unconfined};
use jig_tools::Role;
use serde_json::json;

use super::{Project, SECRET, answer, transcript};

#[tokio::test]
async fn commands() {
    let project = Project::new(&[]);
    let script = r#"
        run_command {"command": "true"}
        run_command {"command": "echo $PWD/pkg $TMPDIR; exit 3"}
        run_command {"command": " "}
        read_file {"path": "output:abc123"}
    "#;
    let mut all = transcript(&project.bench().tools(), script).await;
    let hasty = project.bench().command_timeout(Duration::from_millis(50));
    all += &transcript(&hasty.tools(), r#"run_command {"command": "sleep 60"}"#).await;
    insta::assert_snapshot!(all);
}

#[tokio::test]
async fn long_output_keeps_its_ends_errors_and_exit_code_and_the_rest_can_be_paged() {
    let command = json!({"command": "seq 5000; echo 'error: midway'; seq 5001 9999; exit 4"});
    let (project, other) = (Project::new(&[]), Project::new(&[]));
    let tools = project.bench().tools();
    let cut = answer(&tools, "run_command", command.clone()).await;
    assert_eq!(cut, answer(&other.bench().tools(), "run_command", command).await);
    assert!(cut.starts_with("Failed/exit: 1\n2\n") && cut.contains("\nerror: midway\n"), "{cut}");
    assert!(
        cut.contains("\n9999\n[cut; ") && cut.ends_with("10000 lines]\n[exit code 4]"),
        "{cut}"
    );
    assert!(cut.len() < 6_500 && !cut.contains("\n3000\n"));

    let path = cut.split('"').nth(1).unwrap();
    let page = answer(&tools, "read_file", json!({"path": path, "start_line": 3000})).await;
    assert!(page.starts_with("3000|3000\n") && page.ends_with("start_line 3300]\n"), "{page}");
    let found = answer(&tools, "search_text", json!({"pattern": "^4321$", "path": path})).await;
    assert_eq!(found, format!("{path}:4321|4321"));
}

#[tokio::test]
async fn a_command_does_not_show_a_secret_file_by_accident() {
    let project = Project::new(&[]);
    project.write("pkg/.env", &format!("# Keys\nPIN=1234\nKEY=\"{SECRET}\"\n"));
    let command = json!({"command": "grep -r KEY .; . pkg/.env; echo key $KEY; head -2 pkg/.env"});
    let shown = answer(&project.bench().tools(), "run_command", command.clone()).await;
    assert_eq!(shown, "./pkg/.env:[secret]\nkey [secret]\n# Keys\n[secret]\n[exit code 0]");
    let granted = project.bench().allow_secrets(["**/.env"]);
    assert!(answer(&granted.tools(), "run_command", command).await.contains(SECRET));
}

#[tokio::test]
async fn an_ignored_secret_reaches_the_copy_only_when_granted() {
    let project = Project::new(&[(".gitignore", ".env\n"), (".env", SECRET), ("pkg/.env", SECRET)]);
    let _unrelated = project.bench().allow_secrets(["**/*.pem"]);
    assert_eq!(project.read(".env"), None);
    let granted = project.bench().allow_secrets([".env"]).tools();
    assert!(answer(&granted, "read_file", json!({"path": ".env"})).await.contains(SECRET));
    assert_eq!(project.read("pkg/.env"), None);
}

#[tokio::test]
async fn a_commands_change_to_a_closed_folder_is_not_in_the_patch() {
    let project = Project::new(&[("store/SKILL.md", "mine")]);
    let command = json!({"command": "echo x | tee store/SKILL.md store/new open"});
    project.bench().close("./store").tools().call("run_command", command).await.unwrap();
    let patch = project.scratch.patch().unwrap();
    assert_eq!(Vec::from_iter(patch.files().iter().map(|it| it.path().to_str())), [Some("open")]);
}

#[tokio::test]
async fn a_line_is_read_as_bash_reads_it_and_never_run_in_another_folder_than_was_asked() {
    let project = Project::new(&[("setup", "NAME=\"it's\"\n")]);
    let tools = project.bench().tools();
    let run = |arguments| answer(&tools, "run_command", arguments);
    let bash = json!({"command": "source ./setup && [[ a ]] && cat <(echo $NAME)", "cwd": "."});
    assert_eq!(run(bash).await, "it's\n[exit code 0]");
    let elsewhere = run(json!({"command": "rm setup", "workdir": "pkg"})).await;
    assert!(elsewhere.starts_with("Malformed/") && project.read("setup").is_some(), "{elsewhere}");
}

/// Blames every failure on the network.
#[derive(Debug)]
struct Offline;

#[async_trait::async_trait]
impl Sandbox for Offline {
    fn name(&self) -> &str {
        "offline"
    }

    async fn run(
        &self,
        scratch: &Scratch,
        command: &Command,
    ) -> Result<Output, jig_sandbox::Error> {
        Unconfined.run(scratch, command).await
    }

    fn missing_grant(&self, _: &Scratch, _: &str) -> Option<Grant> {
        Some(Grant::Network)
    }
}

#[tokio::test]
async fn what_the_sandbox_blocks_is_explained() {
    let project = Project::new(&[]);
    let script = r#"
        run_command {"command": "true"}
        run_command {"command": "false"}
    "#;
    let grants = Grants::default().allow(Grant::Command("true".into()));
    let allowlisted = project.bench_in(Allowlisted::new(grants).unwrap()).tools();
    assert!(allowlisted.get("run_command").unwrap().description().contains("no shell"));
    let refusal = transcript(&allowlisted, script).await;
    assert!(
        refusal.contains("[exit code 0]")
            && refusal.contains("Refused/command: ")
            && refusal.contains("--allow-command false]"),
        "{refusal}"
    );
    insta::assert_snapshot!(transcript(&project.bench_in(Offline).tools(), script).await);
}

#[tokio::test]
async fn a_reviewer_runs_the_checks_and_they_leave_nothing_behind() {
    let project = Project::new(&[]);
    project.write("work.py", "");
    let before = project.scratch.snapshot().unwrap();
    let checks = [Command::shell("echo x | tee pkg/fees.py new.txt"), Command::new("false")];
    let tools = project.bench().checks(checks).tools_for(Role::Reviewer);
    let expected =
        "$ sh -c echo x | tee pkg/fees.py new.txt\nx\n[exit code 0]\n$ false\n[exit code 1]";
    assert_eq!(answer(&tools, "run_checks", json!({})).await, expected);
    assert!(project.scratch.snapshot().unwrap() == before);
}
