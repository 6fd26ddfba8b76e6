//! Git as a program, with hooks off and nothing written to the index of a user's repository.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::diff::MOST_FILE_BYTES;
use crate::{Error, Omission};

#[derive(Clone)]
pub(crate) struct Git {
    folder: PathBuf,
    settings: Vec<(String, String)>,
}

/// A regular file in a commit.
pub(crate) struct Blob {
    pub(crate) path: String,
    pub(crate) id: String,
}

/// A line of `git diff --raw`.
pub(crate) struct Changed {
    pub(crate) path: String,
    pub(crate) old_path: Option<String>,
    /// The blob's id on each side that has the file. All zeros for one in the working tree.
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
    /// Neither side is a symlink or a submodule.
    pub(crate) is_regular: bool,
}

impl Git {
    pub(crate) fn at(folder: &Path) -> Self {
        let settings = [("core.hooksPath", "/dev/null"), ("core.fsmonitor", "false")];
        Self {
            folder: folder.to_owned(),
            settings: settings.map(|(a, b)| (a.into(), b.into())).into(),
        }
    }

    /// The repository that holds `folder`.
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        if !folder.is_dir() {
            return Err(Error::config(format!("`{}` is not a folder", folder.display())));
        }
        let top = Self::at(folder).text(&["rev-parse", "--show-toplevel"]).map_err(|error| {
            Error::config(format!("`{}` is not in a git working tree ({error})", folder.display()))
        })?;
        Ok(Self::at(Path::new(&top)))
    }

    pub(crate) fn with_settings(mut self, settings: &[(String, String)]) -> Self {
        self.settings.extend_from_slice(settings);
        self
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Settings go by the environment, since any user can read a process's arguments.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(arguments).stdin(Stdio::null());
        // Set while a hook runs, these would point every call at the user's repository.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
            command.env_remove(name);
        }
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")]);
        command.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (at, (name, value)) in self.settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{at}"), name)
                .env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        command
    }

    /// What the command prints, less its last line ending.
    pub(crate) fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        let output = self.command(arguments).output().map_err(cannot_run)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Error::other(format!("git: {}", crate::text::one_line(&said))));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\n', '\r']).to_owned())
    }

    pub(crate) fn commit(&self, revision: &str) -> Result<String, Error> {
        let commit = format!("{revision}^{{commit}}");
        let found = self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]);
        found.map_err(|_| Error::config(format!("`{revision}` is not a commit in this repository")))
    }

    /// The address of `origin`, usable from any folder.
    pub(crate) fn origin(&self) -> Option<String> {
        let url = self.text(&["remote", "get-url", "origin"]).ok()?;
        let local = self.folder.join(&url);
        Some(if local.is_dir() { local.to_string_lossy().into_owned() } else { url })
    }

    pub(crate) fn blobs(&self, commit: &str) -> Result<Vec<Blob>, Error> {
        let listed = self.text(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let blobs = listed.split('\0').filter(|line| line.starts_with("100")).filter_map(|line| {
            let (about, path) = line.split_once('\t')?;
            Some(Blob { path: path.to_owned(), id: about.rsplit(' ').next()?.to_owned() })
        });
        Ok(blobs.collect())
    }

    /// Runs one of git's `diff-*` commands on `trees`.
    pub(crate) fn changes(&self, command: &[&str], trees: &[&str]) -> Result<Vec<Changed>, Error> {
        let raw =
            self.text(&[command, &["--raw", "-z", "--no-abbrev"], trees, &["--"]].concat())?;
        let (mut fields, mut changes) = (raw.split('\0'), Vec::new());
        while let (Some(about), Some(first)) = (fields.next(), fields.next()) {
            let about: Vec<_> = about.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, status] = about[..] else { continue };
            let second = if status.starts_with(['R', 'C']) { fields.next() } else { None };
            let side = |mode: &str, id: &str| (mode != "000000").then(|| id.to_owned());
            changes.push(Changed {
                path: second.unwrap_or(first).to_owned(),
                old_path: second.map(|_| first.to_owned()),
                old: side(old_mode, old),
                new: side(new_mode, new),
                is_regular: [old_mode, new_mode]
                    .iter()
                    .all(|it| it.starts_with("100") || *it == "000000"),
            });
        }
        Ok(changes)
    }

    pub(crate) fn objects(&self) -> Result<Objects, Error> {
        let mut command = self.command(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_run)?;
        let output = child.stdout.take().map(BufReader::new);
        Ok(Objects { child, output })
    }
}

impl std::fmt::Debug for Git {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.folder.fmt(f)
    }
}

fn cannot_run(error: std::io::Error) -> Error {
    Error::config(format!("cannot run git: {error}"))
}

/// Reads many blobs through one process.
pub(crate) struct Objects {
    child: Child,
    output: Option<BufReader<ChildStdout>>,
}

impl Objects {
    /// The blob that `name` leads to: its id, or `COMMIT:PATH`.
    pub(crate) fn read(&mut self, name: &str) -> Result<Vec<u8>, Omission> {
        self.ask(name).unwrap_or(Err(Omission::Unavailable))
    }

    fn ask(&mut self, name: &str) -> Option<Result<Vec<u8>, Omission>> {
        let (input, output) = (self.child.stdin.as_mut()?, self.output.as_mut()?);
        input
            .write_all(format!("{}\n", Some(name).filter(|it| !it.contains('\n'))?).as_bytes())
            .ok()?;
        let mut header = String::new();
        output.read_line(&mut header).ok()?;
        let mut words = header.trim_end().rsplit(' ');
        let (size, kind) = (words.next()?.parse::<u64>().ok()?, words.next()?);
        let mut content = Vec::new();
        let wanted = if size > MOST_FILE_BYTES as u64 { 0 } else { size };
        output.by_ref().take(wanted).read_to_end(&mut content).ok()?;
        std::io::copy(&mut output.by_ref().take(size - wanted + 1), &mut std::io::sink()).ok()?;
        Some(match kind {
            "blob" if wanted == size => Ok(content),
            "blob" => Err(Omission::TooLarge),
            _ => Err(Omission::NotText),
        })
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        (self.child.stdin, self.output) = (None, None);
        let _ = self.child.wait();
    }
}
