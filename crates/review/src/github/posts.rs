//! Reads back what has been published, and who by.

use serde_json::{Value, json};

use super::{GitHub, id, text};
use crate::{Actor, Error, Post, PostKind, Thread};

const MOST_PAGES: usize = 100;
/// `GET /user` refuses an installation's token, and this does not.
const VIEWER: &str = "query { viewer { login databaseId } }";
const THREADS: &str = "\
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved resolvedBy { login } comments(first: 100) { PAGE } }
    }
  } }
}";
const MORE_COMMENTS: &str = "\
query($thread: ID!, $after: String) {
  node(id: $thread) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { PAGE } } }
}";
const PAGE: &str = "\
pageInfo { hasNextPage endCursor }
nodes { fullDatabaseId body state viewerDidAuthor author { __typename login } editor { __typename login } }";

/// The account that the token belongs to.
#[derive(Debug)]
pub(super) struct Viewer {
    login: String,
    id: String,
}

impl Viewer {
    /// By number, since a person can hold a bot's name.
    pub(super) fn wrote(&self, item: &Value) -> bool {
        id(&item["user"]["id"]).is_ok_and(|author| author == self.id)
    }

    pub(super) fn is_bot(&self) -> bool {
        self.login.ends_with("[bot]")
    }

    /// `resolvedBy` keeps the `[bot]` of a login, which no person's can have.
    fn resolver(&self, user: &Value) -> Actor {
        match user["login"].as_str() {
            None => Actor::Unknown,
            Some(login) if login == self.login => Actor::Jig,
            // Were the suffix ever dropped, Jig's own resolution must not read as a dismissal.
            Some(login) if login.ends_with("[bot]") || format!("{login}[bot]") == self.login => {
                Actor::Bot
            }
            Some(_) => Actor::Person,
        }
    }
}

fn actor(is_own: bool, kind: &Value) -> Actor {
    match kind.as_str() {
        _ if is_own => Actor::Jig,
        Some("User") => Actor::Person,
        Some("Bot") => Actor::Bot,
        _ => Actor::Unknown,
    }
}

/// The nodes of a page, and the cursor of the next if there is one.
fn page(connection: &Value) -> Result<(&[Value], Option<Value>), Error> {
    let nodes = connection["nodes"].as_array().filter(|nodes| nodes.iter().all(Value::is_object));
    let nodes = nodes.ok_or_else(|| Error::other("GitHub's list of threads is incomplete"))?;
    let about = &connection["pageInfo"];
    Ok((nodes, (about["hasNextPage"] == true).then(|| about["endCursor"].clone())))
}

impl GitHub {
    pub(super) async fn viewer(&self) -> Result<&Viewer, Error> {
        let ask = || async {
            let viewer = &self.client.graphql(VIEWER, json!({}), true).await?["viewer"];
            Ok(Viewer { login: text(&viewer["login"]), id: id(&viewer["databaseId"])? })
        };
        self.viewer.get_or_try_init(ask).await
    }

    pub(super) async fn read_posts(&self) -> Result<Vec<Post>, Error> {
        let (viewer, number, mut posts) = (self.viewer().await?, self.number, Vec::new());
        let mut lists =
            vec![(PostKind::Comment, format!("issues/{number}/comments"), "issuecomment-")];
        if self.branches.is_none() {
            lists.push((PostKind::Review, format!("pulls/{number}/reviews"), "pullrequestreview-"));
        }
        for (kind, path, fragment) in lists {
            for item in
                self.client.list(&path, None).await?.iter().filter(|it| it["state"] != "PENDING")
            {
                let by = actor(viewer.wrote(item), &item["user"]["type"]);
                let mut post = Post::new(id(&item["id"])?, kind, by, text(&item["body"]));
                (post.author, post.url) =
                    (text(&item["user"]["login"]), Some(self.address(fragment, &post.id)));
                posts.push(post);
            }
        }
        // Threads are read after the reviews that list them, so that none can seem to be missing.
        if self.branches.is_none() {
            self.read_threads(viewer, &mut posts).await?;
        }
        Ok(posts)
    }

    fn address(&self, fragment: &str, id: &str) -> String {
        let section = if self.branches.is_some() { "issues" } else { "pull" };
        format!("{}/{section}/{}#{fragment}{id}", self.client.web_url(), self.number)
    }

    async fn read_threads(&self, viewer: &Viewer, posts: &mut Vec<Post>) -> Result<(), Error> {
        let (owner, name) = self.client.repository.split_once('/').unwrap_or_default();
        let (query, mut after) = (THREADS.replace("PAGE", PAGE), Value::Null);
        for _ in 0..MOST_PAGES {
            let variables =
                json!({"owner": owner, "name": name, "number": self.number, "after": after});
            let data = self.client.graphql(&query, variables, true).await?;
            let (threads, next) = page(&data["repository"]["pullRequest"]["reviewThreads"])?;
            for thread in threads {
                self.read_thread(viewer, thread, posts).await?;
            }
            let Some(next) = next else { return Ok(()) };
            after = next;
        }
        Err(Error::other("the pull request has too many threads"))
    }

    async fn read_thread(
        &self,
        viewer: &Viewer,
        thread: &Value,
        posts: &mut Vec<Post>,
    ) -> Result<(), Error> {
        let (mut connection, mut first) = (thread["comments"].clone(), None);
        for _ in 0..MOST_PAGES {
            let (comments, next) = page(&connection)?;
            for comment in comments.iter().filter(|comment| comment["state"] != "PENDING") {
                let (author, editor) = (&comment["author"], &comment["editor"]);
                let by = actor(comment["viewerDidAuthor"] == true, &author["__typename"]);
                let mut post = Post::new(
                    id(&comment["fullDatabaseId"])?,
                    PostKind::Inline,
                    by,
                    text(&comment["body"]),
                );
                (post.author, post.url) =
                    (text(&author["login"]), Some(self.address("discussion_r", &post.id)));
                post.is_altered = !editor.is_null() && editor != author;
                post.parent.clone_from(&first);
                if first.is_none() {
                    let resolved_by = (thread["isResolved"] == true)
                        .then(|| viewer.resolver(&thread["resolvedBy"]));
                    let resolver = text(&thread["resolvedBy"]["login"]);
                    post.thread = Some(Thread { id: text(&thread["id"]), resolved_by, resolver });
                    first = Some(post.id.clone());
                }
                posts.push(post);
            }
            let Some(after) = next else { return Ok(()) };
            let (query, variables) = (
                MORE_COMMENTS.replace("PAGE", PAGE),
                json!({"thread": thread["id"], "after": after}),
            );
            connection =
                self.client.graphql(&query, variables, true).await?["node"]["comments"].clone();
        }
        Err(Error::other("a thread has too many comments"))
    }
}
