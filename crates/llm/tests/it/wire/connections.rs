//! Deadlines, cancellation, redirects and the size limit.

use std::time::Duration;

use jig_llm::{Api, Delta, Error, ErrorKind, HttpModel, HttpModelBuilder, Model, Reply};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{KEY, connect, fixtures, question};
use crate::server::{Server, read_request, response};

const HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-length: 999999\r\n\r\n";
const WORD: &str = "data: {\"choices\": [{\"delta\": {\"content\": \"a\"}}]}\n\n";
const END: &str = "data: {\"choices\": [{\"finish_reason\": \"stop\"}]}\n\n";
const SHORT: Duration = Duration::from_millis(100);
const PAUSE: Duration = Duration::from_millis(20);

/// A model whose server sends `pieces` with a pause before each, and then nothing. The receiver
/// hears when the client hangs up.
async fn dripping(
    builder: HttpModelBuilder,
    pieces: Vec<&'static str>,
) -> (HttpModel, oneshot::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let model =
        builder.base_url(format!("http://{}", listener.local_addr().unwrap())).build().unwrap();
    let (hang_up, hung_up) = oneshot::channel();
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        read_request(&mut socket).await;
        for piece in pieces {
            sleep(PAUSE).await;
            let _ = socket.write_all(piece.as_bytes()).await;
        }
        let _ = socket.read(&mut [0]).await;
        let _ = hang_up.send(());
    });
    (model, hung_up)
}

fn custom() -> HttpModelBuilder {
    HttpModel::builder("custom/m")
}

async fn ask(builder: HttpModelBuilder, pieces: Vec<&'static str>) -> Result<Reply, Error> {
    dripping(builder, pieces).await.0.stream(&question(), &mut |_| {}).await
}

#[track_caller]
fn check_late(outcome: Result<Reply, Error>, words: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Transient);
    assert!(error.to_string().ends_with(words), "{error}");
}

#[tokio::test]
async fn silence_ends_a_call_before_or_after_the_headers() {
    for pieces in [vec![], vec![HEAD, WORD]] {
        check_late(ask(custom().idle_timeout(SHORT), pieces).await, "sent nothing for 100ms");
    }
}

#[tokio::test]
async fn comments_keep_a_stream_from_being_idle() {
    let pieces =
        [vec![HEAD], vec![": alive\n\n"; 75], vec![WORD, END, "data: [DONE]\n\n"]].concat();
    assert_eq!(ask(custom().idle_timeout(PAUSE * 50), pieces).await.unwrap().message.text(), "a");
}

#[tokio::test]
async fn keep_alives_do_not_keep_a_dead_stream_open() {
    for (api, alive) in [
        (Api::Chat, ": alive\n\n"),
        (Api::Chat, "data: {\"choices\": [{\"delta\": {\"content\": \"\"}}]}\n\n"),
        (Api::Messages, "event: ping\ndata: {\"type\": \"ping\"}\n\n"),
    ] {
        let builder = custom().api(api).progress_timeout(SHORT).timeout(PAUSE * 200);
        check_late(
            ask(builder, [vec![HEAD], vec![alive; 500]].concat()).await,
            "no more of the reply for 100ms",
        );
    }
}

#[tokio::test]
async fn a_reply_that_keeps_coming_meets_the_total_deadline() {
    let builder = custom().progress_timeout(PAUSE * 50).timeout(PAUSE * 75);
    check_late(
        ask(builder, [vec![HEAD], vec![WORD; 500]].concat()).await,
        "did not finish within 1.5s",
    );
}

#[tokio::test]
async fn a_stall_after_the_stop_reason_leaves_the_reply_complete() {
    let reply = ask(custom().idle_timeout(PAUSE * 50), vec![HEAD, WORD, END]).await;
    assert_eq!(reply.unwrap().message.text(), "a");
}

#[tokio::test]
async fn a_deadline_may_be_endless() {
    let builder = custom().idle_timeout(Duration::MAX).timeout(Duration::MAX);
    assert_eq!(
        ask(builder, vec![HEAD, WORD, END, "data: [DONE]\n\n"]).await.unwrap().message.text(),
        "a"
    );
}

#[tokio::test]
async fn dropping_the_future_closes_the_connection() {
    let (model, hung_up) = dripping(custom(), vec![HEAD, WORD]).await;
    let (request, heard) = (question(), tokio::sync::Notify::new());
    let mut hear = |_: Delta<'_>| heard.notify_one();
    tokio::select! {
        reply = model.stream(&request, &mut hear) => panic!("{reply:?}"),
        () = heard.notified() => {}
    }
    timeout(Duration::from_secs(30), hung_up).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_server_that_refuses_or_never_finishes_connecting_is_unreachable() {
    let unheard = TcpSocket::new_v4().unwrap();
    unheard.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    for url in [
        format!("http://{}", unheard.local_addr().unwrap()),
        format!("https://{}", mute.local_addr().unwrap()),
    ] {
        let model =
            custom().base_url(format!("{url}/?key={KEY}")).connect_timeout(SHORT).build().unwrap();
        let error = model.complete(&question()).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unreachable, "{error}");
        assert!(error.to_string().starts_with(&format!("cannot reach {url}: ")), "{error}");
        assert!(!error.to_string().contains(KEY));
    }
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let elsewhere = Server::start(|_| response("200 OK", "")).await;
    for &api in Api::ALL {
        let moved = format!("307 Moved\r\nlocation: {}/there", elsewhere.url);
        let server = Server::start(move |_| response(&moved, "")).await;
        let error = connect(custom().api(api), &server).complete(&question()).await.unwrap_err();
        assert_eq!((error.kind(), error.status()), (ErrorKind::BadRequest, Some(307)));
        assert!(error.to_string().ends_with("/there"), "{error}");
    }
    assert!(elsewhere.received().is_empty());

    let server = Server::start(|head| match head.starts_with("post /here") {
        true => response("200 OK", fixtures::whole(Api::Chat)),
        false => response("308 Moved\r\nlocation: /here", ""),
    })
    .await;
    connect(custom(), &server).complete(&question()).await.unwrap();
    let received = server.received();
    assert!(received[1].0.contains(KEY) && received[1].1 == received[0].1);
}

#[tokio::test]
async fn a_reply_past_the_size_limit_is_refused_without_waiting_for_its_end() {
    for piece in [WORD, "an endless line "] {
        let error = ask(custom().max_reply_bytes(100), [vec![HEAD], vec![piece; 8]].concat())
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadReply);
        assert!(error.to_string().ends_with("more than 100 bytes"), "{error}");
    }
}
