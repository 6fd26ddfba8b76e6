//! The process that stands between us and a command, and kills all that the command started when
//! it ends, when we ask, and when we die.
//!
//! It is a fork of this process that never calls `exec`, so nothing here may allocate or lock.
#![expect(
    unsafe_code,
    reason = "forking, signal masks and closing every descriptor have no safe wrappers"
)]

use std::{
    io, mem,
    os::{
        fd::{AsRawFd, BorrowedFd},
        unix::net::UnixStream,
    },
    ptr,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, setsid, wait},
};

/// How often to look for the command's end where no descriptor announces it.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

/// Forks. The parent becomes the keeper, and only the child returns.
pub(super) fn split_off(lifeline: &UnixStream) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(Pid::INIT))?;
    if let Some(command) = fork_detached()? {
        keep(command, lifeline);
    }
    // A new session is also a new process group, and has no terminal.
    setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    mask_signals(libc::sigemptyset);
    Ok(())
}

/// Forks, out of reach of the signals meant for us, whose handlers this process has inherited.
pub(crate) fn fork_detached() -> io::Result<Option<Pid>> {
    mask_signals(libc::sigfillset);
    setsid()?;
    // SAFETY: this process has one thread, and both halves go on with system calls alone.
    match unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::fork()
    } {
        ..0 => Err(io::Error::last_os_error()),
        id => Ok(Pid::from_raw(id)),
    }
}

fn keep(command: Pid, lifeline: &UnixStream) -> ! {
    // SAFETY: no other descriptor is used again, and 0 stays open until this process exits.
    let lifeline = unsafe {
        libc::dup2(lifeline.as_raw_fd(), 0);
        close_from(1);
        BorrowedFd::borrow_raw(0)
    };
    #[cfg(target_os = "linux")]
    rename();
    let deaths = platform::watch_children();
    let mut status = None;
    while status.is_none() {
        let watched = [lifeline, deaths.unwrap_or(lifeline)];
        let mut ready = watched.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
        let _ = poll(&mut ready, deaths.is_none().then_some(&TICK));
        if !ready[0].revents().is_empty() {
            // It may not have made its group yet.
            let _ = kill_process(command, Signal::KILL);
            break;
        }
        if let Some(deaths) = deaths {
            let _ = rustix::io::read(deaths, &mut [0; 512]);
        }
        while let Ok(Some((child, ended))) = wait(WaitOptions::NOHANG) {
            status = status.or((child == command).then(|| ended.as_raw()));
        }
    }

    let _ = kill_process_group(command, Signal::KILL);
    // Each death makes us the parent of that process's children.
    let are_all_dead = loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) if platform::kill_children() => drop(wait(WaitOptions::empty())),
            Ok(None) => break false,
            Err(_) => break true,
        }
    };
    let [a, b, c, d] = status.unwrap_or(libc::SIGKILL).to_ne_bytes();
    let _ = rustix::io::write(lifeline, &[a, b, c, d, are_all_dead.into()]);
    exit(0)
}

/// Whoever kills us by name must not kill this process too, before it has done its work.
#[cfg(target_os = "linux")]
pub(crate) fn rename() {
    let _ = rustix::thread::set_name(c"command-keeper");
}

/// Ends a forked process without running any of its parent's exit handlers.
pub(crate) fn exit(code: i32) -> ! {
    // SAFETY: takes no pointers, and does not return.
    unsafe { libc::_exit(code) }
}

/// Lets go of other commands' pipes and lifelines, whose readers wait for every copy to close.
///
/// # Safety
///
/// None of the descriptors from `first` on may be used or dropped afterwards.
pub(crate) unsafe fn close_from(first: i32) {
    #[cfg(target_os = "linux")]
    // SAFETY: the caller's promise.
    if unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) } == 0 {
        return;
    }
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    for descriptor in first..limit.unwrap_or(u64::MAX).min(1 << 16) as i32 {
        // SAFETY: the caller's promise.
        unsafe { libc::close(descriptor) };
    }
}

fn mask_signals(fill: unsafe extern "C" fn(*mut libc::sigset_t) -> libc::c_int) {
    // SAFETY: zeros are a valid set, and `set` outlives both calls.
    unsafe {
        let mut set = mem::zeroed();
        fill(&mut set);
        libc::sigprocmask(libc::SIG_SETMASK, &set, ptr::null_mut());
    }
}

#[cfg(target_os = "linux")]
mod platform {
    use rustix::fs::{Mode, OFlags};

    use super::{BorrowedFd, Pid, Signal, kill_process, mem};

    /// A descriptor that is readable when a child has ended.
    pub(super) fn watch_children() -> Option<BorrowedFd<'static>> {
        // SAFETY: zeros are a valid set, which outlives the calls. The descriptor is never closed.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigaddset(&mut set, libc::SIGCHLD);
            let descriptor = libc::signalfd(-1, &set, libc::SFD_NONBLOCK);
            (descriptor >= 0).then(|| BorrowedFd::borrow_raw(descriptor))
        }
    }

    /// Whether it killed any.
    pub(super) fn kill_children() -> bool {
        let mut list = [0; 4096];
        let file = rustix::fs::open(c"/proc/thread-self/children", OFlags::RDONLY, Mode::empty());
        let length = file.and_then(|file| rustix::io::read(file, &mut list)).unwrap_or(0);
        // A number without its space was cut short, and is another process's.
        let numbers = list.get(..length).unwrap_or_default().split_inclusive(|byte| *byte == b' ');
        numbers
            .filter_map(|it| {
                Pid::from_raw(str::from_utf8(it.strip_suffix(b" ")?).ok()?.parse().ok()?)
            })
            .filter(|child| kill_process(*child, Signal::KILL).is_ok())
            .count()
            > 0
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub(super) fn watch_children() -> Option<super::BorrowedFd<'static>> {
        None
    }

    pub(super) fn kill_children() -> bool {
        false
    }
}
