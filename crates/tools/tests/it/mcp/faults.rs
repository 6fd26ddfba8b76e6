//! Against a server of our own that misbehaves.

use std::collections::BTreeMap;
use std::time::Duration;

use jig_tools::mcp::{Config, Error, Server, Servers};
use jig_tools::{ErrorKind, Permission, Policy, Role};
use serde_json::json;

use super::{names, program, text, watched};

const TOKEN: &str = "planted-token";

fn config() -> Option<Config> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/mcp/server.py");
    program("python3").map(|_| Config::stdio("python3", [script]))
}

async fn connect(config: &Config) -> Result<Server, Error> {
    let variable =
        |name: &str| if name == "TOKEN" { Some(TOKEN.into()) } else { std::env::var_os(name) };
    Server::connect("s", config, variable).await
}

/// Waits for the processes to be gone, or at least dead.
async fn assert_ended(pids: &str) {
    for pid in pids.split_whitespace() {
        let is_running = || {
            let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
            state.unwrap().stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
        };
        for waited in 0.. {
            if !is_running() {
                break;
            }
            assert!(waited < 200, "{pid} lives on");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

#[tokio::test]
async fn every_page_of_tools_gets_safe_names_that_lead_back() {
    let Some(config) = config() else { return };
    let tools = connect(&config).await.unwrap().tools();
    let all = names(&tools);
    assert_eq!(all.len(), 13);
    let mut answers = Vec::new();
    for name in all.iter().filter(|name| name.starts_with("s__a") || name.starts_with("s__x")) {
        assert!(name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        answers.push(text(&tools, name, json!({})).await.replace('x', ""));
    }
    answers.sort();
    assert_eq!(answers, ["1", "2", "a.b", "a/b", "a_b"]);
    let schema = tools.get("s__fail").unwrap().parameters();
    assert_eq!(schema, json!({"type": "object", "properties": {}}));
}

#[tokio::test]
async fn a_server_without_the_handshake_is_opened_by_discovery() {
    let Some(mut config) = config() else { return };
    config.args.push("modern".into());
    assert_eq!(text(&connect(&config).await.unwrap().tools(), "s__a_b", json!({})).await, "a_b");
}

#[tokio::test]
async fn only_the_user_can_call_a_tool_read_only() {
    let Some(mut config) = config() else { return };
    config.tools = Some(vec!["fail".into(), "long".into()]);
    config.read_only = vec!["long".into()];
    let tools = connect(&config).await.unwrap().tools();
    assert_eq!(names(&tools), ["s__fail", "s__long"]);
    let tools = tools.role(Role::Explorer).policy(Policy::new().grant(Permission::Allow, "s__*"));
    assert_eq!(names(&tools), ["s__long"]);
    assert_eq!(tools.call("s__fail", json!({})).await.unwrap_err().kind(), ErrorKind::Refused);

    config.read_only = vec!["lnog".into()];
    let error = connect(&config).await.unwrap_err().to_string();
    assert!(error.starts_with("MCP server `s`: it has no tool `lnog`; it has: a.b, "), "{error}");
}

#[tokio::test]
async fn errors_and_floods_cost_one_call() {
    let Some(config) = config() else { return };
    let tools = connect(&config).await.unwrap().tools();
    for (name, expected) in
        [("s__fail", "no such row"), ("s__refuse", "MCP server `s`: error -32602: bad row")]
    {
        assert_eq!(tools.call(name, json!({})).await.unwrap_err().to_string(), expected);
    }
    let long = text(&tools, "s__long", json!({})).await;
    assert!(long.starts_with("start\n") && long.ends_with("\nend") && long.len() < 25_000);
    assert!(long.contains("bytes left out"));
}

#[tokio::test]
async fn silence_times_out_progress_does_not_and_the_server_is_told() {
    let Some(mut config) = config() else { return };
    config.timeout_seconds = 1;
    let tools = connect(&config).await.unwrap().tools();
    let (slow, reports) = watched(&tools, "s__slow", json!({}), false).await;
    assert_eq!((slow.unwrap().text(), reports[1].as_str()), ("done", "1 at work"));

    let silent = tools.call("s__hang", json!({})).await.unwrap_err();
    assert_eq!(silent.kind(), ErrorKind::TimedOut);
    assert_eq!(silent.to_string(), "MCP server `s`: no answer within 1s. It was told to stop");
    let (stopped, _) = watched(&tools, "s__hang", json!({}), true).await;
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    for asked in 0.. {
        if text(&tools, "s__cancelled", json!({})).await == r#"{"count":2}"# {
            break;
        }
        assert!(asked < 100, "the server was not told twice");
    }
}

#[tokio::test]
async fn a_dead_server_is_reported_with_its_last_words_and_no_secret() {
    let Some(mut config) = config() else { return };
    config.pass_env = vec!["TOKEN".into()];
    let tools = connect(&config).await.unwrap().tools();
    for name in ["s__die", "s__a_b"] {
        assert_eq!(
            tools.call(name, json!({})).await.unwrap_err().to_string(),
            "MCP server `s`: it has ended (exit status: 1); its standard error ends: \
             bad token [$TOKEN]. Go on without its tools"
        );
    }
}

#[tokio::test]
async fn no_process_outlives_closing_dropping_or_a_failed_start() {
    let (Some(config), Some(_)) = (config(), program("ps")) else { return };
    let (closed, dropped) = (connect(&config).await.unwrap(), connect(&config).await.unwrap());
    let pids = text(&closed.tools(), "s__pids", json!({})).await;
    let more = text(&dropped.tools(), "s__pids", json!({})).await;
    drop(dropped);

    let mut mute = Config::stdio("sh", ["-c", "sleep 60 & echo $$ $! >&2; wait"]);
    mute.startup_seconds = 1;
    let (mute, ()) = tokio::join!(connect(&mute), closed.close());
    let error = mute.unwrap_err().to_string();
    let (_, rest) = error.split_once("no answer within 1s; its standard error ends: ").unwrap();
    assert_ended(&format!("{pids} {more} {rest}")).await;
}

#[tokio::test]
async fn servers_that_fail_are_named_and_the_others_used() {
    let Some(good) = config() else { return };
    let mut configs: BTreeMap<String, Config> = toml::from_str(
        r#"
        a-both = { command = "true", url = "http://a.test" }
        b-absent = { command = "jig-absent --flag" }
        c-quits = { command = "sh", args = ["-c", "echo no licence >&2; exit 3"] }
        d-unset = { command = "true", pass_env = ["JIG_UNSET_TOKEN"] }
        e-scheme = { url = "ftp://a.test" }
        f-mixed = { command = "true", bearer_env = "TOKEN" }
        g__name = { command = "true" }
        "#,
    )
    .unwrap();
    assert_eq!(toml::from_str(&toml::to_string(&configs).unwrap()), Ok(configs.clone()));
    assert!(toml::from_str::<Config>("token = 'a'").is_err());
    configs.extend([("one".into(), good.clone()), ("two".into(), good)]);
    // Spawning shows that the future can move between threads.
    let servers = tokio::spawn(async move { Servers::connect_from_env(&configs).await });
    let servers = servers.await.unwrap();
    let failures = Vec::from_iter(servers.failures().iter().map(ToString::to_string));
    insta::assert_snapshot!(failures.join("\n"), @r"
    MCP server `a-both`: give either `command` or `url`
    MCP server `b-absent`: cannot start `jig-absent --flag`: No such file or directory (os error 2); its arguments belong in `args`
    MCP server `c-quits`: it has ended (exit status: 3); its standard error ends: no licence
    MCP server `d-unset`: pass_env: the variable JIG_UNSET_TOKEN is not set
    MCP server `e-scheme`: url: not an http(s) URL
    MCP server `f-mixed`: bearer_env and header_env go with `url`; use pass_env
    MCP server `g__name`: a server's name is a letter, then letters, digits, `-` and single inner `_`, 32 at most
    ");
    assert_eq!(names(&servers.tools()).len(), 26);
    assert_eq!(text(&servers.tools(), "two__a_b", json!({})).await, "a_b");
    servers.close().await;
}

#[test]
fn time_limits_are_named_as_elsewhere_in_the_settings() {
    let config: jig_tools::mcp::Config =
        toml::from_str("timeout = 5\nstartup_timeout = 7").unwrap();
    assert_eq!((config.timeout_seconds, config.startup_seconds), (5, 7));
}
