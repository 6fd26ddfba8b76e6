//! What all requests share, and the settings and models that a choice on the page comes to.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jig_orchestrate::internal::{HomeExt, Notice, User, lay_recorded, project_root, provider_of};
use jig_orchestrate::settings::{COUNCIL, Home, Layers, Models, Settings};
use serde::Deserialize;

use super::Options;
use super::refusal::Refusal;
use super::session::{Sessions, Summaries};

pub(super) struct App {
    options: Options,
    pub(super) sessions: Sessions,
    pub(super) summaries: Summaries,
    /// Held while a request changes the user's files, so that two never interleave.
    pub(super) writing: Mutex<()>,
}

/// The settings that the page can choose. None of them widens a permission or redirects a key.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Choices {
    model: Option<String>,
    council: Option<Vec<String>>,
    strategy: Option<String>,
    checks: Option<Vec<String>>,
    max_cost: Option<f64>,
    max_steps: Option<NonZeroU32>,
}

impl App {
    pub(super) fn new(options: Options) -> Self {
        let (sessions, summaries, writing) = Default::default();
        Self { options, sessions, summaries, writing }
    }

    pub(super) fn home(&self) -> &Home {
        &self.options.home
    }

    /// The folder that the page wrote, which may start with `~`. By default, the first project.
    pub(super) fn folder(&self, written: Option<&str>) -> Result<PathBuf, Refusal> {
        let path = Path::new(written.unwrap_or_default());
        let path = match (path.strip_prefix("~"), self.home().user_folder()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.options.root.join(path),
        };
        Ok(project_root(&path.components().collect::<PathBuf>())?)
    }

    /// The files of settings and then the command's, with nothing chosen on the page.
    pub(super) fn layers(&self, root: Option<&Path>) -> Result<Layers, Refusal> {
        Ok((self.options.defaults)(self.home().layers(root)?)?)
    }

    /// A session's settings: the layers, those `recorded` if it began elsewhere, and the choices.
    pub(super) fn settings(
        &self,
        root: &Path,
        recorded: Option<&str>,
        choices: &Choices,
        user: &dyn User,
    ) -> Result<Settings, Refusal> {
        let mut layers = self.layers(Some(root))?;
        let given = layers.settings()?;
        if let Some(recorded) = recorded {
            layers = lay_recorded(layers, recorded, &self.home().trust()?)?;
        }
        let layers = choices.lay_over(layers)?;
        if let Some(withheld) = Some(layers.withheld()).filter(|it| !it.is_empty()) {
            let withheld = withheld.join(", ");
            user.notify(Notice::Warning(format!(
                "these settings are not trusted, and are ignored: {withheld}"
            )));
        }
        let settings = layers.settings()?;
        settings.checks()?;
        refuse_unclaimed_endpoint(&given, &settings)?;
        Ok(settings)
    }

    pub(super) fn models(
        &self,
        settings: &Settings,
        user: Arc<dyn User>,
    ) -> Result<Models, Refusal> {
        Ok((self.options.models)(settings, user)?.stored(self.home().keys()?))
    }
}

impl Choices {
    pub(super) fn of_model(model: Option<&str>) -> Self {
        Self { model: model.map(String::from), ..Self::default() }
    }

    /// These, with the model or the council of `newer` if it names one.
    pub(super) fn with_model_of(&self, newer: Self) -> Self {
        match (newer.council.filter(|it| !it.is_empty()), given(newer.model.as_deref())) {
            (None, None) => self.clone(),
            (None, Some(COUNCIL)) => Self { model: newer.model, ..self.clone() },
            (council, _) => Self { council, model: newer.model, ..self.clone() },
        }
    }

    fn lay_over(&self, mut layers: Layers) -> Result<Layers, Refusal> {
        if let Some(members) = self.council.as_ref().filter(|members| !members.is_empty()) {
            layers = layers.set("council.members", members)?.set("model.name", COUNCIL)?;
        } else if let Some(model) = given(self.model.as_deref()) {
            layers = layers.set("model.name", model)?;
        }
        if let Some(strategy) = given(self.strategy.as_deref()) {
            layers = layers.set("run.strategy", strategy)?;
        }
        if let Some(checks) = &self.checks {
            layers = layers.set("checks.commands", checks)?.set("checks.guess", false)?;
        }
        if let Some(dollars) = self.max_cost {
            layers = layers.set("limits.cost", dollars)?;
        }
        if let Some(steps) = self.max_steps {
            layers = layers.set("limits.steps", steps)?;
        }
        Ok(layers)
    }
}

/// An address or a header that was `given` for no model must not get the key of whichever is `chosen`.
fn refuse_unclaimed_endpoint(given: &Settings, chosen: &Settings) -> Result<(), Refusal> {
    let (given, chosen) = (&given.model, &chosen.model);
    let has_endpoint = given.base_url.is_some() || !given.headers.is_empty();
    let is_unclaimed = has_endpoint && given.name.is_none() && given.base_url == chosen.base_url;
    match chosen.name.as_deref().map(provider_of) {
        Some(provider) if is_unclaimed && !["custom", COUNCIL].contains(&provider) => {
            Err(Refusal::bad(format!(
                "--base-url or --header was given for no model, so it is not used for {provider}. Choose custom/MODEL, or say whose it is with --model"
            )))
        }
        _ => Ok(()),
    }
}

/// A field that was left empty chooses nothing.
fn given(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}
