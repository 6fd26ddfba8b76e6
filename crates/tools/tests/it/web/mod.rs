//! Every request goes to a loopback server that the test started.

mod fetching;
mod pdf;
mod reading;
mod searching;

use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use jig_tools::web::{Config, Error, Fetcher};

struct Site {
    port: u16,
    /// Each request's target and headers.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` gets each request's target.
    async fn start(answer: impl Fn(&str) -> Response + Clone + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let requests: Arc<Mutex<Vec<String>>> = Arc::default();
        let log = Arc::clone(&requests);
        let app = axum::Router::new().fallback(move |request: Request| {
            let header = |(name, value): (_, &axum::http::HeaderValue)| {
                format!("\n{name}: {}", value.to_str().unwrap())
            };
            let headers: String = request.headers().iter().map(header).collect();
            log.lock().unwrap().push(format!("{}{headers}", request.uri()));
            std::future::ready(answer(&request.uri().to_string()))
        });
        tokio::spawn(axum::serve(listener, app).into_future());
        Self { port, requests }
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn allowing(hosts: &[&str]) -> Config {
    let mut config = Config::default();
    config.allow = hosts.iter().map(|&host| host.into()).collect();
    config
}

/// Serves `body` and fetches it. The server's address reads `SITE` in the text.
async fn served(content_type: &'static str, body: impl Into<Vec<u8>>) -> Result<String, Error> {
    let body = body.into();
    let site =
        Site::start(move |_| ([("content-type", content_type)], body.clone()).into_response());
    let site = site.await;
    let page = Fetcher::new(&allowing(&["127.0.0.1"]))?.fetch(&site.url("/docs/page")).await?;
    Ok(page.text.replace(&site.url(""), "SITE"))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
