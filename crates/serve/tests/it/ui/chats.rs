use super::*;

async fn chat(page: &Page) -> String {
    page.start(json!({"kind": "chat", "checks": [CHECK]})).await
}

async fn say(page: &Page, chat: &str, message: Value) -> Watch {
    page.post(&format!("{chat}/messages"), message).await;
    page.settled(chat).await
}

fn code() -> Value {
    json!({"text": "Make it 3", "mode": "code"})
}

#[tokio::test]
async fn a_chat_talks_codes_applies_and_undoes() {
    let machine = Machine::new();
    let page = machine.serve(edit(Scripted::new().say("It is 2.")).say("Raised.")).await;
    let chat = chat(&page).await;
    let talked = say(&page, &chat, json!({"text": "What is the rate?", "mode": "talk"})).await;
    assert_eq!(talked.last("turn_ended")["answer"], "It is 2.");
    assert_eq!([&talked.state["patch"], &talked.state["queued"]], [&Value::Null; 2]);

    let state = say(&page, &chat, code()).await.state;
    assert_eq!(
        [&state["title"], &state["assessment"]["verdict"]],
        ["What is the rate?", "verified"]
    );
    assert!(state["patch"].as_str().unwrap().contains("+rate=3"));
    assert_eq!(state["ours"], true);
    for (action, fees, is_pending) in
        [("apply", "rate=3\n", false), ("undo", "rate=2\n", true), ("discard", "rate=2\n", false)]
    {
        page.post(&format!("{chat}/{action}"), json!({})).await;
        assert_eq!(machine.fees(), fees);
        assert_eq!(page.settled(&chat).await.state["patch"].is_string(), is_pending, "{action}");
    }
    page.refuses(&format!("{chat}/apply"), json!({}), 409, "no change to apply").await;
    page.close().await;
    assert_eq!(machine.scratch_trees(), 0);
}

#[tokio::test]
async fn an_earlier_chat_is_applied_with_no_model_and_goes_on_with_its_history() {
    let machine = Machine::new();
    let page = machine.serve(edit(Scripted::new()).say("Raised.")).await;
    let chat = chat(&page).await;
    say(&page, &chat, code()).await;
    let keyless = Page::open(machine.options().bind().await.unwrap());
    keyless.refuses(&format!("{chat}/apply"), json!({}), 409, "open somewhere else").await;
    page.close().await;
    assert_eq!(keyless.get("sessions").await["sessions"][0]["status"], "idle");
    keyless.post(&format!("{chat}/apply"), json!({})).await;
    assert_eq!(machine.fees(), "rate=3\n");
    assert_eq!(keyless.settled(&chat).await.state["model"], Scripted::new().name());
    keyless.close().await;

    let model = Arc::new(Scripted::new().say("To 3."));
    let later = machine.serve(Arc::clone(&model)).await;
    let watch = say(&later, &chat, json!({"text": "To what?", "mode": "talk"})).await;
    assert_eq!(watch.last("turn_ended")["answer"], "To 3.");
    assert!(format!("{:?}", model.requests()[0]).contains("Make it 3"));
    later.close().await;
}

#[tokio::test]
async fn a_turn_is_cancelled_and_the_chat_goes_on_with_a_council() {
    let machine = Machine::new();
    let page = machine
        .serve_all([
            ("test/main", Arc::new(command(Scripted::new(), "true"))),
            ("test/a", Arc::new(Scripted::new().say("Two.").say("1"))),
            ("test/b", Arc::new(Scripted::new().say("Two."))),
        ])
        .await;
    let chat = chat(&page).await;
    let messages = format!("{chat}/messages");
    page.post(&messages, code()).await;
    page.watch(&chat, 0).await.question().await;
    page.refuses(&messages, code(), 409, "still working").await;
    page.post(&format!("{chat}/cancel"), json!({})).await;
    assert_eq!(page.settled(&chat).await.last("turn_ended")["status"], "stopped");

    page.refuses(
        &messages,
        json!({"text": "Hm?", "mode": "talk", "model": "no/x"}),
        400,
        "unknown provider",
    )
    .await;
    let asked =
        json!({"text": "What is the rate?", "mode": "talk", "council": ["test/a", "test/b"]});
    let watch = say(&page, &chat, asked).await;
    assert_eq!(watch.last("turn_ended")["answer"], "Two.");
    assert_eq!(
        watch.last("replied")["reply"]["deliberation"]["proposals"].as_array().unwrap().len(),
        2
    );
    page.close().await;
}

#[tokio::test]
async fn stopping_the_server_ends_runs_and_turns_in_good_order() {
    let machine = Machine::new();
    let page = machine.serve(command(command(Scripted::new(), "true"), "true")).await;
    let (run, chat) = (page.run().await, chat(&page).await);
    page.post(&format!("{chat}/messages"), code()).await;
    let mut watches = [page.watch(&run, 0).await, page.watch(&chat, 0).await];
    for watch in &mut watches {
        watch.question().await;
    }
    assert_eq!(machine.scratch_trees(), 2);

    page.close().await;
    assert_eq!(machine.scratch_trees(), 0);
    for (watch, ending) in watches.iter_mut().zip(["finished", "turn_ended"]) {
        watch.until(|state| state["running"] == false).await;
        assert_eq!(watch.last(ending)["status"], "stopped");
    }
}

#[tokio::test]
async fn a_clash_with_the_users_edit_writes_nothing_and_says_where_the_changes_went() {
    let machine = Machine::new();
    let page = machine.serve(edit(Scripted::new()).say("Raised.")).await;
    let chat = chat(&page).await;
    say(&page, &chat, code()).await;
    machine.write("project/fees.ini", "rate=9\n");
    page.refuses(&format!("{chat}/apply"), json!({}), 409, "set aside").await;
    let watch = page.settled(&chat).await;
    assert!(watch.last("refreshed")["set_aside_diff"].as_str().unwrap().contains("+rate=3"));
    assert_eq!(machine.fees(), "rate=9\n");
    page.refuses(&format!("{chat}/resume"), json!({}), 400, "not a run").await;
    page.close().await;
}

#[tokio::test]
async fn changes_that_the_checks_reject_are_applied_only_by_force() {
    let machine = Machine::new();
    let script = edit(Scripted::new()).say("Raised.").say("Truly.").say("I insist.");
    let page = machine.serve(script).await;
    let chat = page.start(json!({"kind": "chat", "checks": ["grep -x rate=2 fees.ini"]})).await;
    assert_eq!(say(&page, &chat, code()).await.state["assessment"]["verdict"], "failed");
    page.refuses(&format!("{chat}/apply"), json!({}), 409, "reject").await;
    assert_eq!(machine.fees(), "rate=2\n");
    page.post(&format!("{chat}/apply"), json!({"force": true})).await;
    assert_eq!(machine.fees(), "rate=3\n");
    page.close().await;
}
