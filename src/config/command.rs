//! `jig config`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use jig_orchestrate::Prompts;
use jig_orchestrate::settings::{PROJECT_FILE, TrustRequest};
use serde_json::json;

use super::{Config, trust};
use crate::failure::Failure;
use crate::folders;
use crate::help;
use crate::run::RunFlags;
use crate::terminal::{DIM, PLAIN, Terminal, paint};

#[derive(Debug, Args)]
pub(crate) struct ConfigArguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The project's folder
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Let the project's jig.toml, as it is now, choose models, endpoints, confinement and tools
    #[command(after_help = help::CONFIG_TRUST)]
    Trust,
    /// Take that trust back
    #[command(after_help = help::CONFIG_DISTRUST)]
    Distrust,
    /// Write the built-in prompts into a folder, to edit and name with --prompts
    #[command(after_help = help::CONFIG_PROMPTS)]
    Prompts {
        /// Files that are already there are kept
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub(crate) fn config(arguments: ConfigArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let root = &arguments.root;
    folders::check_root(root)?;
    let (document, text) = match &arguments.action {
        None => {
            let config = Config::load(Some(root), &arguments.flags, terminal)?;
            for file in &config.files {
                terminal.say(DIM, &format!("read {}", file.display()));
            }
            let text = config.settings.to_toml();
            let settings: toml::Table = text.parse().map_err(Failure::usage)?;
            let files: Vec<_> = config.files.iter().map(|it| it.to_string_lossy()).collect();
            (json!({"settings": settings, "files": files, "withheld": config.withheld}), text)
        }
        Some(Action::Trust) => {
            let request = TrustRequest::load(root)?;
            trust()?.accept(&request)?;
            let granted = request.settings();
            let text = match granted.trim() {
                "" => format!("Nothing in {PROJECT_FILE} needs trust.\n"),
                granted => format!("Trusted until any of this changes:\n\n{granted}\n"),
            };
            let settings: toml::Table = granted.parse().map_err(Failure::usage)?;
            (json!({"trusted": true, "settings": settings}), text)
        }
        Some(Action::Distrust) => {
            let state = if trust()?.revoke(root)? { "is no longer" } else { "was not" };
            (json!({"trusted": false}), format!("{PROJECT_FILE} {state} trusted.\n"))
        }
        Some(Action::Prompts { folder }) => {
            let written = write_prompts(folder).map_err(|error| {
                Failure::usage(format!("cannot write in `{}`: {error}", folder.display()))
            })?;
            let text = format!("Wrote {} prompts in {}.\n", written.len(), folder.display());
            (json!({"written": written}), text)
        }
    };
    match terminal.is_json() {
        true => terminal.print_json(&document),
        false => terminal.print(&paint(PLAIN, &text)),
    }
    Ok(ExitCode::SUCCESS)
}

fn write_prompts(folder: &std::path::Path) -> std::io::Result<Vec<String>> {
    std::fs::create_dir_all(folder)?;
    let mut written = Vec::new();
    for (name, text) in Prompts::default().iter() {
        if folder.join(name).symlink_metadata().is_err() {
            std::fs::write(folder.join(name), text)?;
            written.push(name.to_string());
        }
    }
    Ok(written)
}
