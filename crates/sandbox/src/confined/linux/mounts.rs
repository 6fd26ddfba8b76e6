//! Makes a layout's mounts, between fork and exec.
#![expect(unsafe_code, reason = "`mount_setattr` has no safe wrapper")]

use std::{
    ffi::{CStr, CString},
    io,
    os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
    path::Path,
};

use libc::{MOUNT_ATTR_NODEV, MOUNT_ATTR_NOSUID, MOUNT_ATTR_RDONLY};
use rustix::{
    fs::{CWD, FileType, Mode},
    mount::{self, MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags},
};

use super::{
    c_path,
    cell::complain,
    check,
    layout::{Kind, Mount},
    rules::DEVICES,
};
use crate::os;

const INERT: u64 = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/ptmx", "pts/ptmx"),
];

/// A layout as system calls take it, since the child must not allocate.
pub(super) struct Mounts(Vec<Step>);

struct Step {
    /// The mount point, and then the folders above it.
    places: Vec<CString>,
    action: Action,
    /// The source, taken while the host's mounts are still as they were.
    tree: Option<OwnedFd>,
}

enum Action {
    Bind { source: CString, attributes: u64 },
    Overlay { options: CString },
    New { kind: &'static CStr, flags: MountFlags, options: &'static CStr, is_sealed: bool },
    Link(CString),
}

impl Mounts {
    pub(super) fn new(layout: &[Mount]) -> Self {
        let mut steps = Vec::new();
        let mut add = |at: &Path, action| {
            steps.push(Step { places: at.ancestors().map(c_path).collect(), action, tree: None });
        };
        let bind = |source: &Path, attributes| Action::Bind { source: c_path(source), attributes };
        let inert = MountFlags::NOSUID | MountFlags::NODEV;
        let new = |kind, flags, options, is_sealed| Action::New { kind, flags, options, is_sealed };
        for Mount { at, kind } in layout {
            let action = match kind {
                Kind::ReadOnly(source) => bind(source, INERT | MOUNT_ATTR_RDONLY),
                Kind::Writable(source) => bind(source, INERT),
                Kind::Unreadable => bind("/dev/null".as_ref(), INERT | MOUNT_ATTR_RDONLY),
                Kind::Blank => bind("/dev/null".as_ref(), MOUNT_ATTR_RDONLY),
                Kind::Overlay { upper, work } => {
                    Action::Overlay { options: overlay(at, upper, work) }
                }
                Kind::Link(target) => Action::Link(c_path(target)),
                Kind::Empty => new(c"tmpfs", inert, c"mode=755", true),
                Kind::Devices => new(c"tmpfs", inert, c"mode=755,size=1g", false),
                // Read-only because root needs no capability to write to /proc/sys. The keeper is
                // a fork of this process, so it is kept out of sight.
                Kind::Processes => new(
                    c"proc",
                    inert | MountFlags::NOEXEC | MountFlags::RDONLY,
                    c"hidepid=4",
                    false,
                ),
            };
            add(at, action);
            if let Kind::Devices = kind {
                for device in DEVICES.iter().map(Path::new).filter(|it| it.exists()) {
                    add(device, bind(device, MOUNT_ATTR_RDONLY));
                }
                for (link, target) in DEVICE_LINKS {
                    add(link.as_ref(), Action::Link(c_path(target.as_ref())));
                }
                add(
                    "/dev/pts".as_ref(),
                    new(c"devpts", MountFlags::NOSUID, c"ptmxmode=666", false),
                );
            }
        }
        Self(steps)
    }

    /// Needs a mount namespace of its own.
    pub(super) fn make(&mut self) -> io::Result<()> {
        // First, so that nothing below reaches the host's mounts.
        mount::mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        self.each(Step::take_source)?;
        set_attributes(CWD, c"/", libc::AT_RECURSIVE, INERT | MOUNT_ATTR_RDONLY)?;
        self.each(Step::attach)?;
        let _ = rustix::fs::mkdir(c"/dev/shm", Mode::RWXU);
        self.each(|step| match step.action {
            Action::New { is_sealed: true, .. } => {
                set_attributes(CWD, step.at(), 0, MOUNT_ATTR_RDONLY)
            }
            _ => Ok(()),
        })
    }

    fn each(&mut self, act: impl Fn(&mut Step) -> io::Result<()>) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|step| {
            act(step).inspect_err(|_| complain(&[b"mount ", step.at().to_bytes()]))
        })
    }
}

impl Step {
    fn at(&self) -> &CStr {
        self.places.first().map_or(c"", |path| path)
    }

    fn take_source(&mut self) -> io::Result<()> {
        let (source, attributes) = match &self.action {
            Action::Bind { source, attributes } => (&**source, *attributes),
            Action::Overlay { options } => {
                mount::mount(c"overlay", self.at(), c"overlay", MountFlags::empty(), &**options)?;
                (self.at(), INERT)
            }
            Action::New { .. } | Action::Link(_) => return Ok(()),
        };
        let flags = OpenTreeFlags::OPEN_TREE_CLONE
            | OpenTreeFlags::OPEN_TREE_CLOEXEC
            | OpenTreeFlags::AT_RECURSIVE;
        let tree = mount::open_tree(CWD, source, flags)?;
        set_attributes(tree.as_fd(), c"", libc::AT_EMPTY_PATH | libc::AT_RECURSIVE, attributes)?;
        self.tree = Some(tree);
        Ok(())
    }

    fn attach(&mut self) -> io::Result<()> {
        let (tree, at) = (self.tree.take(), self.at());
        let is_file = |tree| {
            rustix::fs::fstat(tree).is_ok_and(|it| !FileType::from_raw_mode(it.st_mode).is_dir())
        };
        // Where these fail, what follows says why.
        if rustix::fs::lstat(at).is_err() {
            for folder in self.places.iter().skip(1).rev() {
                let _ = rustix::fs::mkdir(&**folder, Mode::RWXU);
            }
            let _ = match &self.action {
                Action::Link(_) => Ok(()),
                _ if tree.as_ref().is_some_and(is_file) => {
                    rustix::fs::mknodat(CWD, at, FileType::RegularFile, Mode::RUSR, 0)
                }
                _ => rustix::fs::mkdir(at, Mode::RWXU),
            };
        }
        Ok(match (&self.action, &tree) {
            (_, Some(tree)) => {
                mount::move_mount(tree, c"", CWD, at, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
            }
            (Action::New { kind, flags, options, .. }, _) => {
                mount::mount(*kind, at, *kind, *flags, *options)
            }
            (Action::Link(target), _) => rustix::fs::symlink(&**target, at),
            _ => Err(rustix::io::Errno::INVAL),
        }?)
    }
}

/// `volatile`, or the end of every command would wait for the whole disk to be synced.
fn overlay(lower: &Path, upper: &Path, work: &Path) -> CString {
    let mut options = b"userxattr,volatile,index=off".to_vec();
    for (name, path) in [(",lowerdir=", lower), (",upperdir=", upper), (",workdir=", work)] {
        options.extend(name.bytes());
        for byte in os::path_to_bytes(path) {
            options.extend(b"\\,:".contains(&byte).then_some(b'\\'));
            options.push(byte);
        }
    }
    CString::new(options).unwrap_or_default()
}

fn set_attributes(
    from: BorrowedFd<'_>,
    path: &CStr,
    flags: libc::c_int,
    set: u64,
) -> io::Result<()> {
    let attributes = libc::mount_attr { attr_set: set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let size = size_of_val(&attributes);
    // SAFETY: `path` ends in a NUL and `attributes` is `size` bytes long; both outlive the call.
    check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            from.as_raw_fd(),
            path.as_ptr(),
            flags,
            &raw const attributes,
            size,
        )
    })
}
