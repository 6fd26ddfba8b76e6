//! Writing to the user's store: at once, or by way of a proposal.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jig_files::Root;

use super::change::Draft;
use super::format::{self, NAME_RULE};
use super::{Action, Change, Error, Origin, Problem, Proposal, Skills, Writes};
use crate::parts::one_line;

/// Folders that start with a dot are not searched for skills.
const PROPOSALS: &str = ".proposals";
const MOST_PROPOSALS: usize = 100;

/// What became of a change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Written {
    /// It is in the store.
    Applied,
    /// It waits in this proposal, with any earlier changes to the skill.
    Proposed(Proposal),
    /// It undid all that was proposed for the skill, so nothing waits.
    Withdrawn,
}

/// The proposals that wait for the user.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Proposals {
    /// Sorted by skill, with at most one for each.
    pub pending: Vec<Proposal>,
    /// Those that could not be read.
    pub problems: Vec<Problem>,
}

impl Proposals {
    /// The proposal with this id, or else for the skill with this name.
    pub fn get(&self, id_or_skill: &str) -> Result<&Proposal, Error> {
        let by = |key: fn(&Proposal) -> &str| self.pending.iter().find(|p| key(p) == id_or_skill);
        by(Proposal::id).or_else(|| by(Proposal::skill)).ok_or_else(|| Error::NoProposal {
            name: one_line(id_or_skill, 100),
            known: self.pending.iter().map(|p| format!("{} ({})", p.skill(), p.id())).collect(),
        })
    }
}

impl Skills {
    /// Changes the skill `name` as a model does: under the policy in [`Config`](super::Config).
    pub fn write(&self, name: &str, change: Change) -> Result<Written, Error> {
        if self.config.writes == Writes::Readonly {
            return Err(Error::ReadOnly("skills are read-only".into()));
        }
        let _lock = self.lock()?;
        let (name, folder) = self.writable(name)?;
        let mut draft = Draft { name: &name, folder: &folder, files: Default::default() };
        if self.config.writes == Writes::Direct {
            draft.apply(change)?;
            return commit(&Proposal::new(&name, draft.files), &folder).map(|()| Written::Applied);
        }
        let path = self.proposal_path(&name);
        if path.exists() {
            let named = |why| Error::invalid(Problem::skipped(&path, why).to_string());
            draft.files = read(&path).map_err(named)?.0.files;
            draft.check()?;
        } else if self.proposal_paths().is_ok_and(|paths| paths.len() >= MOST_PROPOSALS) {
            return Err(Error::invalid(format!("{MOST_PROPOSALS} proposals wait already")));
        }
        draft.apply(change)?;
        if draft.files.is_empty() {
            return remove(&path).map(|()| Written::Withdrawn);
        }
        let proposal = Proposal::new(&name, draft.files);
        let json = serde_json::to_vec_pretty(&proposal.0).map_err(io::Error::from);
        json.and_then(|json| jig_files::write_atomic(&path, &json)).map_err(Error::io(&path))?;
        Ok(Written::Proposed(proposal))
    }

    /// Reads the proposals that wait.
    pub fn proposals(&self) -> Proposals {
        let mut found = Proposals::default();
        let paths = self.proposal_paths().unwrap_or_else(|error| {
            if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
                found.problems.push(Problem::skipped(&self.store.join(PROPOSALS), error));
            }
            Vec::new()
        });
        for path in paths {
            match read(&path) {
                Ok(proposal) => found.pending.push(proposal),
                Err(why) => found.problems.push(Problem::skipped(&path, why)),
            }
        }
        found.pending.sort_by(|a, b| a.skill().cmp(b.skill()));
        found
    }

    /// Applies a proposal, whatever the policy. It is refused, and kept, if the files that it
    /// changes are no longer as they were.
    pub fn approve(&self, id_or_skill: &str) -> Result<Proposal, Error> {
        self.settle(id_or_skill, |proposal| {
            let (name, folder) = self.writable(proposal.skill())?;
            let draft = Draft { name: &name, folder: &folder, files: proposal.0.files.clone() };
            draft.check()?;
            if proposal.action() == Action::Change && !folder.join(format::FILE).exists() {
                return Err(Error::Stale { skill: name, file: format::FILE.into() });
            }
            commit(proposal, &folder)
        })
    }

    /// Discards a proposal.
    pub fn reject(&self, id_or_skill: &str) -> Result<Proposal, Error> {
        self.settle(id_or_skill, |_| Ok(()))
    }

    fn settle(
        &self,
        id_or_skill: &str,
        act: impl FnOnce(&Proposal) -> Result<(), Error>,
    ) -> Result<Proposal, Error> {
        // Asked once before locking, which would make a store where there is none.
        self.proposals().get(id_or_skill)?;
        let _lock = self.lock()?;
        let proposal = self.proposals().get(id_or_skill)?.clone();
        act(&proposal)?;
        remove(&self.proposal_path(proposal.skill()))?;
        Ok(proposal)
    }

    /// The skill's own name, and its folder in the store, which may be yet to be made.
    fn writable(&self, name: &str) -> Result<(String, PathBuf), Error> {
        let catalog = self.catalog();
        let folder = self.store.join(name);
        match catalog.get(name) {
            Ok(skill) if skill.origin == Origin::User => {
                Ok((skill.name.clone(), skill.folder.clone()))
            }
            Ok(skill) => Err(Error::ReadOnly(format!(
                "the skill `{}` is read-only, as it is not in the user's store but in a {}",
                skill.name, skill.origin
            ))),
            Err(_) if !format::is_valid_name(name) => {
                Err(Error::invalid(format!("`{}` is not valid: {NAME_RULE}", one_line(name, 100))))
            }
            Err(_) => match catalog.skills.iter().find(|skill| skill.folder.starts_with(&folder)) {
                Some(other) => Err(Error::invalid(format!(
                    "the folder `{name}` holds the skill `{}`",
                    other.name
                ))),
                None => Ok((name.to_owned(), folder)),
            },
        }
    }

    /// Keeps other runs and commands out until it is dropped.
    fn lock(&self) -> Result<File, Error> {
        let folder = self.store.join(PROPOSALS);
        let file = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        file.and_then(|file| file.lock().map(|()| file)).map_err(Error::io(&folder))
    }

    fn proposal_path(&self, skill: &str) -> PathBuf {
        self.store.join(PROPOSALS).join(format!("{skill}.json"))
    }

    fn proposal_paths(&self) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(self.store.join(PROPOSALS))?.flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = paths.filter(|p| p.extension() == Some("json".as_ref())).collect();
        paths.sort();
        Ok(paths)
    }
}

fn read(path: &Path) -> Result<Proposal, String> {
    let proposal = Proposal::decode(&fs::read(path).map_err(|error| error.to_string())?)?;
    if path.file_stem() != Some(proposal.skill().as_ref()) {
        return Err(format!("it is for another skill, `{}`", one_line(proposal.skill(), 100)));
    }
    Ok(proposal)
}

fn remove(path: &Path) -> Result<(), Error> {
    fs::remove_file(path).map_err(Error::io(path))
}

fn commit(proposal: &Proposal, folder: &Path) -> Result<(), Error> {
    if proposal.deletes() {
        // Of a skill that is linked into the store, this removes only the link.
        return fs::remove_dir_all(folder).map_err(Error::io(folder));
    }
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let mut transaction = Root::new(folder)?.transaction();
    for (file, revision) in &proposal.0.files {
        match &revision.after {
            Some(text) => transaction.write(file, text.clone())?,
            None => transaction.remove(file)?,
        }
    }
    transaction.commit()?;
    Ok(())
}
