//! Typed answers, and agents as tools.

use jig_agent::{Budget, Error, EventKind, Limits};
use jig_llm::{ErrorKind, Scripted};
use jig_tools::{Policy, Registry};
use serde_json::json;

use crate::{agent, assert_only_grows, calling, log, results};

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
struct Count {
    sheep: u32,
}

#[tokio::test]
async fn a_typed_answer_is_submitted_or_written_and_a_misfit_is_asked_again() {
    let scripts = [
        calling("ping", 1).call("submit", json!({"sheep": 3})),
        Scripted::new()
            .call("submit", json!({"sheep": "many"}))
            .call("submit", json!({"sheep": 3})),
        Scripted::new().say("Three.").say("Here:\n```json\n{\"sheep\": 3,}\n```"),
    ];
    for model in scripts {
        assert_eq!(agent(&model).run_for::<Count>("Count.").await.unwrap(), Count { sheep: 3 });
        assert_eq!(model.requests().len(), 2);
        assert_only_grows(&model);
    }
}

#[tokio::test]
async fn an_answer_that_never_fits_is_an_error() {
    let model = (0..5).fold(Scripted::new(), |model, _| model.say(r#"{"goats": 1}"#));
    let Err(Error::Model(error)) = agent(&model).run_for::<Count>("Count.").await else { panic!() };
    assert_eq!((error.kind(), model.requests().len()), (ErrorKind::BadReply, 3));
    assert!(error.to_string().contains("missing field `sheep`"), "{error}");
}

#[tokio::test]
async fn a_list_can_be_submitted_even_under_a_closed_policy() {
    let model = Scripted::new().call("submit", json!({"value": [1, 2]}));
    let mut agent = jig_agent::Agent::new(model, Registry::new().policy(Policy::closed()));
    assert_eq!(agent.run_for::<Vec<u8>>("List.").await.unwrap(), [1, 2]);
    assert_eq!(results(&agent), ["ok"]);
}

#[tokio::test]
async fn each_call_of_an_agent_is_a_conversation_of_its_own() {
    let (budget, (sink, events)) = (Budget::new(Limits::default()), log());
    let inner = calling("ping", 1).say("one").say("two");
    let helper = agent(&inner).named("helper").budget(budget.clone()).events(sink.clone());
    let ask = |task| ("ask", json!({"task": task}));
    let outer = Scripted::new().calls([ask("first"), ask("second"), ask("third")]).say("Done.");
    let tools = Registry::new().with(helper.into_tool("ask", "Asks."));
    let mut boss = jig_agent::Agent::new(outer, tools).budget(budget.clone()).events(sink);
    boss.run("go").await.unwrap();

    assert_eq!(results(&boss), ["one", "two", "the script has no reply for request 4"]);
    let second: Vec<_> = inner.requests()[2].messages.iter().map(|it| it.text()).collect();
    assert_eq!((second.join(" "), budget.steps()), ("Be brief. second".to_owned(), 6));
    let events = events.lock().unwrap();
    let answered = events.iter().filter(|it| matches!(it.kind, EventKind::Answered { .. }));
    assert!(answered.map(|event| &event.agent).eq(["helper/1", "helper/2", "agent"]));
}
