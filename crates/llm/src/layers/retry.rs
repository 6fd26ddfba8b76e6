use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;

use super::{Call, layer};
use crate::{
    Capabilities, Continuation, ContinueRequest, Error, ErrorKind, Model, Reply, Request,
    ScoreRequest, Scores, TextModel,
};

/// How often, and for how long, a call is tried again.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Backoff {
    retries: u32,
    first_wait: Duration,
    max_wait: Duration,
}

impl Default for Backoff {
    fn default() -> Self {
        Self {
            retries: 3,
            first_wait: Duration::from_millis(500),
            max_wait: Duration::from_secs(120),
        }
    }
}

impl Backoff {
    /// Sets the most attempts after the first. The default is 3.
    pub fn max_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets the first wait, which then doubles. Up to half of each is taken off at random, so that
    /// clients that failed together do not return together. The default is half a second.
    pub fn first_wait(self, first_wait: Duration) -> Self {
        Self { first_wait, ..self }
    }

    /// Sets the most that one call may wait in all. If a provider asks for more, the call fails at
    /// once. The default is two minutes.
    pub fn max_wait(self, max_wait: Duration) -> Self {
        Self { max_wait, ..self }
    }

    /// Takes the next wait out of what is left, if that much is left.
    fn spend(&mut self, asked: Option<Duration>) -> Option<Duration> {
        self.retries = self.retries.checked_sub(1)?;
        let half = self.first_wait / 2;
        let wait = asked.unwrap_or_else(|| half + half.mul_f64(fastrand::f64()));
        self.max_wait = self.max_wait.checked_sub(wait)?;
        self.first_wait = self.first_wait.saturating_mul(2);
        Some(wait)
    }
}

/// Repeats a call after a [transient](ErrorKind::Transient) error, waiting as long as the provider
/// asks, or else as the [`Backoff`] says.
///
/// An [unreachable](ErrorKind::Unreachable) server is tried again only if it has answered before:
/// it may be restarting, whereas a wrong address should fail at once.
#[derive(Debug)]
pub struct Retry<M> {
    model: M,
    backoff: Backoff,
    was_reached: AtomicBool,
}

impl<M> Retry<M> {
    /// Retries with the default [`Backoff`].
    pub fn new(model: M) -> Self {
        Self { model, backoff: Backoff::default(), was_reached: false.into() }
    }

    /// Sets how often, and for how long, to retry.
    #[must_use]
    pub fn backoff(self, backoff: Backoff) -> Self {
        Self { backoff, ..self }
    }

    /// Gives the call's result, or else waits until the next attempt is due.
    async fn settle<T>(
        &self,
        result: Result<T, Error>,
        left: &mut Backoff,
    ) -> Option<Result<T, Error>> {
        let kind = result.as_ref().err().map(Error::kind);
        let was_reached = self.was_reached.fetch_or(kind != Some(ErrorKind::Unreachable), Relaxed);
        let error = match result {
            Err(error) if error.kind() == ErrorKind::Transient => error,
            Err(error) if error.kind() == ErrorKind::Unreachable && was_reached => error,
            other => return Some(other),
        };
        let Some(wait) = left.spend(error.retry_after()) else {
            return Some(Err(with_advice(error)));
        };
        tokio::time::sleep(wait).await;
        None
    }
}

fn with_advice(error: Error) -> Error {
    let Some(wait) = error.retry_after().filter(|wait| wait.as_secs() > 0) else { return error };
    let message = format!("{error} (try again in {:.0} s)", wait.as_secs_f64().ceil());
    error.with_message(message)
}

impl<M: Model> Retry<M> {
    fn describe(&self) -> (&str, Capabilities) {
        (self.model.name(), self.model.capabilities())
    }

    async fn answer(&self, request: &Request, mut call: Call<'_>) -> Result<Reply, Error> {
        let mut left = self.backoff;
        loop {
            let result = call.attempt(&self.model, request).await;
            if let Some(result) = self.settle(result, &mut left).await {
                return result;
            }
        }
    }
}

layer!(Retry);

#[async_trait]
impl<M: TextModel> TextModel for Retry<M> {
    fn name(&self) -> &str {
        self.model.name()
    }

    async fn continue_text(&self, request: &ContinueRequest) -> Result<Continuation, Error> {
        let mut left = self.backoff;
        loop {
            let result = self.model.continue_text(request).await;
            if let Some(result) = self.settle(result, &mut left).await {
                return result;
            }
        }
    }

    async fn score(&self, request: &ScoreRequest) -> Result<Scores, Error> {
        let mut left = self.backoff;
        loop {
            let result = self.model.score(request).await;
            if let Some(result) = self.settle(result, &mut left).await {
                return result;
            }
        }
    }
}
