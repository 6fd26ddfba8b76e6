use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Error, Usage};

/// A model used on raw text, with no chat around it. Models too small to follow instructions are
/// still good at saying how code is likely to go on.
///
/// Calls whose texts start alike are cheap one after another, since the common part is cached.
///
/// ```
/// use jig_llm::{Continuation, ContinueRequest, Error, ScoreRequest, ScoredToken, Scores};
/// use jig_llm::{TextModel, Usage, async_trait};
///
/// /// Finds every byte as likely as any other.
/// struct Uniform;
///
/// #[async_trait]
/// impl TextModel for Uniform {
///     fn name(&self) -> &str {
///         "uniform"
///     }
///
///     async fn continue_text(&self, _: &ContinueRequest) -> Result<Continuation, Error> {
///         Ok(Continuation::new("", 0.0, Usage::default()))
///     }
///
///     async fn score(&self, request: &ScoreRequest) -> Result<Scores, Error> {
///         let token = |at| ScoredToken::new(at..at + 1, -f32::ln(256.0));
///         Ok(Scores::new((request.from..request.text.len()).map(token), Usage::default()))
///     }
/// }
/// ```
#[async_trait]
pub trait TextModel: Send + Sync {
    /// A name for people and traces.
    fn name(&self) -> &str;

    /// The likeliest way for a text to go on.
    async fn continue_text(&self, request: &ContinueRequest) -> Result<Continuation, Error>;

    /// How likely each token of a text is. The very first follows nothing, so it may have no score.
    async fn score(&self, request: &ScoreRequest) -> Result<Scores, Error>;
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        #[async_trait]
        impl<M: TextModel + ?Sized> TextModel for $pointer {
            fn name(&self) -> &str {
                (**self).name()
            }

            async fn continue_text(&self, asked: &ContinueRequest) -> Result<Continuation, Error> {
                (**self).continue_text(asked).await
            }

            async fn score(&self, asked: &ScoreRequest) -> Result<Scores, Error> {
                (**self).score(asked).await
            }
        }
    )*};
}

forward!(&M, Box<M>, Arc<M>);

/// A text to continue.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContinueRequest {
    /// The text so far.
    pub text: String,
    /// The most tokens to add.
    pub max_tokens: usize,
    /// The continuation ends just before this, unless it is empty.
    pub stop: String,
}

impl ContinueRequest {
    /// Asks for up to `max_tokens` more of `text`.
    pub fn new(text: impl Into<String>, max_tokens: usize) -> Self {
        Self { text: text.into(), max_tokens, stop: String::new() }
    }

    /// Sets where to stop.
    #[must_use]
    pub fn with_stop(self, stop: impl Into<String>) -> Self {
        Self { stop: stop.into(), ..self }
    }
}

/// A text to score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoreRequest {
    /// The whole text.
    pub text: String,
    /// Scoring starts with the token that holds this byte.
    pub from: usize,
    /// The most [alternatives](ScoredToken::alternatives) to give for each token.
    pub alternatives: usize,
}

impl ScoreRequest {
    /// Asks for the scores of `text` from the byte at `from`, with no alternatives.
    pub fn new(text: impl Into<String>, from: usize) -> Self {
        Self { text: text.into(), from, alternatives: 0 }
    }

    /// Sets the most alternatives to give for each token.
    #[must_use]
    pub fn with_alternatives(self, alternatives: usize) -> Self {
        Self { alternatives, ..self }
    }
}

/// How a text goes on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Continuation {
    /// What follows the text.
    pub text: String,
    /// The natural logarithm of its probability.
    pub logprob: f32,
    /// What the call took.
    pub usage: Usage,
}

impl Continuation {
    /// `text` follows, with a probability whose natural logarithm is `logprob`.
    pub fn new(text: impl Into<String>, logprob: f32, usage: Usage) -> Self {
        Self { text: text.into(), logprob, usage }
    }
}

/// How likely a text is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// The tokens, in order.
    pub tokens: Vec<ScoredToken>,
    /// What the call took.
    pub usage: Usage,
}

impl Scores {
    /// The scores of `tokens`, in order.
    pub fn new(tokens: impl IntoIterator<Item = ScoredToken>, usage: Usage) -> Self {
        Self { tokens: tokens.into_iter().collect(), usage }
    }

    /// The natural logarithm of the probability of all the tokens together.
    pub fn logprob(&self) -> f32 {
        self.tokens.iter().map(|token| token.logprob).sum()
    }
}

/// One token of a text, given all that comes before it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScoredToken {
    /// Where it lies in the text. A token can start or end inside a character.
    pub bytes: Range<usize>,
    /// The natural logarithm of its probability.
    pub logprob: f32,
    /// The likeliest tokens at this place, itself included, best first and each with its `logprob`.
    pub alternatives: Vec<(String, f32)>,
}

impl ScoredToken {
    /// The token at `bytes`, with no alternatives.
    pub fn new(bytes: Range<usize>, logprob: f32) -> Self {
        Self { bytes, logprob, alternatives: Vec::new() }
    }

    /// Sets the likeliest tokens at this place.
    #[must_use]
    pub fn with_alternatives(self, alternatives: impl IntoIterator<Item = (String, f32)>) -> Self {
        Self { alternatives: alternatives.into_iter().collect(), ..self }
    }
}
