mod loading;
mod writing;

use std::fs;
use std::path::PathBuf;

use jig_tools::skills::{Config, Skills, Writes};

/// A home with `store/` and `project/` in it.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Puts a valid skill in `folder`, named after it.
    fn skill(&self, folder: &str) {
        let name = folder.rsplit('/').next().unwrap();
        let text = format!("---\nname: {name}\ndescription: About {name}.\n---\nIn {folder}.\n");
        self.put(&format!("{folder}/SKILL.md"), text);
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn skills(&self, writes: Writes) -> Skills {
        let mut config = Config::default();
        config.writes = writes;
        Skills::new(self.path("store"), &config).project(self.path("project"))
    }
}
