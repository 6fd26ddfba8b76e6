use jig_context::{O200k, Tokenizer};
use jig_sandbox::Command;
use jig_tools::{Registry, Role, Tool, View, Workbench};
use serde_json::{Value, json};

use super::{Project, answer};

/// As the chat protocol sends them.
fn offered(tools: &Registry) -> Vec<Value> {
    let function = |it: &dyn Tool| json!({"name": it.name(), "description": it.description(), "parameters": it.parameters()});
    tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect()
}

#[test]
fn the_implementers_tools_fit_600_tokens() {
    let project = Project::new(&[]);
    let mut lines = Vec::new();
    for view in [View::Plain, View::Indents] {
        let tools = offered(&project.bench().view(view).tools());
        let tokens = O200k.count(&json!(tools).to_string());
        assert!(tokens <= 600, "{tokens} tokens with {view:?}");
        lines.push(format!("{view:?}: {tokens} tokens"));
        for tool in tools.iter().map(|tool| tool["function"].to_string()) {
            if !lines.contains(&tool) {
                lines.push(tool);
            }
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[tokio::test]
async fn each_role_is_offered_only_what_it_needs() {
    let project = Project::new(&[]);
    let bench = project.bench().checks([Command::new("true")]);
    let names = |tools: Registry| Vec::from_iter(tools.iter().map(Tool::name)).join(" ");
    let reading = "read_file list_files search_text find_symbol";
    let writing = format!("{reading} edit_file create_file delete_file");
    assert_eq!(names(bench.tools_for(Role::Planner)), format!("{reading} finish"));
    assert_eq!(names(bench.tools_for(Role::Explorer)), format!("{reading} finish"));
    assert_eq!(names(bench.tools_for(Role::Reviewer)), format!("{reading} run_checks finish"));
    assert_eq!(names(project.bench().tools_for(Role::Reviewer)), format!("{reading} finish"));
    assert_eq!(names(bench.tools()), format!("{writing} run_command finish"));
    assert_eq!(names(Workbench::on(project.scratch.root().clone()).tools()), writing);

    let command = json!({"command": "touch made"});
    let refusal = answer(&bench.tools_for(Role::Reviewer), "run_command", command).await;
    assert!(refusal.starts_with("Refused/policy: run_command is not allowed for you; the tools"));
    assert_eq!(project.read("made"), None);
}

#[tokio::test]
async fn finish_ends_the_turn_with_whatever_it_is_given() {
    let project = Project::new(&[]);
    for (arguments, expected) in [
        (json!({"summary": "Done."}), "Done."),
        (json!({"summary": {"steps": []}, "why": 1}), r#"{"steps":[]}"#),
        (json!({}), ""),
    ] {
        let output = project.bench().tools().call("finish", arguments).await.unwrap();
        assert_eq!((output.text(), output.is_final()), (expected, true));
    }
}
