//! Checks the sandbox and Jig's own files.

use std::path::PathBuf;

use jig_sandbox::{Backend, Confined};

use super::{Finding, Status};
use crate::config::Config;
use crate::failure::Failure;
use crate::folders;

pub(super) fn examine(config: &Config) -> [Finding; 4] {
    let files: Vec<_> = config.files.iter().map(|path| path.to_string_lossy()).collect();
    let file = match files.as_slice() {
        [_, ..] => Finding::new("config", Status::Ok, files.join(", ")),
        [] => Finding::new("config", Status::Off, "no file")
            .advise("add providers and prices in $XDG_CONFIG_HOME/jig/config.toml"),
    };
    let cache = folder("cache", folders::cache(), "XDG_CACHE_HOME");
    [sandbox(), file, cache, folder("state", folders::state(), "XDG_STATE_HOME")]
}

fn sandbox() -> Finding {
    let best = match Confined::new() {
        Ok(confined) => confined.backend(),
        Err(error) => {
            return Finding::new("sandbox", Status::Warning, error)
                .advise("run Jig in a container or virtual machine, with --sandbox none");
        }
    };
    let works = |other: &Backend| *other != best && Confined::with_backend(*other).is_ok();
    let others: Vec<_> = Backend::ALL.iter().copied().filter(works).map(Backend::as_str).collect();
    let mut detail = format!("{best} blocks the network, credentials and writes outside the copy");
    if !others.is_empty() {
        detail += &format!("; also available: {}", others.join(", "));
    }
    if best != Backend::Landlock {
        return Finding::new("sandbox", Status::Ok, detail);
    }
    detail += ". Tests get no loopback, builds start cold, and files' modes are not protected";
    Finding::new("sandbox", Status::Warning, detail)
        .advise("install bubblewrap, or allow unprivileged user namespaces")
}

fn folder(name: &str, path: Result<PathBuf, Failure>, variable: &str) -> Finding {
    let written = path.map_err(|failure| failure.message).and_then(|path| {
        let trial = std::fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path));
        let path = path.display();
        trial.map(|_| path.to_string()).map_err(|error| format!("cannot write in {path}: {error}"))
    });
    match written {
        Ok(path) => Finding::new(name, Status::Ok, path),
        Err(why) => Finding::new(name, Status::Failed, why)
            .advise(format!("set {variable} to a folder that you can write in")),
    }
}
