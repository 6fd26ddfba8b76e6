use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, future};
use serde_json::Value;

use crate::{
    Approval, Approver, Error, Output, Permission, Policy, Role, Tool, arguments, call, names,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_OUTPUT_BYTES: usize = 50_000;

/// The tools that a model may call. Any other call is refused.
///
/// Until it has a [`role`](Self::role) or a [`policy`](Self::policy), adding a tool grants it.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Entry>,
    role: Option<Role>,
    policy: Option<Policy>,
    approver: Option<Arc<dyn Approver>>,
    timeout: Option<Duration>,
    max_output_bytes: Option<usize>,
}

#[derive(Clone)]
struct Entry {
    tool: Arc<dyn Tool>,
    /// What the registry that it was merged from allowed.
    at_best: Permission,
}

/// A call that has been understood and permitted.
pub(crate) struct Admitted {
    tool: Arc<dyn Tool>,
    arguments: Value,
    limit: Duration,
    most_bytes: usize,
}

impl Registry {
    /// A registry that allows nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `tool`, in place of any other of the same name.
    #[must_use]
    pub fn with(mut self, tool: impl Tool + 'static) -> Self {
        self.insert(Entry { tool: Arc::new(tool), at_best: Permission::Allow });
        self
    }

    /// Takes away the tool `name`, if there is one.
    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.entries.retain(|entry| entry.tool.name() != name);
        self
    }

    /// Adds the tools of `other`, in place of any of the same names.
    ///
    /// Merging never widens a permission: they answer to this registry's policy, and stay as
    /// restricted as they were. The approver and limits of `other` serve if this has none.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        for entry in &other.entries {
            self.insert(Entry { tool: Arc::clone(&entry.tool), at_best: other.permission(entry) });
        }
        self.approver = self.approver.or(other.approver);
        self.timeout = self.timeout.or(other.timeout);
        self.max_output_bytes = self.max_output_bytes.or(other.max_output_bytes);
        self
    }

    /// Says who is calling. With a policy and no role, that is the implementer.
    #[must_use]
    pub fn role(mut self, role: Role) -> Self {
        self.role = Some(role);
        self
    }

    /// Sets the grants. With a role and no policy, they are those of [`Policy::new`].
    #[must_use]
    pub fn policy(mut self, policy: Policy) -> Self {
        self.policy = Some(policy);
        self
    }

    /// Sets who decides the calls that need approval. Without one they are refused.
    #[must_use]
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.approver = Some(Arc::new(approver));
        self
    }

    /// Sets the time limit for tools that have none of their own. The default is two minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Sets how many bytes of a result or an error are kept, half from each end. The default is
    /// 50,000. A [final](Output::finish) answer is never cut.
    #[must_use]
    pub fn max_output_bytes(mut self, bytes: usize) -> Self {
        self.max_output_bytes = Some(bytes);
        self
    }

    /// The tools to offer the model, in the order they were added: those that a call could reach.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Tool> {
        self.entries.iter().filter(|entry| self.is_offered(entry)).map(|entry| &*entry.tool)
    }

    /// The offered tool that a call of `name` would reach.
    pub fn get(&self, name: &str) -> Option<&dyn Tool> {
        self.find(name).filter(|entry| self.is_offered(entry)).map(|entry| &*entry.tool)
    }

    /// Calls the tool `name`. A tool that panics or hangs fails this call only, and dropping the
    /// future cancels it.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Output, Error> {
        self.admit(name, arguments).await?.run(future::pending(), |_| {}).await
    }

    /// The one place where a call is permitted.
    pub(crate) async fn admit(&self, name: &str, arguments: Value) -> Result<Admitted, Error> {
        let entry = self.find(name).ok_or_else(|| self.unknown(name))?;
        let (tool, name) = (Arc::clone(&entry.tool), entry.tool.name());
        if !self.is_offered(entry) {
            let why = match self.permission(entry) {
                Permission::Ask => "needs approval, and there is nobody to ask",
                _ => "is not allowed for you",
            };
            return Err(Error::refused(format!("{name} {why}; {}", self.menu())).because("policy"));
        }
        let schema = tool.parameters();
        let mut arguments = arguments::mend(arguments, &schema)
            .map_err(|problem| arguments::rejected(name, &problem, &schema))?;
        if let (Permission::Ask, Some(approver)) = (self.permission(entry), &self.approver) {
            let role = self.role.unwrap_or(Role::Implementer);
            let request = Approval { tool: name.into(), arguments, effect: tool.effect(), role };
            let answer = AssertUnwindSafe(approver.approve(&request)).catch_unwind().await;
            if !answer.unwrap_or(false) {
                let message = format!("the user declined this call of {name}; try another way");
                return Err(Error::refused(message).because("declined"));
            }
            arguments = request.arguments;
        }
        let limit = tool.timeout().or(self.timeout).unwrap_or(DEFAULT_TIMEOUT);
        let most_bytes = self.max_output_bytes.unwrap_or(DEFAULT_OUTPUT_BYTES);
        Ok(Admitted { tool, arguments, limit, most_bytes })
    }

    fn insert(&mut self, entry: Entry) {
        self.entries.retain(|other| other.tool.name() != entry.tool.name());
        self.entries.push(entry);
    }

    fn permission(&self, entry: &Entry) -> Permission {
        if self.role.is_none() && self.policy.is_none() {
            return entry.at_best;
        }
        let (role, standard) = (self.role.unwrap_or(Role::Implementer), Policy::new());
        let policy = self.policy.as_ref().unwrap_or(&standard);
        policy.permission(role, entry.tool.name(), entry.tool.effect()).max(entry.at_best)
    }

    fn is_offered(&self, entry: &Entry) -> bool {
        match self.permission(entry) {
            Permission::Allow => true,
            Permission::Ask => self.approver.is_some(),
            Permission::Refuse => false,
        }
    }

    fn find(&self, name: &str) -> Option<&Entry> {
        let named = |name: &str| self.entries.iter().find(|entry| entry.tool.name() == name);
        named(name).or_else(|| {
            // Some models leak the namespace that their chat template puts tools in.
            let name = name.trim().trim_start_matches("functions.");
            named(names::respelled(name, self.entries.iter().map(|entry| entry.tool.name()))?)
        })
    }

    fn unknown(&self, name: &str) -> Error {
        let guess = names::nearest(name, self.iter().map(Tool::name));
        let guess = guess.map(|guess| format!(" (did you mean `{guess}`?)")).unwrap_or_default();
        let message = format!("there is no tool `{}`{guess}; {}", names::echo(name), self.menu());
        Error::malformed(message).because("unknown_tool")
    }

    fn menu(&self) -> String {
        let names: Vec<&str> = self.iter().map(Tool::name).collect();
        if names.is_empty() {
            return "you have no tools".into();
        }
        format!("the tools are: {}", names.join(", "))
    }
}

impl Admitted {
    pub(crate) async fn run(
        self,
        stop: impl Future<Output = ()>,
        on_progress: impl Fn(&str),
    ) -> Result<Output, Error> {
        let cut = |text: &str| ends(text, self.most_bytes);
        match call::run(self.tool, self.arguments, self.limit, stop, on_progress).await {
            Ok(output) if output.is_final() => Ok(output),
            Ok(output) => Ok(cut(output.text()).into()),
            Err(error) => Err(error.reworded(cut)),
        }
    }
}

/// `text`, without its middle if it is too long.
fn ends(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text.to_owned();
    }
    let (head, rest) = text.split_at(text.floor_char_boundary(most_bytes / 2));
    let (middle, tail) = rest.split_at(rest.ceil_char_boundary(rest.len() - most_bytes / 2));
    format!("{head}\n[{} bytes left out; ask for less at a time]\n{tail}", middle.len())
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter().map(Tool::name)).finish()
    }
}
