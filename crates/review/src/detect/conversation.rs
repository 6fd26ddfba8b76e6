//! Plain words addressed to Jig.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{agent, prompt};
use crate::command::Command;
use crate::finding::from_name;
use crate::ledger::Ledger;
use crate::session::Session;
use crate::text::clip;
use crate::{Comment, Error, Snapshot};

const MOST_COMMENT_CHARACTERS: usize = 4_000;

const CLASSIFY: &str = "\
Say what a comment on a pull request asks of the review bot, by calling submit. Do not do it.
review: review the change again. recheck: check the open findings again. findings: list them.
dismiss: close findings as unwanted. fix: change the code to mend findings.
question: anything else, and whenever you are unsure.";

const ANSWER: &str = "\
Answer the question about this pull request, briefly, reading the project as you need to. \
You can only read: you cannot change code or findings, so do not say that you have.";

pub(crate) enum Intent {
    Command(Command),
    Question,
}

#[derive(Deserialize, JsonSchema)]
struct Classification {
    #[schemars(extend("enum" = ["review", "recheck", "findings", "dismiss", "fix", "question"]))]
    command: String,
    /// The ids of findings that the comment itself gives, if any.
    #[serde(default)]
    ids: Vec<String>,
    /// Whether it asks only to see what would happen.
    #[serde(default)]
    dry_run: bool,
}

/// The model sees the comment alone. Even a finding's title can carry words from the diff, which
/// would then act with the commenter's rights.
pub(crate) async fn classify(session: &Session<'_>, words: &str) -> Result<Intent, Error> {
    let Some(model) = session.reviewer.model.clone() else { return Ok(Intent::Question) };
    let words = clip(words, MOST_COMMENT_CHARACTERS);
    let prompt = prompt::section(session, "The comment", &words);
    let answer: Classification =
        agent(session, model, None, CLASSIFY).run_for(prompt).await.map_err(failed)?;
    let Some(verb) = from_name(&answer.command) else { return Ok(Intent::Question) };
    let mut command = Command { ids: answer.ids, note: words, ..Command::new(verb) };
    command.options.dry_run = answer.dry_run;
    Ok(Intent::Command(command))
}

pub(crate) async fn answer(
    session: &Session<'_>,
    snapshot: &Snapshot,
    ledger: &Ledger,
    comment: &Comment,
) -> Result<String, Error> {
    let model =
        session.reviewer.model.clone().ok_or_else(|| Error::config("a question needs a model"))?;
    let sections = [
        ("The author's description", prompt::description(session)),
        ("The diff", prompt::diff(session, snapshot, |_| false)),
        ("Open findings", prompt::findings(ledger.unresolved())),
        ("Discussion", prompt::discussion(ledger, comment.thread.as_deref())),
        ("The question", clip(&comment.body, MOST_COMMENT_CHARACTERS)),
    ];
    let prompt: String =
        sections.iter().map(|(title, text)| prompt::section(session, title, text)).collect();
    Ok(agent(session, model, Some(snapshot), ANSWER).run(prompt).await.map_err(failed)?.text)
}

fn failed(error: jig_agent::Error) -> Error {
    Error::other(format!("the model did not finish: {error}"))
}
