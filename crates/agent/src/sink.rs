use std::sync::Arc;

use crate::{Delta, Event};

/// A listener for events of type `E`. Any `Fn(&E)` is one.
pub trait EventSink<E = Event>: Send + Sync {
    /// Takes one event. The work waits meanwhile, so be quick.
    fn emit(&self, event: &E);

    /// Takes a piece of the step that `agent` is in.
    fn delta(&self, _agent: &str, _delta: &Delta) {}
}

impl<E, F: Fn(&E) + Send + Sync> EventSink<E> for F {
    fn emit(&self, event: &E) {
        self(event);
    }
}

impl<E, T: EventSink<E> + ?Sized> EventSink<E> for Arc<T> {
    fn emit(&self, event: &E) {
        (**self).emit(event);
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        (**self).delta(agent, delta);
    }
}

impl<E> EventSink<E> for Box<dyn EventSink<E>> {
    fn emit(&self, event: &E) {
        (**self).emit(event);
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        (**self).delta(agent, delta);
    }
}
