use jig_tools::skills::{Change, Error, Skills, Writes};
use serde_json::{Value, json};

use super::Home;

async fn write(skills: &Skills, arguments: Value) -> Result<String, String> {
    let outcome = skills.tools().call("write_skill", arguments).await;
    outcome.map(|output| output.text().to_owned()).map_err(|error| error.to_string())
}

fn create(name: &str) -> Value {
    json!({"action": "create", "name": name, "description": "Use: \"a\"\nname: b", "content": "One."})
}

fn patch(name: &str, old: &str, new: &str) -> Value {
    json!({"action": "patch", "name": name, "old_string": old, "new_string": new})
}

fn add(name: &str, file: &str) -> Value {
    json!({"action": "add_file", "name": name, "file": file, "content": "Added.\n"})
}

#[tokio::test]
async fn direct_writes_land_at_once() {
    let home = Home::new();
    let skills = home.skills(Writes::Direct);
    for change in [create("a"), patch("a", "One", "Two"), add("a", "b/c.md"), add("a", "d.md")] {
        write(&skills, change).await.unwrap();
    }
    write(&skills, json!({"action": "delete", "name": "a", "file": "d.md"})).await.unwrap();
    let skill = skills.catalog().get("a").unwrap().clone();
    assert_eq!((&*skill.description, &*skill.body), ("Use: \"a\" name: b", "Two."));
    assert_eq!(skill.files(), ["b/c.md"]);
    write(&skills, json!({"action": "delete", "name": "a"})).await.unwrap();
    assert!(!home.path("store/a").exists() && skills.proposals().pending.is_empty());
}

#[tokio::test]
async fn readonly_offers_no_tool_and_refuses_the_call() {
    let home = Home::new();
    home.skill("store/a");
    let skills = home.skills(Writes::Readonly);
    assert!(write(&skills, create("b")).await.is_err());
    assert!(matches!(skills.write("a", Change::Delete), Err(Error::ReadOnly(_))));
    assert_eq!(std::fs::read_dir(home.path("store")).unwrap().count(), 1);
}

#[tokio::test]
async fn proposed_changes_gather_and_wait_for_approval() {
    let home = Home::new();
    let skills = home.skills(Writes::default());
    assert!(write(&skills, create("a")).await.unwrap().starts_with("Proposed"));
    let seen = skills.proposals().pending[0].id().to_owned();
    write(&skills, patch("a", "One", "Two")).await.unwrap();
    write(&skills, add("a", "notes.md")).await.unwrap();
    assert!(!home.path("store/a").exists() && skills.briefing("a").index.is_empty());
    assert!(matches!(skills.approve(&seen), Err(Error::NoProposal { .. })));

    let [proposal] = skills.proposals().pending.try_into().unwrap();
    assert!(
        proposal
            .diff()
            .ends_with("+Two.\n--- /dev/null\n+++ b/a/notes.md\n@@ -0,0 +1 @@\n+Added.\n")
    );
    assert_eq!(skills.approve(proposal.id()).unwrap().action(), jig_tools::skills::Action::Create);
    assert_eq!(home.text("store/a/notes.md"), "Added.\n");
    assert!(skills.proposals().pending.is_empty());

    let delete = |name| json!({"action": "delete", "name": name});
    write(&skills, delete("a")).await.unwrap();
    skills.reject("a").unwrap();
    assert_eq!(skills.catalog().get("a").unwrap().body, "Two.");
    write(&skills, delete("a")).await.unwrap();
    skills.approve("a").unwrap();
    assert!(!home.path("store/a").exists());

    write(&skills, create("b")).await.unwrap();
    assert!(write(&skills, delete("b")).await.unwrap().starts_with("Withdrew"));
    assert!(skills.proposals().pending.is_empty());
}

#[tokio::test]
async fn a_patch_keeps_the_files_mark_line_ends_and_old_flaws() {
    let home = Home::new();
    let text = "\u{feff}---\r\nname: a\r\ndescription: A\r\n---\r\nOne\r\nTwo\r\n";
    home.put("store/other-name/SKILL.md", text);
    let skills = home.skills(Writes::Propose);
    write(&skills, patch("a", "One\nTwo", "1\n2")).await.unwrap();
    skills.approve("a").unwrap();
    assert_eq!(
        home.text("store/other-name/SKILL.md"),
        text.replace("One", "1").replace("Two", "2")
    );
}

#[tokio::test]
async fn bad_changes_name_their_cause_and_change_nothing() {
    let home = Home::new();
    home.skill("store/a");
    home.skill("store/group/inner");
    home.skill("project/.agents/skills/theirs");
    let before = home.text("store/a/SKILL.md");
    let mut cases = vec![
        (create("a"), "exists"),
        (create("../out"), "not valid"),
        (create("Two--words"), "not valid"),
        (create("group"), "holds the skill `inner`"),
        (create("theirs"), "read-only"),
        (json!({"action": "delete", "name": "theirs"}), "read-only"),
        (json!({"action": "delete", "name": "."}), "not valid"),
        (json!({"action": "delete", "name": "a", "file": "skill.md"}), "whole skill"),
        (json!({"action": "create", "name": "b", "content": "Text"}), "needs `description`"),
        (patch("none", "a", "b"), "no skill `none`"),
        (patch("a", "absent", "b"), "is not in SKILL.md"),
        (patch("a", "---", "b"), "more than once"),
        (patch("a", "name: a", "name: b"), "its name must be `a`"),
        (patch("a", "description", "about"), "no `description`"),
        (patch("a", "In ", "In\u{e0041} "), "U+E0041"),
        (patch("a", "In ", &"x".repeat(300_000)), "larger than"),
        (add("a", "skill.md"), "exists"),
        (add("a", "../b/SKILL.md"), "not allowed"),
        (add("a", ".git/config"), "not allowed"),
        (add("a", home.path("out.md").to_str().unwrap()), "not allowed"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(home.path("project"), home.path("store/a/link")).unwrap();
        cases.push((add("a", "link/out.md"), "outside the skill's folder"));
    }
    for writes in [Writes::Propose, Writes::Direct] {
        let skills = home.skills(writes);
        for (change, expected) in &cases {
            let error = write(&skills, change.clone()).await.unwrap_err();
            assert!(error.contains(expected), "{expected}: {error}");
        }
        assert_eq!((skills.catalog().skills.len(), skills.proposals().pending.len()), (3, 0));
    }
    assert_eq!(home.text("store/a/SKILL.md"), before);
}

#[tokio::test]
async fn a_proposal_that_no_longer_fits_is_refused_whole_and_kept() {
    let home = Home::new();
    home.skill("store/a");
    let skills = home.skills(Writes::Propose);
    write(&skills, patch("a", "In ", "Within ")).await.unwrap();
    write(&skills, add("a", "notes.md")).await.unwrap();
    home.put("store/a/notes.md", "Mine.");
    assert!(matches!(skills.approve("a"), Err(Error::Stale { file, .. }) if file == "notes.md"));
    assert_eq!(skills.catalog().get("a").unwrap().body, "In store/a.");
    assert_eq!(
        (home.text("store/a/notes.md"), skills.proposals().pending.len()),
        ("Mine.".into(), 1)
    );
}

#[test]
fn stored_proposals_are_versioned_and_checked_again() {
    let home = Home::new();
    home.skill("store/a");
    home.skill("store/b");
    let stored = |skill: &str, version: u8, file: &str| {
        let files = json!({file: {"before": null, "after": "Text"}});
        let proposal = json!({"version": version, "id": "1", "skill": skill, "files": files});
        home.put(&format!("store/.proposals/{skill}.json"), proposal.to_string());
    };
    stored("a", 1, "notes.md");
    stored("b", 1, "../../out.md");
    stored("c", 2, "notes.md");
    home.put("store/.proposals/d.json", "{");
    let skills = home.skills(Writes::Readonly);
    let problems = skills.proposals().problems;
    assert_eq!(problems[0].message, "it is in format 2, and this version reads 1");
    assert!(problems[1].path.ends_with("d.json"));
    assert!(skills.approve("b").is_err() && !home.path("out.md").exists());
    skills.approve("a").unwrap();
    assert_eq!(home.text("store/a/notes.md"), "Text");
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let home = Home::new();
    home.skill("store/a");
    let skills = &home.skills(Writes::Propose);
    std::thread::scope(|scope| {
        for file in (0..8).map(|number| format!("{number}.md")) {
            scope.spawn(|| {
                skills.write("a", Change::AddFile { file, content: "x".into() }).unwrap()
            });
        }
    });
    assert_eq!(skills.approve("a").unwrap().files().count(), 8);
}

#[cfg(feature = "coding")]
#[tokio::test]
async fn file_tools_cannot_reach_a_store_inside_the_project() {
    let home = Home::new();
    home.skill("store/a");
    home.put("notes.md", "About notes.\n");
    let before = home.text("store/a/SKILL.md");
    let skills = home.skills(Writes::Propose);
    let bench = jig_tools::Workbench::on(jig_files::Root::new(home.path("")).unwrap());
    let tools = bench.close(skills.closed_within(home.path("")).unwrap()).tools();
    let path = "store/a/SKILL.md";
    for (tool, arguments) in [
        ("read_file", json!({"path": path})),
        ("edit_file", json!({"path": path, "old_string": "In ", "new_string": "At "})),
        ("delete_file", json!({"path": path})),
        ("create_file", json!({"path": "store/.proposals/b.json", "content": "{}"})),
    ] {
        let error = tools.call(tool, arguments).await.unwrap_err();
        assert_eq!(error.kind(), jig_tools::ErrorKind::Refused, "{error}");
    }
    let found = tools.call("search_text", json!({"pattern": "About"})).await.unwrap();
    assert!(found.text().contains("notes.md") && !found.text().contains("store"));
    assert_eq!(home.text(path), before);
}
