//! All printing and asking. Results go to standard output, everything else to standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();

const TICK: Duration = Duration::from_millis(120);

/// Write errors are ignored throughout: a closed pipe is the reader's choice, not a fault.
#[derive(Clone, Debug)]
pub(crate) struct Terminal {
    json: bool,
    /// The one line that is redrawn in place. It is invisible unless standard error is a terminal.
    live: ProgressBar,
}

/// `text` in `style`, with control characters made visible. Models and repositories write much of
/// what is printed, and an escape sequence could hide part of a diff.
pub(crate) fn paint(style: Style, text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() && !matches!(c, '\n' | '\t') || reorders {
            inert.extend(c.escape_unicode());
        } else {
            inert.push(c);
        }
    }
    format!("{style}{inert}{style:#}")
}

impl Terminal {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, live: ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()) }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.json
    }

    /// Whether spinners and bars can be seen.
    pub(crate) fn is_live(&self) -> bool {
        !self.live.is_hidden()
    }

    /// Prints part of the result, which must have gone through [`paint`].
    pub(crate) fn print(&self, painted: &str) {
        self.idle();
        let mut stdout = anstream::stdout();
        let _ = stdout.write_all(painted.as_bytes()).and_then(|()| stdout.flush());
    }

    pub(crate) fn print_json(&self, document: &serde_json::Value) {
        self.idle();
        let _ = writeln!(io::stdout(), "{document}");
    }

    /// Prints a line of progress.
    pub(crate) fn say(&self, style: Style, line: &str) {
        self.say_painted(&paint(style, line));
    }

    pub(crate) fn warn(&self, message: &str) {
        self.say_painted(&format!(
            "{} {}",
            paint(YELLOW.bold(), "warning:"),
            paint(PLAIN, message)
        ));
    }

    pub(crate) fn error(&self, message: &str) {
        self.idle();
        self.say_painted(&format!("{} {}", paint(RED.bold(), "error:"), paint(PLAIN, message)));
    }

    pub(crate) fn say_painted(&self, line: &str) {
        let _ = self.live.suspend(|| writeln!(anstream::stderr(), "{line}"));
    }

    /// Shows what is going on, beside a spinner.
    pub(crate) fn busy(&self, doing: &str) {
        self.show("{spinner} {wide_msg} {elapsed}", doing);
    }

    /// Shows how far along something is, as a bar.
    pub(crate) fn bar(&self, doing: &str, done: u64, total: u64) {
        self.live.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        self.show("{msg} [{wide_bar}] {percent}%", doing);
    }

    fn show(&self, template: &str, doing: &str) {
        if !self.is_live() {
            return;
        }
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.live.set_style(style.progress_chars("=> "));
        }
        if self.live.is_finished() {
            self.live.reset();
        }
        if self.live.message().is_empty() {
            self.live.enable_steady_tick(TICK);
        }
        self.live
            .set_message(paint(PLAIN, &doing.split_whitespace().collect::<Vec<_>>().join(" ")));
    }

    /// Removes the spinner or bar.
    pub(crate) fn idle(&self) {
        // Clearing again would take the cursor back over text that is being streamed.
        if self.live.is_finished() {
            return;
        }
        self.live.disable_steady_tick();
        self.live.set_message("");
        self.live.finish_and_clear();
    }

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
