//! The form of a model's answers, and the checks that they must pass. Each item is read apart, so
//! that one slip does not cost the rest.

use std::ops::RangeInclusive;

use jig_edit::{Hunk, Resolver};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::gates;
use crate::finding::from_name;
use crate::marker::is_id;
use crate::redact::Redactor;
use crate::rules::Rules;
use crate::text::{clip, excerpt, is_safe_path, one_line, without_comment};
use crate::{Finding, Snapshot, State, identity};

const MOST_QUOTED_LINES: usize = 60;
const MOST_SUGGESTED_BYTES: usize = 8_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Report {
    /// What the change does, in a sentence or two.
    #[serde(default)]
    pub(super) summary: String,
    /// Empty if there are none.
    #[schemars(with = "Vec<Proposal>")]
    pub(super) findings: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    path: String,
    /// Where the quote starts.
    line: Option<usize>,
    /// The lines at fault, copied exactly from the file, without their numbers.
    quote: String,
    /// The cause, in a line.
    title: String,
    /// What goes wrong, and with what input.
    description: Option<String>,
    #[schemars(extend("enum" = ["info", "low", "medium", "high", "critical"]))]
    severity: String,
    #[schemars(extend("enum" = ["correctness", "security", "concurrency", "performance", "rule"]))]
    category: Option<String>,
    /// From 0 to 1.
    confidence: f64,
    /// Code to put in place of the quote, if that alone mends the fault.
    suggestion: Option<String>,
    /// Only for an earlier finding that this is.
    id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Verdicts {
    #[schemars(with = "Vec<Verdict>")]
    pub(super) verdicts: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    id: String,
    /// `obsolete` if the code that it was about is no longer in use.
    #[schemars(extend("enum" = ["present", "fixed", "obsolete"]))]
    verdict: String,
    /// If the finding's lines are unchanged and it is not present: the file that shows why.
    path: Option<String>,
    /// And the new code in that file, copied exactly.
    quote: Option<String>,
}

/// A finding that is being rechecked.
pub(super) struct Case<'a> {
    pub(super) was: &'a Finding,
    /// Where its code is, if it is still anywhere.
    pub(super) now: Option<Finding>,
    /// It was raised at this very head.
    pub(super) is_untouched: bool,
}

pub(super) struct Validator<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) rules: &'a Rules,
    pub(super) safe: &'a Redactor,
    pub(super) suggests: bool,
    /// The snapshot's [`code_digest`](Snapshot::code_digest).
    pub(super) change: String,
}

impl Validator<'_> {
    /// `notes` is told of a part that was dropped from a finding that stands.
    pub(super) fn finding(
        &self,
        proposal: Value,
        notes: &mut Vec<&'static str>,
    ) -> Result<Finding, &'static str> {
        let it: Proposal = serde_json::from_value(proposal).map_err(|_| "it is malformed")?;
        let (path, id) =
            (it.path.strip_prefix("./").unwrap_or(&it.path), it.id.unwrap_or_default());
        if !is_safe_path(path) {
            return Err("its path is not safe");
        }
        if !id.is_empty() && !is_id(&id) {
            return Err("its id is malformed");
        }
        if !(self.rules.confidence..=1.0).contains(&it.confidence) {
            return Err("its confidence is too low, or is not from 0 to 1");
        }
        let text = self
            .snapshot
            .text(path)
            .ok_or("its file does not exist, or is closed to the review")?;
        let (quote, lines) = locate(path, &text, &it.quote, it.line)
            .ok_or("its quote has no one place in the file")?;
        let mut finding = self.admit(Finding {
            id,
            path: path.to_owned(),
            line: *lines.start(),
            end_line: *lines.end(),
            severity: from_name(&it.severity).ok_or("its severity is unknown")?,
            category: it.category.as_deref().and_then(from_name).unwrap_or_default(),
            title: it.title,
            description: it.description.unwrap_or_default(),
            confidence: it.confidence,
            ..Finding::default()
        })?;
        // Models fill an optional field with "" far more often than they mean a deletion.
        if let Some(code) = it.suggestion.filter(|code| self.suggests && !code.trim().is_empty()) {
            finding.suggestion = self.suggestion(&finding, &text, &quote, &code);
            notes.extend(
                finding
                    .suggestion
                    .is_none()
                    .then_some("its suggestion does not apply, or fails a gate"),
            );
        }
        Ok(finding)
    }

    /// What holds for every finding, whatever found it.
    pub(super) fn admit(&self, mut finding: Finding) -> Result<Finding, &'static str> {
        if self.rules.ignores(&finding.path) {
            return Err("its path is ignored");
        }
        if finding.severity < self.rules.floor {
            return Err("its severity is under the floor");
        }
        finding.title = clip(&one_line(&self.safe.plain(&finding.title)), 160);
        finding.description = clip(self.safe.plain(&finding.description).trim(), 2_000);
        if finding.title.is_empty() {
            return Err("it has no title");
        }
        let text = self.snapshot.text(&finding.path).ok_or("its file is closed to the review")?;
        identity::stamp(&mut finding, &text);
        finding.change.clone_from(&self.change);
        Ok(finding)
    }

    /// The whole lines that replace the finding's, as the edit engine would write them.
    fn suggestion(&self, finding: &Finding, text: &str, quote: &str, code: &str) -> Option<String> {
        let hunk = Hunk::replace(quote, code.trim_end_matches('\n')).near(finding.line);
        let edit = Resolver::new(&finding.path, text).resolve(&[hunk]).ok()?.edit;
        let lines = || text.split_inclusive('\n');
        let before: String = lines().take(finding.line.saturating_sub(1)).collect();
        let after: String = lines().skip(finding.end_line).collect();
        let middle =
            edit.new_text().strip_prefix(&before)?.strip_suffix(&after)?.strip_suffix('\n')?;
        let is_fit = middle.len() <= MOST_SUGGESTED_BYTES && self.safe.is_harmless(middle);
        (is_fit && gates::allow(&finding.path, &edit, self.snapshot)).then(|| middle.to_owned())
    }

    /// A model's word closes a finding only where the code has changed in a way that could.
    pub(super) fn verdict(
        &self,
        case: &Case<'_>,
        verdicts: &[Value],
    ) -> Result<State, &'static str> {
        let own = verdicts.iter().filter_map(|it| Verdict::deserialize(it).ok());
        let mut own = own.filter(|it| it.id == case.was.id);
        let it = own.next().ok_or("the recheck gave no verdict on it")?;
        let state = match it.verdict.trim() {
            _ if own.any(|other| other.verdict != it.verdict) => {
                return Err("the recheck gave two verdicts on it");
            }
            "present" => return Ok(State::Open),
            "fixed" => State::Fixed,
            "obsolete" => State::Obsolete,
            _ => return Err("its verdict is malformed"),
        };
        let file = self.snapshot.file(self.snapshot.follow(&case.was.path));
        if case.is_untouched {
            return Err("it was called closed, but nothing has changed since it was raised");
        }
        if file.is_some_and(|file| file.omission.is_some()) {
            return Err("it was called closed, but its file could not be read");
        }
        let is_proven =
            case.now.as_ref().is_none_or(|now| self.is_new_code(&it, now).unwrap_or(false));
        is_proven
            .then_some(state)
            .ok_or("it was called closed, but its lines stand and no new code was shown")
    }

    /// Whether the code has changed, and the verdict quotes some that the change wrote: no comment,
    /// and not the fault itself.
    fn is_new_code(&self, verdict: &Verdict, finding: &Finding) -> Option<bool> {
        let file = self.snapshot.file(verdict.path.as_deref().unwrap_or(&finding.path))?;
        let (_, lines) = locate(&file.path, file.new.as_deref()?, verdict.quote.as_deref()?, None)?;
        let is_own = |line| file.path == finding.path && finding.lines().contains(&line);
        let is_code = |text: &str| {
            finding.change != self.change && !without_comment(&file.path, text).is_empty()
        };
        Some(
            file.added()
                .any(|(line, text)| lines.contains(&line) && !is_own(line) && is_code(text)),
        )
    }
}

/// The quote as the edit engine found it, and its lines. A stated line only chooses among repeats.
fn locate(
    path: &str,
    text: &str,
    quote: &str,
    near: Option<usize>,
) -> Option<(String, RangeInclusive<usize>)> {
    let quote = quote.trim_matches('\n');
    if quote.trim().is_empty() || quote.lines().count() > MOST_QUOTED_LINES {
        return None;
    }
    let resolver = Resolver::new(path, text);
    [quote.to_owned(), without_gutter(quote)].into_iter().find_map(|quote| {
        let hunk = near.into_iter().fold(Hunk::replace(&quote, ""), Hunk::near);
        let lines = resolver.locate(&hunk)?;
        let is_there = !excerpt(text, *lines.start(), *lines.end()).trim().is_empty();
        (is_there && lines.end() - lines.start() < MOST_QUOTED_LINES).then_some((quote, lines))
    })
}

/// Lines that were copied with the marks of the diff that the model was shown.
fn without_gutter(quote: &str) -> String {
    let lines = quote.lines().filter(|line| !line.starts_with("-|")).map(|line| {
        let is_mark = |c: char| c.is_ascii_digit() || c == '+' || c == ' ';
        let numbered = line.split_once('|').filter(|(gutter, _)| gutter.chars().all(is_mark));
        numbered.map(|(_, text)| text).or(line.strip_prefix('+')).unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}
