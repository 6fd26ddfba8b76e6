//! The last steps before `exec`: Landlock, seccomp, and no capabilities to undo either.
#![expect(unsafe_code, reason = "a process is confined between fork and exec, by raw system calls")]

use std::{
    io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::process::CommandExt,
    },
    process::{Command, Stdio},
};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetError,
    Scope,
};
use rustix::{
    fs::{FileType, Mode, OFlags},
    thread::{CapabilitySet, CapabilitySets},
};
use seccompiler::BpfProgram;

use super::{
    check,
    rules::Rule,
    syscalls::{self, Sockets},
    unavailable,
};
use crate::{Error, run::keeper};

/// Earlier versions cannot stop a file being truncated.
const OLDEST_ABI: ABI = ABI::V3;
/// The program of a trial, which ends before `exec`.
pub(super) const NEVER_RUN: &str = "/never-run";

/// What this kernel lets us enforce.
#[derive(Debug, Clone, Copy)]
pub(super) struct Kernel {
    pub(super) has_landlock: bool,
    /// Landlock can tell a command's own Unix sockets from the host's (ABI 9), so they are allowed.
    pub(super) tells_sockets_apart: bool,
}

impl Kernel {
    pub(super) fn detect() -> Self {
        Self {
            has_landlock: supports(AccessFs::from_write(OLDEST_ABI)),
            tells_sockets_apart: supports(AccessFs::ResolveUnix.into()),
        }
    }
}

fn strict_ruleset() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn supports(rights: BitFlags<AccessFs>) -> bool {
    strict_ruleset().handle_access(rights).is_ok()
}

/// One command's confinement, prepared in the parent because the child must not allocate.
pub(super) struct Cell {
    ruleset: Option<OwnedFd>,
    handled: BitFlags<AccessFs>,
    rules: Vec<Rule>,
    filter: BpfProgram,
}

impl Cell {
    pub(super) fn new(
        kernel: Kernel,
        rules: Vec<Rule>,
        limits_reading: bool,
        internet: bool,
    ) -> Result<Self, Error> {
        let mut handled = AccessFs::from_write(OLDEST_ABI);
        handled.set(AccessFs::ReadFile, limits_reading);
        handled.set(AccessFs::ResolveUnix, kernel.tells_sockets_apart);
        handled.set(AccessFs::IoctlDev, supports(AccessFs::IoctlDev.into()));
        let create = || -> Result<Option<OwnedFd>, RulesetError> {
            let ruleset =
                strict_ruleset().handle_access(handled)?.set_compatibility(CompatLevel::BestEffort);
            Ok(ruleset.scope(Scope::from_all(ABI::V6))?.create()?.into())
        };
        let ruleset = if kernel.has_landlock {
            Some(create().map_err(unavailable)?.ok_or_else(|| unavailable("Landlock is off"))?)
        } else {
            None
        };
        let filter = syscalls::filter(Sockets { internet, unix: kernel.tells_sockets_apart });
        Ok(Self { ruleset, handled, rules, filter: filter.map_err(unavailable)? })
    }

    pub(super) fn enclose(self, process: &mut Command) {
        let enter =
            move || self.enter().inspect_err(|_| complain(&[b"apply Landlock and seccomp"]));
        // SAFETY: `enter` only makes system calls; it neither allocates nor takes a lock.
        unsafe { process.pre_exec(enter) };
    }

    /// Confines a child that does nothing.
    pub(super) fn try_in(self, mut process: Command) -> Result<(), String> {
        self.enclose(&mut process);
        // SAFETY: as in `enclose`.
        unsafe { process.pre_exec(|| keeper::exit(0)) };
        match process.stdin(Stdio::null()).stderr(Stdio::null()).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("a trial process ended with {status}")),
            Err(error) => Err(format!("the system refused: {error}")),
        }
    }

    fn enter(&self) -> io::Result<()> {
        drop_capabilities()?;
        rustix::thread::set_no_new_privs(true)?;
        close_inherited_on_exec();
        if let Some(ruleset) = &self.ruleset {
            // Here and not in the parent, because some of the paths exist only in this namespace.
            self.rules.iter().try_for_each(|rule| self.add(ruleset, rule))?;
            // SAFETY: takes a descriptor that `self` keeps open, and no pointers.
            check(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })?;
        }
        seccompiler::apply_filter(&self.filter).map_err(|_| io::Error::last_os_error())
    }

    fn add(&self, ruleset: &OwnedFd, rule: &Rule) -> io::Result<()> {
        const RULE_PATH_BENEATH: libc::c_int = 1;
        #[repr(C, packed)]
        struct PathBeneathAttr {
            allowed_access: u64,
            parent_fd: i32,
        }

        // Leaving out a rule only takes rights away. A symlink's target has a rule of its own.
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let Ok(file) = rustix::fs::open(&*rule.path, flags, Mode::empty()) else { return Ok(()) };
        let rights = match rustix::fs::fstat(&file).map(|it| FileType::from_raw_mode(it.st_mode)) {
            Ok(FileType::Directory) => rule.rights,
            Ok(FileType::Symlink) | Err(_) => return Ok(()),
            Ok(_) => rule.rights & (AccessFs::from_file(ABI::V5) | AccessFs::ResolveUnix),
        };
        let attributes = PathBeneathAttr {
            allowed_access: (rights & self.handled).bits(),
            parent_fd: file.as_raw_fd(),
        };
        // SAFETY: `attributes` has the kernel's layout and outlives the call, as do both descriptors.
        let added = check(unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                ruleset.as_raw_fd(),
                RULE_PATH_BENEATH,
                &raw const attributes,
                0,
            )
        });
        // That is the answer for a mount of one of the kernel's own file systems.
        added.or_else(
            |error| if error.raw_os_error() == Some(libc::EBADFD) { Ok(()) } else { Err(error) },
        )
    }
}

/// A descriptor that we were started with could lead anywhere.
pub(super) fn close_inherited_on_exec() {
    // SAFETY: sets a flag on descriptors, and closes none.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// Completes "could not", for a failure that the parent would otherwise know only by its number.
pub(super) fn complain(parts: &[&[u8]]) {
    for part in parts {
        // SAFETY: the pointer and the length are those of a live slice.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}

/// Leaves root only the right to pass permission checks on files, without which it could not read a
/// project that another user owns. Mounts and Landlock still decide what it reaches.
fn drop_capabilities() -> io::Result<()> {
    let kept = rustix::thread::capabilities(None)?.permitted & CapabilitySet::DAC_OVERRIDE;
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(rustix::thread::set_capabilities(None, sets)?)
}
