//! Answers a comment. What its writer may ask for is the forge's word, never the model's.

use super::{Session, TRIES};
use crate::command::{Command, HELP, Request, Verb};
use crate::detect::{self, Depth, Intent};
use crate::ledger::Ledger;
use crate::marker::{Marker, ReplyMarker};
use crate::text::{clip, count};
use crate::{Comment, Error, ErrorKind, Outcome, Permission, State, Status, render};

const MOST_ANSWER_CHARACTERS: usize = 6_000;
const MOST_TRACED: usize = 20;

impl Session<'_> {
    pub(crate) async fn respond(
        &self,
        comment: &Comment,
        request: Request,
    ) -> Result<Outcome, Error> {
        let permission = self.forge.permission(&comment.author).await?;
        let refusal = |what: &str| {
            let who = self.safe.span(&comment.author);
            Ok(Outcome::new(
                Status::Refused,
                format!("{who} lacks {what} access to the repository"),
            ))
        };
        if permission == Permission::None {
            return refusal("read");
        }
        let ledger = self.ledger().await?;
        if ledger.has_replied(&comment.id) {
            return Ok(Outcome::new(Status::Skipped, "the comment has been answered"));
        }
        let intent = match request {
            Request::Command(command) => Intent::Command(command),
            Request::Mistake(what) => {
                return self.say(comment, format!("{}.\n\n{HELP}", self.safe.line(&what))).await;
            }
            Request::Words(_) if self.reviewer.model.is_none() => {
                return self
                    .say(
                        comment,
                        format!("Without a model, Jig takes only these commands.\n\n{HELP}"),
                    )
                    .await;
            }
            Request::Words(words) => detect::classify(self, &words).await?,
        };
        let command = match intent {
            Intent::Command(command) if permission < command.verb.needs() => {
                return refusal("write");
            }
            Intent::Command(command) => command,
            Intent::Question => {
                let answer =
                    detect::answer(self, &self.snapshot().await?, &ledger, comment).await?;
                let answer = clip(&self.safe.plain(&answer), MOST_ANSWER_CHARACTERS);
                return self.say(comment, self.safe.prose(&answer)).await;
            }
        };
        let outcome = match command.verb {
            Verb::Help => Outcome::new(Status::Done, HELP),
            Verb::Findings => {
                let mut outcome = self.outcome(&ledger, findings(&ledger), &ledger.progress());
                outcome.message = outcome.projection.iter().map(|it| it.summary.as_str()).collect();
                outcome
            }
            Verb::Review => self.review_again(Depth::All, &command).await?,
            Verb::Recheck => self.review_again(Depth::Open, &command).await?,
            Verb::Dismiss => self.dismiss(ledger, &command, comment).await?,
            Verb::Fix => self.fix(&ledger, &command, comment).await?,
        };
        self.reply(comment, outcome).await
    }

    async fn review_again(&self, depth: Depth, command: &Command) -> Result<Outcome, Error> {
        let mut outcome = self.review(depth, command.options).await?;
        let Some(projection) = &outcome.projection else { return Ok(outcome) };
        outcome.message = match outcome.status {
            Status::Previewed => {
                format!("A dry run: nothing was changed.\n\n{}", projection.summary)
            }
            _ => format!("{}.", projection.title),
        };
        if command.options.trace_rules {
            let rules =
                outcome.rules.iter().map(|source| format!("\n- {}", self.safe.span(source)));
            let dropped = outcome.dropped.iter().take(MOST_TRACED);
            let dropped =
                dropped.map(|it| format!("\n- {}: {}", self.safe.line(&it.title), it.reason));
            outcome.message += &format!(
                "\n\n**{} from the base branch applied**\n{}\n\n**{} dropped**, with the floor at {} and the least confidence at {}\n{}",
                count(outcome.rules.len(), "rule"),
                rules.collect::<String>(),
                outcome.dropped.len(),
                self.rules.floor,
                self.rules.confidence,
                dropped.collect::<String>(),
            );
        }
        Ok(outcome)
    }

    async fn dismiss(
        &self,
        mut ledger: Ledger,
        command: &Command,
        comment: &Comment,
    ) -> Result<Outcome, Error> {
        let chosen = match self.choose(&ledger, command, comment) {
            Ok(Some(chosen)) => chosen,
            Ok(None) => {
                return Ok(Outcome::new(
                    Status::Done,
                    "Name the findings to dismiss by their ids, or say `all`.",
                ));
            }
            Err(why) => return Ok(Outcome::new(Status::Done, why)),
        };
        let entries = chosen.iter().filter_map(|index| ledger.entries.get(*index));
        let ids: Vec<_> = entries.map(|entry| self.safe.span(&entry.finding.id)).collect();
        if command.options.dry_run || self.reviewer.is_dry {
            return Ok(Outcome::new(
                Status::Previewed,
                format!("A dry run: this would dismiss {}.", ids.join(", ")),
            ));
        }
        let mut warnings = Vec::new();
        for index in chosen {
            let Some(mut finding) = ledger.entries.get(index).map(|it| it.finding.clone()) else {
                continue;
            };
            finding.state = State::Dismissed;
            warnings.extend(self.settle(&mut ledger, index, &finding).await?);
        }
        let ledger = self.ledger().await?;
        let mut outcome = self.project(&ledger, findings(&ledger), &ledger.progress()).await?;
        outcome.warnings.extend(warnings.pop());
        outcome.message = match ids.is_empty() {
            true => "There is nothing to dismiss.".into(),
            false => format!("Dismissed {}.", ids.join(", ")),
        };
        Ok(outcome)
    }

    /// The findings that a command is about, by index. `None` if it names none.
    pub(super) fn choose(
        &self,
        ledger: &Ledger,
        command: &Command,
        comment: &Comment,
    ) -> Result<Option<Vec<usize>>, String> {
        let index = |id: &str| ledger.entries.iter().position(|entry| entry.finding.id == id);
        let named = command.ids.iter().map(|id| {
            index(id).ok_or_else(|| {
                format!("There is no finding {}, so nothing was changed.", self.safe.span(id))
            })
        });
        let mut chosen = named.collect::<Result<Vec<_>, _>>()?;
        let here = comment.thread.as_deref().and_then(|post| ledger.in_thread(post));
        // In a finding's thread, "all callers check this" is a note on that one.
        if command.is_for_all && (here.is_none() || command.note.is_empty()) {
            // Those dismissed already are included, so that a run that was cut short is completed.
            let is_mended = |state| matches!(state, State::Fixed | State::Obsolete);
            let entries = ledger.entries.iter().enumerate();
            chosen.extend(entries.filter(|(_, it)| !is_mended(it.finding.state)).map(|it| it.0));
        } else if chosen.is_empty() {
            return Ok(here.and_then(|entry| index(&entry.finding.id)).map(|index| vec![index]));
        }
        chosen.sort_unstable();
        chosen.dedup();
        Ok(Some(chosen))
    }

    async fn say(&self, comment: &Comment, message: String) -> Result<Outcome, Error> {
        self.reply(comment, Outcome::new(Status::Done, message)).await
    }

    /// The reply comes last, since it is the record that the comment was dealt with.
    async fn reply(&self, comment: &Comment, outcome: Outcome) -> Result<Outcome, Error> {
        if self.reviewer.is_dry || outcome.status == Status::Superseded {
            return Ok(outcome);
        }
        let marker = ReplyMarker { to: comment.id.clone() }.write();
        let body = render::bounded(&format!("{marker}\n\n{}", outcome.message));
        let mut tries = 1..TRIES;
        while let Err(error) = self.forge.comment(&body, comment.thread.as_deref()).await {
            if error.kind() != ErrorKind::Transient || tries.next().is_none() {
                return Err(error);
            }
            if self.ledger().await?.has_replied(&comment.id) {
                break;
            }
        }
        Ok(outcome)
    }
}

fn findings(ledger: &Ledger) -> Vec<crate::Finding> {
    ledger.entries.iter().map(|entry| entry.finding.clone()).collect()
}
