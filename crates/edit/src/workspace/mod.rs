//! Edits to the files of a folder: all of them or none, with undo.
//!
//! ```
//! use jig_edit::{Reply, workspace::{Root, Workspace}};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("wait.txt");
//! std::fs::write(&file, "retries = 1\n")?;
//! let reply = Reply::parse(r#"{"path": "wait.txt", "old": "retries = 1", "new": "retries = 3"}"#)?;
//!
//! let preview = Workspace::new(Root::new(folder.path())?).preview(&reply)?;
//! assert!(preview.diff().contains("+retries = 3"));
//! let undo = preview.commit()?;
//! assert_eq!(std::fs::read_to_string(&file)?, "retries = 3\n");
//! undo.apply()?;
//! assert_eq!(std::fs::read_to_string(&file)?, "retries = 1\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod disk;
mod listing;

use jig_files::Transaction;
pub use jig_files::{Error as FileError, Root, Undo};

use self::disk::{Disk, Quirks};
use crate::gate::Gates;
use crate::{Error, Files, Plan, Reply, plan};

/// A folder whose files replies may edit, and the gates that they must pass.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: Root,
    gates: Gates,
}

impl Workspace {
    /// With the default gates.
    pub fn new(root: Root) -> Self {
        Self { root, gates: Gates::default() }
    }

    /// Replaces the gates.
    #[must_use]
    pub fn gates(self, gates: Gates) -> Self {
        Self { gates, ..self }
    }

    /// The folder's files, for one call of [`plan`] whose result you write yourself. An editor puts
    /// them [behind its open documents](crate::editor::Documents::or).
    pub fn files(&self) -> impl Files + '_ {
        Disk::new(&self.root)
    }

    /// Works out what `reply` does, down to the bytes of each file. Nothing is written.
    ///
    /// # Errors
    /// Any refusal of [`plan`]. [`Reason::File`](crate::Reason::File) is for a path that is out of bounds, a file that is
    /// not text, and new text that a file's encoding cannot hold.
    pub fn preview(&self, reply: &Reply) -> Result<Preview, Error> {
        let mut disk = Disk::new(&self.root);
        let plan = plan(reply, &mut disk, &self.gates)?;
        let (transaction, quirks) = disk.stage(&plan)?;
        Ok(Preview { plan, transaction, quirks })
    }
}

/// A reply that has passed every check, and is yet to be written.
#[derive(Debug)]
#[must_use = "nothing is written until `commit`"]
pub struct Preview {
    plan: Plan,
    transaction: Transaction,
    quirks: Quirks,
}

impl Preview {
    /// What happens to each file. It displays as the message for the model.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A diff of the files as they are stored, which `git apply` takes if they are UTF-8.
    pub fn diff(&self) -> String {
        self.plan.files().iter().map(|file| self.quirks.diff(file)).collect()
    }

    /// Writes every file, or none. See [`Transaction::commit`].
    ///
    /// # Errors
    /// [`FileError::Changed`] if a file has changed since the preview read it, or what the
    /// operating system objected to.
    pub fn commit(self) -> Result<Undo, FileError> {
        self.transaction.commit()
    }
}
