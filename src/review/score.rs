//! `jig review score`.

use std::process::ExitCode;

use jig_review::Local;
use jig_review::score::{Label, Score};
use serde_json::{Value, json};

use super::Setup;
use super::arguments::ScoreArguments;
use crate::failure::{Failure, NO};
use crate::terminal::{PLAIN, Terminal, paint};

pub(super) async fn score(
    arguments: ScoreArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let (common, cases) = (&arguments.common, jig_review::score::load(&arguments.labels)?);
    // A mistake in the last case must not wait until the others have been paid for.
    let forges = cases.iter().map(|case| {
        let forge = Local::open(case.dir.as_ref().unwrap_or(&common.root), &case.base);
        let forge =
            forge.and_then(|forge| case.head.iter().try_fold(forge, |it, head| it.head(head)));
        forge.map_err(|error| Failure::usage(format!("the case `{}`: {error}", case.name)))
    });
    let forges = forges.collect::<Result<Vec<_>, _>>()?;
    let reviewer = Setup::new(common, common, terminal)?.reviewer(common)?;

    let (mut scores, mut rows, mut table) = (Vec::new(), Vec::new(), String::new());
    for (case, forge) in cases.iter().zip(&forges) {
        terminal.busy(&format!("reviewing {}", case.name));
        let outcome = reviewer.review(forge).await?;
        // An endpoint's failure says nothing of a model's ability.
        if let Some(failure) = outcome.failure {
            terminal.warn(&format!("{} is not scored: {failure}", case.name));
            rows.push(json!({"name": case.name, "error": {"message": failure}}));
            continue;
        }
        let found: Vec<_> = outcome.findings.iter().map(Label::from).collect();
        let score = Score::new(&found, &case.findings, arguments.slack);
        let mut row = figures(score);
        (row["name"], row["findings"]) = (json!(case.name), json!(outcome.findings));
        table += &line(&case.name, score);
        rows.push(row);
        scores.push(score);
    }

    let (unscored, total) = (cases.len() - scores.len(), scores.into_iter().sum());
    if terminal.is_json() {
        let mut document = figures(total);
        (document["unscored"], document["cases"]) = (json!(unscored), json!(rows));
        terminal.print_json(&document);
    } else {
        terminal.print(&paint(PLAIN, &(table + &line("total", total))));
    }
    Ok(if unscored == 0 { ExitCode::SUCCESS } else { NO.into() })
}

fn figures(score: Score) -> Value {
    let mut figures = json!(score);
    figures["precision"] = json!(score.precision());
    figures["recall"] = json!(score.recall());
    figures["f1"] = json!(score.f1());
    figures
}

fn line(name: &str, score: Score) -> String {
    let shown = |share: Option<f64>| share.map_or("none".into(), |it| format!("{it:.2}"));
    let Score { matched, found, labelled, .. } = score;
    let (precision, recall) = (shown(score.precision()), shown(score.recall()));
    format!(
        "{name}: precision {precision} ({matched} of {found}), recall {recall} ({matched} of {labelled})\n"
    )
}
