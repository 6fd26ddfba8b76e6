//! Measures the whole-patch gates on a git repository: `gate_history REPOSITORY COMMITS [SKIP]`.
//!
//! It prints every hit on the last commits, which are presumed sound. Then it plants faults in the
//! newest tree, by renaming a function in its own file only, and counts those that are caught.
#![allow(clippy::print_stdout, reason = "a measurement prints its result")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use jig_syntax::{DefinitionKind, Language, ReferenceKind, is_test_path};
use jig_verify::{Change, Files, Intent, gates};

const MOST_PLANTED: usize = 25;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Repository {
    folder: String,
    reader: RefCell<(Child, BufReader<ChildStdout>)>,
}

struct Commit<'a> {
    repository: &'a Repository,
    id: &'a str,
}

impl Repository {
    fn open(folder: String) -> Result<Self> {
        let mut command = Command::new("git");
        command.args(["-C", &folder, "cat-file", "--batch"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("git has no output")?);
        Ok(Self { folder, reader: RefCell::new((child, output)) })
    }

    fn lines(&self, arguments: &[&str]) -> Vec<String> {
        let output = Command::new("git").args(["-C", &self.folder]).args(arguments).output();
        let output = output.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&output).lines().map(str::to_owned).collect()
    }

    fn read(&self, commit: &str, path: &str) -> Option<String> {
        let (child, output) = &mut *self.reader.borrow_mut();
        writeln!(child.stdin.as_mut()?, "{commit}:{path}").ok()?;
        let mut header = String::new();
        output.read_line(&mut header).ok()?;
        let mut bytes = vec![0; header.trim_end().rsplit(' ').next()?.parse::<usize>().ok()? + 1];
        output.read_exact(&mut bytes).ok()?;
        bytes.pop();
        Some(String::from_utf8(bytes).unwrap_or_default())
    }
}

impl Files for Commit<'_> {
    fn paths(&self) -> Vec<String> {
        self.repository.lines(&["ls-tree", "-r", "--name-only", self.id])
    }

    fn read(&self, path: &str) -> Option<String> {
        self.repository.read(self.id, path)
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (Some(folder), Some(count)) = (arguments.next(), arguments.next()) else {
        return Err("usage: gate_history REPOSITORY COMMITS [SKIP]".into());
    };
    let skip = arguments.next().unwrap_or_else(|| "0".into());
    let repository = Repository::open(folder)?;
    let ids = repository.lines(&["rev-list", "--no-merges", "-n", &count, "--skip", &skip, "HEAD"]);
    let mut flagged = 0;
    for id in &ids {
        let parent = format!("{id}^");
        let paths = repository.lines(&["diff", "--name-only", "--no-renames", &parent, id]);
        let changes = paths.into_iter().map(|path| {
            Change::new(&path, repository.read(&parent, &path), repository.read(id, &path))
        });
        let commit = Commit { repository: &repository, id };
        let hits = gates(&changes.collect::<Vec<_>>(), &commit, &Intent::default());
        hits.iter().for_each(|hit| println!("{id:.9} {hit}"));
        flagged += usize::from(!hits.is_empty());
    }
    println!("{flagged} of {} commits have a hit", ids.len());
    plant(&Commit { repository: &repository, id: ids.first().ok_or("there are no commits")? });
    Ok(())
}

fn plant(commit: &Commit<'_>) {
    let is_code = |path: &String| Language::for_path(path).is_some_and(|it| it.is_code());
    let paths = commit.paths().into_iter().filter(|it| is_code(it) || !it.contains(".md"));
    let files: BTreeMap<String, String> =
        paths.filter_map(|path| Some((path.clone(), commit.read(&path)?))).collect();
    let mut homes: BTreeMap<String, Vec<_>> = BTreeMap::new();
    let mut calls = Vec::new();
    for (path, text) in files.iter().filter(|(path, _)| is_code(path)) {
        let Some(tree) = Language::for_path(path).and_then(|it| it.parse(text)) else { continue };
        let (definitions, references) = tree.symbols();
        for definition in definitions {
            homes.entry(definition.name.clone()).or_default().push((path, definition));
        }
        let is_call = |kind| matches!(kind, ReferenceKind::Call | ReferenceKind::MethodCall);
        calls.extend(references.iter().filter(|it| is_call(it.kind)).map(|it| (it.name, path)));
    }
    for (label, is_method) in [("functions", false), ("methods", true)] {
        let candidates = homes.values().filter_map(|homes| {
            let [(path, it)] = &homes[..] else { return None };
            let is_fit = it.kind == DefinitionKind::Function && it.scope.is_empty() != is_method;
            let is_used = || calls.iter().any(|(name, from)| *name == it.name && from != path);
            (is_fit && !it.is_test && !is_test_path(path) && is_used()).then_some((*path, &it.name))
        });
        let candidates: Vec<_> = candidates.collect();
        let step = candidates.len().div_ceil(MOST_PLANTED).max(1);
        let (mut planted, mut missed) = (0, Vec::new());
        for (path, name) in candidates.into_iter().step_by(step) {
            let before = files.get(path).cloned();
            let after = before.as_deref().map(|text| renamed(text, name));
            let hits =
                gates(&[Change::new(path.clone(), before, after)], &files, &Intent::default());
            planted += 1;
            missed
                .extend(hits.iter().all(|hit| hit.name != *name).then(|| format!("{path}:{name}")));
        }
        println!(
            "{} of {planted} renamed {label} are caught; missed: {missed:?}",
            planted - missed.len()
        );
    }
}

fn renamed(text: &str, name: &str) -> String {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = text.split_inclusive(|c| !is_part(c)).map(|piece| {
        let is_it = piece.trim_end_matches(|c| !is_part(c)) == name;
        if is_it { piece.replacen(name, &format!("{name}Renamed"), 1) } else { piece.to_owned() }
    });
    pieces.collect()
}
