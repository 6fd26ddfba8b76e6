use serde::{Deserialize, Serialize};

/// Which of OpenRouter's upstream hosts may serve a model. They differ in quantisation, in speed
/// and in how well they parse tool calls, so pin one to compare runs.
///
/// ```
/// use jig_llm::{HttpModel, Routing};
///
/// let builder = HttpModel::builder("openrouter").routing(Routing::pinned(["deepinfra"]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Routing {
    /// The hosts to try first, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<String>,
    /// The only hosts allowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// Hosts never to use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Whether hosts outside `order` may step in, as they may by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_fallbacks: Option<bool>,
    /// Whether to pass over hosts that would drop a field of the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub require_parameters: Option<bool>,
    /// The precisions allowed, such as `fp8`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantizations: Vec<String>,
    /// `price`, `throughput` or `latency`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sort: Option<String>,
    /// Whether to use only hosts that retain no data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zdr: Option<bool>,
}

impl Routing {
    /// These hosts in this order, and no other.
    pub fn pinned(hosts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let order = hosts.into_iter().map(Into::into).collect();
        Self { order, allow_fallbacks: Some(false), ..Self::default() }
    }
}
