//! `jig chat`.

mod arguments;
mod command;
mod display;
mod earlier;
mod input;
mod session;
mod signals;

use std::path::Path;
use std::process::ExitCode;

use jig_orchestrate::internal::{ChatExt, Folder, HomeExt, ModelsExt, Setup, project_root};
use jig_orchestrate::settings::{Models, Settings};
use jig_orchestrate::{Chat, Mode, Transcript};
use serde_json::{Value, json};

pub(crate) use self::arguments::ChatArguments;
use self::command::Command;
use self::display::{Display, named};
use self::input::{Input, Typed};
use self::session::{Session, files};
use self::signals::Signals;
use crate::config::Config;
use crate::failure::{Failure, NO};
use crate::folders;
use crate::models::{self, Purpose};
use crate::run::plan::HOW_TO_CONNECT;
use crate::run::user::AtTerminal;
use crate::terminal::{DIM, PLAIN, Terminal, YELLOW};

pub(crate) async fn chat(
    arguments: ChatArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let chats = folders::home().chats()?;
    let mut root = project_root(arguments.root.as_deref().unwrap_or(Path::new(".")))?;
    if arguments.list {
        earlier::list(&chats, &root, terminal);
        return Ok(ExitCode::SUCCESS);
    }
    let resumed = arguments.resume.as_ref().map(|id| earlier::find(&chats, id.as_deref(), &root));
    let (folder, earlier) = resumed.transpose()?.unzip();
    let settings = match &earlier {
        Some(earlier) => {
            if arguments.root.is_none() {
                root = project_root(earlier.root())?;
            }
            let recorded = earlier.settings()["toml"].as_str().unwrap_or_default();
            Config::recorded(&root, recorded, &arguments, terminal)?.settings
        }
        None => Config::load(Some(&root), &arguments, terminal)?.settings,
    };
    settings.checks()?;
    let models = models::open(&settings, &arguments.model, Purpose::Run, terminal)?;
    if settings.model.name.is_none() && models.is_embedded(models.main()) {
        return Err(needs_tools("no provider's key is set"));
    }
    check_model(models.main(), &models)?;

    let setup = tokio::select! {
        setup = set_up(&root, &settings, &models, earlier.is_none(), terminal) => setup?,
        () = crate::run::signals::received() => return Err(Failure::no("interrupted")),
    };
    let folder = folder.map_or_else(|| chats.create(), Ok)?;
    let input = Input::open(folders::state()?.join("chat-history"), terminal)?;
    let chat = Chat::open(setup, &models, &folder)?.events(Display::new(terminal));
    let signals = Signals::listen(chat.interrupter(), input.is_interactive());
    let mode = earlier.as_ref().map(Transcript::mode).unwrap_or_default();
    let mode = if arguments.code { Mode::Code } else { mode };
    let arguments = &arguments;
    let mut session =
        Session { chat, mode, settings, models, arguments, terminal, has_failed: false };

    welcome(&mut session, &folder, input.is_interactive()).await?;
    let entries = converse(&mut session, &input, &signals).await;
    let has_failed = session.has_failed && !input.is_interactive();
    farewell(session.chat, &folder, entries, terminal).await;
    Ok(if has_failed || signals.were_told_to_leave() { NO.into() } else { ExitCode::SUCCESS })
}

fn check_model(name: &str, models: &Models) -> Result<(), Failure> {
    if models.is_embedded(name) {
        return Err(needs_tools("the embedded model is too small"));
    }
    Ok(models.chat(name).map(drop)?)
}

fn needs_tools(why: &str) -> Failure {
    Failure::usage(format!("{why}, and a chat needs a model that can use tools.\n{HOW_TO_CONNECT}"))
}

async fn set_up(
    root: &Path,
    settings: &Settings,
    models: &Models,
    is_new: bool,
    terminal: &Terminal,
) -> Result<Setup, Failure> {
    let (home, user) = (folders::home(), AtTerminal::new(terminal));
    let mut setup = Setup::new(&home, root, settings.clone(), models, user).await?;
    setup.connect_from_env().await?;
    if is_new {
        setup.propose_check().await;
    }
    terminal.idle();
    Ok(setup)
}

async fn welcome(
    session: &mut Session<'_>,
    folder: &Folder,
    is_interactive: bool,
) -> Result<(), Failure> {
    let (terminal, main) = (session.terminal, session.models.main().to_owned());
    if session.arguments.names_a_model() && session.chat.transcript().settings()["chosen"] != main {
        session.switch_to(&main)?;
    }
    let limits = &session.settings.limits;
    let cap = match session.models.unpriced() {
        None => format!("Spending is capped at ${:.2} (--max-cost)", limits.cost),
        Some(_) => format!("With no known price, a turn's cap is {} tokens", limits.tokens),
    };
    terminal.say(PLAIN, &format!("Using {}. {cap}.", session.model()));

    if session.arguments.resume.is_some() {
        terminal.say(PLAIN, &format!("Resuming chat {}, which was left at:", folder.id()));
        earlier::recap(folder, terminal);
        session.chat.refresh().await?;
        let files = files(session.chat.transcript().patch());
        if !files.is_empty() {
            terminal.say(YELLOW, &format!("Unapplied changes: {}. See /diff.", named(&files)));
        }
    }
    if is_interactive {
        terminal.say(
            DIM,
            "/code lets the model edit a copy, and /talk does not. /help lists the rest.",
        );
    }
    Ok(())
}

/// Reads and performs until the input ends. Returns what `--json` says of each line.
async fn converse(session: &mut Session<'_>, input: &Input, signals: &Signals) -> Vec<Value> {
    let (terminal, mut entries) = (session.terminal, Vec::new());
    while let Some(typed) = signals.unless_leaving(input.read(session.mode)).await {
        let line = match typed {
            Typed::Text(line) if line.trim().is_empty() => continue,
            Typed::Text(line) => line,
            Typed::Cancelled => {
                terminal.say(DIM, "Ctrl-D leaves.");
                continue;
            }
            Typed::Bad(failure) => {
                terminal.error(&failure.message);
                entries.push(json!({"error": failure}));
                session.has_failed = true;
                // A pipe that is not text will not get better, and may never end.
                if input.is_interactive() { continue } else { break }
            }
            Typed::End => break,
        };
        let performed = match Command::parse(&line) {
            Ok(Command::Exit) => break,
            Ok(command) => session.perform(command).await,
            Err(failure) => Err(failure),
        };
        let mut entry = performed.unwrap_or_else(|failure| {
            terminal.error(&failure.message);
            session.has_failed = true;
            json!({"error": failure})
        });
        entry["input"] = line.into();
        entries.push(entry);
        if input.is_interactive() {
            terminal.say(PLAIN, "");
        }
    }
    entries
}

async fn farewell(chat: Chat, folder: &Folder, entries: Vec<Value>, terminal: &Terminal) {
    let transcript = chat.transcript();
    chat.close().await;
    let (files, is_kept) = (files(transcript.patch()), transcript.turns() > 0);
    let resume = format!("jig chat --resume {}", folder.id());
    if !is_kept {
        let _ = std::fs::remove_dir_all(folder.path());
    } else if files.is_empty() {
        terminal.say(DIM, &format!("To come back: {resume}"));
    } else {
        terminal.say(YELLOW, &format!("The changes to {} have not been applied.", named(&files)));
        terminal.say(PLAIN, &format!("They are kept: run {resume}, and then /apply."));
    }
    if terminal.is_json() {
        terminal.print_json(&json!({
            "id": is_kept.then(|| folder.id()),
            "inputs": entries,
            "patch": transcript.patch().to_string(),
            "usage": transcript.usage(),
            "trace": is_kept.then(|| folder.trace().to_string_lossy().into_owned()),
        }));
    }
}
