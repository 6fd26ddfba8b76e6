//! Each run's tap on its events.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use jig_agent::{Budget, EventKind, EventSink, Limits, Stop, Trace};
use jig_llm::Usage;
use jig_orchestrate::Event;

use crate::{Metrics, lock};

/// Folds one run's events, and charges the suite's budget as it goes.
#[derive(Clone)]
pub(crate) struct Tap(Arc<Inner>);

struct Inner {
    metrics: Mutex<Metrics>,
    trace: Option<Trace>,
    own: OnceLock<Budget>,
    share: Budget,
    has_asked: AtomicBool,
}

impl Tap {
    pub(super) fn new(suite: &Budget, trace: Option<Trace>) -> Self {
        let share = suite.share(Limits::none());
        let (metrics, own, has_asked) = Default::default();
        Self(Arc::new(Inner { metrics, trace, own, share, has_asked }))
    }

    /// Interrupted when the suite is, or when this run would spend past the suite's cap.
    pub(crate) fn share(&self) -> &Budget {
        &self.0.share
    }

    pub(super) fn is_cut_short(&self) -> bool {
        self.0.share.check() == Err(Stop::Interrupted)
    }

    /// Whether a model was asked, and none has ever replied.
    pub(crate) fn is_unanswered(&self) -> bool {
        self.0.has_asked.load(Relaxed) && lock(&self.0.metrics).model_calls == 0
    }

    pub(crate) fn watch(&self, own: Budget) {
        // A solver that performs twice is followed through its events alone the second time.
        let _ = self.0.own.set(own);
    }

    /// Counts a call of a model for which there is no event.
    pub(crate) fn charge(&self, usage: Usage) {
        self.fold(|metrics| {
            metrics.model_calls += 1;
            metrics.usage += usage;
        });
    }

    pub(super) fn metrics(&self) -> Metrics {
        self.fold(|_| {});
        lock(&self.0.metrics).clone()
    }

    fn fold(&self, step: impl FnOnce(&mut Metrics)) {
        let mut metrics = lock(&self.0.metrics);
        let old = metrics.usage;
        step(&mut metrics);
        self.0.own.get().inspect(|budget| metrics.catch_up(budget.usage()));
        let new = metrics.usage;
        let mut more = Usage::new(
            new.input.saturating_sub(old.input),
            new.cached.saturating_sub(old.cached),
            new.output.saturating_sub(old.output),
        );
        more.cost = new.cost.map(|cost| (cost - old.cost.unwrap_or(0.0)).max(0.0));
        self.0.share.charge(more);
    }
}

impl EventSink<Event> for Tap {
    fn emit(&self, event: &Event) {
        self.0.trace.iter().for_each(|trace| trace.emit(event));
        self.fold(|metrics| metrics.note(event));
        // Past the cap, a run may finish the step that it has paid for, but not begin another.
        let is_asking = match event {
            Event::Agent(step) => matches!(step.kind, EventKind::Asked { .. }),
            other => matches!(other, Event::Consulted { .. }),
        };
        self.0.has_asked.fetch_or(is_asking, Relaxed);
        if is_asking && self.0.share.check().is_err() {
            self.0.own.get().into_iter().chain([&self.0.share]).for_each(Budget::interrupt);
        }
    }
}
