//! One run of one command.

use std::{
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
    process::{self, Stdio},
    time::{Duration, Instant},
};

use tokio::time::timeout;

use super::{
    capture::Capture,
    environment::{self, Variables},
    family::Family,
};
use crate::{Command, Error, Exit, Grant, Grants, Output, Scratch, error::Context, os};

/// How often the memory of a running command is added up.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

pub(crate) struct Job<'a> {
    pub(crate) command: &'a Command,
    pub(crate) program: PathBuf,
    pub(crate) variables: Variables,
    /// The copy's path as the command sees it.
    pub(crate) root: &'a Path,
    memory: Option<u64>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        scratch: &'a Scratch,
        command: &'a Command,
        grants: &Grants,
    ) -> Result<Self, Error> {
        Self::seen_at(scratch.root().path(), scratch, command, grants, Path::to_owned)
    }

    /// For a command that sees the copy at `root`. `locate` says where a file that it sees really is.
    pub(crate) fn seen_at(
        root: &'a Path,
        scratch: &Scratch,
        command: &'a Command,
        grants: &Grants,
        locate: impl Fn(&Path) -> PathBuf,
    ) -> Result<Self, Error> {
        for grant in grants.iter() {
            if let Grant::Secret(path) = grant {
                scratch.admit(path)?;
            }
        }
        let variables = environment::build(std::env::vars_os(), scratch, root, command, grants);
        let search_path =
            variables.get(OsStr::new("PATH")).map_or(OsStr::new("/usr/bin:/bin"), |path| path);
        let name = Path::new(command.program());
        let name = match scratch.relative(name) {
            Some(inner) if name.is_absolute() && !name.starts_with(scratch.home()) => {
                root.join(inner)
            }
            _ => name.to_owned(),
        };
        let program = find_program(&name, root, search_path, locate)?;
        Ok(Self { command, program, variables, root, memory: grants.memory })
    }

    /// The process that runs the command as it is.
    pub(crate) fn process(&self) -> process::Command {
        let mut process = process::Command::new(&self.program);
        process.args(self.command.args()).env_clear().envs(&self.variables);
        process.current_dir(self.root);
        process
    }

    pub(crate) async fn run_plainly(&self) -> Result<Output, Error> {
        self.run(self.process(), |_| {}).await
    }

    /// Runs `process`, letting `confine` have the last word on it.
    ///
    /// A `pre_exec` hook that it has already runs before the keeper splits off, and one that
    /// `confine` adds runs after. A hook that fails says why on standard error.
    pub(crate) async fn run(
        &self,
        mut process: process::Command,
        confine: impl FnOnce(&mut process::Command),
    ) -> Result<Output, Error> {
        let name = Path::new(self.command.program());
        // One pipe for both streams keeps them in the order written.
        let (capture, pipe) = Capture::start().context("run", name)?;
        process.stdin(Stdio::null()).stdout(pipe.try_clone().context("run", name)?).stderr(pipe);
        let mut family = Family::found(&mut process, self.memory).context("run", name)?;
        confine(&mut process);

        let started = Instant::now();
        let spawned = tokio::process::Command::from(process).kill_on_drop(cfg!(not(unix))).spawn();
        let mut child = match spawned {
            Ok(child) => child,
            Err(cause) => return Err(self.not_started(cause, &capture.finish().await)),
        };
        let mut excess = None;
        let has_ended = loop {
            let left = self.command.timeout().saturating_sub(started.elapsed());
            if let Ok(ended) = timeout(left.min(WATCH_INTERVAL), family.ended(&mut child)).await {
                ended.context("wait for", name)?;
                break true;
            }
            excess = child.id().and_then(|id| family.exceeded_memory(id));
            if excess.is_some() || left <= WATCH_INTERVAL {
                break false;
            }
        };
        let duration = started.elapsed();
        let status = match family.end() {
            // The runtime reaps the child.
            Some(status) => status,
            None => {
                let _ = child.start_kill();
                child.wait().await.context("stop", name)?
            }
        };

        let mut text = capture.finish().await;
        let exit = match (has_ended, excess) {
            (true, _) => os::exit(status),
            (false, None) => Exit::TimedOut,
            (false, Some(cap)) => {
                text.push_str(&format!("\n[killed for using over {} MiB of memory]\n", cap >> 20));
                Exit::Signal(9)
            }
        };
        Ok(Output { exit, text, duration })
    }

    fn not_started(&self, cause: io::Error, complaint: &str) -> Error {
        if !complaint.is_empty() {
            Error::Unavailable { reason: format!("could not {complaint}: {cause}") }
        } else if cause.kind() == io::ErrorKind::NotFound && self.root.is_dir() {
            self.lacks_interpreter()
        } else {
            Error::Io { action: "run", path: self.command.program().into(), cause }
        }
    }

    pub(crate) fn lacks_interpreter(&self) -> Error {
        let reason = "the interpreter that it names was not found".to_owned();
        Error::NotExecutable { program: self.command.program().display().to_string(), reason }
    }
}

/// Looks the program up here, because `exec` reports a missing program, a missing interpreter and
/// a missing working folder all alike.
fn find_program(
    name: &Path,
    root: &Path,
    search_path: &OsStr,
    locate: impl Fn(&Path) -> PathBuf,
) -> Result<PathBuf, Error> {
    let is_bare = name.parent() == Some(Path::new(""));
    let folders =
        if is_bare { std::env::split_paths(search_path).collect() } else { vec![PathBuf::new()] };
    let candidates = folders
        .iter()
        .map(|folder| root.join(folder).join(name))
        .flat_map(|path| [cfg!(windows).then(|| path.with_added_extension("exe")), Some(path)])
        .flatten();
    let mut reason = None;
    for path in candidates {
        let real = locate(&path);
        if real.is_file() && os::is_executable(&real) {
            return Ok(path);
        } else if real.is_file() {
            reason = Some("it is not marked executable");
        } else if !is_bare && real.exists() {
            reason = Some("it is not a file");
        }
    }
    let program = name.display().to_string();
    Err(match reason {
        None => Error::ProgramNotFound { program },
        Some(reason) => Error::NotExecutable { program, reason: reason.to_owned() },
    })
}
