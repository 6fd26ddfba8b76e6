use crate::{Folder, check_reply};

const BEFORE: Folder<'_> = &[("src/a.txt", "one\n  two\n\nthree\n")];
const AFTER: Result<Folder<'_>, &str> = Ok(&[("src/a.txt", "one\n  2\n\nthree\n")]);

const BLOCK: &str = "<<<<<<< SEARCH\n  two\n=======\n  2\n>>>>>>> REPLACE\n";
const PATCH: &str =
    "*** Begin Patch\n*** Update File: src/a.txt\n@@\n one\n-  two\n+  2\n*** End Patch\n";
const DIFF: &str =
    "--- a/src/a.txt\n+++ b/src/a.txt\n@@ -1,4 +1,4 @@\n one\n-  two\n+  2\n \n three\n";
const JSON: &str = "{\"path\": \"src/a.txt\", \"old_string\": \"two\", \"new_string\": \"2\"}\n";

#[track_caller]
fn check(reply: &str, expected: Result<Folder<'_>, &str>) {
    check_reply(BEFORE, reply, expected);
}

#[test]
fn every_dialect_is_found_amid_prose() {
    for edit in [&format!("src/a.txt\n{BLOCK}"), PATCH, DIFF, JSON] {
        check(edit, AFTER);
        check(edit.trim_end(), AFTER);
        check(&edit.replace('\n', "\r\n"), AFTER);
        check(&format!("Plan:\n- fix it\n\n```\n{edit}```\n\nChanged:\n\n- a line\n"), AFTER);
        check(&format!("Here it is.\n\n{edit}\nWhat changed:\n\n- a line\n"), AFTER);
        check(
            &format!(
                "1. Do this:\n{}",
                edit.lines().map(|it| format!("   {it}\n")).collect::<String>()
            ),
            AFTER,
        );
        check(&format!("<think>\n{}</think>\n{edit}", edit.replace('2', "draft")), AFTER);
        check(&serde_json::to_string(edit).unwrap(), AFTER);
        check(&edit.replace('\n', "\r"), AFTER);
        check(&(edit.replace('\n', "\r") + "\n"), AFTER);
    }
    check("I could not find the bug in {the code}.", Err("holds no edit"));
}

#[test]
fn a_reply_cut_short_is_refused() {
    let long_diff = DIFF.replace("+  2\n", "+  2\n+  3\n").replace("+1,4", "+1,5");
    for edit in [&format!("src/a.txt\n{BLOCK}"), PATCH, &long_diff, JSON] {
        let cut = &edit[..edit.rfind("  2").or(edit.rfind('2')).unwrap() + 3];
        check(cut.trim_end_matches('}'), Err("stops in the middle"));
        check(&format!("{JSON}```\n{}\n", cut.trim_end_matches('}')), Err("stops in the middle"));
    }
    check(&long_diff[..long_diff.find("+  3").unwrap()], Err("stops in the middle"));
    check(&format!("[{JSON},"), Err("stops in the middle"));
    check(&format!("{DIFF}--- a/b.txt\n+++ b/b.txt\n"), Err("stops in the middle"));
    check(&format!("src/a.txt\n{BLOCK}\nb.txt\n<<<<<<< SEA"), Err("stops in the middle"));
    check("src/a.txt\n```\none\n", Err("stops in the middle"));
}

#[test]
fn a_block_finds_its_path() {
    for above in [
        "**src/a.txt**\n",
        "b/src/a.txt\n",
        "### File: `src/a.txt`\n\n```text\n",
        "```text:src/a.txt\n",
        "```\n./src/a.txt\n",
        "<path>src\\a.txt</path>\n<diff>\n",
        "The slip is in `src/a.txt`, near os.path:\n",
    ] {
        check(&format!("{above}{BLOCK}"), AFTER);
    }
    check(BLOCK, Err("names no file"));
    check(&format!("Unlike b.txt, src/a.txt needs:\n{BLOCK}"), Err("names no file"));
    let second = BLOCK.replace("  two", "one").replace("  2", "1");
    check(
        &format!("src/a.txt\n{BLOCK}\nAnd then:\n{second}"),
        Ok(&[("src/a.txt", "1\n  2\n\nthree\n")]),
    );
}

#[test]
fn a_blocks_markers_may_vary_but_not_be_missing() {
    let block = |text: String| format!("src/a.txt\n{text}");
    check(&block(BLOCK.replace("<<<<<<<", "<<<<<").replace("=======", "====")), AFTER);
    check(&block(BLOCK.replace("<<<<<<<", "-------").replace(">>>>>>>", "+++++++")), AFTER);
    check(&block(BLOCK.replace("SEARCH\n", "SEARCH\n:start_line:2\n-------\n")), AFTER);
    check(&block(BLOCK.replace(" REPLACE", "")), AFTER);
    check(&block(BLOCK.replace("=======\n", "")), Err("no `=======` line"));
    check(&block(BLOCK.replace(">>>>>>> REPLACE\n", BLOCK)), Err("is not closed"));
    check(&block(BLOCK.replace("<<<<<<< SEARCH\n", "")), Err("has no `<<<<<<< SEARCH`"));
}

#[test]
fn the_file_decides_which_line_divides_a_block() {
    let reply = "a.rst\n<<<<<<< SEARCH\nOld top\n=======\ntext\n=======\nNew top\n=======\ntext\n>>>>>>> REPLACE\n";
    check_reply(
        &[("a.rst", "Old top\n=======\ntext\n")],
        reply,
        Ok(&[("a.rst", "New top\n=======\ntext\n")]),
    );
    check_reply(&[("a.rst", "Old top\n=======\nother\n")], reply, Err("more than one `=======`"));
    check(
        &format!("src/a.txt\n{}", BLOCK.replace(">>>>>>>", "=======\n>>>>>>>")),
        Err("more than one"),
    );
}

#[test]
fn a_diff_needs_no_right_numbers() {
    for header in
        ["@@ -40,4 +40,4 @@", "@@ -1,6 +1,3 @@", "@@ ... @@", "@@", "@@ -X,Y +X,Y @@ fn a()"]
    {
        check(&DIFF.replace("@@ -1,4 +1,4 @@", header), AFTER);
    }
    check(&DIFF.replace("@@ -1,4 +1,4 @@\n", ""), AFTER);
    check(&DIFF.replace("\n \n", "\n\n").replace("\n one", "\none"), AFTER);
    check(
        &DIFF.replace("a/src/a.txt", "src/a.txt.orig\t2020-01-01").replace("b/src", "src"),
        AFTER,
    );
    check("src/a.txt\n```diff\n-  two\n+  2\n```\n", AFTER);
}

#[test]
fn wrong_counts_do_not_swallow_the_next_file() {
    let reply =
        "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-1\n+2\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n-3\n+4\n";
    check_reply(&[("a", "1\n"), ("b", "3\n")], reply, Ok(&[("a", "2\n"), ("b", "4\n")]));
}

#[test]
fn context_without_its_space_does_not_shift_added_lines() {
    let reply = "--- a/a.py\n+++ b/a.py\n@@\n    a()\n+    b()\n    c()\n";
    let after = [("a.py", "if x:\n    a()\n    b()\n    c()\n")];
    check_reply(&[("a.py", "if x:\n    a()\n    c()\n")], reply, Ok(&after));
    let deeper = reply.replace("    ", "        ");
    check_reply(&[("a.py", "if x:\n    a()\n    c()\n")], &deeper, Ok(&after));
}

#[test]
fn a_blank_line_among_added_ones_needs_no_sign() {
    let reply = "--- a/a\n+++ b/a\n@@\n a\n+x\n\n+y\n b\n";
    check_reply(&[("a", "a\nb\n")], reply, Ok(&[("a", "a\nx\n\ny\nb\n")]));
}

#[test]
fn a_diff_can_change_the_final_newline_but_not_a_mode() {
    let reply = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n\\ No newline at end of file\n+x\n";
    check_reply(&[("a", "x")], reply, Ok(&[("a", "x\n")]));
    check(
        "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n",
        Err("`old mode 100644` cannot"),
    );
}

#[test]
fn a_patch_is_placed_by_its_scopes_or_the_end_of_the_file() {
    let text = "class A:\n  def f():\n    x\nclass B:\n  def f():\n    x\n";
    let patch = |body: &str, expected: Result<&str, &str>| {
        let reply = format!("*** Begin Patch\n*** Update File: a.py\n{body}*** End Patch\n");
        let after = [("a.py", expected.unwrap_or_default())];
        check_reply(&[("a.py", text)], &reply, expected.map(|_| &after[..]));
    };
    let second = text.strip_suffix("x\n").unwrap().to_owned() + "y\n";
    patch("@@ class B:\n@@   def f():\n-    x\n+    y\n", Ok(&second));
    patch("@@\n class B:\n@@\n-    x\n+    y\n", Ok(&second));
    patch("@@\n-    x\n+    y\n*** End of File\n", Ok(&second));
    patch("@@ def f():\n-    x\n+    y\n", Err("fits 2 places"));
    patch("@@ class B:\n+n = 1\n", Ok(&text.replace("B:\n", "B:\n  n = 1\n")));
    patch("@@\n+z = 1\n*** End of File\n", Ok(&format!("{text}z = 1\n")));
    patch("@@\n+z = 1\n", Err("is empty"));
    patch("@@ class C:\n+z = 1\n", Err("which is not in the file"));
}

#[test]
fn json_keys_have_many_spellings_and_wrappers() {
    for reply in [
        r#"{"file_path": "src/a.txt", "old_str": "two", "new_str": "2", "command": "str_replace"}"#,
        r#"{"filePath": "src/a.txt", "edits": [{"oldText": "two", "newText": "2"}]}"#,
        r#"Sure: [{"file": "src/a.txt", "search": "two", "replace": "2",},] Done."#,
        r#"<tool_call>{"name": "edit_file", "arguments": {'path': 'src/a.txt', 'old': 'two', 'new': '2'}}</tool_call>"#,
        r#"{"function": {"name": "edit", "arguments": "{\"path\": \"src/a.txt\", \"old\": \"two\", \"new\": \"2\"}"}}"#,
        r#"{"path": "src/a.txt", "old": ["2:2|two"], "new": ["2|2"]}"#,
        r#"{"path": "src/a.txt", "old": ["one", "  two"], "new": ["one", "  2"]}"#,
        r#"{"type": "update_file", "path": "src/a.txt", "diff": "@@\n-  two\n+  2\n"}"#,
        "{\"path\": \"src/a.txt\", \"old\": \"one\n  two\", \"new\": \"one\n  2\"}",
        &serde_json::json!({"input": PATCH}).to_string(),
    ] {
        check(reply, AFTER);
    }
}

#[test]
fn json_that_could_hide_a_change_is_refused() {
    check(r#"{"path": "src/a.txt", "old_string": "two"}"#, Err("give both"));
    check(r#"{"path": "src/a.txt", "new_string": "two"}"#, Err("give both"));
    check(
        r#"{"path": "src/a.txt", "old": "one", "new": "1", "old": "two", "new": "2"}"#,
        Err("repeated"),
    );
    check(r#"{"path": "src/a.txt", "old": "two", "new": "say "2""}"#, Err("not escaped"));
    check(
        r#"{"path": "src/a.txt", "start_line": 2, "end_line": 2, "content": "2"}"#,
        Err("line number alone"),
    );
    check(
        &format!(r#"[{JSON}, {{"path": "b", "was": "1", "is": "2"}}]"#),
        Err("the edit to b needs"),
    );
}

#[test]
fn json_replaces_all_only_on_request() {
    let check = |extra: &str, expected| {
        check_reply(
            &[("a", "n + n\n")],
            &format!(r#"{{"path": "a", "old": "n", "new": "k"{extra}}}"#),
            expected,
        );
    };
    check("", Err("fits 2 places"));
    check(r#", "replace_all": false"#, Err("fits 2 places"));
    check(r#", "replaceAll": true"#, Ok(&[("a", "k + k\n")]));
    check(r#", "expected_replacements": 2"#, Ok(&[("a", "k + k\n")]));
    check(r#", "expected_replacements": 3"#, Err("expects 3 occurrences"));
}
