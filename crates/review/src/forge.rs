//! Where a change lives, and where its review is kept.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Error, Projection, Snapshot};

/// One change on one host: a pull request, say, or a working tree.
///
/// A forge stores and shows text, and says who wrote it. It decides nothing about findings.
/// A call that creates something must not retry by itself after a timeout. It reports
/// [`Transient`](crate::ErrorKind::Transient), and the reviewer reads back before trying again.
///
/// Posts must come back as they were written, since a review's state is in their first lines.
/// This forge has one changed file and no threads, and keeps its posts in memory:
///
/// ```
/// use std::sync::Mutex;
/// use jig_review::{Actor, Change, Draft, Error, ErrorKind, FileDiff, Forge, Post, PostKind};
/// use jig_review::{Reviewer, Snapshot, Thread, async_trait};
///
/// const OLD: &str = "def rate():\n    return 2\n";
/// const NEW: &str = "def rate(:\n    return 3\n";
///
/// #[derive(Default)]
/// struct Board(Mutex<Vec<Post>>);
///
/// impl Board {
///     fn add(&self, kind: PostKind, body: &str) -> Result<(), Error> {
///         let mut posts = self.0.lock().unwrap();
///         let id = posts.len().to_string();
///         posts.push(Post::new(id, kind, Actor::Jig, body));
///         Ok(())
///     }
/// }
///
/// #[async_trait]
/// impl Forge for Board {
///     async fn change(&self) -> Result<Change, Error> {
///         let mut change = Change::new("v1", "v2");
///         change.lacks_threads = true;
///         Ok(change)
///     }
///
///     async fn snapshot(&self, _: &Change) -> Result<Snapshot, Error> {
///         let mut snapshot = Snapshot::temporary()?;
///         snapshot.write("fees.py", NEW)?;
///         snapshot.push(FileDiff::between("fees.py", Some(OLD), Some(NEW)));
///         Ok(snapshot)
///     }
///
///     async fn base_file(&self, _: &Change, _path: &str) -> Result<Option<String>, Error> {
///         Ok(None)
///     }
///
///     async fn posts(&self) -> Result<Vec<Post>, Error> {
///         Ok(self.0.lock().unwrap().clone())
///     }
///
///     async fn publish(&self, review: &Draft) -> Result<(), Error> {
///         self.add(PostKind::Review, &review.body)
///     }
///
///     async fn comment(&self, body: &str, _under: Option<&str>) -> Result<(), Error> {
///         self.add(PostKind::Comment, body)
///     }
///
///     async fn edit(&self, post: &Post, body: &str) -> Result<(), Error> {
///         let mut posts = self.0.lock().unwrap();
///         let own = posts.iter_mut().find(|it| it.id == post.id);
///         own.ok_or(Error::new(ErrorKind::NotFound, "no such post"))?.body = body.to_owned();
///         Ok(())
///     }
///
///     async fn resolve(&self, _: &Thread, _is_resolved: bool) -> Result<(), Error> {
///         Err(Error::new(ErrorKind::NotFound, "there are no threads"))
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Error> {
/// let board = Board::default();
/// let outcome = Reviewer::new().review(&board).await?;
/// assert_eq!(outcome.findings[0].path, "fees.py");
///
/// let posts = board.posts().await?;
/// Reviewer::new().review(&board).await?;
/// assert_eq!(board.posts().await?.len(), posts.len()); // nothing is said twice
/// # Ok(())
/// # }
/// ```
#[async_trait]
pub trait Forge: Send + Sync {
    /// The change as it is now, never from a cache.
    async fn change(&self) -> Result<Change, Error>;

    /// The diff from the merge base to `change.head`, and the tree there.
    async fn snapshot(&self, change: &Change) -> Result<Snapshot, Error>;

    /// A file's text on the base branch, which the change's author cannot alter.
    async fn base_file(&self, change: &Change, path: &str) -> Result<Option<String>, Error>;

    /// Everything published on the change, oldest first within each [`PostKind`].
    async fn posts(&self) -> Result<Vec<Post>, Error>;

    /// Publishes all of a review or none of it. A bad anchor is
    /// [`Rejected`](crate::ErrorKind::Rejected), and a moved head
    /// [`Superseded`](crate::ErrorKind::Superseded).
    async fn publish(&self, review: &Draft) -> Result<(), Error>;

    /// Adds to the conversation, or to the thread that starts with the post `under`.
    async fn comment(&self, body: &str, under: Option<&str>) -> Result<(), Error>;

    /// Replaces the body of one of Jig's posts.
    async fn edit(&self, post: &Post, body: &str) -> Result<(), Error>;

    /// Resolves a thread, or reopens it.
    async fn resolve(&self, thread: &Thread, is_resolved: bool) -> Result<(), Error>;

    /// Brings labels and checks in line with `projection`. Returns what a missing permission left
    /// undone, a sentence each.
    async fn show(&self, _change: &Change, _projection: &Projection) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    /// What `user` may do, by the forge's own rules.
    async fn permission(&self, _user: &str) -> Result<Permission, Error> {
        Ok(Permission::None)
    }
}

macro_rules! forward_forge {
    ($($pointer:ident),*) => {$(
        #[async_trait]
        impl<F: Forge + ?Sized> Forge for $pointer<F> {
            async fn change(&self) -> Result<Change, Error> {
                (**self).change().await
            }

            async fn snapshot(&self, change: &Change) -> Result<Snapshot, Error> {
                (**self).snapshot(change).await
            }

            async fn base_file(
                &self,
                change: &Change,
                path: &str,
            ) -> Result<Option<String>, Error> {
                (**self).base_file(change, path).await
            }

            async fn posts(&self) -> Result<Vec<Post>, Error> {
                (**self).posts().await
            }

            async fn publish(&self, review: &Draft) -> Result<(), Error> {
                (**self).publish(review).await
            }

            async fn comment(&self, body: &str, under: Option<&str>) -> Result<(), Error> {
                (**self).comment(body, under).await
            }

            async fn edit(&self, post: &Post, body: &str) -> Result<(), Error> {
                (**self).edit(post, body).await
            }

            async fn resolve(&self, thread: &Thread, is_resolved: bool) -> Result<(), Error> {
                (**self).resolve(thread, is_resolved).await
            }

            async fn show(
                &self,
                change: &Change,
                projection: &Projection,
            ) -> Result<Vec<String>, Error> {
                (**self).show(change, projection).await
            }

            async fn permission(&self, user: &str) -> Result<Permission, Error> {
                (**self).permission(user).await
            }
        }
    )*};
}

forward_forge!(Arc, Box);

/// What is under review.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The commit of the base branch.
    pub base: String,
    /// What identifies the reviewed content: usually a commit.
    pub head: String,
    /// The author's title.
    pub title: String,
    /// The author's description.
    pub description: String,
    /// Whether it has been merged or given up.
    pub is_closed: bool,
    /// Whether the forge lacks threads for it, so that every finding goes in the summary.
    pub lacks_threads: bool,
    /// The repository's web address. Published text links nowhere else.
    pub web_url: Option<String>,
    /// Where a fix can be pushed. `None` for a fork, whose code is never run.
    pub branch: Option<Branch>,
}

impl Change {
    /// An open change with no words, links or branch.
    pub fn new(base: impl Into<String>, head: impl Into<String>) -> Self {
        Self { base: base.into(), head: head.into(), ..Self::default() }
    }
}

/// A branch that git can fetch and push.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// Its name, without `refs/heads/`.
    pub name: String,
    /// Its repository.
    pub url: String,
    /// Git settings that authorise the calls. They are passed to git alone, and never stored.
    pub credentials: Vec<(String, String)>,
}

impl Branch {
    /// The branch `name` of the repository at `url`, with no credentials.
    pub fn new(name: impl Into<String>, url: impl Into<String>) -> Self {
        Self { name: name.into(), url: url.into(), credentials: Vec::new() }
    }
}

impl std::fmt::Debug for Branch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Branch").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A comment, or a review's summary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Post {
    /// Unique within its kind.
    pub id: String,
    /// Where it stands.
    pub kind: PostKind,
    /// Who wrote it.
    pub by: Actor,
    /// The writer's name, for display only.
    pub author: String,
    /// Its Markdown.
    pub body: String,
    /// Whether someone other than its writer edited it last.
    pub is_altered: bool,
    /// Its web address.
    pub url: Option<String>,
    /// The thread that it starts.
    pub thread: Option<Thread>,
    /// The id of the post whose thread it continues.
    pub parent: Option<String>,
}

impl Post {
    /// A post with no name, address or thread.
    pub fn new(id: impl Into<String>, kind: PostKind, by: Actor, body: impl Into<String>) -> Self {
        let (id, body, author) = (id.into(), body.into(), String::new());
        Self {
            id,
            kind,
            by,
            author,
            body,
            is_altered: false,
            url: None,
            thread: None,
            parent: None,
        }
    }
}

/// Where a [`Post`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PostKind {
    /// In a thread on the diff.
    Inline,
    /// At the top of a review.
    Review,
    /// In the conversation.
    Comment,
}

/// Who did something, by the forge's own record and never by a name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Actor {
    /// The account that the review runs as.
    Jig,
    /// A person.
    Person,
    /// Another program.
    Bot,
    /// The forge does not say.
    Unknown,
}

/// A conversation on the diff, which can be resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thread {
    /// The forge's name for it.
    pub id: String,
    /// `None` while it is open.
    pub resolved_by: Option<Actor>,
    /// The name of a person who resolved it, as [`Forge::permission`] knows them.
    pub resolver: String,
}

impl Thread {
    /// An open thread.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), resolved_by: None, resolver: String::new() }
    }
}

/// A review to publish.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draft {
    /// The [`Change::head`] that was reviewed.
    pub head: String,
    /// The summary.
    pub body: String,
    /// One for each thread to start.
    pub comments: Vec<DraftComment>,
}

impl Draft {
    /// A summary with no comments, as for testing a [`Forge`].
    pub fn new(head: impl Into<String>, body: impl Into<String>) -> Self {
        Self { head: head.into(), body: body.into(), comments: Vec::new() }
    }
}

/// A comment in a [`Draft`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DraftComment {
    /// A changed file.
    pub path: String,
    /// Where in it.
    pub anchor: Anchor,
    /// The Markdown.
    pub body: String,
}

impl DraftComment {
    /// A comment on the file `path`.
    pub fn new(path: impl Into<String>, anchor: Anchor, body: impl Into<String>) -> Self {
        Self { path: path.into(), anchor, body: body.into() }
    }
}

/// Where a comment goes in a file's diff. A forge takes one that it does not know for the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The first and last line of the new text, both in one hunk.
    Lines(usize, usize),
    /// A deleted line of the old text.
    Deleted(usize),
    /// The file as a whole.
    File,
}

/// What a user may do in a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Permission {
    /// Nothing.
    None,
    /// Ask questions, and list findings.
    Read,
    /// Give any command.
    Write,
}
