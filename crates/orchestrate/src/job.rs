use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jig_agent::{Agent, Budget, Handle, Limits};
use jig_context::{Accounting, Index};
use jig_edit::gate::Gate;
use jig_llm::Model;
use jig_sandbox::{Patch, Scratch, Snapshot};
use jig_tools::{Policy, Registry, Role, View, Workbench};
use jig_verify::{Intent, Location, Verifier};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::candidates::Candidates;
use crate::journal::Journal;
use crate::world::Tree;
use crate::{ContextUse, Error, Event};

/// What a [`Strategy`](crate::Strategy) works with: the goal, a scratch tree, the checks and a budget.
///
/// A job is cheap to clone. One that is derived from it, for a strategy inside another, shares its
/// tree, its best patch and its trace.
#[derive(Clone)]
pub struct Job {
    pub(crate) shared: Arc<Shared>,
    goal: Arc<str>,
    notes: Arc<[String]>,
    start: Snapshot,
    budget: Budget,
    workbench: Workbench,
}

/// What all the jobs of one run have in common.
pub(crate) struct Shared {
    pub(crate) scratch: Arc<Scratch>,
    pub(crate) verifier: Verifier,
    pub(crate) outfit: Outfit,
    pub(crate) journal: Arc<Journal>,
    /// The trace's path in the project, if it lies there. It grows, so no fingerprint covers it.
    pub(crate) own_file: PathBuf,
    pub(crate) intent: Mutex<Intent>,
    pub(crate) candidates: Mutex<Candidates>,
    pub(crate) assemblies: Mutex<Vec<Accounting>>,
    pub(crate) warnings: Mutex<Vec<String>>,
}

type ViewOf = dyn Fn(&str) -> View + Send + Sync;

/// What a run gives each of its agents.
#[derive(Clone)]
pub(crate) struct Outfit {
    pub(crate) workbench: Workbench,
    pub(crate) view: Option<Arc<ViewOf>>,
    pub(crate) tools: Registry,
    pub(crate) policy: Policy,
    pub(crate) standing: String,
    pub(crate) handle: Handle,
}

impl Job {
    pub(crate) fn new(goal: &str, notes: &[String], budget: Budget, shared: Shared) -> Self {
        let (start, workbench) = (shared.scratch.original(), shared.outfit.workbench.clone());
        let (shared, goal, notes) = (Arc::new(shared), goal.into(), notes.into());
        Self { shared, goal, notes, start, budget, workbench }
    }

    /// What was asked for.
    pub fn goal(&self) -> &str {
        &self.goal
    }

    /// Sections for the first prompt, such as findings, a plan or the user's feedback.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// [Text](crate::Run::standing) for the end of the system prompt. It may be empty.
    pub fn standing(&self) -> &str {
        &self.shared.outfit.standing
    }

    /// The tree as this job found it. It already holds a patch if the job follows other work.
    pub fn start(&self) -> &Snapshot {
        &self.start
    }

    /// A job with one more [note](Self::notes), which [starts](Self::start) from the present tree.
    pub fn with_note(&self, note: impl Into<String>) -> Result<Self, Error> {
        let notes = self.notes.iter().cloned().chain([note.into()]).collect();
        Ok(Self { notes, start: self.snapshot()?, ..self.clone() })
    }

    /// A job with another goal, which [starts](Self::start) from the present tree. The patch is still
    /// judged by the run's goal.
    pub fn with_goal(&self, goal: impl Into<String>) -> Result<Self, Error> {
        Ok(Self { goal: goal.into().into(), start: self.snapshot()?, ..self.clone() })
    }

    /// A job whose agents' edits must also pass `gate`, as must those of any job derived from it.
    #[must_use]
    pub fn with_gate(&self, gate: impl Gate + 'static) -> Self {
        Self { workbench: self.workbench().gate(gate), ..self.clone() }
    }

    /// A job with a [share](Budget::share) of the budget, whose usage is that job's alone.
    #[must_use]
    pub fn share(&self, limits: Limits) -> Self {
        Self { budget: self.budget.share(limits), ..self.clone() }
    }

    /// The tree to change.
    pub fn scratch(&self) -> &Scratch {
        &self.shared.scratch
    }

    /// The checks, and their results on the original tree.
    pub fn verifier(&self) -> &Verifier {
        &self.shared.verifier
    }

    /// What this job may spend.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The built-in tools' setting on this job's tree and sandbox. Take one for each conversation.
    pub fn workbench(&self) -> Workbench {
        self.workbench.fresh()
    }

    /// As [`workbench`](Self::workbench), with the [view](crate::Run::view) that suits `model`.
    pub fn workbench_for(&self, model: &dyn Model) -> Workbench {
        match &self.shared.outfit.view {
            Some(view) => self.workbench().view(view(model.name())),
            None => self.workbench(),
        }
    }

    /// The built-in tools and the run's [own](crate::Run::tools), as far as `role` may use them.
    pub fn tools(&self, role: Role) -> Registry {
        self.tools_on(&self.workbench(), role)
    }

    /// As [`tools`](Self::tools), on a workbench that the caller keeps, to see what it has shown.
    pub fn tools_on(&self, workbench: &Workbench, role: Role) -> Registry {
        let Outfit { tools, policy, .. } = &self.shared.outfit;
        let mut own = workbench.tools_for(role);
        if role == Role::Reviewer && !self.verifier().baseline().is_empty() {
            own = own.with(self.run_checks());
        }
        own.policy(policy.clone()).merge(tools.clone())
    }

    /// An agent that spends from this job's budget, reports to its listeners and can be resumed.
    ///
    /// A name that is used again gets a number (`planner`, `planner#2`), so create parallel agents
    /// in a fixed order. Agents that work at the same time must not change the tree.
    pub fn agent(&self, name: &str, model: impl Model + 'static, tools: Registry) -> Agent {
        let agent = Agent::new(model, tools)
            .budget(self.budget.clone())
            .compaction(self.compaction())
            .steered_by(self.shared.outfit.handle.clone())
            .world(Tree(self.clone()));
        self.shared.journal.enrol(name, agent)
    }

    /// The code that `task` most likely needs, in at most `tokens`, for a prompt.
    pub fn relevant_code(&self, task: &str, tokens: usize) -> String {
        let packed = Index::build(self.scratch().root()).pack(task, tokens);
        lock(&self.shared.assemblies).push(packed.accounting.clone());
        self.emit(Event::Assembled { accounting: packed.accounting });
        packed.text
    }

    /// The lines that may be behind the first failing check, most suspect first. Finding them takes
    /// another run of the check, and there are none once the tree has changed.
    pub async fn suspects(&self) -> Result<Vec<Location>, Error> {
        if self.verifier().first_failure().is_none()
            || self.snapshot()? != self.scratch().original()
        {
            return Ok(Vec::new());
        }
        let find = async {
            let suspects = self.verifier().suspects(self.scratch()).await?;
            Ok(suspects.into_iter().map(|suspect| suspect.location).collect())
        };
        self.recorded("suspects", find).await
    }

    /// Runs `step` and records its result, which a resumed run gets without running it again.
    ///
    /// Steps of one name are told apart by their order, so one that runs beside others needs its
    /// subject in its name. A step must leave the tree as it found it. An error is not recorded.
    pub async fn recorded<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        self.shared.journal.recorded(name, step).await
    }

    /// The tree as it is now.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Ok(self.scratch().snapshot()?)
    }

    /// Puts the tree back as it was. Tell any agent that goes on working.
    pub fn rollback(&self, snapshot: &Snapshot) -> Result<(), Error> {
        self.scratch().restore(snapshot)?;
        self.note_draft(snapshot);
        Ok(())
    }

    /// All that the run has changed.
    pub fn patch(&self) -> Result<Patch, Error> {
        Ok(self.scratch().patch()?)
    }

    /// Reports an event. A resumed run does not report the same one again.
    pub(crate) fn emit(&self, event: Event) {
        self.shared.journal.emit(&event);
    }

    /// Reports that a stretch of work begins.
    pub fn stage(&self, doing: impl Into<String>) {
        self.emit(Event::Stage { doing: doing.into() });
    }

    /// Reports a warning, which also reaches the outcome however the run ends.
    pub fn warn(&self, message: impl Into<String>) {
        let message = message.into();
        lock(&self.shared.warnings).push(message.clone());
        self.emit(Event::Warned { message });
    }

    /// How much of the code that was put in prompts lay in the files that `patch` touches.
    pub(crate) fn context_use(&self, patch: &Patch) -> ContextUse {
        let is_patched = |path: &str| patch.files().iter().any(|it| it.path() == Path::new(path));
        let assemblies = lock(&self.shared.assemblies);
        ContextUse {
            tokens: assemblies.iter().map(|it| it.tokens).sum(),
            in_patched_files: assemblies.iter().map(|it| it.included_in(is_patched)).sum(),
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job")
            .field("goal", &self.goal)
            .field("scratch", self.scratch())
            .finish_non_exhaustive()
    }
}
