//! Finding skills.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::format::FILE;
use super::{Error, Origin, Skill, Skills, real_path};

const PROJECT_FOLDERS: [&str; 3] = [".jig/skills", ".agents/skills", ".claude/skills"];
/// Collections group their skills: `skills/documents/pdf/SKILL.md`.
const MOST_DEPTH: usize = 4;
const MOST_FOLDERS: usize = 2000;

/// The skills that were found, and what was wrong on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Catalog {
    /// Sorted by name, which is unique.
    pub skills: Vec<Skill>,
    /// To be shown to the user.
    pub problems: Vec<Problem>,
}

/// A file that was skipped, or that was used despite a flaw.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub message: String,
    /// Whether it was left out.
    pub skipped: bool,
}

impl Problem {
    pub(super) fn skipped(path: &Path, why: impl ToString) -> Self {
        Self { path: path.to_owned(), message: why.to_string(), skipped: true }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let skipped = if self.skipped { "skipped " } else { "" };
        write!(f, "{skipped}{}: {}", self.path.display(), self.message)
    }
}

impl Catalog {
    /// The skill with this name, in any case.
    pub fn get(&self, name: &str) -> Result<&Skill, Error> {
        let wanted = name.trim().to_lowercase().replace(' ', "-");
        self.skills.iter().find(|skill| skill.name == wanted).ok_or_else(|| Error::NoSkill {
            name: crate::parts::one_line(name, 100),
            known: self.skills.iter().map(|skill| skill.name.clone()).collect(),
        })
    }
}

impl Skills {
    /// Reads every skill. A broken one is reported and skipped.
    pub fn catalog(&self) -> Catalog {
        let mut scan = Scan::default();
        scan.source(&self.store, Origin::User, None);
        for folder in &self.config.folders {
            if !folder.exists() {
                scan.problems.push(Problem::skipped(folder, "there is no such folder"));
            }
            scan.source(folder, Origin::Folder, None);
        }
        if let Some(project) = self.project.as_deref().filter(|_| self.config.repository) {
            for folder in PROJECT_FOLDERS {
                scan.source(&project.join(folder), Origin::Repository, Some(&real_path(project)));
            }
        }
        Catalog { skills: scan.skills.into_values().collect(), problems: scan.problems }
    }
}

#[derive(Default)]
struct Scan {
    skills: BTreeMap<String, Skill>,
    problems: Vec<Problem>,
    /// Projects often link one folder of skills to another, which is no clash of names.
    seen: std::collections::HashSet<PathBuf>,
}

impl Scan {
    /// A project's symlinks must stay `within` it, or it could have any file read out to a model.
    fn source(&mut self, top: &Path, origin: Origin, within: Option<&Path>) {
        let mut pending = std::collections::VecDeque::from([(top.to_owned(), 0)]);
        for _ in 0..MOST_FOLDERS {
            let Some((folder, depth)) = pending.pop_front() else { return };
            let real = real_path(&folder);
            if !self.seen.insert(real.clone()) {
                continue;
            }
            if within.is_some_and(|project| !real.starts_with(project)) {
                self.problems.push(Problem::skipped(&folder, "it leads outside the project"));
            } else if depth > 0 && folder.join(FILE).symlink_metadata().is_ok() {
                self.add(&folder, origin);
            } else if depth < MOST_DEPTH {
                let below = self.subfolders(&folder, depth);
                pending.extend(below.into_iter().map(|below| (below, depth + 1)));
            }
        }
        if !pending.is_empty() {
            let why = format!("what lies past its first {MOST_FOLDERS} folders");
            self.problems.push(Problem::skipped(top, why));
        }
    }

    fn subfolders(&mut self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = match fs::read_dir(folder) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound && depth == 0 => Vec::new(),
            Err(error) => {
                self.problems.push(Problem::skipped(folder, error));
                Vec::new()
            }
        };
        paths.sort();
        paths.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.eq_ignore_ascii_case(FILE) {
                let why = format!("a skill is a file named exactly {FILE} in a folder of its own");
                self.problems.push(Problem::skipped(path, why));
            }
            // A dangling link is kept, so that it is reported.
            !name.starts_with('.') && name != "node_modules" && (path.is_dir() || !path.exists())
        });
        paths
    }

    fn add(&mut self, folder: &Path, origin: Origin) {
        let path = folder.join(FILE);
        let (skill, flaws) = match Skill::load(folder, origin) {
            Ok(loaded) => loaded,
            Err(error) => return self.problems.push(Problem::skipped(&path, error)),
        };
        match self.skills.entry(skill.name.clone()) {
            Entry::Occupied(first) if first.get().body == skill.body => {}
            Entry::Occupied(first) => {
                let first = first.get().folder.display();
                let why = format!("the name `{}` is taken by {first}", skill.name);
                self.problems.push(Problem::skipped(&path, why));
            }
            Entry::Vacant(place) => {
                let flaw = |message| Problem { path: path.clone(), message, skipped: false };
                self.problems.extend(flaws.into_iter().map(flaw));
                place.insert(skill);
            }
        }
    }
}
