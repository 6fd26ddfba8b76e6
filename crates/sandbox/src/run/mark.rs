//! The way to find what a command started when its keeper has been killed or stopped.

use std::{
    collections::HashSet,
    fs,
    hash::{BuildHasher, RandomState},
    ptr,
};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};

/// Identifies a command's descendants, wherever they have gone.
///
/// The mark is a random value of `RLIMIT_LOCKS`. Linux no longer enforces that limit, every
/// descendant inherits it, and reading it takes no privilege.
#[derive(Clone, Copy)]
pub(super) struct Mark(u64);

impl Mark {
    pub(super) fn new() -> Self {
        // Far from zero, from "unlimited" and from any limit that a person would set.
        Self(RandomState::new().hash_one(()) >> 2 | 1 << 62)
    }

    pub(super) fn wear(self) {
        // Can fail under a lower hard limit, which leaves the keeper to rely on.
        let _ = setrlimit(Resource::Locks, Rlimit { current: Some(self.0), maximum: Some(self.0) });
    }

    pub(super) fn kill_wearers(self) {
        let mut killed = HashSet::new();
        // One may fork just before it is killed, so look again until a pass finds nobody new.
        loop {
            let before = killed.len();
            let names = fs::read_dir("/proc").into_iter().flatten().flatten();
            let pids =
                names.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
            for pid in pids {
                if self.is_worn_by(pid) && killed.insert(pid) {
                    let _ = kill_process(pid, Signal::KILL);
                }
            }
            if killed.len() == before {
                return;
            }
        }
    }

    #[expect(unsafe_code, reason = "rustix cannot read another process's limit without setting it")]
    fn is_worn_by(self, pid: Pid) -> bool {
        let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the new limit is null, so nothing is set, and `limit` is valid for the write.
        let result = unsafe {
            libc::prlimit64(pid.as_raw_pid(), libc::RLIMIT_LOCKS, ptr::null(), &mut limit)
        };
        result == 0 && limit.rlim_max == self.0
    }
}
