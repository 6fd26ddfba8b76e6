//! Turns the names of models into models.

mod absent;
mod council;
mod defaults;
mod endpoint;
mod ext;
mod keys;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jig_llm::layers::{Backoff, Ledger, Metered, Record, Retry, Stack};
use jig_llm::{Cache, Model, Request, TextModel};

use self::absent::Absent;
pub use self::council::{COUNCIL, CouncilSettings};
use self::defaults::WithDefaults;
use self::endpoint::Endpoint;
pub use self::ext::ModelsExt;
pub use self::keys::Key;
use super::{Settings, secrets};
use crate::Error;

/// The provider whose models run in this process.
pub const EMBEDDED: &str = "embedded";

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;
type Embedded = (Arc<dyn Model>, Arc<dyn TextModel>);
type Loader = dyn Fn(&str) -> Result<Embedded, jig_llm::Error> + Send + Sync;

/// The models that [`Settings`] name, each inside its layers and all metered in one ledger.
#[must_use]
pub struct Models {
    settings: Settings,
    variables: Box<Lookup>,
    stored: super::Keys,
    main: String,
    picked_by: Option<String>,
    ledger: Ledger,
    is_awaited: bool,
    load_embedded: Option<Box<Loader>>,
    tape: Option<Tape>,
    made: Mutex<Made>,
}

#[derive(Default)]
struct Made {
    chat: BTreeMap<String, Arc<dyn Model>>,
    /// The full names of those that have been asked for, in order.
    used: Vec<String>,
}

enum Tape {
    Record(PathBuf),
    Replay(Arc<dyn Model>),
    Absent,
}

/// The part of `PROVIDER/MODEL` before the slash.
pub fn provider_of(model: &str) -> &str {
    model.split_once('/').map_or(model, |(provider, _)| provider)
}

impl Models {
    /// Takes keys from the environment.
    pub fn from_env(settings: &Settings) -> Self {
        Self::new(settings, |name| std::env::var(name).ok())
    }

    /// Takes keys from `variables`, which is asked for names such as `OPENAI_API_KEY`.
    pub fn new(
        settings: &Settings,
        variables: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let mut models = Self {
            settings: settings.clone(),
            variables: Box::new(variables),
            stored: super::Keys::default(),
            main: settings.model.name.clone().unwrap_or_else(|| EMBEDDED.into()),
            picked_by: None,
            ledger: Ledger::new(settings.prices()),
            is_awaited: false,
            load_embedded: None,
            tape: None,
            made: Mutex::default(),
        };
        models.pick_main();
        models
    }

    /// Has `model` answer to `name`, metered but in no other layer. If the settings name no
    /// model, the first one given here is the main one.
    pub fn model(self, name: impl Into<String>, model: impl Model + 'static) -> Self {
        let (name, model) = (name.into(), Arc::new(Metered::new(model, self.ledger.clone())));
        self.made().chat.insert(name.clone(), model);
        let is_open = self.settings.model.name.is_none() && self.made().chat.len() == 1;
        if is_open { Self { main: name, picked_by: None, ..self } } else { self }
    }

    /// Says how to get the model `embedded/NAME`. `load` is given NAME, which may be empty.
    pub fn embedded<M: Model + TextModel + 'static>(
        self,
        load: impl Fn(&str) -> Result<M, jig_llm::Error> + Send + Sync + 'static,
    ) -> Self {
        let load = move |name: &str| {
            load(name).map(Arc::new).map(|model| -> Embedded { (model.clone(), model) })
        };
        Self { load_embedded: Some(Box::new(load)), ..self }
    }

    /// The name of the model for every role that has no other: the one in the settings, else the
    /// first provider with a key, else [`EMBEDDED`].
    pub fn main(&self) -> &str {
        &self.main
    }

    /// Every attempt that these models make.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The full names of the models that have been asked for so far.
    pub fn names(&self) -> Vec<String> {
        self.made().used.clone()
    }

    /// The first of those, or of the fallbacks, that charges a price that is not known.
    pub fn unpriced(&self) -> Option<String> {
        let fallbacks = self.settings.model.fallbacks.iter();
        let fallbacks = fallbacks.filter_map(|name| Endpoint::new(name, self).ok());
        let mut names =
            self.names().into_iter().chain(fallbacks.map(|it| Model::name(&it.model).to_owned()));
        let prices = self.settings.prices();
        names.find(|name| provider_of(name) != EMBEDDED && prices.of(name).is_none())
    }

    /// The model for conversations called `name`. Only the main one has the fallbacks.
    pub fn chat(&self, name: &str) -> Result<Arc<dyn Model>, Error> {
        let known = self.made().chat.get(name).cloned();
        if name == COUNCIL && known.is_none() && self.tape.is_none() {
            return Ok(Arc::new(self.council()?));
        }
        let model: Arc<dyn Model> = match (known, &self.tape) {
            (Some(model), _) => model,
            (_, Some(Tape::Absent)) => Arc::new(Absent(name.into())),
            (_, Some(Tape::Replay(replay))) => Arc::clone(replay),
            (_, Some(Tape::Record(_))) if name != self.main || name == COUNCIL => {
                return Err(Error::setup(
                    "--record saves one model's calls, and this run has several; its trace has them all",
                ));
            }
            (_, Some(Tape::Record(file))) => Arc::new(Record::create(self.stack(name)?, file)?),
            (_, None) => Arc::new(self.stack(name)?),
        };
        self.made().chat.insert(name.into(), Arc::clone(&model));
        self.note_use(model.name());
        Ok(model)
    }

    /// The model for raw text called `name`, as `pinpoint` needs it.
    pub fn text(&self, name: &str) -> Result<Arc<dyn TextModel>, Error> {
        if matches!(self.tape, Some(Tape::Absent)) {
            return Ok(Arc::new(Absent(name.into())));
        }
        if self.tape.is_some() || name == self.main && !self.settings.model.fallbacks.is_empty() {
            return Err(Error::setup(
                "--fallback, --record and --replay are for conversations, and pinpoint holds none",
            ));
        }
        if provider_of(name) == EMBEDDED {
            let (_, model) = self.load(name)?;
            self.note_use(model.name());
            return Ok(model);
        }
        let model = Endpoint::new(name, self)?.model;
        if !model.scores_text() {
            return Err(Error::setup(
                "pinpoint needs the log-probabilities of raw text. Use --model llamacpp/MODEL, vllm/MODEL or embedded, or --no-model",
            ));
        }
        self.note_use(Model::name(&model));
        Ok(Arc::new(Retry::new(model).backoff(self.backoff())))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    fn stack(&self, name: &str) -> Result<impl Model + use<>, Error> {
        let settings = &self.settings.model;
        let fallbacks = settings.fallbacks.iter().map(String::as_str).filter(|_| name == self.main);
        let mut stack = Stack::new().ledger(self.ledger.clone()).backoff(self.backoff());
        if provider_of(name) == EMBEDDED {
            stack = stack.model(self.load(name)?.0);
        } else if fallbacks.clone().any(|name| provider_of(name) == EMBEDDED) {
            return Err(Error::setup("the embedded model is too small to be a fallback"));
        } else {
            for name in [name].into_iter().chain(fallbacks) {
                stack = stack.pool(Endpoint::new(name, self)?.pool());
            }
        }
        let model = stack.keep_empty(self.is_awaited).text_tools(settings.text_tools).build()?;

        let mut template = Request::default();
        template.effort = settings.effort;
        template.max_output_tokens = settings.max_output_tokens.map(Into::into);
        if !self.is_awaited {
            template.cache = Cache::Short;
        }
        Ok(WithDefaults { model, template })
    }

    fn load(&self, name: &str) -> Result<Embedded, Error> {
        let settings = &self.settings.model;
        if name == self.main && (settings.has_endpoint() || !settings.fallbacks.is_empty()) {
            return Err(Error::setup(
                "the embedded model runs inside Jig, so --base-url, --api, --header, --body, --pin and --fallback do not apply",
            ));
        }
        let load = self.load_embedded.as_ref().ok_or_else(|| {
            Error::setup("no model is named, no provider's key is set, and none is embedded")
        })?;
        Ok(load(name.split_once('/').map_or("", |(_, model)| model))?)
    }

    fn backoff(&self) -> Backoff {
        let (retries, seconds) = if self.is_awaited { (3, 6) } else { (5, 120) };
        let settings = &self.settings.model;
        let patience = Duration::from_secs(settings.max_wait.unwrap_or(seconds).into());
        Backoff::default().max_retries(settings.retries.unwrap_or(retries)).max_wait(patience)
    }

    fn note_use(&self, name: &str) {
        let used = &mut self.made().used;
        if !used.iter().any(|it| it == name) {
            used.push(name.into());
        }
    }

    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Models {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Models").field("main", &self.main).finish_non_exhaustive()
    }
}

fn refuse_hidden(name: &str, table: &toml::Table) -> Result<(), Error> {
    secrets::first_hidden(table).map_or(Ok(()), |key| {
        let problem = "its secret was hidden when it was printed or recorded; give it again";
        Err(Error::at(format!("{name}.{key}"), problem))
    })
}
