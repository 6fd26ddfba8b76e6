//! A model on loopback that follows a script, and fails three requests in ten.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::process::sleeper;

/// About 64,000 tokens. A longer request is refused, so that a long run has to compact.
const CONTEXT_BYTES: usize = 256_000;
const STREAM: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";

#[derive(Default)]
pub(crate) struct Counts {
    pub(crate) requests: AtomicU64,
    pub(crate) faults: AtomicU64,
}

pub(crate) async fn start() -> io::Result<(String, Arc<Counts>)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let (url, counts) = (format!("http://{}", listener.local_addr()?), Arc::<Counts>::default());
    let shared = Arc::clone(&counts);
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(serve(socket, Arc::clone(&shared)));
        }
    });
    Ok((url, counts))
}

async fn serve(socket: TcpStream, counts: Arc<Counts>) -> Option<()> {
    let (mut socket, mut head) = (BufReader::new(socket), String::new());
    while socket.read_line(&mut head).await.ok()? > 2 {}
    let length = head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok())?;
    let mut body = vec![0; length];
    socket.read_exact(&mut body).await.ok()?;
    let refusal = |status: &str, message: &str| {
        let body = json!({"error": {"message": message}});
        format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}")
    };
    if length > CONTEXT_BYTES {
        let refusal = refusal("400 Long", "This model's maximum context length is 64000 tokens");
        return socket.write_all(refusal.as_bytes()).await.ok();
    }

    let (step, name, arguments) = next_call(&serde_json::from_slice(&body).ok()?)?;
    let event = |data: Value| format!("data: {data}\n\n");
    let function = json!({"name": name, "arguments": arguments.to_string()});
    let call = json!({"index": 0, "id": step.to_string(), "function": function});
    let half = STREAM.to_owned() + &event(json!({"choices": [{"delta": {"tool_calls": [call]}}]}));
    let end = json!({
        "choices": [{"delta": {}, "finish_reason": "tool_calls"}],
        "usage": {"prompt_tokens": length / 4, "completion_tokens": 20},
    });

    let die = fastrand::Rng::with_seed(counts.requests.fetch_add(1, Relaxed)).u8(..100);
    counts.faults.fetch_add(u64::from(die < 30), Relaxed);
    let response = match die {
        0..6 => refusal("429 Slow\r\nretry-after: 0.002", "slow down"),
        6..12 => refusal("503 No", "overloaded"),
        12..18 => half + &event(json!({"error": {"code": 502, "message": "lost"}})),
        18..30 => half,
        _ => half + &event(end) + "data: [DONE]\n\n",
    };
    socket.write_all(response.as_bytes()).await.ok()?;
    match die {
        18..24 => socket.get_ref().set_zero_linger().ok(),
        // Stalls until the client gives up.
        24 => socket.read_u8().await.ok().map(drop),
        _ => None,
    }
}

/// The model's name is `RATE-STEPS`, and a call's id is its step, so a retry gets the same call.
/// With no steps, it runs a command that never ends.
fn next_call(request: &Value) -> Option<(u64, &'static str, Value)> {
    let (rate, steps) = request["model"].as_str()?.split_once('-')?;
    let steps: u64 = steps.parse().ok()?;
    let mut ids = request["messages"].as_array()?.iter().rev().map(|it| &it["tool_call_id"]);
    let step = ids.find_map(|id| id.as_str()?.parse::<u64>().ok()).unwrap_or(0) + 1;
    let edit = |path: &str, old: String, new: String| {
        ("edit_file", json!({"path": path, "old_string": old, "new_string": new}))
    };
    let run = |command: String| ("run_command", json!({"command": command}));
    let lap = step / 4;
    let (name, arguments) = match step % 4 {
        _ if steps == 0 => run(format!("{} & touch hanging; wait", sleeper())),
        _ if step >= steps => ("finish", json!({"summary": "Done."})),
        _ if step + 1 == steps => edit("fees.ini", "rate=old".into(), format!("rate={rate}")),
        1 => ("read_file", json!({"path": "laps.py"})),
        2 => edit("laps.py", format!("LAPS = {lap}\n"), format!("LAPS = {}\n", lap + 1)),
        3 => run(format!("setsid {} >/dev/null 2>&1 & seq {step} {}", sleeper(), step + 200)),
        _ => ("search_text", json!({"pattern": format!("LAPS = {lap}")})),
    };
    Some((step, name, arguments))
}
