//! The steps that are still being streamed, which no trace holds yet.

use std::collections::BTreeMap;

use jig_agent::{Delta, EventKind, Trace};
use serde::Serialize;

/// The whole draft is sent with each change, so only its end is kept. The event has all of it.
const MOST_BYTES: usize = 32 * 1024;

/// By agent.
#[derive(Clone, Default, Serialize)]
pub(super) struct Drafts(BTreeMap<String, Draft>);

#[derive(Clone, Default, Serialize)]
struct Draft {
    text: String,
    reasoning: String,
    progress: Option<String>,
    proposed: Vec<Proposed>,
}

#[derive(Clone, Serialize)]
struct Proposed {
    model: String,
    summary: String,
}

impl Drafts {
    pub(super) fn add(&mut self, agent: &str, delta: &Delta, secrets: &[String]) {
        let draft = self.0.entry(agent.to_owned()).or_default();
        match delta {
            Delta::Text(more) => extend(&mut draft.text, more, secrets),
            Delta::Reasoning(more) => extend(&mut draft.reasoning, more, secrets),
            Delta::Restart => *draft = Draft::default(),
            Delta::Progress { text, .. } => draft.progress = Some(text.clone()),
            Delta::Proposed { model, summary, .. } => {
                draft.proposed.push(Proposed { model: model.clone(), summary: summary.clone() });
            }
            _ => {}
        }
    }

    /// Drops the draft that `event` completes.
    pub(super) fn settle(&mut self, event: &jig_agent::Event) {
        if !matches!(event.kind, EventKind::ToolStarted { .. }) {
            self.0.remove(&event.agent);
        }
    }

    /// Without an end that the next piece may turn into a secret.
    pub(super) fn shown(mut self, secrets: &[String]) -> Self {
        for draft in self.0.values_mut() {
            for text in [&mut draft.text, &mut draft.reasoning] {
                let starts =
                    secrets.iter().flat_map(|it| (1..it.len()).filter_map(|end| it.get(..end)));
                let begun = starts.filter(|start| text.ends_with(start)).map(str::len).max();
                text.truncate(text.len() - begun.unwrap_or_default());
            }
        }
        self
    }
}

fn extend(text: &mut String, more: &str, secrets: &[String]) {
    text.push_str(more);
    hide(text, secrets);
    if text.len() > MOST_BYTES {
        text.replace_range(..text.ceil_char_boundary(text.len() - MOST_BYTES / 2), "…");
    }
}

pub(super) fn hide(text: &mut String, secrets: &[String]) {
    for secret in secrets {
        if text.contains(secret) {
            *text = text.replace(secret, Trace::HIDDEN);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_key_shows_however_it_is_split() {
        let (secrets, mut drafts) = (["sk-0123456789".to_owned()], Drafts::default());
        let mut shown = Vec::new();
        for piece in ["é is sk-01", "2345", "6789, not sk-", "9"] {
            drafts.add("a", &Delta::Text(piece.into()), &secrets);
            shown.push(drafts.clone().shown(&secrets).0["a"].text.replace(Trace::HIDDEN, "*"));
        }
        assert_eq!(shown, ["é is ", "é is ", "é is *, not ", "é is *, not sk-9"]);
    }

    #[test]
    fn a_long_draft_keeps_its_end() {
        let mut drafts = Drafts::default();
        drafts.add("a", &Delta::Reasoning("€".repeat(MOST_BYTES) + "end"), &[]);
        let kept = &drafts.0["a"].reasoning;
        assert!(kept.starts_with("…€") && kept.ends_with("€end") && kept.len() <= MOST_BYTES);
    }
}
