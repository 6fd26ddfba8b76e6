//! The three backends of Linux.

mod bubblewrap;
mod cell;
mod layout;
mod mounts;
mod namespaces;
mod rules;
mod syscalls;

use std::{
    io,
    path::Path,
    process,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;

use self::{
    bubblewrap::Bubblewrap,
    cell::{Cell, Kernel},
    layout::{Mount, View},
    namespaces::Namespaces,
};
use super::{Engine, access::Access};
use crate::{Command, Error, Grants, Output, Scratch, run::Job};

pub(super) fn namespaces() -> Result<Arc<dyn Engine>, String> {
    Ok(Mounted::engine(Namespaces::tried(Kernel::detect())?))
}

pub(super) fn bubblewrap() -> Result<Arc<dyn Engine>, String> {
    Ok(Mounted::engine(Bubblewrap::tried()?))
}

pub(super) fn landlock() -> Result<Arc<dyn Engine>, String> {
    let kernel = Kernel::detect();
    if !kernel.has_landlock {
        return Err("it takes Linux 6.2 or later with Landlock switched on".to_owned());
    }
    let cell = Cell::new(kernel, Vec::new(), true, false).map_err(|error| error.to_string())?;
    cell.try_in(process::Command::new(cell::NEVER_RUN))?;
    Ok(Arc::new(Landlock(kernel)))
}

#[derive(Debug)]
struct Landlock(Kernel);

#[async_trait]
impl Engine for Landlock {
    async fn run(
        &self,
        scratch: &Scratch,
        command: &Command,
        grants: &Grants,
    ) -> Result<Output, Error> {
        let job = Job::new(scratch, command, grants)?;
        let access = Access::new(scratch, grants, &job.variables);
        let cell = Cell::new(self.0, rules::on_the_host(scratch, &access), true, access.network)?;
        job.run(job.process(), |process| cell.enclose(process)).await
    }
}

/// A way to run a command among mounts of its own.
#[async_trait]
trait Mounter: std::fmt::Debug + Send + Sync + 'static {
    /// Fails with [`Error::Unavailable`] if the mounts cannot be made.
    async fn run(&self, job: &Job<'_>, mounts: &[Mount], network: bool) -> Result<Output, Error>;
}

#[derive(Debug)]
struct Mounted<M> {
    mounter: M,
    /// Overlays were refused, as they are on NFS, on another overlay, and by an older `bwrap`.
    lacks_overlays: AtomicBool,
}

impl<M: Mounter> Mounted<M> {
    fn engine(mounter: M) -> Arc<dyn Engine> {
        Arc::new(Self { mounter, lacks_overlays: AtomicBool::new(false) })
    }

    async fn run_in(
        &self,
        view: View<'_>,
        command: &Command,
        grants: &Grants,
    ) -> Result<Output, Error> {
        let job = Job::seen_at(view.root(), view.scratch, command, grants, |it| view.locate(it))?;
        let access = Access::new(view.scratch, grants, &job.variables);
        self.mounter.run(&job, &view.mounts(&job, &access)?, access.network).await
    }
}

#[async_trait]
impl<M: Mounter> Engine for Mounted<M> {
    async fn run(
        &self,
        scratch: &Scratch,
        command: &Command,
        grants: &Grants,
    ) -> Result<Output, Error> {
        let in_place = View { scratch, layers: None };
        // Mounted over the project, a copy that lies inside it would cover its own folder.
        if self.lacks_overlays.load(Ordering::Relaxed)
            || scratch.home().starts_with(scratch.origin())
        {
            return self.run_in(in_place, command, grants).await;
        }
        let layers = scratch.layers()?;
        match self.run_in(View { scratch, layers: Some(&layers.all) }, command, grants).await {
            Err(Error::Unavailable { .. }) if !layers.all.is_empty() => {
                let output = self.run_in(in_place, command, grants).await?;
                self.lacks_overlays.store(true, Ordering::Relaxed);
                Ok(output)
            }
            other => other,
        }
    }
}

fn unavailable(reason: impl ToString) -> Error {
    Error::Unavailable { reason: reason.to_string() }
}

fn check(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Paths come from the file system, so none holds a NUL. One that did would name nothing.
fn c_path(path: &Path) -> std::ffi::CString {
    std::ffi::CString::new(crate::os::path_to_bytes(path)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::net::UnixDatagram};

    use super::*;
    use crate::{Sandbox, Unconfined};

    #[tokio::test]
    async fn older_kernels_still_stop_writes_and_host_sockets() {
        // Not in /tmp, which namespaces would hide altogether.
        let (origin, outside) =
            (tempfile::tempdir().unwrap(), tempfile::tempdir_in("/var/tmp").unwrap());
        let scratch = Scratch::create_in(origin.path(), outside.path()).unwrap();
        let _listener = UnixDatagram::bind(outside.path().join("socket")).unwrap();
        fs::write(outside.path().join("file"), "mine").unwrap();
        let oldest = Kernel { has_landlock: false, tells_sockets_apart: false };
        let mut engines: Vec<_> =
            Namespaces::tried(oldest).into_iter().map(Mounted::engine).collect();
        if Kernel::detect().has_landlock {
            engines.push(Arc::new(Landlock(Kernel { has_landlock: true, ..oldest })));
        }

        for (code, is_allowed) in [
            ("open('inside', 'w'); socketpair()", true),
            ("open(out + '/file', 'a')", false),
            ("os.truncate(out + '/file', 0)", false),
            ("os.open(out + '/file', os.O_RDONLY | os.O_TRUNC)", false),
            ("socket(AF_UNIX, SOCK_DGRAM).connect(out + '/socket')", false),
            ("socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', out + '/socket')", false),
        ] {
            let script =
                format!("import os; from socket import *; out = os.environ['OUT']; {code}");
            let command =
                Command::new("python3").with_args(["-c", &script]).with_env("OUT", outside.path());
            for engine in &engines {
                let output = engine.run(&scratch, &command, &Grants::default()).await.unwrap();
                assert_eq!(
                    output.exit.success(),
                    is_allowed,
                    "{engine:?}: {code}: {}",
                    output.text
                );
            }
            assert!(Unconfined.run(&scratch, &command).await.unwrap().exit.success(), "{code}");
        }
    }

    #[derive(Debug)]
    struct WithoutOverlays(Namespaces);

    #[async_trait]
    impl Mounter for WithoutOverlays {
        async fn run(
            &self,
            job: &Job<'_>,
            mounts: &[Mount],
            network: bool,
        ) -> Result<Output, Error> {
            let spoilt = mounts.iter().cloned().map(|mut mount| {
                if let layout::Kind::Overlay { upper, .. } = &mut mount.kind {
                    *upper = "/proc".into();
                }
                mount
            });
            self.0.run(job, &spoilt.collect::<Vec<_>>(), network).await
        }
    }

    #[tokio::test]
    async fn where_overlays_are_refused_the_links_serve() {
        let Ok(namespaces) = Namespaces::tried(Kernel::detect()) else { return };
        let (origin, parent) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::create_dir(origin.path().join("node_modules")).unwrap();
        fs::write(origin.path().join("node_modules/a"), "lent\n").unwrap();
        let scratch = Scratch::create_in(origin.path(), parent.path()).unwrap();
        let command =
            Command::shell("(echo x > node_modules/a) 2> /dev/null; cat node_modules/a; pwd");

        let engine = Mounted::engine(WithoutOverlays(namespaces));
        let output = engine.run(&scratch, &command, &Grants::default()).await.unwrap();

        assert_eq!(output.text, format!("lent\n{}\n", scratch.root().path().display()));
    }
}
