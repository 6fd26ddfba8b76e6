//! The built-in tools for working on a project.

mod command;
mod edit;
mod read;
mod search;

use std::sync::Arc;

use jig_edit::gate::{Gate, Gates};
use jig_files::{Root, Text};
use jig_sandbox::{Sandbox, Scratch};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Output, Registry, Tool, tool};

const MOST_SUGGESTED_PATHS: usize = 5;

/// A scratch tree, and the tools with which a model works on it.
#[derive(Clone)]
pub struct Workbench {
    scratch: Arc<Scratch>,
    sandbox: Arc<dyn Sandbox>,
    gates: Gates,
}

#[derive(Deserialize, JsonSchema)]
struct Finish {
    /// What you changed, or the answer to the question.
    #[serde(default)]
    #[schemars(!default)]
    summary: String,
}

impl Workbench {
    /// Files are read and written in `scratch`, behind the default gates; commands run in `sandbox`.
    pub fn new(scratch: Arc<Scratch>, sandbox: Arc<dyn Sandbox>) -> Self {
        Self { scratch, sandbox, gates: Gates::default() }
    }

    /// Adds a gate that every edit and new file must pass.
    #[must_use]
    pub fn gate(mut self, gate: impl Gate + 'static) -> Self {
        self.gates = self.gates.refuse(gate);
        self
    }

    /// `read_file`, `search_text`, `edit_file`, `create_file`, `run_command` and `finish`.
    pub fn tools(&self) -> Registry {
        let bench = self.clone();
        let run_command = move |arguments| command::run(bench.clone(), arguments);
        let finish = |arguments: Finish| async { Ok(Output::finish(arguments.summary)) };
        Registry::new()
            .with(self.file_tool("read_file", read::DESCRIPTION, read::read))
            .with(self.file_tool("search_text", search::DESCRIPTION, search::search))
            .with(self.file_tool("edit_file", edit::EDIT_DESCRIPTION, edit::edit))
            .with(self.file_tool("create_file", edit::CREATE_DESCRIPTION, edit::create))
            .with(tool("run_command", command::DESCRIPTION, run_command))
            .with(tool("finish", "End the task.", finish))
    }

    fn file_tool<A: DeserializeOwned + JsonSchema + Send + 'static>(
        &self,
        name: &str,
        description: &str,
        run: fn(&Self, A) -> Result<String, Error>,
    ) -> impl Tool + use<A> {
        let bench = self.clone();
        tool(name, description, move |arguments| std::future::ready(run(&bench, arguments)))
    }

    fn root(&self) -> &Root {
        self.scratch.root()
    }

    /// The one name of a file that the model may touch.
    fn permitted(&self, path: &str) -> Result<String, Error> {
        let resolved = self.root().relative(path)?;
        if jig_files::is_secret(path) || jig_files::is_secret(&resolved) {
            return Err(Error::new(format!("{path} may hold secrets, so it is closed to you")));
        }
        Ok(resolved)
    }

    /// Reads a permitted file. A wrong path is answered with real ones, or the model guesses again.
    fn open(&self, path: &str) -> Result<Text, Error> {
        self.root().read_text(path).map_err(|error| {
            if !matches!(error, jig_files::Error::NotFound { .. }) {
                return error.into();
            }
            let name = path.rsplit('/').next().unwrap_or(path);
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            let mut similar = self.root().files();
            similar.retain(|file| file.contains(stem));
            similar.sort_by_key(|file| (!file.ends_with(name), file.len()));
            similar.truncate(MOST_SUGGESTED_PATHS);
            if similar.is_empty() {
                Error::new(format!("{error}. Read `.` to list the project's files"))
            } else {
                Error::new(format!("{error}. Similar paths: {}", similar.join(", ")))
            }
        })
    }

    /// The project's files at or under `path`.
    fn files_under(&self, path: &str) -> Vec<String> {
        let mut files = self.root().files();
        files.retain(|file| std::path::Path::new(file).starts_with(path));
        files
    }
}

impl std::fmt::Debug for Workbench {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workbench").field("scratch", &self.scratch).finish_non_exhaustive()
    }
}

/// Cuts a line that would flood the conversation, as minified code does.
fn clipped(line: &str, most_bytes: usize) -> String {
    match line.get(..line.floor_char_boundary(most_bytes)) {
        Some(start) if start.len() < line.len() => format!("{start} [line cut]"),
        _ => line.to_owned(),
    }
}
