//! All printing and asking. Results go to standard output, everything else to standard error.

mod confirm;

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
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

/// A failed write never stops the work. A closed pipe is the reader's choice, and no fault at all.
#[derive(Clone, Debug)]
pub(crate) struct Terminal {
    json: bool,
    /// The one line that is redrawn in place. It is invisible unless standard error is a terminal.
    live: ProgressBar,
    lost_output: Arc<OnceLock<io::Error>>,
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
        let live = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self { json, live, lost_output: Arc::default() }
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
        self.print_with(|_| anstream::stdout().write_all(painted.as_bytes()));
    }

    pub(crate) fn print_json(&self, document: &serde_json::Value) {
        self.print_with(|stdout| writeln!(stdout, "{document}"));
    }

    /// Prints what is for another program, which needs every byte as it is.
    pub(crate) fn print_exact(&self, bytes: &[u8]) {
        self.print_with(|stdout| stdout.write_all(bytes));
    }

    pub(crate) fn print_with(&self, write: impl FnOnce(&mut io::Stdout) -> io::Result<()>) {
        self.idle();
        let mut stdout = io::stdout();
        if let Err(error) = write(&mut stdout).and_then(|()| stdout.flush())
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.lost_output.get_or_init(|| error);
        }
    }

    /// Why some of the result was not written, as to a full disk.
    pub(crate) fn lost_output(&self) -> Option<&io::Error> {
        self.lost_output.get()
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
}
