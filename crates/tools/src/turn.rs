//! The calls of one reply.

use std::pin::pin;
use std::sync::{Mutex, PoisonError};

use futures::future::{self, Either};
use futures::{FutureExt, StreamExt, stream};
use serde_json::Value;

use crate::{Error, ErrorKind, Output, Registry};

/// A reply can hold hundreds of calls, and each takes a thread.
const MOST_AT_ONCE: usize = 16;

/// News of one call in [`Registry::call_all`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// The tool is about to run. A call that is refused or never reached has no start.
    Started,
    /// The tool called [`Call::progress`](crate::Call::progress).
    Progress(&'a str),
    /// The call has its result. Every call ends, once.
    Ended(&'a Result<Output, Error>),
}

impl Registry {
    /// Runs one turn's calls, given as names and arguments, and returns their results in order.
    ///
    /// Neighbouring read-only calls run together; any other runs alone, after those before it.
    /// When `stop` resolves, the calls in progress are cancelled. No call starts after that, or
    /// after a final [`Output`], but each still gets a result. `listener` hears of each call by
    /// its position.
    pub async fn call_all(
        &self,
        calls: impl IntoIterator<Item = (String, Value)>,
        stop: impl Future<Output = ()>,
        listener: impl FnMut(usize, Update<'_>) + Send,
    ) -> Vec<Result<Output, Error>> {
        let listener = Mutex::new(listener);
        let tell = |at: usize, update: Update<'_>| {
            listener.lock().unwrap_or_else(PoisonError::into_inner)(at, update);
        };
        let (stop, asking) = (stop.shared(), futures::lock::Mutex::new(()));
        let run = |at: usize, name: String, arguments: Value, is_finished: bool| {
            let (stop, asking, tell) = (stop.clone(), &asking, &tell);
            async move {
                let admit = async {
                    if is_finished {
                        return Err(not_run("an earlier call ended the turn"));
                    }
                    let _one_question_at_a_time = asking.lock().await;
                    self.admit(&name, arguments).await
                };
                let admitted = match future::select(stop.clone(), pin!(admit)).await {
                    Either::Left(_) => Err(not_run("the turn was stopped")),
                    Either::Right((admitted, _)) => admitted,
                };
                let result = match admitted {
                    Ok(call) => {
                        tell(at, Update::Started);
                        call.run(stop, |text| tell(at, Update::Progress(text))).await
                    }
                    Err(error) => Err(error),
                };
                tell(at, Update::Ended(&result));
                (at, result)
            }
        };

        let reads = |name: &str| self.get(name).is_none_or(|tool| tool.effect().is_read_only());
        let mut results: Vec<(usize, Result<Output, Error>)> = Vec::new();
        let (mut calls, mut is_finished) = (calls.into_iter().enumerate().peekable(), false);
        while let Some((at, (name, arguments))) = calls.next() {
            let has_company = reads(&name);
            let mut batch = vec![run(at, name, arguments, is_finished)];
            while let Some((at, (name, arguments))) =
                calls.next_if(|(_, (name, _))| has_company && reads(name))
            {
                batch.push(run(at, name, arguments, is_finished));
            }
            let mut running = stream::iter(batch).buffer_unordered(MOST_AT_ONCE);
            while let Some((at, result)) = running.next().await {
                is_finished |= result.as_ref().is_ok_and(Output::is_final);
                results.push((at, result));
            }
        }
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

fn not_run(why: &str) -> Error {
    Error::of(ErrorKind::Cancelled, format!("not run: {why}"))
}
