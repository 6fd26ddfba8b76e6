//! What this process holds, from `/proc`.

use std::{fs, io, process};

/// A command that outlasts the benchmark, by which a process that escaped is known.
pub(crate) fn sleeper() -> String {
    format!("sleep 3600.{}", process::id())
}

/// Children, those not yet reaped included, and sleepers wherever they now are.
pub(crate) fn descendants() -> io::Result<usize> {
    let (parent, sleeper) = (format!("\nPPid:\t{}\n", process::id()), sleeper().replace(' ', "\0"));
    let is_ours = |entry: &fs::DirEntry| {
        let read = |name| fs::read_to_string(entry.path().join(name)).unwrap_or_default();
        read("status").contains(&parent) || read("cmdline").starts_with(&sleeper)
    };
    Ok(fs::read_dir("/proc")?.flatten().filter(is_ours).count())
}

pub(crate) fn descriptors() -> io::Result<usize> {
    Ok(fs::read_dir("/proc/self/fd")?.count())
}

pub(crate) fn peak_mebibytes() -> io::Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
    });
    size.map(|size| size / 1024.0).ok_or_else(|| io::Error::other("no VmHWM"))
}
