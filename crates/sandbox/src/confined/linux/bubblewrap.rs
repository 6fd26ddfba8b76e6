//! Namespaces made by the `bwrap` program.
#![expect(unsafe_code, reason = "descriptors are handed to `bwrap` between fork and exec")]

use std::{
    ffi::OsStr,
    fs::File,
    io::{self, Read, Seek, Write},
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, process::CommandExt},
    },
    path::PathBuf,
    process::{Command, Stdio},
};

use async_trait::async_trait;
use rustix::{
    fs::{MemfdFlags, memfd_create},
    io::{FdFlags, fcntl_setfd},
};

use super::{
    Mounter,
    cell::close_inherited_on_exec,
    layout::{self, Kind, Mount},
    syscalls::{self, Sockets},
    unavailable,
};
use crate::{Error, Exit, Output, error::Context, os, run::Job};

#[derive(Debug)]
pub(super) struct Bubblewrap {
    program: PathBuf,
}

impl Bubblewrap {
    pub(super) fn tried() -> Result<Self, String> {
        // It runs unconfined, so a relative entry must not find one in a project.
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let program = std::env::split_paths(&folders)
            .map(|folder| folder.join("bwrap"))
            .find(|path| path.is_absolute() && path.is_file() && os::is_executable(path));
        let this = Self { program: program.ok_or("`bwrap` is not installed")? };
        let trial =
            this.process(Options::new(&layout::system(), false)).and_then(|(mut process, _)| {
                process.args(["/bin/sh", "-c", ":"]).stdin(Stdio::null()).output()
            });
        match trial.map_err(|error| error.to_string())? {
            output if output.status.success() => Ok(this),
            output => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        }
    }

    /// Also returns the file in which `bwrap` reports.
    fn process(&self, options: Options) -> io::Result<(Command, File)> {
        // Landlock, which could tell the command's Unix sockets from the host's, forbids mounting.
        let filter =
            syscalls::filter(Sockets { internet: true, unix: false }).map_err(io::Error::other)?;
        let mut encoded = Vec::new();
        for step in filter {
            encoded.extend(step.code.to_ne_bytes().into_iter().chain([step.jt, step.jf]));
            encoded.extend(step.k.to_ne_bytes());
        }
        let report = in_memory(&[])?;
        let files = [
            ("--args", in_memory(&options.0)?),
            ("--seccomp", in_memory(&encoded)?),
            ("--json-status-fd", report.try_clone()?),
        ];
        let mut process = Command::new(&self.program);
        for (flag, file) in &files {
            process.arg(flag).arg(file.as_raw_fd().to_string());
        }
        process.arg("--").env_clear().current_dir("/");
        let hand_over = move || {
            close_inherited_on_exec();
            Ok(files.iter().try_for_each(|(_, file)| fcntl_setfd(file, FdFlags::empty()))?)
        };
        // SAFETY: `hand_over` only makes system calls; it neither allocates nor takes a lock.
        unsafe { process.pre_exec(hand_over) };
        Ok((process, report))
    }
}

#[async_trait]
impl Mounter for Bubblewrap {
    async fn run(&self, job: &Job<'_>, mounts: &[Mount], network: bool) -> Result<Output, Error> {
        let mut options = Options::new(mounts, network);
        options.add("--chdir", &[job.root.as_ref()]);
        // Not in the environment of `bwrap` itself, where LD_PRELOAD would act before it confines.
        for (name, value) in &job.variables {
            if name.as_bytes().contains(&0) || value.as_bytes().contains(&0) {
                return Err(io::Error::other("it holds a NUL")).context("set", name.as_ref());
            }
            options.add("--setenv", &[name, value]);
        }
        let (mut process, mut report) = self.process(options).context("run", &self.program)?;
        process.arg(&job.program).args(job.command.args());
        let output = job.run(process, |_| {}).await?;

        let mut reported = String::new();
        report
            .rewind()
            .and_then(|()| report.read_to_string(&mut reported))
            .context("run", &self.program)?;
        match output.exit {
            Exit::Code(1) if !reported.contains("exit-code") => {
                Err(if output.text.starts_with("bwrap: execvp") {
                    job.lacks_interpreter()
                } else {
                    unavailable(output.text.trim())
                })
            }
            _ => Ok(output),
        }
    }
}

/// Words that each end in a NUL. In a file, they stay out of the list of processes.
struct Options(Vec<u8>);

impl Options {
    fn new(mounts: &[Mount], network: bool) -> Self {
        let mut options = Self(Vec::new());
        for flag in ["--unshare-pid", "--unshare-ipc", "--die-with-parent"] {
            options.add(flag, &[]);
        }
        if !network {
            options.add("--unshare-net", &[]);
        }
        if rustix::process::geteuid().is_root() {
            options.add("--cap-drop", &["ALL".as_ref()]);
            options.add("--cap-add", &["CAP_DAC_OVERRIDE".as_ref()]);
        }
        options.add("--ro-bind", &["/".as_ref(), "/".as_ref()]);
        for Mount { at, kind } in mounts {
            let (at, null) = (at.as_os_str(), OsStr::new("/dev/null"));
            match kind {
                Kind::ReadOnly(source) => options.add("--ro-bind", &[source.as_ref(), at]),
                Kind::Writable(source) => options.add("--bind", &[source.as_ref(), at]),
                Kind::Overlay { upper, work } => {
                    options.add("--overlay-src", &[at]);
                    options.add("--overlay", &[upper.as_ref(), work.as_ref(), at]);
                }
                Kind::Empty => options.add("--tmpfs", &[at]),
                Kind::Unreadable => options.add("--ro-bind", &[null, at]),
                Kind::Blank => options.add("--dev-bind", &[null, at]),
                Kind::Link(target) => options.add("--symlink", &[target.as_ref(), at]),
                Kind::Devices => options.add("--dev", &[at]),
                Kind::Processes => options.add("--proc", &[at]),
            }
        }
        for mount in mounts.iter().filter(|it| matches!(it.kind, Kind::Empty | Kind::Processes)) {
            options.add("--remount-ro", &[mount.at.as_ref()]);
        }
        options
    }

    fn add(&mut self, flag: &str, values: &[&OsStr]) {
        for word in [flag.as_bytes()].into_iter().chain(values.iter().map(|it| it.as_bytes())) {
            self.0.extend(word);
            self.0.push(0);
        }
    }
}

fn in_memory(content: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create(c"jig", MemfdFlags::CLOEXEC)?);
    file.write_all(content)?;
    file.rewind()?;
    Ok(file)
}
