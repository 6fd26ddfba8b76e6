//! Reviews a change in a git repository: the gates find a dangling call, and a model finds a bug.
//!
//! It runs on a scripted model. Give `PROVIDER/MODEL` as the argument to use a real one.
#![expect(clippy::print_stdout, reason = "the findings are the output")]

use std::fs;
use std::process::Command;

use jig_llm::{HttpModel, Scripted};
use jig_review::{Local, Reviewer};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let reviewer = match std::env::args().nth(1) {
        Some(name) => Reviewer::new().model(HttpModel::builder(name).api_key_from_env().build()?),
        None => Reviewer::new().model(script()),
    };

    let folder = tempfile::tempdir()?;
    let project = folder.path();
    fs::write(project.join("fees.py"), "def rate(days):\n    return 2\n")?;
    fs::write(project.join("bill.py"), "import fees\n\nprint(fees.rate(0))\n")?;
    for words in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"] {
        let mut git = Command::new("git");
        git.current_dir(project).env("GIT_CONFIG_GLOBAL", "/dev/null").args(words.split(' '));
        assert!(git.status()?.success());
    }
    fs::write(project.join("fees.py"), "def daily_rate(days):\n    return 60 / days\n")?;

    let outcome = reviewer.review(&Local::open(project, "HEAD")?).await?;
    for finding in &outcome.findings {
        println!("{}:{}: {}: {}", finding.path, finding.line, finding.severity, finding.title);
    }
    assert_eq!(outcome.failure, None);
    assert!(outcome.findings.iter().any(|finding| finding.path == "bill.py"));
    Ok(())
}

fn script() -> Scripted {
    let finding = json!({
        "path": "fees.py",
        "line": 2,
        "quote": "return 60 / days",
        "severity": "high",
        "title": "Divides by zero when there are no days (scripted)",
        "description": "bill.py passes 0.",
        "confidence": 0.9,
    });
    Scripted::new().call("submit", json!({"findings": [finding]}))
}
