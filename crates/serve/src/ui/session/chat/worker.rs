//! The thread that holds a chat, and carries out its orders one at a time.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use jig_agent::Budget;
use jig_orchestrate::internal::{ChatExt, Setup};
use jig_orchestrate::settings::{Models, Settings};
use jig_orchestrate::{Chat, Error, Mode};
use jig_sandbox::Patch;
use tokio::sync::mpsc;

use super::{Action, Order, Task};
use crate::ui::app::App;
use crate::ui::refusal::Refusal;
use crate::ui::session::{Phase, Session};

/// After this its copy is removed, its servers end, and `jig chat` can take it up.
const LONGEST_IDLE: Duration = Duration::from_secs(600);

pub(super) struct Worker {
    app: Arc<App>,
    session: Arc<Session>,
    /// With what its model was made from.
    open: Option<(Chat, Source)>,
    /// The checks and the sandbox that the user agreed to, so that they are asked once.
    agreed: Option<Settings>,
}

/// The settings, the main model's name and the keys.
type Source = (Settings, String, Vec<String>);

impl Worker {
    pub(super) fn new(app: Arc<App>, session: Arc<Session>) -> Self {
        Self { app, session, open: None, agreed: None }
    }

    pub(super) async fn serve(mut self, mut inbox: mpsc::UnboundedReceiver<Order>) {
        let app = Arc::clone(&self.app);
        loop {
            tokio::select! {
                biased;
                () = app.sessions.reach(Phase::Closing) => break,
                Some(order) = inbox.recv() => self.obey(order).await,
                () = tokio::time::sleep(LONGEST_IDLE), if self.open.is_some() => self.close().await,
            }
        }
        self.close().await;
        // Succeeds only if nothing was ever said.
        let _ = std::fs::remove_dir(self.session.stored.folder.path());
    }

    async fn obey(&mut self, Order { task, models, settings, stop }: Order) {
        let live = self.session.live.clone();
        match task {
            Task::Say(text, mode) => {
                let said = self.say(&text, mode, settings, &models, &stop).await;
                live.end(said.err().map(|refusal| refusal.message));
            }
            Task::Act(action, reply) => {
                let acted = self.act(action, settings, &models, &stop).await;
                live.end(None);
                let _ = reply.send(acted);
            }
        }
    }

    async fn say(
        &mut self,
        text: &str,
        mode: Mode,
        settings: Settings,
        models: &Models,
        stop: &Budget,
    ) -> Result<(), Refusal> {
        let source = (settings.clone(), models.main().to_owned(), models.secrets());
        let (chat, current) = match self.open.take() {
            Some(open) => self.open.insert(open),
            None => {
                let chat = self.open_chat(settings, models, stop, true).await?;
                self.open.insert((chat, source.clone()))
            }
        };
        if *current != source {
            chat.switch_to(models.main(), models)?;
            *current = source;
        }
        let (interrupter, turn) = (chat.interrupter(), chat.send(text, mode));
        Ok(self
            .app
            .sessions
            .interrupting(stop, || interrupter.interrupt(), turn)
            .await
            .map(drop)?)
    }

    async fn act(
        &mut self,
        action: Action,
        settings: Settings,
        models: &Models,
        stop: &Budget,
    ) -> Result<Patch, Refusal> {
        if let Some((chat, _)) = &mut self.open {
            return action.on(chat).await;
        }
        if !self.session.stored.folder.trace().exists() {
            return Err(Refusal::conflict("nothing has been said yet"));
        }
        let mut chat = self.open_chat(settings, models, stop, false).await?;
        let acted = action.on(&mut chat).await;
        chat.close().await;
        acted
    }

    /// Only a chat that `will_talk` needs its tools and its check.
    async fn open_chat(
        &mut self,
        mut settings: Settings,
        models: &Models,
        stop: &Budget,
        will_talk: bool,
    ) -> Result<Chat, Refusal> {
        let (app, session) = (&self.app, &self.session);
        if let Some(agreed) = self.agreed.clone() {
            (settings.checks, settings.sandbox) = (agreed.checks, agreed.sandbox);
            settings.checks.guess = false;
        }
        let set_up = async {
            let user = Arc::new(session.live.clone());
            let mut setup = Setup::new(app.home(), &session.root, settings, models, user).await?;
            if will_talk {
                setup.connect_from_env().await?;
                setup.propose_check().await;
            }
            Ok(setup)
        };
        let setup = app.sessions.unless_stopped(stop, set_up).await?;
        if will_talk {
            self.agreed = Some(setup.settings().clone());
        }
        let chat = Chat::open(setup, models, &session.stored.folder)?;
        session.holds_trace.store(will_talk, SeqCst);
        Ok(chat.events(session.live.clone()))
    }

    async fn close(&mut self) {
        if let Some((chat, _)) = self.open.take() {
            chat.close().await;
        }
        self.session.holds_trace.store(false, SeqCst);
    }
}

impl Action {
    async fn on(self, chat: &mut Chat) -> Result<Patch, Refusal> {
        let acted = match self {
            Self::Apply { force: false } => chat.apply(),
            Self::Apply { force: true } => chat.apply_anyway(),
            Self::Discard => chat.discard(),
            Self::Undo => chat.undo().await.map(|_| Patch::default()),
        };
        if let (
            Self::Apply { .. },
            Err(error @ Error::Sandbox(jig_sandbox::Error::Conflict { .. })),
        ) = (self, &acted)
        {
            chat.refresh().await?;
            let now = match chat.transcript().patch().is_empty() {
                true => "The changes clashed with yours, and are set aside in the conversation",
                false => "The patch now fits your files: read it again",
            };
            return Err(Refusal::conflict(format!("{error}. {now}")));
        }
        acted.map_err(Refusal::conflict)
    }
}
