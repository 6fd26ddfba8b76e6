//! A chat on the page. It is opened when it is needed, and closed when it has been left alone.

mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use jig_agent::Budget;
use jig_orchestrate::internal::{Folder, HomeExt, ModelsExt, checked_text};
use jig_orchestrate::settings::{Models, Settings};
use jig_orchestrate::{Mode, Transcript};
use jig_sandbox::Patch;
use tokio::sync::{mpsc, oneshot};

use self::worker::Worker;
use super::live::Live;
use super::run::needs_tools;
use super::{Kind, Session, Stored};
use crate::ui::app::{App, Choices};
use crate::ui::lock;
use crate::ui::refusal::Refusal;

/// Where requests leave their orders for a chat's thread.
pub(super) struct Desk {
    orders: mpsc::UnboundedSender<Order>,
    /// The settings of a chat that was begun elsewhere.
    recorded: Option<String>,
    choices: Mutex<Choices>,
}

#[derive(Clone, Copy)]
pub(in crate::ui) enum Action {
    Apply { force: bool },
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
            let transcript = Transcript::load(stored.folder.trace()).unwrap_or_default();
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
    let transcript = Transcript::load(stored.folder.trace())?;
    let settings = transcript.settings();
    let chosen = settings["chosen"].as_str().filter(|chosen| settings["model"] != *chosen);
    let (recorded, live) = (settings["toml"].as_str().map(String::from), app.sessions.new_live());
    let root = jig_orchestrate::internal::project_root(transcript.root())?;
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
    let work = move || Worker::new(shared, own).serve(inbox);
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
