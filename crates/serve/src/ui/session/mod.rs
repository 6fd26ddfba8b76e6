//! Runs and chats. Each one's trace is its record; those that this server works on have more.

pub(super) mod chat;
mod drafts;
mod live;
pub(super) mod run;
mod stream;
mod summary;
mod tail;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use jig_agent::{Budget, Trace};
use jig_orchestrate::internal::{Folder, HomeExt};
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};

use self::live::Live;
pub(super) use self::stream::stream;
pub(super) use self::summary::{Summaries, list};
use super::app::App;
use super::lock;
use super::refusal::Refusal;

/// Each has a copy of its project, and spends money.
const MOST_RUNNING: usize = 16;
/// What the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Run,
    Chat,
}

/// A run or a chat in the user's stores, whoever began it.
#[derive(Clone)]
pub(super) struct Stored {
    pub(super) kind: Kind,
    pub(super) folder: Folder,
}

/// One that this server has worked on.
pub(super) struct Session {
    stored: Stored,
    root: PathBuf,
    /// Until the trace has one.
    title: String,
    live: Live,
    /// Whether the lock on the trace is this server's, though nothing runs.
    holds_trace: AtomicBool,
    desk: Option<chat::Desk>,
}

#[derive(Default)]
pub(super) struct Sessions {
    own: Mutex<HashMap<String, Arc<Session>>>,
    /// Each completes when a session's thread has ended.
    threads: Mutex<Vec<oneshot::Receiver<()>>>,
    /// Wakes the streams.
    changed: watch::Sender<()>,
    phase: watch::Sender<Phase>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    #[default]
    Open,
    Closing,
    Closed,
}

impl Stored {
    pub(super) fn find(app: &App, id: &str) -> Result<Self, Refusal> {
        if let Some(session) = app.sessions.get(id) {
            return Ok(session.stored.clone());
        }
        let stores = [(Kind::Run, app.home().runs()?), (Kind::Chat, app.home().chats()?)];
        let mut found = stores.into_iter().filter_map(|(kind, it)| Some((kind, it.get(id)?)));
        let (kind, folder) =
            found.next().ok_or_else(|| Refusal::missing("there is no such run or chat"))?;
        Ok(Self { kind, folder })
    }

    /// Whether another process, such as `jig run`, is writing it.
    fn is_foreign(&self, sessions: &Sessions) -> bool {
        let is_held = || {
            let session = sessions.get(self.folder.id());
            session.is_some_and(|it| it.live.is_running() || it.holds_trace.load(SeqCst))
        };
        // Asked twice, since this server may take the lock meanwhile.
        !is_held() && Trace::is_in_use(self.folder.trace()) && !is_held()
    }
}

impl Sessions {
    pub(super) fn answer(&self, id: &str, question: u64, yes: bool) -> Result<(), Refusal> {
        self.working_on(id)?.live.answer(question, yes)
    }

    pub(super) fn cancel(&self, id: &str) -> Result<(), Refusal> {
        self.working_on(id).map(|session| session.live.cancel())
    }

    /// Keeps a new key out of what the sessions show.
    pub(super) fn hide(&self, key: &str) {
        lock(&self.own).values().for_each(|session| session.live.hide(key));
    }

    /// Stops every session, and waits until their commands have ended and their copies are gone.
    pub(super) async fn close(&self) {
        self.phase.send_replace(Phase::Closing);
        let threads = std::mem::take(&mut *lock(&self.threads));
        futures::future::join_all(threads).await;
        self.phase.send_replace(Phase::Closed);
        self.changed.send_replace(());
    }

    pub(super) async fn closed(&self) {
        self.reach(Phase::Closed).await;
    }

    async fn reach(&self, phase: Phase) {
        let _ = self.phase.subscribe().wait_for(|now| *now >= phase).await;
    }

    /// Completes when the user cancels the work that `stop` belongs to, or the server is stopping.
    async fn stopped(&self, stop: &Budget) {
        tokio::select! {
            _ = stop.stopped() => {}
            () = self.reach(Phase::Closing) => {}
        }
    }

    /// Does `work`, but drops it if it is stopped.
    async fn unless_stopped<T>(
        &self,
        stop: &Budget,
        work: impl Future<Output = Result<T, jig_orchestrate::Error>>,
    ) -> Result<T, Refusal> {
        tokio::select! {
            biased;
            () = self.stopped(stop) => Err(Refusal::conflict("it was stopped before it had begun")),
            done = work => Ok(done?),
        }
    }

    /// Does `work` to its end, which `interrupt` brings on if it is stopped.
    async fn interrupting<T>(
        &self,
        stop: &Budget,
        interrupt: impl FnOnce(),
        work: impl Future<Output = T>,
    ) -> T {
        let mut work = pin!(work);
        tokio::select! {
            // Work that has not been polled has nothing to interrupt yet.
            biased;
            done = &mut work => return done,
            () = self.stopped(stop) => interrupt(),
        }
        work.await
    }

    fn get(&self, id: &str) -> Option<Arc<Session>> {
        lock(&self.own).get(id).cloned()
    }

    fn working_on(&self, id: &str) -> Result<Arc<Session>, Refusal> {
        let session = self.get(id).filter(|session| session.live.is_running());
        session.ok_or_else(|| Refusal::conflict("this page is not running it"))
    }

    fn new_live(&self) -> Live {
        Live::new(self.changed.clone())
    }

    fn check_room(&self) -> Result<(), Refusal> {
        let running = lock(&self.own).values().filter(|it| it.live.is_running()).count();
        let why = || format!("{MOST_RUNNING} runs and chats are working already; stop one first");
        (running < MOST_RUNNING).then_some(()).ok_or_else(|| Refusal::conflict(why()))
    }

    /// Gives `work` a thread of its own, since copying and indexing a project would hold up requests.
    fn spawn<F: Future<Output = ()>>(
        &self,
        session: &Arc<Session>,
        work: impl FnOnce() -> F + Send + 'static,
    ) -> Result<(), Refusal> {
        let mut threads = lock(&self.threads);
        if *self.phase.borrow() != Phase::Open {
            return Err(Refusal::conflict("Jig is stopping"));
        }
        let (runtime, live) = (tokio::runtime::Handle::try_current()?, session.live.clone());
        let (done, ended) = oneshot::channel();
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            if catch_unwind(AssertUnwindSafe(|| runtime.block_on(work()))).is_err() {
                live.end(Some("Jig has failed; the terminal says where".into()));
            }
            let _ = done.send(());
        })?;
        threads.push(ended);
        lock(&self.own).insert(session.stored.folder.id().to_owned(), Arc::clone(session));
        Ok(())
    }
}
