use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What was measured, and with what.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Labels {
    /// The suite's name.
    pub suite: String,
    /// A hash of its tasks.
    pub suite_hash: String,
    /// How many it has, whether or not all were run.
    pub suite_tasks: usize,
    /// The commit of the tasks' project, with `+changes` if its files differ from that.
    pub commit: Option<String>,
    /// The [name](crate::Identity::name) of the agent under test.
    pub agent: String,
    /// Its models.
    pub models: Vec<String>,
    /// A hash of `settings`.
    pub config_hash: String,
    /// Its [settings](crate::Identity::settings).
    pub settings: BTreeMap<String, String>,
    /// The version of Jig.
    pub jig_version: String,
}

impl Labels {
    /// Each label that differs, with its value here and in `other`.
    pub fn differences(&self, other: &Self) -> Vec<[String; 3]> {
        let (here, there) = (self.flat(), other.flat());
        let names: BTreeSet<&String> = here.keys().chain(there.keys()).collect();
        let value = |all: &BTreeMap<String, String>, name: &String| {
            all.get(name).filter(|it| !it.is_empty()).map_or("(none)", String::as_str).to_owned()
        };
        let rows = names.into_iter().map(|it| [it.clone(), value(&here, it), value(&there, it)]);
        rows.filter(|[_, here, there]| here != there).collect()
    }

    /// A hash of them all.
    pub fn hash(&self) -> String {
        crate::hash(serde_json::json!(self.flat()).to_string())
    }

    /// The differences in a sentence, if there are any.
    pub(crate) fn mismatch(&self, other: &Self) -> Option<String> {
        let mut differences = self.differences(other);
        if differences.len() > 1 {
            differences.retain(|[name, ..]| name != "config_hash");
        }
        let parts = differences.iter().map(|[name, a, b]| format!("{name} is {a}, not {b}"));
        (!differences.is_empty()).then(|| parts.collect::<Vec<_>>().join("; "))
    }

    fn flat(&self) -> BTreeMap<String, String> {
        let own = [
            ("suite", self.suite.clone()),
            ("suite_hash", self.suite_hash.clone()),
            ("commit", self.commit.clone().unwrap_or_default()),
            ("agent", self.agent.clone()),
            ("models", self.models.join(", ")),
            ("config_hash", self.config_hash.clone()),
            ("jig_version", self.jig_version.clone()),
        ];
        self.settings.clone().into_iter().chain(own.map(|(name, it)| (name.into(), it))).collect()
    }
}
