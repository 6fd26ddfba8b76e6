//! A server as a child process.

use std::collections::VecDeque;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use super::secrets::{Lookup, Secrets};
use super::{Config, Problem};

/// What programs need in order to start. Proxy variables are left out: they may hold passwords.
const INHERITED: &str = "HOME LANG LC_ALL LC_CTYPE LOGNAME PATH SHELL TERM TMPDIR TZ USER \
    NODE_EXTRA_CA_CERTS SSL_CERT_DIR SSL_CERT_FILE \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT \
    TEMP TMP USERNAME USERPROFILE";
const KEPT_BYTES: usize = 8192;
const SHOWN_BYTES: usize = 1000;
const GRACE: Duration = Duration::from_secs(1);

/// Dropping it kills the server's process group.
pub(super) struct Process {
    group: Arc<Group>,
    /// How it ended, once it has.
    exit: watch::Receiver<Option<String>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    watcher: tokio::task::JoinHandle<()>,
}

/// Forgets its id once killed, since the system may then give it to another process.
struct Group(Mutex<Option<u32>>);

impl Process {
    pub(super) fn start(
        program: &str,
        config: &Config,
        lookup: Lookup<'_>,
        secrets: &mut Secrets,
    ) -> Result<(Self, ChildStdout, ChildStdin), Problem> {
        let mut command = Command::new(program);
        let inherited = INHERITED.split_whitespace().filter_map(|name| Some((name, lookup(name)?)));
        command.args(&config.args).env_clear().envs(inherited).envs(&config.env);
        for name in &config.pass_env {
            command.env(name, secrets.take("pass_env", name, lookup)?);
        }
        if let Some(folder) = &config.cwd {
            if !folder.is_dir() {
                return Err(Problem::Config(format!("cwd: {} is not a folder", folder.display())));
            }
            command.current_dir(folder);
        }
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().map_err(|error| {
            let hint = if program.contains(' ') { "; its arguments belong in `args`" } else { "" };
            Problem::Unreachable(format!("cannot start `{program}`: {error}{hint}"))
        })?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Problem::Unreachable(format!("cannot talk to `{program}`")));
        };
        let group = Arc::new(Group(Mutex::new(child.id())));
        let stderr = Arc::default();
        let (ended, exit) = watch::channel(None);
        let reader = tokio::spawn(keep_end(errors, Arc::clone(&stderr)));
        let watcher = tokio::spawn(watch_exit(child, Arc::clone(&group), reader, ended));
        Ok((Self { group, exit, stderr, watcher }, output, input))
    }

    /// Resolves when it has ended, with its status.
    pub(super) async fn ended(&self) -> String {
        let mut exit = self.exit.clone();
        let status = exit.wait_for(Option::is_some).await;
        status.ok().and_then(|status| status.clone()).unwrap_or_else(|| "killed".into())
    }

    /// Says why it no longer answers.
    pub(super) async fn obituary(&self, secrets: &Secrets) -> Problem {
        let how = match timeout(GRACE, self.ended()).await {
            Ok(status) => format!("it has ended ({status})"),
            Err(_) => "it has closed its connection".to_owned(),
        };
        Problem::Gone(how + &self.last_words(secrets))
    }

    /// The end of its standard error, as a clause to add to a message.
    pub(super) fn last_words(&self, secrets: &Secrets) -> String {
        let mut kept = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        let text = secrets.scrub(String::from_utf8_lossy(kept.make_contiguous()).trim());
        let (_, end) =
            text.split_at(text.ceil_char_boundary(text.len().saturating_sub(SHOWN_BYTES)));
        let end = crate::parts::one_line(end, SHOWN_BYTES);
        if end.is_empty() { end } else { format!("; its standard error ends: {end}") }
    }

    /// For a server whose input has been closed: waits, then asks, then kills.
    pub(super) async fn stop(&self) {
        for signal in [Group::terminate, Group::kill] {
            if timeout(GRACE, self.ended()).await.is_ok() {
                return;
            }
            signal(&self.group);
        }
        let _ = timeout(GRACE, self.ended()).await;
    }

    pub(super) fn kill(&self) {
        self.group.kill();
        // This drops the child, which kills it where there are no process groups.
        self.watcher.abort();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn watch_exit(
    mut child: Child,
    group: Arc<Group>,
    reader: tokio::task::JoinHandle<()>,
    ended: watch::Sender<Option<String>>,
) {
    let status = child.wait().await.map_or_else(|error| error.to_string(), |s| s.to_string());
    // Its own children would otherwise live on, and keep its pipes open.
    group.kill();
    let _ = timeout(GRACE / 4, reader).await;
    let _ = ended.send(Some(status));
}

/// Also keeps the pipe from filling, which would stop the server.
async fn keep_end(mut errors: ChildStderr, kept: Arc<Mutex<VecDeque<u8>>>) {
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = errors.read(&mut buffer).await {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(buffer.iter().take(count));
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
    }
}

impl Group {
    fn terminate(&self) {
        signal(*self.0.lock().unwrap_or_else(PoisonError::into_inner), false);
    }

    fn kill(&self) {
        signal(self.0.lock().unwrap_or_else(PoisonError::into_inner).take(), true);
    }
}

#[cfg(unix)]
fn signal(group: Option<u32>, kill: bool) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = group.and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
        // It fails only if the group is empty already.
        let _ = kill_process_group(group, if kill { Signal::KILL } else { Signal::TERM });
    }
}

#[cfg(not(unix))]
fn signal(_: Option<u32>, _: bool) {}
