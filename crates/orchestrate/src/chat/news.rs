//! What the model is told of all that happened out of its sight.

use jig_verify::Assessment;

use super::event::files;
use super::{ChatEvent, Mode, Transcript, Undone};
use crate::Status;

const MOST_DIFF_BYTES: usize = 4_000;
const MOST_NAMED: usize = 20;

/// `before` is the chat as `event` finds it.
pub(super) fn of(event: &ChatEvent, before: &Transcript) -> Vec<String> {
    let news = match event {
        ChatEvent::Opened { .. } if before.turns() > 0 => {
            "The user left and has come back. Files may have changed: read one again before you rely on it."
                .to_owned()
        }
        ChatEvent::Said { mode, .. } if before.turns() > 0 && *mode != before.mode() => match mode {
            Mode::Talk => "The user has switched to talking.".to_owned(),
            Mode::Code => "The user has switched to coding, so you may now change files.".to_owned(),
        },
        ChatEvent::RolledBack { files, reason } => {
            format!("Your last changes to {} were taken back: {reason}.", list(files))
        }
        ChatEvent::TurnEnded { status, reason, files, .. } => match &before.turn {
            Some(turn) if !turn.was_heard => {
                format!("This message of the user's did not reach you ({reason}): {}", turn.said)
            }
            _ if *status == Status::Stopped => {
                format!("Your turn was cut short: {reason}. Any edits that you had made are kept.")
            }
            _ if *status == Status::Failed && !files.is_empty() => {
                format!("Your turn failed: {reason}. Your edits are kept.")
            }
            _ => return Vec::new(),
        },
        ChatEvent::Refreshed { edited, set_aside, restored, .. } => {
            let edits = (!edited.is_empty()).then(|| {
                format!("The user edited {}. Your copy has the edits: read again before you rely on what you saw there.", list(edited))
            });
            let clashes = (!set_aside.is_empty()).then(|| {
                let diff = jig_sandbox::excerpt(&format!("{set_aside:#}"), MOST_DIFF_BYTES);
                format!(
                    "Your unapplied changes to {} clashed with the user's edits, and were removed. They were:\n{}",
                    list(&files(set_aside)),
                    diff.trim_end()
                )
            });
            let back = (!restored.is_empty()).then(|| {
                format!("Your changes to {} no longer clash, and are back in your copy.", list(restored))
            });
            return edits.into_iter().chain(clashes).chain(back).collect();
        }
        ChatEvent::Applied { files } => {
            format!("The user applied your changes to {}. They are part of the project now.", list(files))
        }
        ChatEvent::Discarded { files } => {
            format!("The user discarded all your unapplied changes, in {}. They are gone from your copy.", list(files))
        }
        ChatEvent::Undone { what, files, .. } => match what {
            Undone::Turn => format!(
                "The user undid the changes that you made to {} for the message {:?}. They are gone from your copy.",
                list(files),
                before.steps.last().map_or("", |step| &step.title)
            ),
            Undone::Apply => format!(
                "The user took your changes to {} out of the project again. They are still in your copy, unapplied.",
                list(files)
            ),
            Undone::Discard => {
                format!("The user brought back the discarded changes to {}.", list(files))
            }
        },
        _ => return Vec::new(),
    };
    vec![news]
}

/// For checks that the user has run between turns.
pub(super) fn of_checks(assessment: &Assessment) -> String {
    let Assessment { reason, feedback, .. } = assessment;
    let failure = feedback.as_deref().unwrap_or_default();
    let news = format!("The user ran the checks on your unapplied changes: {reason}.\n{failure}");
    news.trim_end().to_owned()
}

fn list(files: &[String]) -> String {
    match files.split_at_checked(MOST_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ if files.is_empty() => "no file".to_owned(),
        _ => files.join(", "),
    }
}
