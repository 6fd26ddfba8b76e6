use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::{Value, json};

use super::address::Address;
use super::deadline::Deadlines;
use super::endpoint::{self, Endpoint};
use super::secret::Secret;
use super::{HttpModel, Provider, Routing};
use crate::{Api, Error, ErrorKind, net};

const DEFAULT_MAX_REPLY_BYTES: usize = 128 << 20;

/// Options for an [`HttpModel`].
#[derive(Clone)]
#[must_use]
pub struct HttpModelBuilder {
    name: String,
    provider: Option<Provider>,
    api: Option<Api>,
    base_url: Option<String>,
    key: Option<Secret>,
    headers: Vec<(String, Secret)>,
    body: Vec<(String, Value)>,
    connect_timeout: Duration,
    deadlines: Deadlines,
    max_reply_bytes: usize,
}

impl HttpModelBuilder {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            provider: None,
            api: None,
            base_url: None,
            key: None,
            headers: Vec::new(),
            body: Vec::new(),
            connect_timeout: net::CONNECT_TIMEOUT,
            deadlines: Deadlines::default(),
            max_reply_bytes: DEFAULT_MAX_REPLY_BYTES,
        }
    }

    /// Uses `provider` for the part of the name before the `/`, in place of a built-in one.
    pub fn provider(mut self, provider: Provider) -> Self {
        self.provider = Some(provider);
        self
    }

    /// Replaces the protocol that the provider uses for this model.
    pub fn api(mut self, api: Api) -> Self {
        self.api = Some(api);
        self
    }

    /// Replaces the provider's own address. The protocol's path, such as `/chat/completions`, is
    /// added to it.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// Sets the key, which is sent to this endpoint only.
    pub fn api_key(mut self, key: impl AsRef<str>) -> Self {
        self.key = endpoint::key(key.as_ref());
        self
    }

    /// Takes the key from the provider's variable, unless one is set already. Set the
    /// [provider](Self::provider) first.
    pub fn api_key_from_env(self) -> Self {
        match self.chosen_provider().ok().and_then(Provider::key_from_env) {
            Some(key) if self.key.is_none() => self.api_key(key),
            _ => self,
        }
    }

    /// Sends a header with every request, in place of any other of that name.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), Secret(value.into())));
        self
    }

    /// Sets a field of every conversation's request. An object is merged into the one that is
    /// there, and `null` removes a field.
    pub fn body_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.body.push((name.into(), value.into()));
        self
    }

    /// Chooses among OpenRouter's upstream hosts.
    pub fn routing(self, routing: Routing) -> Self {
        self.body_field("provider", json!(routing))
    }

    /// Sets how long connecting may take. The default is 15 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// Sets how long the server may send no byte at all. The default is five minutes for a stream
    /// from a hosted provider, and otherwise ten.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.deadlines.idle = Some(timeout);
        self
    }

    /// Sets how long the server may send nothing but keep-alives. The default is twice the idle
    /// timeout, and ten minutes at least.
    pub fn progress_timeout(mut self, timeout: Duration) -> Self {
        self.deadlines.progress = Some(timeout);
        self
    }

    /// Sets how long a whole call may take. The default is an hour.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.deadlines.total = Some(timeout);
        self
    }

    /// Sets how many bytes a response may have, framing included. The default is 128 MiB.
    pub fn max_reply_bytes(mut self, bytes: usize) -> Self {
        self.max_reply_bytes = bytes;
        self
    }

    /// Checks the options. Nothing is sent yet.
    pub fn build(self) -> Result<HttpModel, Error> {
        let (provider, (prefix, model)) = (self.chosen_provider()?, self.split_name());
        let named = [Some(model), provider.default_model()];
        let model = named.into_iter().flatten().find(|model| !model.trim().is_empty());
        let model = model.ok_or_else(|| config(format!("name a model: {prefix}/MODEL")))?;
        let name = format!("{prefix}/{model}");
        let mut profile = provider.profile(model);
        profile.api = self.api.unwrap_or(profile.api);

        let base = self.base_url.as_deref().or(provider.base_url_for(profile.api));
        let base = base.ok_or_else(|| config(format!("{name} needs a base URL")))?;
        let address = Address::parse(base, profile.api)?;
        let is_own_address = self.base_url.is_none();
        let is_hosted = is_own_address && provider.is_hosted();
        let variables = provider.key_variables().collect::<Vec<_>>().join(" or ");
        if self.key.is_none() && is_hosted && !variables.is_empty() {
            return Err(config(format!("{name} needs a key: set {variables}")));
        }
        // A proxy's `localhost` is not ours, and nobody who names `ollama` means that one.
        let is_direct = is_own_address && provider.is_local();
        let endpoint = Endpoint {
            name,
            provider: prefix.to_owned(),
            model: model.to_owned(),
            client: endpoint::client(&address, self.connect_timeout, is_direct)?,
            address,
            headers: self.extra_headers(provider)?,
            body: provider.body.clone().into_iter().chain(self.body.clone()).collect(),
            profile,
            deadlines: Deadlines { is_hosted, ..self.deadlines },
            max_reply_bytes: self.max_reply_bytes,
        };
        endpoint.request_headers(self.key.as_ref(), Some(""))?;
        Ok(HttpModel { endpoint: Arc::new(endpoint), key: self.key })
    }

    fn split_name(&self) -> (&str, &str) {
        self.name.split_once('/').unwrap_or((&self.name, ""))
    }

    fn chosen_provider(&self) -> Result<&Provider, Error> {
        let (prefix, _) = self.split_name();
        self.provider.as_ref().or(Provider::named(prefix)).ok_or_else(|| {
            let known = Provider::all().iter().map(Provider::name).collect::<Vec<_>>().join(", ");
            config(format!(
                "unknown provider `{prefix}`: write PROVIDER/MODEL, with one of {known}"
            ))
        })
    }

    fn extra_headers(&self, provider: &Provider) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        let own = self.headers.iter().map(|(name, value)| (name, value));
        for (name, Secret(value)) in provider.headers.iter().chain(own) {
            let header = endpoint::header_name(name)?;
            let mut value = HeaderValue::from_str(value.trim())
                .map_err(|_| config(format!("the header `{name}` holds a control character")))?;
            value.set_sensitive(true);
            headers.try_insert(header, value).map_err(|_| config("too many headers".into()))?;
        }
        Ok(headers)
    }
}

/// Addresses, headers and body fields can hold credentials, so they are left out.
impl std::fmt::Debug for HttpModelBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut builder = f.debug_struct("HttpModelBuilder");
        builder.field("name", &self.name).field("api", &self.api).finish_non_exhaustive()
    }
}

fn config(message: String) -> Error {
    Error::new(ErrorKind::Config, message)
}
