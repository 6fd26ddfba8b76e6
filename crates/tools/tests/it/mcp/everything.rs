//! Against `@modelcontextprotocol/server-everything`, the protocol's own reference server.

use std::process::Stdio;

use jig_tools::mcp::{Config, Server};
use jig_tools::{ErrorKind, Permission, Policy, Role};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{names, program, text, watched};

const PROGRAM: &str = "mcp-server-everything";
const SLOW: &str = "all__trigger-long-running-operation";

/// The server would listen on every interface. This holds it to a free loopback port.
const ON_LOOPBACK: &str = r#"
    const { Server } = require("node:http"), listen = Server.prototype.listen;
    Server.prototype.listen = function () {
        return listen.call(this, 0, "127.0.0.1", () => console.log("port " + this.address().port));
    };
"#;

async fn exercise(server: &Server) {
    let tools = server.tools();
    assert!(names(&tools).len() > 10 && names(&tools).is_sorted());
    assert_eq!(text(&tools, "all__echo", json!({"message": "héllo"})).await, "Echo: héllo");
    let sum = text(&tools, "all__get-sum", json!({"a": "2", "b": 3})).await;
    assert_eq!(sum, "The sum of 2 and 3 is 5.");
    let wrong = tools.call("all__get-sum", json!({"a": "two", "b": 3})).await.unwrap_err();
    assert!(wrong.to_string().contains("number"), "{wrong}");

    let image = text(&tools, "all__get-tiny-image", json!({})).await;
    assert!(image.contains(" bytes of image/png, not shown]") && image.len() < 300, "{image}");
    let links = text(&tools, "all__get-resource-links", json!({"count": 2})).await;
    assert_eq!(links.matches("[link to demo://").count(), 2, "{links}");
    for (kind, expected) in [("Text", "plaintext resource"), ("Blob", "binary data, not shown")] {
        let arguments = json!({"resourceType": kind, "resourceId": 1});
        let resource = text(&tools, "all__get-resource-reference", arguments).await;
        assert!(resource.contains(expected), "{resource}");
    }
    let weather = text(&tools, "all__get-structured-content", json!({"location": "Chicago"})).await;
    assert!(serde_json::from_str::<Value>(&weather).unwrap()["temperature"].is_number());

    let (done, reports) = watched(&tools, SLOW, json!({"duration": 0.4, "steps": 4}), false).await;
    assert!(done.unwrap().text().contains("completed"));
    assert_eq!(reports[..2], ["1/4", "2/4"]);
    let (stopped, _) = watched(&tools, SLOW, json!({"duration": 0.5, "steps": 10}), true).await;
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(text(&tools, "all__echo", json!({"message": "again"})).await, "Echo: again");

    // The server calls `echo` read-only, which earns it nothing.
    let policy = Policy::new().grant(Permission::Allow, "all__echo");
    assert_eq!(names(&tools.clone().role(Role::Implementer)), [""; 0]);
    assert_eq!(names(&tools.clone().role(Role::Planner).policy(policy.clone())), [""; 0]);
    assert_eq!(names(&tools.role(Role::Implementer).policy(policy)), ["all__echo"]);
}

#[tokio::test]
async fn over_standard_input_and_output() {
    let Some(_) = program(PROGRAM) else { return };
    let mut config = Config::stdio(PROGRAM, ["stdio"]);
    config.env.insert("MODE".into(), "quiet".into());
    config.pass_env.push("PASSED_TOKEN".into());
    let variable = |name: &str| match name {
        "PASSED_TOKEN" => Some("planted-value".into()),
        name => std::env::var_os(name),
    };
    let server = Server::connect("all", &config, variable).await.unwrap();
    exercise(&server).await;

    let environment = text(&server.tools(), "all__get-env", json!({})).await;
    let seen: Value = serde_json::from_str(&environment).unwrap();
    assert_eq!([&seen["MODE"], &seen["PASSED_TOKEN"]], ["quiet", "[$PASSED_TOKEN]"]);
    // Cargo sets this one for tests, and it was not passed on.
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some() && seen["CARGO_PKG_NAME"].is_null());
    server.close().await;
}

#[tokio::test]
async fn over_streamable_http() {
    let Some(path) = program(PROGRAM) else { return };
    let preload = tempfile::NamedTempFile::with_suffix(".cjs").unwrap();
    std::fs::write(&preload, ON_LOOPBACK).unwrap();
    let mut node = tokio::process::Command::new("node");
    node.arg("--require").arg(preload.path()).arg(path).arg("streamableHttp");
    let mut node =
        node.stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(node.stdout.take().unwrap()).lines();
    let url = loop {
        if let Some(port) = lines.next_line().await.unwrap().unwrap().strip_prefix("port ") {
            break format!("http://127.0.0.1:{port}/mcp");
        }
    };
    let server = Server::connect_from_env("all", &Config::http(&url)).await.unwrap();
    exercise(&server).await;

    server.close().await;
    let ended = async {
        while !lines.next_line().await.unwrap().unwrap().contains("session termination") {}
    };
    tokio::time::timeout(std::time::Duration::from_secs(20), ended).await.unwrap();
    let closed = server.tools().call("all__echo", json!({"message": "late"})).await.unwrap_err();
    assert_eq!(closed.cause(), Some("gone"), "{closed}");
}
