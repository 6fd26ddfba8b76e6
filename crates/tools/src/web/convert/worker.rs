//! Runs parsers on a thread of their own, since a stranger wrote what they read.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, Weak};

const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Tells a conversion whether anyone still waits for it.
pub(super) struct Wanted(Weak<()>);

impl Wanted {
    pub(super) fn check(&self) -> Result<(), String> {
        if self.0.strong_count() > 0 { Ok(()) } else { Err("it was given up".into()) }
    }
}

pub(super) async fn run(
    work: impl FnOnce(&Wanted) -> Result<String, String> + Send + 'static,
) -> Result<String, String> {
    let waiting = Arc::new(());
    let wanted = Wanted(Arc::downgrade(&waiting));
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // Not `spawn_blocking`: a runtime waits for those threads before it shuts down.
    let spawned = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        IS_WORKER.set(true);
        if let Some(result) = quietly(|| work(&wanted)) {
            let _ = sender.send(result);
        }
    });
    spawned.map_err(|error| format!("no thread could be started: {error}"))?;
    receiver.await.unwrap_or_else(|_| Err("its parser crashed".into()))
}

/// Catches a panic of a worker without printing it. The PDF parser reports most damage that way.
///
/// The process's panic hook is wrapped once, and still sees the panics of all other threads.
pub(super) fn quietly<T>(work: impl FnOnce() -> T) -> Option<T> {
    static WRAP_HOOK: Once = Once::new();
    WRAP_HOOK.call_once(|| {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_WORKER.get() {
                hook(info);
            }
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
