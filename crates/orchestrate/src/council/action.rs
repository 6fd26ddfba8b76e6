//! When two members mean the same. These forms are only compared: what runs is what a member wrote.

use jig_llm::{Proposal, ToolCall, ToolSpec};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Call { tool: String, arguments: String },
    Answer(String),
}

impl Action {
    /// A proposal's calls in order, or else its answer. There is always one.
    pub(super) fn all_of(proposal: &Proposal, tools: &[ToolSpec]) -> Vec<Self> {
        match proposal.calls.as_slice() {
            [] => vec![Self::Answer(proposal.text.trim().into())],
            calls => calls.iter().map(|call| Self::of_call(call, tools)).collect(),
        }
    }

    /// The tool that it calls, if any.
    pub(super) fn tool(&self) -> Option<&str> {
        match self {
            Self::Call { tool, .. } => Some(tool),
            Self::Answer(_) => None,
        }
    }

    fn of_call(call: &ToolCall, tools: &[ToolSpec]) -> Self {
        let schema = tools.iter().find(|it| it.name == call.name).map(|it| &it.parameters);
        let mut arguments = call.arguments.clone();
        normalise("", &mut arguments, schema.unwrap_or(&Value::Null));
        arguments.sort_all_objects();
        Self::Call { tool: call.name.clone(), arguments: arguments.to_string() }
    }
}

fn normalise(name: &str, value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, value| {
            let schema = &schema["properties"][name];
            normalise(name, value, schema);
            !value.is_null() && *value != schema["default"]
        }),
        Value::Array(items) => {
            items.iter_mut().for_each(|it| normalise(name, it, &schema["items"]))
        }
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(|it| it.to_string().parse::<i64>().ok()) {
                *value = whole.into();
            }
        }
        Value::String(text) => {
            if let Some(plain) = plain(name, text) {
                *text = plain;
            }
        }
        _ => {}
    }
}

/// Only the arguments whose meaning is known. In any other, such as code, every byte counts.
fn plain(name: &str, text: &str) -> Option<String> {
    let is_literal = || text.trim().contains(['"', '\'', '`', '\\', '\n']);
    let words = || text.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(match name {
        "path" | "paths" => {
            let names = text.split('/').filter(|it| !matches!(*it, "" | "."));
            let root = text.starts_with('/').then_some("");
            root.into_iter().chain(names).collect::<Vec<_>>().join("/")
        }
        "url" => {
            let page = text.trim().split('#').next()?;
            page.strip_prefix("https://").unwrap_or(page).trim_end_matches('/').into()
        }
        "command" | "query" if is_literal() => text.trim().into(),
        "command" => words(),
        "query" => words().to_lowercase(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn are_same(a: &Value, b: &Value) -> bool {
        let tools = [ToolSpec::new("t", "", json!({"properties": {"page": {"default": 1}}}))];
        let action = |it: &Value| Action::of_call(&ToolCall::new("", "t", it.clone()), &tools);
        action(a) == action(b)
    }

    #[test]
    fn spellings_of_one_call_are_the_same() {
        for (a, b) in [
            (json!({"a": 1, "b": [2.0]}), json!({"b": [2], "a": 1, "c": null})),
            (json!({"page": 1.0}), json!({})),
            (json!({"path": "./src//lib/"}), json!({"path": "src/lib"})),
            (json!({"query": " Rust  LTO"}), json!({"query": "rust lto"})),
            (json!({"command": "ls  -l\n"}), json!({"command": "ls -l"})),
            (json!({"url": "https://docs.rs/#top"}), json!({"url": "docs.rs"})),
        ] {
            assert!(are_same(&a, &b), "{a} {b}");
        }
    }

    #[test]
    fn calls_that_may_do_different_things_differ() {
        for (a, b) in [
            (json!({"page": 2}), json!({})),
            (json!({"a": 1.5}), json!({"a": 1})),
            (json!({"path": "/src"}), json!({"path": "src"})),
            (json!({"path": "../src"}), json!({"path": "src"})),
            (json!({"command": "ls -L"}), json!({"command": "ls -l"})),
            (json!({"command": "echo 'a  b'"}), json!({"command": "echo 'a b'"})),
            (json!({"command": "a\nb"}), json!({"command": "a b"})),
            (json!({"query": "name = 'A'"}), json!({"query": "name = 'a'"})),
            (json!({"content": "\tx"}), json!({"content": "x"})),
            (json!({"url": "http://a.example"}), json!({"url": "https://a.example"})),
        ] {
            assert!(!are_same(&a, &b), "{a} {b}");
        }
    }
}
