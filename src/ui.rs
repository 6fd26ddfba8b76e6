//! `jig ui`.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;

use clap::Args;
use jig_agent::{Budget, Limits};
use jig_orchestrate::Error;
use jig_orchestrate::internal::{project_root, provider_of};
use jig_orchestrate::settings::{COUNCIL, Layers, Models, Settings};
use jig_serve::ui::Options;
use serde_json::json;

use crate::config::Flags;
use crate::failure::Failure;
use crate::folders;
use crate::models::{self, Purpose, embedded};
use crate::run::{RunFlags, signals};
use crate::terminal::{DIM, Terminal};

#[derive(Debug, Args)]
#[command(mut_arg("record", |record| record.hide(true)))]
pub(crate) struct UiArguments {
    /// The project to offer first
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the link, and open no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(crate) async fn ui(arguments: UiArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let UiArguments { root, port, no_open, flags } = arguments;
    if flags.model.record.is_some() {
        return Err(Failure::usage(
            "--record holds one run, and the page starts many; each has its trace",
        ));
    }
    let (home, root, flags) = (folders::home(), project_root(&root)?, Arc::new(flags));
    let defaults = {
        let flags = Arc::clone(&flags);
        move |layers: Layers| flags.lay_over(layers.variables_from_env()?)
    };
    // A mistake in a project's file is left for the page to show, since another can be chosen there.
    let layers = home.layers(Some(&root)).or_else(|_| home.layers(None))?;
    let named = main_server(&defaults(layers)?.settings()?);

    let shown = terminal.clone();
    let options = Options::new(home, root).defaults(defaults).models(move |settings, user| {
        // JIG_API_KEY was set for one server, and the page can choose any other.
        let is_named = named.is_some() && named == main_server(settings);
        let models = Models::new(settings, move |name| {
            std::env::var(name).ok().filter(|_| is_named || !name.starts_with("JIG_API_KEY"))
        });
        let models = models::equip(models, settings, &flags.model, Purpose::Run, &shown);
        let models = models.map_err(|failure| Error::Setup(failure.message))?;
        Ok(models.embedded(move |name| embedded::telling(name, Arc::clone(&user))))
    });
    let server = options.port(port.unwrap_or_default()).bind().await.map_err(|error| {
        Failure::usage(match (error.kind(), port) {
            (std::io::ErrorKind::AddrInUse, Some(port)) => {
                format!("port {port} is in use; name another, or leave out --port")
            }
            _ => format!("cannot serve the page: {error}"),
        })
    })?;

    let signalled = Budget::new(Limits::none());
    signals::interrupt(signalled.clone());
    match terminal.is_json() {
        true => terminal.print_json(&json!({"url": server.url()})),
        false => terminal.print(&format!("{}\n", server.url())),
    }
    terminal.say(DIM, "Whoever has this link can act as you. Ctrl-C stops the page and its runs.");
    if !no_open && !terminal.is_json() && terminal.is_live() {
        // The link has been printed, so it is no fault if there is no browser.
        let _ = server.launch_file().and_then(|file| open_in_browser(&file));
    }
    let stop = async {
        signalled.stopped().await;
        terminal.say(DIM, "Stopping.");
    };
    server.serve(stop).await.map_err(Failure::no)?;
    Ok(ExitCode::SUCCESS)
}

/// The provider of the model that `settings` name, and the address that they give it.
fn main_server(settings: &Settings) -> Option<(String, Option<String>)> {
    let name = settings.model.name.as_deref()?;
    let provider = if name == COUNCIL { "custom" } else { provider_of(name) };
    Some((provider.into(), settings.model.base_url.clone()))
}

fn open_in_browser(file: &Path) -> std::io::Result<()> {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = Command::new(opener);
    command.arg(file).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // So that Ctrl-C does not close the user's browser too.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}
