use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use super::record::{Answer, Exchange, FORMAT, Header, VERSION};
use super::{lock, play};
use crate::{Capabilities, Error, ErrorKind, Message, Model, OnDelta, Reply, Request};

/// A model that answers from a file that [`Record`](super::Record) wrote, with no key or network.
///
/// Each recorded call answers one request that equals its own, in whatever order they come.
#[derive(Debug)]
pub struct Replay {
    header: Header,
    is_lenient: bool,
    unused: Mutex<VecDeque<Recorded>>,
}

#[derive(Debug)]
struct Recorded {
    messages: Vec<Arc<Message>>,
    settings: Arc<Request>,
    answer: Answer,
}

impl Replay {
    /// Reads the recording at `path`. A last line that was cut off is left out.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| error.to_string());
        bytes.and_then(|bytes| Self::parse(&String::from_utf8_lossy(&bytes))).map_err(|why| {
            Error::new(ErrorKind::Config, format!("cannot replay `{}`: {why}", path.display()))
        })
    }

    /// Sets whether a request that was not recorded gets the next unused reply, and a warning. That
    /// suits conversations that hold timings or temporary paths.
    #[must_use]
    pub fn lenient(self, is_lenient: bool) -> Self {
        Self { is_lenient, ..self }
    }

    /// How many recorded calls have not been asked for.
    pub fn remaining(&self) -> usize {
        lock(&self.unused).len()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let lines = text.trim_start_matches('\u{feff}').split_inclusive('\n');
        let mut lines = (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty());
        let first = lines.next().map_or("", |(_, line)| line);
        // Read apart from the rest, which another version may have changed.
        let mark: Value = serde_json::from_str(first).unwrap_or_default();
        match mark["version"].as_u64().filter(|_| mark["format"] == FORMAT) {
            Some(version) if version > u64::from(VERSION) => {
                return Err(format!(
                    "it is of version {version}, newer than {VERSION}: upgrade Jig"
                ));
            }
            Some(1..) => {}
            _ => return Err("it is not a recording".into()),
        }
        let header =
            Header::deserialize(mark).map_err(|error| format!("its header is damaged: {error}"))?;
        let (mut unused, mut messages, mut settings) =
            (VecDeque::new(), Vec::new(), Arc::default());
        for (number, line) in lines {
            let exchange: Exchange = match serde_json::from_str(line) {
                Ok(exchange) => exchange,
                Err(error) if error.is_eof() && !line.ends_with('\n') => break,
                Err(error) => return Err(format!("line {number} is damaged: {error}")),
            };
            if exchange.shared > messages.len() {
                return Err(format!("line {number} builds on a line that is missing"));
            }
            messages.truncate(exchange.shared);
            messages.extend(exchange.messages.into_iter().map(Arc::new));
            settings = exchange.settings.map_or(settings, Arc::new);
            let (messages, settings) = (messages.clone(), Arc::clone(&settings));
            unused.push_back(Recorded { messages, settings, answer: exchange.answer });
        }
        Ok(Self { header, is_lenient: false, unused: Mutex::new(unused) })
    }

    fn take(&self, request: &Request) -> Result<Reply, Error> {
        let mut unused = lock(&self.unused);
        let settings = Request { messages: Vec::new(), ..request.clone() };
        let difference = |recorded: &Recorded| recorded.difference(&request.messages, &settings);
        let same = unused.iter().position(|it| difference(it).is_none());
        let mismatch = unused.front().filter(|_| same.is_none()).and_then(difference);
        let mismatch = mismatch.map(|what| format!("the request is not as recorded: {what}"));
        let found = same.or(self.is_lenient.then_some(0)).and_then(|index| unused.remove(index));
        match found.map(|recorded| recorded.answer) {
            Some(Answer::Reply(mut reply)) => {
                reply.warnings.extend(mismatch);
                Ok(reply)
            }
            Some(Answer::Error(error)) => Err(error),
            None => {
                let message = mismatch.unwrap_or("the recording has no more replies".into());
                Err(Error::new(ErrorKind::Config, message))
            }
        }
    }
}

impl Recorded {
    fn difference(&self, messages: &[Message], settings: &Request) -> Option<String> {
        let mut pairs = self.messages.iter().zip(messages);
        if let Some(index) = pairs.position(|(recorded, asked)| **recorded != *asked) {
            Some(format!("message {} differs", index + 1))
        } else if self.messages.len() != messages.len() {
            Some(format!("it has {} messages, not {}", messages.len(), self.messages.len()))
        } else {
            (*self.settings != *settings).then(|| "its tools or settings differ".into())
        }
    }
}

#[async_trait]
impl Model for Replay {
    fn name(&self) -> &str {
        &self.header.model
    }

    fn capabilities(&self) -> Capabilities {
        let Header { tools, native_schema, context_tokens, .. } = self.header;
        Capabilities { tools, native_schema, context_tokens }
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        self.take(request).inspect(|reply| play(&reply.message, on_delta))
    }
}
