//! A kill leaves some prefix of the trace. From every one, the run must end as it would have.

use std::collections::HashMap;
use std::fs;

use async_trait::async_trait;
use jig_agent::{Budget, EventKind, Limits};
use jig_llm::{ErrorKind, Model, OnDelta, Reply, Request};
use jig_orchestrate::{Attempts, Deep, Event, Pinpoint, Planned, Status, Strategy, Team};

use super::*;
use crate::project::{UNITTEST, lacks_python};

/// A script with a name, by which a trace shows how much of it has been used.
#[derive(Clone)]
struct Part(String, Scripted);

#[async_trait]
impl Model for Part {
    fn name(&self) -> &str {
        &self.0
    }

    async fn stream(&self, request: &Request, on: OnDelta<'_>) -> Result<Reply, jig_llm::Error> {
        self.1.stream(request, on).await
    }
}

fn cast(scripts: Vec<Scripted>) -> Vec<Part> {
    scripts.into_iter().enumerate().map(|(n, script)| Part(n.to_string(), script)).collect()
}

/// How many replies the trace holds from the model called `name`.
fn replies(trace: &Path, name: &str) -> usize {
    let (mut models, mut count) = (HashMap::new(), 0);
    for event in Trace::load::<Event>(trace).unwrap() {
        let Event::Agent(event) = event else { continue };
        match event.kind {
            EventKind::Asked { model, .. } => _ = models.insert(event.agent, model),
            EventKind::Replied { .. } => count += usize::from(models[&event.agent] == name),
            _ => {}
        }
    }
    count
}

/// Resumes from every `stride`th prefix, with half of the next line torn off. Each resume must give the same
/// outcome, and send exactly the requests whose replies it lacks.
async fn check<S: Strategy>(
    stride: usize,
    scripts: impl Fn() -> Vec<Scripted>,
    strategy: impl Fn(&[Part]) -> S,
) {
    let (bench, whole_cast) = (Bench::new(), cast(scripts()));
    let run = bench.run().trace(Trace::create(bench.file("whole")).unwrap());
    let expected = run.execute(&strategy(&whole_cast)).await.unwrap();
    assert_eq!(expected.status, Status::Verified, "{expected:?}");
    assert!(whole_cast.iter().all(|part| part.1.remaining() == 0));

    let (whole, trace) = (fs::read(bench.file("whole")).unwrap(), bench.file("cut"));
    let lines: Vec<&[u8]> = whole.split_inclusive(|byte| *byte == b'\n').collect();
    for kept in (2..=lines.len()).step_by(stride) {
        let torn = lines.get(kept).map_or(&[][..], |line| &line[..line.len() / 2]);
        fs::write(&trace, [&lines[..kept].concat(), torn].concat()).unwrap();
        let (cast, mut used) = (cast(scripts()), Vec::new());
        for Part(name, script) in &cast {
            used.push(replies(&trace, name));
            for _ in 0..replies(&trace, name) {
                script.complete(&Request::default()).await.unwrap();
            }
        }

        let it = resuming(bench.run(), &trace).execute(&strategy(&cast)).await.unwrap();
        assert_eq!(
            (it.status, &it.patch, &it.conclusion.summary, it.usage),
            (expected.status, &expected.patch, &expected.conclusion.summary, expected.usage),
            "from line {kept}"
        );
        for ((part, whole), used) in cast.iter().zip(&whole_cast).zip(used) {
            let (sent, due) =
                (part.1.requests().split_off(used), whole.1.requests().split_off(used));
            // A model that failed is asked again only if nothing was done since.
            let has_failed = replies(&bench.file("whole"), &part.0) == 0;
            assert!(
                sent == due || has_failed && sent.is_empty(),
                "model {} from line {kept}",
                part.0
            );
        }
        let assessed =
            |trace: &Path| fs::read_to_string(trace).unwrap().matches(r#""assessed""#).count();
        assert_eq!(assessed(&trace), assessed(&bench.file("whole")), "from line {kept}");
    }
    bench.project.assert_untouched();
}

fn reading() -> Scripted {
    Scripted::new().call("read_file", json!({"path": "fees.py"}))
}

#[tokio::test]
async fn direct_resumes_from_any_event() {
    const ODD_FILES: &str =
        "echo more >> notes.txt; printf 'é\\0\\377' > a.bin; chmod +x a.bin; ln -s a.bin b";
    let script =
        || vec![reading().edit("2", "4").shell(ODD_FILES).end("A").edit("4", "3").end("B")];
    check(1, script, |cast| Direct::new(cast[0].clone())).await;
}

#[tokio::test]
async fn planned_resumes_from_any_event() {
    let script = || {
        let planned = Scripted::new().end("1. fees.py: return 3").edit("2", "3").end("A");
        let reviewed = planned.call("run_checks", json!({})).end("REVISE: use a float");
        vec![reviewed.edit("3", "3.0").end("B").end("APPROVE")]
    };
    check(1, script, |cast| Planned::new(cast[0].clone())).await;
}

#[tokio::test]
async fn deep_resumes_from_any_event() {
    const STEP: &str = "1. fees.py: return 3";
    let scripts = || {
        let outage = Scripted::new().fail(jig_llm::Error::new(ErrorKind::Quota, "no credit"));
        // The claim stands only while the merger is known to have read that file.
        let merger = reading().end(&format!("{STEP}\nAlready handled: fees.py:1"));
        let explorer = Scripted::new().end("fees.py:2");
        let other_plan = reading().end("1. fees.py: raise the rate");
        vec![fixing(), explorer, merger, reading().end(STEP), outage, other_plan]
    };
    check(1, scripts, |cast| {
        let team = Team::new(cast[0].clone()).explorer(cast[1].clone()).merger(cast[2].clone());
        Deep::new(cast[3..].iter().cloned().fold(team, Team::planner))
    })
    .await;
}

#[tokio::test]
async fn attempts_resume_too() {
    let script = || vec![reading().edit("2", "33").end("Dear.").edit("2", "3").end("Cheap.")];
    check(5, script, |cast| Attempts::new(Direct::new(cast[0].clone()), 2).stop_at_first(false))
        .await;
}

#[tokio::test]
async fn a_stopped_run_goes_on_with_its_spending_and_repeats_no_command() {
    let (bench, steps) = (Bench::new(), |steps| Budget::new(Limits::default().steps(steps)));
    let tally = format!("echo ran >> {}", bench.file("tally").display());
    let model = Scripted::new().shell(&tally).edit("2", "3").end("Done.");
    let (first, _) = bench.record("run", bench.run().budget(steps(1)), model.clone()).await;
    assert_eq!(first.status, Status::Stopped);

    for (limit, status, asked) in
        [(1, Status::Stopped, 1), (2, Status::Stopped, 2), (9, Status::Verified, 3)]
    {
        let run = resuming(bench.run().budget(steps(limit)), &bench.file("run"));
        let outcome = run.execute(&Direct::new(model.clone())).await.unwrap();
        assert_eq!((outcome.status, model.requests().len()), (status, asked));
    }
    assert_eq!(fs::read_to_string(bench.file("tally")).unwrap(), "ran\n");
}

#[tokio::test]
async fn pinpoint_repeats_no_trial() {
    if lacks_python() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (trace, tally) = (folder.path().join("run"), folder.path().join("tally"));
    let project = Project::new(&format!(
        "== shop.py\ndef total(a, b):\n    return a - b\n== test_shop.py\nimport unittest, shop\n\
         open({tally:?}, 'a').write('.')\nclass T(unittest.TestCase):\n    \
         def test(self):\n        assert shop.total(5, 3) == 8"
    ));
    // One edit, so that the trials cannot race.
    let (run, pinpoint) =
        (|| project.run("Fix it", &[UNITTEST]), Pinpoint::rules_only().max_edits(1));
    let first = run().trace(Trace::create(&trace).unwrap()).execute(&pinpoint).await.unwrap();
    let runs = fs::read(&tally).unwrap().len();
    let again = resuming(run(), &trace).execute(&pinpoint).await.unwrap();
    // Each spare tree is warmed up again.
    let spares = std::thread::available_parallelism().unwrap().get().min(8) - 1;
    assert!(runs > spares && fs::read(&tally).unwrap().len() <= runs + spares);
    assert_eq!(again.patch, first.patch);
}
