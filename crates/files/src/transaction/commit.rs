//! Putting a transaction on the disk: check, write everything aside, check again, then rename.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
};

use super::{
    Slot, Slots,
    journal::{Intent, Journal, Phase, failure},
    recover::{recover, settle, take_back},
    step::{ASIDE_PREFIX, Step},
};
use crate::{
    Error, Root,
    atomic::{self, nameless},
    entry::Entry,
};

/// A nameless file holds a descriptor, and a process may have as few as 256.
const MAX_NAMELESS: usize = 128;
/// How many other commits one waits for.
const MAX_TURNS: usize = 10_000;

/// Returns the folders that it made, outermost first.
pub(super) fn commit(root: &Root, slots: &Slots) -> Result<Vec<PathBuf>, Error> {
    require_unchanged(root, slots)?;
    if slots.values().all(|slot| slot.before == slot.after) {
        return Ok(Vec::new());
    }
    let (journal, intent) = prepare(root, slots)?;
    take_all(journal, intent)
}

/// Does all that needs space or time, without touching any file.
fn prepare(root: &Root, slots: &Slots) -> Result<(Journal, Intent), Error> {
    let mut changes: Vec<_> = slots.iter().filter(|(_, slot)| slot.before != slot.after).collect();
    // Removals go last, so that a kill during a move leaves the file twice rather than never.
    changes.sort_by_key(|(_, slot)| (slot.after.is_none(), slot.before.is_some()));
    let intent = intent_of(root, &changes);
    let steps = || intent.steps.iter().zip(changes.iter().map(|(_, slot)| *slot));
    let failed = |step: &Step, cause| Error::io(step.name.as_ref(), cause);

    let mut written = Vec::new();
    for (step, slot) in steps().take(MAX_NAMELESS) {
        written.push(match &slot.after {
            Some(Entry::File { bytes, attributes }) => {
                atomic::write_nameless(folder_of(&step.aside), bytes, attributes.as_ref())
                    .map_err(|cause| failed(step, cause))?
            }
            _ => None,
        });
    }
    let journal = take_turn(root)?;
    let mut written = written.into_iter();
    let ready = journal.record(root, &intent).map_err(failure).and_then(|()| {
        let put = steps().try_for_each(|(step, slot)| {
            put_aside(step, slot, written.next().flatten()).map_err(|cause| failed(step, cause))
        });
        // With one rename there is no half-way for a power cut to stop at.
        let flushed = if intent.steps.len() > 1 { journal.flush() } else { Ok(()) };
        // Waiting for the disk took long enough for someone to have saved a file.
        require_unchanged(root, slots).and(put)?;
        flushed.and_then(|()| journal.enter(Phase::Forward)).map_err(failure)
    });
    match ready {
        Ok(()) => Ok((journal, intent)),
        Err(error) => {
            let _ = settle(journal, &intent);
            Err(error)
        }
    }
}

/// A new journal, once those of other commits have gone.
fn take_turn(root: &Root) -> Result<Journal, Error> {
    for _ in 0..MAX_TURNS {
        if let Some(journal) = Journal::create(root).map_err(failure)? {
            return Ok(journal);
        }
        recover(root, true)?;
    }
    Err(failure(io::ErrorKind::ResourceBusy.into()))
}

fn intent_of(root: &Root, changes: &[(&String, &Slot)]) -> Intent {
    let id = RandomState::new().hash_one(std::process::id());
    let (mut steps, mut folders) = (Vec::new(), BTreeSet::new());
    for (number, (name, slot)) in changes.iter().enumerate() {
        let path = root.path().join(name);
        let mut folder = folder_of(&path);
        while folder != root.path() && !folder.is_dir() {
            folders.insert(folder.to_owned());
            folder = folder_of(folder);
        }
        let aside = folder.join(format!("{ASIDE_PREFIX}{id:x}-{number}"));
        let [before, after] = [&slot.before, &slot.after].map(|it| it.as_ref().map(Entry::digest));
        steps.push(Step { name: (*name).clone(), path, aside, before, after });
    }
    Intent { steps, folders: folders.into_iter().collect() }
}

fn put_aside(step: &Step, slot: &Slot, written: Option<File>) -> io::Result<()> {
    let write = |path: &Path, entry: &Entry| match entry {
        Entry::File { bytes, attributes } => atomic::write_new(path, bytes, attributes.as_ref()),
        Entry::Link(target) => atomic::symlink(target, path),
    };
    match (written, &slot.after) {
        (Some(file), _) => nameless::link(&file, &step.new_file())?,
        (None, Some(entry)) => write(&step.new_file(), entry)?,
        // Its step moves the file aside.
        (None, None) => return Ok(()),
    }
    // A second name needs no space and brings back the very same file. Failing that, a copy does.
    slot.before.as_ref().map_or(Ok(()), |entry| {
        fs::hard_link(&step.path, step.old_file()).or_else(|_| write(&step.old_file(), entry))
    })
}

fn take_all(journal: Journal, intent: Intent) -> Result<Vec<PathBuf>, Error> {
    for (done, step) in intent.steps.iter().enumerate() {
        let Err(cause) = step.take() else { continue };
        let cause = match cause.kind() {
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound => changed(&step.name),
            _ => Error::io(step.name.as_ref(), cause),
        };
        if let Err((step, _)) = take_back(&journal, &intent, &intent.steps[..done]) {
            let (path, backup) = (step.name.clone(), step.before.map(|_| step.old_file()));
            return Err(Error::NotRestored { path, backup, cause: Box::new(cause) });
        }
        let _ = settle(journal, &intent);
        return Err(cause);
    }
    // The commit has landed. If its journal cannot be removed now, the next commit says so.
    let _ = settle(journal, &intent);
    Ok(intent.folders)
}

pub(super) fn remove_empty(folders: &[PathBuf]) {
    for folder in folders.iter().rev() {
        // One that has gained other files stays.
        let _ = fs::remove_dir(folder);
    }
}

fn changed(name: &str) -> Error {
    Error::Changed { path: name.to_owned() }
}

fn require_unchanged(root: &Root, slots: &Slots) -> Result<(), Error> {
    for (name, slot) in slots {
        let path = root.path().join(name);
        // A folder on the way may have become a symlink, to anywhere.
        let folder = folder_of(&path);
        if !root.resolve(folder).is_ok_and(|resolved| resolved == folder) {
            return Err(changed(name));
        }
        match (Entry::read(&path, name.as_ref()), &slot.before) {
            (Ok(None), None) => {}
            (Ok(Some(found)), Some(expected)) if found.satisfies(expected) => {}
            (Err(error @ Error::Io { .. }), _) => return Err(error),
            _ => return Err(changed(name)),
        }
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: [&str; 3] = ["a=old", "b=old", "c=old"];
    const NEW: [&str; 3] = ["a=new", "b=new", "d/e=new"];

    /// Its steps make `d/e`, replace `a` and `b`, and remove `c`.
    fn prepared() -> (tempfile::TempDir, Root, Journal, Intent) {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::new(folder.path()).unwrap();
        ["a", "b", "c"].iter().for_each(|name| fs::write(root.path().join(name), "old").unwrap());
        let mut files = root.transaction();
        ["a", "b", "d/e"].iter().for_each(|name| files.write(name, "new").unwrap());
        files.remove("c").unwrap();
        let (journal, intent) = prepare(&root, &files.slots).unwrap();
        (folder, root, journal, intent)
    }

    fn contents(root: &Root) -> Vec<String> {
        let shown = |name: &String| format!("{name}={}", root.read_text(name).unwrap().as_str());
        root.files().iter().map(shown).collect()
    }

    /// No caller can act between the last check and the renames, but another process can.
    #[test]
    fn a_late_failure_brings_back_what_was_replaced() {
        let (_folder, root, journal, intent) = prepared();
        fs::remove_file(root.path().join("c")).unwrap();
        assert!(matches!(take_all(journal, intent), Err(Error::Changed { path }) if path == "c"));
        assert_eq!(contents(&root), OLD[..2]);
    }

    #[test]
    fn a_step_that_was_made_by_hand_is_not_taken_back() {
        let (_folder, root, journal, intent) = prepared();
        intent.steps[..2].iter().for_each(|step| step.take().unwrap());
        drop(journal);
        fs::remove_file(root.path().join("b")).unwrap();
        fs::write(root.path().join("b"), "new").unwrap();
        assert!(root.recover().unwrap().unwrap().is_completed);
        assert_eq!(contents(&root), NEW);
    }

    #[test]
    fn a_commit_whose_waiting_files_were_deleted_is_not_called_complete() {
        let (_folder, root, journal, intent) = prepared();
        [0, 1, 3].iter().for_each(|&step| intent.steps[step].take().unwrap());
        drop(journal);
        fs::remove_file(intent.steps[2].new_file()).unwrap();
        assert!(!root.recover().unwrap().unwrap().is_completed);
        assert_eq!(contents(&root), OLD);
    }

    #[test]
    fn a_copy_of_a_journal_is_not_obeyed() {
        let (_folder, root, journal, intent) = prepared();
        intent.steps[..2].iter().for_each(|step| step.take().unwrap());
        drop(journal);
        let (path, copy) = (root.path().join(".jig-journal"), root.path().join("copy"));
        fs::copy(&path, &copy).and_then(|_| fs::rename(&copy, &path)).unwrap();
        assert!(matches!(root.recover(), Err(Error::UnknownJournal)));
        assert_eq!(root.read_text("d/e").unwrap().as_str(), "new");
    }

    #[test]
    fn a_path_that_no_commit_would_use_is_not_obeyed() {
        for (from, to) in [("d/e", "../a"), ("d/e", ".git/config"), ("aside .jig-", "aside a")] {
            let (_folder, root, journal, _) = prepared();
            drop(journal);
            let path = root.path().join(".jig-journal");
            fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
            assert!(matches!(root.recover(), Err(Error::UnknownJournal)));
        }
    }

    #[test]
    fn a_commit_cut_off_at_any_step_ends_whole_and_spares_later_changes() {
        for (taken, saved, expected) in [
            (0, &[][..], OLD),
            (1, &[], OLD),
            (2, &[], OLD),
            (3, &[], OLD),
            (4, &[], NEW),
            (2, &["a"], ["a=mine", "b=new", "d/e=new"]),
            (2, &["b"], ["a=old", "b=mine", "c=old"]),
            (2, &["a", "c"], ["a=mine", "b=old", "c=mine"]),
        ] {
            let (_folder, root, journal, intent) = prepared();
            intent.steps[..taken].iter().for_each(|step| step.take().unwrap());
            assert_eq!(root.recover().unwrap(), None, "its process is alive");
            drop(journal);
            saved.iter().for_each(|name| fs::write(root.path().join(name), "mine").unwrap());

            let found = root.recover().unwrap().unwrap();
            assert_eq!(contents(&root), expected);
            assert_eq!(found.changed, saved);
            assert_eq!(found.is_completed, root.path().join("d").exists());
        }
    }
}
