//! The folders that take what commands write on top of the project's dependencies and caches.

use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use super::Scratch;
use crate::{Error, error::Context, os};

/// The sets of layers that running commands have mounted.
#[derive(Debug, Default)]
pub(super) struct InUse(Mutex<BTreeSet<usize>>);

/// One command's layers. The kernel does not let two overlays share one, so commands that run
/// together get a set each, while those that follow one another get the same.
pub(crate) struct Layers<'a> {
    pub(crate) all: Vec<Layer>,
    in_use: &'a InUse,
    number: usize,
}

pub(crate) struct Layer {
    pub(crate) relative: PathBuf,
    pub(crate) upper: PathBuf,
    pub(crate) work: PathBuf,
}

impl Scratch {
    pub(crate) fn layers(&self) -> Result<Layers<'_>, Error> {
        let mut numbers = self.layers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let number = (0..).find(|number| !numbers.contains(number)).unwrap_or_default();
        numbers.insert(number);
        drop(numbers);

        let mut layers = Layers { all: Vec::new(), in_use: &self.layers, number };
        for (index, relative) in self.baseline.loans.keys().enumerate() {
            // A command may have moved the stand-in, and the user the original.
            if !self.roots().iter().all(|root| os::is_real_folder(&root.join(relative))) {
                continue;
            }
            let folder = self.home().join(format!("layers/{number}.{index}"));
            let (upper, work) = (folder.join("upper"), folder.join("work"));
            // An overlay that skips syncing leaves a note there, which would stop the next.
            os::remove(&work.join("work")).context("clear", &work)?;
            for path in [&upper, &work] {
                fs::create_dir_all(path).context("create", path)?;
            }
            layers.all.push(Layer { relative: relative.clone(), upper, work });
        }
        Ok(layers)
    }
}

impl Drop for Layers<'_> {
    fn drop(&mut self) {
        self.in_use.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.number);
    }
}
