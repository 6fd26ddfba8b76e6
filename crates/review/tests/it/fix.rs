#![cfg(unix)]

use std::path::PathBuf;

use async_trait::async_trait;
use jig_orchestrate::{Conclusion, Job, Strategy};
use jig_review::{Fixer, Outcome, Reviewer, State, Status};
use jig_sandbox::Unconfined;

use crate::bench::*;
use crate::convergence::spoil;
use crate::fake::{ANN, EVE, Fault, World, refuse};

/// Does one thing to the scratch tree.
struct Work(Box<dyn Fn(&std::path::Path) + Send + Sync>);

#[async_trait]
impl Strategy for Work {
    fn name(&self) -> &str {
        "work"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, jig_orchestrate::Error> {
        assert!(job.goal().contains(DIVISION));
        (self.0)(job.scratch().root().path());
        Ok(Conclusion::new("Done."))
    }
}

fn mend(root: &std::path::Path) {
    std::fs::write(root.join("stats.py"), [STATS, SAFE_MEAN].concat()).unwrap();
}

struct Project {
    pull: Pull,
    author: Repository,
    remote: PathBuf,
}

impl Project {
    async fn new() -> Self {
        let author = Repository::new(&[("stats.py", STATS)], &[]);
        author.git(&["switch", "-c", "topic"]);
        author.commit(&[("stats.py", &[STATS, MEAN].concat())]);
        let remote = author.0.path().join(".git/remote.git");
        author.git(&["init", "--bare", remote.to_str().unwrap()]);
        author.git(&["push", remote.to_str().unwrap(), "topic"]);
        let pull = Pull::new(&[("stats.py", STATS)], &[]);
        pull.fake.world().remote = Some(remote.clone());
        pull.fake.world().sync();
        pull.review(&with(&Matcher::default())).await;
        Self { pull, author, remote }
    }

    fn reviewer(check: &str, work: impl Fn(&std::path::Path) + Send + Sync + 'static) -> Reviewer {
        let fixer = Fixer::new(Work(Box::new(work)), Unconfined).check(check);
        with(&Matcher::default()).fixer(fixer)
    }

    async fn fix(
        &self,
        check: &str,
        work: impl Fn(&std::path::Path) + Send + Sync + 'static,
    ) -> Outcome {
        self.pull.say(&Self::reviewer(check, work), ANN, "/jig fix").await
    }

    fn log(&self) -> String {
        git(&self.remote, &["log", "--format=%an", "topic"]).replace('\n', " ")
    }
}

#[tokio::test]
async fn a_verified_fix_is_pushed_once_and_then_reviewed_afresh() {
    let project = Project::new().await;
    let (pull, reviewer) = (&project.pull, Project::reviewer("grep -q max stats.py", mend));
    let preview = pull.say(&reviewer, ANN, "/jig fix dry-run").await;
    assert!(
        preview.message.contains("+    return total(items) / max(1, len(items))"),
        "{preview:?}"
    );
    assert_eq!(project.log(), "a a");

    // The run dies just after its push.
    let (head, event) = {
        let mut world = pull.fake.world();
        (world.head.clone(), world.say(ANN, "/jig fix"))
    };
    pull.fake.hook(move |world, _| {
        world.sync();
        (world.head != head).then(|| Fault::Instead(refuse(401, "Bad credentials")))
    });
    assert!(pull.deliver(&reviewer, &event).await.is_err());
    assert_eq!(pull.fake.world().thread(DIVISION).resolved_by, None, "a commit closes nothing");

    pull.fake.hook(|_, _| None);
    let outcome =
        pull.deliver(&Project::reviewer("true", |_| panic!("fixed twice")), &event).await.unwrap();
    assert_eq!((project.log().as_str(), state(&outcome, DIVISION)), ("Jig a a", State::Fixed));
    assert_eq!(outcome.pushed, Some(git(&project.remote, &["rev-parse", "topic"])));
    assert_eq!(project.author.git(&["status", "--porcelain"]), "");
}

#[tokio::test]
async fn nothing_runs_for_a_reader_or_from_a_fork() {
    let project = Project::new().await;
    let trace = project.remote.join("ran");
    let reviewer = Project::reviewer(&format!("touch {}", trace.display()), |_| panic!("it ran"));
    project.pull.writes();
    assert_eq!(project.pull.say(&reviewer, EVE, "/jig fix").await.status, Status::Refused);
    assert_eq!(project.pull.writes(), [""; 0]);
    project.pull.fake.world().is_fork = true;
    assert!(project.pull.say(&reviewer, ANN, "/jig fix").await.message.contains("fork"));
    assert!(!trace.exists() && project.log() == "a a");
}

#[tokio::test]
async fn a_fix_that_fails_its_checks_or_strays_is_not_pushed() {
    let project = Project::new().await;
    assert!(project.fix("grep -q /.len stats.py", mend).await.failure.is_some());
    assert!(project.fix("grep -q absent stats.py", mend).await.failure.is_some());
    assert!(project.fix("true", |_| {}).await.failure.is_some());
    let workflow = project.fix("true", |root| {
        std::fs::create_dir_all(root.join(".github/workflows")).unwrap();
        std::fs::write(root.join(".github/workflows/a.yml"), "on: push\n").unwrap();
    });
    assert!(workflow.await.message.contains("may not change `.github/workflows/a.yml`"));
    let link = project
        .fix("true", |root| std::os::unix::fs::symlink("stats.py", root.join("link")).unwrap());
    assert!(link.await.message.contains("regular"));
    assert_eq!(project.log(), "a a");

    // No test failed before, and that is no bar.
    assert!(project.fix("true", mend).await.pushed.is_some());
}

#[tokio::test]
async fn permission_and_head_are_checked_again_before_the_push() {
    let project = Project::new().await;
    let fake = project.pull.fake.clone();
    let withdrawn = project.fix("true", move |root| {
        fake.world().permissions.insert("ann", "read");
        mend(root);
    });
    assert_eq!(withdrawn.await.status, Status::Refused);

    // The branch is wound back, so even a plain push would succeed; and the API has not noticed.
    project.pull.fake.world().permissions.insert("ann", "admin");
    let (fake, remote) = (project.pull.fake.clone(), project.remote.clone());
    let moved = project.fix("true", move |root| {
        fake.world().remote = None;
        git(&remote, &["update-ref", "refs/heads/topic", "topic~1"]);
        mend(root);
    });
    assert_eq!((moved.await.status, project.log().as_str()), (Status::Superseded, "a"));
}

#[tokio::test]
async fn a_fix_that_dies_after_any_write_is_completed_by_a_rerun() {
    let project = Project::new().await;
    let (pull, reviewer) = (&project.pull, Project::reviewer("true", mend));
    let event = pull.fake.world().say(ANN, "/jig fix");
    let start = pull.fake.world().clone();
    pull.fake.requests();
    pull.deliver(&reviewer, &event).await.unwrap();
    let (calls, end) = (pull.fake.requests(), pull.fake.world().clone());
    let shape =
        |it: &World| (it.comments.len(), it.reviews.len(), it.threads.len(), it.checks.len());

    // A read changes nothing, so dying at one leaves what dying at the write before it does.
    let writes = calls.iter().enumerate().filter(|(_, call)| call.is_write());
    let first_write = writes.clone().next().unwrap().0;
    let cases = [(1, false), (first_write, false)].into_iter();
    for (nth, has_effect) in cases.chain(writes.map(|(nth, _)| (nth, true))) {
        git(&project.remote, &["update-ref", "refs/heads/topic", &start.head]);
        *pull.fake.world() = start.clone();
        spoil(pull, nth, has_effect, true);
        let _ = pull.deliver(&reviewer, &event).await;
        pull.fake.hook(|_, _| None);
        pull.deliver(&reviewer, &event).await.unwrap();

        let mut world = pull.fake.world().clone();
        assert_eq!((project.log().as_str(), shape(&world)), ("Jig a a", shape(&end)), "call {nth}");
        assert_eq!(world.conclusion(), "success", "call {nth}");
        assert!(world.thread(DIVISION).resolved_by.is_some(), "call {nth}");
    }
}
