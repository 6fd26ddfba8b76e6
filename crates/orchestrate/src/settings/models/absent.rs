use async_trait::async_trait;
use jig_llm::{
    Continuation, ContinueRequest, Error, ErrorKind, Model, OnDelta, Reply, Request, ScoreRequest,
    Scores, TextModel,
};

/// Stands where the model of this name would, in a run whose every reply is on record.
pub(super) struct Absent(pub(super) String);

impl Absent {
    fn refuse<T>(&self) -> Result<T, Error> {
        Err(Error::new(ErrorKind::Config, format!("{} cannot be asked in a replay", self.0)))
    }
}

#[async_trait]
impl Model for Absent {
    fn name(&self) -> &str {
        &self.0
    }

    async fn stream(&self, _: &Request, _: OnDelta<'_>) -> Result<Reply, Error> {
        self.refuse()
    }
}

#[async_trait]
impl TextModel for Absent {
    fn name(&self) -> &str {
        &self.0
    }

    async fn continue_text(&self, _: &ContinueRequest) -> Result<Continuation, Error> {
        self.refuse()
    }

    async fn score(&self, _: &ScoreRequest) -> Result<Scores, Error> {
        self.refuse()
    }
}
