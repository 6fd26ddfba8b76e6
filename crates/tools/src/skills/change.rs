//! Turning a change into revisions of files, without writing any.

use std::collections::BTreeMap;
use std::path::Path;

use jig_files::Root;

use super::Error;
use super::format::{self, FILE, MOST_FILE_BYTES};
use super::proposal::Revision;

const MOST_FILES: usize = 64;

/// A change to one skill. Each `file` is a path inside the skill's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants say what the fields are")]
pub enum Change {
    /// Makes a skill, with `content` as its `SKILL.md`.
    Create { content: String },
    /// Replaces `old`, which must occur once in `file`.
    Patch { file: String, old: String, new: String },
    /// Adds a file that does not exist yet.
    AddFile { file: String, content: String },
    /// Removes one file other than `SKILL.md`.
    DeleteFile { file: String },
    /// Removes the skill with all its files.
    Delete,
}

/// A skill's folder as it would be after some revisions.
pub(super) struct Draft<'a> {
    pub(super) name: &'a str,
    pub(super) folder: &'a Path,
    pub(super) files: BTreeMap<String, Revision>,
}

impl Draft<'_> {
    pub(super) fn apply(&mut self, change: Change) -> Result<(), Error> {
        let name = self.name;
        match (change, self.text(FILE)?.is_some()) {
            (Change::Create { .. }, true) => {
                Err(Error::invalid(format!("the skill `{name}` exists; patch it")))
            }
            (Change::Create { content }, false) => self.set(FILE, Some(content)),
            (_, false) => Err(Error::NoSkill { name: name.to_owned(), known: Vec::new() }),
            (Change::Patch { file, old, new }, true) => {
                let file = self.path(&file)?;
                let text = patched(&self.existing(&file)?, &old, &new, &file)?;
                self.set(&file, Some(text))
            }
            (Change::AddFile { file, content }, true) => {
                let file = self.path(&file)?;
                if self.text(&file)?.is_some() {
                    return Err(Error::invalid(format!("{file} exists; patch it")));
                }
                self.set(&file, Some(content))
            }
            (Change::DeleteFile { file }, true) => {
                let file = self.path(&file)?;
                self.existing(&file)?;
                if file == FILE {
                    return Err(Error::invalid(format!("{FILE} goes only with the whole skill")));
                }
                self.set(&file, None)
            }
            (Change::Delete, true) => {
                self.files.clear();
                self.set(FILE, None)
            }
        }
    }

    /// Refuses revisions that no longer fit the folder, or that no change could have made.
    pub(super) fn check(&self) -> Result<(), Error> {
        for (file, revision) in &self.files {
            if self.path(file)? != *file || on_disk(self.folder, file)? != revision.before {
                return Err(Error::Stale { skill: self.name.to_owned(), file: file.clone() });
            }
        }
        Ok(())
    }

    /// Judged by its spelling first, since the folder may not exist yet.
    fn path(&self, given: &str) -> Result<String, Error> {
        let parts: Vec<&str> = given.trim_start_matches("./").split('/').collect();
        let plain = |part: &&str| {
            !part.is_empty()
                && part.len() <= 100
                && !part.starts_with('.')
                && !part.ends_with(['.', ' '])
                && part.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c))
        };
        let file = parts.join("/");
        if parts.len() > 8 || !parts.iter().all(plain) || jig_files::is_secret(&file) {
            return Err(Error::invalid(format!(
                "`{}` is not allowed: give a plain path inside the skill, such as references/api.md",
                crate::parts::one_line(given, 200)
            )));
        }
        // Where names ignore case, another spelling would get round the checks on this file.
        let file = if file.eq_ignore_ascii_case(FILE) { FILE.to_owned() } else { file };
        if !self.folder.exists() {
            return Ok(file);
        }
        super::skill::permitted(&Root::new(self.folder)?, &file)
    }

    fn text(&self, file: &str) -> Result<Option<String>, Error> {
        match self.files.get(file) {
            Some(revision) => Ok(revision.after.clone()),
            None => on_disk(self.folder, file),
        }
    }

    fn existing(&self, file: &str) -> Result<String, Error> {
        self.text(file)?.ok_or_else(|| Error::invalid(format!("`{}` has no {file}", self.name)))
    }

    fn set(&mut self, file: &str, after: Option<String>) -> Result<(), Error> {
        let before = on_disk(self.folder, file)?;
        if let Some(text) = &after {
            self.validate(file, before.as_deref(), text)?;
        }
        if before == after {
            self.files.remove(file);
        } else {
            self.files.insert(file.to_owned(), Revision { before, after });
        }
        Ok(())
    }

    fn validate(&self, file: &str, before: Option<&str>, text: &str) -> Result<(), Error> {
        let refuse = |why: String| Err(Error::invalid(format!("{file} is refused: {why}")));
        let nested =
            |outer: &str, inner: &str| outer != inner && Path::new(inner).starts_with(outer);
        if text.len() > MOST_FILE_BYTES {
            return refuse(format!("it is larger than {} KiB", MOST_FILE_BYTES >> 10));
        }
        if self.files.len() >= MOST_FILES && !self.files.contains_key(file) {
            return refuse(format!("a proposal holds at most {MOST_FILES} files"));
        }
        if let Some(other) = self.files.keys().find(|o| nested(o, file) || nested(file, o)) {
            return refuse(format!("it and {other} cannot both be files"));
        }
        if let Some(hidden) =
            text.chars().find(|&c| is_hidden(c) && !before.is_some_and(|b| b.contains(c)))
        {
            let code = u32::from(hidden);
            return refuse(format!("it holds U+{code:04X}, which a reviewer would not see"));
        }
        if file != FILE {
            return Ok(());
        }
        // What a model writes keeps to the specification, but it need not mend older flaws.
        let folder = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let old = before.and_then(|text| format::parse(text, &folder).ok());
        let old_flaws = old.map(|parsed| parsed.flaws).unwrap_or_default();
        match format::parse(text, &folder) {
            Err(why) => refuse(why),
            Ok(new) if new.name != self.name => refuse(format!("its name must be `{}`", self.name)),
            Ok(new) => {
                new.flaws.into_iter().find(|flaw| !old_flaws.contains(flaw)).map_or(Ok(()), refuse)
            }
        }
    }
}

/// Control characters, changes of direction, and the tag characters that models read as ASCII.
fn is_hidden(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\r' | '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e01ef}')
}

fn on_disk(folder: &Path, file: &str) -> Result<Option<String>, Error> {
    match Root::new(folder).and_then(|root| root.read_text(file)) {
        Ok(text) => Ok(Some(text.into_string())),
        Err(jig_files::Error::NotFound { .. }) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The model reads and writes `\n`, whatever the file has.
fn patched(text: &str, old: &str, new: &str, file: &str) -> Result<String, Error> {
    let crlf = |part: &str| part.replace("\r\n", "\n").replace('\n', "\r\n");
    let is_crlf = text.contains("\r\n") && text.contains(&crlf(old));
    let (old, new) = if is_crlf { (crlf(old), crlf(new)) } else { (old.into(), new.into()) };
    let why = match (text.find(&old), text.rfind(&old)) {
        _ if old.is_empty() => "old_string is empty".to_owned(),
        _ if old == new => "old_string and new_string are the same".to_owned(),
        (None, _) => format!("old_string is not in {file}; copy it from read_skill"),
        (first, last) if first == last => return Ok(text.replacen(&old, &new, 1)),
        _ => format!("old_string is in {file} more than once; quote more of it"),
    };
    Err(Error::Invalid(why))
}
