//! Tells a failure that is the environment's doing from one that is the code's.

use jig_sandbox::{Sandbox, Scratch, excerpt};

use crate::dependencies::is_third_party;
use crate::{Outcome, Report};

const MOST_REASON_BYTES: usize = 200;
const NOT_INSTALLED: &str = "a dependency is not installed";

/// What systems and package managers say when the machine is at fault, in lower case.
const TROUBLE: &[&str] = &[
    "cannot connect to the docker daemon",
    "connection refused",
    "could not resolve host",
    "dial tcp",
    "disk quota exceeded",
    "eai_again",
    "econnrefused",
    "enetunreach",
    "error: failed to download",
    "error: failed to get `",
    "error: linker `cc` not found",
    "getaddrinfo enotfound",
    "module lookup disabled",
    "name or service not known",
    "network is unreachable",
    "no space left on device",
    "read-only file system",
    "temporary failure in name resolution",
    "you're using offline mode",
];

/// A failed assertion may quote any of those words, and is a result all the same.
const ASSERTIONS: &[&str] = &["AssertionError", "assertion `left", "assertion failed", "expect("];

/// Marks the failures in `report` that the environment caused, and the report if it has no others.
pub(crate) fn mark(report: &mut Report, output: &str, sandbox: &dyn Sandbox, scratch: &Scratch) {
    if report.outcome != Outcome::Failed {
        return;
    }
    let reason = if report.failures().next().is_none() {
        obstacle(output, sandbox, scratch).filter(|_| report.tests.is_empty())
    } else {
        for test in report.tests.iter_mut().filter(|test| test.is_failure()) {
            test.blocked = obstacle(&test.message, sandbox, scratch);
        }
        let first = report.tests.iter().find_map(|test| test.blocked.clone());
        first.filter(|_| report.failures().next().is_none())
    };
    report.outcome = reason.map_or(Outcome::Failed, Outcome::Blocked);
}

/// If a dependency is missing that was not in `baseline`, it is the change that asks for it.
pub(crate) fn blame_change(report: &mut Report, baseline: &Report) {
    let known = reasons(baseline);
    let is_new = |reason: &String| reason.starts_with(NOT_INSTALLED) && !known.contains(reason);
    let mut is_to_blame = matches!(&report.outcome, Outcome::Blocked(reason) if is_new(reason));
    for test in &mut report.tests {
        is_to_blame |= test.blocked.take_if(|reason| is_new(reason)).is_some();
    }
    if is_to_blame {
        report.outcome = Outcome::Failed;
    }
}

/// Everything that hindered the check, each once.
pub(crate) fn reasons(report: &Report) -> Vec<String> {
    let mut all: Vec<String> = report.tests.iter().filter_map(|it| it.blocked.clone()).collect();
    if let Outcome::Blocked(reason) = &report.outcome {
        all.push(reason.clone());
    }
    all.sort();
    all.dedup();
    all
}

fn obstacle(text: &str, sandbox: &dyn Sandbox, scratch: &Scratch) -> Option<String> {
    // Only the lines that are not indented: the others quote source code.
    let said = || text.lines().filter(|line| !line.starts_with("    ")).map(str::trim);
    if said().any(|line| ASSERTIONS.iter().any(|words| line.contains(words))) {
        return None;
    }
    let read = |path: &str| Some(scratch.root().read_text(path).ok()?.into_string());
    if let Some(name) = text.lines().filter_map(missing_module).find(|it| is_third_party(it, &read))
    {
        return Some(format!("{NOT_INSTALLED}: {name}"));
    }
    let trouble = text.lines().map(str::trim).rfind(|line| {
        let line = line.to_lowercase();
        // Cargo's own complaints lead their lines.
        TROUBLE.iter().any(|words| match words.starts_with("error: ") {
            true => line.starts_with(words),
            false => line.contains(words),
        })
    });
    let trouble = trouble.map(|it| excerpt(&scratch.relativize(it), MOST_REASON_BYTES).to_string());
    match sandbox.missing_grant(scratch, text) {
        Some(grant) => {
            let cause = trouble.unwrap_or_else(|| "the sandbox refused it something".to_owned());
            Some(format!("{cause} (try `{grant}`)"))
        }
        None => trouble,
    }
}

/// The package that a line of Python's or Node's says it cannot import.
fn missing_module(line: &str) -> Option<&str> {
    if let Some((_, rest)) = line.split_once("No module named '") {
        // If a package lacks a module, the package is there.
        return rest.split('\'').next().filter(|name| !name.contains('.'));
    }
    let starts = ["Cannot find module '", "Cannot find package '"];
    let name = starts.iter().find_map(|start| line.split_once(start))?.1.split('\'').next()?;
    let end = name.match_indices('/').nth(usize::from(name.starts_with('@')));
    name.get(..end.map_or(name.len(), |(at, _)| at))
}
