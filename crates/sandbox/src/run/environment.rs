//! The variables that a command sees.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
};

use crate::{Command, Grants, Scratch};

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

/// Left pointing at the origin, these would have tests import the unpatched code.
const IMPORT_PATHS: &[&str] = &["NODE_PATH", "PYTHONPATH"];

const SECRET_WORDS: &[&str] =
    &["AUTH", "AUTHORIZATION", "COOKIE", "DSN", "JWT", "PASS", "PAT", "PWD", "WEBHOOK"];
const SECRET_ENDINGS: &[&str] =
    &["CREDENTIAL", "KEY", "PASSPHRASE", "PASSWD", "PASSWORD", "SECRET", "TOKEN"];

pub(crate) fn build(
    inherited: impl Iterator<Item = (OsString, OsString)>,
    scratch: &Scratch,
    command: &Command,
    grants: &Grants,
) -> BTreeMap<OsString, OsString> {
    let mut variables: BTreeMap<_, _> = inherited
        .filter(|(name, value)| {
            grants.passes(name) || is_passed_on(&name.to_string_lossy(), &value.to_string_lossy())
        })
        .collect();
    for name in IMPORT_PATHS {
        if let Some(paths) = variables.get_mut(OsStr::new(name)) {
            redirect(paths, scratch);
        }
    }

    let (root, temp) = (scratch.root().path(), scratch.temp_dir());
    let cache = temp.join("cache");
    let fixed: [(&str, &OsStr); _] = [
        ("GIT_CEILING_DIRECTORIES", scratch.home().as_ref()),
        ("NO_COLOR", "1".as_ref()),
        ("PWD", root.as_ref()),
        ("PYTHONDONTWRITEBYTECODE", "1".as_ref()),
        ("TEMP", temp.as_ref()),
        ("TMP", temp.as_ref()),
        ("TMPDIR", temp.as_ref()),
        ("XDG_CACHE_HOME", cache.as_ref()),
    ];
    variables.extend(fixed.map(|(name, value)| (name.into(), value.into())));
    variables.extend(command.get_envs().map(|(name, value)| (name.into(), value.into())));
    variables
}

pub(crate) fn is_passed_on(name: &str, value: &str) -> bool {
    !(WITHHELD.contains(&name)
        || GIT_LOCATION_VARIABLES.contains(&name)
        || is_secret_name(name)
        || has_login(value))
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
    let moved = env::split_paths(paths).map(|path| match path.strip_prefix(scratch.origin()) {
        Ok(inner) => scratch.root().path().join(inner),
        Err(_) => path,
    });
    if let Ok(moved) = env::join_paths(moved) {
        *paths = moved;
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
    fn import_paths_follow_the_copy_and_the_command_has_the_last_word() {
        let (origin, parent) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let scratch = Scratch::create(origin.path(), parent.path()).unwrap();
        let inherited = [("PYTHONPATH".into(), scratch.origin().join("src").into())];
        let command = Command::new("x").env("NO_COLOR", "").env("TEST_TOKEN", "given");

        let variables = build(inherited.into_iter(), &scratch, &command, &Grants::default());

        assert_eq!(variables[OsStr::new("PYTHONPATH")], scratch.root().path().join("src"));
        assert_eq!(variables[OsStr::new("NO_COLOR")], "");
        assert_eq!(variables[OsStr::new("TEST_TOKEN")], "given");
    }
}
