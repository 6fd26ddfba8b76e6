//! Raw completions and scores, recorded so that a resume does not ask for them again.

use std::ops::Range;

use async_trait::async_trait;
use jig_llm::{
    Continuation, ContinueRequest, Error, ErrorKind, ScoreRequest, ScoredToken, Scores, TextModel,
    Usage,
};

use crate::Job;

type Token = (Range<usize>, f32, Vec<(String, f32)>);

struct Recorded<'a> {
    job: Job,
    model: &'a dyn TextModel,
}

impl Job {
    /// `model`, with each of its answers [recorded](Self::recorded).
    pub fn text_model<'a>(&self, model: &'a dyn TextModel) -> impl TextModel + use<'a> {
        Recorded { job: self.clone(), model }
    }
}

impl Recorded<'_> {
    fn model(&self) -> Result<&dyn TextModel, Error> {
        let unrecorded =
            || Error::new(ErrorKind::Config, "the record lacks an answer of the model");
        (!self.job.shared.journal.is_replay).then_some(self.model).ok_or_else(unrecorded)
    }
}

/// JSON has no infinity, which is the logarithm of a probability of nothing.
fn finite(logprob: f32) -> f32 {
    logprob.max(f32::MIN)
}

#[async_trait]
impl TextModel for Recorded<'_> {
    fn name(&self) -> &str {
        self.model.name()
    }

    async fn continue_text(&self, request: &ContinueRequest) -> Result<Continuation, Error> {
        let ask = async {
            let it = self.model()?.continue_text(request).await?;
            Ok::<_, Error>((it.text, finite(it.logprob), it.usage))
        };
        let name = format!("continue {} {:?} {}", request.max_tokens, request.stop, request.text);
        let (text, logprob, usage) = self.job.shared.journal.recorded(&name, ask).await?;
        Ok(Continuation::new(text, logprob, usage))
    }

    async fn score(&self, request: &ScoreRequest) -> Result<Scores, Error> {
        let ask = async {
            let scores = self.model()?.score(request).await?;
            let tokens = scores.tokens.into_iter().map(|token| {
                let others = token.alternatives.into_iter().map(|(text, it)| (text, finite(it)));
                (token.bytes, finite(token.logprob), others.collect())
            });
            Ok::<(Vec<Token>, Usage), Error>((tokens.collect(), scores.usage))
        };
        let name = format!("score {} {} {}", request.from, request.alternatives, request.text);
        let (tokens, usage) = self.job.shared.journal.recorded(&name, ask).await?;
        let token = |(bytes, logprob, others): Token| {
            ScoredToken::new(bytes, logprob).with_alternatives(others)
        };
        Ok(Scores::new(tokens.into_iter().map(token), usage))
    }
}
