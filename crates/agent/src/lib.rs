#![doc = include_str!("../README.md")]

mod act;
mod agent;
mod budget;
mod compaction;
mod conversation;
mod delegate;
mod event;
mod handle;
mod hiding;
mod hook;
#[doc(hidden)]
pub mod internal;
mod journal;
mod limits;
mod patience;
mod sink;
mod stream;
mod trace;
mod turn;
mod typed;
mod world;

pub use agent::{Agent, Answer, Error};
/// The attribute that an `impl` of [`Hook`] needs.
pub use async_trait::async_trait;
pub use budget::Budget;
pub use compaction::Compaction;
pub use conversation::Conversation;
pub use event::{Author, Delta, Event, EventKind, ToolOutcome};
pub use handle::Handle;
pub use hook::{Hook, HookContext, Next};
pub use journal::Journal;
pub use limits::{Limits, Stop};
pub use patience::Patience;
pub use sink::EventSink;
pub use stream::{Update, channel};
pub use trace::{Entry, Trace};
pub use world::World;
