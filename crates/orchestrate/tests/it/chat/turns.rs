use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jig_agent::{Budget, EventKind, Limits};
use jig_llm::{Message, Reply, Usage};
use jig_orchestrate::{Event, Status};
use jig_tools::{Approval, Effect, Permission, Policy, Registry, tool};

use super::*;
use crate::project::assert_holds;

#[tokio::test]
async fn talking_changes_nothing_and_coding_is_judged() {
    let project = Project::new(FILES);
    let model = edit(Scripted::new(), "rate = 2", "rate = 9")
        .call("run_command", json!({"command": "touch scrap"}))
        .say("It is 2.");
    let model = Arc::new(edit(model, "rate = 2", "rate = 3").say("Raised."));
    let mut chat = chat(&project, model.clone());

    // The words ask for a change, and the mode decides.
    let turn = talk(&mut chat, "Fix the rate").await;
    assert_eq!((turn.status, &*turn.answer), (Status::Answered, "It is 2."));
    assert!(chat.transcript().patch().is_empty());

    assert_eq!(code(&mut chat, "Why not 3?").await.status, Status::Verified);
    assert_eq!(added(&chat), ["rate = 3"]);
    assert_eq!(chat.transcript().patch().files().len(), 1);
    let heard = model.requests()[3].messages.last().unwrap().text();
    assert_holds(&heard, "changes to scrap were taken back");
    assert_holds(&heard, "switched to coding");
    assert_each_extends_the_last(&model);
    assert!(model.requests()[0].tools.iter().all(|tool| tool.name != "finish"));
    drop(chat);
    project.assert_untouched();
}

#[tokio::test]
async fn a_failure_goes_back_and_no_claim_overrides_it() {
    let project = Project::new(FILES);
    let model = edit(Scripted::new(), "rate = 2", "rate = 4").say("Verified!").say("It is fine.");
    let model = Arc::new(model);
    let mut chat = chat(&project, model.clone());
    assert_eq!(code(&mut chat, "Raise it").await.status, Status::Failed);
    assert_holds(&last_heard(&model), "does not pass");
    assert_eq!(added(&chat), ["rate = 4"]);

    let mut unchecked = Chat::new(project.scratch(), Unconfined, raising());
    assert_eq!(code(&mut unchecked, "Raise it").await.status, Status::Unverified);
}

#[tokio::test]
async fn the_checks_run_on_the_project_once_until_it_changes() {
    let (project, runs) = (Project::new(FILES), Arc::new(AtomicUsize::new(0)));
    let counted = runs.clone();
    let mut chat = chat(&project, Scripted::new().say("1").say("2").say("3").say("4")).events(
        move |event: &Event| {
            counted.fetch_add(matches!(event, Event::Baseline { .. }).into(), Relaxed);
        },
    );
    talk(&mut chat, "Hello").await;
    assert_eq!(runs.load(Relaxed), 0);
    code(&mut chat, "One").await;
    code(&mut chat, "Two").await;
    assert_eq!(runs.load(Relaxed), 1);
    write_fees(&project, RAISED);
    code(&mut chat, "Three").await;
    assert_eq!(runs.load(Relaxed), 2);
}

#[tokio::test]
async fn an_interrupted_turn_keeps_its_edits_and_the_chat_goes_on() {
    let project = Project::new(FILES);
    let model = edit(Scripted::new(), "rate = 2", "rate = 3")
        .call("run_command", json!({"command": "sleep 600"}))
        .say("Still here.")
        .say("Good.");
    let model = Arc::new(model);
    let chat = chat(&project, model.clone());
    let interrupter = chat.interrupter();
    let mut chat = chat.events(move |event: &Event| {
        if let Event::Agent(event) = event
            && matches!(&event.kind, EventKind::ToolStarted { call, .. } if call.name == "run_command")
        {
            interrupter.interrupt();
        }
    });

    assert_eq!(code(&mut chat, "Raise it").await.status, Status::Stopped);
    assert_eq!(added(&chat), ["rate = 3"]);
    assert!(chat.transcript().assessment().is_none());
    assert_eq!(talk(&mut chat, "And?").await.answer, "Still here.");
    assert_holds(&last_heard(&model), "cut short: the user interrupted");
    assert_eq!(chat.assess().await.unwrap().verdict, jig_verify::Verdict::Verified);
    talk(&mut chat, "So?").await;
    assert_holds(&last_heard(&model), "ran the checks on your unapplied changes");
    assert_each_extends_the_last(&model);
}

#[tokio::test]
async fn the_policy_and_the_approver_are_a_runs() {
    let project = Project::new(FILES);
    let model = Scripted::new().call("run_command", json!({"command": "touch x"})).say("No.");
    let mut chat = chat(&project, model).each_turn(|run, _| {
        let policy = Policy::new().grant(Permission::Ask, "run_command");
        Ok(run.policy(policy).tools(Registry::new().approver(|_: &Approval| false)))
    });
    assert!(code(&mut chat, "Make x").await.changes.is_empty());
}

#[tokio::test]
async fn steps_are_for_each_turn_and_dollars_for_the_chat() {
    let project = Project::new(FILES);
    let mut usage = Usage::new(10, 0, 1);
    usage.cost = Some(0.5);
    let reply = Reply::new(Message::assistant("Hi"), usage);
    let model = (0..3).fold(Scripted::new(), |model, _| model.reply(reply.clone()));
    let limits = Limits::default().steps(1).cost(1.0);
    let mut chat = chat(&project, model).budget(Budget::new(limits));

    for _ in 0..2 {
        assert_eq!(talk(&mut chat, "Hi").await.usage, usage);
    }
    assert_eq!(talk(&mut chat, "Hi").await.reason, "the spending cap was reached");
    assert_eq!(chat.transcript().usage().cost, Some(1.0));
}

#[tokio::test]
async fn another_model_takes_over_after_an_error() {
    let project = Project::new(FILES);
    let mut chat = chat(&project, Scripted::new());
    assert!(chat.send(" \n", Mode::Talk).await.is_err());
    assert_eq!(talk(&mut chat, "The word is quince").await.status, Status::Failed);

    let second = Arc::new(Scripted::new().say("Quince."));
    chat.switch(second.clone());
    assert_eq!(talk(&mut chat, "Which word?").await.answer, "Quince.");
    assert_holds(&second.requests()[0].messages[1].text(), "The word is quince");
}

#[tokio::test]
async fn another_programs_tool_runs_only_while_coding() {
    let (project, calls) = (Project::new(FILES), Arc::new(AtomicUsize::new(0)));
    let counted = calls.clone();
    let run = move |_: serde_json::Map<String, serde_json::Value>| {
        counted.fetch_add(1, Relaxed);
        async { Ok::<_, jig_tools::Error>("sent".to_owned()) }
    };
    let tools = Registry::new().with(tool("send", "Sends.", run).with_effect(Effect::External));
    let model = Scripted::new().call("send", json!({})).say("No.");
    let mut chat =
        chat(&project, model.call("send", json!({})).say("Sent.")).each_turn(move |run, _| {
            Ok(run.policy(Policy::new().grant(Permission::Allow, "send")).tools(tools.clone()))
        });
    talk(&mut chat, "Send it").await;
    assert_eq!(calls.load(Relaxed), 0);
    code(&mut chat, "Send it").await;
    assert_eq!(calls.load(Relaxed), 1);
}
