//! Landlock for writes and signals, seccomp for the network, and no capabilities to undo either.
#![expect(unsafe_code, reason = "a process is confined between fork and exec, by raw system calls")]

use std::{
    fmt::Display,
    io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::process::CommandExt,
    },
    path::Path,
    process::{Command, Stdio},
};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, Scope,
};
use rustix::{
    fs::{Mode, OFlags},
    thread::{CapabilitySet, CapabilitySets},
};
use seccompiler::BpfProgram;

use super::{
    mounts::{self, Mounts},
    syscalls,
};
use crate::{Error, Scratch, error::Context};

/// Earlier versions cannot stop a file being truncated.
const OLDEST_ABI: ABI = ABI::V3;
const WRITABLE_DEVICES: &[&str] =
    &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// What this kernel lets us enforce.
#[derive(Debug, Clone, Copy)]
pub(super) struct Policy {
    /// Landlock can tell a command's own Unix sockets from the host's (ABI 9), so they are allowed.
    own_unix_sockets: bool,
    private_mounts: bool,
}

impl Policy {
    pub(super) fn detect() -> Result<Self, Error> {
        let supports = |access| strict_ruleset().handle_access(access).is_ok();
        if !supports(AccessFs::from_write(OLDEST_ABI)) {
            return Err(unavailable("it takes Linux 6.2 or later with Landlock switched on"));
        }
        let own_unix_sockets = supports(AccessFs::ResolveUnix.into());
        let tried = |private_mounts| Self { own_unix_sockets, private_mounts }.tried();
        tried(true).or_else(|_| tried(false))
    }

    pub(super) fn name(&self) -> &'static str {
        if self.private_mounts { "landlock+mounts" } else { "landlock" }
    }

    pub(super) fn confine(&self, process: &mut Command, scratch: &Scratch) -> Result<(), Error> {
        let root = scratch.root().path();
        let mounts =
            self.private_mounts.then(|| Mounts::new(scratch.home(), root, scratch.origin()));
        let cell =
            self.cell(&[root, scratch.temp_dir()], mounts.transpose().context("confine", root)?)?;
        // SAFETY: `enter` only makes system calls; it neither allocates nor takes a lock.
        unsafe { process.pre_exec(move || cell.enter()) };
        Ok(())
    }

    /// Confines a child that does nothing. Containers and security modules refuse things that the
    /// kernel's version promises, so only trying tells.
    fn tried(self) -> Result<Self, Error> {
        let anywhere = Path::new("/dev");
        let mounts = self.private_mounts.then(|| Mounts::new(anywhere, anywhere, anywhere));
        let cell = self.cell(&[], mounts.transpose().map_err(unavailable)?)?;
        let mut process = Command::new("/never-run");
        let enter_and_leave = move || {
            cell.enter()?;
            // SAFETY: ends the forked child without running any of the parent's exit handlers.
            unsafe { libc::_exit(0) }
        };
        // SAFETY: as in `confine`.
        unsafe { process.pre_exec(enter_and_leave) };
        match process.stdin(Stdio::null()).status() {
            Ok(status) if status.success() => Ok(self),
            Ok(status) => Err(unavailable(format!("a trial process ended with {status}"))),
            Err(error) => {
                Err(unavailable(format!("the kernel refused Landlock or seccomp: {error}")))
            }
        }
    }

    fn cell(&self, writable: &[&Path], mounts: Option<Mounts>) -> Result<Cell, Error> {
        let ruleset = self.ruleset(writable).map_err(unavailable)?;
        let filter = syscalls::filter(self.own_unix_sockets).map_err(unavailable)?;
        Ok(Cell { mounts, ruleset, filter })
    }

    fn ruleset(&self, writable: &[&Path]) -> Result<OwnedFd, Box<dyn std::error::Error>> {
        let mut required = AccessFs::from_write(OLDEST_ABI);
        if self.own_unix_sockets {
            required |= AccessFs::ResolveUnix;
        }
        let mut ruleset = strict_ruleset()
            .handle_access(required)?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::IoctlDev)?
            .scope(Scope::from_all(ABI::V6))?
            .create()?;
        let in_folders = required & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        for folder in writable {
            ruleset = ruleset.add_rule(PathBeneath::new(PathFd::new(folder)?, in_folders))?;
        }
        for device in WRITABLE_DEVICES.iter().filter_map(|path| PathFd::new(path).ok()) {
            ruleset = ruleset
                .add_rule(PathBeneath::new(device, AccessFs::WriteFile | AccessFs::IoctlDev))?;
        }
        Ok(Option::from(ruleset).ok_or("Landlock is switched off")?)
    }
}

fn strict_ruleset() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn unavailable(reason: impl Display) -> Error {
    Error::Unavailable { reason: reason.to_string() }
}

/// One command's confinement, prepared in the parent because the child must not allocate.
struct Cell {
    mounts: Option<Mounts>,
    ruleset: OwnedFd,
    filter: BpfProgram,
}

impl Cell {
    fn enter(&self) -> io::Result<()> {
        if let Some(mounts) = &self.mounts {
            mounts.enter()?;
            if mounts.has_own_shared_memory() {
                self.allow_shared_memory()?;
            }
        }
        drop_capabilities()?;
        rustix::thread::set_no_new_privs(true)?;
        // SAFETY: takes a descriptor that `self` keeps open, and no pointers.
        check(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0)
        })?;
        seccompiler::apply_filter(&self.filter).map_err(|_| io::Error::last_os_error())
    }

    /// The mount exists only in the child, so the rule for it has to be added there.
    fn allow_shared_memory(&self) -> io::Result<()> {
        const RULE_PATH_BENEATH: libc::c_int = 1;
        #[repr(C, packed)]
        struct PathBeneathAttr {
            allowed_access: u64,
            parent_fd: i32,
        }

        let access: BitFlags<_> =
            AccessFs::from_write(OLDEST_ABI) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        let folder =
            rustix::fs::open(mounts::SHARED_MEMORY, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let rule = PathBeneathAttr { allowed_access: access.bits(), parent_fd: folder.as_raw_fd() };
        let ruleset = self.ruleset.as_raw_fd();
        // SAFETY: `rule` has the kernel's layout and outlives the call, as do both descriptors.
        check(unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                ruleset,
                RULE_PATH_BENEATH,
                &raw const rule,
                0,
            )
        })
    }
}

/// Leaves root only the right to pass permission checks on files, without which it could not read a
/// project that another user owns. Landlock still decides its writes.
fn drop_capabilities() -> io::Result<()> {
    let kept = rustix::thread::capabilities(None)?.permitted & CapabilitySet::DAC_OVERRIDE;
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

pub(super) fn check(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::net::UnixDatagram};

    use super::*;
    use crate::{Confined, Sandbox, Unconfined};

    #[tokio::test]
    async fn the_policy_for_older_kernels_still_stops_writes_and_host_sockets() {
        let (origin, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let scratch = Scratch::create(origin.path(), outside.path()).unwrap();
        let _listener = UnixDatagram::bind(outside.path().join("socket")).unwrap();
        fs::write(outside.path().join("file"), "mine").unwrap();
        let oldest = Confined {
            policy: Policy { own_unix_sockets: false, private_mounts: false },
            grants: Default::default(),
        };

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
                crate::Command::new("python3").args(["-c", &script]).env("OUT", outside.path());
            let output = oldest.run(&scratch, &command).await.unwrap();
            assert_eq!(output.exit.success(), is_allowed, "{code}: {}", output.text);
            assert!(Unconfined.run(&scratch, &command).await.unwrap().exit.success(), "{code}");
        }
    }
}
