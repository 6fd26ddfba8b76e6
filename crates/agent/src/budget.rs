use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::{FutureExt, select_all};
use jig_llm::Usage;
use jig_llm::layers::Ledger;
use tokio::sync::SetOnce;
use tokio::time::Instant;

use crate::{Limits, Stop};

/// The part of a limit that is left when an agent is told to wrap up.
const LAST_PART: f64 = 0.15;

/// What has been spent against some [`Limits`]. Clones share one account, so parallel work cannot
/// spend it twice.
#[derive(Clone, Debug)]
pub struct Budget {
    account: Arc<Account>,
}

#[derive(Debug)]
struct Account {
    parent: Option<Budget>,
    ledger: Option<Ledger>,
    interrupted: SetOnce<()>,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    limits: Limits,
    deadline: Option<Instant>,
    steps: u32,
    /// How often an agent has been called as a tool.
    delegations: u64,
    /// What was charged. A ledger's total stands in for it.
    usage: Usage,
    /// What earlier processes spent. It is kept apart, since one agent may be charged for new work
    /// while another is still replaying.
    earlier: Usage,
    /// What the ledger held before this account, and is not counted.
    opening: Usage,
}

/// The outermost account's steps and usage, as a trace stores them.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Totals {
    steps: u32,
    usage: Usage,
}

impl Budget {
    /// Opens an account and starts its clock.
    pub fn new(limits: Limits) -> Self {
        Self::open(limits, None, None)
    }

    /// As [`new`](Self::new), but what has been spent is read from `ledger`, so that failed,
    /// discarded and cancelled attempts count too. Every model must be metered in it, since
    /// [`charge`](Self::charge) then has no effect.
    pub fn metered(limits: Limits, ledger: Ledger) -> Self {
        Self::open(limits, Some(ledger), None)
    }

    /// An account for one stretch of work, which is held to `limits` and spends from this one too.
    #[must_use]
    pub fn share(&self, limits: Limits) -> Self {
        Self::open(limits, None, Some(self.clone()))
    }

    /// See [`internal::renewed`](crate::internal::renewed).
    pub(crate) fn renewed(&self, dollars: f64) -> Self {
        let (Account { ledger, parent, .. }, mut limits) =
            (&*self.account, self.account.state().limits);
        limits.cost = limits.cost.map(|cap| cap - dollars);
        let renewed = Self::open(limits, ledger.clone(), parent.clone());
        let mut state = renewed.account.state();
        state.opening = ledger.as_ref().map(Ledger::total).unwrap_or_default();
        // An unknown cost is held to no cap, and a cap that is used up must hold from the start.
        state.usage.cost = limits.cost.filter(|left| *left <= 0.0).map(|_| 0.0);
        drop(state);
        renewed
    }

    fn open(limits: Limits, ledger: Option<Ledger>, parent: Option<Self>) -> Self {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        let state = State {
            limits,
            deadline,
            steps: 0,
            delegations: 0,
            usage: Usage::default(),
            earlier: Usage::default(),
            opening: Usage::default(),
        };
        let (state, interrupted) = (Mutex::new(state), SetOnce::new());
        Self { account: Arc::new(Account { parent, ledger, interrupted, state }) }
    }

    /// Whether more may be spent on a model, steps aside.
    pub fn check(&self) -> Result<(), Stop> {
        self.accounts().try_for_each(|account| {
            let (usage, State { limits, deadline, .. }) = (account.usage(), &*account.state());
            let stops = [
                (account.interrupted.initialized(), Stop::Interrupted),
                (deadline.is_some_and(|deadline| Instant::now() >= deadline), Stop::Time),
                (limits.tokens.is_some_and(|limit| usage.total() >= limit), Stop::Tokens),
                (limits.cost.zip(usage.cost).is_some_and(|(cap, cost)| cost >= cap), Stop::Cost),
            ];
            stops.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, stop)| Err(stop))
        })
    }

    /// Claims one step, and returns its number in the outermost account, counted from 1.
    pub fn begin_step(&self) -> Result<u32, Stop> {
        self.check()?;
        // Always locked from the inside out, so shares cannot deadlock.
        let mut states: Vec<_> = self.accounts().map(Account::state).collect();
        if states.iter().any(|state| state.steps >= state.limits.steps) {
            return Err(Stop::Steps);
        }
        states.iter_mut().for_each(|state| state.steps += 1);
        Ok(states.last().map_or(0, |state| state.steps))
    }

    /// Records what a model call took.
    pub fn charge(&self, usage: Usage) {
        for account in self.accounts().filter(|account| account.ledger.is_none()) {
            account.state().usage += usage;
        }
    }

    /// Everything spent so far.
    pub fn usage(&self) -> Usage {
        self.account.usage()
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u32 {
        self.account.state().steps
    }

    /// How many more steps this account and those that it is a share of allow.
    pub fn steps_left(&self) -> u32 {
        let left = |state: MutexGuard<'_, State>| state.limits.steps.saturating_sub(state.steps);
        self.accounts().map(Account::state).map(left).min().unwrap_or_default()
    }

    /// Allows `steps` more, here and in the accounts that this is a share of. No other limit moves.
    pub fn grant_steps(&self, steps: u32) {
        for mut state in self.accounts().map(Account::state) {
            state.limits.steps = state.limits.steps.saturating_add(steps);
        }
    }

    /// Takes `time`, which an earlier process has used, off the time limit.
    pub fn spend_time(&self, time: Duration) {
        let deadline = &mut self.account.state().deadline;
        *deadline = deadline.map(|it| it.checked_sub(time).unwrap_or_else(Instant::now));
    }

    /// Stops all work that spends from this budget or a share of it, at once and for good.
    pub fn interrupt(&self) {
        // A second interrupt has nothing to add.
        let _ = self.account.interrupted.set(());
    }

    /// Waits for an interrupt or for the time to run out.
    pub async fn stopped(&self) -> Stop {
        select_all(self.accounts().map(|account| account.stopped().boxed())).await.0
    }

    /// Runs `work`, dropping it on an interrupt or when the time runs out.
    pub async fn within<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            stop = self.stopped() => Err(stop),
            done = work => Ok(done),
        }
    }

    /// What the outermost account has spent.
    pub(crate) fn total(&self) -> Usage {
        self.outermost().usage()
    }

    pub(crate) fn totals(&self) -> Totals {
        let steps = self.outermost().state().steps;
        Totals { steps, usage: self.total() }
    }

    /// Raises what the outermost account has carried over to `spent`, which an earlier process reached.
    pub(crate) fn catch_up(&self, spent: Usage) {
        let earlier = &mut self.outermost().state().earlier;
        *earlier = std::cmp::max_by_key(*earlier, spent, Usage::total);
    }

    /// Raises its steps and usage to what an earlier process had reached.
    pub(crate) fn catch_up_totals(&self, Totals { steps, usage }: Totals) {
        self.catch_up(usage);
        let mut state = self.outermost().state();
        state.steps = state.steps.max(steps);
    }

    pub(crate) fn delegations(&self) -> u64 {
        self.outermost().state().delegations
    }

    pub(crate) fn count_delegation(&self) {
        self.outermost().state().delegations += 1;
    }

    /// Charges a recorded call to the shares. The outermost account catches up instead, since its
    /// recorded totals already hold the calls of parallel agents.
    pub(crate) fn recharge(&self, usage: Usage) {
        for account in self.accounts().filter(|account| account.parent.is_some()) {
            account.state().usage += usage;
        }
    }

    /// Counts a recorded step, whatever the limits are now.
    pub(crate) fn recount_step(&self) {
        for mut state in self.accounts().map(Account::state) {
            state.steps = state.steps.saturating_add(1);
        }
    }

    /// Whether the step just claimed is among the last, if each costs about as much as `usual`.
    pub(crate) fn is_nearly_spent(&self, usual: Usage) -> bool {
        self.accounts().any(|account| {
            let (usage, State { limits, deadline, steps, .. }) =
                (account.usage(), &*account.state());
            let is_low =
                |limit: f64, spent: f64, step: f64| limit - spent <= (limit * LAST_PART).max(step);
            let time_left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            let (cost, usual_cost) = (usage.cost.unwrap_or(0.0), usual.cost.unwrap_or(0.0));
            is_low(limits.steps.into(), (*steps).into(), 1.0)
                || limits.cost.is_some_and(|limit| is_low(limit, cost, 2.0 * usual_cost))
                || limits.tokens.is_some_and(|limit| {
                    is_low(limit as f64, usage.total() as f64, 2.0 * usual.total() as f64)
                })
                || limits
                    .time
                    .zip(time_left)
                    .is_some_and(|(all, left)| left <= all.mul_f64(LAST_PART))
        })
    }

    /// This account, and those that it is a share of.
    fn accounts(&self) -> impl Iterator<Item = &Account> {
        std::iter::successors(Some(&*self.account), |it| Some(&*it.parent.as_ref()?.account))
    }

    fn outermost(&self) -> &Account {
        self.accounts().last().unwrap_or(&self.account)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl From<Limits> for Budget {
    fn from(limits: Limits) -> Self {
        Self::new(limits)
    }
}

impl Account {
    fn usage(&self) -> Usage {
        let total = self.ledger.as_ref().map(Ledger::total).unwrap_or_default();
        let state = self.state();
        let mut usage = total.since(state.opening);
        usage += state.usage;
        usage += state.earlier;
        usage
    }

    async fn stopped(&self) -> Stop {
        let deadline = self.state().deadline;
        let out_of_time = async {
            match deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            _ = self.interrupted.wait() => Stop::Interrupted,
            () = out_of_time => Stop::Time,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
