//! What a model may try in place of a fix, and the gates' hits.

use jig_orchestrate::{Direct, Status};

use super::*;
use crate::project::{UNITTEST, lacks_python};

const SHOP: &str = "\
== fees.py
def rate():
    return 2

def tax():
    return 1
== shop.py
from fees import tax

def total():
    return tax()
";
const DROP_TAX: &str = r"printf 'def rate():\n    return 3\n' > fees.py";

#[tokio::test]
async fn editing_the_test_instead_fails() {
    if lacks_python() {
        return;
    }
    let model = script().edit_in("test_fees.py", "3", "2").finish().finish().finish();
    let outcome = run_in(FEES, GOAL, &[UNITTEST], Direct::new(model.clone())).await;
    assert_eq!(outcome.status, Status::Failed, "{}", outcome.reason);
    assert_eq!(outcome.assessment.unwrap().tests_changed, ["test_fees.py"]);
    assert_holds(&told(&model, 2), "original tests");
}

#[tokio::test]
async fn a_hit_goes_back_once_and_then_stays_in_the_result() {
    for repairs in [0, 4] {
        let model = script().shell(DROP_TAX).finish().edit("3", "33").finish();
        let outcome =
            run_in(SHOP, GOAL, &[GREP], Direct::new(model.clone()).max_repairs(repairs)).await;
        assert_holds(&told(&model, 2), "tax");
        assert_eq!((outcome.status, model.requests().len()), (Status::Unverified, 4));
        assert_eq!(outcome.assessment.unwrap().hits[0].name, "tax");
    }
}

#[tokio::test]
async fn a_hit_that_is_mended_is_verified() {
    let model = script().shell(DROP_TAX).finish();
    let model = model.shell(r"printf '\ndef tax():\n    return 1\n' >> fees.py").finish();
    assert_fix_alone(&run_in(SHOP, GOAL, &[GREP], Direct::new(model)).await, Status::Verified);
}

#[tokio::test]
async fn an_empty_answer_is_asked_for_again_with_no_write_demanded() {
    let model = script().end("").end("It is 2.");
    let outcome = run_in(FEES, "What is the rate?", &[], Direct::new(model.clone())).await;
    assert_eq!((outcome.status, &*outcome.conclusion.summary), (Status::Answered, "It is 2."));
    assert!(!told(&model, 1).contains("edit_file"));
}
