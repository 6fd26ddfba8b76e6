//! Files that a released Jig wrote or read. The samples are never written again.

use std::fs;
use std::path::Path;

use jig_review::score::{self, Label};
use jig_review::{Category, Comment, ErrorKind, Forge, Reviewer, Severity, State, Status, Trigger};
use serde_json::json;

use crate::bench::*;

const STATE: &str = include_str!("../stored/state-1.json");
const RULES: &str = include_str!("../stored/review-1.toml");
const LABELS: &str = include_str!("../stored/labels-1.json");

fn two_faults() -> Repository {
    let change = [("stats.py", &*[STATS, MEAN].concat()), ("parse.py", PARSE)];
    Repository::new(&[("stats.py", STATS)], &change)
}

fn file(content: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

/// Its posts hold a marker of each kind, as those on GitHub do.
#[tokio::test]
async fn a_state_and_markers_of_version_1_are_believed() {
    let (repository, state, model) = (two_faults(), file(STATE), Matcher::default());
    repository.write(&[("logo.png", "\0")]);
    let forge = repository.forge().state(state.path()).unwrap();
    let posts = forge.posts().await.unwrap();
    assert_eq!(json!(posts), serde_json::from_str::<serde_json::Value>(STATE).unwrap()["posts"]);

    let outcome = with(&model).review(&forge).await.unwrap();

    let ([open], [closed]) = (&outcome.findings[..], &outcome.closed[..]) else {
        panic!("{outcome:#?}")
    };
    assert_eq!((&*open.id, &*open.title, open.state), ("086606bd32", DIVISION, State::Open));
    assert_eq!((&*open.path, open.line, open.severity), ("stats.py", 6, Severity::High));
    assert_eq!((&*closed.id, &*closed.title), ("05032b26a1", INJECTION));
    assert_eq!(closed.state, State::Dismissed);
    assert_eq!(model.prompts(), [""; 0], "the card says that all has been reviewed");

    let again = Trigger::Comment(Comment::new("c1", "ada", "/jig dismiss all"));
    assert_eq!(with(&model).handle(&forge, &again).await.unwrap().status, Status::Skipped);
    assert_eq!(forge.posts().await.unwrap().len(), posts.len());
}

/// Without the card, a model reports both faults again, and the stored digests must recognise them.
#[tokio::test]
async fn findings_of_version_1_keep_their_identity() {
    let (repository, state) = (two_faults(), file(STATE.replace("jig:card", "gone")));
    let fresh = repository.review(&with(&Matcher::default())).await;
    let forge = repository.forge().state(state.path()).unwrap();
    let outcome = with(&Matcher::default()).review(&forge).await.unwrap();

    assert_eq!((outcome.findings.len(), outcome.closed.len()), (1, 1));
    for it in &fresh.findings {
        assert!(STATE.contains(&it.fingerprint) && STATE.contains(&it.meaning), "{it:?}");
    }
}

#[tokio::test]
async fn rules_of_version_1_apply() {
    let windows = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    for rules in [RULES, &windows] {
        let base = [("stats.py", STATS), (".jig/review.toml", rules)];
        let change = [("stats.py", &*[STATS, MEAN].concat()), ("vendor/a.py", "x = 1\n")];
        let at = |quote, title, more| proposal("stats.py", quote, title, more);
        let division = "return total(items) / len(items)";
        let model = reports([
            at(division, DIVISION, json!({"suggestion": "    return 0"})),
            at("def mean(items):", "No documentation", json!({})),
            at(division, "Slow", json!({"severity": "low"})),
            at(division, "Perhaps", json!({"confidence": 0.7})),
        ]);
        let repository = Repository::new(&base, &change);
        let forge = repository.forge();

        let outcome = with(&model).review(&forge).await.unwrap();

        assert_eq!(outcome.rules, [".jig/review.toml, rule 1"]);
        assert_eq!(outcome.unreviewed[0].path, "vendor/a.py");
        assert_eq!((outcome.findings.len(), outcome.dropped.len()), (2, 2), "{outcome:#?}");
        let posts = forge.posts().await.unwrap();
        assert_eq!(posts.iter().filter(|post| post.thread.is_some()).count(), 1);
        assert!(posts.iter().all(|post| !post.body.contains("```suggestion")));
    }
}

#[test]
fn labels_of_version_1_load_however_they_were_saved() {
    let utf16 = "\u{feff}".encode_utf16().chain(LABELS.encode_utf16()).flat_map(u16::to_le_bytes);
    let spelt = LABELS.replace("stats.py", r".\\stats.py");
    for bytes in
        [LABELS.into(), format!("\u{feff}{LABELS}").into(), spelt.into(), Vec::from_iter(utf16)]
    {
        let labels = file(bytes);
        let [faulty, clean] = &score::load(&labels).unwrap()[..] else { panic!("two cases") };
        let mut label = Label::new("stats.py", 6..=7);
        label.category = Some(Category::Correctness);

        assert_eq!((&*faulty.name, &*faulty.base), ("empty list", "v1.2"));
        assert_eq!((faulty.head.as_deref(), &faulty.findings[..]), (Some("a1b2c3d"), &[label][..]));
        assert_eq!(faulty.dir, Some(labels.path().with_file_name("shop")));
        assert_eq!((clean.dir.as_deref(), clean.findings.len()), (None::<&Path>, 0));
    }
}

#[test]
fn a_label_that_nothing_could_match_is_refused() {
    for (from, to, cause) in [
        ("end_line", "endline", "unknown field `endline`"),
        ("stats.py", "/shop/stats.py", "the repository's top"),
        ("\"line\": 6", "\"line\": 0", "counted from 1"),
        ("\"line\": 6", "\"line\": 8", "is before"),
    ] {
        let error = score::load(file(LABELS.replace(from, to))).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_newer_file_is_refused_for_its_version_whatever_its_shape() {
    let newer = file(r#"{"posts": 0, "cases": 0, "version": 2}"#);
    let repository = Repository::new(&[(".jig/review.toml", "novel = 0\nversion = 2")], &[]);
    for error in [
        score::load(&newer).unwrap_err(),
        repository.forge().state(newer.path()).unwrap_err(),
        Reviewer::new().review(&repository.forge()).await.unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().ends_with("has version 2, and this Jig reads 1"), "{error}");
    }
}
