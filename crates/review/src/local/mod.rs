//! A git repository as a forge.

mod changes;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::ledger::Ledger;
use crate::snapshot::base_text;
use crate::text::digest;
use crate::{
    Actor, Change, Draft, Error, Forge, Permission, Post, PostKind, Snapshot, Thread, versioned,
};

const VERSION: u32 = 1;

/// The change between a revision and a working tree, or a commit. The repository is only read.
///
/// Posts are kept in memory, or in a [file](Self::state). The methods block while git works.
#[derive(Debug)]
pub struct Local {
    git: Git,
    base: String,
    head: Option<String>,
    file: Option<PathBuf>,
    stored: Mutex<Stored>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// The commit that the posts were last judged against.
    base: String,
    posts: Vec<Post>,
}

impl Local {
    /// The working tree that holds `folder`, uncommitted and untracked files included, against the
    /// point at which it left `base`. The rules come from `base` itself.
    ///
    /// # Errors
    /// If there is no such repository or commit.
    pub fn open(folder: impl AsRef<Path>, base: &str) -> Result<Self, Error> {
        let git = Git::open(folder.as_ref())?;
        let stored =
            Mutex::new(Stored { version: VERSION, base: String::new(), posts: Vec::new() });
        Ok(Self { base: git.commit(base)?, git, head: None, file: None, stored })
    }

    /// Reviews a commit in place of the working tree.
    ///
    /// # Errors
    /// If there is no such commit.
    pub fn head(self, revision: &str) -> Result<Self, Error> {
        Ok(Self { head: Some(self.git.commit(revision)?), ..self })
    }

    /// Keeps the findings in `file` from one run to the next. If the base is `HEAD` and work with
    /// open findings has been committed since, their base is kept until they close.
    ///
    /// # Errors
    /// If the file exists and is not such a record.
    pub fn state(mut self, file: impl Into<PathBuf>) -> Result<Self, Error> {
        let file = file.into();
        let bad = |why: String| Error::config(format!("the state in `{}` {why}", file.display()));
        match std::fs::read(&file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => return Err(bad(format!("cannot be read: {error}"))),
            Ok(bytes) => {
                let stored: Stored = versioned::json(&bytes, VERSION).map_err(bad)?;
                if self.has_swallowed(&stored) {
                    self.base = self.git.commit(&stored.base)?;
                }
                self.stored = Mutex::new(stored);
            }
        }
        Ok(Self { file: Some(file), ..self })
    }

    /// Whether committing has moved open findings out of the diff, where they would seem fixed.
    fn has_swallowed(&self, stored: &Stored) -> bool {
        let is_behind =
            |old: String| self.git.text(&["merge-base", "--is-ancestor", &old, &self.base]).is_ok();
        Ledger::read(stored.posts.clone()).unresolved().next().is_some()
            && self.git.commit("HEAD").is_ok_and(|head| head == self.base)
            && self.git.commit(&stored.base).is_ok_and(is_behind)
    }

    fn update(&self, change: impl FnOnce(&mut Vec<Post>)) -> Result<(), Error> {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut stored.posts);
        stored.base.clone_from(&self.base);
        let Some(file) = &self.file else { return Ok(()) };
        let bytes = serde_json::to_vec_pretty(&*stored).map_err(Error::other)?;
        let written = jig_files::write_atomic(file, &bytes);
        written.map_err(|error| {
            Error::config(format!("cannot write `{}`: {error}", file.display())).with_source(error)
        })
    }
}

fn add(posts: &mut Vec<Post>, kind: PostKind, body: &str, parent: Option<&str>) {
    let mut post = Post::new((posts.len() + 1).to_string(), kind, Actor::Jig, body);
    post.parent = parent.map(String::from);
    let starts_thread = kind == PostKind::Inline && parent.is_none();
    post.thread = starts_thread.then(|| Thread::new(&post.id));
    posts.push(post);
}

#[async_trait]
impl Forge for Local {
    /// The head of a working tree is a digest of its changed files.
    async fn change(&self) -> Result<Change, Error> {
        if let Some(head) = &self.head {
            return Ok(Change::new(&self.base, head));
        }
        let files = self.diff()?;
        let parts =
            files.iter().flat_map(|it| [it.path.as_str(), it.new.as_deref().unwrap_or("\0")]);
        Ok(Change::new(&self.base, digest(&parts.collect::<Vec<_>>())))
    }

    async fn snapshot(&self, _: &Change) -> Result<Snapshot, Error> {
        let mut snapshot = match &self.head {
            None => Snapshot::in_place(self.git.folder())?,
            Some(head) => {
                let (snapshot, mut objects) = (Snapshot::temporary()?, self.git.objects()?);
                for blob in self.git.blobs(head)? {
                    if let Ok(content) = objects.read(&blob.id) {
                        snapshot.write(&blob.path, &content)?;
                    }
                }
                snapshot
            }
        };
        self.diff()?.into_iter().for_each(|file| snapshot.push(file));
        if self.head.is_none() && snapshot.files.iter().any(|file| file.path.ends_with("ignore")) {
            let tracked = self.git.text(&["ls-files", "-z"])?;
            snapshot.hidden = tracked.split_terminator('\0').map(String::from).collect();
        }
        Ok(snapshot)
    }

    async fn base_file(&self, _: &Change, path: &str) -> Result<Option<String>, Error> {
        let content = self.git.objects()?.read(&format!("{}:{path}", self.base));
        base_text(path, content)
    }

    async fn posts(&self) -> Result<Vec<Post>, Error> {
        Ok(self.stored.lock().unwrap_or_else(PoisonError::into_inner).posts.clone())
    }

    async fn publish(&self, review: &Draft) -> Result<(), Error> {
        self.update(|posts| {
            add(posts, PostKind::Review, &review.body, None);
            review.comments.iter().for_each(|it| add(posts, PostKind::Inline, &it.body, None));
        })
    }

    async fn comment(&self, body: &str, under: Option<&str>) -> Result<(), Error> {
        let kind = if under.is_some() { PostKind::Inline } else { PostKind::Comment };
        self.update(|posts| add(posts, kind, body, under))
    }

    async fn edit(&self, post: &Post, body: &str) -> Result<(), Error> {
        self.update(|posts| {
            posts.iter_mut().filter(|it| it.id == post.id).for_each(|it| it.body = body.to_owned());
        })
    }

    async fn resolve(&self, thread: &Thread, is_resolved: bool) -> Result<(), Error> {
        self.update(|posts| {
            let threads = posts.iter_mut().filter_map(|post| post.thread.as_mut());
            threads
                .filter(|it| it.id == thread.id)
                .for_each(|it| it.resolved_by = is_resolved.then_some(Actor::Jig));
        })
    }

    /// Whoever can run Jig here can write here.
    async fn permission(&self, _: &str) -> Result<Permission, Error> {
        Ok(Permission::Write)
    }
}
