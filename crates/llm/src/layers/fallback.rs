use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::{Call, layer, lock};
use crate::{Capabilities, Error, ErrorKind, Model, Reply, Request};

/// Asks models in order until one answers. It goes by the name of the first, and
/// [`Reply::model`] says which one answered.
///
/// A model that is down goes to the back of the line for a while, so that each call does not wait
/// for it to fail again. A [refusal](ErrorKind::Refused) is an answer, and ends the call.
///
/// To chain models of different types, box them as `Box<dyn Model>`.
#[derive(Debug)]
pub struct Fallback<M> {
    links: Vec<Link<M>>,
    rest: Duration,
}

#[derive(Debug)]
struct Link<M> {
    model: M,
    failed_at: Mutex<Option<Instant>>,
}

impl<M: Model> Fallback<M> {
    /// A chain that starts with `model`.
    pub fn new(model: M) -> Self {
        Self { links: Vec::new(), rest: Duration::from_secs(60) }.or(model)
    }

    /// Adds `model` to the end of the chain.
    #[must_use]
    pub fn or(mut self, model: M) -> Self {
        self.links.push(Link { model, failed_at: Mutex::default() });
        self
    }

    /// Sets how long a model that is down stays at the back. The default is a minute.
    #[must_use]
    pub fn rest(self, rest: Duration) -> Self {
        Self { rest, ..self }
    }

    /// What holds whichever model answers.
    fn describe(&self) -> (&str, Capabilities) {
        let capabilities =
            Capabilities::common(self.links.iter().map(|it| it.model.capabilities()));
        (self.links[0].model.name(), capabilities)
    }

    async fn answer(&self, request: &Request, mut call: Call<'_>) -> Result<Reply, Error> {
        let is_resting =
            |link: &&Link<M>| lock(&link.failed_at).is_some_and(|at| at.elapsed() < self.rest);
        let (resting, ready): (Vec<_>, Vec<_>) = self.links.iter().partition(is_resting);
        let mut failures: Vec<(&str, Error)> = Vec::new();
        for link in ready.into_iter().chain(resting) {
            let name = link.model.name();
            match call.attempt(&link.model, request).await {
                Ok(mut reply) => {
                    *lock(&link.failed_at) = None;
                    reply.model.get_or_insert_with(|| name.to_owned());
                    let notes = failures.iter().map(|(failed, error)| {
                        format!("{name} answered, since {failed} did not: {error}")
                    });
                    reply.warnings.extend(notes);
                    return Ok(reply);
                }
                Err(error) if error.kind() == ErrorKind::Refused => return Err(error),
                Err(error) => {
                    if is_down(&error) {
                        *lock(&link.failed_at) = Some(Instant::now());
                    }
                    failures.push((name, error));
                }
            }
        }
        Err(Error::of_all(failures)
            .unwrap_or_else(|| Error::new(ErrorKind::Config, "the chain is empty")))
    }
}

layer!(Fallback);

/// Whether other requests would fail too.
fn is_down(error: &Error) -> bool {
    use ErrorKind::{Auth, BadReply, Quota, Transient, Unreachable};
    matches!(error.kind(), Unreachable | Transient | Auth | Quota | BadReply)
}
