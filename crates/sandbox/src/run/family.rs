//! A command and everything it starts: limited together, and killed together.

use std::{
    io::{self, Read},
    net::Shutdown,
    os::unix::{
        net::UnixStream,
        process::{CommandExt, ExitStatusExt},
    },
    process::{Command, ExitStatus},
    time::Duration,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::process::Child;

use super::keeper;
#[cfg(target_os = "linux")]
use super::{mark::Mark, memory::Caps};

/// A keeper answers within milliseconds, unless a command has stopped it.
const KEEPER_TIMEOUT: Duration = Duration::from_secs(2);

/// Kills its members when dropped.
pub(super) struct Family {
    /// The keeper kills them all when this closes, as it does if we die.
    lifeline: Option<UnixStream>,
    #[cfg(target_os = "linux")]
    mark: Mark,
    #[cfg(target_os = "linux")]
    caps: Caps,
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux caps memory"))]
impl Family {
    /// Arranges for `process` to start a family of its own.
    #[expect(unsafe_code, reason = "sessions and limits can only be set between fork and exec")]
    pub(super) fn found(process: &mut Command, memory: Option<u64>) -> io::Result<Self> {
        let (ours, keepers) = UnixStream::pair()?;
        ours.set_read_timeout(Some(KEEPER_TIMEOUT))?;
        #[cfg(target_os = "linux")]
        let (mark, caps) = (Mark::new(), Caps::new(memory));

        let prepare = move || {
            keeper::split_off(&keepers)?;
            lower(Resource::Core, 0)?;
            #[cfg(target_os = "linux")]
            {
                // Not the address space, of which Node and the JVM reserve far more than they use.
                lower(Resource::Data, caps.each)?;
                mark.wear();
            }
            Ok(())
        };
        // SAFETY: `prepare` only makes system calls; it neither allocates nor takes a lock.
        unsafe { process.pre_exec(prepare) };
        Ok(Self {
            lifeline: Some(ours),
            #[cfg(target_os = "linux")]
            mark,
            #[cfg(target_os = "linux")]
            caps,
        })
    }

    /// The cap, if the descendants of the process `top` together hold more memory than that.
    pub(super) fn exceeded_memory(&self, top: u32) -> Option<u64> {
        #[cfg(target_os = "linux")]
        return self.caps.is_exceeded_under(top).then_some(self.caps.together);
        #[cfg(not(target_os = "linux"))]
        None
    }

    /// Waits until the keeper has reported, or has died.
    ///
    /// That is sooner than its exit, which waits for the kernel to take its namespaces apart.
    pub(super) async fn ended(&self, _: &mut Child) -> io::Result<()> {
        let Some(lifeline) = &self.lifeline else { return Ok(()) };
        lifeline.set_nonblocking(true)?;
        tokio::net::UnixStream::from_std(lifeline.try_clone()?)?.readable().await
    }

    /// Kills the members that are left, and says how the command itself ended.
    pub(super) fn end(&mut self) -> Option<ExitStatus> {
        let mut lifeline = self.lifeline.take()?;
        let _ = lifeline.set_nonblocking(false);
        let _ = lifeline.shutdown(Shutdown::Write);
        let mut report = [0; 5];
        let is_reported = lifeline.read_exact(&mut report).is_ok();
        let [status @ .., are_all_dead] = report;
        if are_all_dead == 0 {
            #[cfg(target_os = "linux")]
            self.mark.kill_wearers();
        }
        is_reported.then(|| ExitStatus::from_raw(i32::from_ne_bytes(status)))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}

fn lower(resource: Resource, limit: u64) -> rustix::io::Result<()> {
    let Rlimit { current, maximum } = getrlimit(resource);
    let lowered = |old: Option<u64>| Some(old.unwrap_or(limit).min(limit));
    setrlimit(resource, Rlimit { current: lowered(current), maximum: lowered(maximum) })
}
