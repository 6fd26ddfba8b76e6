//! Asks the user about commands and tool calls. Without a terminal the answer is no.

use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::Mutex;

use crate::terminal::Terminal;

#[derive(Clone)]
pub(super) struct Asker {
    /// Locked, so that agents working in parallel ask one at a time.
    terminal: Arc<Mutex<Terminal>>,
}

impl Asker {
    pub(super) fn new(terminal: &Terminal) -> Self {
        Self { terminal: Arc::new(Mutex::new(terminal.clone())) }
    }

    async fn ask(&self, question: &str) -> bool {
        self.terminal.lock().await.confirm(question, false).await == Some(true)
    }
}

#[async_trait]
impl jig_sandbox::Approver for Asker {
    async fn approve(&self, line: &str) -> bool {
        // Quoted, so that a line break cannot push the start of the command out of sight.
        self.ask(&format!("Run {line:?} with all your rights?")).await
    }
}

#[async_trait]
impl jig_tools::Approver for Asker {
    async fn approve(&self, request: &jig_tools::Approval) -> bool {
        self.ask(&format!("Call {} with {}?", request.tool, request.arguments)).await
    }
}
