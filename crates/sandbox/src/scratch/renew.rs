//! Carries work over to a project that has changed since it was copied.

use super::{Scratch, Snapshot};
use crate::{Error, Patch};

impl Scratch {
    /// A new copy of the origin as it is now, beside this one.
    pub fn renewed(&self) -> Result<Self, Error> {
        Self::create(self.origin(), self.home().parent().unwrap_or(self.home()))
    }
}

impl Snapshot {
    /// These files with `patch` merged in, though it was made from other versions of them, and the
    /// part of it that was left out. A file is left as it is if both changed the same or
    /// neighbouring lines, or if it is not text.
    pub fn merged(&self, patch: &Patch) -> Result<(Self, Patch), Error> {
        let (mut moved, mut clashes) = (Vec::new(), Vec::new());
        for change in patch.files() {
            match change.moved_to(self.version(change.path())?) {
                Some(change) => moved.push(change),
                None => clashes.push(change.path.clone()),
            }
        }
        loop {
            match self.patched(&patch.with_files(moved.clone())) {
                // A file stands where a folder belongs, or the reverse.
                Err(Error::Conflict { paths }) => {
                    moved.retain(|change| !paths.contains(&change.path));
                    clashes.extend(paths);
                }
                merged => {
                    let left_out = patch.files().iter().filter(|it| clashes.contains(&it.path));
                    return Ok((merged?, patch.with_files(left_out.cloned().collect())));
                }
            }
        }
    }
}
