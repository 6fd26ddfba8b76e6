//! `/jig fix`: a verified patch, pushed as one commit on the head that was asked about.

use std::fmt::Write;

use jig_sandbox::Patch;

use super::Session;
use crate::command::{Command, Options};
use crate::detect::Depth;
use crate::fixer::Checkout;
use crate::ledger::Ledger;
use crate::text::{clip, digest, is_safe_path, short};
use crate::{Comment, Error, ErrorKind, Finding, Outcome, Permission, Status, identity};

const MOST_SHOWN_CHARACTERS: usize = 20_000;
/// What decides how the project is built, owned and reviewed.
const PROTECTED: [&str; 8] = [
    ".github",
    ".jig",
    ".gitmodules",
    ".gitattributes",
    "agents.md",
    "codeowners",
    "action.yml",
    "action.yaml",
];

impl Session<'_> {
    pub(super) async fn fix(
        &self,
        ledger: &Ledger,
        command: &Command,
        comment: &Comment,
    ) -> Result<Outcome, Error> {
        let decline = |why: &str| Ok(Outcome::new(Status::Done, why));
        let Some(branch) = &self.change.branch else {
            return decline("Jig runs nothing from a fork, so it cannot verify a fix here.");
        };
        let Some(fixer) = &self.reviewer.fixer else {
            return decline("Fixes are off in this workflow: they need a model and a sandbox.");
        };
        let chosen = match self.choose(ledger, command, comment) {
            Ok(chosen) => chosen,
            Err(why) => return decline(&why),
        };
        let checkout = Checkout::fetch(fixer, branch, &self.change.head)?;
        let trailer = format!("Jig-Request: {}", digest(&[&comment.id]));
        if checkout.message()?.lines().any(|line| line == trailer) {
            return self.after_push(self.change.head.clone()).await;
        }

        let snapshot = self.snapshot().await?;
        let entries = ledger.entries.iter().enumerate();
        let entries =
            entries.filter(|(index, _)| chosen.as_ref().is_none_or(|it| it.contains(index)));
        let findings = entries.map(|(_, entry)| &entry.finding);
        let findings = findings.filter(|it| !it.state.is_closed() && !it.path.is_empty());
        let findings: Vec<_> = findings
            .map(|it| identity::relocate(it, &snapshot).unwrap_or_else(|| it.clone()))
            .collect();
        if findings.is_empty() {
            return decline("There is no open finding to fix.");
        }
        let goal = goal(&findings, &command.note);
        let attempt = fixer.attempt(&checkout, &goal, &self.rules.checks, &self.budget).await;
        let patch = match attempt.and_then(|patch| self.vet(&patch).map(|()| patch)) {
            Ok(patch) => patch,
            Err(why) => return Ok(self.not_pushed(&why)),
        };
        if command.options.dry_run || self.reviewer.is_dry {
            let diff = clip(&self.safe.plain(&format!("{patch:#}")), MOST_SHOWN_CHARACTERS);
            let message = format!(
                "A dry run: this passes the checks, and was not pushed.\n\n{}",
                self.safe.block("diff", &diff)
            );
            return Ok(Outcome::new(Status::Previewed, message));
        }

        // The run took a while, so nothing that was true before it is taken on trust.
        let ids: Vec<_> = findings.iter().map(|finding| finding.id.as_str()).collect();
        let message = format!("Fix review findings\n\n{}\n\n{trailer}", ids.join("\n"));
        let commit = match checkout.commit(&patch, &message) {
            Ok(commit) => commit,
            Err(error) => return Ok(self.not_pushed(&error.to_string())),
        };
        if self.forge.permission(&comment.author).await? < Permission::Write {
            return Ok(Outcome::new(
                Status::Refused,
                "Nothing was pushed: write access was withdrawn meanwhile.",
            ));
        }
        let pushed = self.ensure_current().await.and_then(|()| checkout.push(&commit));
        match pushed {
            Ok(()) => self.after_push(commit).await,
            Err(error) if error.kind() == ErrorKind::Superseded => Err(error),
            Err(error) => Ok(self.not_pushed(&error.to_string())),
        }
    }

    fn vet(&self, patch: &Patch) -> Result<(), String> {
        for file in patch.files() {
            let path = file.path().to_string_lossy();
            let is_protected = path.to_lowercase().split('/').any(|part| PROTECTED.contains(&part));
            if is_protected || !is_safe_path(&path) || jig_files::is_secret(&path) {
                return Err(format!("a fix may not change `{path}`"));
            }
            let added = String::from_utf8_lossy(file.after().unwrap_or_default());
            if self.safe.without_own_secrets(&added) != added {
                return Err(format!("`{path}` would hold one of this run's secrets"));
            }
        }
        Ok(())
    }

    fn not_pushed(&self, why: &str) -> Outcome {
        let why = clip(&self.safe.plain(why), 2_000);
        let message = format!("Nothing was pushed: {}", self.safe.line(&why));
        Outcome { failure: Some(why), ..Outcome::new(Status::Done, message) }
    }

    /// A commit closes nothing, and one that Jig pushes may start no workflow. So the review that
    /// judges it is made here, by an agent that took no part in the fix.
    async fn after_push(&self, commit: String) -> Result<Outcome, Error> {
        let said = format!("Pushed `{}`, which passes the checks.", short(&commit));
        let change = self.forge.change().await?;
        let mut outcome = Outcome::new(Status::Done, "");
        if change.head == commit {
            let session =
                Session::open(self.reviewer, self.forge, change, self.budget.clone()).await?;
            outcome = session.review(Depth::New, Options::default()).await?;
        }
        outcome.message = match &outcome.projection {
            Some(projection) => format!("{said} {}.", projection.title),
            None => format!("{said} Say `/jig recheck` to have it reviewed."),
        };
        Ok(Outcome { status: Status::Done, pushed: Some(commit), ..outcome })
    }
}

fn goal(findings: &[Finding], advice: &str) -> String {
    let mut goal = String::from("Fix these faults, which a review found. Change nothing else.\n");
    for Finding { path, line, title, description, code, .. } in findings {
        let _ = write!(goal, "\n{path}:{line}: {title}\n{description}\n{code}\n");
    }
    if !advice.is_empty() {
        let _ = write!(goal, "\nThe maintainer adds: {}\n", clip(advice, 2_000));
    }
    goal
}
