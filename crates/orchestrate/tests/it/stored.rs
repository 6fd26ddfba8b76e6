//! Files that a released Jig wrote, which every later one must read. The samples are never rewritten.

use std::fs;
use std::path::{Path, PathBuf};

use jig_llm::Scripted;
use jig_orchestrate::internal::{Decision, HomeExt, ModelsExt, lay_recorded};
use jig_orchestrate::settings::{Home, Keys, Layers, Models, SandboxKind, StrategyName, Trust};
use jig_orchestrate::{
    Chat, Direct, Event, Mode, Prompts, Recording, Reflexes, Status, Transcript, Undone,
};
use jig_sandbox::Unconfined;
use serde_json::{Value, json};

use crate::project::{Project, assert_holds};

/// Where the samples say that their project is.
const ROOT: &str = "/home/user/shop";
const AT_FIRST: &str = "rate = 2\na\nb\nc\ncap = 5\n";

fn sample(name: &str) -> PathBuf {
    Path::new("tests/stored").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(sample(name)).unwrap()
}

fn shop(fees: &str) -> Project {
    let project = Project::new(&format!("== fees.txt\n{fees}"));
    // The samples hold the file's mode, which would otherwise follow the umask.
    #[cfg(unix)]
    {
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o644);
        fs::set_permissions(project.path().join("fees.txt"), mode).unwrap();
    }
    project
}

fn fees(project: &Project) -> String {
    fs::read_to_string(project.path().join("fees.txt")).unwrap()
}

/// Asserts that `now` has all that `stored` has. It may have gained fields.
#[track_caller]
fn assert_keeps(now: &Value, stored: &Value) {
    match (now, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(name, value)| assert_keeps(&now[name], value));
        }
        (Value::Array(now), Value::Array(stored)) if now.len() == stored.len() => {
            now.iter().zip(stored).for_each(|(now, stored)| assert_keeps(now, stored));
        }
        _ => assert_eq!(now, stored),
    }
}

#[test]
fn every_field_of_every_event_is_read() {
    for name in ["run-1.jsonl", "follow-up-1.jsonl", "pinpoint-1.jsonl", "chat-1.jsonl"] {
        for line in text(name).lines().skip(1) {
            let mut stored: Value = serde_json::from_str(line).unwrap();
            stored.as_object_mut().unwrap().remove("at_ms");
            let event: Event = serde_json::from_value(stored.clone()).unwrap();
            assert_keeps(&serde_json::to_value(event).unwrap(), &stored);
        }
    }
}

#[test]
fn a_run_is_read_and_applied() {
    let run = Recording::load(sample("run-1.jsonl")).unwrap();
    assert_eq!((run.goal(), run.strategy()), ("Raise the rate to 3", "direct"));
    assert_eq!((run.root(), run.checks()), (Path::new(ROOT), &["grep 3 fees.txt".into()][..]));
    assert_eq!((run.status(), run.usage().total()), (Some(Status::Verified), 1691));
    assert_eq!(run.settings()["model"], "acme/coder");
    assert_eq!(run.entries().len(), text("run-1.jsonl").lines().count() - 1);

    let project = shop(AT_FIRST);
    run.patch().unwrap().apply(project.path()).unwrap();
    assert_eq!(fees(&project), AT_FIRST.replace('2', "3"));

    let next = Recording::load(sample("follow-up-1.jsonl")).unwrap();
    assert_eq!(next.feedback(), ["Raise the cap too"]);
    assert_eq!(next.status(), Some(Status::Unverified));
    let pinpoint = Recording::load(sample("pinpoint-1.jsonl")).unwrap();
    assert_holds(&pinpoint.patch().unwrap().to_string(), "+    return a + b");
}

#[tokio::test]
async fn a_run_is_replayed_and_resumed() {
    let (project, folder) = (shop(AT_FIRST), tempfile::tempdir().unwrap());
    let run = || project.run("Raise the rate to 3", &["grep 3 fees.txt"]);
    let whole = Recording::load(sample("run-1.jsonl")).unwrap();
    let replayed = run().replay(whole.clone()).execute(&Direct::new(Scripted::new())).await;
    assert_eq!(replayed.unwrap().status, Status::Verified);

    // As it stood when it had been stopped after its edit.
    let (stored, path) = (text("run-1.jsonl"), folder.path().join("trace"));
    let lines = stored.split_inclusive('\n').take_while(|it| !it.contains(r#""event":"resumed""#));
    fs::write(&path, lines.collect::<String>()).unwrap();
    let (stopped, trace) = Recording::reopen(&path).unwrap();
    assert_eq!(stopped.status(), Some(Status::Stopped));
    let strategy = Direct::new(Scripted::new().say("Done."));
    let outcome = run().trace(trace).resume(stopped).execute(&strategy).await.unwrap();
    assert_eq!((outcome.status, outcome.patch), (Status::Verified, whole.patch().unwrap()));
}

#[tokio::test]
async fn a_chat_goes_on_with_its_patch_its_conversation_and_its_undo() {
    let stored = Transcript::load(sample("chat-1.jsonl")).unwrap();
    assert_eq!((stored.title(), stored.root()), ("What is the rate?", Path::new(ROOT)));
    assert_eq!((stored.turns(), stored.mode(), stored.usage().total()), (3, Mode::Code, 5202));
    assert_eq!((stored.model(), stored.settings()), ("scripted", &json!({"theme": "dark"})));
    assert_eq!(stored.assessment().map(|it| it.verdict.into()), Some(Status::Unverified));

    let (project, model) = (shop(&AT_FIRST.replace('2', "3")), Scripted::new().say("Yes."));
    let mut chat = Chat::new(project.scratch(), Unconfined, model.clone()).resume(stored);
    chat.apply().unwrap();
    assert_holds(&fees(&project), "cap = 6");
    chat.send("Is that all?", Mode::Talk).await.unwrap();
    assert!(model.requests()[0].messages.iter().any(|it| it.text() == "It is 2."));
    for what in [Undone::Apply, Undone::Turn, Undone::Apply] {
        assert_eq!(chat.undo().await.unwrap(), what);
    }
    assert_eq!(fees(&project), AT_FIRST);
}

#[test]
fn a_chat_whose_changes_do_not_add_up_is_refused() {
    let (stored, file) = (text("chat-1.jsonl"), tempfile::NamedTempFile::new().unwrap());
    let lines = stored.split_inclusive('\n').flat_map(|line| {
        std::iter::repeat_n(line, if line.contains(r#""event":"changed""#) { 2 } else { 1 })
    });
    fs::write(&file, lines.collect::<String>()).unwrap();
    assert_holds(&Transcript::load(&file).unwrap_err().to_string(), "do not follow");
}

#[test]
fn settings_keep_every_key() {
    let settings = Layers::new().file(sample("config-1.toml")).unwrap().settings().unwrap();
    assert_eq!(settings.run.strategy, Some(StrategyName::Planned));
    assert_eq!((settings.limits.cost, settings.checks.timeout), (0.25, 120));
    assert_eq!(settings.provider("acme").unwrap().base_url(), Some("https://models.example/v1"));
    let value = |text: &str| toml::from_str::<Value>(text).unwrap();
    assert_keeps(&value(&settings.to_toml()), &value(&text("config-1.toml")));
}

#[test]
fn stored_keys_are_read_and_a_newer_file_is_refused() {
    let settings = Layers::new().settings().unwrap();
    let keys = Keys::load(sample("credentials-1.toml")).unwrap();
    let models = Models::new(&settings, |_| None).stored(keys);
    assert_eq!(models.keys(&models.provider("groq").unwrap(), false)[0].expose(), "nor-is-this");
    assert!(models.secrets().contains(&"not-a-real-key".into()));

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, newer(&text("credentials-1.toml"))).unwrap();
    assert_holds(&Keys::load(file.path()).unwrap_err().to_string(), "reads version 1, not 2");
}

fn newer(text: &str) -> String {
    text.replace("version = 1", "version = 2").replace("\"version\":1", "\"version\":2")
}

/// A record of trust that holds `entry` alone, under the name that its subject gives it.
fn trusting(folder: &Path, entry: &str) -> Trust {
    let table: toml::Table = entry.parse().unwrap();
    let name = blake3::hash(table["subject"].as_str().unwrap().as_bytes()).to_hex();
    fs::write(folder.join(format!("{name}.toml")), entry).unwrap();
    Trust::new(folder)
}

#[test]
fn trust_still_holds_and_that_of_another_version_grants_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::new(
        "== jig.toml\nsandbox.allow_network = true\nchecks.commands = ['make test']\nlimits.steps = 9",
    );
    let root = project.path().canonicalize().unwrap();
    let entry = text("trust-1.toml").replace(ROOT, root.to_str().unwrap());
    for (entry, is_trusted) in [(newer(&entry), false), (entry, true)] {
        let layers = Layers::new().project(&root, &trusting(folder.path(), &entry)).unwrap();
        assert_eq!(layers.settings().unwrap().sandbox.allow_network, is_trusted);
    }

    let run = Recording::load(sample("run-1.jsonl")).unwrap();
    let Event::Started { settings, .. } = &run.entries()[0].event else { panic!("{run:?}") };
    let trust = trusting(folder.path(), &text("trust-run-1.toml"));
    let layers = lay_recorded(Layers::new(), settings["toml"].as_str().unwrap(), &trust).unwrap();
    assert_eq!(layers.settings().unwrap().sandbox.kind, SandboxKind::None);
}

#[test]
fn a_runs_notes_are_read_and_newer_ones_are_refused() {
    let home = tempfile::tempdir().unwrap();
    let runs = Home::at(home.path()).runs().unwrap();
    let folder = runs.create().unwrap();
    for name in ["decision", "elsewhere"] {
        let (stored, file) = (text(&format!("{name}-1.json")), format!("{name}.json"));
        fs::write(folder.path().join(&file), newer(&stored)).unwrap();
        let error = runs.read(Some(folder.id()), Path::new(ROOT)).unwrap_err();
        assert_holds(&error.to_string(), &format!("{file}`: this Jig reads version 1, not 2"));
        fs::write(folder.path().join(&file), stored).unwrap();
    }
    assert_eq!(folder.decision().unwrap(), Some(Decision::Discarded));
    assert_eq!(folder.trace(), Path::new("/home/user/run.jsonl"));
}

#[test]
fn reflexes_of_every_kind_load() {
    let reflexes = Reflexes::default().extend_from_file(sample("reflexes-1.toml")).unwrap();
    let names: Vec<&str> = reflexes.names().collect();
    assert!(names.ends_with(&["pinned-package", "migrations", "prints", "changelog"]));
    assert!(!names.contains(&"all-means-accumulate"));
}

/// The folder overrides every prompt with every placeholder, so none can be renamed unnoticed.
#[test]
fn every_prompt_can_still_be_overridden() {
    let prompts = Prompts::load(sample("prompts-1")).unwrap();
    let is_stored = |(file, now): &(&str, &str)| {
        fs::read_to_string(sample("prompts-1").join(file)).is_ok_and(|stored| stored == *now)
    };
    assert_eq!(prompts.iter().filter(is_stored).count(), 39);
}
