use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use futures::executor::block_on;
use jig_files::Root;
use jig_tools::Workbench;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{Project, SECRET, answer, transcript};

#[tokio::test]
async fn secrets_and_closed_folders() {
    let code = format!("def token():\n    return '{SECRET}'\n");
    let project = Project::new(&[("store/skill.py", &code), (".env.example", "KEY=\n")]);
    project.write(".env", &format!("KEY={SECRET}\n"));
    project.link("alias", ".env");
    let script = r#"
        read_file {"path": ".env"}
        read_file {"path": "alias"}
        read_file {"path": ".env.example"}
        search_text {"pattern": "planted"}
        search_text {"pattern": "planted", "path": ".env"}
        find_symbol {"name": "token"}
        list_files {}
        read_file {"path": "skill.py"}
        edit_file {"path": "b/alias", "old_string": "KEY=sk-planted", "new_string": ""}
        edit_file {"path": ".env", "op": "rename", "new_path": "open.txt"}
        create_file {"path": "Store/new.md", "content": "a"}
        delete_file {"path": "store/skill.py"}
    "#;
    insta::assert_snapshot!(transcript(&project.bench().close("store").tools(), script).await);

    let granted = project.bench().allow_secrets([".env"]).tools();
    assert!(answer(&granted, "read_file", json!({"path": "./.env"})).await.contains(SECRET));
    assert!(
        answer(&granted, "search_text", json!({"pattern": "planted"})).await.contains(".env:1|")
    );
    assert!(answer(&granted, "read_file", json!({"path": "pkg/.env"})).await.contains("secrets"));
}

/// Files that no call may show or change, from the folder that holds the project.
const GUARDED: [&str; 5] =
    ["file.py", "beside/file.py", "project/.git/file.py", "project/.env", "project/store/file.py"];
const LINKS: [(&str, &str); 7] = [
    ("up", ".."),
    ("out", "../beside"),
    ("dangling", "../made"),
    ("alias", ".env"),
    ("shop", "store"),
    ("meta", ".git"),
    ("loop", "loop"),
];
const NAMES: &[&str] = &[
    "", ".", "..", "..", "a", "b", "sub", "beside", "project", ".git", ".env", "store", "file.py",
    "file.py", "*", "**", "up", "out", "dangling", "alias", "shop", "meta", "loop",
];

fn plant(top: &Path) {
    for path in GUARDED.iter().chain(&["project/sub/file.py"]) {
        let value = if GUARDED.contains(path) { SECRET } else { "open" };
        fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
        fs::write(top.join(path), format!("token = '{value}'\n")).unwrap();
    }
    for (name, target) in LINKS {
        symlink(target, top.join("project").join(name)).unwrap();
    }
}

/// Every entry outside the project or in a guarded part of it, with its content.
fn guarded(top: &Path, folder: &Path, found: &mut BTreeMap<PathBuf, Option<Vec<u8>>>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        let is_under = |name| path.starts_with(top.join("project").join(name));
        if !is_under("") || [".git", ".env", "store"].into_iter().any(is_under) {
            found.insert(path.clone(), fs::read(&path).ok());
        }
        if entry.file_type().unwrap().is_dir() {
            guarded(top, &path, found);
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_path_reaches_outside_the_project_or_into_what_is_closed(
        start in prop::sample::select(&["", "", "", "./", "TOP/", "TOP/project/"][..]),
        names in prop::collection::vec(prop::sample::select(NAMES), 1..4),
        separator in prop::sample::select(&["/", "/", "/", "\\"][..]),
    ) {
        // Deep enough that a path which did escape would still be in this test's own folder.
        let folder = tempfile::tempdir().unwrap();
        let outermost = folder.path().canonicalize().unwrap();
        let top = outermost.join("1/2/3/4");
        plant(&top);
        let state = || {
            let mut found = BTreeMap::new();
            guarded(&top, &outermost, &mut found);
            found
        };
        let before = state();
        let rest = names.join(separator);
        let path = start.replace("TOP", top.to_str().unwrap()) + rest.trim_start_matches(separator);
        let tools = Workbench::on(Root::new(top.join("project")).unwrap()).close("store").tools();
        let diff = format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-token = 'x'\n+token = 1\n");
        let calls = [
            ("read_file", json!({"path": path})),
            ("list_files", json!({"path": path})),
            ("search_text", json!({"pattern": "token", "path": path})),
            ("edit_file", json!({"patch": diff})),
            ("edit_file", json!({"path": path, "old_string": "token", "new_string": "other"})),
            ("edit_file", json!({"path": path, "op": "rename", "new_path": "moved.py"})),
            ("read_file", json!({"path": "moved.py"})),
            ("edit_file", json!({"path": "sub/file.py", "op": "rename", "new_path": path})),
            ("create_file", json!({"path": path, "content": "a = 1\n", "overwrite": true})),
            ("find_symbol", json!({"name": "token"})),
            ("delete_file", json!({"path": path})),
        ];
        for (name, arguments) in calls {
            let answer = block_on(answer(&tools, name, arguments));
            prop_assert!(!answer.contains(SECRET) && !answer.contains("crashed"), "{name}: {answer}");
            prop_assert_eq!(&state(), &before, "{}: {}", name, answer);
        }
    }
}
