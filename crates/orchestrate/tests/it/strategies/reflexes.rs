use jig_orchestrate::{Direct, Reflexes, Team};

use super::*;

const MISSING: &str = "echo \"No module named 'yaml'\"; exit 1";

#[tokio::test]
async fn advice_comes_once_and_only_after_its_trigger() {
    let model = script().shell("exit 1").shell(MISSING).shell(MISSING).edit("2", "3").finish();
    run(Direct::new(model.clone())).await;
    assert_holds(&told(&model, 2), "`yaml` is not installed");
    assert_eq!(all_told(&model).matches("is not installed").count(), 1);

    let model = script().shell(MISSING).edit("2", "3").finish();
    run(Direct::new(Team::new(model.clone()).reflexes(Reflexes::none()))).await;
    assert!(!all_told(&model).contains("is not installed"));
}

#[tokio::test]
async fn a_goal_and_a_failing_check_are_triggers() {
    let script_file =
        "grep 3 fees.py && exit\ngrep 4 fees.py && echo must be str, not bytes\nexit 1";
    let files = format!("{FEES}== check.sh\n{script_file}");
    let model = script().edit("2", "4").finish().edit("4", "3").finish();
    run_in(&files, "Return all the rates", &["sh check.sh"], Direct::new(model.clone())).await;
    assert_holds(&told(&model, 0), "return after the loop");
    assert!(!told(&model, 0).contains("decode"));
    assert_holds(&told(&model, 2), "data.decode()");
}

#[tokio::test]
async fn a_removed_symbols_callers_are_named() {
    let model = script().shell("sed -i.bak s/rate/fee/ fees.py && rm fees.py.bak");
    let model = model.edit("2", "3").outage();
    run(Direct::new(model.clone())).await;
    assert_holds(
        &told(&model, 1),
        "`rate` is no longer defined, but it is still used at test_fees.py:6",
    );
    assert!(!told(&model, 2).contains("no longer defined"));
}

#[tokio::test]
async fn a_users_reflex_fires_on_added_lines_in_its_language() {
    let text = "[[reflex]]\nname = 'floats'\non = 'edit'\nlanguages = ['python']\n\
                pattern = '(?<number>\\d\\.\\d)'\nadvice = 'Write {{number}} as a Decimal.'";
    let model = script().shell("echo 1.5 > notes.txt").edit("2", "3.5").finish();
    let team = Team::new(model.clone()).reflexes(Reflexes::none().extend_from_toml(text).unwrap());
    run(Direct::new(team)).await;
    assert!(!told(&model, 1).contains("Decimal"));
    assert_holds(&told(&model, 2), "Write 3.5 as a Decimal.");
}
