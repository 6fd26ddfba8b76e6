//! Calls take effect in the order in which they came, however many are sent at once.

use std::collections::BTreeMap;

use tokio::sync::watch;

/// Each call takes a thread.
const MOST_RUNNING: usize = 8;
/// Past either of these, input waits in the host's pipe and not in memory.
const MOST_CALLS: usize = 256;
const MOST_BYTES: usize = 32 << 20;

/// The calls that have been read and have not ended.
#[derive(Default)]
pub(super) struct Queue {
    calls: watch::Sender<BTreeMap<u64, Call>>,
    joined: u64,
}

struct Call {
    writes: bool,
    bytes: usize,
}

/// One call's place in the queue, which it leaves when this is dropped.
pub(super) struct Place {
    calls: watch::Sender<BTreeMap<u64, Call>>,
    number: u64,
}

impl Queue {
    /// Adds a call, as soon as there is room.
    pub(super) async fn join(&mut self, writes: bool, bytes: usize) -> Place {
        until(&self.calls, |calls| {
            calls.len() < MOST_CALLS
                && calls.values().map(|it| it.bytes).sum::<usize>() < MOST_BYTES
        })
        .await;
        self.joined += 1;
        self.calls.send_modify(|calls| {
            calls.insert(self.joined, Call { writes, bytes });
        });
        Place { calls: self.calls.clone(), number: self.joined }
    }

    pub(super) async fn emptied(&self) {
        until(&self.calls, BTreeMap::is_empty).await;
    }
}

impl Place {
    /// Resolves when the call may run: reads together, and a write alone.
    pub(super) async fn turn(&self) {
        until(&self.calls, |calls| {
            let ahead = calls.range(..self.number).take(MOST_RUNNING).count();
            let only_reads = || calls.range(..=self.number).all(|(_, call)| !call.writes);
            ahead == 0 || ahead < MOST_RUNNING && only_reads()
        })
        .await;
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.calls.send_modify(|calls| {
            calls.remove(&self.number);
        });
    }
}

async fn until<T>(state: &watch::Sender<T>, holds: impl FnMut(&T) -> bool) {
    // It fails only without a sender, and one is borrowed here.
    let _ = state.subscribe().wait_for(holds).await;
}
