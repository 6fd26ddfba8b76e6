//! The user at the terminal. Without one, no question has an answer.

use std::sync::Arc;

use async_trait::async_trait;
use jig_orchestrate::internal::{Notice, Question, User};
use tokio::sync::Mutex;

use crate::terminal::{PLAIN, Terminal};

pub(crate) struct AtTerminal {
    terminal: Terminal,
    /// Held while asking, so that agents working in parallel ask one at a time.
    turn: Mutex<()>,
}

impl AtTerminal {
    pub(crate) fn new(terminal: &Terminal) -> Arc<Self> {
        Arc::new(Self { terminal: terminal.clone(), turn: Mutex::new(()) })
    }
}

#[async_trait]
impl User for AtTerminal {
    async fn confirm(&self, question: &Question) -> Option<bool> {
        let _turn = self.turn.lock().await;
        self.terminal.confirm(&question.to_string(), question.suggested()).await
    }

    fn notify(&self, notice: Notice) {
        match notice {
            Notice::Busy(doing) => self.terminal.busy(&doing),
            Notice::Info(text) => self.terminal.say(PLAIN, &text),
            Notice::Warning(text) => self.terminal.warn(&text),
            _ => {}
        }
    }
}
