//! Going on with a run that has ended.

use super::*;

#[tokio::test]
async fn a_run_that_hit_its_limit_is_resumed_by_a_later_server() {
    let machine = Machine::new();
    let page = machine.serve(edit(Scripted::new())).await;
    let body = json!({"kind": "run", "goal": "Raise the rate to 3", "checks": [], "max_steps": 1});
    let run = page.start(body).await;
    assert_eq!(page.settled(&run).await.last("finished")["status"], "stopped");
    page.post(&format!("{run}/discard"), json!({})).await;
    page.close().await;

    let later = machine.serve(finish(command(Scripted::new(), "true"))).await;
    let (resume, more) = (format!("{run}/resume"), json!({"max_steps": 9}));
    machine.write("project/fees.ini", "rate=9\n");
    later.post(&resume, more.clone()).await;
    let refused = later.settled(&run).await;
    assert!(refused.state["error"].as_str().unwrap().contains("have changed"));
    assert!(refused.last("finished")["patch"].as_str().unwrap().contains("+rate=3"));

    machine.write("project/fees.ini", "rate=2\n");
    let resumed = later.post(&resume, more.clone()).await;
    assert!(run.ends_with(resumed["id"].as_str().unwrap()));
    let question = later.watch(&run, 0).await.question().await;
    later.refuses(&resume, more, 409, "still working").await;
    later.post(&format!("{run}/answer"), json!({"question": question["id"], "yes": true})).await;
    let watch = later.settled(&run).await;
    assert_eq!(watch.last("finished")["status"], "unverified");
    assert_eq!(watch.state["decision"], Value::Null);
    later.post(&format!("{run}/apply"), json!({})).await;
    assert_eq!(machine.fees(), "rate=3\n");
}

#[tokio::test]
async fn feedback_starts_a_new_run_from_the_patch_with_the_same_checks() {
    let machine = Machine::new();
    let note = json!({"path": "note.txt", "content": "Raised.\n"});
    let model = Arc::new(finish(finish(edit(Scripted::new())).call("create_file", note)));
    let page = machine.serve(Arc::clone(&model)).await;
    let run = page.run().await;
    page.settled(&run).await;
    let resume = format!("{run}/resume");
    page.refuses(&resume, json!({"feedback": " "}), 400, "is empty").await;

    let next = page.post(&resume, json!({"feedback": "Add a note"})).await;
    let next = format!("sessions/{}", next["id"].as_str().unwrap());
    let watch = page.settled(&next).await;
    assert_eq!(watch.last("started")["follows"]["feedback"], json!(["Add a note"]));
    assert_eq!(watch.last("finished")["status"], "verified");
    assert!(format!("{:?}", model.requests().last()).contains("Add a note"));
    let applied = page.post(&format!("{next}/apply"), json!({})).await;
    assert_eq!(applied["files"], json!(["fees.ini", "note.txt"]));
    page.refuses(&format!("{next}/resume"), json!({"feedback": "More"}), 409, "applied already")
        .await;
    assert_eq!(page.get("sessions").await["sessions"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_note_that_cannot_be_read_is_reported_and_kept() {
    let machine = Machine::new();
    let page = machine.serve(finish(edit(Scripted::new()))).await;
    let run = page.run().await;
    page.settled(&run).await;
    let folder = Home::at(machine.path("jig")).runs().unwrap().all().remove(0);
    let cases = [
        ("decision.json", r#"{"version": 2, "decision": "applied"}"#, "version 1, not 2"),
        ("decision.json", "{", "decision.json"),
        ("elsewhere.json", r#"{"version": 2}"#, "version 1, not 2"),
    ];
    for (name, text, words) in cases {
        let file = folder.path().join(name);
        fs::write(&file, text).unwrap();
        for action in ["apply", "discard", "resume"] {
            page.refuses(&format!("{run}/{action}"), json!({}), 409, words).await;
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
        fs::remove_file(file).unwrap();
    }
    assert_eq!(machine.fees(), "rate=2\n");
}
