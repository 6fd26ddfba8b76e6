//! How a project wants to be reviewed. All of it comes from the base branch.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use crate::text::clip;
use crate::{Change, Error, ErrorKind, Forge, Severity, versioned};

const VERSION: u32 = 1;
const SETTINGS: &str = ".jig/review.toml";
const SHARED: &str = "AGENTS.md";
const PROSE: [&str; 2] = [".jig/review.md", SHARED];
const MOST_RULE_CHARACTERS: usize = 8_000;
const MOST_RULES: usize = 50;
const GENERATED: [&str; 7] =
    ["*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum", "*.min.js", "*.min.css", "*.map"];

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    #[serde(rename = "version")]
    _version: u32,
    ignore: Vec<String>,
    floor: Severity,
    confidence: f64,
    inline: usize,
    suggestions: bool,
    checks: Vec<String>,
    rules: Vec<Scoped>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Scoped {
    paths: Vec<String>,
    text: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            _version: VERSION,
            ignore: Vec::new(),
            floor: Severity::Low,
            confidence: 0.6,
            inline: 20,
            suggestions: true,
            checks: Vec::new(),
            rules: Vec::new(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Rules {
    ignore: GlobSet,
    pub(crate) floor: Severity,
    pub(crate) confidence: f64,
    /// The most comments in one review. The rest are listed in its summary.
    pub(crate) inline: usize,
    pub(crate) suggestions: bool,
    /// What a fix must pass.
    pub(crate) checks: Vec<String>,
    rules: Vec<Rule>,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) source: String,
    pub(crate) text: String,
    paths: Option<GlobSet>,
}

impl Rules {
    pub(crate) async fn load(forge: &dyn Forge, change: &Change) -> Result<Self, Error> {
        let settings = forge.base_file(change, SETTINGS).await?.unwrap_or_default();
        let bad = |why| Error::config(format!("{SETTINGS} on the base branch {why}"));
        let settings = versioned::toml(&settings, VERSION).map_err(bad)?;
        let mut rules = Self::new(settings).map_err(|why| bad(format!("has a mistake: {why}")))?;
        for path in PROSE {
            let text = match forge.base_file(change, path).await {
                // Other tools own this file, so its state is no reason to stop every review.
                Err(error) if path == SHARED && error.kind() == ErrorKind::Config => None,
                text => text?,
            };
            let text = text.map(|text| clip(text.trim(), MOST_RULE_CHARACTERS));
            rules.rules.extend(text.map(|text| Rule { source: path.into(), text, paths: None }));
        }
        Ok(rules)
    }

    fn new(settings: Settings) -> Result<Self, String> {
        if !(0.0..=1.0).contains(&settings.confidence) {
            return Err("confidence must be from 0 to 1".into());
        }
        if !(1..=200).contains(&settings.inline) {
            return Err("inline must be from 1 to 200".into());
        }
        if settings.rules.len() > MOST_RULES {
            return Err(format!("it has more than {MOST_RULES} rules"));
        }
        let rules = settings.rules.iter().zip(1..).map(|(rule, number)| {
            Ok(Rule {
                source: format!("{SETTINGS}, rule {number}"),
                text: clip(rule.text.trim(), MOST_RULE_CHARACTERS),
                paths: Some(globs(rule.paths.iter().map(String::as_str))?),
            })
        });
        Ok(Self {
            ignore: globs(settings.ignore.iter().map(String::as_str).chain(GENERATED))?,
            rules: rules.collect::<Result<_, String>>()?,
            floor: settings.floor,
            confidence: settings.confidence,
            inline: settings.inline,
            suggestions: settings.suggestions,
            checks: settings.checks,
        })
    }

    pub(crate) fn ignores(&self, path: &str) -> bool {
        self.ignore.is_match(path)
    }

    /// The rules that bear on any of `paths`.
    pub(crate) fn for_paths(&self, paths: &[&str]) -> Vec<&Rule> {
        let applies = |set: &GlobSet| paths.iter().any(|path| set.is_match(path));
        self.rules.iter().filter(|rule| rule.paths.as_ref().is_none_or(applies)).collect()
    }
}

/// As in `.gitignore`: a pattern without a slash matches at any depth, and a folder holds its files.
fn globs<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.map(|pattern| pattern.trim_end_matches('/')) {
        let start = if pattern.contains('/') { "" } else { "**/" };
        for end in ["", "/**"] {
            let whole = format!("{start}{}{end}", pattern.trim_start_matches('/'));
            let glob = GlobBuilder::new(&whole).literal_separator(true).build();
            set.add(glob.map_err(|error| format!("`{pattern}`: {}", error.kind()))?);
        }
    }
    set.build().map_err(|error| error.to_string())
}
