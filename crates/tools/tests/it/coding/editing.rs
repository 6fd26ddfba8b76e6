use jig_tools::Workbench;
use serde_json::json;

use super::{CART, FEES, Project, answer, transcript};

#[tokio::test]
async fn every_dialect_makes_the_same_edit_whether_or_not_the_file_was_read() {
    let path = "pkg/fees.py";
    let (old, new) = ("def rate():\n    return 2\n", "def rate():\n    return 3\n");
    let rows = " def rate():\n-    return 2\n+    return 3\n";
    let block = format!("<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n");
    let whole = FEES.replacen('2', "3", 1);
    let edits = [
        json!({"path": path, "old_string": old, "new_string": new}),
        json!({"file_path": path, "oldText": old, "newText": new}),
        json!({"path": path, "old_string": 2, "new_string": 3, "line": 2}),
        json!({"path": path, "edits": [{"old_string": old, "new_string": new}]}),
        json!({"path": path, "old": ["2:4|return 2"], "new": ["4|return 3"]}),
        json!({"path": path, "op": "replace_definition", "name": "rate", "text": new}),
        json!({"path": path, "content": whole}),
        json!({"path": path, "edit": block}),
        json!({"patch": format!("{path}\n{block}")}),
        json!({"patch": format!("{path}\n```python\n{whole}```\n")}),
        json!({"diff": format!("--- a/{path}\n+++ b/{path}\n@@ -1,2 +1,2 @@\n{rows}")}),
        json!({"input": format!("*** Begin Patch\n*** Update File: {path}\n@@\n{rows}*** End Patch")}),
    ];
    let project = Project::new(&[]);
    for edit in edits {
        let mut answers = Vec::new();
        for reads_first in [true, false] {
            project.write(path, &FEES.replace('\n', "\r\n"));
            let tools = project.bench().tools();
            if reads_first {
                answer(&tools, "read_file", json!({"path": path})).await;
            }
            answers.push(answer(&tools, "edit_file", edit.clone()).await);
            assert_eq!(
                project.read(path).unwrap(),
                whole.replace('\n', "\r\n"),
                "{edit}: {answers:?}"
            );
        }
        assert!(
            answers[0] == answers[1] && answers[0].contains("\n2|    return 3\n"),
            "{answers:?}"
        );
    }
}

#[tokio::test]
async fn changes() {
    let project = Project::new(&[("a.bin", "\0\u{1}\0"), ("chat.txt", "a\n")]);
    project.link("shortcut.py", "pkg/cart.py");
    let script = r#"
        edit_file {"path": "pkg/fees.py", "old_string": "return 2", "new_string": "return 3", "replace_all": "true"}
        edit_file {"path": "pkg/fees.py", "old_string": "1|def rate():\n2|    return 3", "new_string": "def rate():\n    return missing"}
        edit_file {"path": "chat.txt", "old_string": "a", "new_string": "</think> b <think>"}
        edit_file {"path": "chat.txt", "op": "rename", "new_path": "docs/chat.txt"}
        create_file {"path": "new/a.py", "content": "a = 1\n"}
        create_file {"path": "new/__init__.py", "content": ""}
        create_file {"path": "new/a.py", "content": "b = 1\n", "overwrite": true}
        delete_file {"path": "a.bin"}
        delete_file {"path": "shortcut.py"}
    "#;
    insta::assert_snapshot!(transcript(&project.bench().tools(), script).await);
    let patch = project.scratch.patch().unwrap();
    let paths = Vec::from_iter(patch.files().iter().map(|file| file.path().to_str().unwrap()));
    assert_eq!(
        paths.join(" "),
        "a.bin chat.txt docs/chat.txt new/__init__.py new/a.py pkg/fees.py"
    );
}

#[tokio::test]
async fn refusals() {
    let project = Project::new(&[]);
    project.write("old.gen", "1\n");
    let script = r#"
        edit_file {"path": "pkg/fees.py", "old_string": "return 2", "new_string": "return 3"}
        edit_file {"path": "pkg/cart.py", "old_string": "return 11 * rate()", "new_string": "return 0"}
        edit_file {"path": "pkg/cart.py", "old_string": "10", "new_string": "(10"}
        edit_file {"path": "pkg/cart.py", "old_string": "10", "new_string": "10"}
        edit_file {"path": "pkg/cart.py", "old_string": "10"}
        edit_file {"old_string": "10", "new_string": "11"}
        edit_file {}
        edit_file {"path": "cart.py", "old_string": "10", "new_string": "11"}
        edit_file {"path": "pkg/cart.py", "content": "x = 1\n"}
        edit_file {"edits": [{"path": "pkg/cart.py", "old": "10", "new": "11"}, {"path": "old.gen", "old": "1", "new": "2"}]}
        create_file {"path": "new.gen", "content": "2"}
        create_file {"path": "../out.py", "content": ""}
        create_file {"path": ".git/hooks/pre-commit", "content": ""}
        create_file {"path": "pkg/fees.py", "content": "a = 1\n"}
        create_file {"path": "b.py", "content": "def (:\n"}
        create_file {"path": "b.py"}
        delete_file {"path": "pkg"}
        delete_file {"path": "fees.py"}
        delete_file {"path": "old.gen"}
        delete_file {"path": "pkg/fees.py", "start_line": 2}
    "#;
    insta::assert_snapshot!(transcript(&project.bench().tools(), script).await);
    assert!(project.scratch.patch().unwrap().is_empty());
    assert_eq!((project.read("old.gen").unwrap(), project.read("new.gen")), ("1\n".into(), None));
}

#[tokio::test]
async fn the_projects_own_absolute_path_means_the_scratch_tree() {
    let project = Project::new(&[]);
    let path = project.scratch.origin().join("pkg/cart.py");
    let edit = json!({"path": path, "old_string": "10", "new_string": "11"});
    assert!(
        answer(&project.bench().tools(), "edit_file", edit).await.starts_with("Edited pkg/cart.py")
    );
    assert_eq!(std::fs::read_to_string(path).unwrap(), CART);
}

#[tokio::test]
async fn on_a_plain_root_edits_are_written_directly() {
    let folder = tempfile::tempdir().unwrap();
    let tools = Workbench::on(jig_files::Root::new(folder.path()).unwrap()).tools();
    let script = r#"
        create_file {"path": "a.py", "content": "a = 1\n"}
        edit_file {"path": "a.py", "old_string": "1", "new_string": "2"}
    "#;
    transcript(&tools, script).await;
    assert_eq!(std::fs::read_to_string(folder.path().join("a.py")).unwrap(), "a = 2\n");
}
