//! Fresh copies of a task's project, with nothing in them that gives the answer away.

use std::fs;
use std::path::{Path, PathBuf};

use jig_sandbox::Scratch;

use crate::error::At;
use crate::{Error, Task, git};

pub(crate) struct Trees<'a> {
    pub(crate) task: &'a Task,
    pub(crate) source: PathBuf,
    pub(crate) hidden_dir: Option<PathBuf>,
    pub(crate) parent: &'a Path,
    /// Canonical paths, which are left out if they lie in the project.
    pub(crate) answers: &'a [PathBuf],
}

impl Trees<'_> {
    /// The project as the agent finds it.
    pub(crate) fn fresh(&self) -> Result<Scratch, Error> {
        let scratch = Scratch::create_in(&self.source, self.parent)?;
        if let Some(commit) = &self.task.commit {
            git::check_out(&scratch, commit)?;
        }
        let inside = self.answers.iter().filter_map(|it| it.strip_prefix(scratch.origin()).ok());
        for inner in inside.filter(|inner| !inner.as_os_str().is_empty()) {
            let path = scratch.root().path().join(inner);
            match path.symlink_metadata() {
                Ok(it) if it.is_dir() => fs::remove_dir_all(&path).at(inner)?,
                Ok(_) => fs::remove_file(&path).at(inner)?,
                Err(_) => {}
            }
        }
        if let Some(setup) = &self.task.setup {
            setup.apply(&scratch).at("its setup does not apply")?;
        }
        Ok(scratch.detach()?)
    }

    pub(crate) fn add_hidden_tests(&self, scratch: &Scratch) -> Result<(), Error> {
        if let Some(tests) = &self.task.hidden_tests {
            tests.apply(scratch).at("its hidden tests do not apply")?;
        }
        let Some(folder) = &self.hidden_dir else { return Ok(()) };
        for name in jig_files::Root::new(folder).at(folder)?.files() {
            let from = folder.join(&name);
            put(scratch, name.as_ref(), Some(&fs::read(&from).at(&from)?))?;
            let permissions = fs::metadata(&from).at(&from)?.permissions();
            fs::set_permissions(scratch.root().path().join(&name), permissions).at(&name)?;
        }
        Ok(())
    }
}

/// Writes or deletes a file of the copy. No path or link leads out of it.
pub(crate) fn put(scratch: &Scratch, name: &Path, content: Option<&[u8]>) -> Result<(), Error> {
    let path = scratch.root().resolve(name).at(name)?;
    match content {
        Some(content) => fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| jig_files::write_atomic(&path, content))
            .at(name),
        None if path.exists() => fs::remove_file(path).at(name),
        None => Ok(()),
    }
}

/// Whether `path` is source code, and not a test.
pub(crate) fn is_product_code(path: &str) -> bool {
    jig_syntax::Language::for_path(path).is_some_and(|it| it.is_code())
        && !jig_syntax::is_test_path(path)
}
