//! Tells whether one report is better than another.

pub(crate) mod statistics;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::statistics::{Counts, mean};
pub(crate) use self::text::{amount, percent};
use crate::{LabelChange, Metrics, Report, Summary, TaskRun};

const SIGNIFICANCE: f64 = 0.05;
const MOST_NAMED: usize = 5;

type Measure = fn(&Metrics) -> Option<f64>;

const MEASURES: &[(&str, Measure)] = &[
    ("cost", |it| it.usage.cost.or((it.usage.total() == 0).then_some(0.0))),
    ("tokens", |it| Some(it.usage.total() as f64)),
    ("cached tokens", |it| Some(it.usage.cached as f64)),
    ("seconds", |it| Some(it.seconds)),
    ("model calls", |it| Some(it.model_calls as f64)),
    ("tool calls", |it| Some(it.tool_calls as f64)),
    ("rounds", |it| Some(it.rounds as f64)),
    ("refused edits", |it| Some(it.refused_edits.values().map(|count| *count as f64).sum())),
    ("edits tried", |it| Some(it.edits_tried as f64)),
    ("context tokens", |it| Some(it.context.included as f64)),
    ("context in patched files", |it| Some(it.context.in_patched_files as f64)),
];

/// How report B differs from report A, on the tasks that both have scored. It displays as text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether B solves more or fewer than chance would explain.
    pub finding: Finding,
    /// How many tasks are compared.
    pub tasks: usize,
    /// The share of runs solved, with each task weighing the same. `None` with no task to compare.
    pub solved: Option<Delta>,
    /// The chance of so large a difference between two agents that are in truth alike.
    pub p_value: f64,
    /// Each label that differs.
    pub labels: Vec<LabelChange>,
    /// The tasks whose solved share differs.
    pub moved: Vec<Moved>,
    /// The mean of each metric for one run, where it is known and not always zero.
    pub metrics: Vec<Delta>,
    /// What makes the comparison less than whole.
    pub warnings: Vec<String>,
}

/// The answer of the paired test, at 5%.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// B solves more.
    Better,
    /// B solves fewer.
    Worse,
    /// These runs cannot tell them apart.
    #[serde(rename = "within noise")]
    WithinNoise,
    /// No task is scored in both.
    Incomparable,
}

/// A quantity in both reports.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Delta {
    /// What it is.
    pub name: String,
    /// Its value in A.
    pub a: f64,
    /// Its value in B.
    pub b: f64,
    /// B less A.
    pub delta: f64,
    /// A 95% interval for that, if there are enough tasks.
    pub interval: Option<[f64; 2]>,
}

/// A task that fared differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// Its name.
    pub name: String,
    /// How it fared in A.
    pub a: Tally,
    /// The same in B.
    pub b: Tally,
    /// Whether B solves it more often.
    pub improved: bool,
    /// The tests and checks that fail more often on the worse side.
    pub flipped: Vec<String>,
    /// Why a run on that side failed.
    pub reason: String,
}

/// How the runs of one task ended. It displays as `2/3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Those that were solved.
    pub solved: usize,
    /// Those that were solved or failed.
    pub scored: usize,
}

type Pair<'a> = [Vec<&'a TaskRun>; 2];

impl Comparison {
    /// Compares `b` with `a`. If `b` has a [cost weight](Report::cost_weight), the
    /// [score](Summary::score) of both at that weight is a metric.
    pub fn new(a: &Report, b: &Report) -> Self {
        let (all, cost_weight) = (by_task([a, b]), b.cost_weight);
        let scored =
            |pair: &Pair<'_>| pair.iter().all(|runs| runs.iter().any(|it| it.verdict.is_scored()));
        let mut pairs: Vec<Pair<'_>> = all.iter().filter(|it| scored(it)).cloned().collect();
        pairs.iter_mut().flatten().for_each(|runs| runs.retain(|it| it.verdict.is_scored()));
        let tally = |runs: &Vec<&TaskRun>| (Summary::of(runs.iter().copied()).solved, runs.len());
        let tallies: Vec<Counts> = pairs.iter().map(|pair| pair.each_ref().map(tally)).collect();

        let worth = |run: &TaskRun, weight| Summary::of([run]).score(weight);
        let solved = delta("solved", &pairs, |run| worth(run, 0.0)).map(|it| Delta {
            interval: Some(statistics::delta_interval(&tallies, it.delta)),
            ..it
        });
        let p_value = statistics::p_value(&tallies);
        let finding = match &solved {
            None => Finding::Incomparable,
            Some(it) if p_value < SIGNIFICANCE && it.delta > 0.0 => Finding::Better,
            Some(it) if p_value < SIGNIFICANCE && it.delta < 0.0 => Finding::Worse,
            Some(_) => Finding::WithinNoise,
        };
        let score =
            delta("score", &pairs, |run| worth(run, cost_weight)).filter(|_| cost_weight != 0.0);
        let measured =
            MEASURES.iter().filter_map(|(name, of)| delta(name, &pairs, |run| of(&run.metrics)));
        Self {
            finding,
            tasks: pairs.len(),
            solved,
            p_value,
            labels: a.labels.differences(&b.labels),
            moved: pairs
                .iter()
                .zip(&tallies)
                .filter_map(|(pair, tally)| moved(pair, *tally))
                .collect(),
            metrics: score
                .into_iter()
                .chain(measured.filter(|it| it.a != 0.0 || it.b != 0.0))
                .collect(),
            warnings: warnings([a, b], &all, &pairs),
        }
    }
}

/// Each task's runs in each report, in the order in which the tasks first appear.
pub(crate) fn by_task<const N: usize>(reports: [&Report; N]) -> Vec<[Vec<&TaskRun>; N]> {
    let (mut places, mut all) = (BTreeMap::new(), Vec::<[Vec<&TaskRun>; N]>::new());
    for (side, report) in reports.iter().enumerate() {
        for run in &report.tasks {
            let place = *places.entry(&run.name).or_insert(all.len());
            all.resize_with(all.len().max(place + 1), || std::array::from_fn(|_| Vec::new()));
            all[place][side].push(run);
        }
    }
    all
}

fn delta(name: &str, pairs: &[Pair<'_>], of: impl Fn(&TaskRun) -> Option<f64>) -> Option<Delta> {
    let side = |side: usize| {
        let task =
            |pair: &Pair<'_>| pair[side].iter().map(|run| of(run)).collect::<Option<Vec<_>>>();
        pairs.iter().map(|pair| Some(mean(&task(pair)?))).collect::<Option<Vec<_>>>()
    };
    let (a, b) = side(0).zip(side(1)).filter(|_| !pairs.is_empty())?;
    let differences: Vec<f64> = a.iter().zip(&b).map(|(a, b)| b - a).collect();
    let interval = statistics::mean_interval(&differences);
    Some(Delta { name: name.into(), a: mean(&a), b: mean(&b), delta: mean(&differences), interval })
}

fn moved(pair: &Pair<'_>, [a, b]: Counts) -> Option<Moved> {
    let order = Some((b.0 * a.1).cmp(&(a.0 * b.1))).filter(|it| it.is_ne())?;
    let [worse, better] = if order.is_gt() { [&pair[0], &pair[1]] } else { [&pair[1], &pair[0]] };
    let count =
        |runs: &[&TaskRun], name| runs.iter().filter(|it| it.failing.contains(name)).count();
    let mut seen = BTreeSet::new();
    let failing = worse.iter().flat_map(|run| &run.failing).filter(|name| seen.insert(*name));
    let flipped =
        failing.filter(|it| count(worse, it) * better.len() > count(better, it) * worse.len());
    let failed = worse.iter().find(|run| run.verdict == crate::Verdict::Failed)?;
    let (name, reason) = (failed.name.clone(), failed.reason.clone());
    let [a, b] = [a, b].map(|(solved, scored)| Tally { solved, scored });
    Some(Moved { name, a, b, improved: order.is_gt(), flipped: flipped.cloned().collect(), reason })
}

fn warnings(reports: [&Report; 2], all: &[Pair<'_>], pairs: &[Pair<'_>]) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut warn = |what: &str, applies: &dyn Fn(&Pair<'_>) -> bool| {
        let runs = all.iter().filter(|it| applies(it)).filter_map(|it| it.iter().flatten().next());
        let names: Vec<&str> = runs.map(|run| run.name.as_str()).collect();
        if !names.is_empty() {
            warnings.push(format!("{what}: {}", some_of(&names)));
        }
    };
    warn("the task sets differ; only in A, and left out", &|[_, b]| b.is_empty());
    warn("the task sets differ; only in B, and left out", &|[a, _]| a.is_empty());
    warn("not scored in both, and left out", &|pair| {
        let is_unscored = |runs: &Vec<&TaskRun>| !runs.iter().any(|it| it.verdict.is_scored());
        !pair.iter().any(Vec::is_empty) && pair.iter().any(is_unscored)
    });
    warn("the same name stands for different tasks", &|[a, b]| {
        a.first().zip(b.first()).is_some_and(|(a, b)| a.task_hash != b.task_hash)
    });
    for (report, name) in reports.iter().zip(["A", "B"]).filter(|(it, _)| !it.complete) {
        warnings.push(format!("{name} is incomplete: it has {} runs", report.tasks.len()));
    }
    if !pairs.is_empty() && pairs.iter().flatten().all(|runs| runs.len() == 1) {
        warnings.push(
            "each task ran once, so any one move may be chance; more repetitions would tell".into(),
        );
    }
    warnings
}

pub(crate) fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
