//! The variables that a command sees.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Command, Grants, Scratch, os};

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// Git sets these for hooks and aliases; they would turn any git towards the user's repository.
pub(crate) const GIT_LOCATION_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

const WITHHELD: &[&str] = &[
    // These send a build's writes outside the scratch tree, or to a server.
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_BUILD_RUSTC_WRAPPER",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_TARGET_DIR",
    "CCACHE_DIR",
    "COVERAGE_FILE",
    "GOCACHE",
    "GOTMPDIR",
    "MYPY_CACHE_DIR",
    "OLDPWD",
    "PYTHONPYCACHEPREFIX",
    "RUFF_CACHE_DIR",
    "RUSTC_WRAPPER",
    "UV_CACHE_DIR",
    "XDG_RUNTIME_DIR",
    // These outrank NO_COLOR.
    "CARGO_TERM_COLOR",
    "CLICOLOR_FORCE",
    "FORCE_COLOR",
    "PY_COLORS",
    // Git will not start with a count but without its GIT_CONFIG_KEY_n, which look like secrets.
    "GIT_CONFIG_COUNT",
];

/// Left pointing at the origin, these would have tests run the unpatched code.
const SEARCH_PATHS: &[&str] = &["NODE_PATH", "PATH", "PYTHONPATH", "VIRTUAL_ENV"];
const PYTHON_HOOK: &str = "python";

const SECRET_WORDS: &[&str] =
    &["AUTH", "AUTHORIZATION", "COOKIE", "DSN", "JWT", "PASS", "PAT", "PWD", "WEBHOOK"];
const SECRET_ENDINGS: &[&str] =
    &["CREDENTIAL", "KEY", "PASSPHRASE", "PASSWD", "PASSWORD", "SECRET", "TOKEN"];

/// The variables of `command` when it sees the copy at `root`.
pub(crate) fn build(
    inherited: impl Iterator<Item = (OsString, OsString)>,
    scratch: &Scratch,
    root: &Path,
    command: &Command,
    grants: &Grants,
) -> Variables {
    let (granted, mut variables): (Variables, Variables) =
        inherited.partition(|(name, _)| grants.passes(name));
    variables.retain(|name, value| is_passed_on(&name.to_string_lossy(), &value.to_string_lossy()));

    let temp = scratch.temp_dir();
    let cache = cache_folder(&variables, temp, grants);
    let ceilings =
        env::join_paths([scratch.home()].into_iter().chain(root.parent())).unwrap_or_default();
    let fixed: [(&str, &OsStr); _] = [
        ("GIT_CEILING_DIRECTORIES", &ceilings),
        ("NO_COLOR", "1".as_ref()),
        ("PWD", root.as_ref()),
        ("PYTHONDONTWRITEBYTECODE", "1".as_ref()),
        ("TEMP", temp.as_ref()),
        ("TMP", temp.as_ref()),
        ("TMPDIR", temp.as_ref()),
        ("XDG_CACHE_HOME", cache.as_ref()),
        ("npm_config_update_notifier", "false".as_ref()),
    ];
    variables.extend(fixed.map(|(name, value)| (name.into(), value.into())));
    if builds_elsewhere(scratch.origin(), &variables) {
        for name in ["CARGO_BUILD_BUILD_DIR", "CARGO_BUILD_TARGET_DIR"] {
            variables.insert(name.into(), root.join("target").into());
        }
    }
    variables.extend(granted);
    variables.extend(command.envs().map(|(name, value)| (name.into(), value.into())));

    if root != scratch.origin() {
        for name in SEARCH_PATHS {
            if let Some(paths) = variables.get_mut(OsStr::new(name)) {
                redirect(paths, scratch);
            }
        }
        lead_with(
            variables.entry("PYTHONPATH".into()).or_default(),
            scratch.home().join(PYTHON_HOOK),
        );
    }
    variables
}

/// One variable, fit to be extended and set again whichever path the copy then has.
pub(crate) fn value(name: &OsStr, scratch: &Scratch, command: &Command) -> Option<OsString> {
    let mut all = build(env::vars_os(), scratch, scratch.origin(), command, &Grants::default());
    // So that a hook which the caller puts in front stays there, and runs ours.
    lead_with(all.entry("PYTHONPATH".into()).or_default(), scratch.home().join(PYTHON_HOOK));
    all.remove(name)
}

/// Whether Cargo would write outside `origin`: in a workspace above it, or where the user's
/// configuration says.
fn builds_elsewhere(origin: &Path, variables: &Variables) -> bool {
    let value = |name: &str| variables.get(OsStr::new(name)).map(PathBuf::from);
    let own = value("CARGO_HOME").or_else(|| Some(value("HOME")?.join(".cargo")));
    let mut folders = origin.ancestors().skip(1).map(|folder| folder.join(".cargo")).chain(own);
    let moves_builds = |folder: PathBuf| {
        let text = fs::read_to_string(folder.join("config.toml")).unwrap_or_default();
        text.contains("build-dir") || text.contains("target-dir")
    };
    origin.join("Cargo.toml").is_file()
        && (!origin.join("target").is_dir() || folders.any(moves_builds))
}

pub(crate) fn install_python_hook(scratch: &Scratch) -> io::Result<()> {
    let folder = scratch.home().join(PYTHON_HOOK);
    fs::create_dir(&folder)?;
    fs::write(folder.join("sitecustomize.py"), include_str!("editable.py"))?;
    fs::write(folder.join("roots"), scratch.roots().map(os::path_to_bytes).join(&0))
}

/// A private one, which leads to those of the user's caches that are granted.
fn cache_folder(variables: &Variables, temp: &Path, grants: &Grants) -> PathBuf {
    let private = temp.join("cache");
    let value = |name: &str| variables.get(OsStr::new(name)).map(PathBuf::from);
    let usual = value("XDG_CACHE_HOME").or_else(|| Some(value("HOME")?.join(".cache")));
    let Some(Ok(usual)) = usual.map(fs::canonicalize) else { return private };
    if grants.writable().any(|path| usual.starts_with(path)) {
        return usual;
    }
    for path in grants.writable().chain(grants.readable()).filter(|it| it.parent() == Some(&usual))
    {
        // Both fail if an earlier command has done this, or has put something else there.
        let _ = fs::create_dir(&private);
        if os::is_real_folder(&private) {
            let _ = os::symlink(path, private.join(path.file_name().unwrap_or_default()));
        }
    }
    private
}

/// Whether a variable is withheld for what it may hold.
pub(crate) fn is_secret(name: &str, value: &str) -> bool {
    name != "PWD" && (is_secret_name(name) || has_login(value))
}

fn is_passed_on(name: &str, value: &str) -> bool {
    !(WITHHELD.contains(&name) || GIT_LOCATION_VARIABLES.contains(&name) || is_secret(name, value))
}

fn is_secret_name(name: &str) -> bool {
    name.to_ascii_uppercase().split(|c: char| !c.is_ascii_alphabetic()).any(|word| {
        let singular = word.strip_suffix('S').unwrap_or(word);
        SECRET_WORDS.contains(&word)
            || SECRET_ENDINGS.iter().any(|ending| singular.ends_with(ending))
    })
}

/// Whether `value` holds a URL like `postgres://user:password@host`.
fn has_login(value: &str) -> bool {
    let mut hosts = value.split("://").skip(1).filter_map(|rest| rest.split(['/', ' ']).next());
    hosts.any(|host| host.contains('@'))
}

fn redirect(paths: &mut OsString, scratch: &Scratch) {
    let moved = env::split_paths(paths).map(|path| match scratch.relative(&path) {
        Some(inner) if path.is_absolute() && !path.starts_with(scratch.home()) => {
            scratch.root().path().join(inner)
        }
        _ => path,
    });
    if let Ok(moved) = env::join_paths(moved) {
        *paths = moved;
    }
}

fn lead_with(paths: &mut OsString, first: PathBuf) {
    let others: Vec<_> = env::split_paths(paths).filter(|_| !paths.is_empty()).collect();
    if !others.contains(&first)
        && let Ok(joined) = env::join_paths([first].into_iter().chain(others))
    {
        *paths = joined;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_outside_locations_are_withheld() {
        for name in [
            "OPENAI_API_KEY",
            "gh_token",
            "PGPASSWORD",
            "API_KEYS2",
            "SSH_AUTH_SOCK",
            "GIT_DIR",
            "CARGO_TARGET_DIR",
        ] {
            assert!(!is_passed_on(name, "x"), "{name}");
        }
        for name in ["PATH", "HOME", "KEYBOARD", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME"] {
            assert!(is_passed_on(name, "x"), "{name}");
        }
        assert!(!is_passed_on("DATABASE_URL", "postgres://app:hunter2@db/app"));
        assert!(is_passed_on("REGISTRY", "https://example.com/@scope"));
    }

    #[test]
    fn cargo_is_redirected_only_if_it_would_build_outside() {
        let outer = tempfile::tempdir().unwrap();
        let origin = outer.path().join("project");
        for folder in [origin.join("target"), outer.path().join(".cargo")] {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(origin.join("Cargo.toml"), "").unwrap();
        assert!(!builds_elsewhere(&origin, &Variables::new()));
        fs::write(outer.path().join(".cargo/config.toml"), "build.build-dir = '/b'").unwrap();
        assert!(builds_elsewhere(&origin, &Variables::new()));
    }

    #[test]
    fn import_paths_follow_the_copy_and_the_command_has_the_last_word() {
        let (origin, parent) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let scratch = Scratch::create_in(origin.path(), parent.path()).unwrap();
        let inherited = [("PYTHONPATH".into(), scratch.origin().join("src").into())];
        let command = Command::new("x").with_env("NO_COLOR", "").with_env("TEST_TOKEN", "given");

        let root = scratch.root().path();
        let variables = build(inherited.into_iter(), &scratch, root, &command, &Grants::default());

        let imports = env::split_paths(&variables[OsStr::new("PYTHONPATH")]);
        assert_eq!(imports.last(), Some(root.join("src")));
        assert_eq!(variables[OsStr::new("NO_COLOR")], "");
        assert_eq!(variables[OsStr::new("TEST_TOKEN")], "given");
    }
}
