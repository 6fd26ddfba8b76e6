//! Ranks the lines that may be behind a failure.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jig_files::Root;
use jig_syntax::is_test_path;
use serde::{Deserialize, Serialize};

use crate::calls::CallGraph;
use crate::runners::locations;
use crate::{Coverage, Location, Outcome, Report, Test, TestOutcome};

/// A line that every failing test does not run is seldom the one cause of them all.
const MISSED_FAILURE_EXPONENT: i32 = 2;
/// How much more suspect a line is if the failing statement ran it, rather than an earlier one.
const LAST_STATEMENT_FACTOR: f64 = 1.7;
/// How much more suspect the line that raised is, and likewise the rest of its function, since the
/// wrong value was often made a few lines earlier. Each frame further out gets less of the extra.
const RAISING_LINE_FACTOR: f64 = 1.4;
const RAISING_FUNCTION_FACTOR: f64 = 1.5;
const FRAME_DECAY: f64 = 0.4;
/// Lines that run only while loading cannot be told apart by coverage.
const LOAD_TIME_SHARE: f64 = 0.1;
/// What each call between a test and a function leaves of the function's score.
const CALL_DECAY: f64 = 0.75;

/// A line of source, not of a test, that may be wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The line.
    pub location: Location,
    /// Above 0, and 1 for the most suspect line.
    pub score: f64,
}

type Scores = BTreeMap<Location, f64>;

/// `report` says which tests fail; `traced` is the same check with whatever coverage it could give.
pub(crate) fn rank(root: &Root, report: &Report, traced: &Report) -> Vec<Suspect> {
    if report.outcome != Outcome::Failed {
        return Vec::new();
    }
    let graph = CallGraph::of(root);
    let stacks = stacks(report);
    let mut scores = by_coverage(report, traced);
    if scores.is_empty() {
        scores = by_calls(&graph, report, &stacks);
    }
    let floor = scores.values().copied().reduce(f64::max).unwrap_or(1.0) * LOAD_TIME_SHARE;
    for location in lines(&traced.covered_on_load) {
        scores.entry(location).or_insert(floor);
    }

    let (mut lines_raising, mut functions_raising) = (Scores::new(), Scores::new());
    for stack in &stacks {
        let mut seen = BTreeSet::new();
        for (frame, depth) in stack.iter().rev().filter(|it| !is_test_path(&it.path)).zip(0..) {
            let share = FRAME_DECAY.powi(depth) / stacks.len() as f64;
            *lines_raising.entry(frame.clone()).or_default() += share;
            let around = graph
                .items
                .iter()
                .rfind(|it| it.path == frame.path && it.lines.contains(&frame.line));
            for line in around.into_iter().flat_map(|function| function.lines.clone()) {
                let location = Location { path: frame.path.clone(), line };
                if seen.insert(location.clone()) {
                    *functions_raising.entry(location).or_default() += share;
                }
            }
        }
    }
    for (location, share) in lines_raising {
        *scores.entry(location).or_insert(floor) *= 1.0 + (RAISING_LINE_FACTOR - 1.0) * share;
    }
    for (location, share) in functions_raising {
        scores
            .entry(location)
            .and_modify(|it| *it *= 1.0 + (RAISING_FUNCTION_FACTOR - 1.0) * share);
    }

    let inline_tests: Vec<_> =
        graph.items.iter().filter(|it| it.is_test && !is_test_path(&it.path)).collect();
    scores.retain(|Location { path, line }, _| {
        !is_test_path(path)
            && !inline_tests.iter().any(|it| it.path == *path && it.lines.contains(line))
    });
    let top = scores.values().copied().fold(0.0, f64::max);
    let suspects =
        scores.into_iter().map(|(location, score)| Suspect { location, score: score / top });
    let mut suspects: Vec<Suspect> = suspects.collect();
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score));
    suspects
}

/// The stack of each failure, from the text if the runner gave no frames.
fn stacks(report: &Report) -> Vec<Vec<Location>> {
    let of = |test: &Test| {
        if test.frames.is_empty() { locations(&test.message) } else { test.frames.clone() }
    };
    let stacks: Vec<_> = report.failures().map(of).collect();
    if stacks.is_empty() { vec![locations(&report.output)] } else { stacks }
}

fn lines(coverage: &Coverage) -> impl Iterator<Item = Location> {
    coverage
        .iter()
        .flat_map(|(path, lines)| lines.iter().map(|&line| Location { path: path.clone(), line }))
}

/// The Ochiai coefficient, sharpened against lines that some failures do not run.
fn ochiai(failed: usize, passed: usize, all_failed: usize) -> f64 {
    let (failed, passed, all_failed) = (failed as f64, passed as f64, all_failed as f64);
    failed / (all_failed * (failed + passed)).sqrt()
        * (failed / all_failed).powi(MISSED_FAILURE_EXPONENT)
}

fn by_coverage(report: &Report, traced: &Report) -> Scores {
    // Tracing can itself fail a test, so the plain run's outcome stands where there is one.
    let outcomes: HashMap<&str, TestOutcome> =
        report.tests.iter().map(|it| (it.id.as_str(), it.outcome)).collect();
    let with = |outcome| -> Vec<&Test> {
        let agrees = |test: &&Test| {
            test.outcome == outcome
                && outcomes.get(test.id.as_str()).is_none_or(|it| *it == outcome)
        };
        traced.tests.iter().filter(agrees).filter(|test| !test.covered.is_empty()).collect()
    };
    let (failing, passing) = (with(TestOutcome::Failed), with(TestOutcome::Passed));
    let count = |tests: &[&Test], part: fn(&Test) -> &Coverage, at: &Location| {
        tests
            .iter()
            .filter(|test| part(test).get(&at.path).is_some_and(|it| it.contains(&at.line)))
            .count()
    };
    let mut scores = Scores::new();
    for location in failing.iter().flat_map(|test| lines(&test.covered)) {
        scores.entry(location).or_insert_with_key(|at| {
            let failed = count(&failing, |test| &test.covered, at);
            let last = count(&failing, |test| &test.covered_last, at) as f64 / failed as f64;
            ochiai(failed, count(&passing, |test| &test.covered, at), failing.len())
                * (1.0 + (LAST_STATEMENT_FACTOR - 1.0) * last)
        });
    }
    scores
}

fn by_calls(graph: &CallGraph, report: &Report, stacks: &[Vec<Location>]) -> Scores {
    let holds = |index: &usize, frame: &Location| {
        graph.items[*index].path == frame.path && graph.items[*index].lines.contains(&frame.line)
    };
    let mut names = report.failures().map(|test| graph.test(&test.id));
    let failing = stacks.iter().map(|stack| {
        let mut starts = names.next().unwrap_or_default();
        starts.extend(
            (0..graph.items.len()).filter(|index| stack.iter().any(|frame| holds(index, frame))),
        );
        graph.reach(&starts)
    });
    let mut failing: Vec<_> = failing.filter(|reach| !reach.is_empty()).collect();
    if failing.is_empty() {
        // Nothing says where the check enters the code, so every function is as suspect as the next.
        failing.push((0..graph.items.len()).map(|index| (index, 0)).collect());
    }
    let passing = report.tests.iter().filter(|test| test.outcome == TestOutcome::Passed);
    let mut passed = vec![0; graph.items.len()];
    for index in passing.flat_map(|test| graph.reach(&graph.test(&test.id)).into_keys()) {
        passed[index] += 1;
    }

    let mut scores = Scores::new();
    for (index, item) in graph.items.iter().enumerate().filter(|(_, item)| !item.is_test) {
        let depths: Vec<usize> =
            failing.iter().filter_map(|reach| reach.get(&index).copied()).collect();
        let Some(&nearest) = depths.iter().min() else { continue };
        let score =
            ochiai(depths.len(), passed[index], failing.len()) * CALL_DECAY.powf(nearest as f64);
        scores.extend(
            item.lines.clone().map(|line| (Location { path: item.path.clone(), line }, score)),
        );
    }
    scores
}
