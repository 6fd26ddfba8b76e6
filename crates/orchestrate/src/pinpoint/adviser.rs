//! The questions that are put to the model. Each is raw code, headed by the failing assertion.

use jig_llm::{ContinueRequest, ScoreRequest, TextModel, Usage};
use jig_verify::Report;

use super::candidate::Candidate;
use super::reading::Reading;
use super::region::Region;
use super::suggestions::Opening;
use crate::{Error, Event, Job};

/// Enough for a rule's edit to be found among them, unless the model finds it very unlikely.
const ALTERNATIVES: usize = 100;
const MOST_LINE_TOKENS: usize = 32;
const MOST_HINT_BYTES: usize = 160;
/// How far past an edit the code is scored, since a wrong edit makes what follows surprising.
const LINES_AFTER: usize = 3;

pub(super) struct Adviser<'a> {
    model: &'a dyn TextModel,
    job: &'a Job,
    /// The failing test's assertion.
    hint: Vec<String>,
}

impl<'a> Adviser<'a> {
    pub(super) fn new(model: &'a dyn TextModel, job: &'a Job, report: &Report) -> Self {
        let failure = report.failures().next();
        let assertion = failure.and_then(|test| {
            test.frames.iter().find(|it| jig_syntax::is_test_path(&it.path)).or(test.frames.first())
        });
        let assertion = assertion.and_then(|at| {
            let text = job.scratch().root().read_text(&at.path).ok()?;
            Some(text.as_str().lines().nth(at.line.checked_sub(1)?)?.trim().to_owned())
        });
        let hint = assertion
            .into_iter()
            .map(|line| line[..line.floor_char_boundary(MOST_HINT_BYTES)].to_owned());
        Self { model, job, hint: hint.collect() }
    }

    pub(super) async fn read(&self, region: &Region) -> Result<Reading, Error> {
        let (preamble, source) = (self.preamble(region), &region.source);
        let first =
            source.span(region.location().line..=region.location().line).start.saturating_sub(1);
        let from = preamble.len() + first.saturating_sub(region.shown.start);
        let text = [&preamble, source.slice(region.shown.clone())].concat();
        let scores = self
            .model
            .score(&ScoreRequest::new(text.as_str(), from).with_alternatives(ALTERNATIVES))
            .await?;
        self.record(region, scores.usage)?;
        Ok(Reading::new(region, scores, preamble.len()))
    }

    /// The rest of the line, and the logarithm of its probability.
    pub(super) async fn finish(
        &self,
        region: &Region,
        opening: &Opening,
    ) -> Result<(String, f32), Error> {
        let code = region.source.slice(region.shown.start..opening.start.bytes.start);
        let text = [&self.preamble(region), code, &opening.start.text].concat();
        let rest = self
            .model
            .continue_text(&ContinueRequest::new(text, MOST_LINE_TOKENS).with_stop("\n"))
            .await?;
        self.record(region, rest.usage)?;
        Ok((rest.text, rest.logprob))
    }

    /// How much likelier the code is with the edit than without, as a difference of logarithms.
    pub(super) async fn gain(&self, region: &Region, candidate: &Candidate) -> Result<f32, Error> {
        let source = &region.source;
        let (lines, edited) = candidate.lines(source);
        let before =
            self.preamble(region) + source.slice(region.shown.start.min(lines.start)..lines.start);
        let next = source.line_of(lines.end);
        let after = source.slice(lines.end..source.span(next..=next + LINES_AFTER - 1).end);
        let mut logprobs = [0.0; 2];
        for (logprob, middle) in logprobs.iter_mut().zip([&edited, source.slice(lines)]) {
            let scores = self
                .model
                .score(&ScoreRequest::new(
                    [&before, middle, after].concat(),
                    before.len().saturating_sub(1),
                ))
                .await?;
            self.record(region, scores.usage)?;
            *logprob = scores.logprob();
        }
        Ok(logprobs[0] - logprobs[1])
    }

    fn preamble(&self, region: &Region) -> String {
        let comment = region.source.language.line_comment();
        let hint: String =
            self.hint.iter().map(|line| format!("{comment} Must pass: {line}\n")).collect();
        format!("{hint}{comment} {}\n{}", region.source.path, region.heading)
    }

    fn record(&self, region: &Region, usage: Usage) -> Result<(), Error> {
        self.job.budget().charge(usage);
        self.job.emit(Event::Consulted {
            model: self.model.name().to_owned(),
            about: region.location(),
            usage,
        });
        Ok(self.job.budget().check()?)
    }
}
