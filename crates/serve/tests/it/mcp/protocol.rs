use std::sync::{Mutex, mpsc};

use jig_edit::gate::{Gate, Objection, Subject};
use serde_json::{Value, json};

use super::{FEES, Host, Project, call, hello, request, text};

#[tokio::test]
async fn each_version_of_the_handshake_is_spoken() {
    let project = Project::new();
    let known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"].map(|it| (it, it));
    for (asked, agreed) in known.into_iter().chain([("2099-01-01", "2025-11-25")]) {
        let answers = project.exchange(hello(asked) + &call(1, "list_files", Value::Null)).await;
        assert_eq!(answers[0]["result"]["protocolVersion"], agreed);
        assert!(answers[0]["result"]["instructions"].as_str().unwrap().contains("/project"));
        assert_eq!(text(&answers[1]), "fees.py");
    }
}

#[tokio::test]
async fn a_bad_line_gets_an_error_and_the_next_is_served() {
    let project = Project::new();
    let creation = |content: &str| {
        call(7, "create_file", json!({"path": "a", "content": "@"})).replace("\"@\"", content)
    };
    let cases: [(Vec<u8>, i32, Option<u64>); 11] = [
        ("hello\n".into(), -32700, None),
        (b"\xff\xfe\n".into(), -32700, None),
        (creation(r#""\ud83d""#).into(), -32700, Some(7)),
        (creation(&("[".repeat(9999) + &"]".repeat(9999))).into(), -32700, Some(7)),
        (creation(&format!(r#""\"}}{}""#, "x".repeat(16 << 20))).into(), -32600, Some(7)),
        (creation(&format!("[{}0]", "0,".repeat(200_000))).into(), -32600, Some(7)),
        ("[]\n".into(), -32600, None),
        ("{\"id\": 7}\n".into(), -32600, Some(7)),
        ("{\"jsonrpc\": \"2.0\", \"id\": {}, \"method\": \"ping\"}\n".into(), -32600, None),
        (request(7, "tools/call", json!({})).into(), -32602, Some(7)),
        (request(7, "no/such", json!({})).into(), -32601, Some(7)),
    ];
    for (line, code, id) in cases {
        let last = call(9, "list_files", json!({}));
        let input = [hello("2025-11-25").as_bytes(), &line, last.trim_end().as_bytes()].concat();
        let mut answers = project.exchange(input).await;
        assert_eq!(text(&answers.pop().unwrap()), "fees.py");
        answers.retain(|answer| answer["id"] != 0);
        let errors: Vec<_> = answers.iter().map(|it| (&it["error"]["code"], &it["id"])).collect();
        assert_eq!(errors, [(&json!(code), &json!(id))]);
    }
}

#[tokio::test]
async fn what_asks_for_no_answer_gets_none_even_before_the_handshake() {
    let noise = r#"
        {"jsonrpc": "2.0", "id": 5, "result": {}}
        {"jsonrpc": "2.0", "error": {"code": -32700, "message": "echoed"}}
        {"jsonrpc": "2.0", "method": "notifications/unheard_of", "params": 3}
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}}
    "#;
    let (hello, ping) = (hello("2025-11-25"), request(1, "ping", Value::Null));
    let answers = Project::new().exchange(format!("{noise}\r\n\u{feff}{hello}{noise}{ping}")).await;
    assert_eq!(answers[1..], [json!({"jsonrpc": "2.0", "id": 1, "result": {}})]);
}

#[tokio::test]
async fn calls_sent_at_once_take_effect_in_order_and_all_end_before_the_server() {
    let project = Project::new();
    project.write("count.txt", "at 0\n");
    let mut input = hello("2025-11-25");
    for step in 1..=150 {
        let (old, new) = (format!("at {}", step - 1), format!("at {step}"));
        let edit = json!({"path": "count.txt", "old_string": old, "new_string": new});
        input += &call(step * 2 - 1, "edit_file", edit);
        input += &call(step * 2, "read_file", json!({"path": "count.txt"}));
    }
    let answers = project.exchange(input).await;
    for step in 1..=150 {
        assert_eq!(text(&answers[step * 2]), format!("1|at {step}\n"));
    }
}

/// Keeps an edit from its write until it is released.
struct Holding {
    entered: tokio::sync::mpsc::UnboundedSender<()>,
    released: Mutex<mpsc::Receiver<()>>,
}

impl Gate for Holding {
    fn check(&self, _: &Subject<'_>) -> Result<(), Objection> {
        self.entered.send(()).unwrap();
        let _ = self.released.lock().unwrap().recv();
        Ok(())
    }
}

#[tokio::test]
async fn a_cancelled_edit_is_not_written_whether_it_runs_or_waits() {
    let project = Project::new();
    let (entered, mut is_in_gate) = tokio::sync::mpsc::unbounded_channel();
    let (release, released) = mpsc::channel::<()>();
    let gate = Holding { entered, released: Mutex::new(released) };
    let mut host = Host::of(project.server().workbench(|bench| bench.gate(gate))).await;
    let edit = json!({"path": "fees.py", "old_string": "return 4", "new_string": "return 5"});
    host.send(&call(2, "edit_file", edit)).await;
    host.send(&call(3, "delete_file", json!({"path": "fees.py"}))).await;
    is_in_gate.recv().await.unwrap();
    for id in [3, 2] {
        let (method, params) = ("notifications/cancelled", json!({"requestId": id}));
        host.send(&format!("{}\n", json!({"jsonrpc": "2.0", "method": method, "params": params})))
            .await;
    }
    assert_eq!(host.ask(&request(4, "ping", json!({}))).await["id"], 4);
    drop(release);
    assert_eq!(host.call("list_files", json!({})).await, "fees.py");
    assert_eq!(project.read("fees.py"), FEES);
}

#[tokio::test]
async fn a_host_that_closes_the_output_ends_the_server() {
    let [(mut requests, input), (output, answers)] = [4096; 2].map(tokio::io::duplex);
    drop(answers);
    let hello = hello("2025-11-25");
    tokio::io::AsyncWriteExt::write_all(&mut requests, hello.as_bytes()).await.unwrap();
    Project::new().server().serve(input, output).await.unwrap();
}
