use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::{Mutex, OnceCell, mpsc};

use super::session::Session;
use super::source::Source;
use super::{Abandoned, EmbeddedBuilder, Loading, blocking};
use crate::{
    Capabilities, Continuation, ContinueRequest, Delta, Error, ErrorKind, Model, OnDelta, Reply,
    Request, ScoreRequest, Scores, TextModel,
};

/// A Llama-family model that runs in this process, on the CPU. Clones share the weights, and
/// their calls take turns.
///
/// It always takes the likeliest token, and it cannot call tools or see images.
///
/// ```no_run
/// use jig_llm::{ContinueRequest, Embedded, TextModel};
///
/// # async fn example() -> Result<(), jig_llm::Error> {
/// let model = Embedded::builder(Embedded::DEFAULT_MODEL, "model-cache").build()?;
/// let start = ContinueRequest::new("def double(x):\n    return ", 16).with_stop("\n");
/// let next = model.continue_text(&start).await?;
/// println!("{}", next.text);
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Embedded {
    name: String,
    source: Source,
    options: EmbeddedBuilder,
    session: Arc<OnceCell<Arc<Mutex<Session>>>>,
}

impl Embedded {
    /// The smallest model that proved useful on code: a 3.4 GB download, kept as 1 GB.
    pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

    /// Starts on `model`: a Hugging Face id, or a folder with `config.json`, `tokenizer.json` and
    /// safetensors weights. It is quantised once, and kept under the folder `cache`.
    pub fn builder(model: impl Into<String>, cache: impl Into<PathBuf>) -> EmbeddedBuilder {
        EmbeddedBuilder::new(model.into(), cache.into())
    }

    pub(super) fn new(source: Source, options: EmbeddedBuilder) -> Self {
        Self {
            name: format!("embedded/{}", options.model),
            source,
            options,
            session: Arc::default(),
        }
    }

    /// Downloads, quantises and reads the weights now, rather than on the first call.
    pub async fn load(&self) -> Result<(), Error> {
        self.with_session(|_, _| Ok(())).await
    }

    async fn with_session<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Session, &Abandoned) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let open = || async {
            let folder = self.source.prepare(&self.options).await?;
            (self.options.on_loading)(Loading::Reading);
            blocking(move |_| Ok(Arc::new(Mutex::new(Session::open(&folder)?)))).await
        };
        let mut session = Arc::clone(self.session.get_or_try_init(open).await?).lock_owned().await;
        blocking(move |abandoned| work(&mut session, abandoned)).await
    }
}

fn beyond_reach(request: &Request) -> Option<&'static str> {
    if !request.tools.is_empty() {
        Some("call tools")
    } else if request.messages.iter().any(|message| message.images().next().is_some()) {
        Some("see images")
    } else if request.temperature.is_some_and(|temperature| temperature > 0.0) {
        Some("sample at a temperature above zero")
    } else {
        None
    }
}

#[async_trait]
impl Model for Embedded {
    fn name(&self) -> &str {
        &self.name
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { tools: false, ..Capabilities::default() }
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        if let Some(what) = beyond_reach(request) {
            return Err(Error::new(ErrorKind::Config, format!("{} cannot {what}", self.name)));
        }
        let (request, (sender, mut pieces)) = (request.clone(), mpsc::unbounded_channel());
        // Sending fails only once this future is dropped, which also ends the generation.
        let send = move |piece: &str| drop(sender.send(piece.to_owned()));
        let reply =
            self.with_session(move |session, abandoned| session.chat(&request, &send, abandoned));
        let forward = async {
            while let Some(piece) = pieces.recv().await {
                on_delta(Delta::Text(&piece));
            }
        };
        tokio::join!(reply, forward).0
    }
}

#[async_trait]
impl TextModel for Embedded {
    fn name(&self) -> &str {
        &self.name
    }

    async fn continue_text(&self, request: &ContinueRequest) -> Result<Continuation, Error> {
        let ContinueRequest { text, max_tokens, stop } = request.clone();
        self.with_session(move |session, abandoned| {
            session.continue_text(&text, max_tokens, &stop, abandoned)
        })
        .await
    }

    async fn score(&self, request: &ScoreRequest) -> Result<Scores, Error> {
        let ScoreRequest { text, from, alternatives } = request.clone();
        self.with_session(move |session, abandoned| {
            session.score(&text, from, alternatives, abandoned)
        })
        .await
    }
}

impl std::fmt::Debug for Embedded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Embedded").field("source", &self.source).finish_non_exhaustive()
    }
}
