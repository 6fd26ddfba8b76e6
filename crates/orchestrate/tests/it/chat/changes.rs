use jig_orchestrate::{Error, Status, Undone};

use super::*;
use crate::project::assert_holds;

#[tokio::test]
async fn turns_applies_and_discards_are_undone_in_order_and_the_model_is_told() {
    let project = Project::new(FILES);
    let model = Arc::new(edit(raising(), "cap = 5", "cap = 6").say("Capped.").say("Noted."));
    let mut chat = chat(&project, model.clone());
    code(&mut chat, "Raise the rate").await;
    chat.apply().unwrap();
    assert_eq!(fees(&project), RAISED);
    // The check now passes without it, so nothing proves this one.
    assert_eq!(code(&mut chat, "Raise the cap").await.status, Status::Unverified);
    let heard = model.requests()[2].messages.last().unwrap().text();
    assert_holds(&heard, "applied your changes to fees.txt");
    assert!(!heard.contains("The user edited"), "{heard}");
    chat.discard().unwrap();
    assert_holds(&chat.apply().unwrap_err().to_string(), "no change to apply");

    assert_eq!(chat.undo().await.unwrap(), Undone::Discard);
    assert_eq!(added(&chat), ["cap = 6"]);
    assert_eq!(chat.undo().await.unwrap(), Undone::Turn);
    assert!(added(&chat).is_empty());
    assert_eq!(chat.undo().await.unwrap(), Undone::Apply);
    assert_eq!((added(&chat), fees(&project)), (vec!["rate = 3".into()], AT_FIRST.into()));
    assert_eq!(chat.undo().await.unwrap(), Undone::Turn);
    assert_holds(&chat.undo().await.unwrap_err().to_string(), "nothing to undo");

    talk(&mut chat, "So?").await;
    let heard = last_heard(&model);
    for news in ["discarded all", "brought back", "\"Raise the cap\"", "out of the project again"] {
        assert_holds(&heard, news);
    }
    assert_each_extends_the_last(&model);
}

#[tokio::test]
async fn what_the_checks_reject_is_applied_only_anyway() {
    let project = Project::new(FILES);
    let mut chat =
        chat(&project, edit(Scripted::new(), "rate = 2", "rate = 4").say("So.").say("So."));
    assert_eq!(code(&mut chat, "Raise it").await.status, Status::Failed);
    assert!(matches!(chat.apply(), Err(Error::Rejected(_))));
    assert_eq!(fees(&project), AT_FIRST);
    chat.apply_anyway().unwrap();
    assert_holds(&fees(&project), "rate = 4");
}

#[tokio::test]
async fn the_users_edits_are_seen_and_kept() {
    let project = Project::new(FILES);
    let model = raising().call("read_file", json!({"path": "fees.txt"})).say("Seen.");
    let model = Arc::new(model);
    let mut chat = chat(&project, model.clone());
    code(&mut chat, "Raise it").await;
    let edited = AT_FIRST.replace("cap = 5", "cap = 7");
    write_fees(&project, &edited);

    assert_holds(&chat.apply().unwrap_err().to_string(), "changed meanwhile: fees.txt");
    assert_eq!(fees(&project), edited);
    talk(&mut chat, "Look").await;
    assert_holds(&model.requests()[2].messages.last().unwrap().text(), "user edited fees.txt");
    assert_holds(&last_heard(&model), "1|rate = 3\n2|a\n3|b\n4|c\n5|cap = 7");
    assert!(chat.transcript().assessment().is_none(), "the evidence was of other files");

    assert!(matches!(chat.apply(), Err(Error::Unchecked)));
    chat.assess().await.unwrap();
    chat.apply().unwrap();
    assert_eq!(fees(&project), "rate = 3\na\nb\nc\ncap = 7\n");
    chat.undo().await.unwrap();
    chat.undo().await.unwrap();
    assert_eq!((added(&chat), fees(&project)), (vec![], edited));
}

#[tokio::test]
async fn a_change_that_clashes_with_the_users_is_set_aside_and_shown() {
    let project = Project::new(FILES);
    let model = Scripted::new().call("create_file", json!({"path": "new.txt", "content": "new\n"}));
    let model = Arc::new(edit(model, "rate = 2", "rate = 3").say("Done.").say("I see."));
    let mut chat = chat(&project, model.clone());
    code(&mut chat, "Raise it").await;
    write_fees(&project, "rate = 8\n");

    talk(&mut chat, "Well?").await;
    assert_eq!(added(&chat), ["new"]);
    assert_holds(&last_heard(&model), "clashed with the user's edits");
    assert_holds(&last_heard(&model), "+rate = 3");
    chat.undo().await.unwrap();
    assert_eq!((added(&chat), fees(&project)), (vec![], "rate = 8\n".into()));
}

#[tokio::test]
async fn an_apply_is_not_undone_over_later_edits() {
    let project = Project::new(FILES);
    let mut chat = chat(&project, raising());
    code(&mut chat, "Raise it").await;
    chat.apply().unwrap();
    write_fees(&project, "mine\n");
    assert_holds(&chat.undo().await.unwrap_err().to_string(), "have changed since: fees.txt");
    assert_eq!(fees(&project), "mine\n");
}

#[tokio::test]
async fn ignored_files_are_kept_up_with_and_a_copy_lasts_while_nothing_changes() {
    let project = Project::new("== .gitignore\n*.log\n== app.log\nstarted");
    let run = |model: Scripted, line| model.call("run_command", json!({"command": line})).say(".");
    let lines = ["touch built.log", "ls built.log", "cat app.log"];
    let model = Arc::new(lines.into_iter().fold(Scripted::new(), run));
    let mut chat = chat(&project, model.clone());
    talk(&mut chat, "Build").await;
    talk(&mut chat, "Is it there?").await;
    let listed = model.requests().pop().unwrap().messages.pop().unwrap();
    assert!(listed.tool_results().all(|result| !result.is_error), "{listed:?}");

    fs::write(project.path().join("app.log"), "started\ncrashed\n").unwrap();
    talk(&mut chat, "See the log").await;
    assert_holds(&last_heard(&model), "crashed");
}

#[tokio::test]
async fn an_undo_never_takes_back_what_the_user_wrote() {
    let project = Project::new(FILES);
    let mut chat = chat(&project, raising());
    code(&mut chat, "Raise it").await;
    write_fees(&project, RAISED);
    assert_eq!(chat.undo().await.unwrap(), Undone::Turn);
    assert_eq!((added(&chat), fees(&project)), (vec![], RAISED.into()));
}

#[tokio::test]
async fn an_undo_brings_the_verdict_back_with_the_patch() {
    let project = Project::new(FILES);
    let mut chat = chat(&project, edit(raising(), "rate = 3", "rate = 4").say("No.").say("No."));
    code(&mut chat, "Raise it").await;
    code(&mut chat, "Again").await;
    chat.discard().unwrap();
    for expected in [Status::Failed, Status::Verified] {
        chat.undo().await.unwrap();
        assert_eq!(chat.transcript().assessment().map(|it| it.verdict.into()), Some(expected));
    }
}

#[tokio::test]
async fn what_was_set_aside_comes_back_when_it_fits_again() {
    for is_discarded in [false, true] {
        let project = Project::new(FILES);
        let model = Arc::new(raising().say("Elsewhere.").say("Back."));
        let mut chat = chat(&project, model.clone());
        code(&mut chat, "Raise it").await;
        if is_discarded {
            chat.discard().unwrap();
        }
        // As on another branch.
        write_fees(&project, "rate = 8\n");
        if is_discarded {
            chat.undo().await.unwrap();
        }
        talk(&mut chat, "And here?").await;
        assert!(added(&chat).is_empty());
        assert_holds(&last_heard(&model), "clashed with the user's edits");

        write_fees(&project, AT_FIRST);
        talk(&mut chat, "And now?").await;
        assert_eq!(added(&chat), ["rate = 3"]);
        assert_holds(&last_heard(&model), "are back in your copy");
        chat.discard().unwrap();
        chat.refresh().await.unwrap();
        assert!(added(&chat).is_empty());
    }
}

#[tokio::test]
async fn a_new_file_that_the_user_then_ignores_is_set_aside_and_not_dropped() {
    let project = Project::new(FILES);
    let model = Scripted::new().call("create_file", json!({"path": "new.log", "content": "new\n"}));
    let model = Arc::new(edit(model, "rate = 2", "rate = 3").say("Done.").say("I see."));
    let mut chat = chat(&project, model.clone());
    code(&mut chat, "Raise it").await;
    let ignore = |text| fs::write(project.path().join(".gitignore"), text).unwrap();
    ignore("*.log\n");
    talk(&mut chat, "Well?").await;
    assert_eq!(added(&chat), ["rate = 3"]);
    assert_holds(&last_heard(&model), "changes to new.log clashed");

    ignore("");
    chat.refresh().await.unwrap();
    assert_eq!(added(&chat), ["rate = 3", "new"]);
}
