//! Checks keys and servers by asking for their lists of models, which costs nothing.

use std::time::Duration;

use futures::future::join_all;
use jig_llm::{Error, ErrorKind, HttpModel, Provider};
use jig_orchestrate::internal::Key;

use super::{Finding, Status};

const MODELS_NAMED: usize = 3;

/// With no `patience`, nothing is sent.
pub(super) async fn examine(
    providers: &[Provider],
    keys_of: impl Fn(&Provider) -> Vec<Key>,
    patience: Option<Duration>,
) -> Vec<Finding> {
    let mut probes = Vec::new();
    for provider in providers {
        let keys = keys_of(provider);
        if keys.is_empty() {
            probes.push(Probe { provider, key: None, label: String::new() });
        }
        let is_pool = keys.len() > 1;
        for (number, key) in (1..).zip(keys) {
            let place = if is_pool { format!("key {number}, in ") } else { String::new() };
            probes.push(Probe {
                provider,
                label: format!("{place}{}", key.variable()),
                key: Some(key),
            });
        }
    }
    join_all(probes.iter().map(|probe| probe.examine(patience))).await
}

struct Probe<'a> {
    provider: &'a Provider,
    key: Option<Key>,
    /// Tells the user which key this is, without showing any of it.
    label: String,
}

impl Probe<'_> {
    async fn examine(&self, patience: Option<Duration>) -> Finding {
        let (name, variable) = (self.provider.name(), self.provider.key_variables().next());
        let is_hosted = self.provider.default_model().is_some() || !self.provider.is_local();
        // Ollama needs no key on another machine either.
        let needs_key = is_hosted && !Provider::named(name).is_some_and(Provider::is_local);
        if let Some(variable) = variable.filter(|_| self.key.is_none() && needs_key) {
            return self.finding(Status::Off, "no key").advise(format!("set {variable}"));
        }
        let Some(patience) = patience else {
            return self.finding(Status::Warning, "not tried").advise("leave out --offline");
        };
        let builder = HttpModel::builder(format!("{name}/any")).provider(self.provider.clone());
        let model = match builder.api_key(self.key.as_ref().map_or("", Key::expose)).build() {
            Ok(model) => model,
            Err(error) => return self.failure(&error),
        };
        let listed = match list(&model, patience).await {
            Ok(listed) => listed,
            Err(error) => return self.failure(&error),
        };
        if self.key.is_some() && is_hosted && list(&model.for_api_key(""), patience).await.is_ok() {
            let detail =
                "the server answers, but it lists its models to anyone, so the key is unproven";
            return self.finding(Status::Warning, detail).advise(self.trial());
        }
        if listed.is_empty() {
            let advice = if name == "ollama" { "run `ollama pull MODEL`" } else { "load one" };
            return self.finding(Status::Warning, "it serves no model").advise(advice);
        }
        let mut names = listed.iter().take(MODELS_NAMED).cloned().collect::<Vec<_>>().join(", ");
        if listed.len() > MODELS_NAMED {
            names += &format!(" and {} more", listed.len() - MODELS_NAMED);
        }
        self.finding(Status::Ok, format!("serves {names}"))
    }

    fn failure(&self, error: &Error) -> Finding {
        let (name, failed) = (self.provider.name(), self.finding(Status::Failed, error));
        match error.kind() {
            ErrorKind::Unreachable if self.provider.is_local() => {
                let start = match name {
                    "ollama" => "run `ollama serve`",
                    "llamacpp" => "run `llama-server --model FILE`",
                    "vllm" => "run `vllm serve MODEL`",
                    _ => "start it",
                };
                Finding {
                    status: Status::Off,
                    ..failed.advise(format!("{start}, or set its base_url"))
                }
            }
            ErrorKind::Unreachable => {
                failed.advise("check the network, HTTPS_PROXY and its base_url")
            }
            ErrorKind::Auth if self.key.is_some() => failed.advise("replace the key"),
            ErrorKind::Auth => match self.provider.key_variables().next() {
                Some(variable) => failed.advise(format!("set {variable}")),
                None => failed.advise("set JIG_API_KEY, or name a variable in its key_variables"),
            },
            ErrorKind::Quota => {
                failed.advise("add credit, or wait for the allowance to be renewed")
            }
            ErrorKind::Transient => failed.advise("try again later"),
            ErrorKind::Config => failed.advise("correct the key or config.toml"),
            // Not every server lists its models, and the port may be another program's.
            _ => Finding { status: Status::Warning, ..failed.advise(self.trial()) },
        }
    }

    fn trial(&self) -> String {
        let model = if self.provider.default_model().is_some() { "" } else { "/MODEL" };
        format!("try `jig ask --model {}{model} Hello`", self.provider.name())
    }

    fn finding(&self, status: Status, detail: impl std::fmt::Display) -> Finding {
        let key = if self.key.is_some() { format!("({}) ", self.label) } else { String::new() };
        Finding::new(self.provider.name(), status, format!("{key}{detail}"))
    }
}

async fn list(model: &HttpModel, patience: Duration) -> Result<Vec<String>, Error> {
    let late =
        || Error::new(ErrorKind::Transient, format!("no answer in {} s", patience.as_secs()));
    tokio::time::timeout(patience, model.list_models()).await.unwrap_or_else(|_| Err(late()))
}
