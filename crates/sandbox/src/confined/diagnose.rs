//! Guesses, from what a failed command printed, what the sandbox kept from it.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use super::{Backend, access::Access};
use crate::{Grant, Grants, Scratch, run::environment};

/// All wording is in lower case.
const OFFLINE: &[&str] = &[
    "network is unreachable",
    "temporary failure in name resolution",
    "name or service not known",
    "nodename nor servname",
    "could not resolve host",
    "couldn't resolve host",
    "failed to lookup address",
    "unknownhostexception",
    "eai_again",
    "enetunreach",
    "getaddrinfo enotfound",
    "dial tcp: lookup",
    "listen eperm",
    "connect eperm",
    "socket: operation not permitted",
];
/// The ports of PostgreSQL, MySQL, Redis and MongoDB, which a test suite rarely starts itself.
const SERVICES: &[&str] = &["5432", "3306", "6379", "27017"];
const DENIED: &[&str] =
    &["read-only file system", "erofs", "permission denied", "eacces", "operation not permitted"];
pub(super) const MISSING: &[&str] =
    &["no such file", "enoent", "not found", "cannot open", "can't open"];
/// Cargo and others name the path some lines before the cause.
const LINES_OF_CONTEXT: usize = 4;
const MOST_PATHS: usize = 200;
/// Folders in a home that many tools share, and how many names deep a tool's own lies.
const SHARED: &[(&str, usize)] =
    &[(".cache", 2), (".cargo", 2), (".config", 2), (".local", 3), ("Library", 3), ("go", 2)];

pub(super) fn missing_grant(
    backend: Backend,
    scratch: &Scratch,
    grants: &Grants,
    output: &str,
) -> Option<Grant> {
    let access = Access::new(scratch, grants, &environment::Variables::new());
    let home = env::home_dir().map(|home| real(&home)).unwrap_or_default();
    let has_own_tmp = matches!(backend, Backend::Namespaces | Backend::Bubblewrap);
    if !access.network && is_offline(&output.to_lowercase(), has_own_tmp) {
        return Some(Grant::Network);
    }
    let ours = |path: &Path| {
        let folders = [scratch.home(), scratch.origin()].into_iter();
        folders
            .chain(scratch.git_folders().iter().map(PathBuf::as_path))
            .any(|it| path.starts_with(it))
    };
    let for_path = |(path, is_denied): (&Path, bool)| {
        let path = Some(real(path)).filter(|path| !ours(path))?;
        let is_under = |folders: &[PathBuf]| folders.iter().any(|it| path.starts_with(it));
        if is_under(&access.writable) && !access.hidden.iter().any(|it| path.starts_with(it)) {
            None
        } else if access.hidden.iter().any(|it| path.starts_with(it)) {
            (path.exists() && !is_under(&access.readable)).then_some(Grant::Read(path))
        } else if is_denied {
            let folder = folder_to_write(&path, &home)?;
            (!scratch.origin().starts_with(&folder)).then_some(Grant::Write(folder))
        } else {
            let is_covered = has_own_tmp && path.starts_with("/tmp") && !is_under(&access.readable);
            (is_covered && path.exists() && path != Path::new("/tmp")).then_some(Grant::Read(path))
        }
    };
    blamed_paths(output)
        .take(MOST_PATHS)
        .find_map(for_path)
        .or_else(|| missing_variable(env::vars_os(), grants, output))
}

/// A withheld variable that the output names.
pub(crate) fn missing_variable(
    inherited: impl Iterator<Item = (OsString, OsString)>,
    grants: &Grants,
    output: &str,
) -> Option<Grant> {
    let withheld: Vec<_> = inherited
        .filter(|(name, value)| {
            !grants.passes(name)
                && environment::is_secret(&name.to_string_lossy(), &value.to_string_lossy())
        })
        .filter_map(|(name, _)| name.into_string().ok())
        .collect();
    let mut words = output.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.find(|word| withheld.iter().any(|name| name == word)).map(|name| Grant::Env(name.into()))
}

fn is_offline(output: &str, has_loopback: bool) -> bool {
    let is_service =
        |line: &str| line.split(|c: char| !c.is_ascii_digit()).any(|it| SERVICES.contains(&it));
    OFFLINE.iter().any(|words| output.contains(words))
        || output.lines().any(|line| line.contains("refused") && is_service(line))
        || (!has_loopback
            && output.contains("operation not permitted")
            && ["socket", "listen", "bind"].iter().any(|word| output.contains(word)))
}

/// The absolute paths in complaints, each with whether it was denied rather than missing.
fn blamed_paths(output: &str) -> impl Iterator<Item = (&Path, bool)> {
    let lines: Vec<_> = output.lines().collect();
    (0..lines.len()).rev().flat_map(move |at| {
        let line = lines[at].to_lowercase();
        let says = |wording: &[&str]| wording.iter().any(|words| line.contains(words));
        let is_denied = says(DENIED);
        let mut paths = if is_denied || says(MISSING) { paths_in(lines[at]) } else { Vec::new() };
        // A line that ends in its cause names no path, not even a relative one.
        if is_denied && paths.is_empty() && line.contains("(os error") {
            let mut earlier =
                lines[..at].iter().rev().take(LINES_OF_CONTEXT).map(|it| paths_in(it));
            paths = earlier.find(|paths| !paths.is_empty()).unwrap_or_default();
        }
        paths.into_iter().map(move |path| (path, is_denied))
    })
}

fn paths_in(line: &str) -> Vec<&Path> {
    let quoted = line.split(['\'', '"', '`', '‘', '’']).skip(1).filter(|it| !it.contains(": "));
    // The first word is the program that speaks.
    let bare = line.split_whitespace().skip(1).map(|word| word.trim_matches([':', ',', '(', ')']));
    quoted.chain(bare).filter(|word| word.starts_with('/')).map(Path::new).collect()
}

/// The tool's own folder, which is never the home folder or one that holds the system's programs.
fn folder_to_write(path: &Path, home: &Path) -> Option<PathBuf> {
    let folder = if path.is_dir() { path } else { path.parent()? };
    let Some(inner) = path.strip_prefix(home).ok().filter(|_| home.parent().is_some()) else {
        let is_system = ["/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr"];
        let is_usable =
            folder.parent().is_some() && !is_system.iter().any(|it| path.starts_with(it));
        return is_usable.then(|| folder.to_owned());
    };
    let first = inner.iter().next()?.to_str()?;
    let depth = SHARED.iter().find(|(name, _)| *name == first).map(|(_, depth)| *depth);
    match depth.or(first.starts_with('.').then_some(1)) {
        Some(depth) => Some(home.join(inner.iter().take(depth).collect::<PathBuf>())),
        None => (folder != home).then(|| folder.to_owned()),
    }
}

fn real(path: &Path) -> PathBuf {
    let resolved =
        |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned()).components().collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_folder_is_the_tools_own() {
        for (complaint, expected) in [
            (
                "npm error EROFS: read-only file system, open '/h/.npm/_cacache/tmp/1'",
                Some("/h/.npm"),
            ),
            (
                "PermissionError: [Errno 13] Permission denied: '/h/.cache/pip/a b'",
                Some("/h/.cache/pip"),
            ),
            (
                "error: failed to open `/h/.cargo/registry/cache/a.crate`\n\nCaused by:\n  Read-only file system (os error 30)",
                Some("/h/.cargo/registry"),
            ),
            ("/bin/sh: 1: cannot create /var/app/log: Permission denied", Some("/var/app")),
            ("touch: cannot touch '/h/notes': Read-only file system", None),
            ("touch: cannot touch '/usr/bin/x': Read-only file system", None),
            ("File \"/h/.pyenv/a.py\", line 1\nPermissionError: Permission denied: 'out'", None),
        ] {
            let folder =
                blamed_paths(complaint).find_map(|(path, _)| folder_to_write(path, "/h".as_ref()));
            assert_eq!(folder.as_deref(), expected.map(Path::new), "{complaint}");
        }
    }

    #[test]
    fn only_signs_of_a_missing_network_count() {
        assert!(is_offline("[6] couldn't resolve host name", true));
        assert!(is_offline("connect econnrefused 127.0.0.1:5432", true));
        assert!(!is_offline("connect econnrefused 127.0.0.1:54321", true));
        assert!(!is_offline("assertionerror: socket count is 2", false));
    }

    #[test]
    fn a_variable_is_suggested_only_if_it_was_withheld() {
        let suggest = |grants: &Grants, output| {
            let inherited = [("APP_TOKEN", "x"), ("LANG", "C")].map(|(a, b)| (a.into(), b.into()));
            missing_variable(inherited.into_iter(), grants, output)
        };
        let (grant, none) = (Grant::Env("APP_TOKEN".into()), Grants::default());
        assert_eq!(suggest(&none, "KeyError: 'APP_TOKEN'"), Some(grant.clone()));
        assert_eq!(suggest(&none, "KeyError: 'LANG', 'MY_APP_TOKEN'"), None);
        assert_eq!(suggest(&none.allow(grant), "KeyError: 'APP_TOKEN'"), None);
    }
}
