use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What was measured, and with what.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Labels {
    /// The suite's name.
    pub suite: String,
    /// A hash of its tasks, and of their folders of hidden tests.
    pub suite_hash: String,
    /// How many it has, whether or not all were run.
    pub suite_tasks: usize,
    /// The commit of the tasks' project, with `+changes.HASH` if its tracked files differ from that.
    pub commit: Option<String>,
    /// Whether every task names a commit by its id, so that `commit` has no bearing on the results.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub pinned: bool,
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

/// A label that differs between two reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LabelChange {
    /// The label, or the key of a setting.
    pub name: String,
    /// Its value in the first, if it has one.
    pub a: Option<String>,
    /// The same in the second.
    pub b: Option<String>,
}

impl LabelChange {
    /// The name and both values, for people.
    pub(crate) fn cells(&self) -> [&str; 3] {
        let [a, b] = [&self.a, &self.b].map(|it| it.as_deref().unwrap_or("(none)"));
        [&self.name, a, b]
    }
}

impl Labels {
    /// Each label that differs, with its value here and in `other`.
    pub fn differences(&self, other: &Self) -> Vec<LabelChange> {
        let (here, there) = (self.flat(), other.flat());
        let names: BTreeSet<&String> = here.keys().chain(there.keys()).collect();
        let value = |all: &BTreeMap<String, String>, name: &String| {
            all.get(name).filter(|it| !it.is_empty()).cloned()
        };
        let change = |name: &String| LabelChange {
            name: name.clone(),
            a: value(&here, name),
            b: value(&there, name),
        };
        names.into_iter().map(change).filter(|it| it.a != it.b).collect()
    }

    /// A hash of those that bear on the results.
    pub fn hash(&self) -> String {
        let mut all = self.flat();
        all.retain(|name, _| !self.pinned || name != "commit");
        crate::hash(serde_json::json!(all).to_string())
    }

    /// What keeps results with these labels and with `other` apart, if anything does.
    pub(crate) fn mismatch(&self, other: &Self) -> Option<String> {
        let mut differences = self.differences(other);
        differences.retain(|it| !(self.pinned && other.pinned) || it.name != "commit");
        if differences.len() > 1 {
            differences.retain(|it| it.name != "config_hash");
        }
        let parts = differences.iter().map(LabelChange::cells);
        let parts = parts.map(|[name, a, b]| format!("{name} is {a}, not {b}"));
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
