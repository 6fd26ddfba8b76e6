//! Makes any conversation one that the model at hand accepts, whichever models wrote it: their
//! reasoning is dropped, their ids are made fit, and every call is paired with one result.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Value, json};

use crate::http::endpoint::Endpoint;
use crate::{Api, Image, Message, Opaque, Part, Request, Role, ToolCall};

/// OpenAI's limits, which are the tightest.
const LONGEST_ID: usize = 40;
const LONGEST_NAME: usize = 64;
/// Mistral takes exactly this many letters and digits.
const SHORT_ID: usize = 9;
const NO_RESULT: &str = "The call was interrupted, and has no result.";

pub(super) struct Turn<'a> {
    /// A tool turn holds one result for each call of the turn before, in order, and nothing else.
    pub(super) role: Role,
    pub(super) pieces: Vec<Piece<'a>>,
    pub(super) cache_marker: bool,
}

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Image(&'a Image),
    /// This model's own, with what it wants back.
    Reasoning(&'a str, &'a Value),
    Opaque(&'a Value),
    Call(Call<'a>),
    Result(Outcome<'a>),
}

#[derive(Clone)]
pub(super) struct Call<'a> {
    pub(super) id: Cow<'a, str>,
    pub(super) name: Cow<'a, str>,
    /// What this model wants back, or `None` if the call is not its own.
    pub(super) data: Option<&'a Value>,
    original: &'a ToolCall,
}

pub(super) struct Outcome<'a> {
    pub(super) call: Call<'a>,
    pub(super) text: &'a str,
    pub(super) is_error: bool,
    pub(super) images: Vec<&'a Image>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(role: Role, pieces: Vec<Piece<'a>>) -> Self {
        Self { role, pieces, cache_marker: false }
    }

    pub(super) fn text(&self) -> String {
        let texts = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(&**text),
            _ => None,
        });
        texts.collect()
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = &Call<'a>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Call(call) => Some(call),
            _ => None,
        })
    }

    pub(super) fn outcomes(&self) -> impl Iterator<Item = &Outcome<'a>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Result(outcome) => Some(outcome),
            _ => None,
        })
    }
}

impl Call<'_> {
    /// Servers parse earlier calls again, and refuse the whole request if one is not an object.
    pub(super) fn arguments(&self) -> Value {
        Some(&self.original.arguments).filter(|it| it.is_object()).cloned().unwrap_or(json!({}))
    }
}

pub(super) fn arrange<'a>(
    request: &'a Request,
    endpoint: &'a Endpoint,
    echoes: bool,
) -> Vec<Turn<'a>> {
    let mut arranger =
        Arranger { request, endpoint, echoes, ids: HashSet::new(), turns: Vec::new() };
    for group in request.messages.chunk_by(|_, next| next.role != Role::Assistant) {
        match group {
            [said, rest @ ..] if said.role == Role::Assistant => {
                let calls = arranger.assistant(said);
                arranger.answers(calls, rest);
            }
            _ => arranger.answers(Vec::new(), group),
        }
    }
    arranger.turns
}

struct Arranger<'a> {
    request: &'a Request,
    endpoint: &'a Endpoint,
    echoes: bool,
    ids: HashSet<Cow<'a, str>>,
    turns: Vec<Turn<'a>>,
}

impl<'a> Arranger<'a> {
    fn own(&self, opaque: Option<&'a Opaque>) -> Option<&'a Value> {
        let is_own = |it: &&Opaque| {
            it.model == self.endpoint.name && it.api == Some(self.endpoint.profile.api)
        };
        opaque.filter(is_own).filter(|_| self.echoes).map(|opaque| &opaque.data)
    }

    fn assistant(&mut self, message: &'a Message) -> Vec<Call<'a>> {
        let pieces = message.parts.iter().filter_map(|part| match part {
            Part::Text(text) if !text.is_empty() => Some(Piece::Text(text.into())),
            Part::Reasoning(it) => Some(Piece::Reasoning(&it.text, self.own(it.opaque.as_ref())?)),
            Part::Opaque(opaque) => self.own(Some(opaque)).map(Piece::Opaque),
            Part::ToolCall(call) => Some(Piece::Call(self.call(call))),
            _ => None,
        });
        let turn = Turn {
            cache_marker: message.cache_marker,
            ..Turn::new(Role::Assistant, pieces.collect())
        };
        let calls: Vec<_> = turn.calls().cloned().collect();
        // Providers refuse a message that says nothing, and reasoning that led to nothing.
        if !calls.is_empty() || !turn.text().trim().is_empty() {
            self.turns.push(turn);
        }
        calls
    }

    fn call(&mut self, original: &'a ToolCall) -> Call<'a> {
        let (data, profile) = (self.own(original.opaque.as_ref()), &self.endpoint.profile);
        let mut id = Cow::from(&original.id);
        let fits = if profile.quirks.short_call_ids {
            id.len() == SHORT_ID && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
        } else {
            // A model's own ids can carry meaning, and even a signature.
            data.is_some() && profile.api != Api::Messages
                || (1..=LONGEST_ID).contains(&id.len()) && id.chars().all(is_safe)
        };
        // Some models number their calls afresh in each turn, which only they accept.
        let may_repeat = data.is_some() && profile.api == Api::Chat;
        if !fits || self.ids.contains(&id) && !may_repeat {
            id = short_id(&id, self.ids.len()).into();
        }
        self.ids.insert(id.clone());
        let is_offered = self.request.tools.iter().any(|tool| tool.name == original.name);
        let name = if is_offered { Cow::from(&original.name) } else { safe_name(&original.name) };
        Call { id, name, data, original }
    }

    /// The messages between two of the model's. Results come first, as every protocol demands.
    fn answers(&mut self, calls: Vec<Call<'a>>, messages: &'a [Message]) {
        let unanswered =
            |call| Outcome { call, text: NO_RESULT, is_error: true, images: Vec::new() };
        let mut outcomes: Vec<_> =
            calls.into_iter().map(|call| (unanswered(call), false)).collect();
        let (mut others, mut cache_marker) = (Vec::new(), false);
        for message in messages {
            let (mut pieces, mut latest) = (Vec::new(), None);
            for part in &message.parts {
                match (part, latest) {
                    (Part::Text(text), _) if !text.is_empty() => {
                        pieces.push(Piece::Text(text.into()))
                    }
                    (Part::Image(image), None) => pieces.push(Piece::Image(image)),
                    (Part::Image(image), Some(position)) => {
                        let (outcome, _): &mut (Outcome<'a>, bool) = &mut outcomes[position];
                        outcome.images.push(image);
                    }
                    (Part::ToolResult(result), _) => {
                        latest = (outcomes.iter()).position(|(it, is_met)| {
                            !is_met && it.call.original.id == result.call_id
                        });
                        if let Some((outcome, is_met)) =
                            latest.map(|position| &mut outcomes[position])
                        {
                            (outcome.text, outcome.is_error, *is_met) =
                                (&result.text, result.is_error, true);
                        } else {
                            // Its call has been trimmed from the history.
                            pieces.push(Piece::Text(
                                format!("A tool returned:\n{}\n", result.text).into(),
                            ));
                        }
                    }
                    _ => {}
                }
            }
            if pieces.is_empty() {
                cache_marker |= message.cache_marker;
                continue;
            }
            let is_plain = pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
            let role =
                if message.role == Role::System && is_plain { Role::System } else { Role::User };
            others.push(Turn { role, pieces, cache_marker: message.cache_marker });
        }
        if !outcomes.is_empty() {
            let pieces = outcomes.into_iter().map(|(outcome, _)| Piece::Result(outcome)).collect();
            self.turns.push(Turn { role: Role::Tool, pieces, cache_marker });
        }
        self.turns.extend(others);
    }
}

fn is_safe(character: char) -> bool {
    character.is_ascii_alphanumeric() || ['_', '-'].contains(&character)
}

/// A name that a model made up would otherwise have every later request refused.
pub(super) fn safe_name(name: &str) -> Cow<'_, str> {
    if name.is_empty() {
        return "unnamed".into();
    }
    if name.len() <= LONGEST_NAME && name.chars().all(is_safe) {
        return name.into();
    }
    name.chars().take(LONGEST_NAME).map(|it| if is_safe(it) { it } else { '_' }).collect()
}

/// An id that every provider accepts. It depends only on what came before, so caches still hit.
fn short_id(id: &str, calls_before: usize) -> String {
    let mut bits = fingerprint(id.bytes().chain((calls_before as u64).to_le_bytes()));
    let mut digit = || {
        let digit = char::from_digit((bits % 36) as u32, 36);
        bits /= 36;
        digit
    };
    (0..SHORT_ID).filter_map(|_| digit()).collect()
}

/// FNV-1a, which unlike the standard library's hash is the same in every build.
pub(super) fn fingerprint(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
