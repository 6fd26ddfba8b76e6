//! Who is let in, and what a browser may do with the answers.

use std::io;
use std::sync::{Arc, Mutex};

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use tempfile::TempPath;

use super::lock;
use super::refusal::Refusal;

const TOKEN_BYTES: usize = 32;
const HEADERS: [(&str, &str); 8] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    // A link that a model wrote could carry text away in its host's name, with no click.
    ("x-dns-prefetch-control", "off"),
    ("x-frame-options", "DENY"),
];

pub(super) struct Guard {
    port: u16,
    token: String,
    launch_file: Mutex<Option<TempPath>>,
}

impl Guard {
    pub(super) fn new(port: u16) -> io::Result<Self> {
        let mut bytes = [0; TOKEN_BYTES];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        let token = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { port, token, launch_file: Mutex::default() })
    }

    pub(super) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#token={}", self.port, self.token)
    }

    pub(super) fn remove_on_entry(&self, file: TempPath) {
        *lock(&self.launch_file) = Some(file);
    }

    pub(super) fn remove_launch_file(&self) {
        lock(&self.launch_file).take();
    }

    fn check(&self, request: &Request) -> Result<(), Refusal> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let forbidden = |why| Err(Refusal::new(StatusCode::FORBIDDEN, why));
        // Any other name could be one that a web site has pointed at this computer.
        let Some(host) = header(HOST).filter(|host| self.is_own(host)) else {
            return forbidden("Jig answers only as 127.0.0.1 or localhost, on its own port");
        };
        if header(ORIGIN).is_some_and(|origin| origin.strip_prefix(b"http://") != Some(host)) {
            return forbidden("Jig answers only its own page");
        }
        if !request.uri().path().starts_with("/api") {
            return Ok(());
        }
        // A header, since a browser would hand a cookie to every other port on this computer too.
        let token = header(AUTHORIZATION).and_then(|value| value.strip_prefix(b"Bearer "));
        if !token.is_some_and(|token| token.ct_eq(self.token.as_bytes()).into()) {
            let why = "the token is missing or out of date: open the link that `jig ui` printed";
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, why));
        }
        self.remove_launch_file();
        Ok(())
    }

    fn is_own(&self, host: &[u8]) -> bool {
        let host = String::from_utf8_lossy(host);
        let (name, port) = host.split_once(':').unwrap_or((&host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.check(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
