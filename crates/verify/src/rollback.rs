use jig_sandbox::{Scratch, Snapshot};

use crate::Error;

/// Puts the tree back as it was, even if the work is cancelled halfway.
pub(crate) struct Rollback<'a> {
    scratch: &'a Scratch,
    snapshot: Option<Snapshot>,
}

impl<'a> Rollback<'a> {
    pub(crate) fn new(scratch: &'a Scratch) -> Result<Self, Error> {
        Ok(Self { scratch, snapshot: Some(scratch.snapshot()?) })
    }

    /// Turns the tree into the original until this is rolled back.
    pub(crate) fn from_original(scratch: &'a Scratch) -> Result<Self, Error> {
        let rollback = Self::new(scratch)?;
        scratch.restore(&scratch.original())?;
        Ok(rollback)
    }

    pub(crate) fn now(mut self) -> Result<(), Error> {
        self.snapshot.take().map_or(Ok(()), |snapshot| Ok(self.scratch.restore(&snapshot)?))
    }
}

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        if let Some(snapshot) = &self.snapshot {
            // Nobody is left to tell, and the next snapshot will meet the same fault.
            let _ = self.scratch.restore(snapshot);
        }
    }
}
