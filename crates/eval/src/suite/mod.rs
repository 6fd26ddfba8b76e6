//! Suites of tasks, as they are stored.

mod changes;
mod read;
mod task;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use self::changes::Changes;
pub use self::task::Task;
use crate::error::At;
use crate::{Error, json};

const FORMAT: &str = "jig-eval-suite";
const VERSION: u64 = 1;

/// Named tasks, in order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Suite {
    /// A name for people.
    pub name: String,
    /// The tasks, whose names differ.
    pub tasks: Vec<Task>,
    /// The fields that were not understood when it was read.
    pub warnings: Vec<String>,
    /// Where it was read from. Folders are relative to this file, which no agent may read.
    pub file: Option<PathBuf>,
}

impl Suite {
    /// A suite whose folders are relative to the current one.
    pub fn new(name: impl Into<String>, tasks: impl IntoIterator<Item = Task>) -> Self {
        Self { name: name.into(), tasks: tasks.into_iter().collect(), ..Self::default() }
    }

    /// Reads a JSON document, or one task a line. An error names the place.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut suite = Self::parse(&json::text(path)?).map_err(|error| error.within(path))?;
        if suite.name.is_empty() {
            suite.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        // A pipe has no canonical path, and nothing lies beside it.
        Ok(Self { file: path.canonicalize().ok(), ..suite })
    }

    /// As [`load`](Self::load), from text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        read::suite(text.trim_start_matches('\u{feff}'))
    }

    /// Writes a new file, with each folder relative to it. Fails if the file exists, or if
    /// [`load`](Self::load) would refuse the tasks.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        self.validate()?;
        let file = json::draft(path)?;
        let base = file.path().parent().unwrap_or(path).canonicalize().at(path)?;
        let mut tasks = self.tasks.clone();
        for dir in tasks.iter_mut().flat_map(|it| [&mut it.dir, &mut it.hidden_dir]).flatten() {
            let whole = self.locate(dir);
            let whole = whole.canonicalize().or_else(|_| std::path::absolute(&whole)).at(&whole)?;
            *dir = relative(&base, &whole);
        }
        let tasks = serde_json::to_value(tasks).at(path)?;
        let suite = serde_json::json!({"format": FORMAT, "version": VERSION, "name": self.name, "tasks": tasks});
        writeln!(file.as_file(), "{suite:#}").at(path)?;
        json::keep_new(file, path)
    }

    /// A hash of the tasks, whatever the file's layout.
    pub fn hash(&self) -> String {
        let dir = |task: &Task| task.dir.clone().unwrap_or_default();
        let each = self.tasks.iter().map(|it| format!("{}{}\0", it.hash(), dir(it).display()));
        crate::hash(each.collect::<String>())
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        read::validate(self.tasks.iter().zip((0..).map(|at| format!("tasks[{at}]"))))
    }

    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(".")).join(path)
    }
}

fn relative(base: &Path, path: &Path) -> PathBuf {
    let shared = base.iter().zip(path).take_while(|(a, b)| a == b).count();
    let up = base.iter().skip(shared).map(|_| "..".as_ref());
    let way: PathBuf = up.chain(path.iter().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
