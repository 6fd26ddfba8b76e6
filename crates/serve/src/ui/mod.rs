//! The local web page: a view over the same runs, chats, events and approvals as the command's.
//!
//! [`Options::bind`] gives a [`Server`]. The page's files are open to anyone on this computer, and
//! hold no data; everything under `/api` needs the token in [`Server::url`].

mod api;
mod app;
mod assets;
mod guard;
mod markdown;
mod refusal;
mod session;

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use jig_orchestrate::Error;
use jig_orchestrate::internal::User;
use jig_orchestrate::settings::{Home, Layers, Models, Settings};
use tokio::net::TcpListener;

use self::app::App;
use self::guard::Guard;

/// How long a page has to read the last events once the server is stopping.
const LAST_WORDS: Duration = Duration::from_secs(1);

type LayOver = dyn Fn(Layers) -> Result<Layers, Error> + Send + Sync;
type OpenModels = dyn Fn(&Settings, Arc<dyn User>) -> Result<Models, Error> + Send + Sync;

/// What a [`Server`] starts from.
#[must_use]
pub struct Options {
    home: Home,
    root: PathBuf,
    port: u16,
    defaults: Box<LayOver>,
    models: Box<OpenModels>,
}

/// A port on the loopback address, and the token that opens it.
pub struct Server {
    listener: TcpListener,
    guard: Arc<Guard>,
    app: Arc<App>,
}

impl Options {
    /// With the user's files in `home`, and the project at `root` offered first.
    pub fn new(home: Home, root: impl Into<PathBuf>) -> Self {
        let models = Box::new(|settings: &Settings, _| Ok(Models::new(settings, |_| None)));
        Self { home, root: root.into(), port: 0, defaults: Box::new(Ok), models }
    }

    /// Listens on `port`, in place of any free one.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// Adds settings above the files, and below what is chosen on the page.
    pub fn defaults(
        self,
        lay_over: impl Fn(Layers) -> Result<Layers, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { defaults: Box::new(lay_over), ..self }
    }

    /// Says how to get a session's models, which are then given the stored keys. The user is the
    /// one at the page.
    pub fn models(
        self,
        open: impl Fn(&Settings, Arc<dyn User>) -> Result<Models, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { models: Box::new(open), ..self }
    }

    /// Takes the port, and makes a token.
    pub async fn bind(self) -> io::Result<Server> {
        // A sandbox hides only what exists when a command starts, and a key may be entered later.
        std::fs::create_dir_all(self.home.config().map_err(io::Error::other)?)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await?;
        let guard = Arc::new(Guard::new(listener.local_addr()?.port())?);
        Ok(Server { listener, guard, app: Arc::new(App::new(self)) })
    }
}

impl Server {
    /// The page's address. The token is its fragment, which a browser sends to nobody.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// Writes a file that leads a browser to the [`url`](Self::url), since every user can read a
    /// program's arguments. It is removed when the token is first used, or the server stops.
    pub fn launch_file(&self) -> io::Result<PathBuf> {
        let folder = self.app.home().config().map_err(io::Error::other)?;
        let mut file =
            tempfile::Builder::new().prefix("ui-").suffix(".html").tempfile_in(folder)?;
        let refresh = format!("<meta http-equiv=\"refresh\" content=\"0;url={}\">", self.url());
        write!(file, "<!doctype html><title>Jig</title>{refresh}")?;
        let path = file.path().to_owned();
        self.guard.remove_on_entry(file.into_temp_path());
        Ok(path)
    }

    /// Serves until `stop` completes. Then it stops every run and chat, and waits for them to end.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> io::Result<()> {
        let Self { listener, guard, app } = self;
        let router = Router::new()
            .nest("/api", api::routes().with_state(Arc::clone(&app)))
            .fallback(assets::serve)
            .layer(axum::middleware::from_fn_with_state(Arc::clone(&guard), guard::admit));
        let closed = Arc::clone(&app);
        let serving = axum::serve(listener, router)
            .with_graceful_shutdown(async move { closed.sessions.closed().await });
        let stopping = async {
            stop.await;
            app.sessions.close().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        let result = tokio::select! {
            result = serving => result,
            () = stopping => Ok(()),
        };
        guard.remove_launch_file();
        result
    }
}

impl std::fmt::Debug for Options {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Options").field("root", &self.root).finish_non_exhaustive()
    }
}

/// The token stays out of logs.
impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("listener", &self.listener).finish_non_exhaustive()
    }
}

/// Every lock here guards plain data, which a panic elsewhere leaves usable.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
