use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::EventSink;
use crate::hiding::hide;

const FORMAT: &str = "jig-trace";
const VERSION: u32 = 1;
const LONGEST_HEADER: u64 = 1_000;
/// A shorter key is a placeholder, such as `none`, and hiding it would garble ordinary text.
const SHORTEST_SECRET: usize = 8;
/// A child that a killed run had just forked holds the lock until it starts its program.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

/// Writes events to a file as they happen, one JSON object a line. Clones share the file.
///
/// The first line is `{"format":"jig-trace","version":1}`. Each later one is an event with `at_ms`,
/// the milliseconds of work since the trace began. The file is locked while it is being written.
#[derive(Clone)]
pub struct Trace {
    path: PathBuf,
    started: Instant,
    /// How long earlier processes worked.
    earlier: Duration,
    /// As they appear in JSON.
    secrets: Vec<String>,
    /// The file until a write fails, and from then on why.
    file: Arc<Mutex<io::Result<File>>>,
}

/// A line of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry<E> {
    /// The milliseconds of work since the trace began.
    pub at_ms: u64,
    /// What happened.
    #[serde(flatten)]
    pub event: E,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Trace {
    /// What stands in a trace where a [secret](Self::secrets) was.
    pub const HIDDEN: &str = "[jig:hidden-key]";

    /// Creates or empties the file. A new one is readable by its owner alone, since it holds code.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create(true).truncate(false).open(&path)?;
        // A pipe or a device can be neither resumed nor emptied.
        if file.metadata()?.is_file() {
            lock(&file)?;
            file.set_len(0)?;
        }
        writeln!(
            file,
            "{}",
            serde_json::json!(Header { format: FORMAT.into(), version: VERSION })
        )?;
        Ok(Self::over(path.as_ref(), file, Duration::ZERO))
    }

    /// Opens a trace to go on writing it, and returns what it holds. A last line that a kill cut
    /// short is removed. Fails with [`io::ErrorKind::WouldBlock`] if the trace is still being written.
    pub fn reopen<E: DeserializeOwned>(
        path: impl AsRef<Path>,
    ) -> io::Result<(Self, Vec<Entry<E>>)> {
        let mut file = open(path.as_ref(), OpenOptions::new().read(true).write(true))?;
        lock(&file)?;
        let (entries, length) = read_entries(&file)?;
        file.set_len(length)?;
        file.seek(SeekFrom::End(0))?;
        let earlier = Duration::from_millis(entries.last().map_or(0, |entry| entry.at_ms));
        Ok((Self::over(path.as_ref(), file, earlier), entries))
    }

    /// Reads a trace, even one that is being written. A last line that is cut short is left out.
    pub fn load<E: DeserializeOwned>(path: impl AsRef<Path>) -> io::Result<Vec<E>> {
        Ok(Self::load_entries(path)?.into_iter().map(|entry| entry.event).collect())
    }

    /// As [`load`](Self::load), with the time of each event.
    pub fn load_entries<E: DeserializeOwned>(path: impl AsRef<Path>) -> io::Result<Vec<Entry<E>>> {
        Ok(read_entries(&open(path.as_ref(), OpenOptions::new().read(true))?)?.0)
    }

    /// Whether some process is writing the trace at `path`.
    pub fn is_in_use(path: impl AsRef<Path>) -> bool {
        let file = open(path.as_ref(), OpenOptions::new().read(true));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Writes [`HIDDEN`](Self::HIDDEN) wherever one of `secrets` occurs. Those of fewer than eight
    /// bytes are taken for placeholders, and left.
    #[must_use]
    pub fn secrets(mut self, secrets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for secret in
            secrets.into_iter().map(Into::<String>::into).filter(|it| it.len() >= SHORTEST_SECRET)
        {
            let quoted = serde_json::Value::from(secret).to_string();
            self.secrets.extend(quoted.get(1..quoted.len() - 1).map(str::to_owned));
        }
        // One secret may hold another.
        self.secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        self
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Why the trace is incomplete, if a write has failed.
    pub fn failure(&self) -> Option<String> {
        self.file().as_ref().err().map(ToString::to_string)
    }

    fn over(path: &Path, file: File, earlier: Duration) -> Self {
        let file = Arc::new(Mutex::new(Ok(file)));
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self { path, started: Instant::now(), earlier, secrets: Vec::new(), file }
    }

    fn line(&self, event: &impl Serialize) -> io::Result<String> {
        let at_ms = self.earlier.saturating_add(self.started.elapsed()).as_millis() as u64;
        let mut line = serde_json::to_string(&Entry { at_ms, event })?;
        for secret in &self.secrets {
            if line.contains(secret) {
                line = hide(&line, secret);
            }
        }
        Ok(line + "\n")
    }

    fn file(&self) -> MutexGuard<'_, io::Result<File>> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: Serialize> EventSink<E> for Trace {
    fn emit(&self, event: &E) {
        let mut state = self.file();
        // One write for each line, so that a kill tears the last one at most.
        if let Ok(file) = state.as_mut()
            && let Err(error) = self.line(event).and_then(|line| file.write_all(line.as_bytes()))
        {
            *state = Err(error);
        }
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trace").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Opening a pipe would wait for ever, and a device may never end.
fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    if std::fs::metadata(path)?.is_file() { options.open(path) } else { Err(invalid("not a file")) }
}

fn lock(file: &File) -> io::Result<()> {
    let started = Instant::now();
    // Any other error means that the file system has no locks, which is no reason to lose the trace.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if started.elapsed() > LOCK_PATIENCE {
            return Err(io::Error::new(io::ErrorKind::WouldBlock, "another run is writing it"));
        }
        std::thread::sleep(LOCK_PATIENCE / 50);
    }
    Ok(())
}

/// The entries, and the length of the lines that are whole.
fn read_entries<E: DeserializeOwned>(file: &File) -> io::Result<(Vec<Entry<E>>, u64)> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let mut length = io::Read::take(&mut reader, LONGEST_HEADER).read_until(b'\n', &mut line)?;
    let header = serde_json::from_slice::<Header>(&line).ok().filter(|_| line.ends_with(b"\n"));
    match header.filter(|header| header.format == FORMAT).map(|header| header.version) {
        Some(VERSION) => {}
        Some(version) if version > VERSION => {
            return Err(invalid(format!("trace version {version} needs a newer Jig")));
        }
        _ => return Err(invalid("not a Jig trace")),
    }
    let mut entries = Vec::new();
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Ok((entries, length as u64));
        }
        let number = entries.len() + 2;
        let entry = serde_json::from_slice(&line);
        entries.push(entry.map_err(|error| invalid(format!("trace line {number}: {error}")))?);
        length += line.len();
    }
}

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}
