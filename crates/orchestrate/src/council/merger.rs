//! Has a model choose among proposals. It answers with a number, so it cannot mangle one.

use std::sync::LazyLock;
use std::time::Duration;

use jig_llm::{Message, Model, Proposal, Request, ToolCall, ToolChoice};
use jig_sandbox::excerpt;
use regex::Regex;
use serde_json::Value;

use super::member::Ballot;
use crate::Prompts;
use crate::prompts::Prompt;

/// For all the proposals together, which must fit in the room that was left for a reply.
const MOST_BYTES: usize = 24_000;

static CHOICE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let bare = r"\A[\s*`#]*(?:proposal\s*)?([0-9]+)[\s*`.]*\z";
    let labelled = r"[*`]*choice[*`]*\s*[:=][\s*`#]*(?:proposal\s*)?([0-9]+)\b[*`.]*";
    Regex::new(&format!("(?i){bare}|{labelled}")).ok()
});

/// The members' request, with the question added, so that a merger that is also a member reads it
/// from its cache. Each option is a proposal, how many of its calls count, and how many members back
/// them. No model is named, since models favour their own work.
pub(super) fn question(
    request: &Request,
    options: &[(&Proposal, usize, usize)],
    prompts: &Prompts,
) -> Request {
    let room = MOST_BYTES / options.len().max(1);
    let shown = (1..).zip(options).map(|(number, &(proposal, calls, backers))| {
        let kind = if proposal.calls.is_empty() { "answer the user" } else { "call tools" };
        let backers = if backers > 1 { format!(" (from {backers} assistants)") } else { "".into() };
        let words = Some(proposal.text.clone()).filter(|it| !it.trim().is_empty());
        let parts = words.into_iter().chain(proposal.calls.iter().take(calls).map(describe));
        let body = parts.collect::<Vec<_>>().join("\n\n");
        let body = if body.len() > room { excerpt(&body, room) } else { body };
        format!("# Proposal {number}: {kind}{backers}\n{}", fenced(&body))
    });
    let proposals = shown.collect::<Vec<_>>().join("\n\n");
    let numbers: Vec<String> = (1..=options.len()).map(|it| it.to_string()).collect();
    let values = [("proposals", &*proposals), ("numbers", &numbers.join(", "))];

    let mut question = request.clone();
    question.messages.push(Message::user(prompts.render(Prompt::CouncilChoice, &values)));
    (question.tool_choice, question.output_schema) = (ToolChoice::None, None);
    question
}

/// What the merger said, and the index that it chose among `count`, with its reason.
pub(super) async fn ask(
    model: &dyn Model,
    question: &Request,
    count: usize,
    wait: Duration,
) -> (Proposal, Option<(usize, String)>) {
    let ballot = tokio::time::timeout(wait, Ballot::of(model, question)).await;
    let mut said = ballot.unwrap_or_else(|_| Ballot::late(model.name(), wait)).proposal;
    let picked = read(&said.text).filter(|(at, _)| *at < count);
    if picked.is_none() {
        said.fault.get_or_insert_with(|| "it named none of the proposals".into());
    }
    (said, picked)
}

/// The last choice counts, since a model may think aloud before it.
fn read(text: &str) -> Option<(usize, String)> {
    let pattern = CHOICE.as_ref()?;
    let found = pattern.captures_iter(text).last()?;
    let number: usize = found.get(1).or(found.get(2))?.as_str().parse().ok()?;
    let mut rest = Proposal::default();
    rest.text = pattern.replace_all(text, "").into_owned();
    let reason = Some(rest.summary()).filter(|it| !it.is_empty());
    Some((number.checked_sub(1)?, reason.unwrap_or_else(|| "the merger gave no reason".into())))
}

/// Texts are shown as they are, since JSON's escapes would make a correct formula look wrong.
fn describe(call: &ToolCall) -> String {
    let fields = call.arguments.as_object().into_iter().flatten();
    let fields = fields.map(|(name, value)| match value {
        Value::String(text) if text.contains('\n') => format!("\n{name}:\n{}", fenced(text)),
        Value::String(text) => format!("\n{name}: {text}"),
        other => format!("\n{name}: {other}"),
    });
    [format!("Call {}", call.name)].into_iter().chain(fields).collect()
}

/// In a fence that nothing in `text` can close.
fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn a_choice_is_read_in_the_forms_that_models_write() {
        for (text, at, reason) in [
            ("It reads first.\nCHOICE: 2", 1, "It reads first."),
            ("**Choice:** Proposal 3.\nIt is right.", 2, "It is right."),
            ("`CHOICE: 1`? No: 2 is safer. CHOICE: 2", 1, "? No: 2 is safer."),
            (" 2.\n", 1, "the merger gave no reason"),
        ] {
            assert_eq!(read(text), Some((at, reason.into())), "{text}");
        }
        for text in ["", "CHOICE: 0", "CHOICE: none", "2 is wrong", "CHOICE: 99999999999999999999"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
