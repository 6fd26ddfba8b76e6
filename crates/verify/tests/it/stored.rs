//! Evidence as traces hold it. The sample is never written again.

use jig_sandbox::Unconfined;
use jig_verify::{
    Assessment, CommandCheck, HitKind, Location, Outcome, Report, Suspect, Trial, Verdict,
    Verifier, WrittenCheck,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::project::*;

const SAMPLE: &str = include_str!("../stored/evidence-1.json");

#[derive(Serialize, Deserialize)]
struct Sample {
    baseline: Vec<Report>,
    suspects: Vec<Suspect>,
    written: WrittenCheck,
    trial: Trial,
    assessment: Assessment,
}

#[test]
fn evidence_of_version_1_loads_whole() {
    let sample: Sample = serde_json::from_str(SAMPLE).unwrap();
    assert_eq!(json!(sample), serde_json::from_str::<Value>(SAMPLE).unwrap());
    let Sample { baseline, suspects, written, trial, assessment } = sample;

    let check = CommandCheck::parse(UNITTEST).unwrap();
    let verifier = Verifier::builder(Unconfined).check(check).resume(baseline).unwrap();
    let report = verifier.first_failure().unwrap();
    assert_eq!((&report.outcome, report.duration.as_millis()), (&Outcome::Failed, 115));
    assert_eq!(results(report)[0], "Skipped test_fees.Fees.test_later");
    assert_eq!(report.failures().next().unwrap().frames, [Location::new("test_fees.py", 6)]);

    assert_eq!(suspects[0].location, Location::new("fees.py", 2));
    assert!(matches!(trial, Trial::Proves { tests, .. } if tests == [written.command]));
    assert_eq!(
        (assessment.verdict, assessment.hits[0].kind),
        (Verdict::Failed, HitKind::Undefined)
    );
    assert_eq!(assessment.evidence.fixed, ["test_fees.Fees.test_rate"]);
    assert_eq!(assessment.evidence.broke, ["test_fees.Fees.test_name"]);
}
