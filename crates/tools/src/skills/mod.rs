//! Skills in the agentskills.io format: folders of instructions that a model reads when it needs
//! them, and may add to under a policy.
//!
//! ```
//! use jig_tools::skills::{Change, Config, Skills};
//!
//! let store = tempfile::tempdir()?;
//! let skills = Skills::new(store.path(), &Config::default());
//!
//! // What a model writes waits for the user.
//! let content = "---\nname: release\ndescription: Cuts a release.\n---\nTag it first.\n".into();
//! skills.write("release", Change::Create { content })?;
//! assert!(skills.catalog().skills.is_empty());
//! skills.approve("release")?;
//!
//! let briefing = skills.briefing("Make a release");
//! assert!(briefing.index.ends_with("- release: Cuts a release.\n"));
//! assert!(briefing.bodies.contains("Tag it first."));
//! let tools = skills.tools();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod briefing;
mod catalog;
mod change;
mod config;
mod error;
mod format;
mod proposal;
mod skill;
mod store;
mod tools;

use std::path::{Path, PathBuf};

pub use briefing::Briefing;
pub use catalog::{Catalog, Problem};
pub use change::Change;
pub use config::{Config, Writes};
pub use error::Error;
pub use proposal::{Action, Proposal};
pub use skill::{Origin, Skill};
pub use store::{Proposals, Written};

/// The skills of a user and a project. It holds only paths, and each call reads the disk anew.
#[derive(Clone, Debug)]
pub struct Skills {
    store: PathBuf,
    project: Option<PathBuf>,
    config: Config,
}

impl Skills {
    /// `store` is the user's folder of skills, and the only one that is written. It need not exist.
    pub fn new(store: impl Into<PathBuf>, config: &Config) -> Self {
        Self { store: store.into(), project: None, config: config.clone() }
    }

    /// Also reads the skills that the project at `root` carries.
    #[must_use]
    pub fn project(mut self, root: impl Into<PathBuf>) -> Self {
        self.project = Some(root.into());
        self
    }

    /// The user's folder of skills.
    pub fn store(&self) -> &Path {
        &self.store
    }

    /// The part of the project at `root` that belongs to the store, as a relative path. File tools
    /// must be kept out of it, or they could write a skill without the policy.
    ///
    /// It is empty if all of the project lies in the store.
    pub fn closed_within(&self, root: impl AsRef<Path>) -> Option<String> {
        let (root, store) = (real_path(root.as_ref()), real_path(&self.store));
        if root.starts_with(&store) {
            return Some(String::new());
        }
        let names = store.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy());
        Some(names.collect::<Vec<_>>().join("/"))
    }
}

/// Follows symlinks as far as the path exists.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let through = |base: &Path| Some(base.canonicalize().ok()?.join(path.strip_prefix(base).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}
