//! Turns the one state of a review into everything that shows it.

use crate::ledger::Ledger;
use crate::marker::{CardMarker, Marker};
use crate::render::{self, Page};
use crate::text::{count, short};
use crate::{Finding, Severity, State};

const MOST_SUMMARIES: usize = 20;
const MOST_ROWS: usize = 50;

const LABELS: [&str; 3] = ["jig: clean", "jig: findings", "jig: incomplete"];

/// The state of a review, as labels, a check and a job summary show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Projection {
    /// What the check concludes.
    pub conclusion: Conclusion,
    /// The state in a line of plain text.
    pub title: String,
    /// The state in Markdown that is safe to publish.
    pub summary: String,
    /// The one of [`Projection::LABELS`] that applies.
    pub label: &'static str,
}

/// What a review means for merging.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// All was reviewed, and nothing is open.
    Success,
    /// There is something to look at, which does not block.
    Neutral,
    /// The analysis failed, a finding's state is unknown, or the severity that blocks is met.
    Failure,
}

impl Projection {
    /// Every label that Jig sets. It touches no other.
    pub const LABELS: &[&str] = &LABELS;

    pub(crate) fn new(
        page: &Page<'_>,
        findings: &[Finding],
        progress: &CardMarker,
        fail_on: Option<Severity>,
    ) -> Self {
        let open: Vec<_> = findings.iter().filter(|it| !it.state.is_closed()).collect();
        let is_current = progress.head == page.head;
        let is_in_doubt =
            progress.failure.is_some() || open.iter().any(|it| it.state == State::Unknown);
        let has_gaps = !is_current
            || !progress.gaps.is_empty()
            || progress.unreviewed.iter().any(|file| file.reason.is_gap());
        let blocks = |least: Severity| has_gaps || open.iter().any(|it| it.severity >= least);
        let [clean, some, incomplete] = LABELS;
        let (conclusion, label) = match (is_in_doubt, has_gaps, open.is_empty()) {
            (true, ..) => (Conclusion::Failure, incomplete),
            (_, false, true) => (Conclusion::Success, clean),
            (_, true, true) => (Conclusion::Neutral, incomplete),
            (_, _, false) => (Conclusion::Neutral, some),
        };
        let conclusion = if fail_on.is_some_and(blocks) { Conclusion::Failure } else { conclusion };

        let mut title = match open.len() {
            0 => "No open findings".to_owned(),
            number => count(number, "open finding"),
        };
        title += match () {
            () if progress.failure.is_some() => "; the analysis failed",
            () if !is_current => "; the latest commit is not reviewed",
            () if has_gaps => "; the review is incomplete",
            () => "",
        };
        let summary = summary(page, &title, findings, progress);
        Self { conclusion, title, summary, label }
    }

    pub(crate) fn card(&self, progress: &CardMarker) -> String {
        render::bounded(&format!("{}\n\n{}", progress.write(), self.summary))
    }
}

fn summary(page: &Page<'_>, title: &str, findings: &[Finding], progress: &CardMarker) -> String {
    let mut parts = vec![format!("### Jig review: {title}")];
    if !progress.head.is_empty() {
        let by =
            if progress.model { "the gates and a model" } else { "the gates alone, with no model" };
        parts.push(format!("Reviewed `{}` with {by}.", short(&progress.head)));
    }
    parts.extend(progress.failure.iter().chain(&progress.gaps).map(|why| page.safe.line(why)));

    let (closed, open): (Vec<_>, Vec<_>) = findings.iter().partition(|it| it.state.is_closed());
    let rows = |findings: &[&Finding]| {
        list(findings.iter().take(MOST_ROWS).map(|it| page.row(it)).collect(), findings.len())
    };
    parts.extend((!open.is_empty()).then(|| rows(&open)));
    if progress.unreviewed_count > 0 {
        let files = progress.unreviewed.iter();
        let files = files.map(|file| format!("- {}: {}", page.safe.span(&file.path), file.reason));
        parts.push(format!(
            "**Not reviewed**\n\n{}",
            list(files.collect(), progress.unreviewed_count)
        ));
    }
    if !closed.is_empty() {
        let rows = rows(&closed);
        parts.push(format!(
            "<details><summary>{} closed</summary>\n\n{rows}\n\n</details>",
            closed.len()
        ));
    }
    render::bounded(&parts.join("\n\n"))
}

fn list(mut rows: Vec<String>, total: usize) -> String {
    let hidden = total.saturating_sub(rows.len());
    rows.extend((hidden > 0).then(|| format!("- and {hidden} more")));
    rows.join("\n")
}

/// The latest review summaries, each as the index of its post and the body that it should have.
pub(crate) fn summaries(ledger: &Ledger) -> Vec<(usize, String)> {
    let latest = ledger.reviews().into_iter().rev().take(MOST_SUMMARIES);
    let bodies = latest.filter_map(|(index, review)| {
        let findings = ledger.entries.iter().map(|entry| &entry.finding);
        let own = findings.filter(|finding| review.findings.contains(&finding.id));
        let status = render::review_status(&review.head, own.map(|finding| finding.state));
        Some((index, render::with_status(&ledger.posts.get(index)?.body, &status)))
    });
    bodies.collect()
}
