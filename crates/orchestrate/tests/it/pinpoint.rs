use async_trait::async_trait;
use jig_agent::{Budget, Limits};
use jig_llm::{Continuation, ContinueRequest, ScoreRequest, ScoredToken, Scores, TextModel};
use jig_orchestrate::{Event, Outcome, Pinpoint, Status};

use crate::project::{Project, UNITTEST, assert_holds, lacks_python};

/// `source` as `shop.py`, with one test for each of `assertions`.
fn python(source: &str, assertions: &[&str]) -> Project {
    let tests = assertions
        .iter()
        .enumerate()
        .map(|(n, it)| format!("    def test_{n}(self):\n        assert {it}\n"));
    let tests: String = tests.collect();
    Project::new(&format!(
        "== shop.py\n{source}\n== test_shop.py\nimport unittest\nfrom shop import *\n\nclass T(unittest.TestCase):\n{tests}"
    ))
}

async fn run(project: &Project, check: &str, pinpoint: Pinpoint) -> Outcome {
    let outcome = project.run("Fix it", &[check]).execute(&pinpoint).await.unwrap();
    project.assert_untouched();
    outcome
}

#[track_caller]
fn assert_adds(outcome: &Outcome, line: &str) {
    assert_eq!(outcome.status, Status::Verified, "{outcome:?}");
    let patch = outcome.patch.to_string();
    let added: Vec<&str> =
        patch.lines().filter_map(|it| it.strip_prefix("+ ")).map(str::trim).collect();
    assert_eq!(added, [line], "{patch}");
}

/// A stand-in for a model that knows one text by heart and reads a character at a time.
struct ByHeart(&'static str);

impl ByHeart {
    /// What follows the longest end of `before` that it recognises.
    fn after(&self, before: &str) -> &'static str {
        let ends = (before.len().saturating_sub(40)..before.len()).map(|start| &before[start..]);
        ends.filter_map(|end| self.0.split_once(end)).next().map_or("", |(_, rest)| rest)
    }
}

#[async_trait]
impl TextModel for ByHeart {
    fn name(&self) -> &str {
        "by-heart"
    }

    async fn continue_text(
        &self,
        request: &ContinueRequest,
    ) -> Result<Continuation, jig_llm::Error> {
        let ContinueRequest { text, stop, .. } = request;
        let mut continuation = Continuation::default();
        continuation.text = self.after(text).split(stop).next().unwrap().to_owned();
        Ok(continuation)
    }

    async fn score(&self, request: &ScoreRequest) -> Result<Scores, jig_llm::Error> {
        let (text, from) = (&request.text, request.from);
        let mut scores = Scores::default();
        for at in from..text.len() {
            let (mut token, expected) =
                (ScoredToken::default(), self.after(&text[..at]).get(..1).unwrap_or("\n"));
            token.bytes = at..at + 1;
            token.logprob = if text[at..].starts_with(expected) { -0.01 } else { -6.0 };
            token.alternatives.push((expected.to_owned(), -0.01));
            scores.tokens.push(token);
        }
        scores.usage.input = text.len() as u64;
        Ok(scores)
    }
}

#[tokio::test]
async fn rules_mend_many_kinds_of_slip() {
    if lacks_python() {
        return;
    }
    let cases: [(&str, &[&str], &str); 6] = [
        (
            "def f(a, b):\r\n    return a - b\r\n",
            &["f(3, 4) == 12", "f(2, 5) == 10"],
            "return a * b",
        ),
        (
            "def f(low, high):\n    return list(range(high, low))",
            &["f(1, 3) == [1, 2]"],
            "return list(range(low, high))",
        ),
        (
            "def f(é, rate):\n    tax = é * rate\n    return é - é",
            &["f(10, 3) == -20"],
            "return é - tax",
        ),
        (
            "def f(xs, key):\n    return sorted(xs)",
            &["f([-3, 1, 2], abs) == [1, 2, -3]"],
            "return sorted(xs, key=key)",
        ),
        ("def f(a):\n    \"\"\"Doubles.\"\"\"\n    a * 2", &["f(4) == 8"], "return a * 2"),
        (
            "def g(xs):\n    xs = list(xs)\n    xs.sort()\n    return xs[-1]\n\ndef f(xs):\n    xs = list(xs)\n    return xs[0]",
            &["f([2, 1, 3]) == 1", "f([3, 2, 1]) == 1"],
            "xs.sort()",
        ),
    ];
    for (source, assertions, line) in cases {
        assert_adds(
            &run(&python(source, assertions), UNITTEST, Pinpoint::rules_only()).await,
            line,
        );
    }
}

#[tokio::test]
async fn rust_is_mended_without_touching_its_inline_tests() {
    let project = Project::new(
        "== Cargo.toml\n[package]\nname = \"ages\"\nedition = \"2024\"\n[lib]\ndoctest = false\n[workspace]\n\
         == src/lib.rs\npub fn is_adult(age: u8) -> bool {\n    age < 18\n}\n\n\
         #[test]\nfn adults() {\n    assert!(is_adult(18) && is_adult(19) && !is_adult(17));\n}",
    );
    assert_adds(&run(&project, "cargo test", Pinpoint::rules_only()).await, "age >= 18");
}

#[tokio::test]
async fn the_model_writes_a_line_that_no_rule_could() {
    if lacks_python() {
        return;
    }
    let good = "def f(name):\n    name = name.strip().title()\n    return 'Hi ' + name\n";
    let project = python("def f(name):\n    return 'Hi ' + name", &["f(' ann ') == 'Hi Ann'"]);
    let outcome = run(&project, UNITTEST, Pinpoint::new(ByHeart(good))).await;
    assert_adds(&outcome, "name = name.strip().title()");
    assert_holds(&outcome.conclusion.summary, "the model proposed");
    assert!(outcome.usage.input > 0);
    assert_eq!(run(&project, UNITTEST, Pinpoint::rules_only()).await.status, Status::Failed);
}

#[tokio::test]
async fn of_the_edits_that_pass_the_likeliest_is_kept() {
    if lacks_python() {
        return;
    }
    let project = python("def f(a, b):\n    return a - b", &["f(2, 2) == 4"]);
    for (good, line) in [
        ("def f(a, b):\n    return a + b\n", "return a + b"),
        ("def f(a, b):\n    return a * b\n", "return a * b"),
    ] {
        assert_adds(&run(&project, UNITTEST, Pinpoint::new(ByHeart(good))).await, line);
    }
}

#[tokio::test]
async fn an_edit_that_merely_disables_a_condition_is_rejected() {
    if lacks_python() {
        return;
    }
    // Only switching the guard off passes, and `if strict:` would do that as well as `if False:`.
    let source =
        "def f(n, guard=1, strict=0):\n    if guard:\n        raise ValueError\n    return n";
    let project = python(source, &["f(1, 7) == 1"]);
    let outcome = run(
        &project,
        UNITTEST,
        Pinpoint::model_only(ByHeart("def f(n, guard=1, strict=0):\n    if False:\n")),
    )
    .await;
    assert_eq!((outcome.status, outcome.patch.is_empty()), (Status::Failed, true), "{outcome:?}");

    let outcome =
        run(&python(source, &["f(1, 7) == 1", "f(1, 0) == 1"]), UNITTEST, Pinpoint::rules_only())
            .await;
    assert_eq!((outcome.status, outcome.patch.is_empty()), (Status::Failed, true), "{outcome:?}");
    assert_holds(&outcome.conclusion.summary, "merely disable a condition");
}

#[tokio::test]
async fn a_guard_is_not_bypassed_removed_or_emptied() {
    if lacks_python() {
        return;
    }
    let early_return =
        "def f(xs):\n    if len(xs) > 0:\n        raise ValueError\n    return xs[0]";
    let outcome =
        run(&python(early_return, &["f([4]) == 4"]), UNITTEST, Pinpoint::rules_only()).await;
    assert_holds(&outcome.patch.to_string(), "-    if len(xs) > 0:\n+    if ");

    let assertion = "def f(x):\n    assert x.isdigit()\n    return x";
    let choice = "def f(total, limit):\n    return 0 if total > limit else 7";
    for (source, test) in [
        (assertion, "f('a') == 'a' and f('1') == '1'"),
        (choice, "f(9, 1) == f(1, 9) == f(2, 2) == 7"),
    ] {
        let outcome = run(&python(source, &[test]), UNITTEST, Pinpoint::rules_only()).await;
        assert!(
            !outcome.patch.to_string().contains("-    assert")
                && !outcome.patch.to_string().contains(" if "),
            "{}",
            outcome.patch
        );
    }
}

#[tokio::test]
async fn an_edit_must_suit_every_check_and_a_failed_search_answers_nothing() {
    if lacks_python() {
        return;
    }
    let project = python("def f(a, b):\n    return a - b", &["f(2, 2) == 4"]);
    let run = project.run("Fix it", &[UNITTEST, "grep -E 'a [-*] b' shop.py"]);
    assert_adds(&run.execute(&Pinpoint::rules_only()).await.unwrap(), "return a * b");

    let project = python("def f():\n    return 1", &["f() == 'never'"]);
    let run = project.run("Why does the test fail?", &[UNITTEST]);
    assert_eq!(run.execute(&Pinpoint::rules_only()).await.unwrap().status, Status::Failed);
}

#[tokio::test]
async fn a_reversed_condition_that_the_tests_do_not_pin_down_comes_with_a_warning() {
    if lacks_python() {
        return;
    }
    let source = "def f(n):\n    if n is not None:\n        raise ValueError\n    return n";
    let outcome = run(&python(source, &["f(1) == 1"]), UNITTEST, Pinpoint::rules_only()).await;
    assert_adds(&outcome, "if n is None:");
    assert_holds(&outcome.conclusion.warnings[0], "made constant");
}

#[tokio::test]
async fn an_unrelated_failure_does_not_hide_the_fix() {
    if lacks_python() {
        return;
    }
    let project = python("def f(a):\n    return a + 2", &["'x' == 'y'", "f(1) == 2 and f(5) == 6"]);
    assert_adds(&run(&project, UNITTEST, Pinpoint::rules_only()).await, "return a + 1");
}

#[tokio::test]
async fn no_guess_is_handed_over_when_the_search_is_cut_short() {
    if lacks_python() {
        return;
    }
    let project = python("def f(a, b):\n    return a - b + 1", &["f(1, 2) == 'never'"]);
    let limited = run(&project, UNITTEST, Pinpoint::rules_only().max_edits(3)).await;
    assert_eq!((limited.status, limited.patch.is_empty()), (Status::Stopped, true));

    let budget = Budget::new(Limits::default());
    let stopper = budget.clone();
    let on_event = move |event: &Event| {
        matches!(event, Event::Tried { .. }).then(|| stopper.interrupt()).unwrap_or(())
    };
    let run = project.run("Fix it", &[UNITTEST]).budget(budget).events(on_event);
    let outcome = run.execute(&Pinpoint::rules_only()).await.unwrap();
    assert_eq!((outcome.status, outcome.patch.is_empty()), (Status::Stopped, true));
    project.assert_untouched();
}

#[tokio::test]
async fn with_no_failing_check_it_says_so() {
    let outcome = run(&Project::new("== a.py\nx = 1"), "true", Pinpoint::rules_only()).await;
    assert_eq!(outcome.status, Status::Failed);
    assert_holds(&outcome.reason, "no check fails");
}

#[tokio::test]
async fn a_test_that_depends_on_an_earlier_one_is_not_screened_alone() {
    if lacks_python() {
        return;
    }
    let tests = ["seen.append(1) is None", "seen\n        assert f(1) == 2 and f(5) == 6"];
    let project = python("seen = []\n\ndef f(a):\n    return a + 2", &tests);
    assert_adds(&run(&project, UNITTEST, Pinpoint::rules_only()).await, "return a + 1");
}
