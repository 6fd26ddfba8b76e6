use std::io::Write;

use jig_llm::{Delta, Error, OnDelta, Reply, Request};
use tokio::sync::Notify;

use super::*;

#[tokio::test]
async fn a_run_is_watched_to_its_evidence_and_applied_once() {
    let machine = Machine::new();
    let page = machine.serve(finish(edit(Scripted::new()))).await;
    let run = page.run().await;
    let watch = page.settled(&run).await;
    let finished = watch.last("finished");
    assert_eq!([&finished["status"], &finished["assessment"]["verdict"]], ["verified"; 2]);
    assert!(finished["patch"].as_str().unwrap().ends_with("-rate=2\n+rate=3\n"));
    assert_eq!(
        finished["markdown"][0]["children"][1],
        json!({"tag": "strong", "children": ["rate"]})
    );
    assert!(finished["changes"].is_null() && watch.last("started")["settings"].is_null());
    assert_eq!((machine.fees().as_str(), machine.scratch_trees()), ("rate=2\n", 0));

    let apply = format!("{run}/apply");
    page.post(&format!("{run}/discard"), json!({})).await;
    assert_eq!(page.settled(&run).await.state["decision"], "discarded");
    machine.write("project/fees.ini", "rate=9\n");
    page.refuses(&apply, json!({}), 409, "changed meanwhile: fees.ini").await;
    machine.write("project/fees.ini", "rate=2\n");
    assert_eq!(page.post(&apply, json!({})).await["files"], json!(["fees.ini"]));
    assert_eq!(machine.fees(), "rate=3\n");
    page.refuses(&apply, json!({}), 409, "applied already").await;
    page.close().await;

    let later = machine.serve(Scripted::new()).await;
    let listed = &later.get("sessions?root=.").await["sessions"][0];
    assert_eq!([&listed["status"], &listed["decision"]], ["verified", "applied"]);
    assert_eq!(later.get("sessions?root=..").await["sessions"], json!([]));
    assert_eq!(later.get("home").await["recent"], json!([machine.path("project")]));
    assert_eq!(later.settled(&run).await.events, watch.events);
}

#[tokio::test]
async fn a_lost_connection_loses_no_event_and_no_question() {
    let machine = Machine::new();
    let [yes, no] = ["yes", "no"].map(|name| format!("touch {}", machine.path(name).display()));
    let page = machine.serve(finish(edit(command(command(Scripted::new(), &yes), &no)))).await;
    let run = page.run().await;
    let mut first = page.watch(&run, 0).await;
    let question = first.question().await;
    assert_eq!([&question["kind"], &question["subject"]], ["command", &yes]);
    drop(first.response);

    let mut second = page.watch(&run, first.cursor).await;
    assert_eq!(second.question().await, question);
    let (answer, agreed) =
        (format!("{run}/answer"), json!({"question": question["id"], "yes": true}));
    page.post(&answer, agreed.clone()).await;
    second.until(|state| state["questions"][0]["subject"] == no).await;
    // A second click must not answer the next question.
    page.refuses(&answer, agreed, 409, "no longer open").await;
    page.post(&answer, json!({"question": second.question().await["id"], "yes": false})).await;
    second.until(|state| state["running"] == false).await;

    assert_eq!([first.events, second.events].concat(), page.settled(&run).await.events);
    assert!(machine.path("yes").exists() && !machine.path("no").exists());
}

#[tokio::test]
async fn a_legacy_encoding_is_shown_as_text_and_applied_as_it_was() {
    let machine = Machine::new();
    fs::write(machine.path("project/fees.ini"), b"; caf\xe9\nrate=2\n").unwrap();
    let page = machine.serve(finish(edit(Scripted::new()))).await;
    let run = page.run().await;
    let shown = page.settled(&run).await.last("finished")["patch"].to_string();
    assert!(shown.contains("; café"), "{shown}");
    page.post(&format!("{run}/apply"), json!({})).await;
    assert_eq!(fs::read(machine.path("project/fees.ini")).unwrap(), b"; caf\xe9\nrate=3\n");
}

/// Streams the start of its answer, and waits to be let on.
struct Hesitant(Arc<Notify>, Scripted);

#[async_trait::async_trait]
impl Model for Hesitant {
    fn name(&self) -> &str {
        "test/main"
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        on_delta(Delta::Text("It is"));
        self.0.notified().await;
        self.1.complete(request).await
    }
}

#[tokio::test]
async fn text_that_is_being_streamed_survives_a_reload() {
    let (machine, go) = (Machine::new(), Arc::new(Notify::new()));
    let page = machine.serve(Hesitant(Arc::clone(&go), Scripted::new().say("It is 2."))).await;
    let run = page.start(json!({"kind": "run", "goal": "What is the rate?", "checks": []})).await;
    let has_draft = |state: &Value| state["drafts"].to_string().contains(r#""text":"It is""#);
    page.watch(&run, 0).await.until(has_draft).await;

    let mut reloaded = page.watch(&run, 0).await;
    reloaded.until(has_draft).await;
    go.notify_one();
    reloaded.until(|state| state["drafts"] == json!({})).await;
    assert_eq!(
        reloaded.last("replied")["markdown"],
        json!([{"tag": "p", "children": ["It is 2."]}])
    );
}

#[tokio::test]
async fn cancelling_withdraws_the_question_and_keeps_the_work() {
    let machine = Machine::new();
    let page = machine.serve(command(edit(Scripted::new()), "true")).await;
    let run = page.run().await;
    let mut watch = page.watch(&run, 0).await;
    watch.question().await;
    page.refuses(&format!("{run}/apply"), json!({"force": true}), 409, "has not finished").await;
    page.post(&format!("{run}/cancel"), json!({})).await;
    watch.until(|state| state["running"] == false).await;
    assert_eq!(watch.last("finished")["status"], "stopped");
    assert_eq!(watch.state["questions"], json!([]));

    page.refuses(&format!("{run}/apply"), json!({}), 409, "only by force").await;
    page.post(&format!("{run}/apply"), json!({"force": true})).await;
    assert_eq!(machine.fees(), "rate=3\n");
}

#[tokio::test]
async fn a_run_that_cannot_begin_says_why() {
    let machine = Machine::new();
    let page = machine.serve(Scripted::new()).await;
    let run =
        page.start(json!({"kind": "run", "goal": "Raise it", "checks": ["no-such-check"]})).await;
    assert!(page.settled(&run).await.state["error"].as_str().unwrap().contains("no-such-check"));
    assert_eq!(page.get("sessions").await["sessions"][0]["status"], "failed");
}

#[tokio::test]
async fn a_long_run_in_another_process_is_followed_but_not_steered() {
    let machine = Machine::new();
    let folder = Home::at(machine.path("jig")).runs().unwrap().create().unwrap();
    let (trace, run) =
        (jig_agent::Trace::create(folder.trace()).unwrap(), format!("sessions/{}", folder.id()));
    let mut file = fs::OpenOptions::new().append(true).open(folder.trace()).unwrap();
    let started = json!({"at_ms": 0, "event": "started", "goal": "Count", "root": machine.path("project"),
        "strategy": "direct", "sandbox": "none", "checks": [], "tree": ""});
    let stage = |number: usize| json!({"at_ms": 1, "event": "stage", "doing": number.to_string()});
    let lines: String = (1..5_000).map(|number| format!("{}\n", stage(number))).collect();
    let last = format!("{}\n", stage(5_000));
    write!(file, "{started}\n{lines}{}", &last[..9]).unwrap();

    let page = machine.serve(Scripted::new()).await;
    let mut watch = page.watch(&run, 0).await;
    watch.until(|state| state["running"] == true && state["ours"] == false).await;
    assert_eq!(watch.events.len(), 5_000);
    page.refuses(&format!("{run}/cancel"), json!({}), 409, "not running it").await;

    write!(file, "{}", &last[9..]).unwrap();
    drop(trace);
    watch.until(|state| state["running"] == false).await;
    assert_eq!(watch.events[1..], Vec::from_iter((1..=5_000).map(stage)));
    assert_eq!(page.get("sessions").await["sessions"][0]["status"], "unfinished");
}
