//! What someone who brings a model of their own relies on.

use std::error::Error as _;
use std::io;

use jig_llm::layers::Retry;
use jig_llm::recovery::Recovery;
use jig_llm::{Error, ErrorKind, Message, Model, Reply, Request, Scripted, Usage};

#[tokio::test]
async fn a_source_outlasts_the_layers_and_is_not_stored() {
    let error = Error::new(ErrorKind::Auth, "no token").with_source(io::Error::other("locked"));
    let model: &dyn Model = &Scripted::new().fail(error);
    let error = Recovery::new(Retry::new(model)).complete(&Request::default()).await.unwrap_err();
    assert!(error.source().unwrap().is::<io::Error>());

    let stored: Error = serde_json::from_value(serde_json::json!(error)).unwrap();
    assert_eq!((stored.message(), stored.source().is_none()), ("no token", true));
    assert_eq!(stored, error);
}

#[tokio::test]
async fn a_function_answers_once_the_script_has_run_out() {
    let echo =
        |it: &Request| Ok(Reply::new(Message::assistant(it.messages[0].text()), Usage::default()));
    let model = Scripted::from_fn(echo).say("first");
    for (asked, answer) in [("a", "first"), ("b", "b"), ("c", "c")] {
        let reply = model.complete(&Request::new([Message::user(asked)])).await.unwrap();
        assert_eq!((reply.message.text().as_str(), reply.usage.is_estimate), (answer, true));
    }
    assert_eq!(model.requests().len(), 3);
}
