//! A plan's view of real files, and its way back to them.

use std::collections::{BTreeMap, BTreeSet};

use jig_files::{Root, Transaction};

use super::FileError;
use crate::plan::outside;
use crate::{Edit, Error, FileEdit, Files, Plan};

const BOM: &str = "\u{FEFF}";

pub(super) struct Disk<'r> {
    root: &'r Root,
    transaction: Transaction,
    quirks: Quirks,
}

/// What a plan's texts do not say about the files behind them, by name.
#[derive(Debug, Default)]
pub(super) struct Quirks {
    /// Symlinks that are themselves deleted or moved. As in git, the text of one is its target.
    links: BTreeMap<String, String>,
    with_bom: BTreeSet<String>,
}

impl<'r> Disk<'r> {
    pub(super) fn new(root: &'r Root) -> Self {
        Self { root, transaction: root.transaction(), quirks: Quirks::default() }
    }

    pub(super) fn stage(mut self, plan: &Plan) -> Result<(Transaction, Quirks), Error> {
        for file in plan.files() {
            self.stage_file(file).map_err(refusal(file.path()))?;
        }
        Ok((self.transaction, self.quirks))
    }

    fn stage_file(&mut self, file: &FileEdit) -> Result<(), FileError> {
        let (files, edit) = (&mut self.transaction, &file.edit);
        match (&file.old_path, &file.new_path) {
            (None, None) => Ok(()),
            (None, Some(new)) => files.write(new, edit.new_text()),
            (Some(old), None) => files.remove(old),
            (Some(old), Some(new)) => {
                if old != new {
                    files.rename(old, new)?;
                }
                if edit.changes().is_empty() {
                    return Ok(());
                }
                // The new text takes the link's place. Its target was never read.
                if self.quirks.links.contains_key(old) {
                    files.remove(new)?;
                }
                files.write(new, edit.new_text())
            }
        }
    }

    /// Models write Windows paths on any system. Taken literally they would make oddly named files.
    fn respelled(&self, path: &str) -> Result<String, Error> {
        let exists = || self.root.resolve(path).is_ok_and(|path| path.exists());
        let respelled = path.replace('\\', "/");
        let is_foreign = respelled.starts_with("~/") || respelled.get(1..3) == Some(":/");
        if cfg!(windows) || (respelled == path && !is_foreign) || exists() {
            Ok(path.to_owned())
        } else if is_foreign {
            Err(outside(path))
        } else {
            Ok(respelled)
        }
    }

    fn link_named(&mut self, path: &str) -> Result<Option<(String, String)>, Error> {
        let link = self.transaction.read_link(path).map_err(refusal(path))?;
        Ok(link.map(|link| (link.path, link.target.display().to_string())))
    }
}

impl Files for Disk<'_> {
    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        if let Some(target) = self.quirks.links.get(path) {
            return Ok(Some(target.clone()));
        }
        match self.transaction.read(path) {
            Ok(text) => {
                if text.has_bom() && text.encoding() == "UTF-8" {
                    self.quirks.with_bom.insert(path.to_owned());
                }
                Ok(Some(text.into_string()))
            }
            Err(FileError::NotFound { .. }) => Ok(None),
            Err(error) => Err(refusal(path)(error)),
        }
    }

    fn name(&mut self, path: &str) -> Result<String, Error> {
        let path = &self.respelled(path)?;
        match self.link_named(path)? {
            // The reply has taken this link away, so the name no longer leads to its target.
            Some((name, _)) if self.quirks.links.contains_key(&name) => Ok(name),
            _ => self.root.relative(path).map_err(refusal(path)),
        }
    }

    fn list(&mut self) -> Vec<String> {
        super::listing::files_under(self.root.path())
    }

    fn entry(&mut self, path: &str) -> Result<String, Error> {
        let path = &self.respelled(path)?;
        let Some((name, target)) = self.link_named(path)? else { return self.name(path) };
        self.quirks.links.insert(name.clone(), target);
        Ok(name)
    }
}

impl Quirks {
    pub(super) fn diff(&self, file: &FileEdit) -> String {
        let (from, to, edit) = (file.old_path.as_deref(), file.new_path.as_deref(), &file.edit);
        let is_link = from.is_some_and(|from| self.links.contains_key(from));
        if is_link && (to.is_none() || !edit.changes().is_empty()) {
            let link = Edit::between(edit.old_text(), "").diff_as(from, None);
            let file = Edit::between("", edit.new_text()).diff_as(None, to);
            link.replacen("\ndeleted file mode 100644", "\ndeleted file mode 120000", 1) + &file
        } else if from.is_some_and(|from| self.with_bom.contains(from)) {
            let kept = if to.is_some() { BOM } else { "" };
            edit.behind(BOM, kept).diff_as(from, to)
        } else {
            edit.diff_as(from, to)
        }
    }
}

fn refusal(path: &str) -> impl FnOnce(FileError) -> Error {
    move |error| Error::file(path, error.to_string())
}
