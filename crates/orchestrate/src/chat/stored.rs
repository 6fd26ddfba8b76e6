//! A chat that settings describe, kept in a folder of the user's home.

use std::sync::Arc;

use jig_agent::Trace;

use super::{Chat, ChatEvent, Transcript};
use crate::internal::{Folder, Setup};
use crate::settings::{Models, Settings};
use crate::{Error, Team};

/// A [`Chat`] as the `jig` command holds it.
#[doc(hidden)]
pub trait ChatExt: Sized {
    /// Starts a chat in `folder`, or resumes the one there, with the checks, tools and limits of
    /// `setup`. A resumed chat keeps the model that it had switched to, unless `models` has another
    /// main one than it began with.
    fn open(setup: Setup, models: &Models, folder: &Folder) -> Result<Self, Error>;

    /// As [`Chat::switch`], to what `name` means in `models`, such as `council`. These need
    /// not be the models that the chat was opened with.
    fn switch_to(&mut self, name: &str, models: &Models) -> Result<(), Error>;

    /// Lets the MCP servers end in their own way. Dropping the chat loses nothing either.
    fn close(self) -> impl Future<Output = ()> + Send;
}

impl ChatExt for Chat {
    fn open(setup: Setup, models: &Models, folder: &Folder) -> Result<Self, Error> {
        let path = folder.trace();
        let (transcript, trace) = match path.exists() {
            true => Transcript::reopen(&path)?,
            false => {
                let trace = Trace::create(&path);
                let trace = trace.map_err(|error| crate::recording::unreadable(&path, &error))?;
                (Transcript::default(), trace)
            }
        };
        let earlier = transcript.settings();
        let chosen = earlier["chosen"].as_str().filter(|_| earlier["model"] == models.main());
        // Its key may be gone, which is no reason to lose the chat.
        let name = chosen.filter(|name| team(name, models).is_ok()).unwrap_or(models.main());

        let setup = Arc::new(setup);
        let (scratch, sandbox) = (Arc::clone(setup.scratch()), Arc::clone(setup.sandbox()));
        let equipped = Arc::clone(&setup);
        let mut chat = Self::new(scratch, sandbox, team(name, models)?)
            .each_turn(move |run, message| equipped.equip(run, message))
            .budget(plain(models).budget(models))
            .trace(trace.secrets(models.secrets()))
            .settings(recorded(&setup, name, models)?)
            .resume(transcript);
        chat.setup = Some(setup);
        chat.begin();
        Ok(chat)
    }

    fn switch_to(&mut self, name: &str, models: &Models) -> Result<(), Error> {
        let team = team(name, models)?;
        let settings = self.setup.as_ref().map(|setup| recorded(setup, name, models));
        let settings = settings.transpose()?.unwrap_or_default();
        self.begin();
        (self.team, self.budget) = (team, plain(models).budget(models));
        self.log.trace = self.log.trace.take().map(|trace| trace.secrets(models.secrets()));
        self.emit(ChatEvent::Switched { model: self.model(), settings });
        Ok(())
    }

    async fn close(mut self) {
        let setup = self.setup.take();
        drop(self);
        if let Some(setup) = setup.and_then(Arc::into_inner) {
            setup.close().await;
        }
    }
}

/// The settings less the strategy and its roles, which a chat does not have.
fn plain(models: &Models) -> Settings {
    let mut settings = models.settings().clone();
    let run = std::mem::take(&mut settings.run);
    (settings.run.prompts, settings.run.reflexes) = (run.prompts, run.reflexes);
    settings.roles = Default::default();
    settings
}

fn team(name: &str, models: &Models) -> Result<Team, Error> {
    plain(models).team(name, models)
}

fn recorded(setup: &Setup, chosen: &str, models: &Models) -> Result<serde_json::Value, Error> {
    let (mut settings, agreed) = (models.settings().clone(), setup.settings());
    (settings.checks, settings.sandbox) = (agreed.checks.clone(), agreed.sandbox.clone());
    let mut recorded = setup.recorded_as(&settings, models.main())?;
    recorded["chosen"] = chosen.into();
    Ok(recorded)
}
