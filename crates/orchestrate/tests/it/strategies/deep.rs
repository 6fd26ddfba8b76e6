use jig_orchestrate::{Deep, Team};

use super::*;

const STEP: &str = "1. fees.py: return 3";

fn deep(planners: [Scripted; 2], merger: &Scripted, implementer: &Scripted) -> Deep {
    let team = Team::new(implementer.clone()).merger(merger.clone());
    let team = team.explorer(script().end("fees.py:2: the rate"));
    Deep::new(planners.into_iter().fold(team, |team, it| team.planner(it)))
}

fn agreeing() -> [Scripted; 2] {
    [script().end(STEP), script().end("1. fees.py: make it 3")]
}

/// The steps that the implementer was given, one at a time.
fn steps(implementer: &Scripted) -> Vec<String> {
    let told = (0..implementer.requests().len()).map(|index| told(implementer, index));
    told.filter_map(|it| {
        Some(it.split_once("only, then call finish:\n")?.1.lines().next()?.to_owned())
    })
    .collect()
}

#[tokio::test]
async fn planners_are_independent_and_the_merger_sees_them_all() {
    let planners = [script().end("1. apples"), script().end("1. pears")];
    let (merger, implementer) = (script().end(STEP), fixing().finish());
    assert_fix_alone(&run(deep(planners.clone(), &merger, &implementer)).await, Status::Verified);
    let [first, second] = planners.map(|it| it.requests().remove(0).messages);
    assert_eq!(first[1], second[1]);
    assert_ne!(first[0], second[0]);
    assert_holds(&first[1].text(), "fees.py:2: the rate");
    assert_holds(&told(&merger, 0), "# Plan 1\n1. apples\n\n# Plan 2\n1. pears");
    assert_eq!(steps(&implementer), ["fees.py: return 3"]);
}

/// Answers only while another is being asked too.
struct Together(std::sync::Arc<tokio::sync::Barrier>);

#[async_trait]
impl Model for Together {
    fn name(&self) -> &str {
        "together"
    }

    async fn stream(&self, request: &Request, on: OnDelta<'_>) -> Result<Reply, Error> {
        tokio::time::timeout(std::time::Duration::from_secs(30), self.0.wait()).await.unwrap();
        script().end(STEP).stream(request, on).await
    }
}

#[tokio::test]
async fn planners_work_at_the_same_time_and_equal_plans_need_no_merger() {
    let team = Team::new(script().end("").edit("2", "3").finish());
    let team = team.planner(Together(tokio::sync::Barrier::new(3).into()));
    assert_fix_alone(&run(Deep::new(team).planners(3)).await, Status::Verified);
}

#[tokio::test]
async fn no_step_is_lost_to_a_duplicate_number_or_a_leaked_call() {
    let leak = r#"<tool_call>{"name": "read_file", "arguments": {"path": "fees.py"}}</tool_call>"#;
    let merger = script().say(format!("1. one\n1. two\n{leak}2. three"));
    let implementer = fixing().finish().say(leak).edit("3", "33").finish().finish();
    assert_returns(&run(deep(agreeing(), &merger, &implementer)).await, Status::Verified, "33");
    assert_eq!(steps(&implementer), ["one", "two", "three"]);
    assert_holds(&told(&implementer, 3), "Step 2 does not look done");
}

#[tokio::test]
async fn a_claim_becomes_a_step_unless_the_merger_read_that_code() {
    let read =
        |path: &str, end: u32| script().call("read_file", json!({"path": path, "end_line": end}));
    let search = script().call("search_text", json!({"pattern": "class Fees"}));
    for (merger, place, is_believed) in [
        (read("./test_fees.py", 6), "test_fees.py:6", true),
        (read("test_fees.py", 6), "`test_rate` does it", true),
        (script(), "test_fees.py:6", false),
        (search, "test_fees.py", false),
        (read("fees.py", 2), "test_fees.py", false),
        (read("test_fees.py", 2), "test_fees.py: test_rate", false),
        (read("test_fees.py", 6), "somewhere", false),
    ] {
        let merger = merger.end(&format!("{STEP}\nAlready handled: {place}"));
        let implementer = fixing().finish().finish();
        assert_fix_alone(&run(deep(agreeing(), &merger, &implementer)).await, Status::Verified);
        let steps = steps(&implementer);
        assert_eq!(steps.len(), if is_believed { 1 } else { 2 }, "{place}");
        assert!(is_believed || steps[1].contains(place));
    }
}

#[tokio::test]
async fn a_planners_claim_that_the_merger_passes_over_becomes_a_step() {
    let planners = [script().end(STEP), script().end("rate() already handles refunds")];
    let implementer = fixing().finish().finish();
    run(deep(planners, &script().end(STEP), &implementer)).await;
    assert_holds(&steps(&implementer)[1], "already handles refunds");
}

#[tokio::test]
async fn failed_planners_and_a_failed_merger_do_not_sink_the_run() {
    let wandering = (0..9).fold(script(), |it, _| it.call("read_file", json!({"path": "fees.py"})));
    for (planners, warning, count) in [
        ([script().outage(), script().end(STEP)], "planner 1 failed", 1),
        ([script().end(STEP), wandering], "planner 2 ran out of steps", 1),
        ([script().outage(), script().say("No.").say("No.")], "no numbered steps", 0),
        (agreeing(), "the merger failed", 1),
    ] {
        let implementer = fixing().finish();
        let outcome = run(deep(planners, &script().outage(), &implementer)).await;
        assert_fix_alone(&outcome, Status::Verified);
        assert_warns(&outcome, warning);
        assert_eq!(steps(&implementer).len(), count);
    }
}

#[tokio::test]
async fn a_claim_of_success_after_the_last_step_fails() {
    let implementer = script().edit("2", "4").finish().finish().finish();
    let outcome = run(deep(agreeing(), &script().end(STEP), &implementer)).await;
    assert_returns(&outcome, Status::Failed, "4");
    assert_holds(&told(&implementer, 2), "Not done yet");
}

#[tokio::test]
async fn the_user_hears_of_a_claim_taken_on_trust_and_of_what_an_idle_step_was() {
    for has_looked in [false, true] {
        let merger = script().end(&format!("{STEP}\nAlready handled: test_fees.py"));
        let mut implementer = fixing().end("Raised it.");
        if has_looked {
            implementer = implementer.call("read_file", json!({"path": "test_fees.py"}));
        }
        let implementer = implementer.end("The claim is true.");
        let outcome = run(deep(agreeing(), &merger, &implementer)).await;
        assert!(!told(&implementer, 2).contains("just call finish"));
        let idle = "No change for \"Already handled: test_fees.py\": The claim is true.";
        assert_eq!(outcome.conclusion.summary, format!("Raised it.\n{idle}"));
        let warnings = outcome.conclusion.warnings.concat();
        assert_eq!(warnings.contains("nothing read or run: Already handled"), !has_looked);
    }
}

#[tokio::test]
async fn the_implementer_is_shown_the_files_that_the_plan_names() {
    let rivals =
        (0..40).map(|n| format!("== m{n}.py\ndef raise_the_rate_{n}():\n    return rate()\n"));
    let files =
        format!("{FEES}{}== types/x.d.ts\nexport type Tariff = 2;", rivals.collect::<String>());
    let (merger, implementer) = (script().end("1. types/x.d.ts: make it 3"), fixing().finish());
    run_in(&files, GOAL, &[GREP], deep(agreeing(), &merger, &implementer)).await;
    let briefing = told(&implementer, 0);
    assert!(
        briefing.find("## types/x.d.ts").unwrap() < briefing.find("## m").unwrap(),
        "{briefing}"
    );
}
