//! Events in words, for the progress display and for `jig trace`.

use anstyle::Style;
use jig_agent::{Author, EventKind, ToolOutcome};
use jig_llm::{Deliberation, Role, ToolCall};
use jig_orchestrate::Event;
use jig_verify::Outcome;

use crate::terminal::{CYAN, DIM, GREEN, PLAIN, RED, YELLOW};

const LONGEST_LINE: usize = 110;
const SUSPECTS_SHOWN: usize = 3;

/// How much is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// What someone who waits for the run wants to know.
    Progress,
    /// Every step, on a line each.
    Steps,
    /// Every step, with its whole text.
    Full,
}

/// Not yet painted, so it may hold anything that a model wrote.
pub(crate) type Line = (Style, String);

pub(crate) fn describe(event: &Event, detail: Detail) -> Vec<Line> {
    let is_later = detail > Detail::Progress;
    let line = match event {
        Event::Resumed { .. } => (CYAN, "• resuming from the trace".to_owned()),
        Event::Stage { doing, .. } => (PLAIN, format!("• {}", detail.fit(doing))),
        Event::Baseline { check, outcome, tests, failing, .. } => {
            let result = match outcome {
                Outcome::Passed => "passes".to_owned(),
                Outcome::Blocked(reason) | Outcome::Error(reason) => {
                    format!("proves nothing: {reason}")
                }
                Outcome::Failed if failing.is_empty() => "fails".to_owned(),
                Outcome::Failed => format!("fails {} of {tests} tests", failing.len()),
            };
            (DIM, format!("  `{check}` {result}"))
        }
        Event::Suspected { lines, .. } => {
            let first: Vec<_> =
                lines.iter().take(SUSPECTS_SHOWN).map(ToString::to_string).collect();
            (DIM, format!("  most suspect: {}", first.join(", ")))
        }
        Event::Tried { at, text, passed: true, .. } => {
            (GREEN, format!("  this edit passes: {at} {}", detail.fit(text)))
        }
        Event::Tried { at, text, .. } if detail == Detail::Full => {
            (DIM, format!("  this edit fails: {at} {}", detail.fit(text)))
        }
        Event::Assessed { assessment, .. } | Event::Amended { assessment, .. } => {
            (DIM, format!("  {}", assessment.reason))
        }
        Event::Warned { message, .. } => (YELLOW, format!("  {}", detail.fit(message))),
        Event::Finished { status, reason, .. } if is_later => {
            (if status.is_success() { GREEN } else { RED }, format!("{status}: {reason}"))
        }
        Event::Agent(event) => return of_agent(&event.agent, &event.kind, detail),
        _ => return Vec::new(),
    };
    vec![line]
}

/// What each member of a council proposed, marked if it was taken, and why.
pub(crate) fn of_deliberation(deliberation: &Deliberation, detail: Detail) -> Vec<Line> {
    let proposals = deliberation.proposals.iter().map(|proposal| {
        let style = if proposal.fault.is_some() { YELLOW } else { DIM };
        let mark = if proposal.agrees { '+' } else { '-' };
        let line = format!("{}: {}", proposal.model, proposal.summary());
        (style, format!("  {mark} {}", detail.fit(&line)))
    });
    proposals.chain([(DIM, format!("  council: {}", detail.fit(&deliberation.reason)))]).collect()
}

fn of_agent(agent: &str, kind: &EventKind, detail: Detail) -> Vec<Line> {
    let is_later = detail > Detail::Progress;
    let line = match kind {
        EventKind::Prompted { message, by, .. } => {
            let who = match (by, message.role) {
                (_, Role::System) if detail == Detail::Full => "instructions",
                (Author::Caller, Role::User) if is_later => "prompt",
                (Author::Caller, _) => return Vec::new(),
                (Author::User, _) => "user",
                _ => "notice",
            };
            (DIM, format!("  {who} for {agent}: {}", detail.fit(&message.text())))
        }
        EventKind::Asked { step, model, .. } if is_later => {
            (CYAN, format!("step {step}: {agent} asks {model}"))
        }
        EventKind::Replied { reply, .. } => {
            let thoughts = reply.message.reasoning().filter(|_| detail == Detail::Full);
            let texts = thoughts.map(|it| it.text.clone()).chain([reply.message.text()]);
            let texts = texts.filter(|text| !text.trim().is_empty());
            let choice = reply.deliberation.iter().flat_map(|it| of_deliberation(it, detail));
            return choice
                .chain(texts.map(|text| (DIM, format!("  {}", detail.fit(&text)))))
                .collect();
        }
        EventKind::Compacted { tokens_before, tokens_after, .. } => {
            let sizes = format!("about {tokens_before} tokens to {tokens_after}");
            (DIM, format!("  the context is full: cut from {sizes}"))
        }
        EventKind::ToolStarted { call, .. } if detail == Detail::Full => {
            (PLAIN, format!("• {} {}", call.name, call.arguments))
        }
        EventKind::ToolStarted { call, .. } => (PLAIN, format!("• {}", of_call(call))),
        EventKind::ToolFinished(ToolOutcome { result, advice, .. }) => {
            let style = if result.is_error { YELLOW } else { DIM };
            let is_brief = result.is_error && detail < Detail::Full;
            let text = if is_brief { first_error(&result.text) } else { &result.text };
            let text = (result.is_error || is_later).then_some((style, text));
            let texts = text.into_iter().chain(advice.iter().map(|advice| (CYAN, advice.as_str())));
            return texts.map(|(style, text)| (style, format!("  {}", detail.fit(text)))).collect();
        }
        EventKind::Halted { error, .. } if is_later => {
            (YELLOW, format!("  {agent} halts: {}", detail.fit(&error.to_string())))
        }
        _ => return Vec::new(),
    };
    vec![line]
}

/// A command's output opens with what went well, so this skips to what did not.
fn first_error(text: &str) -> &str {
    let signs = ["error", "Error", "ERROR", "FAIL", "panicked"];
    // A file or a passing test may have such a word in its name.
    let is_name = |line: &str| line.trim_start().starts_with("--> ") || line.ends_with(" ... ok");
    let is_error = |line: &&str| !is_name(line) && signs.iter().any(|sign| line.contains(sign));
    text.lines().find(is_error).unwrap_or(text)
}

pub(crate) fn of_call(call: &ToolCall) -> String {
    let keys = ["pattern", "command", "path", "name", "query", "url", "task"];
    // The tools accept these in their place.
    let aliases = ["cmd", "file_path", "file", "filename", "symbol"];
    let subject = keys.iter().chain(&aliases).find_map(|key| call.arguments.get(key)?.as_str());
    one_line(&format!("{} {}", call.name, subject.unwrap_or_default()), LONGEST_LINE)
}

impl Detail {
    fn fit(self, text: &str) -> String {
        match self {
            // Indented, so that no line of it can pass for an event.
            Self::Full => text.trim_end().replace('\n', "\n    "),
            _ => one_line(text, LONGEST_LINE),
        }
    }
}

pub(crate) fn one_line(text: &str, most: usize) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let line: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() { line + "…" } else { line }
}

#[cfg(test)]
mod tests {
    use super::first_error;

    #[test]
    fn a_name_is_not_taken_for_an_error() {
        let output = " --> src/error.rs:1:7\ntest parse_errors ... ok\nerror: test failed\nend";
        assert_eq!(first_error(output), "error: test failed");
    }
}
