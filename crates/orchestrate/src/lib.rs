#![doc = include_str!("../README.md")]
//!
//! Start at [`Run`] to use a strategy, at [`Strategy`] and [`Job`] to write one, and at [`settings`]
//! to build one from TOML.

mod candidates;
mod chat;
mod council;
mod error;
mod event;
mod execute;
mod goal;
#[doc(hidden)]
pub mod internal;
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
mod user_file;
mod world;

pub use async_trait::async_trait;
pub use chat::{Chat, ChatEvent, Interrupter, Mode, Transcript, Turn, Undone};
pub use council::{Council, FollowThrough};
pub use error::Error;
pub use event::{Event, FollowUp};
pub use goal::is_question;
pub use jig_agent as agent;
pub use jig_context as context;
pub use jig_edit as edit;
pub use jig_files as files;
pub use jig_llm as llm;
pub use jig_sandbox as sandbox;
pub use jig_tools as tools;
pub use jig_verify as verify;
pub use job::Job;
pub use outcome::{ContextUse, Outcome, Status};
pub use pinpoint::Pinpoint;
pub use prompts::{Prompts, Reflexes};
pub use recording::Recording;
pub use run::Run;
pub use strategies::{
    Attempts, Deep, Direct, Escalate, Explore, ExtraRound, Judge, Planned, SelfVerify, Team,
};
pub use strategy::{Conclusion, Strategy};
