//! The flags that every command with a model takes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use jig_llm::Api;
use jig_orchestrate::Error;
use jig_orchestrate::settings::{COUNCIL, Layers};

use crate::config::{Flags, SetIfGiven};

const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(Debug, Args)]
#[command(next_help_heading = "Model")]
pub(crate) struct ModelArguments {
    /// PROVIDER/MODEL, or PROVIDER for its default model [default: the first provider whose key is set, else embedded]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// A model to ask when those before it fail; may be repeated
    #[arg(long = "fallback", value_name = "MODEL", value_parser = NonEmptyStringValueParser::new())]
    fallbacks: Vec<String>,
    /// A member of a council that answers in place of one model; give two or more
    #[arg(long, value_name = "MODEL", conflicts_with = "model", value_parser = NonEmptyStringValueParser::new())]
    council: Vec<String>,
    /// Chooses when the council's members disagree [default: the first member]
    #[arg(long, value_name = "MODEL", value_parser = NonEmptyStringValueParser::new())]
    council_merger: Option<String>,
    /// How hard the model thinks [default: the provider's]
    #[arg(long, value_name = "LEVEL", value_parser = EFFORTS)]
    effort: Option<String>,
    /// The most tokens in a reply, reasoning included [default: 4096 on a local server, else the provider's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_output_tokens: Option<u32>,
    /// Describe tools in the prompt, for a model or server that ignores them
    #[arg(long)]
    text_tools: bool,
    /// Save every request and reply
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Answer from a recording, in place of any model
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    pub(crate) replay: Option<PathBuf>,
    #[command(flatten)]
    endpoint: EndpointArguments,
    /// How often a transient failure is tried again [default: 3 for ask, 5 for run]
    #[arg(long, value_name = "N", help_heading = "Endpoint")]
    retries: Option<u32>,
    /// The most that one call waits between tries, in all [default: 6 for ask, 120 for run]
    #[arg(long, value_name = "SECONDS", help_heading = "Endpoint")]
    max_wait: Option<u32>,
    /// How long a server may send nothing [default: 300 for a hosted stream, else 600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Endpoint")]
    idle_timeout: Option<u32>,
}

// These are for the provider that `--model` names, and never reach another.
#[derive(Debug, Args)]
#[command(next_help_heading = "Endpoint")]
struct EndpointArguments {
    /// Replaces the provider's own address
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Replaces the provider's own protocol
    #[arg(long, value_parser = PossibleValuesParser::new(Api::ALL.iter().map(|it| it.as_str())))]
    api: Option<String>,
    /// An extra header; may be repeated
    #[arg(long = "header", value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// An extra field of the request, as JSON or plain text; may be repeated
    #[arg(long = "body", value_name = "NAME=VALUE")]
    fields: Vec<String>,
    /// The only OpenRouter hosts to use, in order
    #[arg(long, value_name = "HOST,...", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    pin: Vec<String>,
}

impl Flags for ModelArguments {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        let endpoint = &self.endpoint;
        let members = Some(&self.council).filter(|it| !it.is_empty());
        let mut layers = layers
            .set_given("model.name", members.map(|_| COUNCIL).or(self.model.as_deref()))?
            .set_given("council.members", members)?
            .set_given("council.merger", self.council_merger.as_ref())?
            .set_given("model.fallbacks", Some(&self.fallbacks).filter(|it| !it.is_empty()))?
            .set_given("model.effort", self.effort.as_ref())?
            .set_given("model.max_output_tokens", self.max_output_tokens)?
            .set_given("model.text_tools", self.text_tools.then_some(true))?
            .set_given("model.retries", self.retries)?
            .set_given("model.max_wait", self.max_wait)?
            .set_given("model.idle_timeout", self.idle_timeout)?
            .set_given("model.base_url", endpoint.base_url.as_ref())?
            .set_given("model.api", endpoint.api.as_ref())?
            .set_given("model.pin", Some(&endpoint.pin).filter(|it| !it.is_empty()))?;
        for header in &endpoint.headers {
            // Not left to clap, whose message would repeat what may be a secret.
            let (name, value) = header
                .split_once(':')
                .ok_or_else(|| Error::Setup("--header takes 'NAME: VALUE'".into()))?;
            layers = layers.set("model.headers", BTreeMap::from([(name.trim(), value.trim())]))?;
        }
        endpoint.fields.iter().try_fold(layers, |layers, field| layers.push("model.body", field))
    }
}
