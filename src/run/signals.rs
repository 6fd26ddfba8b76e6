//! Ctrl-C, and the other ways of being asked to stop.

use jig_agent::Budget;

/// Makes a signal stop the run in good order: commands are ended, the scratch tree is removed, and
/// the patch so far is handed over. A second signal ends the process at once.
pub(crate) fn interrupt(budget: Budget) {
    let first = received();
    tokio::spawn(async move {
        first.await;
        budget.interrupt();
        received().await;
        #[expect(
            clippy::exit,
            reason = "the user will not wait; a later run removes the scratch tree"
        )]
        std::process::exit(crate::failure::NO.into());
    });
}

/// Starts listening at once, and completes on the next signal.
#[cfg(unix)]
pub(crate) fn received() -> impl Future<Output = ()> + Send {
    use std::task::Poll;

    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let mut signals: Vec<_> = kinds.into_iter().flat_map(signal).collect();
    std::future::poll_fn(move |context| {
        let arrived = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if arrived { Poll::Ready(()) } else { Poll::Pending }
    })
}

#[cfg(not(unix))]
pub(crate) async fn received() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
