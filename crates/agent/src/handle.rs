use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

/// Reaches an [`Agent`](crate::Agent) while it works. Clones reach the same agents.
#[derive(Clone, Debug, Default)]
pub struct Handle {
    inbox: Arc<Mutex<Vec<String>>>,
    cancellations: watch::Sender<()>,
}

impl Handle {
    /// A handle for [`Agent::steered_by`](crate::Agent::steered_by).
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message from the user before the next step. A turn does not end with one unread.
    pub fn say(&self, message: impl Into<String>) {
        let message = message.into();
        // Providers refuse a conversation that holds an empty message.
        self.inbox().extend((!message.trim().is_empty()).then_some(message));
    }

    /// Ends the turns in progress with [`Stop::Cancelled`](crate::Stop::Cancelled). Each pending
    /// call gets a result, so the conversation can go on.
    pub fn cancel(&self) {
        self.cancellations.send_replace(());
    }

    pub(crate) fn has_messages(&self) -> bool {
        !self.inbox().is_empty()
    }

    pub(crate) fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.inbox())
    }

    /// Changes at the next cancellation.
    pub(crate) fn watch(&self) -> watch::Receiver<()> {
        self.cancellations.subscribe()
    }

    fn inbox(&self) -> MutexGuard<'_, Vec<String>> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
