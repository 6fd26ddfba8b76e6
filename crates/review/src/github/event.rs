//! Reads the event that started a workflow.

use serde_json::Value;

use super::client::{encode, variable_from_env};
use super::{Client, GitHub, commit, id, is_fork, text};
use crate::error::unless;
use crate::{Comment, Error, ErrorKind, Trigger};

const FORK: &str = "the pull request is from a fork, so this event has a read-only token and no \
secrets. Someone with write access can start the review by commenting `/jig review`";

/// A workflow's event, or a webhook's.
#[derive(Clone, Debug)]
pub struct Event {
    name: String,
    payload: Value,
}

/// What an [`Event`] calls for.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each event, and it is taken apart")]
#[non_exhaustive]
pub enum Route {
    /// Give these to [`Reviewer::handle`](crate::Reviewer::handle).
    Handle(GitHub, Trigger),
    /// Nothing, for this reason.
    Skip(String),
}

impl Event {
    /// An event such as `pull_request`, with its JSON payload.
    ///
    /// # Errors
    /// If the payload is not a JSON object.
    pub fn parse(name: &str, payload: impl AsRef<[u8]>) -> Result<Self, Error> {
        let payload = serde_json::from_slice(payload.as_ref()).map(Value::Object);
        let payload =
            payload.map_err(|error| Error::config(format!("the event is malformed: {error}")))?;
        Ok(Self { name: name.to_owned(), payload })
    }

    /// Reads `GITHUB_EVENT_NAME`, and the file at `GITHUB_EVENT_PATH`.
    ///
    /// # Errors
    /// If either is missing or malformed.
    pub fn from_env() -> Result<Self, Error> {
        let (name, path) =
            (variable_from_env("GITHUB_EVENT_NAME")?, variable_from_env("GITHUB_EVENT_PATH")?);
        let payload = std::fs::read(&path);
        Self::parse(
            &name,
            payload.map_err(|error| {
                Error::config(format!("cannot read the event `{path}`: {error}"))
            })?,
        )
    }

    /// What the event is about and what it calls for, or else why it calls for nothing.
    ///
    /// # Errors
    /// If the payload lacks what its kind should hold, or a push cannot be looked up.
    pub async fn route(&self, client: &Client) -> Result<Route, Error> {
        let (name, payload) = (self.name.as_str(), &self.payload);
        let (action, pull) = (text(&payload["action"]), &payload["pull_request"]);
        let number = |item: &Value| {
            let number = item["number"].as_u64().or(payload["number"].as_u64());
            number.ok_or_else(|| Error::config(format!("the {name} event names no pull request")))
        };
        let (number, trigger) = match (name, action.as_str()) {
            ("push", _) => return self.route_push(client).await,
            ("pull_request" | "pull_request_review_comment", _)
                if pull["head"].get("repo").is_some() && is_fork(pull, client) =>
            {
                return Ok(Route::Skip(FORK.into()));
            }
            (
                "pull_request" | "pull_request_target",
                "opened" | "reopened" | "synchronize" | "ready_for_review",
            ) => (number(pull)?, Trigger::push(commit(&pull["head"]["sha"]).ok())),
            ("pull_request_review_thread", "resolved" | "unresolved") => {
                (number(pull)?, Trigger::push(None))
            }
            ("issue_comment" | "pull_request_review_comment", "created") => {
                let (comment, is_inline) = (&payload["comment"], name != "issue_comment");
                if !is_inline && payload["issue"]["pull_request"].is_null() {
                    return Ok(Route::Skip("the comment is not on a pull request".into()));
                }
                if comment["user"]["type"] == "Bot" {
                    return Ok(Route::Skip("a bot wrote the comment".into()));
                }
                let own =
                    id(&comment["id"]).map_err(|_| Error::config("the event holds no comment"))?;
                let comment = Comment {
                    thread: is_inline
                        .then(|| id(&comment["in_reply_to_id"]).unwrap_or_else(|_| own.clone())),
                    id: format!("{}{own}", if is_inline { "r" } else { "c" }),
                    author: text(&comment["user"]["login"]),
                    body: text(&comment["body"]),
                };
                (
                    number(if is_inline { pull } else { &payload["issue"] })?,
                    Trigger::Comment(comment),
                )
            }
            _ => return Ok(Route::Skip(format!("the event {name} {action} calls for no review"))),
        };
        Ok(Route::Handle(GitHub::pull_request(client, number), trigger))
    }

    /// A push is reviewed on its pull request. Without one, it goes to the issue that the branch is
    /// named after, as in `fix/123-late-fees`.
    async fn route_push(&self, client: &Client) -> Result<Route, Error> {
        let payload = &self.payload;
        let branch = payload["ref"].as_str().and_then(|name| name.strip_prefix("refs/heads/"));
        let base = text(&payload["repository"]["default_branch"]);
        let Some(branch) = branch.filter(|branch| payload["deleted"] != true && *branch != base)
        else {
            return Ok(Route::Skip("the push is not to a branch that is under way".into()));
        };
        let trigger = Trigger::push(commit(&payload["after"]).ok());
        let owner = client.repository.split('/').next().unwrap_or_default();
        let pulls = client
            .list(&format!("pulls?state=open&head={}", encode(&format!("{owner}:{branch}"))), None)
            .await?;
        if let Some(number) = pulls.first().and_then(|pull| pull["number"].as_u64()) {
            return Ok(Route::Handle(GitHub::pull_request(client, number), trigger));
        }
        let name = branch.rsplit('/').next().unwrap_or(branch);
        if let Some(number) = name.split(['-', '_']).next().and_then(|it| it.parse::<u64>().ok()) {
            let issue = unless(ErrorKind::NotFound, client.get(&format!("issues/{number}")).await)?;
            if issue
                .is_some_and(|issue| issue["state"] == "open" && issue["pull_request"].is_null())
            {
                return Ok(Route::Handle(GitHub::issue(client, number, branch, &base), trigger));
            }
        }
        Ok(Route::Skip(
            "the branch has no open pull request, and is not named after an open issue".into(),
        ))
    }
}
