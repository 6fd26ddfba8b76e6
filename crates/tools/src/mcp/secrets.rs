use std::ffi::OsString;

use super::Problem;

/// Shorter values, such as `1` or `debug`, are no secrets and occur everywhere.
const SHORTEST: usize = 8;

pub(super) type Lookup<'a> = &'a (dyn Fn(&str) -> Option<OsString> + Sync);

/// The values that a server was given, so that they can be taken out of what it says.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<(String, String)>);

impl Secrets {
    /// Reads the variable `name`, which `setting` gave.
    pub(super) fn take(
        &mut self,
        setting: &str,
        name: &str,
        lookup: Lookup<'_>,
    ) -> Result<OsString, Problem> {
        let unset = || Problem::Config(format!("{setting}: {}", crate::variables::unset(name)));
        let value = lookup(name).ok_or_else(unset)?;
        let text = value.to_string_lossy();
        // A header's value may be a scheme and a token, of which a server repeats only the token.
        let token = text.split_whitespace().next_back().unwrap_or_default();
        for secret in [text.trim(), token] {
            self.hide(secret, &format!("[${name}]"));
        }
        Ok(value)
    }

    pub(super) fn hide(&mut self, secret: &str, shown_as: &str) {
        if secret.len() >= SHORTEST {
            self.0.push((secret.to_owned(), shown_as.to_owned()));
        }
    }

    pub(super) fn scrub(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (secret, shown)| text.replace(secret, shown))
    }
}
