//! The Agent Trajectory Interchange Format, which Harbor reads.

use std::collections::HashMap;
use std::path::Path;

use jig_agent::{Author, EventKind, ToolOutcome};
use jig_llm::{Reply, Role, Usage};
use jig_orchestrate::{Event, Recording};
use serde_json::{Value, json};

use crate::{Error, Metrics};

const SCHEMA: &str = "ATIF-v1.7";

/// The trace at `path` as an ATIF trajectory, even if its run has not ended.
///
/// All of a run's agents share one list of steps, and `extra.agent` tells them apart. What the
/// harness does itself, such as running the checks, is a `system` step.
pub fn atif(path: impl AsRef<Path>) -> Result<Value, Error> {
    let recording = Recording::load(path).map_err(Error::Trace)?;
    let (mut steps, mut metrics) = (Steps::default(), Metrics::default());
    let mut extra = json!({"strategy": recording.strategy(), "checks": recording.checks()});
    for entry in recording.entries() {
        metrics.note(&entry.event);
        steps.at_ms = entry.at_ms;
        steps.note(&entry.event);
        if let Event::Finished { status, patch, .. } = &entry.event {
            (extra["status"], extra["patch"]) = (json!(status), json!(patch));
        }
    }
    let (usage, model) = (metrics.usage, steps.all.iter().find_map(|step| step.get("model_name")));
    Ok(without_nulls(json!({
        "schema_version": SCHEMA,
        "session_id": crate::hash(json!(steps.all).to_string()),
        "agent": {"name": "jig", "version": env!("CARGO_PKG_VERSION"), "model_name": model},
        "steps": steps.all,
        "final_metrics": without_nulls(json!({
            "total_prompt_tokens": usage.input,
            "total_completion_tokens": usage.output,
            "total_cached_tokens": usage.cached,
            "total_cost_usd": usage.cost,
            "total_steps": steps.all.len(),
        })),
        "extra": extra,
    })))
}

#[derive(Default)]
struct Steps {
    all: Vec<Value>,
    at_ms: u64,
    /// By agent, the model that it last asked, and the place of its last reply.
    models: HashMap<String, String>,
    replies: HashMap<String, usize>,
}

impl Steps {
    fn note(&mut self, event: &Event) {
        let message = match event {
            Event::Started { goal, .. } => return self.add("user", goal, None, json!({})),
            Event::Agent(step) => return self.note_agent(&step.agent, &step.kind),
            Event::Consulted { model, about, usage, .. } => {
                let fields = json!({"model_name": model, "metrics": metrics(usage)});
                return self.add("agent", &format!("Scored the code at {about}."), None, fields);
            }
            Event::Tried { at, text, passed, .. } => {
                let outcome = if *passed { "pass" } else { "fail" };
                let message = format!("Tried at {at}, and the tests {outcome}:\n{text}");
                return self.add("agent", &message, None, json!({"llm_call_count": 0}));
            }
            Event::Baseline { check, outcome, .. } => {
                format!("On the original code, `{check}` {outcome}.")
            }
            Event::Assessed { assessment, .. } => format!("The checks ran: {}.", assessment.reason),
            Event::Warned { message, .. } => format!("Warning: {message}"),
            Event::Finished { status, reason, .. } => {
                format!("The run ended as {status}: {reason}.")
            }
            _ => return,
        };
        self.add("system", &message, None, json!({}));
    }

    fn note_agent(&mut self, agent: &str, kind: &EventKind) {
        match kind {
            EventKind::Prompted { message, by, .. } => {
                let is_user =
                    message.role == Role::User && matches!(by, Author::Caller | Author::User);
                self.add(
                    if is_user { "user" } else { "system" },
                    &message.text(),
                    Some(agent),
                    json!({}),
                );
            }
            EventKind::Asked { model, .. } => _ = self.models.insert(agent.into(), model.clone()),
            EventKind::Replied { reply, .. } => self.note_reply(agent, reply),
            EventKind::ToolFinished(outcome) => self.note_result(agent, outcome),
            EventKind::Compacted { tokens_before, tokens_after, .. } => {
                let message = format!(
                    "The conversation was cut from {tokens_before} to {tokens_after} tokens."
                );
                self.add("system", &message, Some(agent), json!({}));
            }
            _ => {}
        }
    }

    fn note_reply(&mut self, agent: &str, Reply { message, usage, .. }: &Reply) {
        let calls = message.tool_calls().map(|call| {
            // ATIF takes only an object, and a model may have sent anything.
            let arguments = match &call.arguments {
                object @ Value::Object(_) => object.clone(),
                other => json!({"raw": other}),
            };
            json!({"tool_call_id": call.id, "function_name": call.name, "arguments": arguments})
        });
        let reasoning: String = message.reasoning().map(|it| it.text.as_str()).collect();
        let fields = json!({
            "model_name": self.models.get(agent),
            "reasoning_content": Some(reasoning).filter(|it| !it.is_empty()),
            "tool_calls": Some(calls.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            "metrics": metrics(usage),
        });
        self.replies.insert(agent.into(), self.all.len());
        self.add("agent", &message.text(), Some(agent), fields);
    }

    fn note_result(&mut self, agent: &str, ToolOutcome { result, advice, .. }: &ToolOutcome) {
        let Some(step) = self.replies.get(agent).and_then(|at| self.all.get_mut(*at)) else {
            return;
        };
        let calls = step.get("tool_calls").and_then(Value::as_array);
        let is_known = calls.into_iter().flatten().any(|it| it["tool_call_id"] == *result.call_id);
        let texts: Vec<&str> =
            [&result.text].into_iter().chain(advice).map(String::as_str).collect();
        let id = is_known.then_some(&result.call_id);
        let result = without_nulls(json!({"source_call_id": id, "content": texts.join("\n\n")}));
        match &mut step["observation"]["results"] {
            Value::Array(results) => results.push(result),
            unset => *unset = json!([result]),
        }
    }

    fn add(&mut self, source: &str, message: &str, agent: Option<&str>, fields: Value) {
        let mut step = json!({"step_id": self.all.len() + 1, "source": source, "message": message});
        for (name, value) in fields.as_object().into_iter().flatten() {
            step[name] = value.clone();
        }
        step["extra"] = without_nulls(json!({"at_ms": self.at_ms, "agent": agent}));
        self.all.push(without_nulls(step));
    }
}

fn metrics(usage: &Usage) -> Value {
    without_nulls(json!({
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "cached_tokens": usage.cached,
        "cost_usd": usage.cost,
    }))
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
    object
}
