use jig_llm::layers::Stack;
use jig_llm::recovery::Recovery;
use jig_llm::{Effort, Error, ErrorKind, Finish, Model, Part, Reasoning, Scripted};

use super::{READ, calls, read_call, reasoning, request, said};
use crate::layers::watch;

fn overflowing(times: usize) -> Scripted {
    (0..times).fold(Scripted::new(), |script, _| script.reply(said("<think>So, ", Finish::Length)))
}

#[tokio::test]
async fn when_reasoning_eats_the_cap_each_new_request_is_different() {
    let (script, mut request) = (overflowing(2).say("4"), request());
    (request.max_output_tokens, request.effort) = (Some(800), Some(Effort::High));
    let (reply, seen) = watch(&Recovery::new(script.clone()), &request).await;
    let asked: Vec<_> =
        script.requests().iter().map(|it| (it.max_output_tokens, it.effort)).collect();
    let expected = [Effort::High, Effort::Low, Effort::None];
    assert_eq!(asked, expected.map(|effort| (Some(800), Some(effort))));
    // Not every model has a setting for effort.
    let prompts: Vec<_> = script.requests().iter().map(|it| it.messages[0].text()).collect();
    assert!(prompts[1].ends_with("think only briefly.") && prompts[2].ends_with("Reply at once."));
    assert_eq!((seen.as_str(), reply.unwrap().warnings.len()), ("(So, )↺(So, )↺4", 2));
}

#[tokio::test]
async fn an_overflow_that_no_change_can_help_is_its_own_error() {
    let (script, mut request) = (overflowing(3), request());
    request.effort = Some(Effort::None);
    let error = Recovery::new(script.clone()).complete(&request).await.unwrap_err();
    assert_eq!((error.kind(), script.remaining()), (ErrorKind::ReasoningOverflow, 1));

    let script = overflowing(1).fail(Error::new(ErrorKind::BadRequest, "no such effort"));
    let error = Recovery::new(script).complete(&super::request()).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReasoningOverflow);
}

#[tokio::test]
async fn an_answer_left_in_the_reasoning_is_an_error_that_shows_it() {
    let mut reply = said("", Finish::Stop);
    reply.message.parts = vec![Part::Reasoning(Reasoning::new("It is 4."))];
    let script = Scripted::new().reply(reply.clone()).reply(reply.clone()).say("late");
    let error = Recovery::new(script).max_reasks(1).complete(&request()).await.unwrap_err();
    assert_eq!((error.kind(), error.usage()), (ErrorKind::EmptyReply, Some(reply.usage)));
    assert_eq!(reasoning(error.partial().unwrap()), "It is 4.");
}

#[tokio::test]
async fn an_empty_answer_can_be_kept_unless_reasoning_or_a_filter_took_it() {
    let mut hidden = said("", Finish::Length);
    hidden.usage.reasoning = 5;
    let cases = [
        (said("<think>4</think>", Finish::Stop), Ok((Finish::Stop, 1))),
        (said("", Finish::ToolCalls), Ok((Finish::Stop, 1))),
        (said("\n", Finish::Length), Ok((Finish::Length, 1))),
        (said("<think>So, ", Finish::Length), Err(ErrorKind::ReasoningOverflow)),
        (hidden, Err(ErrorKind::ReasoningOverflow)),
        (said("", Finish::Filtered), Err(ErrorKind::Refused)),
    ];
    for (reply, expected) in cases {
        let model = Recovery::new(Scripted::new().reply(reply)).keep_empty(true).max_reasks(0);
        let result = model.complete(&request()).await.map_err(|error| error.kind());
        assert_eq!(result.map(|it| (it.finish, it.warnings.len())), expected);
    }
}

#[tokio::test]
async fn only_the_last_model_of_a_stack_may_answer_with_nothing() {
    let (first, last) = (Scripted::new().say("").say("").say(""), Scripted::new().say("").say("4"));
    let model = Stack::new().model(first.clone()).model(last.clone()).keep_empty(true);
    let reply = model.build().unwrap().complete(&request()).await.unwrap();
    assert_eq!((reply.message.text().as_str(), first.remaining(), last.remaining()), ("", 0, 1));
}

#[tokio::test]
async fn a_request_that_text_tools_would_not_change_is_not_sent_again() {
    let refusal = Error::new(ErrorKind::ToolsUnsupported, "no tools");
    let (script, mut request) = (Scripted::new().fail(refusal.clone()).say("late"), request());
    request.tools.clear();
    assert_eq!(Recovery::new(script).complete(&request).await, Err(refusal));
}

#[tokio::test]
async fn a_finish_that_promises_calls_is_recovered_from_the_text_or_asked_again() {
    let swallowed = said("Let me look.", Finish::ToolCalls);
    let script = Scripted::new().reply(swallowed.clone()).reply(said(READ, Finish::ToolCalls));
    let reply = Recovery::new(script.clone()).complete(&request()).await.unwrap();
    assert_eq!(calls(&reply), [read_call()]);
    assert!(
        script.requests()[1].messages[0].text().starts_with("Go on.\n\nYour last reply held no")
    );

    let model = Recovery::new(Scripted::new().reply(swallowed)).max_reasks(0);
    assert_eq!(model.complete(&request()).await.unwrap().finish, Finish::Stop);
}

#[tokio::test]
async fn a_cap_that_the_provider_cannot_allow_is_lowered() {
    let too_high = Error::new(ErrorKind::CapTooHigh, "over the limit").with_status(413);
    let script = Scripted::new().fail(too_high.clone().with_allowed_cap(900)).say("4");
    Recovery::new(script.clone()).complete(&request()).await.unwrap();
    assert_eq!(script.requests()[1].max_output_tokens, Some(900));

    let unhelpful = Recovery::new(Scripted::new().fail(too_high.clone()).say("late"));
    assert_eq!(unhelpful.complete(&request()).await, Err(too_high));
}
