use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::fixture::{
    CHECK, Fixture, Server, closed_url, contents, edit, eventually, parsed, reply,
};

/// Sends a chat request with the key `argv[1]`, and prints what comes back.
const CLIENT: &str = r#"
import json, os, sys, urllib.request as web
body = json.dumps({"model": "any", "stream": True, "messages": ["x" * 200000]}).encode()
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
try:
    print(web.urlopen(web.Request(url, body, {"authorization": "Bearer " + sys.argv[1]})).read().decode())
except web.HTTPError as error:
    print(error.code, error.read().decode())
"#;

fn path(fixture: &Fixture, name: &str) -> String {
    fixture.home.path().join(name).to_str().unwrap().into()
}

/// `jig eval run --json` on a suite of these goals, with its report in the home folder.
fn run(fixture: &Fixture, goals: &[&str], report: &str, flags: &[&str]) -> Command {
    let task = |(at, goal)| json!({"name": format!("t{at}"), "goal": goal, "checks": [CHECK]});
    let tasks: Value = goals.iter().enumerate().map(task).collect();
    let suite = path(fixture, "suite.json");
    fs::write(&suite, json!({"name": "fees", "tasks": tasks}).to_string()).unwrap();
    let mut command =
        fixture.jig(&["eval", "run", &suite, "--json", "--report", &path(fixture, report)]);
    command.args(flags);
    command
}

fn model(url: &str) -> Vec<&str> {
    vec!["--model", "custom/m", "--base-url", url, "--retries", "0"]
}

fn has_python() -> bool {
    let is_there = Command::new("python3").arg("--version").output().is_ok();
    assert!(is_there || std::env::var_os("CI").is_none());
    is_there
}

#[test]
fn two_runs_are_scored_labelled_and_compared() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    let (before, goals) = (contents(fixture.project.path()), ["Raise the rate to 3"; 2]);

    let (code, report, _) =
        parsed(run(&fixture, &goals, "b.json", &model(&server.url)).output().unwrap());
    assert_eq!((code, &report["matched"], &report["total"]), (0, &json!(1), &json!(2)), "{report}");
    assert_eq!(report["labels"]["models"], json!(["custom/m"]));
    assert_eq!(report["tasks"][0]["metrics"]["usage"]["cost"], 0.5);
    assert_eq!(report["tasks"][1]["failing"], json!([CHECK]));
    assert_eq!((contents(fixture.project.path()), fixture.scratch_trees()), (before, Vec::new()));

    let (code, refusal, _) =
        parsed(run(&fixture, &goals, "b.json", &["--agent", "nothing"]).output().unwrap());
    assert!(
        code == 2 && refusal["error"]["message"].to_string().contains("another set-up"),
        "{refusal}"
    );
    assert!(
        run(&fixture, &goals, "a.json", &["--agent", "nothing"]).output().unwrap().status.success()
    );
    let [a, b, page] = ["a.json", "b.json", "page.html"].map(|name| path(&fixture, name));
    let compare = |page: &str| {
        parsed(
            fixture.jig(&["eval", "compare", &a, &b, "--json", "--html", page]).output().unwrap(),
        )
    };
    let (code, comparison, _) = compare(&page);
    assert_eq!((code, &comparison["finding"]), (0, &json!("within noise")));
    assert_eq!(comparison["moved"][0]["flipped"], json!([CHECK]));
    assert!(fs::read_to_string(page).unwrap().contains("<ins>+rate=3</ins>"));
    assert_eq!((compare(&a).0, compare(&path(&fixture, "suite.json")).0), (2, 2));
}

#[test]
fn a_dead_endpoint_scores_nothing_either_way() {
    let (fixture, url) = (Fixture::new(), closed_url());
    let (code, report, _) =
        parsed(run(&fixture, &["Raise it"], "r.json", &model(&url)).output().unwrap());
    assert_eq!(
        (code, &report["tasks"][0]["verdict"], &report["score"]),
        (0, &json!("blocked"), &Value::Null)
    );
    let report = path(&fixture, "r.json");
    let mut gate = fixture.jig(&["eval", "compare", &report, &report, "--fail-if-worse"]);
    assert_eq!(gate.output().unwrap().status.code(), Some(1));
}

#[test]
fn a_killed_suite_resumes() {
    let fixture = Fixture::new();
    let agent = r#"[ "$JIG_GOAL" = slow ] && while [ -d "$HOLD" ]; do sleep 1; done
        echo rate=3 > fees.ini"#;
    let command = || run(&fixture, &["quick", "slow"], "r.json", &["--command", agent]);
    // The slow task lasts for as long as this test does.
    let mut child =
        command().env("HOLD", fixture.home.path()).stderr(Stdio::null()).spawn().unwrap();
    let journal = path(&fixture, "r.json.partial");
    let is_whole = |text: &String| text.contains("solved") && text.ends_with('\n');
    eventually(|| fs::read_to_string(&journal).ok().filter(is_whole));
    child.kill().and_then(|()| child.wait()).unwrap();
    fs::write(&journal, fs::read_to_string(&journal).unwrap() + "{\"run\":{\"na").unwrap();

    let (code, report, progress) = parsed(command().env("HOLD", "").output().unwrap());

    assert_eq!((code, &report["matched"]), (0, &json!(2)), "{report}");
    assert!(progress.contains("[2/2] t1 solved") && !progress.contains("t0"), "{progress}");
    assert!(fs::metadata(journal).is_err());
}

#[test]
fn a_command_reaches_its_model_only_through_the_meter() {
    if !has_python() {
        return;
    }
    let (fixture, server) = (Fixture::new(), Server::start([reply(json!({"content": "rate=3"}))]));
    fs::write(fixture.project.path().join("client.py"), CLIENT).unwrap();
    let agent = format!(
        r#"python3 client.py wrong; python3 client.py $OPENAI_API_KEY | grep -o rate=3 > fees.ini
        OPENAI_BASE_URL={} python3 client.py any 2>&1 | tail -1; env | grep -c real-ke."#,
        server.url
    );
    let mut command = run(&fixture, &["Raise it"], "r.json", &model(&server.url));

    let (_, report, _) = parsed(
        command.args(["--command", &agent]).env("JIG_API_KEY", "real-key").output().unwrap(),
    );

    let (run, sent) = (&report["tasks"][0], server.bodies());
    let said = run["summary"].as_str().unwrap_or_default();
    if run["reason"].as_str().unwrap().contains("only if it is allowed the network") {
        return assert!(
            !jig_sandbox::Confined::new()
                .is_ok_and(|it| it.backend() == jig_sandbox::Backend::Namespaces)
        );
    }
    assert_eq!(
        run["metrics"]["usage"],
        json!({"input": 100, "cached": 0, "output": 10, "cost": 0.25}),
        "{run}"
    );
    assert!(
        run["matched"] == true && said.starts_with("401") && said.contains("refused>\n0"),
        "{run}"
    );
    assert_eq!(
        (sent.len(), &sent[0]["model"], &sent[0]["stream_options"]["include_usage"]),
        (1, &json!("m"), &json!(true))
    );
    assert!(server.heads()[0].contains("Bearer real-key"));
}

#[test]
fn a_command_is_stopped_at_its_cap_and_excused_for_its_endpoint() {
    if !has_python() {
        return;
    }
    let agent = "for n in 1 2 3; do python3 client.py $OPENAI_API_KEY; done";
    for (script, verdict, calls) in
        [(vec![], "failed", 2), (vec![(401, json!("bad real-key")); 3], "blocked", 3)]
    {
        let (fixture, server) = (Fixture::new(), Server::start(script));
        fs::write(fixture.project.path().join("client.py"), CLIENT).unwrap();
        let mut command = run(&fixture, &["Raise it"], "r.json", &model(&server.url));
        command
            .args(["--command", agent, "--max-cost", "0.5", "--allow-network"])
            .env("JIG_API_KEY", "real-key");

        let (_, report, _) = parsed(command.output().unwrap());

        assert_eq!(
            (&report["tasks"][0]["verdict"], server.bodies().len()),
            (&json!(verdict), calls),
            "{report}"
        );
        assert!(!report.to_string().contains("real-key"));
    }
}
