//! Writes findings as comments and reviews.

use crate::ledger::Ledger;
use crate::marker::{self, FindingMarker, Marker, ReviewMarker};
use crate::redact::Redactor;
use crate::text::{clip, count, short};
use crate::{Anchor, Draft, DraftComment, Finding, Snapshot, State};

/// GitHub takes 65,536 characters.
const MOST_BODY_BYTES: usize = 65_000;
/// Leaves a summary's markers room to grow as their findings move.
const MOST_LISTED_BYTES: usize = 45_000;
const MOST_EXCERPT_CHARACTERS: usize = 1_000;

/// What is needed to write about one head.
pub(crate) struct Page<'a> {
    pub(crate) safe: &'a Redactor,
    pub(crate) head: &'a str,
    pub(crate) ledger: &'a Ledger,
}

impl Page<'_> {
    /// A finding as an item of a list.
    pub(crate) fn row(&self, finding: &Finding) -> String {
        let entry = self.ledger.entries.iter().find(|entry| entry.finding.id == finding.id);
        let url = entry.and_then(|entry| self.ledger.posts.get(entry.post)?.url.as_deref());
        let mut row = format!("- {} ", self.safe.link(&self.safe.span(&finding.id), url));
        row += &match finding.state {
            State::Open => format!("**{}**", finding.severity),
            state => format!("**{state}**"),
        };
        if !finding.path.is_empty() {
            row += &format!(" {}", self.safe.span(&format!("{}:{}", finding.path, finding.line)));
        }
        format!("{row} {}", self.safe.line(&finding.title))
    }

    /// A review of `findings`, best first. At most `inline` start threads, and the rest go in the
    /// summary while they fit. Those that do not are left for the next review.
    pub(crate) fn draft(
        &self,
        findings: &[Finding],
        snapshot: &Snapshot,
        summary: &str,
        inline: usize,
    ) -> Draft {
        let (mut comments, mut ids) = (Vec::new(), Vec::new());
        let (mut markers, mut listed) = (String::new(), String::new());
        for finding in findings {
            let marker = FindingMarker::new(finding, self.head).write();
            match anchor(finding, snapshot).filter(|_| comments.len() < inline) {
                Some((path, anchor)) => {
                    let text = self.text(finding, matches!(anchor, Anchor::Lines(..)));
                    comments.push(DraftComment {
                        path,
                        anchor,
                        body: bounded(&format!("{marker}\n\n{text}")),
                    });
                }
                None => {
                    let text = self.text(finding, false);
                    if markers.len() + marker.len() + listed.len() + text.len() > MOST_LISTED_BYTES
                    {
                        continue;
                    }
                    markers += &format!("\n{marker}");
                    listed += &format!("\n\n---\n\n{text}");
                }
            }
            ids.push(finding.id.clone());
        }
        let status = review_status(self.head, ids.iter().map(|_| State::Open));
        let review = ReviewMarker { head: self.head.to_owned(), findings: ids }.write();
        let summary = self.safe.prose(summary);
        let gap = if summary.is_empty() { "" } else { "\n\n" };
        let body = bounded(&format!("{review}{markers}\n\n{status}{gap}{summary}{listed}"));
        Draft { head: self.head.to_owned(), body, comments }
    }

    /// Away from its lines, a finding says where they are and shows them.
    fn text(&self, finding: &Finding, is_on_its_lines: bool) -> String {
        let safe = self.safe;
        let heading = format!("**{}** · {}", finding.severity, safe.line(&finding.title));
        let mut parts = vec![heading, safe.prose(&finding.description)];
        if !is_on_its_lines {
            let place = safe.span(&format!("{}:{}", finding.path, finding.line));
            let url = safe.blob(self.head, &finding.path, finding.line);
            parts.push(format!("At {}:", safe.link(&place, url.as_deref())));
            parts.push(safe.block("", &clip(&safe.plain(&finding.code), MOST_EXCERPT_CHARACTERS)));
        }
        match &finding.suggestion {
            Some(code) if is_on_its_lines => parts.push(safe.block("suggestion", code)),
            Some(code) => parts.extend(["Suggested instead:".to_owned(), safe.block("", code)]),
            None => {}
        }
        let Finding { category, id, .. } = finding;
        parts.push(format!("<sub>{category} · `/jig fix {id}` · `/jig dismiss {id}`</sub>"));
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }
}

/// The finding's own lines; else the deletion behind it; else its file, if that was changed.
fn anchor(finding: &Finding, snapshot: &Snapshot) -> Option<(String, Anchor)> {
    match (snapshot.file(&finding.path), &finding.deletion) {
        (Some(file), _) if file.shows(&finding.lines()) => {
            Some((file.path.clone(), Anchor::Lines(finding.line, finding.end_line)))
        }
        (_, Some((path, line))) => Some((path.clone(), Anchor::Deleted(*line))),
        (file, None) => file.map(|file| (file.path.clone(), Anchor::File)),
    }
}

/// The first line of a review's summary.
pub(crate) fn review_status(head: &str, states: impl Iterator<Item = State>) -> String {
    use State::{Dismissed, Fixed, Obsolete, Open, Unknown, VerificationRequired};
    let states: Vec<_> = states.collect();
    let counts = [Open, VerificationRequired, Unknown, Fixed, Obsolete, Dismissed].into_iter();
    let counts = counts.filter_map(|state| {
        let number = states.iter().filter(|it| **it == state).count();
        (number > 0).then(|| format!("{number} {state}"))
    });
    let (total, counts) = (count(states.len(), "finding"), counts.collect::<Vec<_>>().join(", "));
    format!("**Jig** raised {total} at `{}`. Now: {counts}.", short(head))
}

/// A summary with another first line.
pub(crate) fn with_status(body: &str, status: &str) -> String {
    let text = marker::visible(body);
    let rest = text.split_once('\n').map_or(String::new(), |(_, rest)| format!("\n{rest}"));
    bounded(&format!("{}\n\n{status}{rest}", marker::header(body).collect::<Vec<_>>().join("\n")))
}

/// A post with `marker` in the line `slot` of its header, or at the header's end.
pub(crate) fn with_marker(body: &str, slot: Option<usize>, marker: &FindingMarker) -> String {
    let mut header: Vec<String> = marker::header(body).map(String::from).collect();
    match slot.and_then(|slot| header.get_mut(slot)) {
        Some(line) => *line = marker.write(),
        None => header.push(marker.write()),
    }
    bounded(&format!("{}\n\n{}", header.join("\n"), marker::visible(body)))
}

/// A finding's own comment, opening with its state if that is closed.
pub(crate) fn with_state(body: &str, state: State) -> String {
    let text = marker::visible(body);
    let is_state = |line: &str| line.starts_with("> Closed: ");
    let text =
        text.split_once("\n\n").filter(|(first, _)| is_state(first)).map_or(&*text, |it| it.1);
    let note = if state.is_closed() { format!("> Closed: {state}.\n\n") } else { String::new() };
    bounded(&format!("{}\n\n{note}{text}", marker::header(body).collect::<Vec<_>>().join("\n")))
}

/// Cuts between lines, since half a code span would be live text.
pub(crate) fn bounded(body: &str) -> String {
    if body.len() <= MOST_BODY_BYTES {
        return body.to_owned();
    }
    let start = body.get(..body.floor_char_boundary(MOST_BODY_BYTES - 10)).unwrap_or_default();
    format!("{}\n\n…", start.rsplit_once('\n').map_or("", |(lines, _)| lines))
}
