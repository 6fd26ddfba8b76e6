//! The diff and the tree. Nothing is checked out, so a fork's code is only ever data.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jig_syntax::Language;
use serde_json::Value;

use super::client::encode_path;
use super::{GitHub, text};
use crate::diff::MOST_FILE_BYTES;
use crate::error::unless;
use crate::git::Blob;
use crate::snapshot::decode;
use crate::text::{count, is_safe_path};
use crate::{Change, Error, ErrorKind, FileDiff, Omission, Snapshot};

/// A workflow's token is good for 1,000 requests an hour.
const MOST_DOWNLOADS: usize = 400;
/// Files that are neither changed nor code are downloaded only while few have been.
const FEW_DOWNLOADS: usize = 50;
const MOST_COMPARED_FILES: usize = 300;

impl GitHub {
    pub(super) async fn read_code(&self, change: &Change) -> Result<Snapshot, Error> {
        let mut snapshot = Snapshot::temporary()?;
        let files = self.changed_files(change, &mut snapshot).await?;
        let mut wanted = BTreeMap::new();
        for file in files.iter().filter(|file| file["status"] != "removed") {
            wanted.insert(text(&file["filename"]), Err(Omission::Unavailable));
        }

        let mut blobs = self.tree(&change.head, &mut snapshot).await?;
        let unlisted = wanted.keys().filter(|path| blobs.iter().all(|blob| blob.path != **path));
        let unlisted: Vec<_> =
            unlisted.map(|path| Blob { path: path.clone(), id: String::new() }).collect();
        blobs.extend(unlisted);
        blobs.retain(|blob| is_safe_path(&blob.path) && !jig_files::is_secret(&blob.path));
        blobs.sort_by_cached_key(|Blob { path, .. }| {
            (!wanted.contains_key(path), Language::for_path(path).is_none())
        });

        let mut objects = self.clone.as_ref().and_then(|git| git.objects().ok());
        let (mut downloads, mut missed) = (0, 0);
        for Blob { path, id } in &blobs {
            let mut content = objects.as_mut().map_or(Err(Omission::Unavailable), |it| it.read(id));
            let matters = wanted.contains_key(path) || Language::for_path(path).is_some();
            if content == Err(Omission::Unavailable) {
                if downloads < if matters { MOST_DOWNLOADS } else { FEW_DOWNLOADS } {
                    content = self.download(&change.head, path).await?;
                    downloads += 1;
                } else {
                    missed += usize::from(matters);
                }
            }
            if let Ok(bytes) = &content {
                snapshot.write(path, bytes)?;
            }
            if let Some(slot) = wanted.get_mut(path) {
                *slot = content.and_then(|bytes| decode(path, &bytes));
            }
        }
        if missed > 0 {
            let files = count(missed, "file");
            snapshot.lacks(format!("{files} of code went unread, to spare the rate limit. A checkout of the repository supplies them."));
        }
        let mut base = None;
        for file in &files {
            let path = text(&file["filename"]);
            let mut new = wanted.remove(&path);
            // No patch and no lines may mean a move or a new mode. It may also mean that the file
            // was binary before, or that GitHub gave up on its diff.
            let has_text = matches!(&new, Some(Ok(text)) if !text.is_empty());
            if has_text && file["patch"].is_null() && file["changes"] == 0 {
                if base.is_none() {
                    base = Some(self.tree(&change.base, &mut snapshot).await?);
                }
                let old_path = file["previous_filename"].as_str().unwrap_or(&path);
                let old = blob_id(base.as_deref().unwrap_or_default(), old_path);
                if old != blob_id(&blobs, &path) {
                    new = Some(Err(Omission::Unavailable));
                }
            }
            snapshot.push(diff(file, new));
        }
        Ok(snapshot)
    }

    async fn changed_files(
        &self,
        change: &Change,
        snapshot: &mut Snapshot,
    ) -> Result<Vec<Value>, Error> {
        if self.branches.is_some() {
            let compared =
                self.client.get(&format!("compare/{}...{}", change.base, change.head)).await?;
            let files = compared["files"].as_array().cloned().unwrap_or_default();
            if files.len() >= MOST_COMPARED_FILES {
                snapshot.lacks("GitHub lists only 300 files of a branch that has no pull request.");
            }
            return Ok(files);
        }
        let files = self.client.list(&format!("pulls/{}/files", self.number), None).await?;
        let pull = self.client.get(&format!("pulls/{}", self.number)).await?;
        let total = pull["changed_files"].as_u64().and_then(|it| usize::try_from(it).ok());
        if let unlisted @ 1.. = total.unwrap_or(0).saturating_sub(files.len()) {
            snapshot.lacks(format!("GitHub did not list {}.", count(unlisted, "changed file")));
        }
        Ok(files)
    }

    async fn tree(&self, commit: &str, snapshot: &mut Snapshot) -> Result<Vec<Blob>, Error> {
        if let Some(blobs) = self.clone.as_ref().and_then(|git| git.blobs(commit).ok()) {
            return Ok(blobs);
        }
        let tree = self.client.get(&format!("git/trees/{commit}?recursive=1")).await?;
        if tree["truncated"] == true {
            snapshot.lacks(
                "The repository has more files than GitHub lists, so some callers went unread.",
            );
        }
        let entries = tree["tree"].as_array().into_iter().flatten().filter(|entry| {
            let is_small = entry["size"].as_u64().is_none_or(|size| size <= MOST_FILE_BYTES as u64);
            entry["type"] == "blob" && entry["mode"] != "120000" && is_small
        });
        Ok(entries
            .map(|entry| Blob { path: text(&entry["path"]), id: text(&entry["sha"]) })
            .collect())
    }

    pub(super) async fn download(
        &self,
        commit: &str,
        path: &str,
    ) -> Result<Result<Vec<u8>, Omission>, Error> {
        let address = format!("contents/{}?ref={commit}", encode_path(path));
        let Some(file) = unless(ErrorKind::NotFound, self.client.get(&address).await)? else {
            return Ok(Err(Omission::Unavailable));
        };
        // For a symlink to a file, GitHub sends that file, under its own path.
        let is_link =
            file["path"].as_str().is_some_and(|own| own != path && jig_files::is_secret(own));
        let content: String = text(&file["content"]).split_whitespace().collect();
        Ok(match file["encoding"].as_str() {
            Some("base64") if !is_link => {
                BASE64_STANDARD.decode(content).map_err(|_| Omission::Unavailable)
            }
            Some("none") => Err(Omission::TooLarge),
            _ => Err(Omission::NotText),
        })
    }
}

fn blob_id<'a>(blobs: &'a [Blob], path: &str) -> Option<&'a str> {
    blobs.iter().find(|blob| blob.path == path && !blob.id.is_empty()).map(|blob| blob.id.as_str())
}

/// `new` is `None` for a file that was removed.
fn diff(file: &Value, new: Option<Result<String, Omission>>) -> FileDiff {
    let (path, is_renamed) = (text(&file["filename"]), file["status"] == "renamed");
    let old_path = file["previous_filename"].as_str().filter(|_| is_renamed).map(String::from);
    // Git counts no lines in a binary file, an empty one, or one that has only moved.
    let has_lines = file["changes"] != 0;
    let patch = file["patch"].as_str();
    let is_link = patch.is_some_and(|it| {
        it.lines().count() <= 5 && it.contains("\\ No newline") || it.contains("Subproject commit ")
    });
    let diff = match (patch, new.transpose()) {
        (None, Err(Omission::TooLarge)) if !has_lines => FileDiff::omitted(path, Omission::NotText),
        (_, Err(why)) => FileDiff::omitted(path, why),
        (Some(patch), Ok(new)) => match FileDiff::from_patch(&path, patch, new.as_deref()) {
            // A symlink's patch shows its target's name, and its content is the target's.
            unfit if unfit.omission.is_some() && is_link => {
                FileDiff::omitted(path, Omission::NotText)
            }
            diff => diff,
        },
        (None, _) if has_lines => FileDiff::omitted(path, Omission::TooLarge),
        (None, Ok(None)) => FileDiff::omitted(path, Omission::NotText),
        (None, Ok(Some(new))) => FileDiff::between(path, Some(&new), Some(&new)),
    };
    diff.renamed_from(old_path)
}
