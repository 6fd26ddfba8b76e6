use jig_llm::typed::Typed;
use jig_llm::{Error, ErrorKind, Finish, Message, Reply, Request, Scripted, Usage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Review {
    /// From one to five.
    #[schemars(range(min = 1, max = 5))]
    stars: u8,
    note: Option<String>,
}

const FOUR: Review = Review { stars: 4, note: None };

fn request() -> Request {
    Request::new([Message::user("Rate it.")])
}

#[tokio::test]
async fn the_schema_is_sent_and_the_json_is_found_amid_prose() {
    for text in [r#"{"stars": 4}"#, "[1] says:\n```json\n{stars: 4,}\n```", r#"So: {"stars": 4}."#]
    {
        let model = Scripted::new().say(text);
        let answer = Typed::<Review>::new().unwrap().ask(&model, &request()).await.unwrap();
        assert_eq!(answer.value, FOUR);
        let sent = model.requests().remove(0);
        assert!(sent.messages[0].text().contains("From one to five."));
        assert_eq!(sent.output_schema.unwrap().schema["required"], json!(["stars"]));
    }
}

#[tokio::test]
async fn a_reask_names_the_fault_and_extends_the_conversation() {
    let cases = [
        (r#"{"stars": 9}"#, Finish::Stop, "at /stars, 9 is greater than the maximum of 5"),
        ("{}", Finish::Stop, "\"stars\" is a required property"),
        ("Four stars", Finish::Stop, "it is not JSON"),
        (r#"{"stars": 4}"#, Finish::Length, "cut it short"),
    ];
    for (text, finish, fault) in cases {
        let mut wrong = Reply::new(Message::assistant(text), Usage::new(1000, 0, 0));
        wrong.finish = finish;
        let model = Scripted::new().reply(wrong).say(r#"{"stars": 4}"#);
        let answer = Typed::<Review>::new().unwrap().ask(&model, &request()).await.unwrap();
        assert_eq!((answer.value, answer.usage.input), (FOUR, answer.reply.usage.input + 1000));
        let [first, second] = model.requests().try_into().unwrap();
        assert!(second.messages.starts_with(&first.messages));
        assert!(second.messages[2].text().contains(fault), "{}", second.messages[2].text());
    }
}

#[tokio::test]
async fn reasks_are_bounded() {
    let model = Scripted::new().say("1").say("2").say(r#"{"stars": 4}"#);
    let error =
        Typed::<Review>::new().unwrap().max_reasks(1).ask(&model, &request()).await.unwrap_err();
    assert_eq!((error.kind(), error.partial().unwrap().text()), (ErrorKind::BadReply, "2".into()));
}

#[tokio::test]
async fn a_schema_mode_that_refuses_the_schema_is_done_without() {
    let refusal = Error::new(ErrorKind::BadRequest, "unsupported");
    let model = Scripted::new()
        .fail(refusal.clone())
        .say("[1]")
        .fail(refusal.clone())
        .fail(refusal.clone());
    let typed = Typed::<Vec<u8>>::new().unwrap();
    assert_eq!(typed.ask(&model, &request()).await.unwrap().value, [1]);
    assert_eq!(model.requests()[1].output_schema, None);
    assert_eq!(typed.ask(&model, &request()).await, Err(refusal));
}

#[test]
fn an_invalid_schema_is_refused_at_once() {
    for schema in [json!({"type": "integre"}), json!({"$ref": "other.json"}), json!(7)] {
        assert_eq!(Typed::<Value>::from_schema("x", schema).unwrap_err().kind(), ErrorKind::Config);
    }
}
