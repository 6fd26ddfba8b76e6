//! Who may call what.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Effect;

/// The part that a model plays in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Reads, to decide what to do.
    Planner,
    /// Reads, to answer a question.
    Explorer,
    /// Reads and runs the checks.
    Reviewer,
    /// Reads, writes and runs commands.
    Implementer,
}

impl Role {
    /// Whether a tool with this effect is in keeping with the role.
    fn suits(self, effect: Effect) -> bool {
        match self {
            Self::Planner | Self::Explorer => effect.is_read_only(),
            Self::Reviewer => effect.is_read_only() || effect == Effect::Check,
            Self::Implementer => true,
        }
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Planner => "planner",
            Self::Explorer => "explorer",
            Self::Reviewer => "reviewer",
            Self::Implementer => "implementer",
        })
    }
}

/// What happens to a call, from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// It runs.
    Allow,
    /// It runs if the [`Approver`](crate::Approver) agrees.
    Ask,
    /// It does not run, and the tool is not offered.
    Refuse,
}

/// Grants by role and tool. What nothing grants is refused.
///
/// Each [`Role`] starts with the tools whose [`Effect`] suits it, except those that reach the
/// network or another program. Rules name a tool, with `*` for any text, and the strictest
/// rule that matches wins. As TOML:
///
/// ```toml
/// allow = ["fetch"]
/// ask = ["run_command"]
/// refuse = ["delete_file"]
///
/// [roles.reviewer]
/// allow = ["tracker_*"]
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    closed: bool,
    // Not a flattened `Rules`, with which serde would let a misspelt `refuse` pass unseen.
    allow: Vec<String>,
    ask: Vec<String>,
    refuse: Vec<String>,
    roles: BTreeMap<Role, Rules>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    allow: Vec<String>,
    ask: Vec<String>,
    refuse: Vec<String>,
}

impl Policy {
    /// Each role has the tools that suit it, and no more.
    pub fn new() -> Self {
        Self::default()
    }

    /// No role has any tool until a rule grants it.
    pub fn closed() -> Self {
        Self { closed: true, ..Self::default() }
    }

    /// Adds a rule for every role. It grants a role only tools that suit it, so it never lets a
    /// planner write.
    #[must_use]
    pub fn grant(mut self, permission: Permission, tools: impl Into<String>) -> Self {
        match permission {
            Permission::Allow => self.allow.push(tools.into()),
            Permission::Ask => self.ask.push(tools.into()),
            Permission::Refuse => self.refuse.push(tools.into()),
        }
        self
    }

    /// Adds a rule for one role, which can grant it any tool.
    #[must_use]
    pub fn grant_to(
        mut self,
        role: Role,
        permission: Permission,
        tools: impl Into<String>,
    ) -> Self {
        let rules = self.roles.entry(role).or_default();
        match permission {
            Permission::Allow => rules.allow.push(tools.into()),
            Permission::Ask => rules.ask.push(tools.into()),
            Permission::Refuse => rules.refuse.push(tools.into()),
        }
        self
    }

    /// What happens when `role` calls the tool of this name and effect.
    pub fn permission(&self, role: Role, tool: &str, effect: Effect) -> Permission {
        let rules = self.roles.get(&role);
        let own = rules.and_then(|it| strictest(tool, [&it.allow, &it.ask, &it.refuse]));
        if own.is_none() && !role.suits(effect) {
            return Permission::Refuse;
        }
        let needs_grant = self.closed || matches!(effect, Effect::Network | Effect::External);
        let otherwise = if needs_grant { Permission::Refuse } else { Permission::Allow };
        own.max(strictest(tool, [&self.allow, &self.ask, &self.refuse])).unwrap_or(otherwise)
    }
}

fn strictest(tool: &str, [allow, ask, refuse]: [&Vec<String>; 3]) -> Option<Permission> {
    [(refuse, Permission::Refuse), (ask, Permission::Ask), (allow, Permission::Allow)]
        .into_iter()
        .find(|(patterns, _)| patterns.iter().any(|pattern| matches(pattern, tool)))
        .map(|(_, permission)| permission)
}

/// Whether `name` fits `pattern`, in which `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    between
        .and_then(|name| middle.split('*').try_fold(name, |name, it| Some(name.split_once(it)?.1)))
        .is_some()
}
