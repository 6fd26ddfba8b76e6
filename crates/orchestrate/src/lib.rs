//! Coding strategies that turn a goal and a repository into a verified patch. Knows nothing of
//! terminals.
//!
//! A [`Run`] hands a [`Job`] to a [`Strategy`], then judges the tree that it leaves. The
//! [`Outcome`] comes from the checks alone, whatever the model claims.
//!
//! ```
//! use std::sync::Arc;
//! use jig_llm::Scripted;
//! use jig_orchestrate::{Direct, Run, Status};
//! use jig_sandbox::{Scratch, Unconfined};
//! use jig_verify::CommandCheck;
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let project = tempfile::tempdir()?;
//! std::fs::write(project.path().join("fees.txt"), "rate = 2\n")?;
//! // A script stands in for a real model, whose commands would need `Confined`.
//! let model = Scripted::new()
//!     .call("edit_file", json!({"path": "fees.txt", "old_string": "2", "new_string": "3"}))
//!     .call("finish", json!({"summary": "Raised the rate."}));
//!
//! let scratch = Scratch::create(project.path(), &std::env::temp_dir())?;
//! let outcome = Run::new("Raise the rate to 3", scratch, Arc::new(Unconfined))
//!     .check(CommandCheck::parse("grep 3 fees.txt")?)
//!     .execute(&Direct::new(model))
//!     .await?;
//!
//! assert_eq!(outcome.status, Status::Verified);
//! outcome.patch.apply(project.path())?; // the only write to the project
//! # Ok(())
//! # }
//! ```

mod candidates;
mod chat;
mod council;
mod error;
mod event;
mod execute;
mod goal;
pub mod home;
mod job;
mod journal;
mod memory;
mod outcome;
mod pinpoint;
mod prompts;
mod recording;
mod run;
pub mod settings;
mod strategies;
mod strategy;
mod text;
mod world;

pub use chat::{Chat, ChatEvent, Interrupter, Mode, Transcript, Turn, Undone};
pub use council::{Council, FollowThrough};
pub use error::Error;
pub use event::{Event, FollowUp};
pub use goal::{MOST_GOAL_BYTES, checked_text, is_question};
pub use job::Job;
pub use outcome::{ContextUse, Outcome, Status};
pub use pinpoint::Pinpoint;
pub use recording::Recording;
pub use run::Run;
pub use strategies::*;
pub use strategy::{Conclusion, Strategy};
