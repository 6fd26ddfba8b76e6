//! Watches an implementer for the triggers of reflexes.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use jig_agent::{Hook, HookContext, ToolOutcome};
use jig_context::Index;
use jig_files::Root;
use jig_llm::ToolCall;
use jig_syntax::{DefinitionKind, Language};
use jig_verify::Change;

use crate::prompts::{Occasion, Surroundings};
use crate::{Job, Reflexes};

const RUNNERS: &[&str] = &["run_command", "run_checks"];
const WRITERS: &[&str] = &["edit_file", "create_file", "delete_file", "run_command"];
const CALLERS_NAMED: usize = 8;
/// Deleting a large file removes many names, and advice must stay short.
const REMOVALS_AT_ONCE: usize = 3;

/// Clones share the memory of what has been said.
#[derive(Clone)]
pub(crate) struct Coach {
    job: Job,
    reflexes: Reflexes,
    given: Arc<Mutex<BTreeSet<String>>>,
}

impl Coach {
    pub(crate) fn new(job: &Job, reflexes: &Reflexes) -> Self {
        Self { job: job.clone(), reflexes: reflexes.clone(), given: Arc::default() }
    }

    /// New advice on a goal, or on what a check or a command printed.
    pub(super) fn on(&self, occasion: Occasion, text: &str) -> Vec<String> {
        self.fire((occasion, text), &[], &self.place(None))
    }

    fn on_changes(&self) -> Vec<String> {
        // Whatever needs the tree next will report a fault in it.
        let changes = self.job.patch().map(|it| Change::of_patch(&it)).unwrap_or_default();
        let (mut advice, mut removals, index) = (Vec::new(), Vec::new(), OnceCell::new());
        for Change { path, before, after, .. } in &changes {
            let (before, after) = (before.as_deref().unwrap_or(""), after.as_deref().unwrap_or(""));
            let (place, old) = (self.place(Some(path)), before.lines().collect::<HashSet<_>>());
            let added: Vec<&str> = after.lines().filter(|line| !old.contains(line)).collect();
            advice.extend(self.fire((Occasion::Edit, &added.join("\n")), &[], &place));
            if !self.reflexes.wait_for(Occasion::Removal) {
                continue;
            }
            for symbol in defined(path, before).difference(&defined(path, after)) {
                if removals.len() >= REMOVALS_AT_ONCE {
                    break;
                }
                let index = index.get_or_init(|| Index::build(self.job.scratch().root()));
                if let Some(callers) = stranded_callers(index, symbol) {
                    let values = [("symbol", &**symbol), ("callers", &callers)];
                    removals.extend(self.fire((Occasion::Removal, symbol), &values, &place));
                }
            }
        }
        [advice, removals].concat()
    }

    fn fire(&self, sign: (Occasion, &str), values: &[(&str, &str)], at: &Place<'_>) -> Vec<String> {
        let mut given = self.given.lock().unwrap_or_else(PoisonError::into_inner);
        self.reflexes.fire(sign, values, at, &mut given)
    }

    fn place<'a>(&'a self, file: Option<&'a str>) -> Place<'a> {
        Place { root: self.job.scratch().root(), file, paths: OnceCell::new() }
    }
}

#[async_trait]
impl Hook for Coach {
    async fn after_tool(
        &self,
        _: &HookContext<'_>,
        call: &ToolCall,
        outcome: &ToolOutcome,
    ) -> Option<String> {
        let (name, result, mut advice) = (call.name.as_str(), &outcome.result, Vec::new());
        if RUNNERS.contains(&name) && result.is_error {
            advice = self.on(Occasion::Output, &result.text);
        }
        let is_wanted = [Occasion::Edit, Occasion::Removal].map(|it| self.reflexes.wait_for(it));
        if WRITERS.contains(&name) && !result.is_error && is_wanted.contains(&true) {
            advice.extend(self.on_changes());
        }
        (!advice.is_empty()).then(|| advice.join("\n"))
    }
}

/// Variables are left out: their names recur as locals, which the index cannot tell from uses.
fn defined(path: &str, text: &str) -> BTreeSet<String> {
    let tree = Language::for_path(path).filter(|it| it.is_code()).and_then(|it| it.parse(text));
    let definitions = tree.map(|tree| tree.definitions()).unwrap_or_default().into_iter();
    definitions.filter(|it| it.kind != DefinitionKind::Variable).map(|it| it.name).collect()
}

/// Where `symbol` is used, if it is now defined nowhere.
fn stranded_callers(index: &Index, symbol: &str) -> Option<String> {
    let uses = index.references(symbol).take(CALLERS_NAMED + 1);
    let mut callers: Vec<String> = uses.map(|it| format!("{}:{}", it.path, it.line)).collect();
    if let Some(surplus) = callers.get_mut(CALLERS_NAMED) {
        *surplus = "and more".into();
    }
    (!callers.is_empty() && index.definitions(symbol).is_empty()).then(|| callers.join(", "))
}

/// One file of a project, or the project as a whole.
struct Place<'a> {
    root: &'a Root,
    file: Option<&'a str>,
    paths: OnceCell<Vec<String>>,
}

impl Place<'_> {
    fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.get_or_init(|| self.root.files()).iter().map(String::as_str)
    }
}

impl Surroundings for Place<'_> {
    fn has_language(&self, language: &str) -> bool {
        let is_in_it = |path| Language::for_path(path).is_some_and(|it| it.name() == language);
        self.file.map_or_else(|| self.paths().any(is_in_it), is_in_it)
    }

    fn has_module(&self, name: &str) -> bool {
        let top = name.split('/').next().unwrap_or(name);
        let mut parts = self.paths().flat_map(|path| path.split('/'));
        parts.any(|part| Path::new(part).file_stem().is_some_and(|stem| stem == top))
    }
}
