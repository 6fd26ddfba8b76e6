//! Namespaces of our own making.
//!
//! Three processes take part. The first makes the process namespace and waits. Its child, process 1
//! there, makes the mounts and becomes the keeper, whose child is the command.
#![expect(
    unsafe_code,
    reason = "namespaces are entered between fork and exec, by raw system calls"
)]

use std::{
    ffi::{CStr, CString},
    io, mem,
    os::{
        fd::{AsRawFd, FromRawFd, OwnedFd},
        unix::process::CommandExt,
    },
    path::Path,
    process::Command,
};

use async_trait::async_trait;
use rustix::{
    fs::{Mode, OFlags},
    process::{Signal, WaitOptions, getegid, geteuid, set_parent_process_death_signal, wait},
    thread::UnshareFlags,
};

use super::{
    Mounter, c_path,
    cell::{Cell, Kernel, NEVER_RUN, complain},
    check,
    layout::{self, Mount},
    mounts::Mounts,
    rules,
};
use crate::{
    Error, Output,
    run::{Job, keeper},
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Namespaces {
    kernel: Kernel,
    /// Root does without where it can, because in one it loses its rights on other users' files.
    has_user_namespace: bool,
}

impl Namespaces {
    pub(super) fn tried(kernel: Kernel) -> Result<Self, String> {
        let trial = |has_user_namespace| {
            let (this, mut process) =
                (Self { kernel, has_user_namespace }, Command::new(NEVER_RUN));
            this.surround(&mut process, &layout::system(), "/".as_ref(), false);
            let cell = Cell::new(kernel, Vec::new(), false, true).map_err(|it| it.to_string())?;
            cell.try_in(process).map(|()| this)
        };
        if geteuid().is_root() { trial(false).or_else(|_| trial(true)) } else { trial(true) }
    }

    fn surround(self, process: &mut Command, layout: &[Mount], folder: &Path, network: bool) {
        let to_itself = |id: u32| format!("{id} {id} 1");
        let mut entrance = Entrance {
            identity: self
                .has_user_namespace
                .then(|| [geteuid().as_raw(), getegid().as_raw()].map(to_itself)),
            mounts: Mounts::new(layout),
            folder: c_path(folder),
            network,
        };
        // SAFETY: `enter` only makes system calls; it neither allocates nor takes a lock.
        unsafe { process.pre_exec(move || entrance.enter()) };
    }
}

#[async_trait]
impl Mounter for Namespaces {
    async fn run(&self, job: &Job<'_>, mounts: &[Mount], network: bool) -> Result<Output, Error> {
        let cell = Cell::new(self.kernel, rules::among(mounts), false, true)?;
        let mut process = job.process();
        self.surround(process.current_dir("/"), mounts, job.root, network);
        job.run(process, |process| cell.enclose(process)).await
    }
}

struct Entrance {
    /// The user and group maps.
    identity: Option<[String; 2]>,
    mounts: Mounts,
    folder: CString,
    network: bool,
}

impl Entrance {
    fn enter(&mut self) -> io::Result<()> {
        self.unshare().inspect_err(|_| complain(&[b"make namespaces"]))?;
        self.mounts.make()?;
        Ok(rustix::process::chdir(&*self.folder)?)
    }

    /// Returns in process 1 alone.
    fn unshare(&self) -> io::Result<()> {
        if let Some([user, group]) = &self.identity {
            unshare(UnshareFlags::NEWUSER)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", user)?;
            write(c"/proc/self/gid_map", group)?;
        }
        unshare(UnshareFlags::NEWPID)?;
        if keeper::fork_detached()?.is_some() {
            // SAFETY: all that follows is to wait and exit.
            unsafe { keeper::close_from(0) };
            keeper::rename();
            let ended = wait(WaitOptions::empty()).ok().flatten();
            // The keeper reports how the command ended. This counts only if it could not.
            keeper::exit(ended.and_then(|(_, status)| status.exit_status()).unwrap_or(1));
        }
        set_parent_process_death_signal(Some(Signal::KILL))?;
        unshare(UnshareFlags::NEWNS | UnshareFlags::NEWIPC)?;
        if !self.network {
            unshare(UnshareFlags::NEWNET)?;
            raise_loopback()?;
        }
        Ok(())
    }
}

fn unshare(namespaces: UnshareFlags) -> io::Result<()> {
    // SAFETY: the hazard is in unsharing the descriptor table, which no caller asks for.
    Ok(unsafe { rustix::thread::unshare_unsafe(namespaces) }?)
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    let file = rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    Ok(rustix::io::write(file, text.as_bytes()).map(drop)?)
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: the socket is new and so ours to own; zeros are a valid request, which outlives the call.
    unsafe {
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        check(socket.into())?;
        let socket = OwnedFd::from_raw_fd(socket);
        let mut request: libc::ifreq = mem::zeroed();
        [request.ifr_name[0], request.ifr_name[1]] = b"lo".map(|byte| byte as libc::c_char);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        check(libc::syscall(
            libc::SYS_ioctl,
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS,
            &raw const request,
        ))
    }
}
