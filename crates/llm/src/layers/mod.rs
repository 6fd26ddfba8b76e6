//! Policies, each a [`Model`](crate::Model) around a model. [`Stack`] puts them together.
//!
//! From the outside in:
//!
//! | Layer | Why it is there |
//! | --- | --- |
//! | [`Record`] | It should keep what the caller saw, so that [`Replay`] can stand for all below |
//! | [`Fallback`] | A model is given up only when all its own remedies have failed |
//! | [`Recovery`](crate::recovery::Recovery) | A request that it has changed must stay changed through a retry |
//! | [`Retry`] | It waits only when no key is free |
//! | [`KeyPool`] | Another key costs no waiting |
//! | [`Limited`] | A call that waits to retry holds no slot |
//! | [`Metered`] | Every attempt is billed, including those that the layers above discard |
//!
//! When a layer starts again after part of a reply has been streamed, the reader first gets
//! [`Delta::Restart`](crate::Delta::Restart).
//!
//! A layer of your own passes on all four methods, so that a call that is not streamed stays so:
//!
//! ```
//! use jig_llm::{Capabilities, Error, Model, OnDelta, Reply, Request, async_trait};
//!
//! /// Asks for the likeliest reply.
//! struct Cold<M>(M);
//!
//! fn cooled(request: &Request) -> Request {
//!     let mut request = request.clone();
//!     request.temperature = Some(0.0);
//!     request
//! }
//!
//! #[async_trait]
//! impl<M: Model> Model for Cold<M> {
//!     fn name(&self) -> &str {
//!         self.0.name()
//!     }
//!
//!     fn capabilities(&self) -> Capabilities {
//!         self.0.capabilities()
//!     }
//!
//!     async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
//!         self.0.stream(&cooled(request), on_delta).await
//!     }
//!
//!     async fn complete(&self, request: &Request) -> Result<Reply, Error> {
//!         self.0.complete(&cooled(request)).await
//!     }
//! }
//! ```

mod call;
mod fallback;
mod keys;
mod ledger;
mod limited;
mod metered;
mod prices;
mod record;
mod replay;
mod retry;
mod stack;

pub(crate) use call::{Call, layer, play};
pub use fallback::Fallback;
pub use keys::KeyPool;
pub use ledger::{Attempt, Ledger, Outcome};
pub use limited::Limited;
pub use metered::Metered;
pub use prices::Prices;
pub use record::Record;
pub use replay::Replay;
pub use retry::{Backoff, Retry};
pub use stack::Stack;

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
