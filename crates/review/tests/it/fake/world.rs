//! What the fake remembers, and what people do to it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde_json::{Value, json};

pub(crate) type Files = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct User {
    pub(crate) login: &'static str,
    pub(crate) id: u64,
}

pub(crate) const BOT: User = User { login: "github-actions[bot]", id: 41 };
/// May write.
pub(crate) const ANN: User = User { login: "ann", id: 1 };
/// May only read.
pub(crate) const EVE: User = User { login: "eve", id: 2 };
/// A person who holds the name that GraphQL gives the bot.
pub(crate) const LOOKALIKE: User = User { login: "github-actions", id: 3 };

impl User {
    pub(crate) fn kind(self) -> &'static str {
        if self.login.ends_with("[bot]") { "Bot" } else { "User" }
    }

    pub(crate) fn json(self) -> Value {
        json!({"login": self.login, "id": self.id, "type": self.kind()})
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub(crate) id: u64,
    pub(crate) user: User,
    pub(crate) body: String,
    pub(crate) editor: Option<User>,
    pub(crate) is_pending: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Thread {
    pub(crate) review: u64,
    /// Such as `a.py RIGHT 3-4`, or `a.py FILE`.
    pub(crate) place: String,
    pub(crate) resolved_by: Option<User>,
    pub(crate) comments: Vec<Comment>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct World {
    pub(crate) url: String,
    pub(crate) commits: BTreeMap<String, Files>,
    pub(crate) base: String,
    pub(crate) head: String,
    /// The commits of the pull request.
    pub(crate) history: Vec<String>,
    /// From a new path to its old one.
    pub(crate) renames: BTreeMap<String, String>,
    /// A bare repository, whose branch `topic` is then the head.
    pub(crate) remote: Option<PathBuf>,
    pub(crate) is_fork: bool,
    pub(crate) has_pull_request: bool,
    pub(crate) reviews: Vec<Comment>,
    pub(crate) threads: Vec<Thread>,
    pub(crate) comments: Vec<Comment>,
    pub(crate) labels: BTreeSet<String>,
    pub(crate) checks: Vec<Value>,
    /// What the token may write.
    pub(crate) grants: BTreeSet<&'static str>,
    pub(crate) permissions: BTreeMap<&'static str, &'static str>,
    /// The most items in a page, whatever is asked for.
    pub(crate) page: usize,
    last_id: u64,
}

pub(crate) fn is_too_long(body: &str) -> bool {
    body.chars().count() > 65_536
}

pub(crate) fn sha(content: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}{:024}", hasher.finish(), 0)
}

impl World {
    pub(crate) fn new(url: String, base: &[(&str, &str)]) -> Self {
        let mut world = Self {
            url,
            has_pull_request: true,
            grants: ["pull_requests", "issues", "checks", "contents"].into(),
            permissions: [("ann", "write"), ("eve", "read")].into(),
            page: 100,
            // Past 32 bits, as GitHub's are.
            last_id: 5_000_000_000,
            ..Self::default()
        };
        world.push(base);
        world.history.clear();
        world.base.clone_from(&world.head);
        world
    }

    /// Commits on the head. An empty text deletes its file.
    pub(crate) fn push(&mut self, changes: &[(&str, &str)]) {
        let mut files = self.commits.get(&self.head).cloned().unwrap_or_default();
        files.extend(changes.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned())));
        files.retain(|_, text| !text.is_empty());
        self.advance(sha(&(&self.head, &files)), files);
    }

    /// Replaces the branch with one commit on the base.
    pub(crate) fn force_push(&mut self, changes: &[(&str, &str)]) {
        self.head.clone_from(&self.base);
        self.history.clear();
        self.push(changes);
    }

    fn advance(&mut self, commit: String, files: Files) {
        self.commits.insert(commit.clone(), files);
        self.history.push(commit.clone());
        self.head = commit;
    }

    /// Takes in what has been pushed to the bare repository.
    pub(crate) fn sync(&mut self) {
        let Some(remote) = self.remote.clone() else { return };
        let tip =
            std::fs::read_to_string(remote.join("refs/heads/topic")).unwrap().trim().to_owned();
        if tip != self.head {
            let git = |words: &[&str]| {
                let output =
                    std::process::Command::new("git").arg("-C").arg(&remote).args(words).output();
                String::from_utf8(output.unwrap().stdout).unwrap()
            };
            let paths = git(&["ls-tree", "-r", "--name-only", &tip]);
            let files =
                paths.lines().map(|it| (it.to_owned(), git(&["show", &format!("{tip}:{it}")])));
            let files = files.collect();
            self.advance(tip, files);
        }
    }

    /// The entries of `GET pulls/N/files` at `commit`.
    pub(crate) fn files(&self, commit: &str) -> Vec<Value> {
        let (old, new) = (&self.commits[&self.base], &self.commits[commit]);
        let renames: BTreeMap<_, _> =
            self.renames.iter().filter(|it| new.contains_key(it.0)).collect();
        let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let paths = paths.into_iter().filter(|path| !renames.values().any(|from| from == path));
        let files = paths.filter(|path| old.get(*path) != new.get(*path)).map(|path| {
            let from = renames.get(path).copied();
            let (before, after) = (old.get(from.unwrap_or(path)), new.get(path));
            let status = match (from, before, after) {
                (Some(_), ..) => "renamed",
                (_, None, _) => "added",
                (_, _, None) => "removed",
                _ => "modified",
            };
            let [before, after] = [before, after].map(|text| text.cloned().unwrap_or_default());
            let (is_binary, is_huge) = (after.contains('\0'), after.len() > 200_000);
            let diff = jig_edit::Edit::between(before, after).diff("f");
            let patch = diff
                .find("@@")
                .filter(|_| !is_binary)
                .map(|start| diff[start..].trim_end_matches('\n'));
            let changes =
                patch.map_or(0, |it| it.lines().filter(|it| it.starts_with(['+', '-'])).count());
            let mut file = json!({"filename": path, "status": status, "changes": changes});
            patch.filter(|_| !is_huge).inspect(|patch| file["patch"] = json!(patch));
            from.inspect(|from| file["previous_filename"] = json!(from));
            file
        });
        files.collect()
    }

    pub(crate) fn write(&mut self, user: User, body: &str) -> Comment {
        self.last_id += 1;
        Comment { id: self.last_id, user, body: body.to_owned(), editor: None, is_pending: false }
    }

    /// Adds to the conversation, and gives the event that follows.
    pub(crate) fn say(&mut self, user: User, body: &str) -> (&'static str, Value) {
        let comment = self.write(user, body);
        let event = json!({
            "action": "created",
            "issue": {"number": 7, "pull_request": {}},
            "comment": {"id": comment.id, "body": body, "user": user.json()},
        });
        self.comments.push(comment);
        ("issue_comment", event)
    }

    /// Replies in the thread whose first comment holds `words`, and gives the event that follows.
    pub(crate) fn reply(&mut self, words: &str, user: User, body: &str) -> (&'static str, Value) {
        let (comment, pull) = (self.write(user, body), self.pull());
        let thread = self.thread(words);
        let json = json!({"id": comment.id, "in_reply_to_id": thread.comments[0].id, "body": body, "user": user.json()});
        thread.comments.push(comment);
        (
            "pull_request_review_comment",
            json!({"action": "created", "pull_request": pull, "comment": json}),
        )
    }

    /// The event of the last push.
    pub(crate) fn pushed(&self) -> (&'static str, Value) {
        ("pull_request", json!({"action": "synchronize", "number": 7, "pull_request": self.pull()}))
    }

    pub(crate) fn pull(&self) -> Value {
        let name = if self.is_fork { "eve/shop" } else { super::REPOSITORY };
        json!({
            "number": 7, "state": "open", "title": "Add statistics", "body": null,
            "changed_files": self.files(&self.head).len(),
            "base": {"sha": self.base, "ref": "main", "repo": {"full_name": super::REPOSITORY}},
            "head": {"sha": self.head, "ref": "topic", "repo": {"full_name": name, "clone_url": self.remote}},
        })
    }

    #[track_caller]
    pub(crate) fn thread(&mut self, words: &str) -> &mut Thread {
        self.threads.iter_mut().find(|thread| thread.comments[0].body.contains(words)).expect(words)
    }

    #[track_caller]
    pub(crate) fn card(&self) -> String {
        let is_card = |it: &&Comment| it.user == BOT && it.body.starts_with("<!-- jig:card");
        let cards: Vec<_> = self.comments.iter().filter(is_card).collect();
        assert_eq!(cards.len(), 1);
        cards[0].body.clone()
    }

    /// The conclusion of the one check run at the head.
    #[track_caller]
    pub(crate) fn conclusion(&self) -> String {
        let runs: Vec<_> = self.checks.iter().filter(|run| run["head_sha"] == *self.head).collect();
        assert_eq!(runs.len(), 1);
        runs[0]["conclusion"].as_str().unwrap().to_owned()
    }

    /// All that a visitor could see, and any pending review. Ids are blanked, since a failed try
    /// uses some up.
    pub(crate) fn page_text(&self) -> String {
        let all = (&self.reviews, &self.threads, &self.comments, &self.labels, &self.checks);
        let text = format!("{all:#?}");
        let mut parts = text.split("5000000");
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |all, part| {
            all + "ID" + part.trim_start_matches(|c: char| c.is_ascii_digit())
        })
    }
}
