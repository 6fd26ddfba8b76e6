//! Patches that outlive their scratch tree.

use jig_sandbox::internal::{Delta, advance};
use jig_sandbox::{Error, Patch};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{Project, changed, content, edit, sh};

const BEFORE: &str = "put fees.py 'rate = 2'; put old; put run.sh";
const CHANGE: &str = r"put fees.py 'rate = 3'; rm old; chmod +x run.sh; ln -s fees.py link
    printf '\0\377' > logo.bin; put 'new/é b'";

fn after() -> Project {
    Project::new(&format!("{BEFORE}; {CHANGE}"))
}

#[test]
fn a_patch_of_version_1_loads_and_applies() {
    let sample = include_str!("../stored/patch-1.json");
    let (patch, project) = (serde_json::from_str::<Patch>(sample).unwrap(), Project::new(BEFORE));

    patch.apply(&project.origin).unwrap();

    assert_eq!(content(&project.origin), content(&after().origin));
    assert!(patch.to_string().starts_with("diff --git a/shop/fees.py b/shop/fees.py\n"));
    assert_eq!(json!(patch), serde_json::from_str::<Value>(sample).unwrap());
}

#[test]
fn a_newer_patch_is_refused_for_its_version_whatever_its_shape() {
    let error = serde_json::from_str::<Patch>(r#"{"version": 2, "files": "packed"}"#).unwrap_err();
    assert!(error.to_string().contains("has format 2, and only 1 can be read"), "{error}");
}

/// Traces hold deltas and fingerprints, under their own version.
#[test]
fn a_delta_of_version_1_leads_to_the_same_fingerprint() {
    let delta: Delta = serde_json::from_str(include_str!("../stored/delta-1.json")).unwrap();
    let project = Project::new(BEFORE);
    let scratch = project.scratch();

    advance(&scratch, &delta).unwrap();

    assert_eq!(content(scratch.root().path()), content(&after().origin));
    assert_eq!(scratch.snapshot().unwrap().fingerprint(), "4ddde72cfc4978a6e403c6c292ac918d");
}

#[test]
fn patches_between_snapshots_stack_in_order() {
    let project = Project::new("put a 0");
    let scratch = project.scratch();
    let [first, second] = ["put a 1; put b", "put a 2"].map(|script| {
        let before = scratch.snapshot().unwrap();
        edit(&scratch, script);
        scratch.patch_between(&before, &scratch.snapshot().unwrap()).unwrap()
    });
    let fresh = project.scratch();

    assert!(matches!(fresh.apply(&second), Err(Error::Conflict { .. })));
    fresh.apply(&first).unwrap();
    fresh.apply(&second).unwrap();
    assert_eq!(fresh.patch().unwrap(), scratch.patch().unwrap());
    edit(&fresh, "put c");
    fresh.reset_to(&first).unwrap();
    assert_eq!(fresh.patch().unwrap(), first);
}

#[test]
fn a_patch_for_an_older_project_is_refused_and_changes_nothing() {
    for meanwhile in ["put a mine", "put new/b mine", "put new mine", "put new/b/c mine"] {
        let project = Project::new("put a");
        let earlier = project.scratch();
        edit(&earlier, "put a new; put new/b");
        sh(&project.origin, meanwhile);
        let scratch = project.scratch();
        edit(&scratch, "put work");

        let error = scratch.reset_to(&earlier.patch().unwrap()).unwrap_err();

        assert!(matches!(error, Error::Conflict { .. }), "{meanwhile}: {error}");
        assert_eq!(changed(&scratch), ["work"]);
    }
}

fn creating(version: u32, files: &[(String, &str, &str)]) -> Result<Patch, serde_json::Error> {
    let files = files.iter().map(
        |(path, kind, content)| json!({"path": path, "after": {"kind": kind, "content": content}}),
    );
    serde_json::from_value(
        json!({"version": version, "prefix": "", "files": Value::from_iter(files)}),
    )
}

#[test]
fn a_damaged_patch_is_not_loaded() {
    let file = |path: &str| (path.to_owned(), "file", "x");
    assert_eq!(creating(1, &[file("a/b")]).unwrap().files()[0].after(), Some(&b"x"[..]));
    assert!(creating(2, &[]).unwrap_err().to_string().contains("format 2"));
    for files in [
        vec![file("../a")],
        vec![file("/a")],
        vec![file("")],
        vec![file("sub/.GIT/hooks/a")],
        vec![file("a"), file("a")],
        vec![file("a/b"), ("a".into(), "link", "..")],
    ] {
        assert!(creating(1, &files).is_err(), "{files:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_stored_patch_writes_outside(files in prop::collection::vec((
        prop::collection::vec(select(&["a", "a", "b", "b", "out", "..", ".", "", ".git"][..]), 1..4)
            .prop_map(|names| format!("a/{}", names.join("/"))),
        select(&["file", "link"][..]),
        select(&["../../victim", "../../../victim", ".."][..]),
    ), 1..4)) {
        let Ok(patch) = creating(1, &files) else { return Ok(()) };
        let project = Project::new("put ../victim/kept; mkdir a; ln -s ../../victim a/out");
        let elsewhere = || {
            let mut all = content(project.outside.path());
            all.retain(|path, _| !path.starts_with("project") || path.iter().any(|it| it == ".git"));
            all
        };
        let before = elsewhere();

        let _ = project.scratch().reset_to(&patch);
        let _ = patch.apply(&project.origin);

        prop_assert_eq!(elsewhere(), before);
    }
}
