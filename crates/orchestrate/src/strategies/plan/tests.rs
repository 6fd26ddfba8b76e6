use jig_llm::{Message, Part, Role, ToolCall};
use serde_json::json;

use super::Plan;

#[track_caller]
fn check(text: &str, steps: &[&str], claims: &[&str]) {
    let plan = Plan::in_conversation(&[Message::assistant(text)]);
    assert_eq!(plan.steps, steps, "{text}");
    assert_eq!(plan.claims, claims, "{text}");
}

#[test]
fn steps_are_read_in_many_forms() {
    for text in [
        "Here is the plan:\n\n1. a\n2. b",
        "1) a\r\n2) b",
        "1.a\n2.b",
        "**Step 1:** a\n**Step 2:** b",
        "### Step 1\na\n### Step 2 - b",
        "- a\n- b",
        "```\n1. a\n2. b\n```",
        "```json\n{\"steps\": [{\"n\": 1, \"do\": \"a\"}, \"2. b\"]}\n```",
    ] {
        check(text, &["a", "b"], &[]);
    }
    check("I could not find it.\n1.5 is the rate.", &[], &[]);
}

#[test]
fn a_number_used_twice_loses_nothing() {
    check("1. a\n2. b\n2. c\n1. d\n3. a", &["a", "b", "c", "d"], &[]);
}

#[test]
fn details_and_code_stay_with_their_step() {
    check("1. a\n   1. x\n- y\n2. b", &["a\n   1. x\n- y", "b"], &[]);
    check("1. a\n```\n2. x\n```\n2. b", &["a\n```\n2. x\n```", "b"], &[]);
    check("1. a\n```\nx\n2. b", &["a\nx", "b"], &[]);
}

#[test]
fn a_leaked_call_loses_nothing() {
    let read = r#"{"name": "read_file", "arguments": {"path": "x"}}"#;
    for text in [
        format!("1. a <tool_call>{read}</tool_call>2. b"),
        format!("1. a\n<tool_call>\n{read}\n2. b"),
        format!("1. a\n{read} 2. b"),
        "1. a\n<function=read_file><parameter=path>x</parameter></function>\n2. b".into(),
        "1. a<｜tool▁calls▁begin｜>read_file<｜tool▁calls▁end｜>2. b".into(),
        "<function=finish><parameter=summary>1. a\n2. b</parameter></function>".into(),
        r#"<tool_call>{"name": "finish", "arguments": {"summary": "1. a\n2. b"}}</tool_call>"#
            .into(),
        r#"{"name": "finish", "arguments": {"summary": "1. a\n2. b"#.into(),
    ] {
        check(&text, &["a", "b"], &[]);
    }
    check(&format!("1. <tool_call>{read}</tool_call>\n2. b"), &[read, "b"], &[]);
    check("1. Parse `<tool_call>` tags", &["Parse `<tool_call>` tags"], &[]);
}

#[test]
fn a_plan_that_a_call_cut_in_two_is_joined_and_a_draft_is_not() {
    let finish = |summary: &str| {
        let call = ToolCall::new("1", "finish", json!({"summary": summary}));
        Message::new(Role::Assistant, [Part::ToolCall(call)])
    };
    for (last, steps) in
        [("3. c", &["a", "b", "c"][..]), ("See above.", &["a", "b"]), ("1. c", &["c"])]
    {
        let messages = [Message::user("1. x"), Message::assistant("1. a\n2. b"), finish(last)];
        assert_eq!(Plan::in_conversation(&messages).steps, steps);
    }
}

#[test]
fn claims_are_set_apart() {
    check("1. a\nAlready handled: x.py:3", &["a"], &["Already handled: x.py:3"]);
    check("1. a\n2. Already handled: x", &["a"], &["Already handled: x"]);
    check("1. a\n\n**Already handled:**\n- x\n- y\n2. b", &["a", "b"], &["x", "y"]);
    check("tax() already handles zero.\n1. a", &["a"], &["tax() already handles zero."]);
    check("1. a\n<tool_call>\nAlready handled: x", &["a"], &["Already handled: x"]);
    check("1. a\nAlready handled: none.", &["a"], &[]);
    check("1. Add a, as b is already done", &["Add a, as b is already done"], &[]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_mixture_of_debris_loses_a_step(
        steps in proptest::collection::vec((0..4u8, proptest::sample::subsequence(DEBRIS, 0..4)), 1..6),
    ) {
        let lines = steps.iter().enumerate();
        let lines = lines.map(|(at, (number, debris))| format!("{number}. step<{at}> {}\n", debris.concat()));
        let plan = Plan::in_conversation(&[Message::assistant(lines.collect::<String>())]);
        for at in 0..steps.len() {
            proptest::prop_assert!(plan.steps.concat().contains(&format!("step<{at}>")), "{plan:?}");
        }
    }
}

const DEBRIS: &[&str] = &[
    "<tool_call>",
    r#"{"name": "read_file", "arguments": {"path": "é"#,
    r#""}}"#,
    "</tool_call>",
    "<function=finish>",
    "\nAlready handled:",
    "\n- 日本",
    "\n```",
    "[TOOL_CALLS]",
    "<|tool_call_begin|>",
];
