//! `list_files`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Workbench;
use super::access::Scope;
use crate::{Call, Error};

const MOST_ENTRIES: usize = 200;
/// No tree that is worth listing needs more levels to fill a result.
const MOST_LEVELS: usize = 32;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(
        alias = "folder",
        alias = "directory",
        alias = "dir",
        alias = "pattern",
        alias = "glob"
    )]
    path: Option<String>,
}

pub(super) fn list(bench: &Workbench, arguments: Arguments, _: &Call) -> Result<String, Error> {
    Ok(listing(bench, &bench.scope(arguments.path.as_deref())?))
}

/// Whole paths, which a model can copy. If there are too many, deep folders are only counted.
pub(super) fn listing(bench: &Workbench, scope: &Scope) -> String {
    let files = bench.files_in(scope);
    let mut entries = match scope {
        Scope::Under(folder) if files.is_empty() => ignored_entries(bench, folder),
        _ if files.len() <= MOST_ENTRIES => files,
        _ => {
            let mut best = folded(&files, 1);
            for levels in 2..=MOST_LEVELS {
                let deeper = folded(&files, levels);
                if deeper.len() > MOST_ENTRIES && best.len() > 1 {
                    break;
                }
                best = deeper;
            }
            best
        }
    };
    if entries.len() > MOST_ENTRIES {
        let more = entries.split_off(MOST_ENTRIES).len();
        entries.push(format!("[{more} more; narrow the path with a glob such as **/a*.py]"));
    }
    if entries.is_empty() { "no files there".into() } else { entries.join("\n") }
}

/// The files, with each folder that is `levels` deep standing for all that is in it.
fn folded(files: &[String], levels: usize) -> Vec<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in files {
        let folder = file.match_indices('/').nth(levels - 1).and_then(|(at, _)| file.get(..=at));
        *counts.entry(folder.unwrap_or(file)).or_default() += 1;
    }
    let entry = |(path, count): (&str, usize)| {
        if path.ends_with('/') { format!("{path} ({count} files)") } else { path.to_owned() }
    };
    counts.into_iter().map(entry).collect()
}

/// One level of a folder that the project ignores, such as a dependency's.
fn ignored_entries(bench: &Workbench, folder: &str) -> Vec<String> {
    let named = |entry: std::fs::DirEntry| {
        let slash = if folder.is_empty() { "" } else { "/" };
        let path = format!("{folder}{slash}{}", entry.file_name().to_str()?);
        bench.permitted(&path).ok()?;
        Some(if entry.path().is_dir() { path + "/" } else { path })
    };
    let entries = std::fs::read_dir(bench.root.path().join(folder)).into_iter().flatten();
    let mut entries: Vec<String> = entries.flatten().filter_map(named).collect();
    entries.sort_unstable();
    entries
}
