//! The built-in providers and prices, with those of the settings laid over them.

use std::collections::BTreeMap;

use jig_llm::layers::Prices;
use jig_llm::{Price, Provider};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::Settings;
use super::models::{EMBEDDED, provider_of};
use crate::Error;

/// A provider as it was written, since a [`Provider`] cannot be written out again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Written(pub(super) Table);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a price such as { input = 0.3, output = 1.2 }")]
pub(super) struct Rates {
    input: Dollars,
    cached: Option<Dollars>,
    cache_write: Option<Dollars>,
    output: Dollars,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
struct Dollars(f64);

/// Reads only the providers of a file, as what they are, so that a mistake in one has its place.
#[derive(Deserialize)]
pub(super) struct OnlyProviders {
    #[serde(default, rename = "providers")]
    _providers: BTreeMap<String, Provider>,
}

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        let is_valid = amount.is_finite() && amount >= 0.0;
        is_valid.then_some(Self(amount)).ok_or("expected US dollars per million tokens, 0 or more")
    }
}

impl Written {
    pub(super) fn provider(&self, name: &str) -> Result<Provider, String> {
        let provider: Provider =
            self.0.clone().try_into().map_err(|it: toml::de::Error| it.message().to_owned())?;
        if name.is_empty() || name.contains('/') || [EMBEDDED, super::COUNCIL].contains(&name) {
            return Err(format!("a provider cannot be called `{name}`"));
        }
        if provider.default_model().is_some_and(|model| model.trim().is_empty()) {
            return Err(format!("the default_model of `{name}` is empty"));
        }
        match provider.base_url() {
            Some(url) if !["http://", "https://"].iter().any(|it| url.starts_with(it)) => {
                Err(format!("the base_url of `{name}` must start with http:// or https://"))
            }
            None if Provider::named(name).is_none() => {
                Err(format!("`{name}` is not built in, so it needs a base_url"))
            }
            _ => Ok(provider.with_name(name)),
        }
    }
}

impl Settings {
    /// Every provider, the built-in ones first.
    pub fn providers(&self) -> Vec<Provider> {
        let mut all = Provider::all().to_vec();
        // Each was checked when its layer was added.
        for provider in self.providers.iter().filter_map(|(name, it)| it.provider(name).ok()) {
            match all.iter_mut().find(|known| known.name() == provider.name()) {
                Some(known) => *known = provider,
                None => all.push(provider),
            }
        }
        all
    }

    /// The provider of `model`, which is `PROVIDER/MODEL` or `PROVIDER`.
    pub fn provider(&self, model: &str) -> Result<Provider, Error> {
        let (name, all) = (provider_of(model), self.providers());
        all.iter().find(|provider| provider.name() == name).cloned().ok_or_else(|| {
            let known: Vec<_> = all.iter().map(Provider::name).chain([EMBEDDED]).collect();
            Error::setup(format!(
                "unknown provider `{name}`: write PROVIDER/MODEL, with one of {}. For any other server, use custom/MODEL with --base-url",
                known.join(", ")
            ))
        })
    }

    /// What models charge.
    pub fn prices(&self) -> Prices {
        self.prices.iter().fold(Prices::default(), |prices, (name, rates)| {
            let Rates { input, cached, cache_write, output } = *rates;
            let price = Price::per_million(input.0, cached.unwrap_or(input).0, output.0);
            prices.with(name, price.with_cache_write(cache_write.unwrap_or(input).0))
        })
    }
}

/// The path of the first key that is wrong, and why.
pub(super) fn check(settings: &Settings) -> Result<(), ([String; 2], String)> {
    for (name, written) in &settings.providers {
        written.provider(name).map_err(|why| (["providers".into(), name.clone()], why))?;
    }
    for name in settings.prices.keys() {
        // A price under a misspelt name would silently cap nothing.
        let is_known = provider_of(name) == EMBEDDED || settings.provider(name).is_ok();
        if !name.contains('/') || !is_known {
            let why = format!("`{name}` is not \"PROVIDER/MODEL\" with a known provider");
            return Err((["prices".into(), name.clone()], why));
        }
    }
    Ok(())
}
