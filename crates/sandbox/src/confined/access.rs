//! What a command may read and write, whichever backend enforces it.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use crate::{Grants, Scratch, os, run::environment::Variables};

/// In the home folder. Those that start with `.config` are also looked for in `XDG_CONFIG_HOME`.
#[rustfmt::skip]
const CREDENTIALS: &[&str] = &[
    // Keys and password stores.
    ".ssh", ".gnupg", ".password-store", ".pki", ".vault-token", ".netrc", ".authinfo", ".secrets", ".env",
    ".local/share/keyrings", ".local/share/kwalletd", ".config/op", ".config/sops", ".config/age", "Library/Keychains",
    // Clouds and databases.
    ".aws", ".azure", ".oci", ".kube", ".docker", ".boto", ".s3cfg", ".fly", ".pulumi/credentials.json",
    ".terraformrc", ".terraform.d/credentials.tfrc.json", ".config/gcloud", ".config/doctl", ".config/rclone",
    ".config/containers/auth.json", ".pgpass", ".my.cnf", ".mylogin.cnf",
    // Forges and package registries.
    ".git-credentials", ".config/git/credentials", ".config/gh", ".config/hub", ".config/glab-cli",
    ".cargo/credentials", ".cargo/credentials.toml", ".npmrc", ".yarnrc.yml", ".pypirc", ".gem/credentials",
    ".config/pypoetry/auth.toml", ".config/composer/auth.json", ".composer/auth.json", ".m2/settings-security.xml",
    ".local/share/uv/credentials",
    // Models.
    ".config/jig", ".claude", ".claude.json", ".codex", ".gemini", ".config/github-copilot", ".huggingface",
    ".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".local/share/opencode", ".ollama/id_ed25519",
    // Browsers, with their cookies. `.var/app` has the data of every Flatpak program.
    ".mozilla", ".thunderbird", ".config/mozilla", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware",
    ".config/microsoft-edge", "Library/Cookies", "Library/Application Support/Google/Chrome",
    "Library/Application Support/Firefox", ".config/vivaldi", ".config/opera", "snap/firefox", "snap/chromium", ".var/app",
    // Where people export their keys, or have typed them.
    ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".config/fish", ".bash_history", ".zsh_history",
    ".local/share/fish", ".python_history", ".psql_history", ".mysql_history",
];

/// Variables that move credentials, each with their place under its value.
const MOVED: &[(&str, &str)] = &[
    ("AWS_SHARED_CREDENTIALS_FILE", ""),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", ""),
    ("AZURE_CONFIG_DIR", ""),
    ("CARGO_HOME", "credentials"),
    ("CARGO_HOME", "credentials.toml"),
    ("CLOUDSDK_CONFIG", ""),
    ("DOCKER_CONFIG", ""),
    ("GH_CONFIG_DIR", ""),
    ("GNUPGHOME", ""),
    ("GOOGLE_APPLICATION_CREDENTIALS", ""),
    ("HF_HOME", "token"),
    ("KUBECONFIG", ""),
    ("NETRC", ""),
    ("PASSWORD_STORE_DIR", ""),
    ("PGPASSFILE", ""),
];

const OF_THE_SYSTEM: &[&str] =
    &["/etc/gshadow", "/etc/shadow", "/etc/ssl/private", "/run/credentials", "/run/secrets"];

/// Each costs every command a mount, so past this many the whole project is hidden instead.
const MOST_HIDDEN_ONE_BY_ONE: usize = 64;

/// All paths are canonical. Where they nest, the innermost decides.
#[derive(Debug, Default)]
pub(super) struct Access {
    pub(super) network: bool,
    /// Besides the scratch tree and its temporary folder.
    pub(super) writable: Vec<PathBuf>,
    pub(super) readable: Vec<PathBuf>,
    pub(super) hidden: BTreeSet<PathBuf>,
}

impl Access {
    /// Looks afresh for each command, as the user may have logged in to something meanwhile.
    pub(super) fn new(scratch: &Scratch, grants: &Grants, variables: &Variables) -> Self {
        let values = |name: &str| {
            let both =
                env::var_os(name).into_iter().chain(variables.get(OsStr::new(name)).cloned());
            let paths = both.flat_map(|value| env::split_paths(&value).collect::<Vec<_>>());
            paths.filter(|path| path.is_absolute()).collect::<BTreeSet<_>>()
        };
        let mut homes = values("HOME");
        homes.extend(home_of_the_account());

        let mut places: Vec<PathBuf> = OF_THE_SYSTEM.iter().map(PathBuf::from).collect();
        places.extend(homes.iter().flat_map(|home| CREDENTIALS.iter().map(|it| home.join(it))));
        for folder in values("XDG_CONFIG_HOME") {
            places.extend(
                CREDENTIALS.iter().filter_map(|it| Some(folder.join(it.strip_prefix(".config/")?))),
            );
        }
        for (name, inner) in MOVED {
            places.extend(values(name).iter().map(|it| it.join(inner).components().collect()));
        }
        places.extend(scratch.git_folders().iter().chain(&grants.hidden).cloned());
        let (origin, withheld) = (scratch.origin(), scratch.withheld());
        places.extend(withheld.iter().take(MOST_HIDDEN_ONE_BY_ONE).map(|it| origin.join(it)));

        // Write access to a folder above them is not meant to uncover them.
        let is_granted = |path: &PathBuf| {
            grants.readable().any(|it| path.starts_with(it))
                || grants.writable().any(|it| it == path)
        };
        // Some people keep a virtual environment in `~/.env`.
        let is_secret = |path: &PathBuf| {
            path.metadata()
                .is_ok_and(|it| it.is_file() || it.is_dir() && !path.join("pyvenv.cfg").exists())
        };
        let present = places.into_iter().filter(is_secret);
        let mut access = Self {
            network: grants.has_network(),
            writable: grants.writable().map(Path::to_owned).collect(),
            readable: grants.readable().map(Path::to_owned).collect(),
            hidden: present
                .filter_map(|path| fs::canonicalize(path).ok())
                .filter(|path| path.parent().is_some() && !is_granted(path))
                .collect(),
        };
        if scratch.is_detached()
            || withheld.len() > MOST_HIDDEN_ONE_BY_ONE
            || access.hidden.iter().any(|it| origin.starts_with(it))
        {
            access.hidden.insert(origin.to_owned());
            access
                .readable
                .extend(scratch.lent().filter(|it| it.is_file() || os::is_real_folder(it)));
        }
        access
    }
}

/// It differs from `HOME` under `sudo`, and in many CI jobs.
fn home_of_the_account() -> Option<PathBuf> {
    #[cfg(unix)]
    {
        let user = rustix::process::geteuid().as_raw().to_string();
        let accounts = fs::read_to_string("/etc/passwd").ok()?;
        let own = accounts.lines().find(|line| line.split(':').nth(2) == Some(&user))?;
        own.split(':').nth(5).map(PathBuf::from)
    }
    #[cfg(not(unix))]
    None
}
