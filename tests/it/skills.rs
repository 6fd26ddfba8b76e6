use std::fs;
use std::path::{Path, PathBuf};

use jig_tools::skills::{Change, Config, Skills};
use serde_json::{Value, json};

use crate::fixture::{Fixture, parsed};

fn store(fixture: &Fixture) -> PathBuf {
    fixture.home.path().join("jig/skills")
}

fn text(name: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n---\nTag it.\n")
}

fn plant(folder: &Path, name: &str, text: &str) {
    fs::create_dir_all(folder.join(name)).unwrap();
    fs::write(folder.join(name).join("SKILL.md"), text).unwrap();
}

fn propose(fixture: &Fixture, name: &str, change: Change) {
    Skills::new(store(fixture), &Config::default()).write(name, change).unwrap();
}

#[track_caller]
fn skills(fixture: &Fixture, arguments: &[&str]) -> (i32, Value, String) {
    parsed(fixture.jig(&["skills"]).args(arguments).arg("--json").output().unwrap())
}

fn printed(fixture: &Fixture, arguments: &[&str]) -> String {
    let output = fixture.jig(&["skills"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn listing_names_a_broken_skill_and_shows_the_rest() {
    let fixture = Fixture::new();
    assert!(printed(&fixture, &[]).starts_with("No skills. Add "));
    plant(&store(&fixture), "release", &text("release").replace("Tag", "\x1b[2JTag"));
    plant(&store(&fixture), "broken", "No frontmatter.\n");
    plant(&fixture.project.path().join(".agents/skills"), "lint", &text("lint"));

    let (exit, listed, stderr) = skills(&fixture, &["list"]);
    assert_eq!((exit, &listed["skills"][0]["origin"]), (0, &json!("repository")));
    assert_eq!(listed["problems"][0]["skipped"], true);
    assert!(stderr.contains("broken/SKILL.md: it does not start with frontmatter"), "{stderr}");
    assert_eq!(
        printed(&fixture, &["list"]),
        "lint     repository  About lint.\nrelease  user        About release.\n"
    );
    assert!(printed(&fixture, &["show", "release"]).ends_with("\n\\u{1b}[2JTag it.\n"));
    assert_eq!(skills(&fixture, &["show", "lint"]).1["skill"]["body"], "Tag it.");

    let (exit, missing, _) = skills(&fixture, &["show", "relase"]);
    let message = "there is no skill `relase`; the skills are: lint, release";
    assert_eq!((exit, &missing["error"]["message"]), (2, &json!(message)));
}

#[test]
fn a_proposal_is_shown_and_then_approved_or_rejected() {
    let fixture = Fixture::new();
    for name in ["release", "unwanted"] {
        propose(&fixture, name, Change::Create { content: text(name) });
    }
    let (_, listed, _) = skills(&fixture, &["list"]);
    assert_eq!(listed["skills"], json!([]));
    let id = listed["proposals"][0]["id"].as_str().unwrap();
    assert!(printed(&fixture, &["list"]).contains(&format!("{id}  create release (SKILL.md)\n")));
    assert!(printed(&fixture, &["show", id]).ends_with("+---\n+Tag it.\n"));

    assert_eq!(skills(&fixture, &["approve", id]).1["approved"]["skill"], "release");
    assert_eq!(printed(&fixture, &["reject", "unwanted"]), "rejected: create unwanted\n");
    assert_eq!(printed(&fixture, &["list"]), "release  user        About release.\n");
    assert_eq!(skills(&fixture, &["approve", id]).0, 2);
}

#[test]
fn approving_never_overwrites_what_the_user_changed_meanwhile() {
    let fixture = Fixture::new();
    plant(&store(&fixture), "release", &text("release"));
    propose(&fixture, "release", Change::Delete);
    plant(&store(&fixture), "release", &(text("release") + "Push it.\n"));

    let (exit, refusal, _) = skills(&fixture, &["approve", "release"]);
    assert_eq!(exit, 1, "{refusal}");
    let (_, shown, _) = skills(&fixture, &["show", "release"]);
    assert_eq!(shown["skill"]["body"], "Tag it.\nPush it.");
    assert_eq!(shown["proposal"]["action"], "delete");
}
