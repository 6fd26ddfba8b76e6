//! A chat on the page. It is opened when it is needed, and closed when it has been left alone.

use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jig_agent::Budget;
use jig_orchestrate::home::{Folder, Setup};
use jig_orchestrate::settings::{Models, Settings};
use jig_orchestrate::{Chat, Error, Mode, Transcript, checked_text};
use jig_sandbox::Patch;
use tokio::sync::{mpsc, oneshot};

use super::live::Live;
use super::run::needs_tools;
use super::{Kind, Phase, Session, Stored};
use crate::ui::app::{App, Choices};
use crate::ui::lock;
use crate::ui::refusal::Refusal;

/// After this its copy is removed, its servers end, and `jig chat` can take it up.
const LONGEST_IDLE: Duration = Duration::from_secs(600);

/// Where requests leave their orders for a chat's thread.
pub(super) struct Desk {
    orders: mpsc::UnboundedSender<Order>,
    /// The settings of a chat that was begun elsewhere.
    recorded: Option<String>,
    choices: Mutex<Choices>,
}

#[derive(Clone, Copy)]
pub(in crate::ui) enum Action {
    Apply,
    Discard,
    Undo,
}

/// What an action wrote or dropped.
pub(in crate::ui) type Acted = oneshot::Receiver<Result<Patch, Refusal>>;

struct Order {
    task: Task,
    models: Models,
    settings: Settings,
    stop: Budget,
}

enum Task {
    Say(String, Mode),
    Act(Action, oneshot::Sender<Result<Patch, Refusal>>),
}

struct Worker {
    app: Arc<App>,
    session: Arc<Session>,
    /// With what its model was made from.
    open: Option<(Chat, Source)>,
    /// The checks and the sandbox that the user agreed to, so that they are asked once.
    agreed: Option<Settings>,
}

/// The settings, the main model's name and the keys.
type Source = (Settings, String, Vec<String>);

pub(in crate::ui) fn start(
    app: &Arc<App>,
    root: PathBuf,
    choices: Choices,
) -> Result<String, Refusal> {
    let live = app.sessions.new_live();
    usable_models(app, &app.settings(&root, None, &choices, &live)?, &live).map(drop)?;
    let session = begin(app, app.home().chats()?.create()?, root, None, choices, live)?;
    Ok(session.stored.folder.id().to_owned())
}

/// Begins a turn, with the model that `choices` names from here on.
pub(in crate::ui) fn say(
    app: &Arc<App>,
    stored: &Stored,
    text: &str,
    mode: Mode,
    choices: Choices,
) -> Result<(), Refusal> {
    app.sessions.check_room()?;
    let (text, session) = (checked_text("message", text)?, take_up(app, stored)?);
    let (desk, live) = (desk(&session)?, &session.live);
    let mut kept = lock(&desk.choices);
    let choices = kept.with_model_of(choices);
    let settings = app.settings(&session.root, desk.recorded.as_deref(), &choices, live)?;
    let models = usable_models(app, &settings, live)?;
    let stop = live.begin(Some(text.clone()))?;
    *kept = choices;
    desk.leave(Order { task: Task::Say(text, mode), models, settings, stop }, live)
}

pub(in crate::ui) fn act(
    app: &Arc<App>,
    stored: &Stored,
    action: Action,
) -> Result<Acted, Refusal> {
    let session = take_up(app, stored)?;
    let (desk, live) = (desk(&session)?, &session.live);
    let choices = lock(&desk.choices).clone();
    let settings = app.settings(&session.root, desk.recorded.as_deref(), &choices, live)?;
    // No model will be asked, so a key that is gone must not keep the user from their patch.
    let models = match usable_models(app, &settings, live) {
        Ok(models) => models,
        Err(_) => {
            let transcript = Transcript::read(stored.folder.trace()).unwrap_or_default();
            Models::absent(&settings, transcript.model())
        }
    };
    let ((reply, acted), stop) = (oneshot::channel(), live.begin(None)?);
    desk.leave(Order { task: Task::Act(action, reply), models, settings, stop }, live)?;
    Ok(acted)
}

fn usable_models(app: &App, settings: &Settings, live: &Live) -> Result<Models, Refusal> {
    let models = app.models(settings, Arc::new(live.clone()))?;
    if models.is_embedded(models.main()) {
        return Err(needs_tools("a chat"));
    }
    models.chat(models.main())?;
    live.watch(&models);
    Ok(models)
}

fn desk(session: &Session) -> Result<&Desk, Refusal> {
    session.desk.as_ref().ok_or_else(|| Refusal::bad("that is a run, not a chat"))
}

/// The session of a chat, which need not have been begun here.
fn take_up(app: &Arc<App>, stored: &Stored) -> Result<Arc<Session>, Refusal> {
    let _one_at_a_time = lock(&app.writing);
    if stored.kind != Kind::Chat {
        return Err(Refusal::bad("that is a run, not a chat"));
    }
    if stored.is_foreign(&app.sessions) {
        return Err(Refusal::conflict("this chat is open somewhere else; leave it there first"));
    }
    if let Some(session) = app.sessions.get(stored.folder.id()) {
        return Ok(session);
    }
    let transcript = Transcript::read(stored.folder.trace())?;
    let settings = transcript.settings();
    let chosen = settings["chosen"].as_str().filter(|chosen| settings["model"] != *chosen);
    let (recorded, live) = (settings["toml"].as_str().map(String::from), app.sessions.new_live());
    let root = jig_orchestrate::home::project_root(transcript.root())?;
    begin(app, stored.folder.clone(), root, recorded, Choices::of_model(chosen), live)
}

fn begin(
    app: &Arc<App>,
    folder: Folder,
    root: PathBuf,
    recorded: Option<String>,
    choices: Choices,
    live: Live,
) -> Result<Arc<Session>, Refusal> {
    let (orders, inbox) = mpsc::unbounded_channel();
    let desk = Some(Desk { orders, recorded, choices: choices.into() });
    let (stored, title) = (Stored { kind: Kind::Chat, folder }, String::new());
    let session = Arc::new(Session { stored, root, title, live, holds_trace: false.into(), desk });
    let (shared, own) = (Arc::clone(app), Arc::clone(&session));
    let work = move || Worker { app: shared, session: own, open: None, agreed: None }.serve(inbox);
    app.sessions.spawn(&session, work)?;
    Ok(session)
}

impl Desk {
    fn leave(&self, order: Order, live: &Live) -> Result<(), Refusal> {
        self.orders.send(order).map_err(|_| {
            live.end(None);
            Refusal::conflict("this chat has ended; start Jig again to go on with it")
        })
    }
}

impl Worker {
    async fn serve(mut self, mut inbox: mpsc::UnboundedReceiver<Order>) {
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
            Self::Apply => chat.apply(),
            Self::Discard => chat.discard(),
            Self::Undo => chat.undo().await.map(|_| Patch::default()),
        };
        if let (Self::Apply, Err(error @ Error::Sandbox(jig_sandbox::Error::Conflict { .. }))) =
            (self, &acted)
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
