use super::*;

#[tokio::test]
async fn only_the_page_with_its_token_gets_in() {
    let machine = Machine::new();
    let (page, other) =
        (machine.serve(Scripted::new()).await, machine.serve(Scripted::new()).await);
    let port = page.origin.strip_prefix("http://127.0.0.1:").unwrap();
    let bare = |path: &str| page.without_token(Method::GET, path);
    let own = || page.request(Method::GET, "home");
    let cases = [
        (own(), 200),
        (own().header("origin", &page.origin), 200),
        (own().header("host", format!("localhost:{port}")), 200),
        (bare("/"), 200),
        (bare("/../Cargo.toml"), 404),
        (bare("/api/home"), 401),
        (bare("/api/sessions/any/events"), 401),
        (bare(&format!("/api/home?token={}", page.token)), 401),
        (bare("/api/home").header("cookie", format!("token={}", page.token)), 401),
        (bare("/api/home").bearer_auth(&other.token), 401),
        (bare("/api/home").bearer_auth(&page.token[..63]), 401),
        (own().header("origin", &other.origin), 403),
        (own().header("origin", "https://example.com"), 403),
        (own().header("origin", "null"), 403),
        (own().header("host", format!("example.com:{port}")), 403),
        (own().header("host", format!("localhost.example.com:{port}")), 403),
        (bare("/").header("host", "127.0.0.1"), 403),
        (page.without_token(Method::OPTIONS, "/api/sessions").header("origin", &other.origin), 403),
    ];
    for (number, (request, status)) in cases.into_iter().enumerate() {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), status, "case {number}");
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        assert!(!response.headers().contains_key("access-control-allow-origin"));
        assert!(!response.text().await.unwrap().contains(&page.token));
    }
}

#[tokio::test]
async fn bad_requests_are_refused_with_their_cause_and_start_nothing() {
    let machine = Machine::new();
    let page = machine.serve(Scripted::new()).await;
    let cases = [
        (json!({"goal": " "}), 400, "the goal is empty"),
        (json!({"goal": "x".repeat(100_001)}), 400, "longer than 100000 bytes"),
        (json!({"goal": "x".repeat(1 << 20)}), 413, "longer than 1048576 bytes"),
        (json!({"kind": "walk"}), 400, "unknown variant `walk`"),
        (json!({"root": "nowhere"}), 400, "does not exist"),
        (json!({"root": "fees.ini"}), 400, "is not a folder"),
        (json!({"strategy": "planed"}), 400, "did you mean `planned`"),
        (json!({"model": "nobody/x"}), 400, "unknown provider `nobody`"),
        (json!({"model": "openai/x"}), 400, "OPENAI_API_KEY"),
        (json!({"model": "embedded", "kind": "chat"}), 400, "needs a model that can use tools"),
        (json!({"council": ["test/main"]}), 400, "a council needs 2"),
        (json!({"checks": ["grep 'x"]}), 400, "grep 'x"),
        (json!({"max_cost": -1}), 400, "above 0"),
    ];
    for (fields, status, words) in cases {
        let mut body = json!({"kind": "run", "goal": "Raise the rate to 3"});
        body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        page.refuses("sessions", body, status, words).await;
    }
    // A trace can be named by its path on the command line, and never here.
    page.refuses("sessions/..%2F..%2Ftrace.jsonl/apply", json!({}), 404, "no such run").await;
    let unknown = page.request(Method::GET, "sessions/none/events").send().await.unwrap();
    assert_eq!(unknown.status(), 404);
    assert_eq!(page.get("sessions").await, json!({"sessions": []}));
}

#[cfg(unix)]
#[tokio::test]
async fn the_launch_file_is_private_and_gone_once_it_has_served() {
    use std::os::unix::fs::PermissionsExt;

    let machine = Machine::new();
    let server = machine.options().bind().await.unwrap();
    let file = server.launch_file().unwrap();
    assert!(fs::read_to_string(&file).unwrap().contains(&server.url()));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let page = Page::open(server);
    page.without_token(Method::GET, "/api/home").send().await.unwrap();
    assert!(file.exists());
    page.get("home").await;
    assert!(!file.exists());
}

#[tokio::test]
async fn a_confined_command_reads_neither_a_stored_key_nor_a_launch_file() {
    if jig_sandbox::Confined::new().is_err() && std::env::var_os("CI").is_none() {
        return;
    }
    let machine = Machine::new();
    machine.write("jig/config/config.toml", "");
    machine.write("jig/open.txt", "beside-the-keys");
    let waiting = machine.options().bind().await.unwrap();
    let launch = waiting.launch_file().unwrap();
    let jig = machine.path("jig").display().to_string();
    let line = format!("cat {jig}/open.txt {jig}/config/credentials.toml {}", launch.display());
    let page = machine.serve(finish(edit(command(Scripted::new(), &line)))).await;
    page.send(Method::PUT, "keys/openai", json!({"key": "sk-0123456789"})).await;

    let watch = page.settled(&page.run().await).await;
    let ran = watch.events.iter().find(|event| event["tool"] == "run_command").unwrap().to_string();
    assert!(ran.contains("beside-the-keys"), "{ran}");
    assert!(!ran.contains("[keys]") && !ran.contains("#token"), "{ran}");
}
