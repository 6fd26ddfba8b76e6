//! Another program as the agent under test.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use jig_agent::Limits;
use jig_eval::{Upstream, WithCommand};
use jig_orchestrate::internal::ModelsExt;
use jig_orchestrate::settings::Settings;

use crate::failure::Failure;
use crate::terminal::Terminal;

/// What a shell exits with when it cannot start a command.
const CANNOT_START: u8 = 126;

/// The agent, and the name of its model if that has no known price. Only a model that the user has
/// named is offered to the command.
pub(super) fn agent(
    line: &str,
    settings: &Settings,
) -> Result<(WithCommand, Option<String>), Failure> {
    let given = &settings.limits;
    let limits = Limits::none().cost(given.cost).tokens(given.tokens.get());
    let limits = given.steps.map_or(limits, |steps| limits.steps(steps.get()));
    let mut agent = WithCommand::new(line).limits(limits);
    if let Some(seconds) = given.time {
        agent = agent.timeout(Duration::from_secs(seconds.get()));
    }
    let Some(name) = &settings.model.name else { return Ok((agent, None)) };

    let models = crate::models::with_keys(settings)?;
    if models.is_embedded(name) {
        return Err(Failure::usage(
            "the embedded model runs inside Jig, and cannot serve a command",
        ));
    }
    let provider = models.provider(name)?;
    let needs = |what| Failure::usage(format!("the {} provider needs {what}", provider.name()));
    let url = settings.model.base_url.as_deref().or(provider.base_url());
    let model = name.split_once('/').map(|(_, model)| model).or(provider.default_model());
    let model = model.ok_or_else(|| needs("a model's name"))?;
    let mut upstream = Upstream::new(url.ok_or_else(|| needs("--base-url"))?, model)?;
    if let Some(key) = models.keys(&provider, true).first() {
        upstream = upstream.api_key(key.expose());
    }
    let full_name = format!("{}/{model}", provider.name());
    let price = settings.prices().of(&full_name);
    let upstream = price.into_iter().fold(upstream, Upstream::price);
    let jig = std::env::current_exe().map_err(Failure::usage)?;
    let agent = agent.upstream(upstream).relayed_by(jig, ["eval", "relay", "--"]);
    Ok((agent, price.is_none().then_some(full_name)))
}

pub(super) async fn relay(arguments: &[OsString], terminal: &Terminal) -> ExitCode {
    let code = jig_eval::relay(arguments).await.inspect_err(|it| terminal.error(&it.to_string()));
    code.unwrap_or(CANNOT_START).into()
}
