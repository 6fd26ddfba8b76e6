//! Meters an outside agent's calls on loopback, and keeps the real key from it.

#[cfg(target_os = "linux")]
pub(crate) mod bridge;
mod upstream;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use jig_agent::{Budget, EventKind, EventSink, Stop};
use jig_llm::{ErrorKind, Message, Reply, ReplyDecoder, Usage};
use jig_orchestrate::Event;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use self::upstream::Route;
pub use self::upstream::Upstream;
use crate::lock;
use crate::runner::Tap;

const MOST_BYTES: usize = 64 << 20;
/// The statuses that no request could have avoided, besides 5xx.
const ENDPOINT_FAULTS: &[u16] = &[401, 402, 403, 404, 408, 429];

/// One run's door to the model. It closes on drop.
pub(crate) struct Proxy {
    pub(crate) port: u16,
    pub(crate) meter: Arc<Meter>,
    _server: JoinSet<std::io::Result<()>>,
}

pub(crate) struct Meter {
    upstream: Upstream,
    /// Stands in for the key, so that no other program on this machine can spend through the port.
    pub(crate) token: String,
    budget: Budget,
    tap: Tap,
    /// The limit that a call has run into.
    pub(crate) stop: Mutex<Option<Stop>>,
    /// Why the latest call failed, if that was the endpoint's doing.
    pub(crate) fault: Mutex<Option<String>>,
}

impl Proxy {
    pub(crate) async fn start(
        upstream: Upstream,
        budget: Budget,
        tap: Tap,
    ) -> std::io::Result<Self> {
        let listener = tokio::net::TcpListener::bind(("127.0.0.1", 0)).await?;
        let port = listener.local_addr()?.port();
        let random = |part: u8| RandomState::new().hash_one(part);
        let token = format!("jig-{:016x}{:016x}", random(0), random(1));
        let (stop, fault) = Default::default();
        let meter = Arc::new(Meter { upstream, token, budget, tap, stop, fault });
        let routes = axum::Router::new().fallback(serve).layer(DefaultBodyLimit::max(MOST_BYTES));
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener, routes.with_state(Arc::clone(&meter))).into_future());
        Ok(Self { port, meter, _server: server })
    }
}

async fn serve(
    State(meter): State<Arc<Meter>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let said = headers.values().filter_map(|value| value.to_str().ok());
    if !said.chain(uri.query()).any(|text| text.contains(&meter.token)) {
        return refusal(StatusCode::UNAUTHORIZED, "use the key that this command was given");
    }
    if method == Method::GET && uri.path().ends_with("/models") {
        let models =
            json!({"object": "list", "data": [{"id": meter.upstream.model, "object": "model"}]});
        return document(StatusCode::OK, &models);
    }
    let Some(route) = Route::of(uri.path()).filter(|_| method == Method::POST) else {
        return refusal(StatusCode::NOT_FOUND, "only calls that can be metered are passed on");
    };
    let Ok(request @ Value::Object(_)) = serde_json::from_slice(&body) else {
        return refusal(StatusCode::BAD_REQUEST, "the body is not a JSON object");
    };
    // A task of its own, so that a call is billed even if the agent hangs up.
    let call = tokio::spawn(async move { meter.call(route, &headers, request, body.len()).await });
    call.await
        .unwrap_or_else(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()))
}

impl Meter {
    async fn call(
        &self,
        route: Route,
        headers: &HeaderMap,
        body: Value,
        length: usize,
    ) -> Response {
        let step = match self.budget.begin_step() {
            Ok(step) => step,
            Err(stop) => {
                lock(&self.stop).get_or_insert(stop);
                self.budget.interrupt();
                return refusal(StatusCode::PAYMENT_REQUIRED, &stop.to_string());
            }
        };
        self.emit(EventKind::asked(step, self.upstream.model.clone()));
        let exchange = exchange(self.upstream.request(route, headers, body));
        let (status, headers, mut bytes) =
            match self.tap.share().within(self.budget.within(exchange)).await {
                Ok(Ok(Ok(response))) => response,
                Ok(Ok(Err(why))) => {
                    *lock(&self.fault) = Some(why.clone());
                    return refusal(StatusCode::BAD_GATEWAY, &why);
                }
                Ok(Err(stop)) | Err(stop) => {
                    return refusal(StatusCode::PAYMENT_REQUIRED, &stop.to_string());
                }
            };
        if !status.is_success() {
            bytes = self.hiding_key(&String::from_utf8_lossy(&bytes)).into_bytes();
        }
        let is_fault = status.is_server_error()
            || status.is_redirection()
            || ENDPOINT_FAULTS.contains(&status.as_u16());
        *lock(&self.fault) = match status.is_success() {
            true => self.bill(route, &bytes, length),
            false if is_fault => Some(format!("HTTP {status}")),
            // Gemini reports a bad key with 400, and Anthropic an empty account.
            false => (self.decode(route, &bytes).err())
                .filter(|it| matches!(it.kind(), ErrorKind::Auth | ErrorKind::Quota))
                .map(|it| format!("HTTP {status}: {it}")),
        };
        (status, headers, bytes).into_response()
    }

    /// Servers quote a key that they reject.
    fn hiding_key(&self, text: &str) -> String {
        self.upstream.key.as_ref().map_or_else(|| text.into(), |key| text.replace(key, "[hidden]"))
    }

    fn decode(&self, route: Route, bytes: &[u8]) -> Result<Reply, jig_llm::Error> {
        let mut decoder = ReplyDecoder::new(route.api, &self.upstream.model);
        decoder.push(bytes, &mut |_| {}).and_then(|()| decoder.finish(&mut |_| {}))
    }

    /// Returns the endpoint's fault, if the reply broke off or is none.
    fn bill(&self, route: Route, bytes: &[u8], request_length: usize) -> Option<String> {
        use ErrorKind::{Auth, BadReply, Quota, Transient};

        let decoded = self.decode(route, bytes);
        let error = decoded.as_ref().err();
        let fault = error.filter(|it| matches!(it.kind(), Auth | BadReply | Quota | Transient));
        let fault = fault.map(|it| self.hiding_key(&it.to_string()));
        if error.is_some_and(|it| it.kind() == BadReply && it.usage().is_none()) {
            return fault;
        }
        let mut reply = decoded.unwrap_or_else(|error| {
            let message = error.partial().cloned().unwrap_or_else(|| Message::assistant(""));
            Reply::new(message, error.usage().unwrap_or_default())
        });
        if reply.usage.total() == 0 {
            let written = json!(reply.message).to_string().len();
            reply.usage = Usage::new(request_length as u64 / 4, 0, written as u64 / 4);
            reply.usage.is_estimate = true;
        }
        reply.usage.cost = reply.usage.cost.or(self.upstream.price.map(|it| it.of(&reply.usage)));
        self.budget.charge(reply.usage);
        self.emit(EventKind::replied(reply, self.budget.usage()));
        fault
    }

    fn emit(&self, kind: EventKind) {
        self.tap.emit(&Event::Agent(jig_agent::Event::new("command", kind)));
    }
}

/// The whole response. Nobody watches an agent under test, so a stream need not be passed on live.
async fn exchange(
    request: reqwest::RequestBuilder,
) -> Result<(StatusCode, HeaderMap, Vec<u8>), String> {
    let failed = |error: reqwest::Error| error.without_url().to_string();
    let (mut response, mut bytes) = (request.send().await.map_err(failed)?, Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MOST_BYTES {
            return Err("the reply is over 64 MiB".into());
        }
    }
    let kept = [header::CONTENT_TYPE, header::RETRY_AFTER].into_iter();
    let kept = kept.filter_map(|name| Some((name.clone(), response.headers().get(name)?.clone())));
    Ok((response.status(), kept.collect(), bytes))
}

fn refusal(status: StatusCode, message: &str) -> Response {
    document(status, &json!({"error": {"type": "jig_eval_proxy", "message": message}}))
}

fn document(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}
