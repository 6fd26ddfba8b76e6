//! What every protocol's decoder fills in, and how that becomes a reply.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Value, json};

use super::json::{Fields, Json, without_lone_surrogates};
use crate::{
    Api, ErrorKind, Finish, Message, Opaque, Part, Reasoning, Reply, Role, ToolCall, Usage,
};

#[derive(Debug)]
pub(super) struct Draft {
    api: Api,
    model: String,
    turn: usize,
    pub(super) ending: Option<Ending>,
    pub(super) usage: Option<Usage>,
    pub(super) response_id: Option<String>,
    pub(super) response_model: Option<String>,
    /// Whether the body is one document, which is whole even if it gives no reason for its end.
    pub(super) is_document: bool,
    pub(super) is_closed: bool,
    pub(super) has_progressed: bool,
}

/// How a reply ended, with the server's own word for it.
#[derive(Clone, Debug)]
pub(super) enum Ending {
    Finished(Finish, String),
    Failed(ErrorKind, String),
}

/// A [`Part`] before it is tagged. `data` is what the protocol's encoder needs to send it back.
#[derive(Debug)]
pub(super) enum Piece {
    Text(String),
    Reasoning { text: String, data: Value },
    Call { id: String, name: String, arguments: String, data: Value },
    Opaque(Value),
}

impl Ending {
    /// One vocabulary for all protocols, since gateways pass on their upstream's words.
    fn named(reason: &str) -> Self {
        let finished = |finish| Self::Finished(finish, reason.to_owned());
        let failed = |kind| Self::Failed(kind, reason.to_owned());
        match reason.to_ascii_lowercase().as_str() {
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_length"
            | "incomplete"
            | "model_context_window_exceeded"
            | "continuation" => finished(Finish::Length),
            "tool_calls"
            | "tool_call"
            | "tool_use"
            | "function_call"
            | "malformed_function_call"
            | "unexpected_tool_call" => finished(Finish::ToolCalls),
            "content_filter"
            | "refusal"
            | "safety"
            | "recitation"
            | "blocklist"
            | "spii"
            | "prohibited_content"
            | "language"
            | "sensitive"
            | "image_safety"
            | "escalation"
            | "image_prohibited_content"
            | "image_recitation"
            | "model_armor"
            | "guardrail_intervened" => finished(Finish::Filtered),
            "error"
            | "failed"
            | "cancelled"
            | "abort"
            | "network_error"
            | "other"
            | "insufficient_system_resource"
            | "malformed_response" => failed(ErrorKind::Transient),
            "missing_thought_signature" => failed(ErrorKind::BadRequest),
            "pup_limited_disabled" => failed(ErrorKind::Auth),
            _ => finished(Finish::Stop),
        }
    }
}

impl Draft {
    pub(super) fn new(api: Api, model: String, turn: usize) -> Self {
        Self {
            api,
            model,
            turn,
            ending: None,
            usage: None,
            response_id: None,
            response_model: None,
            is_document: false,
            is_closed: false,
            has_progressed: false,
        }
    }

    pub(super) fn identify(&mut self, json: &Json<'_>, id_key: &str, model_key: &str) {
        for (field, key) in [(&mut self.response_id, id_key), (&mut self.response_model, model_key)]
        {
            if field.is_none() {
                *field = json.text(key).map(str::to_owned);
            }
        }
    }

    /// Notes why the reply ends. Servers follow the real reason with a plain stop, which is ignored.
    pub(super) fn end(&mut self, reason: &str) {
        let ending = Ending::named(reason);
        if self.ending.is_none() || !matches!(ending, Ending::Finished(Finish::Stop, _)) {
            self.has_progressed |= self.ending.is_none();
            self.ending = Some(ending);
        }
    }

    /// Notes `[DONE]`. Gateways also send it after their upstream has died, so with no reason for
    /// the end, only a count of the output shows that the reply is whole.
    pub(super) fn close(&mut self) {
        self.is_closed = true;
        if self.api == Api::Chat && self.usage.is_some_and(|usage| usage.output > 0) {
            self.end("stop");
        }
    }

    /// Counts are cumulative and may come twice, so the last wins, unless it is a row of zeros.
    pub(super) fn count(&mut self, usage: Usage) {
        if usage.total() > 0 || usage.cost.is_some() && self.usage.is_none() {
            self.usage = Some(usage);
        }
    }

    pub(super) fn reply(&self, pieces: Vec<Piece>, finish: Finish, reason: &str) -> Reply {
        let tag = |data| Opaque::new(&self.model, data).with_api(self.api);
        let (mut ids, last) = (HashSet::new(), pieces.len().saturating_sub(1));
        let parts = pieces.into_iter().enumerate().filter_map(|(position, piece)| match piece {
            Piece::Text(text) => (!text.is_empty()).then_some(Part::Text(text)),
            Piece::Reasoning { text, data } => {
                Some(Part::Reasoning(Reasoning { text, opaque: Some(tag(data)) }))
            }
            Piece::Opaque(data) => Some(Part::Opaque(tag(data))),
            Piece::Call { name, arguments, .. } if name.is_empty() && arguments.is_empty() => None,
            Piece::Call { mut id, name, arguments, data } => {
                if id.is_empty() {
                    id = format!("call_{}_{}", self.turn, ids.len());
                }
                while !ids.insert(id.clone()) {
                    id = format!("{id}_{}", ids.len());
                }
                let is_cut = finish == Finish::Length && position == last;
                let arguments = parse_arguments(arguments, is_cut);
                Some(Part::ToolCall(ToolCall { id, name, arguments, opaque: Some(tag(data)) }))
            }
        });
        let message = Message::new(Role::Assistant, parts);
        let mut reply = Reply::new(message, self.usage.unwrap_or_default());
        // The presence of calls decides over a plain stop: servers mix the two up.
        if finish != Finish::Stop {
            reply.finish = finish;
        }
        if finish == Finish::Filtered {
            reply.warnings.push(format!("the reply was withheld or declined ({reason})"));
        }
        reply.model = Some(self.model.clone());
        reply
    }
}

fn parse_arguments(text: String, is_cut: bool) -> Value {
    if text.trim().is_empty() && !is_cut {
        return json!({});
    }
    let mended = || serde_json::from_str(&without_lone_surrogates(&text)?).ok();
    serde_json::from_str(&text).ok().or_else(mended).unwrap_or(Value::String(text))
}

/// Arguments as text, whether they came as a string or as an object.
pub(super) fn arguments_text<'a>(arguments: &'a Json<'_>) -> Cow<'a, str> {
    match arguments {
        Json::Null => "".into(),
        Json::Str(text) => Cow::Borrowed(text),
        other => other.owned().to_string().into(),
    }
}

/// The usage of Chat Completions or Responses, which servers mix.
pub(super) fn openai_usage(usage: &Json<'_>) -> Option<Usage> {
    usage.as_object()?;
    let first = |keys: &[&str]| keys.iter().filter_map(|key| usage.count(key)).find(|it| *it > 0);
    let detail = |groups: [&str; 2], key| groups.iter().find_map(|it| usage.at(it).count(key));
    let of_input = |key| detail(["prompt_tokens_details", "input_tokens_details"], key);
    let input = first(&["prompt_tokens", "input_tokens"]).unwrap_or(0);
    let output = first(&["completion_tokens", "output_tokens"]).unwrap_or(0);
    let cached = [
        "prompt_cache_hit_tokens",
        "cached_tokens",
        "num_cached_tokens",
        "cache_read_input_tokens",
    ];
    let cached = of_input("cached_tokens").filter(|it| *it > 0).or(first(&cached));
    let written = of_input("cache_write_tokens").or(first(&["cache_creation_input_tokens"]));
    let reasoning =
        detail(["completion_tokens_details", "output_tokens_details"], "reasoning_tokens");
    // xAI and Gemini count reasoning in the total only.
    let output = output.max(usage.count("total_tokens").unwrap_or(0).saturating_sub(input));
    Some(Usage {
        cache_written: written.unwrap_or(0),
        reasoning: reasoning.unwrap_or(0),
        cost: cost(usage),
        ..Usage::new(input, cached.unwrap_or(0), output)
    })
}

pub(super) fn cost(usage: &Json<'_>) -> Option<f64> {
    let places = [usage.at("cost"), usage.at("cost").at("total_cost"), usage.at("estimated_cost")];
    let charged = places.into_iter().find_map(Json::as_f64)?;
    // With the user's own upstream key, OpenRouter's cost is only its fee.
    let upstream = usage.at("cost_details").at("upstream_inference_cost").as_f64();
    let upstream = upstream.filter(|_| usage.at("is_byok").as_bool() == Some(true));
    Some(charged + upstream.unwrap_or(0.0)).filter(|cost| cost.is_finite() && *cost >= 0.0)
}
