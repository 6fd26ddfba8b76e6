//! Language models behind one trait. Knows nothing of code, and runs no tools.
//!
//! A [`Model`] turns a [`Request`] into a [`Reply`]. `HttpModel` reaches one over HTTP, [`layers`]
//! wrap one in policies such as [`Retry`], [`recovery`] mends its replies, and [`Scripted`] stands
//! in for one in tests.
//!
//! ```
//! use jig_llm::{Message, Model, Request, Scripted};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), jig_llm::Error> {
//! let model = Scripted::new().say("Paris");
//! let reply = model.complete(&Request::new([Message::user("Capital of France?")])).await?;
//! assert_eq!(reply.message.text(), "Paris");
//! # Ok(())
//! # }
//! ```
//!
//! | Feature | Default | Adds |
//! | --- | --- | --- |
//! | `http` | on | `HttpModel`, which speaks each [`Api`], and the `Provider` table |
//! | `typed` | on | Replies as Rust values, in the module `typed` |
//! | `embedded` | off | `Embedded`, which runs Llama-family weights in this process and is also a [`TextModel`] |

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
pub mod recovery;
mod request;
mod scripted;
mod text;
#[cfg(feature = "typed")]
pub mod typed;
mod usage;

pub use api::Api;
pub use decode::ReplyDecoder;
pub use deliberation::{Basis, Deliberation, Proposal};
#[cfg(feature = "embedded")]
pub use embedded::{Embedded, EmbeddedBuilder, Loading};
pub use error::{Error, ErrorKind};
#[cfg(feature = "http")]
pub use http::{HttpModel, HttpModelBuilder, Provider, Routing};
pub use image::Image;
pub use layers::Retry;
pub use message::{Message, Opaque, Part, Reasoning, Role, ToolCall, ToolResult};
pub use model::{Capabilities, Delta, Finish, Model, OnDelta, Reply};
pub use request::{Cache, Effort, OutputSchema, Request, ToolChoice, ToolSpec};
pub use scripted::Scripted;
pub use text::{Continuation, ScoredToken, Scores, TextModel};
pub use usage::{Price, Usage};
