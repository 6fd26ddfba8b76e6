//! Makes a fix in a sandbox, and commits it in a private clone.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use jig_agent::Budget;
use jig_orchestrate::{Run, Strategy};
use jig_sandbox::{Patch, Sandbox, Scratch};
use jig_verify::CommandCheck;
use tempfile::TempDir;

use crate::git::Git;
use crate::snapshot::temporary_folder;
use crate::{Branch, Error};

/// What `/jig fix` works with.
#[derive(Clone)]
#[must_use]
pub struct Fixer {
    strategy: Arc<dyn Strategy>,
    sandbox: Arc<dyn Sandbox>,
    checks: Vec<String>,
    workspace: Option<PathBuf>,
}

impl Fixer {
    /// Fixes with `strategy`, whose commands and checks run in `sandbox`.
    pub fn new(strategy: impl Strategy + 'static, sandbox: impl Sandbox + 'static) -> Self {
        Self {
            strategy: Arc::new(strategy),
            sandbox: Arc::new(sandbox),
            checks: Vec::new(),
            workspace: None,
        }
    }

    /// Adds a command that a fix must pass, to those in the base branch's rules. With none in
    /// either, it is the project's usual test command.
    pub fn check(mut self, command: impl Into<String>) -> Self {
        self.checks.push(command.into());
        self
    }

    /// Names a clone of the project, whose `origin` is then the one to push to. If it is clean and
    /// at the head, its installed dependencies serve the checks. It is never written to.
    pub fn workspace(self, folder: impl Into<PathBuf>) -> Self {
        Self { workspace: Some(folder.into()), ..self }
    }

    /// A patch that the checks accept, or why there is none.
    pub(crate) async fn attempt(
        &self,
        checkout: &Checkout,
        goal: &str,
        more_checks: &[String],
        budget: &Budget,
    ) -> Result<Patch, String> {
        let parent = temporary_folder().map_err(|error| error.to_string())?;
        let scratch =
            Scratch::create_in(&checkout.source, parent.path()).map_err(|it| it.to_string())?;
        let mut checks = [&self.checks[..], more_checks].concat();
        if checks.is_empty() {
            let usual = jig_verify::usual_check(&*self.sandbox, &scratch).await;
            checks.push(usual.ok_or("there is no check to verify a fix with; list some under `checks` in .jig/review.toml")?);
        }
        let mut run = Run::new(goal, scratch, Arc::clone(&self.sandbox)).budget(budget.clone());
        for line in &checks {
            run = run.check(CommandCheck::parse(line).map_err(|error| error.to_string())?);
        }
        let outcome = run.execute(&*self.strategy).await.map_err(|error| error.to_string())?;
        let is_made = outcome.status.is_success() && !outcome.patch.is_empty();
        let Some(assessment) = outcome.assessment.filter(|_| is_made) else {
            return Err(outcome.reason);
        };
        // A finding seldom has a failing test, so it is enough that the checks ran and all pass.
        let evidence = &assessment.evidence;
        let all_pass = evidence.still_failing.is_empty() && evidence.unknown.is_empty();
        if !assessment.tests_changed.is_empty() {
            return Err("the fix changes the tests that judge it".into());
        }
        if let Some(hit) = assessment.hits.first() {
            return Err(format!("a gate objects: {hit}"));
        }
        if !all_pass || assessment.feedback.is_some() {
            return Err(format!("the checks do not all pass ({})", assessment.reason));
        }
        Ok(outcome.patch)
    }
}

impl std::fmt::Debug for Fixer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fixer").field("strategy", &self.strategy.name()).finish_non_exhaustive()
    }
}

/// A clone of one commit, which no command of the project's ever runs in.
pub(crate) struct Checkout {
    git: Git,
    url: String,
    reference: String,
    head: String,
    /// What the scratch tree is copied from.
    source: PathBuf,
    folder: TempDir,
}

impl Checkout {
    pub(crate) fn fetch(fixer: &Fixer, branch: &Branch, head: &str) -> Result<Self, Error> {
        let workspace = fixer.workspace.as_deref().and_then(|folder| Git::open(folder).ok());
        let url = workspace.as_ref().and_then(Git::origin).unwrap_or_else(|| branch.url.clone());
        let (folder, reference) = (temporary_folder()?, format!("refs/heads/{}", branch.name));
        let git = Git::at(folder.path()).with_settings(&branch.credentials);
        git.text(&["init", "--quiet", "--template="])?;
        git.text(&["check-ref-format", &reference])?;
        git.text(&["fetch", "--quiet", "--no-tags", "--depth=1", "--", &url, &reference])?;
        if git.commit("FETCH_HEAD")? != head {
            return Err(Error::superseded());
        }
        git.text(&["checkout", "--quiet", "--detach", "FETCH_HEAD"])?;

        let is_at_head = |git: &Git| {
            git.commit("HEAD").is_ok_and(|commit| commit == head)
                && git.text(&["status", "--porcelain"]).is_ok_and(|changes| changes.is_empty())
        };
        let source = workspace.filter(is_at_head).as_ref().unwrap_or(&git).folder().to_owned();
        Ok(Self { git, url, reference, head: head.to_owned(), source, folder })
    }

    /// The message of the head commit.
    pub(crate) fn message(&self) -> Result<String, Error> {
        self.git.text(&["log", "-1", "--format=%B"])
    }

    /// Commits `patch` on the head, if that changes exactly the patch's files, all regular ones.
    pub(crate) fn commit(&self, patch: &Patch, message: &str) -> Result<String, Error> {
        patch.apply(self.folder.path()).map_err(Error::other)?;
        self.git.text(&["add", "--all"])?;
        let staged =
            self.git.changes(&["diff-index", "--cached", "--no-renames"], &[&self.head])?;
        let meant: BTreeSet<_> =
            patch.files().iter().map(|it| it.path().to_string_lossy()).collect();
        let is_plain = staged.iter().all(|file| file.is_regular && meant.contains(&*file.path));
        if !is_plain || staged.len() != meant.len() {
            return Err(Error::other("the fix is not a change to regular, tracked files alone"));
        }
        let tree = self.git.text(&["write-tree"])?;
        let author = ["-c", "user.name=Jig", "-c", "user.email=jig@localhost"];
        let commit = ["commit-tree", "--no-gpg-sign", "-p", &self.head, "-m", message, &tree];
        self.git.text(&[&author[..], &commit].concat())
    }

    /// Never forces, so the server refuses if the branch moves even after this looks.
    pub(crate) fn push(&self, commit: &str) -> Result<(), Error> {
        let listed = self.git.text(&["ls-remote", "--", &self.url, &self.reference])?;
        if !listed.lines().any(|line| line == format!("{}\t{}", self.head, self.reference)) {
            return Err(Error::superseded());
        }
        let target = format!("{commit}:{}", self.reference);
        self.git.text(&["push", "--quiet", "--no-verify", "--", &self.url, &target]).map(drop)
    }
}
