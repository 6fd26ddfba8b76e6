//! The strategy and the budget that settings describe.

use std::sync::Arc;
use std::time::Duration;

use jig_agent::{Budget, Limits};

use super::models::ModelsExt;
use super::models::provider_of;
use super::{Models, Proposers, Settings, StrategyName};
use crate::strategies::{Seat, refuse_same_provider};
use crate::{
    Attempts, Deep, Direct, Error, Escalate, Explore, ExtraRound, Judge, Pinpoint, Planned,
    Prompts, Reflexes, SelfVerify, Strategy, Team,
};

/// What each wrapper that holds a conversation adds to the default step limit.
const WRAPPER_STEPS: u32 = 10;
const PINPOINT: &str = "pinpoint";

/// One way of working, of which an escalation has several.
enum Rung<'a> {
    /// With the model, if any, that proposes edits.
    Pinpoint(Option<&'a str>),
    /// The strategy that the settings name, with this as its main model.
    Model(&'a str),
}

impl Settings {
    /// The strategy inside its wrappers. From the inside out they are: exploration, the extra round,
    /// self-verification, attempts, escalation and the judge.
    pub fn strategy(&self, models: &Models) -> Result<Arc<dyn Strategy>, Error> {
        let rungs = self.rungs(models);
        let mut built = rungs.iter().map(|rung| self.rung(rung, models));
        let first = built.next().unwrap_or_else(|| Err(Error::setup("there is no strategy")))?;
        let strategy: Arc<dyn Strategy> = match rungs.len() {
            1 => first,
            _ => {
                Arc::new(built.try_fold(Escalate::new(first), |all, it| it.map(|it| all.then(it)))?)
            }
        };
        let Some(judge) = &self.roles.judge else { return Ok(strategy) };

        let mut authors = rungs.iter().rev().filter_map(|rung| match rung {
            Rung::Model(name) => Some(*name),
            Rung::Pinpoint(_) => None,
        });
        let team = self.team(authors.next().unwrap_or(self.helper(models)), models)?;
        let others = authors.map(|name| models.chat(name)).collect::<Result<Vec<_>, _>>()?;
        let judge = models.chat(judge)?;
        let workers = Seat::ALL.iter().flat_map(|&seat| team.models(seat)).chain(&others);
        for worker in workers.flat_map(|it| self.answering_for(it.name(), models)) {
            for judge in self.answering_for(judge.name(), models) {
                refuse_same_provider(judge, worker)?;
            }
        }
        Ok(Arc::new(Judge::new(strategy, team, judge)?))
    }

    /// Every model that may write a reply that is asked of `name`.
    fn answering_for<'a>(&'a self, name: &'a str, models: &Models) -> Vec<&'a str> {
        // The main model may be named by its provider alone, and `name` never is.
        let is_main = name == models.main() || provider_of(name) == models.main();
        let fallbacks = self.model.fallbacks.iter().filter(|_| is_main).map(String::as_str);
        self.council.behind(name).into_iter().chain(fallbacks).collect()
    }

    /// Whether a model with tools does any of the work. If not, no question can be answered.
    pub fn uses_tools(&self, models: &Models) -> bool {
        self.rungs(models).iter().any(|rung| matches!(rung, Rung::Model(_)))
    }

    /// Opens a run's account, and starts its clock.
    pub fn budget(&self, models: &Models) -> Budget {
        let given = &self.limits;
        let steps = given.steps.map_or_else(|| self.usual_steps(models), Into::into);
        let mut limits = Limits::default().steps(steps).cost(given.cost).tokens(given.tokens.get());
        if let Some(seconds) = given.time {
            limits = limits.time(Duration::from_secs(seconds.get()));
        }
        match self.uses_tools(models) {
            true => Budget::metered(limits, models.ledger().clone()),
            false => Budget::new(limits),
        }
    }

    fn usual_steps(&self, models: &Models) -> u32 {
        let work = match self.run.strategy {
            Some(StrategyName::Planned) => 80,
            Some(StrategyName::Deep) => 150,
            _ => 40,
        };
        let wrappers = u32::from(self.run.explore) + u32::from(self.run.verify);
        let rungs = self.rungs(models).iter().filter(|it| matches!(it, Rung::Model(_))).count();
        let repeats = self.run.attempts.saturating_mul(rungs.try_into().unwrap_or(u32::MAX)).max(1);
        let judge = u32::from(self.roles.judge.is_some()) * WRAPPER_STEPS;
        (work + wrappers * WRAPPER_STEPS).saturating_mul(repeats).saturating_add(judge)
    }

    fn rungs<'a>(&'a self, models: &'a Models) -> Vec<Rung<'a>> {
        let rung = |name: &'a String| match name.split_once(':') {
            Some((PINPOINT, model)) => Rung::Pinpoint(Some(model)),
            _ if name == PINPOINT => Rung::Pinpoint(None),
            _ => Rung::Model(name),
        };
        let (run, main) = (&self.run, models.main());
        let worker = self.roles.implementer.as_deref().filter(|_| models.is_embedded(main));
        let worker = worker.unwrap_or(main);
        match (run.pinpoint, run.strategy) {
            _ if !run.escalate.is_empty() => run.escalate.iter().map(rung).collect(),
            (Proposers::Rules, None | Some(StrategyName::Pinpoint)) => vec![Rung::Pinpoint(None)],
            (Proposers::Model, None) | (_, Some(StrategyName::Pinpoint)) => {
                vec![Rung::Pinpoint(Some(main))]
            }
            (_, None) if models.is_embedded(worker) => vec![Rung::Pinpoint(Some(worker))],
            _ => vec![Rung::Model(worker)],
        }
    }

    fn rung(&self, rung: &Rung<'_>, models: &Models) -> Result<Arc<dyn Strategy>, Error> {
        let (run, is_alone) = (&self.run, self.run.escalate.is_empty());
        let (mut strategy, team): (Arc<dyn Strategy>, _) = match *rung {
            Rung::Pinpoint(model) => {
                let pinpoint = Arc::new(self.pinpoint(model, models)?);
                // It finds its own way to a failing test, and would find the same edit every time.
                if !(run.verify && is_alone) {
                    return Ok(pinpoint);
                }
                let team = self.team(self.helper(models), models)?;
                return Ok(Arc::new(SelfVerify::new(pinpoint, team)));
            }
            Rung::Model(_) if run.pinpoint != Proposers::Both && is_alone => {
                return Err(Error::NeedsTools);
            }
            Rung::Model(name) => {
                let team = self.team(name, models)?;
                (self.core(team.clone()), team)
            }
        };
        if run.explore {
            strategy = Arc::new(Explore::new(strategy, team.clone()));
        }
        if run.extra_round {
            strategy = Arc::new(ExtraRound::new(strategy, team.clone()));
        }
        // `deep` verifies itself.
        if run.verify && run.strategy != Some(StrategyName::Deep) {
            strategy = Arc::new(SelfVerify::new(strategy, team));
        }
        if run.attempts > 1 {
            strategy = Arc::new(Attempts::new(strategy, run.attempts));
        }
        Ok(strategy)
    }

    fn core(&self, team: Team) -> Arc<dyn Strategy> {
        let run = &self.run;
        match run.strategy {
            Some(StrategyName::Planned) => {
                Arc::new(Planned::new(team).max_rounds(run.rounds).keep_partial(run.keep_partial))
            }
            Some(StrategyName::Deep) => Arc::new(Deep::new(team)),
            _ => Arc::new(Direct::new(team)),
        }
    }

    fn pinpoint(&self, model: Option<&str>, models: &Models) -> Result<Pinpoint, Error> {
        let mut pinpoint = match model.map(|name| models.text(name)).transpose()? {
            None => Pinpoint::rules_only(),
            Some(model) if self.run.pinpoint == Proposers::Model => Pinpoint::model_only(model),
            Some(model) => Pinpoint::new(model),
        };
        // In an escalation these limits are for all the rungs, which must be left something.
        if self.run.escalate.is_empty() {
            if let Some(steps) = self.limits.steps {
                pinpoint = pinpoint.max_edits(steps.get() as usize);
            }
            if let Some(seconds) = self.limits.time {
                pinpoint = pinpoint.max_time(Duration::from_secs(seconds.get()));
            }
        }
        Ok(pinpoint)
    }

    /// The model that stands beside `pinpoint`, for wrappers that need one with tools.
    fn helper<'a>(&'a self, models: &'a Models) -> &'a str {
        self.roles.checker.as_deref().unwrap_or(models.main())
    }

    pub(crate) fn team(&self, main: &str, models: &Models) -> Result<Team, Error> {
        let with_tools = |name: &str| match models.is_embedded(name) {
            true => Err(Error::NeedsTools),
            false => models.chat(name),
        };
        let roles = &self.roles;
        // An escalation's rungs differ by who does the work.
        let implementer = roles.implementer.as_ref().filter(|_| self.run.escalate.is_empty());
        let seats = [
            (Seat::Explorer, roles.explorer.as_ref()),
            (Seat::Merger, roles.merger.as_ref()),
            (Seat::Implementer, implementer),
            (Seat::Reviewer, roles.reviewer.as_ref()),
            (Seat::Checker, roles.checker.as_ref()),
        ];
        let named = seats.into_iter().filter_map(|(seat, name)| Some((seat, name?)));
        let mut team = Team::new(with_tools(main)?).context_tokens(self.limits.context_tokens);
        for (seat, name) in named.chain(roles.planner.iter().map(|name| (Seat::Planner, name))) {
            team = team.seat(seat, with_tools(name)?);
        }
        if let Some(folder) = &self.run.prompts {
            team = team.prompts(Prompts::load(folder)?);
        }
        if let Some(file) = &self.run.reflexes {
            team = team.reflexes(Reflexes::default().extend_from_file(file)?);
        }
        if let Some(tokens) = self.model.max_output_tokens {
            team = team.max_output_tokens(tokens.get());
        }
        Ok(team.ask_for_test(!self.run.verify))
    }
}
