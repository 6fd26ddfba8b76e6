//! Events as a `Stream`.

use std::sync::Arc;

use futures::{FutureExt, Stream, StreamExt, future, stream};
use tokio::sync::mpsc;

use crate::{Agent, Delta, Event, EventSink};

/// An item of a stream of events.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Update<E = Event> {
    /// An event.
    Event(E),
    /// A piece of a step that is still going on.
    #[non_exhaustive]
    Delta {
        /// The agent's name.
        agent: String,
        /// The piece.
        delta: Delta,
    },
}

/// A sink, and a stream of all that it is given. The stream ends when the sink is dropped.
///
/// The work never waits for the reader: what has not been read is queued.
pub fn channel<E: Clone + Send + 'static>()
-> (impl EventSink<E> + 'static, impl Stream<Item = Update<E>> + Send + Unpin + 'static) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    (Sender(sender), stream::poll_fn(move |context| receiver.poll_recv(context)))
}

struct Sender<E>(mpsc::UnboundedSender<Update<E>>);

// A reader that has gone is no reason to stop the work, so failures to send are ignored.
impl<E: Clone + Send> EventSink<E> for Sender<E> {
    fn emit(&self, event: &E) {
        let _ = self.0.send(Update::Event(event.clone()));
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        let _ = self.0.send(Update::Delta { agent: agent.to_owned(), delta: delta.clone() });
    }
}

impl Agent {
    /// As [`run`](Self::run), but yields the turn's updates, of which the last is
    /// [`Answered`](crate::EventKind::Answered) or [`Halted`](crate::EventKind::Halted). The agent
    /// works while the stream is polled.
    ///
    /// ```
    /// use futures::StreamExt;
    /// use jig_agent::{Agent, Delta, Update};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut agent = Agent::new(jig_llm::Scripted::new().say("Hello"), jig_tools::Registry::new());
    /// let (mut updates, mut shown) = (agent.stream("Hi"), String::new());
    /// while let Some(update) = updates.next().await {
    ///     if let Update::Delta { delta: Delta::Text(text), .. } = update {
    ///         shown += &text;
    ///     }
    /// }
    /// assert_eq!(shown, "Hello");
    /// # }
    /// ```
    pub fn stream(
        &mut self,
        message: impl Into<String>,
    ) -> impl Stream<Item = Update> + Send + Unpin + '_ {
        let (message, (sink, updates)) = (message.into(), channel());
        let sink: Arc<dyn EventSink> = Arc::new(sink);
        // Held weakly, so that the stream ends with the turn.
        self.reader = Some(Arc::downgrade(&sink));
        let turn = async move {
            let _ended_with_an_event = self.run(message).await;
            drop(sink);
        };
        stream::select(updates, turn.boxed().into_stream().filter_map(|()| future::ready(None)))
    }
}
