use jig_edit::gate::Gates;
use jig_edit::{Reason, Reply, plan};

use crate::{check_reply, owned};

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}*** End Patch\n")
}

#[test]
fn a_file_is_created_only_where_there_is_none() {
    for reply in [
        &patch("*** Add File: b.txt\n+x\n+\n+y\n"),
        "--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1,3 @@\n+x\n+\n+y\n",
        "b.txt\n<<<<<<< SEARCH\n=======\nx\n\ny\n>>>>>>> REPLACE\n",
        r#"{"path": "b.txt", "old_string": "", "new_string": "x\n\ny\n"}"#,
        r#"{"command": "create", "path": "b.txt", "file_text": "x\n\ny\n"}"#,
    ] {
        check_reply(&[], reply, Ok(&[("b.txt", "x\n\ny\n")]));
        check_reply(&[("b.txt", "mine\n")], reply, Err("b.txt"));
    }
    check_reply(
        &[],
        "diff --git a/e b/e\nnew file mode 100644\nindex 0000000..e69de29\n",
        Ok(&[("e", "")]),
    );
}

#[test]
fn a_whole_file_keeps_its_endings_and_mark() {
    for reply in ["a.txt\n```\nx\nz\n```\n", r#"{"path": "a.txt", "content": "x\nz\n"}"#] {
        check_reply(&[], reply, Ok(&[("a.txt", "x\nz\n")]));
        check_reply(&[("a.txt", "\u{FEFF}x\r\ny")], reply, Ok(&[("a.txt", "\u{FEFF}x\r\nz")]));
        check_reply(&[("a.txt", "w\nx\r\nz\n")], reply, Ok(&[("a.txt", "x\r\nz\n")]));
        check_reply(&[("a.txt", "x\nz\n")], reply, Err("the same"));
    }
    check_reply(
        &[],
        "a.md\n```\n# A\n```sh\nls\n```\n```\n",
        Ok(&[("a.md", "# A\n```sh\nls\n```\n")]),
    );
    check_reply(&[], "a.md\n```\n# A\n```\nls\n```\n```\n", Err("which fence ends"));
}

#[test]
fn an_excerpt_does_not_replace_a_file() {
    let text: String = (0..12).map(|n| format!("line {n}\n")).collect();
    let files = [("a.txt", text.as_str())];
    check_reply(&files, "a.txt\n```\nline 4\nline five\n```\n", Err("only a part"));
    check_reply(&files, &format!("a.txt\n```\n{}```\n", &text[28..]), Err("only a part"));
    check_reply(&files, "Change a.txt to have:\n```\nline five\n```\n", Err("holds no edit"));
    let shorter = text.replace("line 4\nline 5\nline 6\n", "");
    check_reply(&files, &format!("a.txt\n```\n{shorter}```\n"), Ok(&[("a.txt", &shorter)]));
}

#[test]
fn a_file_is_deleted_if_it_is_as_quoted() {
    let diff = "--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";
    for reply in [&patch("*** Delete File: a\n"), diff, r#"{"op": "delete", "path": "a"}"#] {
        check_reply(&[("a", "x\n")], reply, Ok(&[]));
        check_reply(&[], reply, Err("`a` does not exist"));
    }
    check_reply(&[("a", "x\nmore\n")], diff, Err("does not hold the lines"));
}

#[test]
fn a_file_is_renamed_to_a_free_name() {
    let git = "diff --git a/a b/b\nsimilarity index 100%\nrename from a\nrename to b\n";
    let envelope = "*** Update File: a\n*** Move to: b\n";
    for reply in [&patch(envelope), git, r#"{"op": "rename", "from": "a", "to": "b"}"#] {
        check_reply(&[("a", "x\n")], reply, Ok(&[("b", "x\n")]));
        check_reply(&[("a", "x\n"), ("b", "")], reply, Err("`b` exists"));
    }
    let hunk = "@@ -1 +1 @@\n-x\n+y\n";
    for reply in [patch(&format!("{envelope}{hunk}")), format!("{git}--- a/a\n+++ b/b\n{hunk}")] {
        check_reply(&[("a", "x\n")], &reply, Ok(&[("b", "y\n")]));
    }
}

#[test]
fn operations_see_what_earlier_ones_did() {
    let reply =
        patch("*** Delete File: a\n*** Add File: a\n+new\n*** Update File: ./a\n-new\n+newer\n");
    check_reply(&[("a", "old\n")], &reply, Ok(&[("a", "newer\n")]));
    let swap = r#"[{"from": "a", "to": "t"}, {"from": "b", "to": "a"}, {"from": "t", "to": "b"}]"#;
    check_reply(&[("a", "1"), ("b", "2")], swap, Ok(&[("a", "2"), ("b", "1")]));
}

#[test]
fn one_failure_refuses_every_file() {
    let reply = patch("*** Delete File: a\n*** Update File: b\n-absent\n+present\n");
    let mut files = owned(&[("a", "1\n"), ("b", "2\n")]);
    let error = plan(&Reply::parse(&reply).unwrap(), &mut files, &Gates::default()).unwrap_err();
    assert_eq!((error.path(), error.code()), (Some("b"), "not_found"));
    assert!(matches!(error.reason(), Reason::NotFound { hunk: 1, .. }));
}

#[test]
fn no_path_leaves_the_root() {
    for (path, words) in
        [("../a", "outside"), ("/a", "outside"), ("b/../../a", "outside"), (".git/a", ".git")]
    {
        check_reply(&[], &patch(&format!("*** Add File: {path}\n+x\n")), Err(words));
    }
}

#[test]
fn a_plan_tells_the_model_what_happened() {
    let reply = patch("*** Update File: a.txt\n-b\n+c\n+d\n*** Delete File: z\n");
    let mut files = owned(&[("a.txt", "a\n  b\n"), ("z", "")]);
    let plan = plan(&Reply::parse(&reply).unwrap(), &mut files, &Gates::default()).unwrap();
    let told = "Edited a.txt (recovered from indentation; no parse gate ran). It now reads:\n\
                1|a\n2|  c\n3|  d\nDeleted z.\n";
    assert_eq!(plan.to_string(), told);
}
