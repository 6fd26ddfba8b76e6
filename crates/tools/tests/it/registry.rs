use jig_tools::{Error, ErrorKind, Output, Registry, tool, tool_on};
use serde_json::{Value, json};

/// Not shown to the model.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Division {
    /// What is divided.
    title: u32,
    by: Option<u32>,
}

fn tools() -> Registry {
    Registry::new().with(tool("divide", "Divides.", |division: Division| async move {
        let by = division.by.ok_or(Error::new("by what?"))?;
        Ok((division.title / by).to_string())
    }))
}

#[test]
fn the_schema_is_plain_and_keeps_fields_named_like_keywords() {
    let expected = json!({
        "type": "object",
        "properties": {
            "title": {"description": "What is divided.", "type": "integer", "minimum": 0},
            "by": {"type": "integer", "minimum": 0},
        },
        "required": ["title"],
    });
    assert_eq!(tools().iter().next().unwrap().parameters(), expected);
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "it is shown with Debug")]
struct Order {
    #[schemars(length(min = 1))]
    item: String,
    #[schemars(range(max = 9))]
    count: Option<u8>,
    size: Option<Size>,
    #[serde(default)]
    dry_run: bool,
    #[serde(default)]
    parts: Vec<Part>,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Size {
    Small,
    /// A documented variant changes the schema's shape.
    ExtraLarge,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "it is shown with Debug")]
struct Part {
    weight: f32,
}

fn orders() -> Registry {
    tools().with(tool("place_order", "", |order: Order| async move { Ok(format!("{order:?}")) }))
}

#[tokio::test]
async fn slips_with_one_reading_are_mended() {
    let cases = [
        (json!({"item": "a", "count": "3"}), "count: Some(3)"),
        (json!({"item": "a", "count": 3.0}), "count: Some(3)"),
        (json!({"item": 7}), r#"item: "7""#),
        (json!({"item": "3"}), r#"item: "3""#),
        (json!({"item": "a", "dryRun": "True"}), "dry_run: true"),
        (json!({"item": "a", "dry_run": null, "size": null}), "size: None, dry_run: false"),
        (json!({"item": "a", "size": "Extra-Large"}), "Some(ExtraLarge)"),
        (json!({"item": "a", "parts": {"weight": "1.5"}}), "[Part { weight: 1.5 }]"),
        (json!({"item": "a", "parts": r#"[{"weight": 2}]"#}), "[Part { weight: 2.0 }]"),
        (json!({"item": "a", "parts": ""}), "parts: []"),
        (json!(r#"{"item": "twice"}"#), "twice"),
        (json!({"item": "a", "why": "b"}), "}\n[ignored unknown arguments: why]"),
    ];
    for (arguments, expected) in cases {
        let output = orders().call("place_order", arguments).await.unwrap();
        assert!(output.text().contains(expected), "{output:?}");
    }
    for name in ["PlaceOrder", "place-order", "functions.place_order"] {
        assert!(orders().call(name, json!({"item": "a"})).await.is_ok(), "{name}");
    }
}

#[tokio::test]
async fn every_bad_call_is_answered_with_its_cause() {
    let order = |arguments, expected| ("place_order", arguments, expected);
    let cases: [(&str, Value, &str); _] = [
        ("multiply", json!({}), "no tool `multiply`; the tools are: divide, place_order"),
        ("devide", json!({"title": 1}), "(did you mean `divide`?)"),
        ("order", json!({}), "(did you mean `place_order`?)"),
        ("divide", json!("{\"tit"), "not a valid JSON object"),
        ("divide", json!([1]), "not a valid JSON object"),
        (
            "divide",
            json!(null),
            "missing field `title`. It takes title (integer), by (integer, optional)",
        ),
        ("divide", json!({"title": 1, "by": []}), "by: invalid type"),
        ("divide", json!({"title": -1}), "title: must be at least 0"),
        order(json!({"item": "a", "count": "three"}), "count: invalid type"),
        order(json!({"item": "a", "count": 2.5}), "count: invalid type"),
        order(json!({"item": "a", "count": 10}), "count: must be at most 9"),
        order(json!({"item": ""}), "item: must be at least 1 character(s) long"),
        order(json!({"item": 1.1}), "item: invalid type"),
        order(json!({"item": "a", "size": "huge"}), "size: unknown variant `huge`, expected"),
        order(json!({"item": "a", "parts": [{"weight": "x"}]}), "parts[0].weight: invalid type"),
        order(json!({"item": "a", "dry_rn": true}), "`dry_rn`; did you mean `dry_run`"),
        order(json!({"itme": "a"}), "`itme`; did you mean `item`"),
        order(json!({"item": "a", "count": "9".repeat(99_999)}), "count: invalid type"),
    ];
    for (name, arguments, expected) in cases {
        let error = orders().call(name, arguments).await.unwrap_err();
        assert!(error.to_string().contains(expected) && error.to_string().len() < 600, "{error}");
        assert_eq!(error.kind(), ErrorKind::Malformed);
    }
}

#[tokio::test]
async fn a_tool_answers_fails_or_crashes() {
    let tools = tools();
    let divide = |arguments| tools.call("divide", arguments);
    assert_eq!(divide(json!({"title": 1})).await, Err(Error::new("by what?")));
    let noted = Error::new("by what?\n[ignored unknown arguments: divisor]");
    assert_eq!(divide(json!({"title": 1, "divisor": 2})).await, Err(noted));
    let crash = Error::new("divide crashed: attempt to divide by zero").because("panic");
    assert_eq!(divide(json!({"title": 1, "by": 0})).await, Err(crash));
    assert_eq!(divide(json!({"title": 6, "by": 2})).await.unwrap().text(), "3");
}

#[tokio::test]
async fn a_long_result_or_error_keeps_its_ends_and_an_answer_is_whole() {
    let tools = Registry::new().with(tool("repeat", "", |it: Division| async move {
        let text = format!("<{}>", "é".repeat(it.title as usize));
        match it.by {
            None => Ok(Output::from(text)),
            Some(0) => Err(Error::refused(text)),
            Some(_) => Ok(Output::finish(text)),
        }
    }));
    let long = tools.call("repeat", json!({"title": 1_000_000})).await.unwrap();
    assert!((49_990..50_100).contains(&long.text().len()));

    let tools = Registry::new().merge(tools.max_output_bytes(8));
    let repeat = |title, by: Option<u32>| tools.call("repeat", json!({"title": title, "by": by}));
    let cut = "<é\n[4 bytes left out; ask for less at a time]\né>";
    assert_eq!(repeat(3, None).await.unwrap().text(), "<ééé>");
    assert_eq!(repeat(4, None).await.unwrap().text(), cut);
    assert_eq!(repeat(4, Some(0)).await, Err(Error::refused(cut)));
    assert_eq!(repeat(4, Some(1)).await.unwrap().text(), "<éééé>");
}

#[tokio::test]
async fn a_tool_can_take_nothing_share_state_and_give_json() {
    let rooms = std::sync::Arc::new([12, 13]);
    let free = tool_on(rooms, "free", "", |rooms, ()| async move { Ok(json!(*rooms)) });
    let tools = Registry::new().with(Box::new(free));
    assert_eq!(
        tools.get("free").unwrap().parameters(),
        json!({"type": "object", "properties": {}})
    );
    for nothing in [json!({}), Value::Null, json!("")] {
        assert_eq!(tools.call("free", nothing).await.unwrap().text(), "[12,13]");
    }
    let noted = tools.call("free", json!({"floor": 1})).await.unwrap();
    assert_eq!(noted.text(), "[12,13]\n[ignored unknown arguments: floor]");
}
