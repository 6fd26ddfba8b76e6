//! How much memory a command may have, and how much it has.

use std::fs;

#[derive(Clone, Copy)]
pub(super) struct Caps {
    /// What one process may allocate. The kernel enforces it.
    pub(super) each: u64,
    /// What all of them may hold, shared memory included. It is checked from time to time.
    pub(super) together: u64,
}

impl Caps {
    pub(super) fn new(chosen: Option<u64>) -> Self {
        let info = rustix::system::sysinfo();
        let machine = (u128::from(info.totalram) * u128::from(info.mem_unit)) as u64;
        Self {
            each: chosen.unwrap_or((machine / 2).clamp(2 << 30, 8 << 30)),
            together: chosen.unwrap_or(machine / 4 * 3),
        }
    }

    pub(super) fn is_exceeded_under(self, top: u32) -> bool {
        let mut members = descendants(top);
        // In a namespace the keeper comes first. It is a fork of this process, with all its memory.
        if members.first().is_some_and(|id| read(*id, "comm") == "command-keeper\n") {
            members.swap_remove(0);
        }
        let exceeds = |file, fields| {
            members.iter().map(|id| bytes(&read(*id, file), fields)).sum::<u64>() > self.together
        };
        // The first count is quick, but includes a shared page once for each process that has it.
        exceeds("status", ["RssAnon:", "RssShmem:"])
            && exceeds("smaps_rollup", ["Pss_Anon:", "Pss_Shmem:"])
    }
}

fn descendants(top: u32) -> Vec<u32> {
    let (mut all, mut parents) = (Vec::new(), vec![top]);
    while let Some(parent) = parents.pop() {
        for thread in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
            let list = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            for child in list.split_whitespace().filter_map(|id| id.parse::<u32>().ok()) {
                all.push(child);
                parents.push(child);
            }
        }
    }
    all
}

fn read(id: u32, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{file}")).unwrap_or_default())
        .into_owned()
}

fn bytes(table: &str, fields: [&str; 2]) -> u64 {
    let values =
        table.lines().filter_map(|line| fields.iter().find_map(|it| line.strip_prefix(it)));
    values.filter_map(|value| value.trim_end_matches("kB").trim().parse::<u64>().ok()).sum::<u64>()
        << 10
}
