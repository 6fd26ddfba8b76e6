//! One live session with a server.

use std::time::Duration;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, CancelledNotificationParam,
    ClientRequest, JsonObject, ProtocolVersion, RequestId, ServerResult, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, PeerRequestOptions, RunningService,
    serve_client_with_lifecycle,
};
use rmcp::transport::IntoTransport;
use rmcp::{Peer, RoleClient, ServiceError};
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::config::Target;
use super::process::Process;
use super::progress::{self, Reports};
use super::secrets::{Lookup, Secrets};
use super::{Config, Problem, http};
use crate::Call;
use crate::parts::one_line;

const MOST_LIST_PAGES: usize = 100;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

type Service = RunningService<RoleClient, Reports>;

pub(super) struct Connection {
    peer: Peer<RoleClient>,
    reports: Reports,
    service: Mutex<Service>,
    /// Runs the session's tasks.
    runtime: Handle,
    pub(super) remote: Remote,
    pub(super) patience: Duration,
}

/// What is known of the other end, with which to explain a failure.
#[derive(Default)]
pub(super) struct Remote {
    process: Option<Process>,
    pub(super) secrets: Secrets,
}

impl Connection {
    /// Also gives the server's tools.
    pub(super) async fn open(
        config: &Config,
        lookup: Lookup<'_>,
    ) -> Result<(Self, Vec<Tool>), Problem> {
        let target = config.target()?;
        let runtime = Handle::try_current()
            .map_err(|_| Problem::Config("connecting needs a tokio runtime".into()))?;
        let startup = Duration::from_secs(config.startup_seconds);
        let deadline = Instant::now() + startup;
        let (reports, mut remote) = (Reports::new(), Remote::default());

        // Nearly all servers know `initialize`, and some end or stay silent on any other opening.
        // One that has dropped it answers with an error, and is then opened the newer way.
        let discover =
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        let opening = async {
            let start = ClientLifecycleMode::Initialize;
            match remote.start(&target, config, lookup, &reports, start).await {
                Err(first @ Problem::Rejected(_)) => {
                    remote.start(&target, config, lookup, &reports, discover).await.or(Err(first))
                }
                started => started,
            }
        };
        let opened = timeout_at(deadline, opening).await;
        let service = opened.map_err(|_| remote.silent(startup))??;

        let peer = service.peer().clone();
        let has_tools = peer.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
        let listing = timeout_at(deadline, peer.list_all_tools_with_max_pages(MOST_LIST_PAGES));
        let tools = match listing.await.map_err(|_| remote.silent(startup))? {
            Ok(tools) => tools.items,
            Err(ServiceError::McpError(_)) if !has_tools => Vec::new(),
            Err(error) => return Err(remote.explain(error).await),
        };
        let patience = Duration::from_secs(config.timeout_seconds);
        Ok((Self { peer, reports, service: Mutex::new(service), runtime, remote, patience }, tools))
    }

    /// If this future is dropped or times out, the server is told to stop.
    pub(super) async fn call(
        &self,
        tool: String,
        arguments: JsonObject,
        call: &Call,
    ) -> Result<CallToolResult, Problem> {
        let mut reports = self.reports.0.subscribe();
        let parameters = CallToolRequestParams::new(tool).with_arguments(arguments);
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(parameters));
        let sent = self.peer.send_cancellable_request(request, PeerRequestOptions::no_options());
        let handle = match sent.await {
            Ok(handle) => handle,
            Err(error) => return Err(self.remote.explain(error).await),
        };
        let token = handle.progress_token.clone();
        let mut unanswered = Unanswered { connection: self, id: Some(handle.id.clone()) };
        let mut answer = std::pin::pin!(handle.await_response());
        let mut deadline = Instant::now() + self.patience;
        let answer = loop {
            tokio::select! {
                biased;
                answer = &mut answer => break answer,
                () = self.remote.ended() => break Err(ServiceError::TransportClosed),
                () = sleep_until(deadline) => return Err(self.remote.silent(self.patience)),
                report = reports.recv() => {
                    if let Some(report) = report.ok().filter(|it| it.progress_token == token) {
                        deadline = Instant::now() + self.patience;
                        call.progress(self.remote.line(&progress::describe(&report), 200));
                    }
                }
            }
        };
        unanswered.id = None;
        match answer {
            Ok(ServerResult::CallToolResult(result)) => Ok(result),
            Ok(_) => Err(Problem::Rejected(
                "it did not answer with a tool's result; requests for input and tasks are not \
                 supported"
                    .into(),
            )),
            Err(error) => Err(self.remote.explain(error).await),
        }
    }

    pub(super) async fn close(&self) {
        // Whatever goes wrong, the process is stopped next.
        let _ = self.service.lock().await.close_with_timeout(CLOSE_TIMEOUT).await;
        if let Some(process) = &self.remote.process {
            process.stop().await;
            process.kill();
        }
    }
}

struct Unanswered<'a> {
    connection: &'a Connection,
    id: Option<RequestId>,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let peer = self.connection.peer.clone();
            let notice = CancelledNotificationParam::new(Some(id), Some("not awaited".into()));
            self.connection
                .runtime
                .spawn(async move { peer.notify_cancelled(notice).await.is_ok() });
        }
    }
}

impl Remote {
    async fn start(
        &mut self,
        target: &Target<'_>,
        config: &Config,
        lookup: Lookup<'_>,
        reports: &Reports,
        mode: ClientLifecycleMode,
    ) -> Result<Service, Problem> {
        *self = Self::default();
        match *target {
            Target::Command(program) => {
                let (process, output, input) =
                    Process::start(program, config, lookup, &mut self.secrets)?;
                self.process = Some(process);
                self.shake_hands((output, input), reports, mode).await
            }
            Target::Url(url) => {
                let transport = http::transport(url, config, lookup, &mut self.secrets)?;
                self.shake_hands(transport, reports, mode).await
            }
        }
    }

    async fn shake_hands<E: std::error::Error + Send + Sync + 'static, A>(
        &self,
        transport: impl IntoTransport<RoleClient, E, A>,
        reports: &Reports,
        mode: ClientLifecycleMode,
    ) -> Result<Service, Problem> {
        Err(match serve_client_with_lifecycle(reports.clone(), transport, mode).await {
            Ok(service) => return Ok(service),
            Err(ClientInitializeError::TransportError { error, .. }) => {
                self.explain(ServiceError::TransportSend(error)).await
            }
            Err(ClientInitializeError::ConnectionClosed(_)) => {
                self.explain(ServiceError::TransportClosed).await
            }
            Err(other) => {
                Problem::Rejected(self.line(&format!("the handshake failed: {other}"), 500))
            }
        })
    }

    async fn ended(&self) {
        match &self.process {
            Some(process) => drop(process.ended().await),
            None => std::future::pending().await,
        }
    }

    async fn explain(&self, error: ServiceError) -> Problem {
        match (error, &self.process) {
            (ServiceError::TransportSend(_) | ServiceError::TransportClosed, Some(process)) => {
                process.obituary(&self.secrets).await
            }
            (ServiceError::TransportSend(error), None) => {
                http::explain(&*error.error, &self.secrets)
            }
            (ServiceError::TransportClosed, None) => {
                Problem::Gone("the connection is closed".into())
            }
            (ServiceError::McpError(error), _) => Problem::Rejected(
                self.line(&format!("error {}: {}", error.code.0, error.message), 2000),
            ),
            (ServiceError::ResponseTooLarge { max_line_length }, _) => {
                Problem::Rejected(format!("its answer is larger than {max_line_length} bytes"))
            }
            (other, _) => Problem::Rejected(self.line(&other.to_string(), 500)),
        }
    }

    fn silent(&self, waited: Duration) -> Problem {
        let words = self.process.as_ref().map(|process| process.last_words(&self.secrets));
        Problem::Silent { waited, detail: words.unwrap_or_default() }
    }

    fn line(&self, text: &str, most: usize) -> String {
        one_line(&self.secrets.scrub(text), most)
    }
}
