//! Reviews with no model, of real repositories.

use jig_review::{Local, Reviewer};

use crate::bench::Repository;

/// Renames `old` in the first file alone, and then in all.
async fn dangles(files: &[(&str, &str)], old: &str, new: &str, expected: (&str, usize)) {
    let repository = Repository::new(files, &[(files[0].0, &files[0].1.replace(old, new))]);
    let outcome = repository.review(&Reviewer::new()).await;
    let places: Vec<_> = outcome.findings.iter().map(|it| (it.path.as_str(), it.line)).collect();
    assert_eq!(places, [expected], "{:#?}", outcome.findings);
    assert!(outcome.findings[0].title.contains(old) && outcome.findings[0].code.contains(old));

    files.iter().for_each(|(path, text)| repository.write(&[(path, &text.replace(old, new))]));
    assert_eq!(repository.review(&Reviewer::new()).await.findings, []);
}

#[tokio::test]
async fn a_dangling_reference_in_python() {
    let files = [
        ("shop/fees.py", "def late_fee(days):\n    return days\n"),
        ("shop/bill.py", "from shop import fees\n\n\ndef bill():\n    return fees.late_fee(2)\n"),
    ];
    dangles(&files, "late_fee", "penalty", ("shop/bill.py", 5)).await;
}

#[tokio::test]
async fn a_dangling_reference_in_rust() {
    let files = [
        ("src/fees.rs", "pub fn late_fee(days: u32) -> u32 {\n    days\n}\n"),
        ("src/main.rs", "mod fees;\n\nfn main() {\n    let _ = fees::late_fee(2);\n}\n"),
    ];
    dangles(&files, "late_fee", "penalty", ("src/main.rs", 4)).await;
}

#[tokio::test]
async fn a_dangling_reference_in_go() {
    let files = [
        ("fees.go", "package shop\n\nfunc lateFee(days int) int {\n\treturn days\n}\n"),
        ("bill.go", "package shop\n\nfunc Bill() int {\n\treturn lateFee(2)\n}\n"),
    ];
    dangles(&files, "lateFee", "penalty", ("bill.go", 4)).await;
}

#[tokio::test]
async fn a_dangling_reference_in_typescript() {
    let files = [
        ("src/fees.ts", "export function lateFee(days: number): number {\n  return days;\n}\n"),
        ("src/bill.ts", "import { lateFee } from './fees';\n\nexport const bill = lateFee(2);\n"),
    ];
    dangles(&files, "lateFee", "penalty", ("src/bill.ts", 1)).await;
}

#[tokio::test]
async fn a_broken_file_does_not_hide_a_dangling_reference() {
    let base = [("fees.py", "def rate():\n    return 2\n"), ("bill.py", "from fees import rate\n")];
    let change = [("fees.py", "x = 1\n"), ("a.toml", "not toml\n")];
    let outcome = Repository::new(&base, &change).review(&Reviewer::new()).await;
    let paths: Vec<_> = outcome.findings.iter().map(|it| it.path.as_str()).collect();
    assert_eq!(paths, ["a.toml", "bill.py"]);
}

#[tokio::test]
async fn only_a_new_syntax_error_outside_test_data_is_reported() {
    let broken = "def f(:\n    pass\n";
    let change =
        [("old.py", &*format!("{broken}x = 1\n")), ("new.py", broken), ("testdata/a.py", broken)];
    let outcome = Repository::new(&[("old.py", broken)], &change).review(&Reviewer::new()).await;
    let found: Vec<_> =
        outcome.findings.iter().map(|it| (it.path.as_str(), it.title.as_str())).collect();
    assert_eq!(found, [("new.py", "Syntax error")]);
}

#[tokio::test]
async fn a_branch_is_compared_with_where_it_left_its_base_and_the_repository_is_only_read() {
    let (fees, bill) = ("def rate():\n    return 2\n", "import fees\n\nprint(fees.rate())\n");
    let repository = Repository::new(&[("fees.py", fees), ("bill.py", bill)], &[]);
    repository.git(&["branch", "topic"]);
    repository.commit(&[
        ("later.py", "def f():\n    pass\n"),
        ("bill.py", &format!("{bill}import later\n")),
    ]);
    repository.git(&["switch", "topic"]);
    // Nor can a change hide its callers.
    repository.commit(&[("fees.py", "x = 1\n"), (".ignore", "bill.py\n")]);
    repository.write(&[("bill.py", &bill.replace('\n', "\r\n"))]);
    let index = || std::fs::read(repository.0.path().join(".git/index")).unwrap();
    let (before, open) = (index(), || Local::open(repository.0.path(), "main").unwrap());

    let committed = Reviewer::new().review(&open().head("topic").unwrap()).await.unwrap();
    assert_eq!(committed.findings.len(), 1);
    assert_eq!(Reviewer::new().review(&open()).await.unwrap().findings, committed.findings);
    assert_eq!(index(), before);
    assert!(
        Local::open(repository.0.path(), "--all").unwrap_err().to_string().contains("not a commit")
    );
}

#[tokio::test]
async fn committing_a_fault_does_not_fix_it() {
    let (fees, bill) = ("def rate():\n    return 2\n", "from fees import rate\n");
    let repository =
        Repository::new(&[("fees.py", fees), ("bill.py", bill)], &[("fees.py", "x = 1\n")]);
    let record = repository.0.path().join(".git/review.json");
    for (files, expected) in [(vec![], (1, 0)), (vec![("fees.py", fees)], (1, 0)), (vec![], (0, 1))]
    {
        let forge = repository.forge().state(&record).unwrap();
        let outcome = Reviewer::new().review(&forge).await.unwrap();
        assert_eq!((outcome.findings.len(), outcome.closed.len()), expected);
        repository.commit(&files);
    }
}

#[tokio::test]
async fn a_repository_within_is_no_gap() {
    let repository = Repository::new(&[("a.py", "x = 1\n")], &[("inner/b.py", "x = 1\n")]);
    repository.git(&["init", "inner"]);
    let outcome = repository.review(&Reviewer::new()).await;
    let left: Vec<_> = outcome.unreviewed.iter().map(|it| (it.path.as_str(), it.reason)).collect();
    assert_eq!(left, [("inner", jig_review::Omission::NotText)]);
}
