//! Intervals and tests. Runs are taken to be independent, and the tasks to be fixed.

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_964;
/// Student's, for 1 to 9 degrees of freedom.
const T: [f64; 9] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];

/// How one task fared: runs solved and runs scored, on each side.
pub(super) type Counts = [(usize, usize); 2];

/// Wilson's interval for a share.
pub(crate) fn share_interval(solved: usize, runs: usize) -> Option<[f64; 2]> {
    let (n, share) = (runs as f64, solved as f64 / runs as f64);
    let scale = 1.0 + Z * Z / n;
    let centre = (share + Z * Z / (2.0 * n)) / scale;
    let half = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt() / scale;
    (runs > 0).then(|| [(centre - half).max(0.0), (centre + half).min(1.0)])
}

/// The exact two-sided chance of so large a difference if, within each task, it made no difference
/// which side a run was on. With one run a side, this is McNemar's exact test.
pub(super) fn p_value(tallies: &[Counts]) -> f64 {
    let (mut chances, mut observed) = (vec![1.0], 0);
    for &[(a, runs_a), (b, runs_b)] in tallies {
        let (least, task) = hypergeometric(a + b, runs_a, runs_b);
        observed += b - least;
        let mut sums = vec![0.0; chances.len() + task.len() - 1];
        for (more, chance) in task.iter().enumerate() {
            sums.iter_mut().skip(more).zip(&chances).for_each(|(sum, it)| *sum += it * chance);
        }
        chances = sums;
    }
    let below: f64 = chances.iter().take(observed + 1).sum();
    (2.0 * below.min(chances.iter().skip(observed).sum())).min(1.0)
}

/// The fewest of `solved` runs that can fall to the second side, and the chance of each count from
/// there up.
fn hypergeometric(solved: usize, runs_a: usize, runs_b: usize) -> (usize, Vec<f64>) {
    let (least, most) = (solved.saturating_sub(runs_a), solved.min(runs_b));
    let mut logs = vec![0.0];
    for k in least..most {
        let (up, down) = ((runs_b - k) * (solved - k), (k + 1) * (runs_a + k + 1 - solved));
        logs.push(logs.last().unwrap_or(&0.0) + (up as f64 / down as f64).ln());
    }
    let top = logs.iter().copied().fold(0.0, f64::max);
    let total: f64 = logs.iter().map(|it| (it - top).exp()).sum();
    (least, logs.iter().map(|it| (it - top).exp() / total).collect())
}

/// A 95% interval around `delta`, the mean difference in the tasks' solved shares.
///
/// It uses the test's variance, so that the two agree. One imagined disagreement keeps it from
/// having no width when every run agrees, and half a step allows for counts being whole.
pub(super) fn delta_interval(tallies: &[Counts], delta: f64) -> [f64; 2] {
    let (mut variance, mut step) = (0.0, 0.0_f64);
    for &[(a, runs_a), (b, runs_b)] in tallies {
        let (runs, weight) = ((runs_a + runs_b) as f64, 1.0 / runs_a as f64 + 1.0 / runs_b as f64);
        let share = (a + b) as f64 / runs;
        variance += share * (1.0 - share) * runs / (runs - 1.0) * weight;
        step = step.max(weight / 2.0);
    }
    let half = (Z * (variance + step * step).sqrt() + step / 2.0) / tallies.len() as f64;
    [(delta - half).max(-1.0), (delta + half).min(1.0)]
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Student's 95% interval for the mean of paired differences.
pub(super) fn mean_interval(differences: &[f64]) -> Option<[f64; 2]> {
    let freedom = differences.len().checked_sub(1).filter(|it| *it > 0)?;
    let (centre, n) = (mean(differences), freedom as f64);
    let variance = differences.iter().map(|it| (it - centre).powi(2)).sum::<f64>() / n;
    // Beyond the table, a series in 1/n is right to two places.
    let t = T.get(freedom - 1).copied().unwrap_or(Z + 2.372 / n + 3.0 / (n * n));
    let half = t * (variance / (n + 1.0)).sqrt();
    Some([centre - half, centre + half])
}
