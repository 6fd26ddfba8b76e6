//! A scratch copy of a project, with snapshots, patches and confined commands.
//!
//! ```
//! use jig_sandbox::{Command, Confined, Sandbox, Scratch};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let project = tempfile::tempdir()?;
//! std::fs::write(project.path().join("fees.txt"), "rate = 2\n")?;
//!
//! let scratch = Scratch::create(project.path(), &std::env::temp_dir())?;
//! # if Confined::new().is_err() { return Ok(()); }
//! let output = Confined::new()?.run(&scratch, &Command::shell("echo 'rate = 3' > fees.txt")).await?;
//! assert!(output.exit.success());
//!
//! let patch = scratch.patch()?;
//! assert!(patch.to_string().ends_with("-rate = 2\n+rate = 3\n"));
//! patch.apply(project.path())?; // the only write to the project
//! # Ok(())
//! # }
//! ```
//!
//! Work happens in a [`Scratch`] tree, which can be rolled back to a [`Snapshot`] and ends as a
//! [`Patch`]. A [`Sandbox`] runs a [`Command`] there: [`Confined`], with nothing outside but its
//! [`Grants`], or [`Allowlisted`], where what may run is limited instead.
//! This crate knows nothing of models or of what the code means.

mod allowlisted;
mod command;
mod confined;
mod error;
mod excerpt;
mod grant;
mod os;
mod patch;
mod run;
mod scratch;

pub use allowlisted::{Allowlisted, Approver};
pub use command::{Command, Exit, Output};
pub use confined::{Backend, Confined};
pub use error::Error;
pub use excerpt::excerpt;
pub use grant::{Grant, Grants};
pub use patch::{FileChange, Patch};
pub use run::{Sandbox, Unconfined};
pub use scratch::{Delta, Scratch, Snapshot};
