//! `jig doctor`.

mod machine;
mod providers;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use jig_llm::Provider;
use jig_orchestrate::internal::{ModelsExt, provider_of};
use jig_orchestrate::settings::EMBEDDED;
use serde::Serialize;
use serde_json::json;

use crate::config::Config;
use crate::failure::{Failure, NO};
use crate::folders;
use crate::terminal::{DIM, GREEN, PLAIN, RED, Terminal, YELLOW, paint};

#[derive(Debug, Args)]
pub(crate) struct DoctorArguments {
    /// The providers to check, each of which must then work [default: all]
    #[arg(value_name = "PROVIDER")]
    providers: Vec<String>,
    /// Contact no server
    #[arg(long)]
    offline: bool,
    /// How long to wait for each server
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The project whose settings count
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// Not set up, which is no fault.
    Off,
    /// It works in part, or could not be proved.
    Warning,
    Failed,
}

#[derive(Debug, Serialize)]
struct Finding {
    name: String,
    status: Status,
    detail: String,
    advice: Option<String>,
}

impl Finding {
    fn new(name: &str, status: Status, detail: impl ToString) -> Self {
        Self { name: name.into(), status, detail: detail.to_string(), advice: None }
    }

    fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    fn painted(&self, width: usize) -> String {
        let (style, word) = match self.status {
            Status::Ok => (GREEN, "ok"),
            Status::Off => (DIM, "off"),
            Status::Warning => (YELLOW, "warning"),
            Status::Failed => (RED, "failed"),
        };
        let advice =
            self.advice.as_ref().map(|it| paint(DIM, &format!(": {it}"))).unwrap_or_default();
        let line =
            paint(PLAIN, &format!("{:width$} {}", self.name, self.detail.trim_end_matches('.')));
        format!("{} {line}{advice}\n", paint(style, &format!("{word:7}")))
    }
}

pub(crate) async fn doctor(
    arguments: DoctorArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    folders::check_root(&arguments.root)?;
    let config = Config::load(Some(&arguments.root), &(), terminal)?;
    let models = crate::models::with_keys(&config.settings)?;
    let names = arguments.providers.iter().map(|name| provider_of(name));
    let (embedded, served): (Vec<_>, Vec<_>) = names.partition(|name| *name == EMBEDDED);
    let named: Result<Vec<Provider>, _> = served.iter().map(|name| models.provider(name)).collect();
    let (mut chosen, are_named) = (named?, !arguments.providers.is_empty());
    if !are_named {
        let all = config.settings.providers().into_iter().filter(|it| it.base_url().is_some());
        // One whose header lacks its variable is still worth a line.
        chosen.extend(all.map(|it| models.provider(it.name()).unwrap_or(it)));
    }

    terminal.busy("checking");
    let patience = (!arguments.offline).then(|| Duration::from_secs(arguments.timeout.into()));
    let keys_of = |provider: &Provider| models.keys(provider, served.len() == 1);
    let mut findings = providers::examine(&chosen, keys_of, patience).await;
    if !embedded.is_empty() {
        findings.push(Finding::new(EMBEDDED, Status::Ok, "it needs no key and no server"));
    }
    for finding in findings.iter_mut().filter(|it| are_named && it.status == Status::Off) {
        finding.status = Status::Failed;
    }
    findings.extend(machine::examine(&config));

    let default = provider_of(models.main());
    let is_ok = findings.iter().all(|it| it.status != Status::Failed);
    if terminal.is_json() {
        terminal.print_json(&json!({"ok": is_ok, "default_provider": default, "checks": findings}));
    } else {
        let width = findings.iter().map(|it| it.name.chars().count()).max().unwrap_or_default();
        terminal.print(&findings.iter().map(|it| it.painted(width)).collect::<String>());
        terminal.print(&paint(PLAIN, &format!("\nWith no --model, Jig uses {}.\n", models.main())));
    }
    Ok(if is_ok { ExitCode::SUCCESS } else { NO.into() })
}
