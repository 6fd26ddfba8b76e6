//! Messages over a pair of streams.
//!
//! rmcp's own transport is silent about a line that it cannot parse, knows nothing of the order of
//! calls, reads without limit, and gives up on running calls five seconds after the input ends.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use super::lines::Line;
use super::queue::Queue;

const BUFFER_BYTES: usize = 64 << 10;
/// A host that leaves this many answers unread is not listened to until it catches up.
const MOST_UNWRITTEN: usize = 1024;

pub(super) struct Channels {
    requests: mpsc::Receiver<ClientJsonRpcMessage>,
    answers: mpsc::Sender<ServerJsonRpcMessage>,
}

/// The transport, and the work of reading and of writing for it. `writes` says if a tool does.
pub(super) fn open(
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    writes: impl Fn(&str) -> bool,
) -> (Channels, impl Future<Output = io::Result<()>>, impl Future<Output = io::Result<()>>) {
    let (accepted, requests) = mpsc::channel(1);
    let (answers, unwritten) = mpsc::channel(MOST_UNWRITTEN);
    let reading = read(input, accepted, answers.clone(), writes);
    (Channels { requests, answers }, reading, write(output, unwritten))
}

async fn read(
    input: impl AsyncRead + Unpin,
    accepted: mpsc::Sender<ClientJsonRpcMessage>,
    answers: mpsc::Sender<ServerJsonRpcMessage>,
    writes: impl Fn(&str) -> bool,
) -> io::Result<()> {
    let (mut input, mut queue) = (BufReader::with_capacity(BUFFER_BYTES, input), Queue::default());
    while let Some(line) = Line::read(&mut input).await? {
        let room = answers.reserve().await.map_err(closed)?;
        let (id, bytes) = (line.id(), line.bytes());
        match understand(line) {
            Ok(None) => {}
            Ok(Some(mut message)) => {
                drop(room);
                if let ClientJsonRpcMessage::Request(request) = &mut message
                    && let ClientRequest::CallToolRequest(call) = &mut request.request
                {
                    let place = queue.join(writes(&call.params.name), bytes).await;
                    call.extensions.insert(Arc::new(place));
                }
                accepted.send(message).await.map_err(closed)?;
            }
            Err(error) => room.send(ServerJsonRpcMessage::error(error, id)),
        }
    }
    queue.emptied().await;
    Ok(())
}

/// The message on a line. Nothing if there is none to act on, and none to answer.
fn understand(line: Line) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
    if line.is_blank() {
        return Ok(None);
    }
    let invalid = |why: &'static str| ErrorData::invalid_request(why, None);
    let Value::Object(mut fields) = line.into_json()? else {
        return Err(invalid("send one JSON-RPC object on each line; batches are not supported"));
    };
    let has = |key| fields.contains_key(key);
    // The server asks nothing, and to answer an answer could go on for ever.
    if !has("method") && (has("result") || has("error")) {
        return Ok(None);
    }
    let is_notification = fields.get("method").is_some_and(Value::is_string) && !has("id");
    // Some clients write null for what they leave out.
    if let Some(Value::Object(parameters)) = fields.get_mut("params") {
        parameters.retain(|_, value| !value.is_null());
    }
    match serde_json::from_value(fields.into()) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Ok(Some(request)),
        parsed if is_notification => Ok(parsed.ok()),
        _ => Err(invalid(
            "a request needs \"jsonrpc\": \"2.0\", a string or integer id, a method, and an object \
             for any params",
        )),
    }
}

async fn write(
    mut output: impl AsyncWrite + Unpin,
    mut answers: mpsc::Receiver<ServerJsonRpcMessage>,
) -> io::Result<()> {
    while let Some(answer) = answers.recv().await {
        let mut line = serde_json::to_vec(&answer)?;
        line.push(b'\n');
        output.write_all(&line).await?;
        output.flush().await?;
    }
    Ok(())
}

fn closed<T>(_: mpsc::error::SendError<T>) -> io::Error {
    io::ErrorKind::BrokenPipe.into()
}

impl Transport<RoleServer> for Channels {
    type Error = io::Error;

    fn send(
        &mut self,
        answer: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answers = self.answers.clone();
        async move { answers.send(answer).await.map_err(closed) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.requests.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.requests.close();
        Ok(())
    }
}
