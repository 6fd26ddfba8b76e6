use async_trait::async_trait;
use jig_agent::{Handle, Limits, Stop};
use jig_edit::gate::{Gate, Objection, Subject};
use jig_orchestrate::{Chat, Conclusion, Error, Job, Mode, Status, Strategy};
use jig_tools::{Effect, Permission, Policy, Registry, Role, tool};
use jig_verify::Verdict;

use super::*;
use crate::project::assert_holds;

/// A strategy written as a function.
struct Doing<F>(F);

#[async_trait]
impl<F, Work> Strategy for Doing<F>
where
    F: Fn(Job) -> Work + Send + Sync,
    Work: Future<Output = Result<(), Error>> + Send,
{
    fn name(&self) -> &str {
        "doing"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        self.0(job.clone()).await.map(|()| Conclusion::new("It all works."))
    }
}

fn set_rate(job: &Job, rate: u32) {
    let path = job.scratch().root().path().join("fees.py");
    std::fs::write(path, format!("def rate():\n    return {rate}\n")).unwrap();
}

#[tokio::test]
async fn a_strategy_can_veto_a_patch_but_not_approve_one() {
    for (rate, opinion, expected) in
        [(4, Verdict::Verified, Status::Failed), (3, Verdict::Unverified, Status::Unverified)]
    {
        let judge = Doing(move |job: Job| async move {
            set_rate(&job, rate);
            let mut assessment = job.assess().await?;
            assessment.verdict = opinion;
            job.amend(assessment).await.map(drop)
        });
        assert_eq!(Bench::new().run().execute(&judge).await.unwrap().status, expected);
    }
}

#[tokio::test]
async fn the_best_patch_and_the_warnings_survive_a_later_mistake_and_a_stop() {
    let careless = Doing(|job: Job| async move {
        let inner = job.share(Limits::none()).with_goal("Something else")?;
        set_rate(&inner, 3);
        inner.assess().await?;
        inner.warn("mind the gap");
        set_rate(&job, 4);
        Err(Stop::Cost.into())
    });
    let outcome = Bench::new().run().execute(&careless).await.unwrap();
    assert_eq!(outcome.status, Status::Stopped);
    assert_eq!(outcome.assessment.unwrap().verdict, Verdict::Verified);
    assert_holds(&outcome.patch.to_string(), "+    return 3");
    assert_eq!(outcome.conclusion.warnings, ["mind the gap"]);
}

#[tokio::test]
async fn each_role_gets_the_tools_that_the_policy_allows_it() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Nothing {}
    let extra = |name| tool(name, "", |_: Nothing| async { Ok("") }).with_effect(Effect::Network);
    let policy =
        Policy::new().grant(Permission::Allow, "wiki").grant(Permission::Refuse, "run_command");
    let listing = Doing(|job: Job| async move {
        let offered = |role| {
            let tools = job.tools(role);
            let names = ["wiki", "radio", "edit_file", "run_command", "run_checks"];
            names.into_iter().filter(|name| tools.get(name).is_some()).collect::<Vec<_>>()
        };
        assert_eq!(offered(Role::Planner), ["wiki"]);
        assert_eq!(offered(Role::Reviewer), ["wiki", "run_checks"]);
        assert_eq!(offered(Role::Implementer), ["wiki", "edit_file"]);
        set_rate(&job, 4);
        let said = job.tools(Role::Reviewer).call("run_checks", json!({})).await.unwrap();
        assert_holds(said.text(), "`grep 3 fees.py` fails");
        Ok(())
    });
    let bench = Bench::new();
    let run =
        bench.run().policy(policy).tools(Registry::new().with(extra("wiki")).with(extra("radio")));
    assert!(run.execute(&listing).await.unwrap().error.is_none());
}

#[tokio::test]
async fn notes_standing_text_and_the_users_messages_reach_the_model() {
    let (model, handle, bench) = (fixing(), Handle::new(), Bench::new());
    handle.say("Keep it short.");
    let run =
        bench.run().note("# Skill\nUse integers.").standing("Skills: none").steered_by(handle);
    run.execute(&Direct::new(model.clone())).await.unwrap();
    let messages = &model.requests()[0].messages;
    for (message, part) in [(0, "Skills: none"), (1, "Use integers."), (2, "Keep it short.")] {
        assert_holds(&messages[message].text(), part);
    }
}

struct NoFour;

impl Gate for NoFour {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        match subject.edit().new_text().contains("return 4") {
            true => Err(Objection::new("four is unlucky")),
            false => Ok(()),
        }
    }
}

#[tokio::test]
async fn a_gate_holds_for_a_run_or_for_the_jobs_derived_from_one() {
    let (bench, script) = (Bench::new(), || Scripted::new().edit("2", "4").edit("2", "3").end("."));
    let outcome = bench.run().gate(NoFour).execute(&Direct::new(script())).await.unwrap();
    assert_eq!(outcome.status, Status::Verified);

    let gated = Doing(|job: Job| async move {
        Direct::new(script()).work(&job.with_gate(NoFour)).await?;
        assert_holds(&job.patch()?.to_string(), "+    return 3");
        let edit = json!({"path": "fees.py", "old_string": "3", "new_string": "4"});
        job.tools(Role::Implementer).call("edit_file", edit).await.map(drop).map_err(Error::other)
    });
    let outcome = bench.run().execute(&gated).await.unwrap();
    assert!(outcome.error.is_none(), "{outcome:?}");
}

#[tokio::test]
async fn a_strategys_own_error_comes_back_beside_its_patch() {
    let failing = Doing(|job: Job| async move {
        set_rate(&job, 3);
        Err(Error::other(std::io::Error::other("disk on fire")))
    });
    let outcome = Bench::new().run().execute(&failing).await.unwrap();
    assert_eq!((outcome.status, &*outcome.reason), (Status::Failed, "disk on fire"));
    assert!(matches!(outcome.error, Some(Error::Other(it)) if it.is::<std::io::Error>()));
    assert_holds(&outcome.patch.to_string(), "+    return 3");
}

#[tokio::test]
async fn a_run_and_a_chat_can_be_spawned() {
    let bench = Bench::new();
    let run = bench.run();
    let outcome = tokio::spawn(async move { run.execute(&Direct::new(fixing())).await });
    assert_eq!(outcome.await.unwrap().unwrap().status, Status::Verified);

    let mut chat = Chat::new(bench.project.scratch(), jig_sandbox::Unconfined, fixing());
    let undone = tokio::spawn(async move {
        chat.send(GOAL, Mode::Code).await?;
        chat.assess().await?;
        // With no check there is nothing to reject it.
        chat.apply()?;
        chat.refresh().await?;
        chat.undo().await
    });
    assert_eq!(undone.await.unwrap().unwrap(), jig_orchestrate::Undone::Apply);
}
