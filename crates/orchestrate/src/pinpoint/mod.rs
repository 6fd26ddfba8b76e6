//! A search for one small edit that makes a failing check pass.
//!
//! Suspect lines are grouped into `region`s. The `rules` and the model's `suggestions` are
//! `candidate` edits, the `agenda` orders and gates them, and `trials` run the tests on each.

mod adviser;
mod agenda;
mod candidate;
mod conditions;
mod reading;
mod region;
mod rules;
mod search;
mod source;
mod suggestions;
mod trials;
mod vocabulary;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jig_llm::{ScoreRequest, TextModel};
use jig_verify::Report;

use self::adviser::Adviser;
use self::region::Region;
use self::search::{Findings, Search};
use self::trials::Trials;
use self::vocabulary::Vocabulary;
use crate::{Conclusion, Error, Event, Job, Strategy, is_question};

const SUSPECTS_REPORTED: usize = 10;

/// For a failing test and a very weak model, or none: the harness ranks the suspect lines, proposes
/// small edits, and keeps one only if the tests flip.
///
/// It mends one wrong or missing line of Python or Rust. It does not read the goal, except to
/// decline a question.
#[derive(Clone)]
#[must_use]
pub struct Pinpoint {
    model: Option<Arc<dyn TextModel>>,
    uses_rules: bool,
    max_edits: usize,
    max_time: Duration,
}

impl Pinpoint {
    /// Edits come from rules and from `model`, which also ranks them.
    pub fn new(model: impl TextModel + 'static) -> Self {
        Self { model: Some(Arc::new(model)), ..Self::rules_only() }
    }

    /// Edits come from rules alone.
    pub fn rules_only() -> Self {
        Self { model: None, uses_rules: true, max_edits: 1_500, max_time: Duration::from_secs(300) }
    }

    /// Edits come from `model` alone, which shows what it adds.
    pub fn model_only(model: impl TextModel + 'static) -> Self {
        Self { uses_rules: false, ..Self::new(model) }
    }

    /// Sets the most edits to try. The default is 1,500.
    pub fn max_edits(self, max_edits: usize) -> Self {
        Self { max_edits, ..self }
    }

    /// Sets how long to search, not counting a model's download. The default is five minutes.
    pub fn max_time(self, max_time: Duration) -> Self {
        Self { max_time, ..self }
    }
}

#[async_trait]
impl Strategy for Pinpoint {
    fn name(&self) -> &str {
        "pinpoint"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let unsuitable = |why: &str| Error::Unsuitable(why.to_owned());
        if is_question(job.goal()) {
            return Err(unsuitable("pinpoint mends a failing test, and cannot answer a question"));
        }
        let Some(report) = job.verifier().first_failure() else {
            let mut baseline = job.verifier().baseline().iter();
            let inconclusive = baseline.find(|it| it.outcome.inconclusive().is_some());
            let why = inconclusive.map_or("no check fails".to_owned(), Report::describe);
            return Err(unsuitable(&format!(
                "pinpoint works from a failing test, and {}",
                why.trim_end_matches('.')
            )));
        };

        job.stage("ranking the suspect lines");
        let rank = async { Ok(job.verifier().suspects(job.scratch()).await?) };
        let (root, suspects) = (job.scratch().root(), job.recorded("ranked suspects", rank).await?);
        let regions = region::regions(root, &suspects);
        if regions.is_empty() {
            return Err(unsuitable(
                "pinpoint found no Python or Rust source behind the failing check",
            ));
        }
        let lines = suspects.iter().take(SUSPECTS_REPORTED).map(|suspect| suspect.location.clone());
        job.emit(Event::Suspected { lines: lines.collect() });

        let vocabulary = Vocabulary::of(
            root,
            &regions.iter().map(|it| it.source.path.as_str()).collect(),
            report,
        );
        let trials = Trials::new(job, report).await?;
        let model = self.model.as_deref().map(|model| job.text_model(model));
        if let Some(model) = &model {
            // A model may load on first use, which should not count against the search's time.
            model.score(&ScoreRequest::new("", 0)).await?;
        }
        job.stage("trying small edits, the likeliest first");
        let adviser = model.as_ref().map(|model| Adviser::new(model, job, report));
        let search = Search {
            options: self,
            job,
            regions: &regions,
            vocabulary: &vocabulary,
            adviser,
            trials,
        };
        conclude(job, &regions, &search.run().await?)
    }
}

/// Leaves the best edit in the tree, if there is one.
fn conclude(job: &Job, regions: &[Region], findings: &Findings) -> Result<Conclusion, Error> {
    let Findings { tried, rejected, verified, stop } = findings;
    let Some(best) = verified.iter().min_by(|a, b| a.rank(b)) else {
        let disabling = format!(", apart from {rejected} that merely disable a condition");
        let disabling = if *rejected > 0 { disabling.as_str() } else { "" };
        let summary = format!(
            "None of {tried} small edits makes the checks pass{disabling}. \
             This bug may need a larger change, or a stronger model."
        );
        return Ok(Conclusion { stop: *stop, ..Conclusion::new(summary) });
    };
    let source = &regions[best.region].source;
    job.scratch()
        .root()
        .write_text(&source.path, &source.file.with_content(best.edit.applied_to(source)))?;

    let origin = if best.edit.by_model { "the model" } else { "a rule" };
    let choice = match verified.iter().filter(|it| it.left_failing == best.left_failing).count() {
        1 => "No other did as well.".to_owned(),
        count => format!("It is the likeliest of {count} that did as well."),
    };
    let mut conclusion =
        Conclusion::new(format!("Tried {tried} small edits; {origin} proposed this one. {choice}"));
    if best.left_failing > 0 {
        conclusion.warnings.push(format!(
            "{} of the failures are left, and seem to have another cause",
            best.left_failing
        ));
    }
    if best.is_unproven_condition {
        let warning = "the tests also pass with this condition made constant, so they do not show that it is right now";
        conclusion.warnings.push(warning.into());
    }
    Ok(conclusion)
}

impl std::fmt::Debug for Pinpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pinpoint")
            .field("model", &self.model.as_ref().map(|it| it.name()))
            .finish_non_exhaustive()
    }
}
