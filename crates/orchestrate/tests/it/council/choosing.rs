use jig_llm::{Delta, Part, Role, ToolChoice};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// `merger` is what the merger says, or `None` if it must not be asked.
async fn check(members: &[&str], merger: Option<&str>, expected: &str, basis: Basis) -> String {
    let judge = Scripted::new().say(merger.unwrap_or("CHOICE: 1"));
    let council = council(members.iter().map(|it| proposing(it))).merger(judge.clone());
    let reply = council.complete(&request()).await.unwrap();
    assert_eq!((&*step(&reply), record(&reply).basis), (expected, basis), "{members:?}");
    assert_eq!(judge.requests().len(), usize::from(merger.is_some()), "{members:?}");
    judge.requests().pop().map(|it| it.messages.last().unwrap().text()).unwrap_or_default()
}

#[tokio::test]
async fn what_two_agree_on_is_taken_without_the_merger() {
    for (members, expected) in [
        (&["read a", "read ./b", "read b"][..], "read ./b"),
        (&["Done.", "read a", "read a"], "read a"),
        (&["Done.", "Done!", "read a", "read a"], "read a"),
        (&["read a", "Done.", "Done.\n"], "Done."),
        (&["read a, read x", "read a, read y"], "read a"),
        (&["read a", "read b", "read a, read b"], "read a, read b"),
        (&["read a, read b", "read b, read a"], "read a, read b"),
        (&["read a", "read a", "read b", "read b", "read b"], "read b"),
        (&["edit x, edit x", "edit x"], "edit x"),
        (&["edit x", "edit x", "edit y, test a", "edit z, test a", "test a"], "edit x"),
    ] {
        check(members, None, expected, Basis::Agreement).await;
    }
}

#[tokio::test]
async fn the_merger_chooses_where_no_rule_does() {
    for (members, expected) in [
        (&["read a", "read b"][..], "read b"),
        (&["It is 2.", "It is 3."], "It is 3."),
        (&["read a, read a", "read b"], "read b"),
        (&["read a", "read a", "read b", "read b"], "read b"),
        (&["read a", "read a", "One.", "Two.", "Three."], "One."),
    ] {
        check(members, Some("It is safer.\nCHOICE: 2"), expected, Basis::Merger).await;
    }
}

#[tokio::test]
async fn an_agreed_call_never_runs_without_the_calls_before_it() {
    let members = ["read z", "edit x, test a", "edit y, test a"];
    let question = check(&members, Some("CHOICE: 2"), "edit y, test a", Basis::Merger).await;
    assert!(!question.contains("path: z"), "{question}");
    // Two of these would test only after an edit, so they do not back the test alone.
    let members = ["edit x, test a", "edit y, test a", "test a"];
    check(&members, Some("CHOICE: 1"), "edit x, test a", Basis::Merger).await;
}

#[tokio::test]
async fn a_merger_that_talks_nonsense_leaves_the_proposal_most_like_the_others() {
    for nonsense in ["Both are good.", "CHOICE: 4", " "] {
        check(&["edit x", "read a", "read b"], Some(nonsense), "read a", Basis::Fallback).await;
    }
}

#[tokio::test]
async fn a_flawed_proposal_is_used_only_for_want_of_better() {
    for flawed in
        ["launch a", "I'll read the file now.", "edit \u{c}rac", "edit \rho", "edit \theta"]
    {
        check(&[flawed, flawed, "read a"], None, "read a", Basis::Unopposed).await;
        check(&[flawed, flawed], None, flawed, Basis::Agreement).await;
    }
}

#[tokio::test]
async fn the_merger_reads_the_conversation_and_then_the_proposals() {
    let edit = json!({"path": "a.md", "line": 3, "new": "```tex\n\\frac{1}{2}\n```"});
    let first = Scripted::new().call("edit", edit).say("It is asked for. CHOICE: 1");
    let reply = council([first.clone(), proposing("Done.")]).complete(&request()).await.unwrap();
    assert_eq!(record(&reply).reason, "It is asked for.");

    let [asked, mut question] = first.requests().try_into().unwrap();
    insta::assert_snapshot!(question.messages.pop().unwrap().text());
    assert_eq!(std::mem::take(&mut question.tool_choice), ToolChoice::None);
    assert_eq!(question, asked);
}

#[tokio::test]
async fn proposals_are_announced_as_they_come_and_only_the_chosen_text_is_streamed() {
    let council = council(["No.", "Yes.", "Yes.", "read a"].map(proposing));
    let mut shown = Vec::new();
    let mut show = |delta: Delta<'_>| match delta {
        Delta::Proposed(it) => shown.push(format!("> {}", it.summary())),
        other => shown.push(format!("{other:?}")),
    };
    let reply = council.stream(&request(), &mut show).await.unwrap();
    assert_eq!(shown, ["> No.", "> Yes.", "> Yes.", "> read path=a", "Text(\"Yes.\")"]);
    let agrees: Vec<bool> = record(&reply).proposals.iter().map(|it| it.agrees).collect();
    assert_eq!((agrees, record(&reply).chosen), (vec![false, true, true, false], 1));
    assert_eq!(record(&reply).reason, "2 of 4 members agree");
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(work)
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        r"\frac{a}{b}",
        r"\beta\times\nu",
        r"\\",
        r"\u00e9",
        r#""a \"b\" 'c'""#,
        "```",
        "````rust\n",
        "\t",
        "\r\n",
        "\n\n",
        "  ",
        "{{numbers}}",
        "CHOICE: 1",
        "$x$",
        "<b>&amp;",
        "“é”",
    ];
    let piece =
        prop_oneof![4 => prop::sample::select(pieces).prop_map(String::from), 1 => "\\PC{0,4}"];
    prop::collection::vec(piece, 0..12).prop_map(|it| format!("X{}", it.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn formulas_quotes_and_code_pass_through_byte_for_byte(text in awkward_text(), is_call: bool) {
        let member = match is_call {
            true => Scripted::new().call("edit", json!({"path": text})),
            false => Scripted::new().say(&text),
        };
        let merger = Scripted::new().say("CHOICE: 2");
        let council = council([proposing("No."), member.clone()]).merger(merger.clone());
        let mut request = request();
        request.messages.push(Message::user(&text));
        let reply = block_on(council.complete(&request)).unwrap();

        prop_assert_eq!(step(&reply), if is_call { format!("edit {text}") } else { text.clone() });
        prop_assert_eq!(member.requests(), [request]);
        prop_assert!(merger.requests()[0].messages[2].text().contains(&text));
        let stored = serde_json::to_string(&reply).unwrap();
        prop_assert_eq!(serde_json::from_str::<Reply>(&stored).unwrap(), reply);
    }

    #[test]
    fn a_step_opens_one_proposal_and_holds_an_agreed_call_if_there_is_one(
        members in prop::collection::vec(prop::collection::vec("(read|edit) [a-d]", 1..4), 1..6),
        choice in 0..4,
    ) {
        let merger = Scripted::new().say(format!("CHOICE: {choice}"));
        let council = council(members.iter().map(|it| proposing(&it.join(", ")))).merger(merger);
        let reply = block_on(council.complete(&request())).unwrap();

        let taken: Vec<String> = step(&reply).split(", ").map(String::from).collect();
        prop_assert!(members[record(&reply).chosen].starts_with(&taken));
        let is_agreed = |call: &String| members.iter().filter(|it| it.contains(call)).count() > 1;
        prop_assert_eq!(taken.iter().any(is_agreed), members.iter().flatten().any(is_agreed));
    }
}

#[tokio::test]
async fn the_chosen_member_keeps_its_reasoning_and_signatures_and_no_other_adds_any() {
    let signed = |model: &str, paths: &[&str]| {
        let opaque =
            Some(jig_llm::Opaque::new(model, json!("signature")).with_api(jig_llm::Api::Responses));
        let parts = paths.iter().flat_map(|path| {
            let mut thought = jig_llm::Reasoning::new(format!("{path} matters"));
            let mut call = jig_llm::ToolCall::new(*path, "read", json!({"path": path}));
            (thought.opaque, call.opaque) = (opaque.clone(), opaque.clone());
            [Part::Reasoning(thought), Part::ToolCall(call)]
        });
        Message::new(Role::Assistant, parts)
    };
    let members = [signed("one", &["a", "b"]), signed("two", &["a", "c"])];
    let members = members.map(|it| Scripted::new().reply(Reply::new(it, Usage::default())));
    let reply = council(members).complete(&request()).await.unwrap();
    // Reasoning that leads to no call is refused when it is sent back.
    assert_eq!(reply.message, signed("one", &["a"]));
    assert!(!serde_json::to_string(record(&reply)).unwrap().contains("signature"));
}
