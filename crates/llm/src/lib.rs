#![doc = include_str!("../README.md")]
//!
//! To bring a model of your own, implement [`Model`] or [`TextModel`]. [`layers`] shows how to wrap
//! one in a policy, and [`ReplyDecoder`] reads the four protocols from any transport.
//!
//! Values such as [`Request`] and [`Reply`] may gain fields: make one with its constructor, and
//! then set what else you need.

mod api;
#[cfg_attr(not(feature = "http"), allow(dead_code, reason = "parts serve only the client"))]
mod decode;
mod deliberation;
#[cfg(feature = "embedded")]
mod embedded;
mod error;
#[cfg(feature = "http")]
mod http;
mod image;
pub mod layers;
mod message;
mod model;
#[cfg(any(feature = "http", feature = "embedded"))]
mod net;
mod price;
pub mod recovery;
mod reply;
mod request;
mod scripted;
mod text;
#[cfg(feature = "typed")]
pub mod typed;
mod usage;

pub use api::Api;
/// For implementing [`Model`] and [`TextModel`].
#[doc(no_inline)]
pub use async_trait::async_trait;
pub use decode::ReplyDecoder;
pub use deliberation::{Basis, Deliberation, Proposal};
#[cfg(feature = "embedded")]
pub use embedded::{Embedded, EmbeddedBuilder, Loading};
pub use error::{Error, ErrorKind};
#[cfg(feature = "http")]
pub use http::{HttpModel, HttpModelBuilder, Provider, Routing};
pub use image::Image;
pub use message::{Message, Opaque, Part, Reasoning, Role, ToolCall, ToolResult};
pub use model::{Capabilities, Delta, Model, OnDelta};
pub use price::Price;
pub use reply::{Finish, Reply};
pub use request::{Cache, Effort, OutputSchema, Request, ToolChoice, ToolSpec};
pub use scripted::Scripted;
pub use text::{Continuation, ContinueRequest, ScoreRequest, ScoredToken, Scores, TextModel};
pub use usage::Usage;
