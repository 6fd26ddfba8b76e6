//! One of a server's tools, as a tool of ours.

use std::sync::Arc;

use futures::FutureExt;
use serde_json::{Value, json};

use super::connection::Connection;
use super::{Problem, content, names};
use crate::parts::one_line;
use crate::{Call, Effect, Error, ErrorKind, FnTool, Output};

const MOST_DESCRIPTION_CHARACTERS: usize = 2000;
/// How many times its patience a call may last while it reports progress.
const EXTENSIONS: u32 = 10;

/// Where calls of one tool go.
struct Target {
    connection: Arc<Connection>,
    server: String,
    own_name: String,
}

pub(super) fn adapt(
    connection: &Arc<Connection>,
    server: &str,
    tool: &rmcp::model::Tool,
    is_read_only: bool,
) -> FnTool {
    let description = tool.description.as_deref().or(tool.title.as_deref());
    let description = connection.remote.secrets.scrub(description.unwrap_or(&tool.name));
    let description = one_line(&description, MOST_DESCRIPTION_CHARACTERS);
    // Several providers refuse `$schema`, or an object without `properties`.
    let mut parameters = (*tool.input_schema).clone();
    parameters.shift_remove("$schema");
    parameters.insert("type".into(), json!("object"));
    parameters.entry("properties").or_insert_with(|| json!({}));

    let target = Arc::new(Target {
        connection: Arc::clone(connection),
        server: server.to_owned(),
        own_name: tool.name.to_string(),
    });
    let run = move |arguments, call| Arc::clone(&target).call(arguments, call).boxed();
    FnTool::untyped(names::qualified(server, &tool.name), description, parameters.into(), run)
        // Even a tool that only reads sends its arguments away, so it needs a grant as well.
        .with_effect(if is_read_only { Effect::Network } else { Effect::External })
        .with_timeout(connection.patience * EXTENSIONS)
}

impl Target {
    async fn call(self: Arc<Self>, arguments: Value, call: Call) -> Result<Output, Error> {
        let Value::Object(arguments) = arguments else {
            return Err(Error::malformed("the arguments are not a JSON object"));
        };
        let result = self.connection.call(self.own_name.clone(), arguments, &call).await;
        let result = result.map_err(|problem| self.failure(problem))?;
        let text = content::bounded(&self.connection.remote.secrets.scrub(&content::text(&result)));
        if result.is_error == Some(true) { Err(Error::new(text)) } else { Ok(text.into()) }
    }

    fn failure(&self, problem: Problem) -> Error {
        let (kind, cause, advice) = match problem {
            Problem::Silent { .. } => (ErrorKind::TimedOut, "silent", ". It was told to stop"),
            Problem::Gone(_) => (ErrorKind::Failed, "gone", ". Go on without its tools"),
            Problem::Unreachable(_) => (ErrorKind::Failed, "unreachable", ""),
            _ => (ErrorKind::Failed, "rejected", ""),
        };
        let error = super::Error { server: self.server.clone(), problem };
        Error::of(kind, format!("{error}{advice}")).because(cause)
    }
}
