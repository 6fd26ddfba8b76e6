use async_trait::async_trait;
use jig_llm::{Capabilities, Error, Model, OnDelta, Reply, Request};

/// A model whose requests get the settings that they leave open from a template.
pub(super) struct WithDefaults<M> {
    pub(super) model: M,
    pub(super) template: Request,
}

impl<M> WithDefaults<M> {
    fn fill(&self, request: &Request) -> Request {
        let (mut request, template) = (request.clone(), &self.template);
        request.effort = request.effort.or(template.effort);
        request.max_output_tokens = request.max_output_tokens.or(template.max_output_tokens);
        if request.cache == Default::default() {
            request.cache = template.cache;
        }
        request
    }
}

#[async_trait]
impl<M: Model> Model for WithDefaults<M> {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn capabilities(&self) -> Capabilities {
        self.model.capabilities()
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        self.model.stream(&self.fill(request), on_delta).await
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        self.model.complete(&self.fill(request)).await
    }
}
