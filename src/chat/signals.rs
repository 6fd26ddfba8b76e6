//! In a chat, Ctrl-C ends only a turn. The other signals still end the program, in good order.

use jig_agent::{Budget, Limits};
use jig_orchestrate::Interrupter;
#[cfg(unix)]
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};

use crate::run::signals::{Listener, Signal};

pub(super) struct Signals {
    /// Interrupted once the program is to end.
    leaving: Budget,
    /// The terminal as it was found, and is left.
    #[cfg(unix)]
    modes: Option<Termios>,
}

impl Signals {
    /// Where nobody is typing, Ctrl-C ends the program too, as it would any script.
    pub(super) fn listen(interrupter: Interrupter, is_interactive: bool) -> Self {
        let leaving = Budget::new(Limits::none());
        let (mut listener, told) = (Listener::new(), leaving.clone());
        tokio::spawn(async move {
            loop {
                if listener.next().await != Signal::CtrlC || !is_interactive {
                    told.interrupt();
                }
                interrupter.interrupt();
            }
        });
        Self {
            leaving,
            #[cfg(unix)]
            modes: tcgetattr(std::io::stdin()).ok().inspect(|found| {
                // An echoed `^C` would wrap the spinner's line, which could then not be cleared.
                let mut modes = found.clone();
                modes.local_modes -= LocalModes::ECHOCTL;
                let _ = tcsetattr(std::io::stdin(), OptionalActions::Now, &modes);
            }),
        }
    }

    /// The result of `reading`, unless the program is to end first.
    pub(super) async fn unless_leaving<T>(&self, reading: impl Future<Output = T>) -> Option<T> {
        let read = self.leaving.within(reading).await.ok();
        // The line editor is still waiting for a key, and will not put the terminal back itself.
        #[cfg(unix)]
        if read.is_none() && self.modes.is_some() {
            const END_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l\n";
            let _ = rustix::io::write(std::io::stdin(), END_BRACKETED_PASTE);
        }
        read
    }

    pub(super) fn were_told_to_leave(&self) -> bool {
        self.leaving.check().is_err()
    }
}

#[cfg(unix)]
impl Drop for Signals {
    fn drop(&mut self) {
        if let Some(modes) = &self.modes {
            let _ = tcsetattr(std::io::stdin(), OptionalActions::Now, modes);
        }
    }
}
