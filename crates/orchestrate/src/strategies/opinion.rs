//! Reading a reviewer's or a judge's decision from its words.

const FOR: &[&str] = &[
    "approve",
    "approved",
    "accept",
    "accepted",
    "lgtm",
    "looks good",
    "no objection",
    "no objections",
    "no veto",
];
const AGAINST: &[&str] = &[
    "revise",
    "veto",
    "vetoed",
    "reject",
    "rejected",
    "not approved",
    "do not approve",
    "cannot approve",
    "request changes",
    "changes requested",
    "needs changes",
];
const LEAD_INS: &[&str] = &["final", "verdict", "decision", "summary", "result", "i"];
const OBJECTS: &[&str] =
    &["", "it", "this", "the change", "this change", "the patch", "this patch", "to me"];
const NOTHING: &[&str] = &["none", "no", "false", "nothing", "n a"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Opinion {
    Content,
    Objects(String),
}

impl Opinion {
    /// The decision must open a line or a sentence. An objection anywhere outweighs an approval.
    pub(super) fn read(text: &str) -> Option<Self> {
        let mut is_content = false;
        for sentence in text.lines().flat_map(|line| line.split(". ")) {
            match (says(sentence, FOR), says(sentence, AGAINST)) {
                (Some(false), _) | (_, Some(true)) => return Some(Self::Objects(reason(text))),
                (Some(true), _) | (_, Some(false)) => is_content = true,
                (None, None) => {}
            }
        }
        is_content.then_some(Self::Content)
    }
}

/// If `sentence` opens with one of `phrases` as a decision: whether it is meant, or denied as in
/// "Veto: none". "Rejected values are logged" is no decision.
fn says(sentence: &str, phrases: &[&str]) -> Option<bool> {
    let all = words(sentence);
    let clauses = sentence.split([':', ',', ';', '(', '!', '-', '—']);
    let clause = clauses.map(words).find(|it| !it.is_empty())?;
    phrases.iter().find_map(|phrase| {
        let rest = clause.strip_prefix(phrase).filter(|it| it.is_empty() || it.starts_with(' '))?;
        let is_decision =
            OBJECTS.contains(&rest.trim()) || sentence.contains(&phrase.to_uppercase());
        let is_denied = all.strip_prefix(phrase).is_some_and(|it| NOTHING.contains(&it.trim()));
        is_decision.then_some(!is_denied)
    })
}

fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words.skip_while(|it| LEAD_INS.contains(it)).collect::<Vec<_>>().join(" ")
}

fn reason(text: &str) -> String {
    let is_label = |label: &str| {
        AGAINST.contains(&label.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str())
    };
    let rest = text.split_once(':').filter(|(label, _)| is_label(label)).map(|(_, rest)| rest);
    let rest = rest.map(|it| it.trim_start_matches('*').trim()).filter(|it| !it.is_empty());
    rest.unwrap_or(text.trim()).to_owned()
}

#[cfg(test)]
mod tests {
    use super::Opinion;

    #[test]
    fn decisions_are_read_in_many_forms() {
        for text in
            ["APPROVE", "**Verdict:** approved.", "Rejected values are logged. LGTM", "VETO: none"]
        {
            assert_eq!(Opinion::read(text), Some(Opinion::Content), "{text}");
        }
        for text in [
            "Not approved",
            "APPROVE\nREVISE: a.py",
            "I reject it",
            "VETO because of a.py",
            "{\"approved\": false}",
        ] {
            assert_eq!(Opinion::read(text), Some(Opinion::Objects(text.into())));
        }
        let objection = Opinion::read("**VETO:** no check for zero");
        assert_eq!(objection, Some(Opinion::Objects("no check for zero".into())));
        for text in ["", "The approver field is unused", "Accepted values are wrong"] {
            assert_eq!(Opinion::read(text), None, "{text}");
        }
    }
}
