//! Questions that take a yes or a no.

use std::io::{self, IsTerminal, Write};

use super::{BOLD, Terminal, paint};

impl Terminal {
    /// Asks a yes-or-no question. `None` if there is no terminal to ask on.
    pub(crate) async fn confirm(&self, question: &str, default: bool) -> Option<bool> {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return None;
        }
        self.idle();
        // Keys typed during the run must not answer a question that had not been seen.
        #[cfg(unix)]
        let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
        loop {
            let choices = if default { "[Y/n]" } else { "[y/N]" };
            let _ = write!(anstream::stderr(), "{} {choices} ", paint(BOLD, question));
            let unanswered = EndsLine;
            let Some(line) = typed_line().await else { return Some(false) };
            std::mem::forget(unanswered);
            match line.trim().to_lowercase().as_str() {
                "" => return Some(default),
                "y" | "yes" => return Some(true),
                "n" | "no" => return Some(false),
                _ => {}
            }
        }
    }
}

/// Ends the line of a question that is given up, which no Enter has ended.
struct EndsLine;

impl Drop for EndsLine {
    fn drop(&mut self) {
        let _ = writeln!(io::stderr());
    }
}

/// No thread is left reading when this is dropped: it would take the next line from a chat's prompt.
#[cfg(unix)]
async fn typed_line() -> Option<String> {
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const PAUSE: Duration = Duration::from_millis(20);
    let (stdin, mut line) = (io::stdin(), [0; 4096]);
    let is_ready = || poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec::default()));
    while matches!(is_ready(), Ok(0) | Err(rustix::io::Errno::INTR)) {
        tokio::time::sleep(PAUSE).await;
    }
    // A terminal hands over one line at a time.
    let length = rustix::io::read(&stdin, &mut line).ok().filter(|length| *length > 0)?;
    Some(String::from_utf8_lossy(line.get(..length)?).into_owned())
}

#[cfg(not(unix))]
async fn typed_line() -> Option<String> {
    tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok()).await.ok()?
}
