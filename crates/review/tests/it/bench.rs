//! What the tests work with: a pull request, a repository, and a stand-in for a model.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use jig_llm::{Model, OnDelta, Reply, Request, Scripted};
use jig_review::github::{Client, Event, Route};
use jig_review::{Error, Finding, Local, Outcome, Reviewer, State, Status};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fake::{Fake, REPOSITORY, TOKEN, User};

pub(crate) const STATS: &str = "def total(items):\n    return sum(items)\n";
pub(crate) const MEAN: &str = "\n\ndef mean(items):\n    return total(items) / len(items)\n";
pub(crate) const SAFE_MEAN: &str =
    "\n\ndef mean(items):\n    return total(items) / max(1, len(items))\n";
pub(crate) const PARSE: &str = "def parse(text):\n    value = eval(text)\n    return value\n";
pub(crate) const DIVISION: &str = "Division by zero on an empty list";
pub(crate) const INJECTION: &str = "Input is run as code";

/// Reports two patterns wherever a diff adds them, and calls a finding fixed once its lines change.
#[derive(Clone, Default)]
pub(crate) struct Matcher {
    prompts: Arc<Mutex<Vec<String>>>,
}

impl Matcher {
    /// The prompts since this was last called.
    pub(crate) fn prompts(&self) -> Vec<String> {
        std::mem::take(&mut self.prompts.lock().unwrap())
    }
}

#[async_trait]
impl Model for Matcher {
    fn name(&self) -> &str {
        "matcher"
    }

    async fn stream(
        &self,
        request: &Request,
        on_delta: OnDelta<'_>,
    ) -> Result<Reply, jig_llm::Error> {
        let prompt = request.messages[1].text();
        self.prompts.lock().unwrap().push(prompt.clone());
        let answer = match prompt.split_once("# The diff to review") {
            Some((_, diff)) => json!({"summary": "Adds statistics.", "findings": faults(diff)}),
            None => {
                let verdicts = prompt.split("\nid ").skip(1).map(|case| {
                    let stands = case.contains("Its lines are unchanged");
                    json!({"id": case[..10], "verdict": if stands { "present" } else { "fixed" }})
                });
                json!({"verdicts": verdicts.collect::<Value>()})
            }
        };
        Scripted::new().call("submit", answer).stream(request, on_delta).await
    }
}

fn faults(diff: &str) -> Vec<Value> {
    let (mut path, mut found) = ("", Vec::new());
    for row in diff.lines() {
        path = row.strip_prefix("== ").map_or(path, |it| it.split(' ').next().unwrap());
        let Some((line, code)) = row.strip_prefix('+').and_then(|it| it.split_once('|')) else {
            continue;
        };
        for (pattern, title) in [("/ len(", DIVISION), ("eval(", INJECTION)] {
            let more = json!({"line": line.parse::<u32>().unwrap()});
            found.extend(code.contains(pattern).then(|| proposal(path, code, title, more)));
        }
    }
    found
}

/// A finding as a model sends it, with the fields of `more` laid over it.
pub(crate) fn proposal(path: &str, quote: &str, title: &str, more: Value) -> Value {
    let mut it = json!({"path": path, "quote": quote, "title": title, "severity": "high", "confidence": 0.9});
    it.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    it
}

pub(crate) fn reports(findings: impl IntoIterator<Item = Value>) -> Scripted {
    Scripted::new().call("submit", json!({"findings": Vec::from_iter(findings)}))
}

pub(crate) fn with(model: &(impl Model + Clone + 'static)) -> Reviewer {
    Reviewer::new().model(model.clone())
}

#[track_caller]
pub(crate) fn finding<'a>(outcome: &'a Outcome, title: &str) -> &'a Finding {
    let mut all = outcome.findings.iter().chain(&outcome.closed);
    all.find(|it| it.title.contains(title)).unwrap_or_else(|| panic!("{title}: {outcome:#?}"))
}

#[track_caller]
pub(crate) fn state(outcome: &Outcome, title: &str) -> State {
    finding(outcome, title).state
}

pub(crate) struct Pull {
    pub(crate) fake: Fake,
    pub(crate) client: Client,
}

impl Pull {
    pub(crate) fn new(base: &[(&str, &str)], change: &[(&str, &str)]) -> Self {
        let fake = Fake::start(base);
        fake.world().push(change);
        let client =
            Client::new(&fake.api(), REPOSITORY, TOKEN).unwrap().retry_delay(Duration::ZERO);
        Self { fake, client }
    }

    /// Adds a division by zero, and an injection.
    pub(crate) fn with_two_faults() -> Self {
        Self::new(
            &[("stats.py", STATS)],
            &[("stats.py", &[STATS, MEAN].concat()), ("parse.py", PARSE)],
        )
    }

    pub(crate) async fn deliver(
        &self,
        reviewer: &Reviewer,
        event: &(&str, Value),
    ) -> Result<Outcome, Error> {
        match Event::parse(event.0, event.1.to_string())?.route(&self.client).await? {
            Route::Handle(forge, trigger) => reviewer.handle(&Arc::new(forge), &trigger).await,
            Route::Skip(why) => Ok(Outcome::new(Status::Skipped, why)),
            other => panic!("{other:?}"),
        }
    }

    pub(crate) async fn review(&self, reviewer: &Reviewer) -> Outcome {
        let event = self.fake.world().pushed();
        self.deliver(reviewer, &event).await.unwrap()
    }

    pub(crate) async fn push(&self, reviewer: &Reviewer, changes: &[(&str, &str)]) -> Outcome {
        self.fake.world().push(changes);
        self.review(reviewer).await
    }

    pub(crate) async fn say(&self, reviewer: &Reviewer, user: User, body: &str) -> Outcome {
        let event = self.fake.world().say(user, body);
        self.deliver(reviewer, &event).await.unwrap()
    }

    /// The writes since requests were last taken.
    pub(crate) fn writes(&self) -> Vec<String> {
        let writes = self.fake.requests().into_iter().filter(|it| it.is_write());
        writes
            .map(|it| {
                format!("{} {}", it.method, it.path.trim_start_matches("/api/v3/repos/acme/shop/"))
            })
            .collect()
    }
}

pub(crate) struct Repository(pub(crate) TempDir);

impl Repository {
    /// Commits `base`, and leaves `change` in the working tree. An empty text deletes its file.
    pub(crate) fn new(base: &[(&str, &str)], change: &[(&str, &str)]) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.git(&["init", "--initial-branch=main"]);
        repository.commit(base);
        repository.write(change);
        repository
    }

    pub(crate) fn write(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            let file = self.0.path().join(path);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            if text.is_empty() { std::fs::remove_file(file) } else { std::fs::write(file, text) }
                .unwrap();
        }
    }

    pub(crate) fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "-m", "Work"]);
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        git(self.0.path(), arguments)
    }

    pub(crate) fn forge(&self) -> Local {
        Local::open(self.0.path(), "HEAD").unwrap()
    }

    pub(crate) async fn review(&self, reviewer: &Reviewer) -> Outcome {
        reviewer.review(&self.forge()).await.unwrap()
    }
}

#[track_caller]
pub(crate) fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = git
        .args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
