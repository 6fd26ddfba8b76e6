//! The mounts that a command gets on top of a read-only view of the host, whoever makes them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::{
    Error, Scratch,
    command::Author,
    confined::access::Access,
    error::Context,
    os,
    run::Job,
    scratch::{Layer, ORIGIN_LINK},
};

const TMP: &str = "/tmp";
/// Hidden files that their programs will not start without reading, so they are shown empty.
const BLANKED: &[&str] = &[".bashrc", ".bash_profile", ".npmrc", ".profile", ".yarnrc.yml"];

#[derive(Debug, Clone)]
pub(super) struct Mount {
    pub(super) at: PathBuf,
    pub(super) kind: Kind,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    ReadOnly(PathBuf),
    Writable(PathBuf),
    /// On what the host has at the same path.
    Overlay {
        upper: PathBuf,
        work: PathBuf,
    },
    /// A read-only folder that holds only what later mounts put there.
    Empty,
    /// A file that cannot be opened.
    Unreadable,
    /// A file that reads as empty.
    Blank,
    Link(PathBuf),
    /// The harmless devices, with terminals and shared memory of the command's own.
    Devices,
    Processes,
}

/// How a command sees its scratch tree.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) scratch: &'a Scratch,
    /// With layers it is at the project's path, so that all which names that path finds the copy:
    /// editable installs, scripts' first lines, and the fingerprints of builds.
    pub(super) layers: Option<&'a [Layer]>,
}

pub(super) fn system() -> Vec<Mount> {
    vec![
        Mount { at: "/dev".into(), kind: Kind::Devices },
        Mount { at: "/proc".into(), kind: Kind::Processes },
    ]
}

impl<'a> View<'a> {
    pub(super) fn root(self) -> &'a Path {
        if self.layers.is_some() { self.scratch.origin() } else { self.scratch.root().path() }
    }

    /// Where the file that a command sees at `path` is on the host.
    pub(super) fn locate(self, path: &Path) -> PathBuf {
        let (Some(layers), Some(inner)) = (self.layers, self.scratch.relative(path)) else {
            return path.to_owned();
        };
        let layered = layers
            .iter()
            .find_map(|it| Some(it.upper.join(inner.strip_prefix(&it.relative).ok()?)));
        match layered {
            Some(upper) if upper.exists() => upper,
            Some(_) => self.scratch.origin().join(inner),
            None => self.scratch.root().path().join(inner),
        }
    }

    /// In the order in which to mount them.
    pub(super) fn mounts(self, job: &Job<'_>, access: &Access) -> Result<Vec<Mount>, Error> {
        let scratch = self.scratch;
        let (home, origin, root) = (scratch.home(), scratch.origin(), scratch.root().path());
        let lent = home.join(ORIGIN_LINK);
        let shown_at = |path: &Path| match path.strip_prefix(origin) {
            Ok(inner) if self.layers.is_some() => lent.join(inner).components().collect(),
            _ => path.to_owned(),
        };
        let mut mounts = system();
        let mut add = |at: &Path, kind| mounts.push(Mount { at: at.to_owned(), kind });

        // It lasts from one command to the next, as a model expects.
        let own_tmp = home.join("slash-tmp");
        std::fs::create_dir_all(&own_tmp).context("create", &own_tmp)?;
        add(TMP.as_ref(), Kind::Writable(own_tmp.clone()));
        let is_writable = |path: &Path| access.writable.iter().any(|it| path.starts_with(it));
        for path in needed_in_tmp(job, origin).into_iter().filter(|it| !is_writable(it)) {
            if path != origin && path != home {
                add(&path, Kind::ReadOnly(path.clone()));
            }
        }
        for path in access.readable.iter().filter(|it| !is_writable(it)) {
            add(&shown_at(path), Kind::ReadOnly(path.clone()));
        }
        if self.layers.is_some() {
            add(&lent, Kind::ReadOnly(origin.to_owned()));
        } else {
            add(origin, Kind::ReadOnly(origin.to_owned()));
        }
        for path in &access.writable {
            add(&shown_at(path), Kind::Writable(path.clone()));
        }
        for path in &access.hidden {
            let kind = match BLANKED.iter().any(|name| path.ends_with(name)) {
                _ if path.is_dir() => Kind::Empty,
                true => Kind::Blank,
                false => Kind::Unreadable,
            };
            add(&shown_at(path), kind);
        }

        add(scratch.temp_dir(), Kind::Writable(scratch.temp_dir().to_owned()));
        add(self.root(), Kind::Writable(root.to_owned()));
        if let Some(layers) = self.layers {
            add(home, Kind::Empty);
            add(root, Kind::Link(origin.to_owned()));
            for Layer { relative, upper, work } in layers {
                add(
                    &origin.join(relative),
                    Kind::Overlay { upper: upper.clone(), work: work.clone() },
                );
            }
        } else {
            add(home, Kind::ReadOnly(home.to_owned()));
        }

        mounts.sort_by_key(|mount| mount.at.components().count());
        remove_planted_links(&mounts, &own_tmp)?;
        Ok(mounts)
    }
}

/// The entries of the host's `/tmp` that hold the project or something that the user named: the
/// program, a variable's value, or any word of a command of their own.
fn needed_in_tmp(job: &Job<'_>, origin: &Path) -> BTreeSet<PathBuf> {
    let arguments = job.command.args().iter().filter(|_| job.command.author == Author::User);
    let texts: Vec<_> =
        job.variables.values().chain(arguments).map(|it| it.to_string_lossy()).collect();
    let pieces = texts.iter().filter(|text| text.contains(TMP)).flat_map(|text| {
        text.split(|c: char| c.is_whitespace() || ":;='\"".contains(c)).chain([&**text])
    });
    let interpreter = std::fs::canonicalize(&job.program).unwrap_or_default();
    let paths = pieces.map(Path::new).chain([origin, &job.program, &interpreter]);
    let tops = paths
        .filter_map(|path| Some(Path::new(TMP).join(path.strip_prefix(TMP).ok()?.iter().next()?)));
    let mut tops: BTreeSet<_> = tops.collect();
    tops.retain(|top| {
        !top.ends_with("..") && top.symlink_metadata().is_ok_and(|it| it.is_dir() || it.is_file())
    });
    tops
}

/// An earlier command could have left a symlink in its `/tmp` to lead a mount astray.
fn remove_planted_links(mounts: &[Mount], own_tmp: &Path) -> Result<(), Error> {
    for inner in mounts.iter().filter_map(|mount| mount.at.strip_prefix(TMP).ok()) {
        let mut path = own_tmp.to_owned();
        for name in inner {
            path.push(name);
            if path.is_symlink() {
                os::remove(&path).context("remove", &path)?;
            }
        }
    }
    Ok(())
}
