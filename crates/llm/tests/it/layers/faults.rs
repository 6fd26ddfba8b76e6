//! The whole stack, through the HTTP client, against a server that fails three requests in ten.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use futures::future::join_all;
use jig_llm::layers::{Backoff, Ledger, Outcome, Stack};
use jig_llm::{HttpModel, Message, Request};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::watch;

const SEED: u64 = 4;
const CALLS: u64 = 2_000;
const CALLERS: usize = 25;
const IDLE: Duration = Duration::from_millis(400);
const STREAM: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    RateLimit,
    NoCredit,
    Server,
    Reset,
    Stall,
    EarlyClose,
    ErrorInside,
}

use Fault::*;
const FAULTS: [Fault; 7] = [RateLimit, NoCredit, Server, Reset, Stall, EarlyClose, ErrorInside];

/// Each call has its own dice, so that what it meets does not depend on how calls interleave.
type Log = Mutex<Vec<(Rng, Vec<Option<Fault>>)>>;

fn seeded_log() -> Log {
    let mut dice = Rng::with_seed(SEED);
    Mutex::new((0..CALLS).map(|_| (dice.fork(), Vec::new())).collect())
}

fn draw(log: &Log, call: u64) -> Option<Fault> {
    let (dice, attempts) = &mut log.lock().unwrap()[call as usize];
    let fault = dice.choice(FAULTS).filter(|_| dice.u8(..10) < 3);
    attempts.push(fault);
    fault
}

async fn read_call(socket: &mut BufReader<TcpStream>) -> Option<u64> {
    let mut head = String::new();
    while socket.read_line(&mut head).await.ok()? > 2 {}
    let length = head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok())?;
    let mut body = vec![0; length];
    socket.read_exact(&mut body).await.ok()?;
    serde_json::from_slice::<Value>(&body).ok()?["messages"][0]["content"].as_str()?.parse().ok()
}

fn response(call: u64, fault: Option<Fault>) -> String {
    let event = |data: Value| format!("data: {data}\n\n");
    let text = |text: &str| event(json!({"choices": [{"delta": {"content": text}}]}));
    let usage = |output: u64| {
        event(json!({"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": output}}))
    };
    let refusal = |status: &str| format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{{}}");
    let half = format!("{STREAM}{}", text("answer "));
    match fault {
        Some(RateLimit) => refusal("429 Slow\r\nretry-after: 0.002"),
        Some(NoCredit) => refusal("402 Pay"),
        Some(Server) => refusal(["500 No", "502 No", "503 No", "529 No"][call as usize % 4]),
        Some(Reset | Stall | EarlyClose) => half,
        Some(ErrorInside) => {
            half + &usage(1) + &event(json!({"error": {"code": 502, "message": "lost"}}))
        }
        None => {
            let stop = event(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}));
            half + &text(&call.to_string()) + &stop + &usage(2) + "data: [DONE]\n\n"
        }
    }
}

async fn serve(socket: TcpStream, log: Arc<Log>) -> Option<()> {
    let mut socket = BufReader::new(socket);
    let call = read_call(&mut socket).await?;
    let fault = draw(&log, call);
    socket.write_all(response(call, fault).as_bytes()).await.ok()?;
    match fault {
        Some(Reset) => socket.get_ref().set_zero_linger().ok(),
        Some(Stall) => socket.read_u8().await.ok().map(drop),
        _ => None,
    }
}

#[tokio::test]
async fn every_call_completes_once_and_every_attempt_is_in_the_ledger() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, log) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(seeded_log()));
    let server_log = Arc::clone(&log);
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(serve(socket, Arc::clone(&server_log)));
        }
    });

    let (ledger, backoff) =
        (Ledger::default(), Backoff::default().first_wait(Duration::from_millis(1)));
    let mut stack = Stack::new().ledger(ledger.clone()).backoff(backoff);
    for name in ["custom/first", "custom/second", "custom/third"] {
        let model = HttpModel::builder(name).base_url(&url).idle_timeout(IDLE).build().unwrap();
        stack = stack.pool(["key-one", "key-two"].map(|key| model.for_api_key(key)));
    }
    let model = stack.build().unwrap();

    let caller = async |first: u64| {
        for call in (first..CALLS).step_by(CALLERS) {
            let (reply, seen) =
                watch(&model, &Request::new([Message::user(call.to_string())])).await;
            let expected = format!("answer {call}");
            assert_eq!(reply.unwrap().message.text(), expected);
            assert_eq!(seen.rsplit('↺').next(), Some(expected.as_str()));
        }
    };
    join_all((0..CALLERS as u64).map(caller)).await;

    let served: Vec<_> = log.lock().unwrap().iter().flat_map(|(_, met)| met).copied().collect();
    let count = |fault| served.iter().filter(|it| **it == fault).count();
    let faults = served.len() - count(None);
    assert!((27..=33).contains(&(100 * faults / served.len())), "{faults} of {}", served.len());
    assert!(FAULTS.iter().all(|fault| count(Some(*fault)) > 50));

    let attempts = ledger.attempts();
    let (replied, failed): (Vec<_>, Vec<_>) =
        attempts.iter().partition(|it| it.outcome == Outcome::Replied);
    let billed = failed.iter().filter(|it| it.usage.is_some()).count();
    // On a busy machine an attempt can time out by itself, unseen by the server. Otherwise this is 0.
    let slack = failed.iter().filter(|it| it.elapsed >= IDLE).count() - count(Some(Stall));
    assert_eq!(replied.len() as u64, CALLS);
    assert!(
        attempts.len().abs_diff(served.len()) <= slack,
        "{} of {}",
        attempts.len(),
        served.len()
    );
    assert!(billed.abs_diff(count(Some(ErrorInside))) <= slack, "{billed} failures were billed");
    assert!(replied.iter().any(|it| it.model != "custom/first"));
    let total = ledger.total();
    assert_eq!((total.input, total.is_partial), (10 * (CALLS + billed as u64), true));
}
