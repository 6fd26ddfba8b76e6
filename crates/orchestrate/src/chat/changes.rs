//! The pending patch between turns: applying, dropping and undoing it, and keeping up with the user.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use jig_sandbox::internal::renewed;
use jig_sandbox::{Merged, Patch, Scratch, Snapshot};
use jig_verify::Verdict;

use super::event::files;
use super::transcript::Pending;
use super::{Chat, ChatEvent, Undone};
use crate::Error;
use crate::recording::adds_hidden_key;

/// The size of each copied file, and when the original was written.
pub(super) type Stamps = BTreeMap<PathBuf, (u64, SystemTime)>;

impl Chat {
    /// Writes the pending patch to the project, and returns it. The chat goes on from there.
    ///
    /// Fails with [`Error::Rejected`] if the checks reject the patch, and with [`Error::Unchecked`]
    /// if they have not judged it as it is, as after a turn that was cut short or a merge with the
    /// user's edits. [`assess`](Self::assess) runs them.
    ///
    /// Nothing is written if one of its files has changed meanwhile. [`refresh`](Self::refresh)
    /// then gives a patch that fits.
    pub fn apply(&mut self) -> Result<Patch, Error> {
        self.pending("apply")?;
        let assessment = self.state().assessment().cloned().ok_or(Error::Unchecked)?;
        if assessment.verdict == Verdict::Failed {
            return Err(Error::Rejected(assessment.reason));
        }
        self.apply_anyway()
    }

    /// As [`apply`](Self::apply), whatever the checks say and whether or not they have run.
    pub fn apply_anyway(&mut self) -> Result<Patch, Error> {
        let patch = self.pending("apply")?;
        self.write(&patch)?;
        self.emit(ChatEvent::Applied { files: files(&patch) });
        Ok(patch)
    }

    /// Drops the pending patch, and returns it.
    pub fn discard(&mut self) -> Result<Patch, Error> {
        let patch = self.pending("discard")?;
        self.emit(ChatEvent::Discarded { files: files(&patch) });
        Ok(patch)
    }

    /// Takes back the latest of the turns that changed something, the applies and the discards.
    ///
    /// An apply is undone in the project itself, and only if its files are still as it left them.
    /// Otherwise the earlier patch is [merged](Self::refresh) with the user's edits, which stay.
    pub async fn undo(&mut self) -> Result<Undone, Error> {
        self.begin();
        let step = self.state().steps.last().map(|it| (it.kind, it.changes.clone()));
        let (what, changes) = step.ok_or_else(|| Error::Chat("there is nothing to undo".into()))?;
        let undone = ChatEvent::Undone { what, files: files(&changes) };
        if what == Undone::Apply {
            self.write(&changes.reversed()).map_err(|error| match error {
                Error::Sandbox(jig_sandbox::Error::Conflict { paths, .. }) => {
                    let paths: Vec<_> = paths.iter().map(|it| it.to_string_lossy()).collect();
                    Error::Chat(format!(
                        "the apply was not undone, because these files have changed since: {}",
                        paths.join(", ")
                    ))
                }
                other => other,
            })?;
            self.emit(undone);
        } else {
            self.copy_project().await?;
            self.emit(undone);
            self.merge_pending()?;
        }
        Ok(what)
    }

    /// Takes in what the user has changed in the project, as each turn does at its start.
    ///
    /// The pending patch is merged with their edits. Where both changed the same lines, their file
    /// stands, and the chat's change to it is [set aside](ChatEvent::Refreshed). It comes back if it
    /// fits again before the next change, apply or discard.
    pub async fn refresh(&mut self) -> Result<(), Error> {
        self.begin();
        self.catch_up().await.map(drop)
    }

    /// Makes the scratch tree the project as it is now with the pending patch, and returns that.
    pub(super) async fn catch_up(&mut self) -> Result<Snapshot, Error> {
        self.copy_project().await?;
        self.merge_pending()
    }

    async fn copy_project(&mut self) -> Result<(), Error> {
        let old = Arc::clone(&self.scratch);
        let renew = move || renewed(&old).map(|copy| (stamps(&copy), copy));
        let renewed = tokio::task::spawn_blocking(renew).await;
        let (stamps, renewed) = renewed.map_err(|error| Error::Chat(error.to_string()))??;
        // The old copy is worth keeping for its build caches.
        if renewed.original() != self.scratch.original() || self.stamps != stamps {
            (self.scratch, self.stamps, self.baseline) = (Arc::new(renewed), stamps, None);
        }
        Ok(())
    }

    fn merge_pending(&mut self) -> Result<Snapshot, Error> {
        let project = self.scratch.original();
        let Pending { patch, assessed, set_aside: earlier, .. } = self.state().pending.clone();
        let (mut now, set_aside) = self.lay_out(&project, &patch)?;
        let mut restored = Vec::new();
        if !earlier.is_empty() {
            let (with_earlier, left_out) = self.lay_out(&now, &earlier)?;
            if left_out.is_empty() && with_earlier != now {
                (now, restored) = (with_earlier, files(&earlier));
            }
            self.scratch.restore(&now)?;
        }
        let pending = self.scratch.patch_between(&project, &now)?;
        let known = self.project.as_ref().unwrap_or(&project);
        let edited = files(&self.scratch.patch_between(known, &project)?);
        self.project = Some(project);

        let is_stale = assessed.is_some_and(|(tree, _)| tree != now.fingerprint());
        if is_stale || pending != patch || !edited.is_empty() {
            let set_aside_diff = set_aside.to_string();
            self.emit(ChatEvent::Refreshed {
                edited,
                set_aside,
                set_aside_diff,
                restored,
                pending,
            });
        }
        Ok(now)
    }

    /// Makes the scratch tree `base` with `patch` merged in. Returns that, and what was left out.
    fn lay_out(&self, base: &Snapshot, patch: &Patch) -> Result<(Snapshot, Patch), Error> {
        let Merged { snapshot: merged, left_out: clashes, .. } = base.merge(patch)?;
        self.scratch.restore(&merged)?;
        // No snapshot holds a new file that the user has since ignored, so a turn would drop it unseen.
        let held = self.scratch.snapshot()?;
        let ignored = self.scratch.patch_between(&held, &merged)?;
        Ok((held, clashes.then(&ignored)?))
    }

    fn pending(&mut self, action: &str) -> Result<Patch, Error> {
        self.begin();
        let patch = Some(self.state().patch().clone()).filter(|patch| !patch.is_empty());
        patch.ok_or_else(|| Error::Chat(format!("there is no change to {action}")))
    }

    /// The only write to the project.
    fn write(&mut self, patch: &Patch) -> Result<(), Error> {
        if adds_hidden_key(patch) {
            let why =
                "nothing was written: the change adds a key, which the chat's trace does not hold";
            return Err(Error::Chat(why.into()));
        }
        patch.apply(self.scratch.origin())?;
        // So that this write is not taken for the user's.
        self.project = self.project.take().and_then(|it| Some(it.merge(patch).ok()?.snapshot));
        Ok(())
    }
}

/// No snapshot covers ignored files, and the user may well ask about a log that has just grown.
pub(super) fn stamps(copy: &Scratch) -> Stamps {
    let (mut stamps, mut folders) = (Stamps::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(copy.root().path().join(&folder)).into_iter().flatten().flatten()
        {
            let (path, Ok(copied)) = (folder.join(entry.file_name()), entry.metadata()) else {
                continue;
            };
            if copied.is_dir() {
                folders.push(path);
            } else if copied.is_file()
                && let Ok(written) =
                    copy.origin().join(&path).metadata().and_then(|it| it.modified())
            {
                stamps.insert(path, (copied.len(), written));
            }
        }
    }
    stamps
}
