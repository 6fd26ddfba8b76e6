//! A whole reply against many files, with no IO: what each file would become.

mod draft;
mod files;
mod omission;
mod whole;

use std::fmt;

use self::draft::Drafts;
pub use self::files::Files;
#[cfg(feature = "files")]
pub(crate) use self::files::outside;
use crate::gate::{Gates, Objection, ObjectionKind, Subject};
use crate::{Edit, Error, Reason, Recovery, Reply, limits};

/// Works out what `reply` does to `files`, and has `gates` judge each new text. Nothing is written.
///
/// ```
/// use std::collections::BTreeMap;
/// use jig_edit::{Reply, gate::Gates, plan};
///
/// let mut files = BTreeMap::from([("oven.ini".to_owned(), "heat = 180\r\n".to_owned())]);
/// let reply = Reply::parse(r#"{"path": "oven.ini", "old": "180", "new": "200"}"#)?;
/// let plan = plan(&reply, &mut files, &Gates::default())?;
/// assert_eq!(plan.files()[0].edit.new_text(), "heat = 200\r\n");
/// # Ok::<(), jig_edit::Error>(())
/// ```
///
/// # Errors
/// The first refusal, for any file. There is no partial plan.
pub fn plan(reply: &Reply, files: &mut dyn Files, gates: &Gates) -> Result<Plan, Error> {
    limits::check(reply.operations().len(), limits::MAX_OPERATIONS, "edits in the reply")?;
    let mut edits =
        Drafts::new(files, gates.allows(ObjectionKind::AlreadyApplied)).run(reply.operations())?;
    if edits.is_empty() {
        return Err(match reply.operations() {
            [] => Reason::NoEdit.into(),
            _ => Reason::NoChange.into(),
        });
    }
    for file in &mut edits {
        let Some(path) = file.new_path.as_deref() else { continue };
        if file.old_path.is_none() || !file.edit.changes().is_empty() {
            let subject = Subject::new(path, &file.edit);
            #[cfg(feature = "syntax")]
            let subject =
                match (file.old_path == file.new_path).then(|| files.parse(path)).flatten() {
                    Some(parse) => subject.old_parse(parse),
                    None => subject,
                };
            let passed =
                gates.check(&subject).map_err(|objection| Error::from(objection).within(path))?;
            files.passed(&subject);
            (file.warnings, file.parsed) = (passed.warnings, passed.parsed);
        }
    }
    Ok(Plan { files: edits })
}

/// The edits of one reply, all placed and all past the gates.
///
/// It displays as a message for the model: what was done to each file, what was recovered, and the
/// changed lines with their new numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    files: Vec<FileEdit>,
}

/// What becomes of one file. No path occurs in two of a plan's edits.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileEdit {
    /// Where the file is now. `None` if it is created.
    pub old_path: Option<String>,
    /// Where it will be. `None` if it is deleted. If the two differ, nothing has this name yet.
    pub new_path: Option<String>,
    /// Its text before and after. That of a missing file is empty.
    pub edit: Edit,
    /// How the hunks differed from the file.
    pub recovered: Vec<Recovery>,
    /// The objections of the gates that only warn.
    pub warnings: Vec<Objection>,
    /// Whether a parse gate judged the new text.
    pub parsed: bool,
}

impl Plan {
    /// The files that change, in the order in which the reply first names them.
    pub fn files(&self) -> &[FileEdit] {
        &self.files
    }

    /// The files that change, without copying their texts.
    pub fn into_files(self) -> Vec<FileEdit> {
        self.files
    }

    /// All the edits as one diff, which `git apply` takes.
    pub fn diff(&self) -> String {
        self.files.iter().map(FileEdit::diff).collect()
    }
}

impl FileEdit {
    /// The file's new path, or its old one if it is deleted.
    pub fn path(&self) -> &str {
        self.new_path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    /// This file's part of [`Plan::diff`].
    pub fn diff(&self) -> String {
        self.edit.diff_as(self.old_path.as_deref(), self.new_path.as_deref())
    }

    /// What was recovered, and whether the new text went unparsed, a phrase each.
    pub fn notes(&self) -> Vec<String> {
        let slips: Vec<String> = self.recovered.iter().map(Recovery::to_string).collect();
        let recovered = (!slips.is_empty()).then(|| format!("recovered from {}", slips.join(", ")));
        let is_unchecked =
            !self.parsed && self.new_path.is_some() && !self.edit.changes().is_empty();
        recovered.into_iter().chain(is_unchecked.then(|| "no parse gate ran".to_owned())).collect()
    }
}

impl fmt::Display for FileEdit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        match (&self.old_path, &self.new_path) {
            (None, _) => {
                write!(f, "Created {path}, {} line(s)", self.edit.new_text().lines().count())?
            }
            (_, None) => write!(f, "Deleted {path}")?,
            (Some(old), _) if old != path => write!(f, "Renamed {old} to {path}")?,
            _ => write!(f, "Edited {path}")?,
        }
        match self.notes().join("; ").as_str() {
            "" => f.write_str(".")?,
            notes => write!(f, " ({notes}).")?,
        }
        let is_edited = self.old_path.is_some() && self.new_path.is_some();
        match if is_edited { self.edit.excerpt() } else { String::new() }.as_str() {
            "" => writeln!(f)?,
            excerpt => write!(f, " It now reads:\n{excerpt}")?,
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}"))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|file| write!(f, "{file}"))
    }
}
