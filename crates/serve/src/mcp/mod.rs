//! Jig's edits and lookups as tools for any MCP host.

mod catalog;
mod handler;
mod lines;
mod queue;
mod transport;

use std::io;
use std::path::PathBuf;

use jig_files::Root;
use jig_tools::{Registry, Role, View, Workbench};
use rmcp::service::{QuitReason, ServerInitializeError};
use tokio::io::{AsyncRead, AsyncWrite};

use self::handler::Handler;

/// Serves one project to one host. Edits are written straight to its folder.
#[derive(Clone, Debug)]
#[must_use]
pub struct Server {
    bench: Workbench,
    folder: PathBuf,
    view: View,
    role: Role,
}

impl Server {
    /// A server that reads and edits within `root`.
    pub fn new(root: Root) -> Self {
        let folder = root.path().to_owned();
        Self { bench: Workbench::on(root), folder, view: View::Plain, role: Role::Implementer }
    }

    /// Changes the workbench's settings, such as its gates and what is closed.
    pub fn workbench(self, change: impl FnOnce(Workbench) -> Workbench) -> Self {
        Self { bench: change(self.bench), ..self }
    }

    /// Sets how lines are shown, and with that the form of edit that is offered.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Leaves out the tools that write.
    pub fn read_only(self, is_read_only: bool) -> Self {
        Self { role: if is_read_only { Role::Explorer } else { Role::Implementer }, ..self }
    }

    /// Answers the messages of `input`, one on each line, until it has ended and every call has its
    /// result, or until the host closes `output`.
    ///
    /// # Errors
    /// If either stream fails in any other way.
    pub async fn serve(
        self,
        input: impl AsyncRead + Send + Unpin,
        output: impl AsyncWrite + Send + Unpin,
    ) -> io::Result<()> {
        let tools = self.tools();
        let writes = |name: &str| tools.get(name).is_some_and(|it| !it.effect().is_read_only());
        let (transport, reading, writing) = transport::open(input, output, writes);
        let answering = async {
            match rmcp::serve_server(Handler(self), transport).await {
                Ok(service) => match service.waiting().await? {
                    QuitReason::JoinError(error) => Err(error.into()),
                    _ => Ok(()),
                },
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(io::Error::other(error)),
            }
        };
        match tokio::try_join!(writing, reading, answering) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(()),
        }
    }

    /// The tools for one call. They remember nothing of earlier calls: the host reads and writes
    /// with tools of its own, and for many conversations, so what its model has seen is unknown.
    fn tools(&self) -> Registry {
        let bench = self.bench.fresh().view(self.view);
        bench.tools_for(self.role).merge(bench.extra_tools())
    }
}
