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
pub(crate) fn received() -> impl Future<Output = ()> + Send {
    let mut listener = Listener::new();
    async move { _ = listener.next().await }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    CtrlC,
    /// SIGTERM or SIGHUP.
    #[cfg(unix)]
    End,
}

pub(crate) struct Listener(#[cfg(unix)] Vec<(Signal, tokio::signal::unix::Signal)>);

#[cfg(unix)]
impl Listener {
    pub(crate) fn new() -> Self {
        use tokio::signal::unix::{SignalKind, signal};

        let kinds = [
            (Signal::End, SignalKind::terminate()),
            (Signal::End, SignalKind::hangup()),
            (Signal::CtrlC, SignalKind::interrupt()),
        ];
        Self(kinds.into_iter().filter_map(|(it, kind)| Some((it, signal(kind).ok()?))).collect())
    }

    pub(crate) async fn next(&mut self) -> Signal {
        use std::task::Poll;

        std::future::poll_fn(|context| {
            let mut streams = self.0.iter_mut();
            let arrived =
                streams.find_map(|(it, of)| of.poll_recv(context).is_ready().then_some(*it));
            arrived.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

#[cfg(not(unix))]
impl Listener {
    pub(crate) fn new() -> Self {
        Self()
    }

    pub(crate) async fn next(&mut self) -> Signal {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
        Signal::CtrlC
    }
}
