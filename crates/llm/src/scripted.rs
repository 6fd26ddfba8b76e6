use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use serde_json::Value;

use crate::layers::play;
use crate::{
    Error, ErrorKind, Message, Model, OnDelta, Part, Reply, Request, Role, ToolCall, Usage,
};

/// A model that gives prepared replies in order, for testing agents with no key or network.
///
/// Clones share one script, so keep a clone to inspect the [requests](Self::requests) afterwards.
/// Usage is estimated at four bytes to a token.
///
/// ```
/// use jig_llm::Scripted;
/// use serde_json::json;
///
/// let model = Scripted::new().call("weather", json!({"city": "Oslo"})).say("It is snowing.");
/// assert_eq!(model.remaining(), 2);
/// ```
#[derive(Clone, Default)]
pub struct Scripted {
    script: Arc<Mutex<Script>>,
    rest: Option<Arc<Answerer>>,
}

type Answerer = dyn Fn(&Request) -> Result<Reply, Error> + Send + Sync;

#[derive(Default)]
struct Script {
    turns: VecDeque<Result<Reply, Error>>,
    requests: Vec<Request>,
}

impl Scripted {
    /// An empty script.
    pub fn new() -> Self {
        Self::default()
    }

    /// A script that never runs out: once any replies added to it are used, `answer` makes each
    /// from its request. That suits conversations that share one model.
    ///
    /// ```
    /// use jig_llm::{Message, Reply, Scripted, Usage};
    ///
    /// let model = Scripted::from_fn(|request| {
    ///     let text = format!("You sent {} messages.", request.messages.len());
    ///     Ok(Reply::new(Message::assistant(text), Usage::default()))
    /// });
    /// ```
    pub fn from_fn(
        answer: impl Fn(&Request) -> Result<Reply, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { rest: Some(Arc::new(answer)), ..Self::default() }
    }

    /// Adds a reply in words.
    #[must_use]
    pub fn say(self, text: impl Into<String>) -> Self {
        self.reply(Reply::new(Message::assistant(text), Usage::default()))
    }

    /// Adds a reply that calls one tool.
    #[must_use]
    pub fn call(self, tool: &str, arguments: Value) -> Self {
        self.calls([(tool, arguments)])
    }

    /// Adds a reply that calls several tools.
    #[must_use]
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let turn = {
            let script = self.script();
            script.requests.len() + script.turns.len() + 1
        };
        let parts = calls.into_iter().enumerate().map(|(index, (tool, arguments))| {
            Part::ToolCall(ToolCall::new(format!("call_{turn}_{index}"), tool, arguments))
        });
        self.reply(Reply::new(Message::new(Role::Assistant, parts), Usage::default()))
    }

    /// Adds any reply. Its usage is kept unless it is zero.
    #[must_use]
    pub fn reply(self, reply: Reply) -> Self {
        self.script().turns.push_back(Ok(reply));
        self
    }

    /// Adds a call that fails, after streaming the error's [partial](Error::partial) message.
    #[must_use]
    pub fn fail(self, error: Error) -> Self {
        self.script().turns.push_back(Err(error));
        self
    }

    /// Every request received so far.
    pub fn requests(&self) -> Vec<Request> {
        self.script().requests.clone()
    }

    /// How many of the added replies are still to come.
    pub fn remaining(&self) -> usize {
        self.script().turns.len()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_turn(&self, request: &Request) -> Result<Reply, Error> {
        let (turn, number) = {
            let mut script = self.script();
            script.requests.push(request.clone());
            (script.turns.pop_front(), script.requests.len())
        };
        turn.or_else(|| self.rest.as_ref().map(|answer| answer(request))).unwrap_or_else(|| {
            let message = format!("the script has no reply for request {number}");
            Err(Error::new(ErrorKind::Config, message))
        })
    }
}

impl std::fmt::Debug for Scripted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scripted").field("remaining", &self.remaining()).finish_non_exhaustive()
    }
}

#[async_trait]
impl Model for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        let turn = self.next_turn(request);
        if let Some(message) = turn.as_ref().map_or_else(Error::partial, |it| Some(&it.message)) {
            play(message, on_delta);
        }
        let mut reply = turn?;
        if reply.usage == Usage::default() {
            reply.usage = Usage::estimate(request, &reply.message);
        }
        Ok(reply)
    }
}
