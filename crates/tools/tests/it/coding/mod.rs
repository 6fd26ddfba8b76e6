//! The built-in tools. What a model would read is kept in `snapshots/`.

mod commands;
mod containment;
mod editing;
mod extras;
mod offer;
mod reading;
mod stale;

use std::sync::Arc;

use jig_sandbox::{Sandbox, Scratch, Unconfined};
use jig_tools::{Registry, Workbench};
use serde_json::Value;

const FEES: &str = "def rate():\n    return 2\n\n\ndef floor():\n    return 2\n";
const CART: &str = "from pkg.fees import rate\n\n\nclass Cart:\n    def total(self):\n        \
                    # The rate applies.\n        return 10 * rate()\n";
const SECRET: &str = "sk-planted-0123456789";

struct Project {
    scratch: Arc<Scratch>,
    _folders: [tempfile::TempDir; 2],
}

impl Project {
    fn new(more: &[(&str, &str)]) -> Self {
        let [project, parent] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let usual = [("pkg/fees.py", FEES), ("pkg/cart.py", CART), (".gitignore", "*.gen\n")];
        for (path, text) in usual.iter().chain(more) {
            let path = project.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let scratch = Arc::new(Scratch::create_in(project.path(), parent.path()).unwrap());
        Self { scratch, _folders: [project, parent] }
    }

    fn bench(&self) -> Workbench {
        self.bench_in(Unconfined)
    }

    fn bench_in(&self, sandbox: impl Sandbox + 'static) -> Workbench {
        Workbench::new(Arc::clone(&self.scratch), sandbox)
    }

    fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.scratch.root().path().join(path)).ok()
    }

    /// Changes a file behind the tools' back.
    fn write(&self, path: &str, text: &str) {
        let path = self.scratch.root().path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.scratch.root().path().join(name)).unwrap();
    }
}

/// What the model reads, after the kind and cause of an error.
async fn answer(tools: &Registry, name: &str, arguments: Value) -> String {
    match tools.call(name, arguments).await {
        Ok(output) => output.text().to_owned(),
        Err(error) => format!("{:?}/{}: {error}", error.kind(), error.cause().unwrap_or("-")),
    }
}

/// Makes the calls of `script`, one on each line as a name and JSON, and shows each answer.
async fn transcript(tools: &Registry, script: &str) -> String {
    let mut transcript = String::new();
    for call in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (name, arguments) = call.split_once(' ').unwrap();
        let answer = answer(tools, name, serde_json::from_str(arguments).unwrap()).await;
        let mut lines: Vec<&str> = answer.lines().collect();
        if lines.len() > 24 {
            lines.splice(4..lines.len() - 8, ["(and so on)"]);
        }
        transcript += &format!("> {call}\n{}\n\n", lines.join("\n"));
    }
    transcript
}
