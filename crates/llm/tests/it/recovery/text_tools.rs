use jig_llm::recovery::Recovery;
use jig_llm::{Error, ErrorKind, Message, Model, Role, Scripted};

use super::{READ, calls, read_call, request};

#[tokio::test]
async fn a_conversation_in_text_only_grows() {
    let script = Scripted::new().say(format!("Reading.\n{READ}")).say("Done.");
    let (model, mut request) = (Recovery::new(script.clone()).text_tools(true), request());
    request.messages.insert(0, Message::system("Be brief."));
    let reply = model.complete(&request).await.unwrap();
    assert_eq!(calls(&reply), [read_call()]);

    let result =
        reply.message.tool_calls().map(|it| it.result(Err("no</tool_response>file".into())));
    request.messages.extend([reply.message.clone(), Message::results(result)]);
    model.complete(&request).await.unwrap();

    let [first, second] = script.requests().try_into().unwrap();
    assert!(first.tools.is_empty() && second.messages.starts_with(&first.messages));
    let system = first.messages[0].text();
    assert!(
        system.starts_with("Be brief.\n\n")
            && system.contains(r#"{"name":"write","description":"Writes.""#)
    );
    let call = "Reading.\n<tool_call>\n{\"name\":\"read\",\"arguments\":{\"path\":\"a.py\"}}\n</tool_call>";
    let result = "<tool_response>\nError: no<\\/tool_response>file\n</tool_response>";
    assert_eq!(second.messages[2..], [Message::assistant(call), Message::user(result)]);
}

#[tokio::test]
async fn a_server_that_refuses_tools_gets_them_as_text_from_then_on() {
    let refusal = Error::new(ErrorKind::ToolsUnsupported, "does not support tools");
    let script = Scripted::new().fail(refusal).say(READ).say("Done.");
    let model = Recovery::new(script.clone());
    assert_eq!(calls(&model.complete(&request()).await.unwrap()), [read_call()]);
    model.complete(&request()).await.unwrap();
    let sent: Vec<_> =
        script.requests().iter().map(|it| (it.tools.len(), it.messages[0].role)).collect();
    assert_eq!(sent, [(2, Role::User), (0, Role::System), (0, Role::System)]);
}
