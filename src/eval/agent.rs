//! Jig itself as the agent under test, set up as `jig run` would be.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use jig_eval::{Assignment, Attempt, Blocked, Identity, Solver};
use jig_llm::Embedded;
use jig_orchestrate::settings::{Equipment, Models, Settings};

use crate::failure::Failure;
use crate::folders;
use crate::models::{self, ModelArguments, Purpose};
use crate::terminal::Terminal;

pub(super) struct Jig {
    settings: Settings,
    arguments: ModelArguments,
    terminal: Terminal,
    skills: PathBuf,
    /// Each run has its own ledger and so its own models, but weights are loaded once.
    embedded: Arc<Mutex<BTreeMap<String, Embedded>>>,
    identity: Identity,
    pub(super) secrets: Vec<String>,
    pub(super) unpriced: Option<String>,
}

impl Jig {
    pub(super) fn new(
        settings: &Settings,
        arguments: ModelArguments,
        terminal: &Terminal,
    ) -> Result<Self, Failure> {
        if arguments.record.is_some() {
            return Err(Failure::usage("--record saves one run; keep a suite's with --traces"));
        }
        let mut jig = Self {
            settings: settings.clone(),
            arguments,
            terminal: terminal.clone(),
            skills: folders::config()?.join("skills"),
            embedded: Arc::default(),
            identity: Identity::default(),
            secrets: Vec::new(),
            unpriced: None,
        };
        let models = jig.models(settings)?;
        jig.identity = Identity::new(settings.strategy(&models)?.name());
        jig.identity.models = models.names();
        let usual = flat(&Settings::default())?;
        jig.identity.settings = flat(settings)?;
        jig.identity.settings.retain(|key, value| usual.get(key) != Some(value));
        let files =
            [("run.prompts", &settings.run.prompts), ("run.reflexes", &settings.run.reflexes)];
        for (key, path) in files.into_iter().chain([("replay", &jig.arguments.replay)]) {
            path.iter().for_each(|path| jig.identity.note_files(key, path));
        }
        (jig.secrets, jig.unpriced) = (models.secrets(), models.unpriced());
        Ok(jig)
    }

    fn models(&self, settings: &Settings) -> Result<Models, Failure> {
        let (loaded, terminal) = (Arc::clone(&self.embedded), self.terminal.clone());
        let load = move |name: &str| {
            let mut loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
            let model = match loaded.get(name) {
                Some(model) => model.clone(),
                None => models::embedded::embedded(name, &terminal)?,
            };
            loaded.insert(name.into(), model.clone());
            Ok(model)
        };
        Ok(models::open(settings, &self.arguments, Purpose::Run, &self.terminal)?.embedded(load))
    }
}

#[async_trait]
impl Solver for Jig {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
        let mut settings = self.settings.clone();
        settings.limits.tokens = assignment.max_tokens().unwrap_or(settings.limits.tokens);
        let models = self.models(&settings).map_err(|failure| Blocked::because(failure.message))?;
        let strategy = settings.strategy(&models).map_err(Blocked::because)?;
        let mut equipment =
            Equipment::new(&settings, assignment.scratch().root().path(), &self.skills);
        equipment.connect_from_env().await.map_err(Blocked::because)?;
        let equip = |run| equipment.equip(run, assignment.goal());
        let attempt = assignment.perform(&*strategy, settings.budget(&models), equip).await;
        equipment.close().await;
        attempt
    }
}

fn flat(settings: &Settings) -> Result<BTreeMap<String, String>, Failure> {
    let mut flat = BTreeMap::new();
    flatten("", settings.to_toml().parse().map_err(Failure::usage)?, &mut flat);
    Ok(flat)
}

fn flatten(prefix: &str, table: toml::Table, into: &mut BTreeMap<String, String>) {
    for (key, value) in table {
        match value {
            toml::Value::Table(inner) => flatten(&format!("{prefix}{key}."), inner, into),
            toml::Value::Array(items) if items.is_empty() => {}
            toml::Value::String(text) => _ = into.insert(format!("{prefix}{key}"), text),
            other => _ = into.insert(format!("{prefix}{key}"), other.to_string()),
        }
    }
}
