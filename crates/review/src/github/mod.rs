//! GitHub as a [`Forge`]: github.com, Enterprise Server and Enterprise Cloud.
//!
//! ```no_run
//! use jig_review::Reviewer;
//! use jig_review::github::{Client, Event, Route};
//!
//! # async fn run() -> Result<(), jig_review::Error> {
//! let client = Client::from_env()?;
//! if let Route::Handle(forge, trigger) = Event::from_env()?.route(&client).await? {
//!     Reviewer::new().handle(&forge, &trigger).await?;
//! }
//! # Ok(())
//! # }
//! ```

mod answer;
mod client;
mod code;
mod event;
mod posts;
mod publish;
mod status;

use std::path::Path;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub use self::client::Client;
pub use self::event::{Event, Route};
use crate::error::unless;
use crate::git::Git;
use crate::{
    Branch, Change, Draft, Error, ErrorKind, Forge, Permission, Post, PostKind, Projection,
    Snapshot, Thread,
};

/// One pull request, or a branch that has none and is reviewed on an issue.
#[derive(Debug)]
pub struct GitHub {
    client: Client,
    number: u64,
    /// The head and base branch, where there is no pull request.
    branches: Option<(String, String)>,
    clone: Option<Git>,
    viewer: OnceCell<posts::Viewer>,
}

impl GitHub {
    /// The pull request of this number.
    pub fn pull_request(client: &Client, number: u64) -> Self {
        Self {
            client: client.clone(),
            number,
            branches: None,
            clone: None,
            viewer: OnceCell::new(),
        }
    }

    /// What `branch` adds to `base`, with its findings in comments on the issue `number`.
    pub fn issue(client: &Client, number: u64, branch: &str, base: &str) -> Self {
        Self { branches: Some((branch.into(), base.into())), ..Self::pull_request(client, number) }
    }

    /// Reads files from a clone where it has them, which saves a request each. Any commit of the
    /// project will do, and a folder that is no clone is passed over.
    #[must_use]
    pub fn workspace(self, folder: impl AsRef<Path>) -> Self {
        Self { clone: Git::open(folder.as_ref()).ok(), ..self }
    }

    fn branch(&self, name: &str, url: Option<&str>) -> Branch {
        let Client { server, repository, token, .. } = &self.client;
        let basic = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
        // Scoped to the server, so that the token goes nowhere else, whatever the address.
        let header =
            (format!("http.{server}/.extraheader"), format!("Authorization: Basic {basic}"));
        let url = url.map_or_else(|| format!("{server}/{repository}.git"), String::from);
        Branch { name: name.to_owned(), url, credentials: vec![header] }
    }

    async fn tip(&self, branch: &str) -> Result<String, Error> {
        let path = format!("git/ref/heads/{}", client::encode_path(branch));
        commit(&self.client.get(&path).await?["object"]["sha"])
    }
}

/// A field that may be missing or null.
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A numeric id, which GraphQL gives as a string once it is large.
fn id(value: &Value) -> Result<String, Error> {
    let number = value.as_u64().or_else(|| value.as_str()?.parse().ok());
    number.map(|it| it.to_string()).ok_or_else(|| Error::other("GitHub's answer lacks an id"))
}

/// A commit's id, which goes into addresses and git's arguments.
fn commit(value: &Value) -> Result<String, Error> {
    let is_sound =
        |id: &&str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    value
        .as_str()
        .filter(is_sound)
        .map(String::from)
        .ok_or_else(|| Error::other("GitHub's answer lacks a commit"))
}

/// A fork that has been deleted has no repository at all.
fn is_fork(pull: &Value, client: &Client) -> bool {
    let home = pull["base"]["repo"]["full_name"].as_str().unwrap_or(&client.repository);
    !pull["head"]["repo"]["full_name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(home))
}

#[async_trait]
impl Forge for GitHub {
    async fn change(&self) -> Result<Change, Error> {
        let web_url = Some(self.client.web_url());
        if let Some((branch, base)) = &self.branches {
            let change = Change::new(self.tip(base).await?, self.tip(branch).await?);
            return Ok(Change { title: branch.clone(), lacks_threads: true, web_url, ..change });
        }
        let pull = self.client.get(&format!("pulls/{}", self.number)).await?;
        let head = &pull["head"];
        let branch = || self.branch(&text(&head["ref"]), head["repo"]["clone_url"].as_str());
        Ok(Change {
            title: text(&pull["title"]),
            description: text(&pull["body"]),
            is_closed: pull["state"] == "closed",
            branch: (!is_fork(&pull, &self.client)).then(branch),
            web_url,
            ..Change::new(commit(&pull["base"]["sha"])?, commit(&head["sha"])?)
        })
    }

    async fn snapshot(&self, change: &Change) -> Result<Snapshot, Error> {
        self.read_code(change).await
    }

    async fn base_file(&self, change: &Change, path: &str) -> Result<Option<String>, Error> {
        crate::snapshot::base_text(path, self.download(&change.base, path).await?)
    }

    async fn posts(&self) -> Result<Vec<Post>, Error> {
        self.read_posts().await
    }

    async fn publish(&self, review: &Draft) -> Result<(), Error> {
        match self.branches {
            Some(_) => self.comment(&review.body, None).await,
            None => self.submit(review).await,
        }
    }

    async fn comment(&self, body: &str, under: Option<&str>) -> Result<(), Error> {
        let number = self.number;
        let path = match under {
            Some(first) => {
                self.discard_pending().await?;
                format!("pulls/{number}/comments/{}/replies", client::encode(first))
            }
            None => format!("issues/{number}/comments"),
        };
        self.client.send(Method::POST, &path, Some(json!({"body": body}))).await.map(drop)
    }

    async fn edit(&self, post: &Post, body: &str) -> Result<(), Error> {
        let id = client::encode(&post.id);
        let (method, path) = match post.kind {
            PostKind::Inline => (Method::PATCH, format!("pulls/comments/{id}")),
            PostKind::Review => (Method::PUT, format!("pulls/{}/reviews/{id}", self.number)),
            PostKind::Comment => (Method::PATCH, format!("issues/comments/{id}")),
        };
        self.client.send(method, &path, Some(json!({"body": body}))).await.map(drop)
    }

    async fn resolve(&self, thread: &Thread, is_resolved: bool) -> Result<(), Error> {
        let name = if is_resolved { "resolveReviewThread" } else { "unresolveReviewThread" };
        let mutation = format!(
            "mutation($thread: ID!) {{ {name}(input: {{threadId: $thread}}) {{ thread {{ id }} }} }}"
        );
        self.client.graphql(&mutation, json!({"thread": thread.id}), true).await.map(drop)
    }

    async fn show(&self, change: &Change, projection: &Projection) -> Result<Vec<String>, Error> {
        let done = [
            ("the labels were not set", self.label(projection).await),
            ("no check run was made", self.check(change, projection).await),
        ];
        let warnings = done.into_iter().filter_map(|(what, result)| match result {
            Ok(()) => None,
            Err(error) if error.kind() == ErrorKind::Denied => Some(Ok(format!("{what}: {error}"))),
            Err(error) => Some(Err(error)),
        });
        warnings.collect()
    }

    async fn permission(&self, user: &str) -> Result<Permission, Error> {
        let path = format!("collaborators/{}/permission", client::encode(user));
        let answer = unless(ErrorKind::NotFound, self.client.get(&path).await)?.unwrap_or_default();
        Ok(match answer["permission"].as_str() {
            Some("admin" | "write") => Permission::Write,
            Some("read") => Permission::Read,
            _ => Permission::None,
        })
    }
}
