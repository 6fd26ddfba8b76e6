//! What the `jig` command and Jig's other crates need. No part of the API: it changes in any release.
//!
//! [`Setup`] copies a project and gives it the sandbox, checks and tools that the settings describe,
//! with questions going to a [`User`]. The run is written to a [`Record`] in a [`Store`], where
//! `jig trace` and `jig ui` find it.

mod events;
mod folder;
mod input;
mod record;
mod setup;
mod store;
mod user;
mod vague;

use std::io;
use std::path::Path;

pub use self::events::{finished, started};
pub use self::folder::{Decision, Folder};
pub use self::input::{MOST_GOAL_BYTES, checked_text, project_root};
pub use self::record::Record;
pub use self::setup::Setup;
pub use self::store::Store;
pub use self::user::{Nobody, Notice, Question, User};
pub use self::vague::vague_goal;
use crate::Error;
pub use crate::chat::ChatExt;
pub use crate::recording::state_of;
pub use crate::settings::home::HomeExt;
pub use crate::settings::layers::lay_recorded;
pub use crate::settings::models::{Key, ModelsExt, provider_of};
pub use crate::settings::trust::record_settings;

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::Setup(format!("cannot write `{}`: {error}", path.display()))
}
