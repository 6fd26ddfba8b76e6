use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use jig_context::Index;
use tempfile::TempDir;

use crate::{Project, SHOP};

const TASK: &str = "Cart.total() is one short";

struct Cached {
    project: Project,
    folder: TempDir,
}

impl Cached {
    fn new(fixture: &str) -> Self {
        let cached = Self { project: Project::new(fixture), folder: tempfile::tempdir().unwrap() };
        cached.settle();
        cached
    }

    /// Opens the index, which must answer as a new one does.
    #[track_caller]
    fn open(&self) -> Index {
        let (index, new) =
            (Index::cached(&self.project.root(), &self.folder), self.project.index());
        assert_eq!(index.pack(TASK, 500), new.pack(TASK, 500));
        assert_eq!(index.skipped(), new.skipped());
        index
    }

    /// Files that were written a moment ago are read every time, until their times can be trusted.
    fn settle(&self) {
        let is_settled = |_| {
            std::thread::sleep(Duration::from_millis(30));
            self.open().files_read() == 0
        };
        assert!((0..200).any(is_settled));
    }

    fn file(&self) -> PathBuf {
        let files: Vec<_> =
            fs::read_dir(&self.folder).unwrap().map(|it| it.unwrap().path()).collect();
        assert_eq!(files.len(), 1);
        files[0].clone()
    }
}

#[test]
fn only_what_changed_is_read() {
    let cached = Cached::new(&format!("{SHOP}== data.bin\n\0"));
    cached.project.write("shop/mail.py", "def total(): pass");
    cached.project.write("shop/new.py", "short = 1");
    fs::remove_file(cached.project.path("docs/mail.md")).unwrap();
    assert_eq!(cached.open().files_read(), 2);
    cached.settle();
    cached.project.write(".gitignore", "new.py");
    assert!(cached.open().paths().all(|path| path != "shop/new.py"));
}

#[test]
fn edits_of_the_same_size_in_the_same_instant_are_noticed() {
    let cached = Cached::new("== a.py\nnothing\n== b.py\nnothing");
    for round in 0..50 {
        let word = format!("word{round:03}");
        cached.project.write("b.py", &word);
        assert_eq!(
            Index::cached(&cached.project.root(), &cached.folder).rank(&word).files[0].path,
            "b.py"
        );
    }
}

#[cfg(unix)]
#[test]
fn an_edit_that_restores_the_modification_time_is_noticed() {
    let cached = Cached::new("== a.py\nnothing\n== b.py\nnothing");
    let path = cached.project.path("b.py");
    let modified = path.metadata().unwrap().modified().unwrap();
    cached.project.write("b.py", "a zebra");
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    std::thread::sleep(Duration::from_millis(100));
    assert_eq!(cached.open().rank("zebra").files[0].path, "b.py");
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let cached = Cached::new(SHOP);
    let sound = fs::read(cached.file()).unwrap();
    for at in (0..sound.len()).step_by(29) {
        let mut flipped = sound.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped, &sound[..at]] {
            fs::write(cached.file(), damaged).unwrap();
            assert_eq!(cached.open().files_read(), 4);
            assert_eq!(fs::read(cached.file()).unwrap(), sound);
        }
    }
}

#[test]
fn a_sound_cache_of_another_version_or_project_is_rebuilt() {
    let cached = Cached::new(SHOP);
    let mut bytes = fs::read(cached.file()).unwrap();
    bytes.truncate(bytes.len() - 4);
    bytes["jig index ".len()] = b'0';
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    fs::write(cached.file(), bytes).unwrap();
    assert_eq!(cached.open().files_read(), 4);

    fs::copy(Cached::new(SHOP).file(), cached.file()).unwrap();
    assert_eq!(cached.open().files_read(), 4);
}

#[test]
fn what_is_stored_changes_only_with_the_formats_number() {
    let cached =
        Cached::new("== src/a.py\nclass Cart:\n  def addItems(the, 日本語): 'parsing v2 12'");
    let bytes = fs::read(cached.file()).unwrap();
    let entry = bytes.windows(8).rposition(|window| window == b"src/a.py").unwrap();
    let digest = crc32fast::hash(&bytes[entry..bytes.len() - 4]);
    assert_eq!((&bytes[..12], digest), (&b"jig index 4 "[..], 3_699_446_205));
}

#[test]
fn writers_may_race() {
    let cached = Cached::new(SHOP);
    let expected = cached.project.index().pack(TASK, 500);
    let file = cached.file();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..10 {
                    let _ = fs::remove_file(&file);
                    let index = Index::cached(&cached.project.root(), &cached.folder);
                    assert_eq!(index.pack(TASK, 500), expected);
                }
            });
        }
    });
    assert_eq!(cached.open().files_read(), 0);
    assert_eq!(cached.file(), file);
}

#[test]
fn a_cache_that_cannot_be_written_is_reported_and_done_without() {
    let project = Project::new(SHOP);
    let index = Index::cached(&project.root(), project.path("docs/mail.md"));
    assert!(index.cache_error().is_some());
    assert_eq!(index.rank(TASK).files[0].path, "shop/cart.py");
}

#[test]
fn an_index_in_memory_is_refreshed() {
    let project = Project::new(SHOP);
    let mut index = project.index();
    project.write("zoo.py", "zebra = 1");
    fs::remove_file(project.path("shop/cart.py")).unwrap();
    assert!(!index.pack(TASK, 500).text.contains("## shop/cart.py"));
    index.refresh();
    assert_eq!(index.rank("zebra").files[0].path, "zoo.py");
}

#[test]
fn old_indexes_are_removed_but_no_other_file() {
    let cached = Cached::new(SHOP);
    let (index, other) = (cached.file(), cached.folder.path().join("vectors.index"));
    fs::write(&other, "another program's").unwrap();
    for path in [&index, &other] {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let _ = Index::cached(&Project::new(SHOP).root(), &cached.folder);
    assert_eq!((index.exists(), other.exists()), (false, true));
}
