use jig_context::rank_texts;

use crate::{Project, SHOP};

/// Expects the best file, and that `why` is among its reasons.
#[track_caller]
fn check(fixture: &str, task: &str, path: &str, why: &str) {
    let ranking = Project::new(fixture).index().rank(task).files;
    assert_eq!(ranking[0].path, path, "{ranking:#?}");
    assert!(ranking[0].reasons.iter().any(|reason| reason.why == why), "{ranking:#?}");
    let sum: f64 = ranking[0].reasons.iter().map(|reason| reason.score).sum();
    assert!((sum - ranking[0].score).abs() < 1e-9);
}

/// The definitions that have `why` among their reasons, best first.
fn hits(fixture: &str, task: &str, why: &str) -> Vec<String> {
    let hits = Project::new(fixture).index().rank(task).hits.into_iter();
    let hits = hits.filter(|hit| hit.reasons.iter().any(|reason| reason.why == why));
    hits.map(|hit| format!("{} {}", hit.path, hit.definition.unwrap_or_default())).collect()
}

#[test]
fn words_are_split_and_stemmed_and_source_beats_documents() {
    check(SHOP, "Sending receipts is broken", "shop/mail.py", "title words");
}

#[test]
fn scripts_without_spaces_or_latin_letters_are_matched() {
    let fixture = "== a.py\n# 发送电子邮件\n== b.py\n# 计算购物车的总价\n== c.py\n# Расчёт скидки";
    check(fixture, "购物车总价不对", "b.py", "title words");
    check(fixture, "Неверный расчёт", "c.py", "title words");
    check(fixture, "请看c.py第1行", "c.py", "its path is given");
}

#[test]
fn a_path_or_a_module_decides_between_equals() {
    let twins = "== a/b/util.py\nretry = 1\n== b/a/util.py\nretry = 1";
    check(twins, "retry", "a/b/util.py", "task words");
    for path in ["b/a/util.py.", r"C:\src\b\a\util.py", "https://host/r/blob/1/b/a/util.py#L1"] {
        check(twins, &format!("retry\nin {path}"), "b/a/util.py", "its path is given");
    }
    for module in ["b.a.util", "b::a::util", "require('b/a/util')"] {
        check(twins, &format!("retry in {module}"), "b/a/util.py", "its module is named");
    }
}

#[test]
fn frames_in_other_peoples_code_point_at_nothing() {
    let fixture = "== case.py\nalpha = 1\n== src/lib.rs\nfn beta() {}";
    let framed = |task| hits(fixture, task, "its line is given").len();
    assert_eq!(framed("File \"/usr/lib/python3.11/unittest/case.py\", line 1"), 0);
    assert_eq!(framed("at /home/u/.cargo/registry/src/x/y-1.0/src/lib.rs:1"), 0);
    assert_eq!(framed("File \"/home/u/project/case.py\", line 1"), 1);
}

#[test]
fn a_frame_from_another_version_is_resolved_by_its_function() {
    let task = "File \"/old/shop/cart.py\", line 6, in clear";
    assert_eq!(hits(SHOP, task, "its line is given"), ["shop/cart.py Cart.clear"]);
}

#[test]
fn the_innermost_frame_counts_most() {
    let fixture = "== a.py\nx\n== b.py\nx\n== c.js\nx\n== d.js\nx";
    let python = "Boom\nFile \"a.py\", line 1\nFile \"b.py\", line 1";
    check(fixture, python, "b.py", "a line is given");
    check(fixture, "Boom\nat d.js:1:1\nat c.js:1:1", "d.js", "a line is given");
}

#[test]
fn a_qualified_name_picks_its_definition_among_namesakes() {
    assert_eq!(hits(SHOP, "Cart.total()", "named in the task")[0], "shop/cart.py Cart.total");
    assert_eq!(hits(SHOP, "mail.total()", "named in the task")[0], "shop/mail.py total");
}

#[test]
fn a_quoted_message_finds_where_it_is_raised() {
    let fixture = "== a.py\nwarn('table assigned, number is no')
== b.py\nwarn('no number is assigned for %s' % table)";
    let task = "Upgrade\nWARNING: no number is assigned for table";
    check(fixture, task, "b.py", "a passage is quoted");
    let fixture = "== A.java\nfail(\"line status: Invalid\")\n== B.java\nfail(\"Invalid status line: \" + it)";
    check(fixture, "Crash\nIOException: Invalid status line: ICY", "B.java", "a passage is quoted");
}

#[test]
fn callers_and_callees_of_a_strong_hit_are_found_without_sharing_a_word() {
    let fixture = "== a.py\ndef checkout():\n  levy()\ndef begin():\n  checkout()
== b.py\ndef levy():\n  pass\n== c.py\ndef other():\n  pass";
    assert!(
        hits(fixture, "checkout() is wrong", "called by a strong hit")
            .contains(&"b.py levy".into())
    );
    assert_eq!(hits(fixture, "checkout() is wrong", "calls a strong hit"), ["a.py begin"]);
}

#[test]
fn a_failing_test_leads_to_what_it_tests() {
    check(SHOP, "Fix it\nFAILED tests/test_cart.py::test_sum", "shop/cart.py", "its tests match");
    let fixture = "== a.go\nfunc Other() {\n}\n== z.go\nfunc Levy() int {\n}
== all_test.go\nfunc TestSums(t *T) {\n\tLevy()\n}";
    check(fixture, "Make it pass\n--- FAIL: TestSums", "z.go", "called by a given test");
}

#[test]
fn tests_and_documents_lead_only_when_the_task_is_about_them() {
    check(SHOP, "Fix the flaky test of the cart's items", "tests/test_cart.py", "title words");
    check(SHOP, "Tidy test_cart.py", "tests/test_cart.py", "the title names it");
    check(SHOP, "Update the docs on sending receipts", "docs/mail.md", "title words");
    check(SHOP, "Fix the failing test of the cart's items", "shop/cart.py", "title words");
    check(SHOP, "Sending receipts differs from the docs", "shop/mail.py", "title words");
}

#[test]
fn each_languages_tests_examples_and_copies_rank_below_its_source() {
    let source = "z/src/main/java/com/example/Fee.java";
    let others = [
        "a/FeeTest.java",
        "a/fee.spec.ts",
        "a/fee_test.go",
        "a/__tests__/fee.js",
        "a/fee_unittest.cc",
        "a/src/test/java/Fee.java",
        "benches/fee.rs",
        "dist/fee.js",
        "third_party/fee.c",
        "a/fee-1.2.js",
    ];
    for other in others {
        check(
            &format!("== {other}\nlate fee\n== {source}\nlate fee"),
            "late",
            source,
            "task words",
        );
    }
}

#[test]
fn an_issue_forms_own_words_do_not_count() {
    let task = "Cart\n<!-- Attach the receipt -->\n### Receipt address\n**Send receipt**";
    let ranking = Project::new(SHOP).index().rank(task).files;
    assert!(ranking.iter().all(|file| file.score == 0.0 || !file.path.contains("mail")));
}

#[test]
fn unrelated_files_score_zero_in_path_order() {
    let ranking = Project::new(SHOP).index().rank("").files;
    assert!(ranking.iter().all(|ranked| ranked.score == 0.0));
    assert!(ranking.is_sorted_by_key(|ranked| &ranked.path));
    assert_eq!(ranking.len(), 4);
}

#[test]
fn plain_texts_are_ranked_by_words_and_phrases() {
    let texts = ["file open error cannot", "nothing", "error: cannot open file", "an error"];
    let found = rank_texts("error: cannot open file", &texts);
    assert_eq!(found.iter().map(|text| text.index).collect::<Vec<_>>(), [2, 0, 3]);
    assert_eq!(rank_texts("error", &[""; 0]), []);
}
