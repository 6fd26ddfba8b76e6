#![cfg(unix)]

mod everything;
mod faults;
mod http;

use std::path::PathBuf;

use jig_tools::{Error, Output, Registry, Update};
use serde_json::Value;

/// Finds a program on `PATH`. Only outside CI may a test go without it.
fn program(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found =
        std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|p| p.is_file());
    assert!(found.is_some() || std::env::var_os("CI").is_none(), "{name} is not on PATH");
    found
}

fn names(tools: &Registry) -> Vec<String> {
    tools.iter().map(|tool| tool.name().to_owned()).collect()
}

async fn text(tools: &Registry, name: &str, arguments: Value) -> String {
    tools.call(name, arguments).await.unwrap().text().to_owned()
}

/// Makes a call, and gives its reports of progress too. With `cancel`, the first of them stops it.
async fn watched(
    tools: &Registry,
    name: &str,
    arguments: Value,
    cancel: bool,
) -> (Result<Output, Error>, Vec<String>) {
    let (stop, mut reports) = (tokio::sync::Notify::new(), Vec::new());
    let listener = |_, update: Update<'_>| {
        if let Update::Progress(report) = update {
            reports.push(report.to_owned());
            if cancel {
                stop.notify_one();
            }
        }
    };
    let mut results =
        tools.call_all(vec![(name.into(), arguments)], stop.notified(), listener).await;
    (results.remove(0), reports)
}
