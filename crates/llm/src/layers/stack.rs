use std::sync::Arc;

use super::{Backoff, Fallback, KeyPool, Ledger, Limited, Metered, Retry};
use crate::recovery::Recovery;
use crate::{Error, ErrorKind, Model};

/// Wraps models in all the [layers](super), in the right order.
///
/// ```
/// use jig_llm::layers::{Ledger, Stack};
/// use jig_llm::{Error, ErrorKind, Message, Model, Request, Scripted};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Error> {
/// let broke = Scripted::new().fail(Error::new(ErrorKind::Quota, "no credit"));
/// let ledger = Ledger::default();
/// let stack = Stack::new().model(broke).model(Scripted::new().say("Paris"));
/// let model = stack.ledger(ledger.clone()).build()?;
///
/// let reply = model.complete(&Request::new([Message::user("Capital of France?")])).await?;
/// assert_eq!(reply.message.text(), "Paris");
/// assert_eq!(ledger.attempts().len(), 2);
/// # Ok(())
/// # }
/// ```
#[derive(Default)]
#[must_use]
pub struct Stack {
    chain: Vec<Vec<Box<dyn Model>>>,
    backoff: Backoff,
    ledger: Option<Ledger>,
    concurrency: Option<usize>,
    text_tools: bool,
    keeps_empty: bool,
}

impl Stack {
    /// A stack with no model yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a model. Each is the fallback of those before it.
    pub fn model(self, model: impl Model + 'static) -> Self {
        self.pool([model])
    }

    /// Adds one model under several keys, as a [`KeyPool`].
    pub fn pool(mut self, keys: impl IntoIterator<Item = impl Model + 'static>) -> Self {
        self.chain.push(keys.into_iter().map(|model| Box::new(model) as _).collect());
        self
    }

    /// Sets how each model is retried before the next is asked.
    pub fn backoff(self, backoff: Backoff) -> Self {
        Self { backoff, ..self }
    }

    /// Enters every attempt in `ledger`, and prices replies by it. Without one, nothing is metered.
    pub fn ledger(self, ledger: Ledger) -> Self {
        Self { ledger: Some(ledger), ..self }
    }

    /// Sets the most calls at once on each key. By default there is no limit.
    pub fn max_concurrency(self, calls: usize) -> Self {
        Self { concurrency: Some(calls), ..self }
    }

    /// Sets whether to use [text tools](Recovery::text_tools) from the start.
    pub fn text_tools(self, text_tools: bool) -> Self {
        Self { text_tools, ..self }
    }

    /// Sets whether the last model's [empty answer](Recovery::keep_empty) is returned as it is.
    /// Any other model's still leads to the next.
    pub fn keep_empty(self, keeps_empty: bool) -> Self {
        Self { keeps_empty, ..self }
    }

    /// Fails if there is no model, or a pool has no key.
    pub fn build(mut self) -> Result<Arc<dyn Model>, Error> {
        let pools = std::mem::take(&mut self.chain);
        let count = pools.len();
        let mut links = (1..).zip(pools).map(|(place, keys)| self.link(keys, place == count));
        let first =
            links.next().ok_or_else(|| Error::new(ErrorKind::Config, "a stack needs a model"))?;
        let chain =
            links.try_fold(Fallback::new(first?), |chain, link| link.map(|it| chain.or(it)));
        Ok(Arc::new(chain?))
    }

    fn link(&self, keys: Vec<Box<dyn Model>>, is_last: bool) -> Result<Box<dyn Model>, Error> {
        let pool = KeyPool::new(keys.into_iter().map(|mut model| {
            if let Some(ledger) = &self.ledger {
                model = Box::new(Metered::new(model, ledger.clone()));
            }
            if let Some(calls) = self.concurrency {
                model = Box::new(Limited::new(model, calls));
            }
            model
        }))?;
        let recovery = Recovery::new(Retry::new(pool).backoff(self.backoff));
        Ok(Box::new(recovery.keep_empty(self.keeps_empty && is_last).text_tools(self.text_tools)))
    }
}

impl std::fmt::Debug for Stack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let models: Vec<&str> = self.chain.iter().flatten().map(|model| model.name()).collect();
        f.debug_struct("Stack").field("models", &models).finish_non_exhaustive()
    }
}
