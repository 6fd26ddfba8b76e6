//! The client's side of the protocol. It offers a server nothing: no sampling, roots or prompts
//! for the user.

use rmcp::model::{ClientConfig, Implementation, ProgressNotificationParam, ProtocolVersion};
use rmcp::service::NotificationContext;
use rmcp::{ClientHandler, RoleClient};
use tokio::sync::broadcast;

/// Hands every report of progress to all running calls, which pick out their own. A call can
/// then listen before it knows its token.
#[derive(Clone)]
pub(super) struct Reports(pub(super) broadcast::Sender<ProgressNotificationParam>);

impl Reports {
    pub(super) fn new() -> Self {
        Self(broadcast::Sender::new(256))
    }
}

impl ClientHandler for Reports {
    async fn on_progress(
        &self,
        report: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        // It fails only if no call is running.
        let _ = self.0.send(report);
    }

    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info.client_info = Implementation::new("jig", env!("CARGO_PKG_VERSION"));
        info
    }
}

pub(super) fn describe(report: &ProgressNotificationParam) -> String {
    let total = report.total.map(|total| format!("/{total}")).unwrap_or_default();
    format!("{}{total} {}", report.progress, report.message.as_deref().unwrap_or_default())
}
