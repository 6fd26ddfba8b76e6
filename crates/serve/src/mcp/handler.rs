//! The protocol's requests, answered from the registry.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::queue::Place;
use super::{Server, catalog};

pub(super) struct Handler(pub(super) Server);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("jig", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalog::instructions(&self.0))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalog::tools(&self.0)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(place) = context.extensions.get::<Arc<Place>>() {
            context.ct.run_until_cancelled(place.turn()).await;
        }
        let mut arguments = request.arguments.unwrap_or_default();
        // A host that makes every field required has its model send null for those it leaves out.
        arguments.retain(|_, value| !value.is_null());
        let call = vec![(request.name.into_owned(), arguments.into())];
        // This starts no call that is already cancelled.
        let mut results = self.0.tools().call_all(call, context.ct.cancelled(), |_, _| {}).await;
        // Even an unknown tool gets a result: many hosts keep protocol errors from their model.
        let result = match results.pop() {
            Some(Ok(output)) => CallToolResult::success(vec![ContentBlock::text(output.text())]),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
            None => return Err(ErrorData::internal_error("the call has no result", None)),
        };
        Ok(result.into())
    }
}
