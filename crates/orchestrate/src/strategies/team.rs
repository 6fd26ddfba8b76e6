use std::sync::Arc;

use jig_agent::Agent;
use jig_llm::Model;
use jig_tools::{Registry, Role};

use crate::prompts::Prompt;
use crate::{Job, Prompts, Reflexes};

/// A part that a model plays in a strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seat {
    Explorer,
    Planner,
    Merger,
    Implementer,
    Reviewer,
    Checker,
}

impl Seat {
    pub(crate) const ALL: &[Self] = &[
        Self::Explorer,
        Self::Planner,
        Self::Merger,
        Self::Implementer,
        Self::Reviewer,
        Self::Checker,
    ];

    /// Its name in settings and traces.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Explorer => "explorer",
            Self::Planner => "planner",
            Self::Merger => "merger",
            Self::Implementer => "implementer",
            Self::Reviewer => "reviewer",
            Self::Checker => "checker",
        }
    }
}

/// The models that a strategy uses, and what it says to them. Any model converts into a team in
/// which it has every role.
///
/// ```
/// use jig_llm::Scripted;
/// use jig_orchestrate::{Attempts, Explore, Planned, SelfVerify, Team};
///
/// # let (cheap, strong) = (Scripted::new(), Scripted::new());
/// let team = Team::new(cheap).planner(strong);
/// let attempts = Attempts::new(Planned::new(team.clone()), 3);
/// let strategy = SelfVerify::new(Explore::new(attempts, team.clone()), team);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Team {
    model: Arc<dyn Model>,
    seats: Vec<(Seat, Arc<dyn Model>)>,
    pub(crate) prompts: Prompts,
    pub(crate) reflexes: Reflexes,
    pub(super) asks_for_test: bool,
    context_tokens: usize,
    max_output_tokens: Option<u32>,
}

impl<M: Model + 'static> From<M> for Team {
    fn from(model: M) -> Self {
        Self::new(model)
    }
}

impl Team {
    /// `model` in every role, with the built-in prompts and reflexes.
    pub fn new(model: impl Model + 'static) -> Self {
        Self {
            model: Arc::new(model),
            seats: Vec::new(),
            prompts: Prompts::default(),
            reflexes: Reflexes::default(),
            asks_for_test: true,
            context_tokens: 3_000,
            max_output_tokens: None,
        }
    }

    /// Sets the model that looks through the code first.
    pub fn explorer(self, model: impl Model + 'static) -> Self {
        self.seat(Seat::Explorer, model)
    }

    /// Adds a model that writes a plan. [`Deep`](crate::Deep) asks each of them, and
    /// [`Planned`](crate::Planned) the first.
    pub fn planner(self, model: impl Model + 'static) -> Self {
        self.seat(Seat::Planner, model)
    }

    /// Sets the model that makes one plan of several.
    pub fn merger(self, model: impl Model + 'static) -> Self {
        self.seat(Seat::Merger, model)
    }

    /// Sets the model that changes the code and answers questions.
    pub fn implementer(self, model: impl Model + 'static) -> Self {
        self.seat(Seat::Implementer, model)
    }

    /// Sets the model that reviews each round of [`Planned`](crate::Planned).
    pub fn reviewer(self, model: impl Model + 'static) -> Self {
        self.seat(Seat::Reviewer, model)
    }

    /// Sets the model that writes a check for [`SelfVerify`](crate::SelfVerify).
    pub fn checker(self, model: impl Model + 'static) -> Self {
        self.seat(Seat::Checker, model)
    }

    /// Uses these prompts.
    pub fn prompts(self, prompts: Prompts) -> Self {
        Self { prompts, ..self }
    }

    /// Uses these reflexes.
    pub fn reflexes(self, reflexes: Reflexes) -> Self {
        Self { reflexes, ..self }
    }

    /// Sets whether the implementer is asked to add a test when every check passes from the start.
    /// The default is true; there is no need under [`SelfVerify`](crate::SelfVerify).
    pub fn ask_for_test(self, asks_for_test: bool) -> Self {
        Self { asks_for_test, ..self }
    }

    /// Sets the most tokens of the project's code in a first prompt. The default is 3,000, which
    /// leaves a model with an 8,000-token context room to work.
    pub fn context_tokens(self, context_tokens: usize) -> Self {
        Self { context_tokens, ..self }
    }

    /// Caps the length of each reply.
    pub fn max_output_tokens(self, max_output_tokens: impl Into<Option<u32>>) -> Self {
        Self { max_output_tokens: max_output_tokens.into(), ..self }
    }

    pub(crate) fn seat(mut self, seat: Seat, model: impl Model + 'static) -> Self {
        self.seats.retain(|it| it.0 != seat || seat == Seat::Planner);
        self.seats.push((seat, Arc::new(model)));
        self
    }

    pub(crate) fn model(&self, seat: Seat) -> &Arc<dyn Model> {
        self.seats.iter().find(|it| it.0 == seat).map_or(&self.model, |it| &it.1)
    }

    /// Never empty.
    pub(crate) fn models(&self, seat: Seat) -> Vec<&Arc<dyn Model>> {
        let given: Vec<_> = self.seats.iter().filter(|it| it.0 == seat).map(|it| &it.1).collect();
        if given.is_empty() { vec![&self.model] } else { given }
    }

    /// However small the window, the code leaves most of it to work in.
    pub(crate) fn code_tokens(&self, seat: Seat) -> usize {
        let windows =
            self.models(seat).into_iter().filter_map(|it| it.capabilities().context_tokens);
        windows.map(|window| window as usize * 2 / 5).fold(self.context_tokens, usize::min)
    }

    pub(crate) fn say(&self, prompt: Prompt, values: &[(&str, &str)]) -> String {
        self.prompts.render(prompt, values)
    }

    /// An agent with the tools of `role`, on a workbench of its own.
    pub(super) fn agent(
        &self,
        job: &Job,
        name: &str,
        model: &Arc<dyn Model>,
        role: Role,
        instructions: &str,
    ) -> Agent {
        let tools = job.tools_on(&job.workbench_for(model), role);
        self.agent_with(job, name, model, tools, instructions)
    }

    pub(crate) fn agent_with(
        &self,
        job: &Job,
        name: &str,
        model: &Arc<dyn Model>,
        tools: Registry,
        instructions: &str,
    ) -> Agent {
        // The standing text is about tools, so it would only mislead an agent that has none.
        let standing = if tools.iter().next().is_some() { job.standing() } else { "" };
        job.agent(name, Arc::clone(model), tools)
            .instructions(format!("{instructions}\n\n{standing}").trim_end())
            .max_output_tokens(self.max_output_tokens)
    }
}

impl std::fmt::Debug for Team {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(Seat::ALL.iter().map(|&it| (it, self.model(it).name()))).finish()
    }
}
