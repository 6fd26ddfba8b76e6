use jig_eval::{Comparison, Finding, Report, TaskRun, Verdict};
use serde_json::json;

/// One string for each task, with a letter for each run: solved, failed or blocked.
pub(crate) fn report(tasks: &[&str]) -> Report {
    let mut report = Report::default();
    report.complete = true;
    for (position, runs) in tasks.iter().enumerate() {
        for (letter, rep) in runs.chars().zip(1..) {
            let mut run = TaskRun::default();
            (run.name, run.position, run.rep) = (format!("t{position}"), position, rep);
            run.verdict = match letter {
                's' => Verdict::Solved,
                'f' => Verdict::Failed,
                _ => Verdict::Blocked,
            };
            run.failing.extend((letter == 'f').then(|| format!("test_{position}")));
            report.tasks.push(run);
        }
    }
    report
}

fn compare(a: &[&str], b: &[&str]) -> Comparison {
    Comparison::new(&report(a), &report(b))
}

#[test]
fn the_test_is_exact() {
    use Finding::{Better, Incomparable, WithinNoise, Worse};
    for (a, b, p, finding) in [
        // McNemar's: twice the chance of so many heads.
        (&["f"; 5][..], &["s"; 5][..], 2.0 / 32.0, WithinNoise),
        (&["f"; 6], &["s"; 6], 2.0 / 64.0, Better),
        (&["s"; 6], &["f"; 6], 2.0 / 64.0, Worse),
        (&["f", "f", "f", "s", "s"], &["s", "s", "s", "f", "s"], 10.0 / 16.0, WithinNoise),
        // Fisher's, for one task.
        (&["fff"], &["ssf"], 2.0 * 3.0 / 15.0, WithinNoise),
        (&["fffff"], &["sssss"], 2.0 / 252.0, Better),
        (&["sf", "ss"], &["sf", "ss"], 1.0, WithinNoise),
        (&["b"], &["s"], 1.0, Incomparable),
    ] {
        let comparison = compare(a, b);
        assert!((comparison.p_value - p).abs() < 1e-9, "{a:?} {b:?} {comparison:?}");
        assert_eq!(comparison.finding, finding, "{a:?} {b:?}");
    }
}

#[test]
fn noise_is_seldom_a_finding_and_the_interval_holds_the_truth() {
    let mut state = 1_u64;
    let mut side = |gain: f64| {
        let mut draw = |chance: f64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            if ((state >> 11) as f64) < chance * (1_u64 << 53) as f64 { 's' } else { 'f' }
        };
        let task = |at: u8| (0..3).map(|_| draw(0.05 + f64::from(at) * 0.03 + gain)).collect();
        let tasks: Vec<String> = (0..20).map(task).collect();
        report(&tasks.iter().map(String::as_str).collect::<Vec<_>>())
    };
    for (gain, findings) in [(0.0, 0..=10), (0.3, 160..=200)] {
        let trials: Vec<_> = (0..200).map(|_| Comparison::new(&side(0.0), &side(gain))).collect();
        let found = trials.iter().filter(|it| it.finding != Finding::WithinNoise).count();
        let intervals = trials.iter().map(|it| it.solved.as_ref().unwrap().interval.unwrap());
        let held = intervals.filter(|[low, high]| (*low..=*high).contains(&gain)).count();
        assert!(findings.contains(&found) && held >= 190, "{gain}: {found} {held}");
    }
}

#[test]
fn it_says_what_differs_and_what_was_left_out() {
    let (mut a, mut b) =
        (report(&["ff", "ss", "sb", "bb", "s"]), report(&["sf", "ff", "ss", "ss"]));
    (a.labels.models, b.labels.models) = (vec!["small".into()], vec!["large".into()]);
    b.labels.settings.insert("run.verify".into(), "true".into());
    a.tasks.iter_mut().for_each(|run| run.metrics.rounds = 1);
    b.tasks.iter_mut().for_each(|run| run.metrics.rounds = 3);

    assert_eq!(
        Comparison::new(&a, &b).to_string(),
        "\
The difference is within noise: solved 66.7% → 50.0% on 3 tasks, -16.7 points (95% interval -99.1 to +65.8), p = 1.000
warning: the task sets differ; only in A, and left out: t4
warning: not scored in both, and left out: t3

Labels
  models: small → large
  run.verify: (none) → true

Tasks that moved
  + t0: 0/2 → 1/2
      passes more often: test_0
  - t1: 2/2 → 0/2
      fails more often: test_1

For one run                        A         B    change  95% interval
  rounds                        1.00      3.00     +2.00  +2.00 to +2.00
"
    );
}

#[test]
fn its_json_names_each_part_and_the_score_takes_the_weight_of_b() {
    let (a, mut b) = (report(&["ff"]), report(&["sf"]));
    (b.labels.agent, b.cost_weight, b.tasks[0].metrics.usage.cost) =
        ("new".into(), 2.0, Some(0.25));

    let comparison = json!(Comparison::new(&a, &b));

    assert_eq!(comparison["labels"], json!([{"name": "agent", "a": null, "b": "new"}]));
    assert_eq!(comparison["moved"][0]["b"], json!({"solved": 1, "scored": 2}));
    let score = &comparison["metrics"][0];
    assert_eq!((&score["name"], &score["b"]), (&json!("score"), &json!(0.25)));
}
