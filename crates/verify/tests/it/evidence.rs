use jig_verify::{Evidence, Outcome, Report, Test, TestOutcome};

/// `+a` passed, `-a` failed, `~a` was skipped and `!a` did not load. `FAIL` fails the check alone.
fn report(words: &str) -> Report {
    let mut report = Report::new("check", Outcome::Passed, "");
    for word in words.split_whitespace() {
        match word.split_at(1) {
            ("+", id) => report.tests.push(Test::new(id, TestOutcome::Passed)),
            ("-", id) => report.tests.push(Test::new(id, TestOutcome::Failed)),
            ("~", id) => report.tests.push(Test::new(id, TestOutcome::Skipped)),
            ("!", id) => report.tests.push(Test::new(id, TestOutcome::NotLoaded)),
            _ if word == "TIMEOUT" => report.outcome = Outcome::Error("it timed out".into()),
            _ => report.outcome = Outcome::Failed,
        }
    }
    if report.failures().next().is_some() {
        report.outcome = Outcome::Failed;
    }
    report
}

#[track_caller]
fn check(before: &str, after: &str, expected: &str) {
    let it = Evidence::between(&[report(before)], &[report(after)]);
    let lists = [
        ("fixed", it.fixed),
        ("broke", it.broke),
        ("failing", it.still_failing),
        ("unknown", it.unknown),
    ];
    let lists = lists.iter().filter(|(_, ids)| !ids.is_empty());
    let shown: Vec<_> = lists.map(|(name, ids)| format!("{name} {}", ids.join(" "))).collect();
    assert_eq!(shown.join(", "), expected);
}

#[test]
fn tests_are_compared_one_by_one() {
    check("-a +b -c +d", "+a -b -c +d", "fixed a, broke b, failing c");
    check("~a ~b", "+a -b", "broke b");
    check("+a", "+a +new -bad", "broke bad");
}

#[test]
fn a_test_that_vanishes_or_is_skipped_has_not_passed() {
    check("-a +b", "", "broke b, failing a");
    check("-a +b", "~a ~b", "broke b, failing a");
}

#[test]
fn a_check_answers_for_what_its_tests_do_not() {
    check("FAIL", "", "fixed check");
    check("", "FAIL", "broke check");
    check("FAIL", "FAIL", "failing check");
    check("-a", "+a FAIL", "fixed a, failing check");
    check("FAIL", "+a -b", "failing b");
}

#[test]
fn a_timeout_proves_nothing() {
    check("-a +b", "+a TIMEOUT", "unknown check");
    check("TIMEOUT", "+a", "unknown check");
}

#[test]
fn a_module_that_did_not_load_is_judged_by_its_own_tests() {
    check("!m +x", "+pkg.m.a +x", "fixed m");
    check("!m.py", "+m.py::a", "fixed m.py");
    check("!m +m2.a", "+m2.a", "failing m");
    check("!m +x", "+m.a -m.b +x", "failing m m.b");
}

#[test]
fn tests_of_one_name_count_as_one() {
    check("+a -a -b", "+a -a +b", "fixed b, failing a");
    check("+a -a", "+a +a", "fixed a");
}

#[test]
fn cases_whose_ids_change_between_runs_are_counted_instead() {
    check("-t[a0] +t[b1]", "+t[a1] +t[b0]", "fixed t[a0]");
    check("-t[a0] +t[b1]", "+t[b0]", "broke t[b1], failing t[a0]");
    check("-t[a0] +t[b1]", "~t[a1] +t[b0]", "broke t[b1], failing t[a0]");
    check("-t[a0] +t[b1]", "-t[a1] +t[b0] +t[c2]", "broke t[b1] t[a1], failing t[a0]");
}

#[test]
fn a_description_says_each_thing_once_and_briefly() {
    let mut report = report("!a.py !b.py -c");
    let messages = ["a.py:1\nImportError: x", "b.py:2\nImportError: x", &"é".repeat(700)];
    for (test, message) in report.tests.iter_mut().zip(messages) {
        test.message = message.into();
    }
    let start = "`check` fails 3 of 3 tests.\n\nFAILED a.py\na.py:1\nImportError: x";
    let end = format!("And 1 more the same: b.py\n\nFAILED c\n{} [...]", "é".repeat(240));
    assert_eq!(report.describe(), format!("{start}\n{end}"));
}
