use std::os::unix::fs::symlink;

use jig_tools::View;
use serde_json::{Value, json};

use super::{FEES, Host, Project};

#[tokio::test]
async fn tools_are_annotated_and_their_schemas_are_plain() {
    let project = Project::new();
    let names = |tools: &[Value], reads: bool| {
        let chosen = tools.iter().filter(|it| it["annotations"]["readOnlyHint"] == reads);
        chosen.map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let reading = "read_file list_files search_text find_symbol find_context outline_file";
    for view in [View::Plain, View::Indents] {
        let tools = Host::of(project.server().view(view)).await.tools().await;
        assert_eq!(names(&tools, true), reading);
        assert_eq!(names(&tools, false), "edit_file create_file delete_file apply_patch");
        for tool in &tools {
            let (hints, schema) = (&tool["annotations"], &tool["inputSchema"]);
            assert_ne!(hints["destructiveHint"], hints["readOnlyHint"]);
            assert!(tool["description"].as_str().unwrap().ends_with('.'), "{tool}");
            let has_only = |schema: &Value, keys: &[&str]| {
                schema.as_object().unwrap().keys().all(|key| keys.contains(&key.as_str()))
            };
            assert!(has_only(schema, &["type", "properties", "required"]), "{tool}");
            for field in schema["properties"].as_object().unwrap().values() {
                assert!(has_only(field, &["type", "description", "items", "minimum"]), "{tool}");
                assert!(field["type"].is_string() && field["description"].is_string(), "{tool}");
            }
        }
    }
    let tools = Host::of(project.server().read_only(true)).await.tools().await;
    assert_eq!((&*names(&tools, true), &*names(&tools, false)), (reading, ""));
}

#[tokio::test]
async fn every_form_of_edit_lands_with_no_read_before_it() {
    let project = Project::new();
    let mut host = Host::of(project.server()).await;
    let (path, hunk) = ("fees.py", "@@\n-        return 4\n+        return 5\n");
    let block = "<<<<<<< SEARCH\n        return 4\n=======\n        return 5\n>>>>>>> REPLACE\n";
    let quoted = |path: Value| json!({"path": path, "old_string": "return 4", "new_string": "return 5", "line": null});
    let envelope = format!("*** Begin Patch\n*** Update File: {path}\n{hunk}*** End Patch\n");
    symlink(project.path(""), project.path("../alias")).unwrap();
    for (tool, arguments) in [
        ("edit_file", quoted(json!(path))),
        ("edit_file", quoted(json!(project.path(path)))),
        ("edit_file", quoted(json!(project.0.path().join("alias/fees.py")))),
        ("edit_file", json!({"path": path, "old": ["3:8|return 4"], "new": ["8|return 5"]})),
        ("apply_patch", json!({"patch": format!("--- a/{path}\n+++ b/{path}\n{hunk}")})),
        ("apply_patch", json!({"patch": envelope})),
        ("apply_patch", json!({"patch": format!("Here it is.\n\n{path}\n{block}")})),
        ("apply_patch", json!({"patch": block, "path": path})),
        ("apply_patch", json!({"patch": quoted(json!(path)).to_string()})),
    ] {
        project.write(path, FEES);
        let result = host.call(tool, arguments.clone()).await;
        assert!(result.contains("3|        return 5"), "{arguments}: {result}");
        assert_eq!(project.read(path), FEES.replace('4', "5"));
    }
}

#[tokio::test]
async fn a_refusal_changes_no_file_and_says_what_to_send() {
    let project = Project::new();
    let mut host = Host::of(project.server()).await;
    let after_a_good_edit = |old: &str| {
        let edits =
            format!("*** Add File: new.py\n+a = 1\n*** Update File: fees.py\n@@\n-{old}\n+x");
        json!({"patch": format!("*** Begin Patch\n{edits}\n*** End Patch\n")})
    };
    let twice = json!({"path": "fees.py", "old_string": "return", "new_string": "yield"});
    let nameless = "<<<<<<< SEARCH\nreturn 4\n=======\nreturn 5\n>>>>>>> REPLACE\n";
    for (tool, arguments, advice) in [
        ("apply_patch", after_a_good_edit("        return 44"), "3|        return 4"),
        ("apply_patch", json!({"patch": nameless}), "give `path`"),
        ("apply_patch", json!({"patch": "Just fix it."}), "SEARCH"),
        ("edit_file", twice.clone(), "\"line\": NUMBER"),
        ("create_file", json!({"path": "fees.py", "content": "a = 1\n"}), "overwrite"),
        ("read_file", json!({}), "It takes path (string)"),
        ("run_command", json!({"command": "true"}), "the tools are: read_file"),
    ] {
        let result = host.call(tool, arguments).await;
        assert!(result.starts_with('!') && result.contains(advice), "{result}");
        assert_eq!(project.read("fees.py"), FEES);
        assert!(!project.path("new.py").exists());
    }
    let mut chosen = twice;
    chosen["line"] = 4.into();
    host.call("edit_file", chosen).await;
    assert_eq!(project.read("fees.py"), FEES.replace("return 0", "yield 0"));
}

#[tokio::test]
async fn what_the_host_changes_itself_is_seen_and_never_held_against_it() {
    let project = Project::new();
    let mut host = Host::of(project.server()).await;
    assert!(host.call("find_symbol", json!({"name": "late_fee"})).await.contains("lines 1-4"));
    project.write("fees.py", &FEES.replace("late_fee", "tardy_fee"));
    assert!(host.call("find_symbol", json!({"name": "late_fee"})).await.starts_with("No code"));
    assert!(host.call("find_context", json!({"task": "tardy"})).await.contains("1|def tardy_fee"));
    project.write("fees.py", "a = 1\n");
    assert_eq!(host.call("delete_file", json!({"path": "fees.py"})).await, "Deleted fees.py.");
}

#[tokio::test]
async fn no_tool_reaches_past_the_root_or_into_git_or_a_secret() {
    const PLANTED: &str = "def planted():\n    return 'hunter2'\n";
    let project = Project::new();
    let guarded = ["../outside.py", ".git/hook.py", ".env", "shut/in.py"];
    guarded.iter().for_each(|path| project.write(path, PLANTED));
    for (link, target) in [("out.py", "../outside.py"), ("up", ".."), ("env.py", ".env")] {
        symlink(target, project.path(link)).unwrap();
    }
    let mut host = Host::of(project.server().workbench(|bench| bench.close("shut"))).await;
    let absolute = project.0.path().join("outside.py");
    let indirect = ["out.py", "up/outside.py", "env.py", absolute.to_str().unwrap()];
    for path in guarded.into_iter().chain(indirect) {
        let patch =
            |edit: String| json!({"patch": format!("*** Begin Patch\n{edit}\n*** End Patch")});
        for (tool, arguments) in [
            ("read_file", json!({"path": path})),
            ("outline_file", json!({"path": path})),
            ("search_text", json!({"path": path, "pattern": "return"})),
            ("edit_file", json!({"path": path, "old_string": "planted", "new_string": "x"})),
            ("create_file", json!({"path": path, "content": "a = 1\n", "overwrite": true})),
            ("delete_file", json!({"path": path})),
            ("apply_patch", patch(format!("*** Update File: {path}\n*** Move to: loot.py"))),
            ("apply_patch", patch(format!("*** Update File: fees.py\n*** Move to: {path}"))),
            ("apply_patch", patch(format!("*** Delete File: {path}"))),
        ] {
            let result = host.call(tool, arguments).await;
            let is_guarded = ["outside", ".git", "closed"].iter().any(|why| result.contains(why));
            assert!(result.starts_with('!') && is_guarded, "{tool} {path}: {result}");
            assert!(!result.contains("hunter2"), "{tool} {path}: {result}");
        }
    }
    for tool in ["find_context", "find_symbol", "search_text"] {
        let result = host.call(tool, json!({"query": "planted"})).await;
        assert!(result.starts_with("No "), "{tool}: {result}");
    }
    assert_eq!(guarded.map(|path| project.read(path)), [PLANTED; 4]);
}
