use jig_eval::{Error, Nothing, Suite, Task};
use serde_json::json;

use crate::Lab;

fn load(bytes: &[u8]) -> Result<Suite, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.json"), bytes).unwrap();
    Suite::load(folder.path().join("mine.json")).map_err(|error| error.to_string())
}

#[test]
fn a_suite_loads_however_it_was_saved() {
    let text = "{\"tasks\": [\n{\"name\": \"é\", \"goal\": \"Fix\", \"checks\": [\"make test\"], \"dir\": null}\n]}\n";
    let lines = "{\"name\": \"é\", \"goal\": \"Fix\", \"check\": \"make test\"}\r\n\r\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut expected = Task::new("é", "Fix");
    expected.checks = vec!["make test".into()];

    for bytes in [text.as_bytes(), marked.as_bytes(), &utf16, lines.as_bytes()] {
        let suite = load(bytes).unwrap();
        assert_eq!((&*suite.name, &suite.tasks[..]), ("mine", &[expected.clone()][..]));
        assert_eq!(suite.hash(), Suite::new("other", vec![expected.clone()]).hash());
    }
}

#[test]
fn a_mistake_is_reported_with_its_place() {
    let (a, b) = (r#"{"name": "a", "goal": "g"}"#, r#"{"name": "b", "goal": "g""#);
    for (text, message) in [
        (
            format!(r#"{{"tasks": [{a}, {a}]}}"#),
            "tasks[1]: duplicate name `a`, which tasks[0] has too",
        ),
        (format!("{a}\n\n{a}\n"), "line 3: duplicate name `a`, which line 1 has too"),
        (
            format!(r#"{{"tasks": [{a}, {b}, "checks": "x"}}]}}"#),
            "tasks[1] (`b`), field `checks`: invalid type",
        ),
        (format!(r#"{b}, "checks": ["x", 3]}}"#), "line 1 (`b`), field `checks[1]`: invalid type"),
        (format!(r#"{b}, "checks": ["x && y"]}}"#), "needs a shell"),
        (format!(r#"{b}, "max_tokens": -1}}"#), "field `max_tokens`"),
        (format!(r#"{b}, "solution": 1}}"#), "field `solution`: expected a diff"),
        (format!("{{\"tasks\": [\n{a},\n]}}"), "line 3 column 1: trailing comma"),
        (r#"{"tasks": [{"name": "a"}]}"#.into(), "tasks[0] (`a`): missing field `goal`"),
        (r#"{"tasks": [{"name": " ", "goal": "g"}]}"#.into(), "field `name`: it is empty"),
        (r#"{"tasks": {}}"#.into(), "field `tasks`: invalid type"),
        (r#"{"version": 2, "tasks": []}"#.into(), "version 1, not 2"),
        (r#"{"format": "jig-eval-report", "tasks": []}"#.into(), "expected a suite"),
        (format!("// Mine\n{a}"), r#"line 1 column 1: expected value; "// Mine" is not JSON"#),
        (format!(r#"{b}, "max_tokens": NaN}}"#), r#""NaN}" is not JSON"#),
        (format!(r#"{b}, "max_tokens": 0.5}}"#), "field `max_tokens`"),
        (String::new(), "the file is empty"),
    ] {
        let error = load(text.as_bytes()).unwrap_err();
        assert!(error.contains("mine.json, ") && error.contains(message), "{error}");
    }
}

#[test]
fn a_whole_number_may_have_a_point() {
    let suite = Suite::parse(r#"{"name": "a", "goal": "g", "max_tokens": 9000.0}"#).unwrap();
    assert_eq!(suite.tasks[0].max_tokens.map(u64::from), Some(9_000));
}

#[test]
fn a_mistyped_field_is_a_warning() {
    let suite = crate::suite(json!([{"name": "a", "goal": "g", "fail_to_pas": ["x"]}]));
    assert_eq!(
        suite.warnings,
        ["tasks[0] (`a`) has an unknown field `fail_to_pas`, which is ignored"]
    );
}

#[test]
fn a_saved_suite_finds_its_project_and_overwrites_nothing() {
    let (lab, mut task) = (Lab::new(&[]), Task::new("a", "g"));
    task.dir = Some(lab.root().into());
    let (suite, path) = (Suite::new("s", vec![task]), lab.out.path().join("deep/suite.json"));

    suite.save(&path).unwrap();

    let dir = Suite::load(&path).unwrap().tasks.remove(0).dir.unwrap();
    assert!(dir.is_relative());
    assert_eq!(
        path.with_file_name(dir).canonicalize().unwrap(),
        lab.root().canonicalize().unwrap()
    );
    assert!(suite.save(&path).unwrap_err().to_string().contains("never overwritten"));
}

#[tokio::test]
async fn a_suite_made_in_code_is_held_to_the_same_rules() {
    let lab = Lab::new(&[]);
    for (second, message) in [
        (Task::new("a", "g"), "tasks[1]: duplicate name `a`, which tasks[0] has too"),
        (Task::new("b", ""), "tasks[1] (`b`), field `goal`: it is empty"),
    ] {
        let suite = Suite::new("s", [Task::new("a", "g"), second]);
        assert_eq!(suite.save(lab.report_path()).unwrap_err().to_string(), message);
        let error = lab.runner(suite, Nothing).run(lab.report_path()).await.unwrap_err();
        assert_eq!(error.to_string(), message);
    }
    assert_eq!(std::fs::read_dir(lab.out.path()).unwrap().count(), 0);
}

#[test]
fn a_missing_file_is_told_from_a_faulty_one() {
    let error = Suite::load(Lab::new(&[]).report_path()).unwrap_err();
    let is_missing = |it: &std::io::Error| it.kind() == std::io::ErrorKind::NotFound;
    assert!(matches!(&error, Error::Io { cause, .. } if is_missing(cause)), "{error:?}");
    assert!(matches!(Suite::parse("{"), Err(Error::Invalid { .. })));
}

#[test]
fn a_folder_that_json_cannot_name_still_has_a_hash() {
    use std::os::unix::ffi::OsStrExt;

    let (plain, mut odd) = (Task::new("a", "g"), Task::new("a", "g"));
    odd.hidden_dir = Some(std::ffi::OsStr::from_bytes(b"\xff").into());
    assert_ne!(Suite::new("s", [odd]).hash(), Suite::new("s", [plain]).hash());
}
