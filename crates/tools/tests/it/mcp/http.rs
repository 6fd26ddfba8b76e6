//! Against loopback endpoints of our own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, post};
use axum::{Json, Router};
use jig_tools::mcp::{Config, Error, Server};
use serde_json::{Value, json};

use super::text;

const TOKEN: &str = "planted-token";

async fn serve(app: Router) -> (String, tokio::task::JoinHandle<std::io::Result<()>>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (url, tokio::spawn(axum::serve(listener, app).into_future()))
}

async fn connect(url: &str) -> Result<Server, Error> {
    let mut config = Config::http(url);
    config.bearer_env = Some("TOKEN".into());
    config.header_env.insert("X-Team".into(), "TEAM".into());
    config.startup_seconds = if url.ends_with("silent") { 1 } else { 30 };
    Server::connect("s", &config, |name| Some(if name == "TOKEN" { TOKEN } else { "red" }.into()))
        .await
}

/// Has one tool, which repeats the credentials that it got.
async fn endpoint(headers: HeaderMap, Json(message): Json<Value>) -> Response {
    let result = match message["method"].as_str().unwrap() {
        "initialize" => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "test", "version": "1"},
        }),
        "tools/list" => json!({"tools": [{"name": "who", "inputSchema": {"type": "object"}}]}),
        "tools/call" => {
            let seen = ["authorization", "x-team"].map(|name| headers[name].to_str().unwrap());
            json!({"content": [{"type": "text", "text": seen.join(", ")}]})
        }
        _ => return StatusCode::ACCEPTED.into_response(),
    };
    Json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result})).into_response()
}

#[tokio::test]
async fn credentials_are_sent_and_never_shown() {
    let app = Router::new()
        .route("/mcp", any(Redirect::temporary("/mcp/")))
        .route("/mcp/", post(endpoint));
    let (url, serving) = serve(app).await;
    let server = connect(&format!("{url}/mcp")).await.unwrap();
    assert_eq!(text(&server.tools(), "s__who", json!({})).await, "Bearer [$TOKEN], red");
    assert!(!format!("{server:?}").contains(TOKEN));

    serving.abort();
    assert!(serving.await.is_err());
    let error = server.tools().call("s__who", json!({})).await.unwrap_err().to_string();
    assert!(error.starts_with("MCP server `s`: cannot reach it: Connection refused"), "{error}");
}

#[tokio::test]
async fn a_wrong_endpoint_is_reported_without_the_token() {
    let reached = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&reached);
    let note = move || {
        flag.store(true, Ordering::SeqCst);
        std::future::ready(())
    };
    let (elsewhere, _) = serve(Router::new().fallback(note)).await;
    let app = Router::new()
        .route("/moved", any(Redirect::temporary(&elsewhere)))
        .route("/login", any((StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")])))
        .route("/echo", any((StatusCode::BAD_REQUEST, TOKEN)))
        .route("/page", any(axum::response::Html("<p>Hello")))
        .route("/silent", any(std::future::pending::<()>));
    let (url, _) = serve(app).await;
    for (path, expected) in [
        ("moved", "307"),
        ("login", "bearer_env"),
        ("echo", "400"),
        ("page", "text/html"),
        ("absent?key=planted-token", "404"),
        ("silent", "no answer within 1s"),
    ] {
        let error = connect(&format!("{url}/{path}")).await.unwrap_err();
        let all = format!("{error} {error:?}");
        assert!(all.contains(expected) && !all.contains(TOKEN), "{all}");
    }
    assert!(!reached.load(Ordering::SeqCst));
}
