//! When two members mean the same. These forms are only compared: what runs is what a member wrote.

use std::collections::HashMap;

use jig_llm::{Proposal, ToolCall, ToolSpec};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    /// `repeat` counts the same calls before it: to do a thing twice is another proposal.
    Call {
        tool: String,
        arguments: String,
        repeat: usize,
    },
    Answer(String),
}

impl Action {
    /// A proposal's calls in order, or else its answer. There is always one.
    pub(super) fn all_of(proposal: &Proposal, tools: &[ToolSpec]) -> Vec<Self> {
        match proposal.calls.as_slice() {
            [] => vec![Self::Answer(proposal.text.trim().into())],
            calls => {
                let mut seen = HashMap::new();
                let action = |call: &ToolCall| {
                    let (tool, arguments) = (call.name.clone(), arguments(call, tools));
                    let times = seen.entry((tool.clone(), arguments.clone()));
                    let repeat = *times.and_modify(|it| *it += 1).or_insert(0);
                    Self::Call { tool, arguments, repeat }
                };
                calls.iter().map(action).collect()
            }
        }
    }

    /// The tool that it calls, if any.
    pub(super) fn tool(&self) -> Option<&str> {
        match self {
            Self::Call { tool, .. } => Some(tool),
            Self::Answer(_) => None,
        }
    }
}

fn arguments(call: &ToolCall, tools: &[ToolSpec]) -> String {
    let schema = tools.iter().find(|it| it.name == call.name).map(|it| &it.parameters);
    let mut arguments = call.arguments.clone();
    normalise("", &mut arguments, schema.unwrap_or(&Value::Null));
    arguments.sort_all_objects();
    arguments.to_string()
}

fn normalise(name: &str, value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, value| {
            let schema = &schema["properties"][name];
            normalise(name, value, schema);
            let is_unsaid = match &schema["default"] {
                Value::Null => *value == false || name == "path" && *value == "",
                default => *value == *default,
            };
            !value.is_null() && !is_unsaid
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
            if let Some(number) = text.parse::<i64>().ok().filter(|_| schema["type"] == "integer") {
                *value = number.into();
            } else if let Some(plain) = plain(name, text) {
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
            let root = if text.starts_with('/') { "/" } else { "" };
            format!("{root}{}", names.collect::<Vec<_>>().join("/"))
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
        let properties =
            json!({"page": {"type": "integer", "default": 1}, "deep": {"default": true}});
        let tools = [ToolSpec::new("t", "", json!({"properties": properties}))];
        let action = |it: &Value| arguments(&ToolCall::new("", "t", it.clone()), &tools);
        action(a) == action(b)
    }

    #[test]
    fn spellings_of_one_call_are_the_same() {
        for (a, b) in [
            (json!({"a": 1, "b": [2.0]}), json!({"b": [2], "a": 1, "c": null})),
            (json!({"page": 1.0}), json!({})),
            (json!({"page": "2"}), json!({"page": 2})),
            (json!({"path": ".", "replace_all": false}), json!({})),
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
            (json!({"deep": false}), json!({})),
            (json!({"path": "/"}), json!({})),
            (json!({"content": "07"}), json!({"content": "7"})),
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
