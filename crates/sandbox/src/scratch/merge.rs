//! Carries work over to a project that has changed since it was copied.

use super::Snapshot;
use crate::{Error, Patch};

/// What [`Snapshot::merge`] gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// The files, with as much of the patch as fits.
    pub snapshot: Snapshot,
    /// The changes that do not fit.
    pub left_out: Patch,
}

impl Snapshot {
    /// Merges in `patch`, though it was made from other versions of these files. A file is left as
    /// it is if both changed the same or neighbouring lines, or if it is not text.
    ///
    /// ```
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// use std::fs;
    /// use jig_sandbox::Scratch;
    ///
    /// let project = tempfile::tempdir()?;
    /// fs::write(project.path().join("f"), "a\nb\nc\n")?;
    /// let old = Scratch::create(&project)?;
    /// fs::write(old.root().path().join("f"), "A\nb\nc\n")?;
    /// fs::write(project.path().join("f"), "a\nb\nC\n")?; // the user goes on working
    ///
    /// let new = Scratch::create(&project)?;
    /// let merged = new.original().merge(&old.patch()?)?;
    /// assert!(merged.left_out.is_empty());
    /// new.restore(&merged.snapshot)?;
    /// new.patch()?.apply(&project)?;
    /// assert_eq!(fs::read_to_string(project.path().join("f"))?, "A\nb\nC\n");
    /// # Ok(())
    /// # }
    /// ```
    pub fn merge(&self, patch: &Patch) -> Result<Merged, Error> {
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
                    let left_out = patch.with_files(left_out.cloned().collect());
                    return Ok(Merged { snapshot: merged?, left_out });
                }
            }
        }
    }
}
