//! A check as another crate would write it.

use jig_sandbox::{Sandbox, Scratch, Unconfined};
use jig_verify::{Check, Error, Outcome, Report, Scope, Verdict, Verifier, async_trait};

use crate::project::*;

/// Does not put its own name on its reports, or time them.
#[derive(Debug)]
struct Careless;

#[async_trait]
impl Check for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    async fn run(&self, _: &dyn Sandbox, scratch: &Scratch, _: &Scope) -> Result<Report, Error> {
        let text = std::fs::read_to_string(scratch.root().path().join("rate"));
        match text.map_err(|error| Error::unusable(self.name(), error.to_string()))?.trim() {
            "3" => Ok(Report::new("good", Outcome::Passed, "")),
            "2" => Ok(Report::new("bad", Outcome::Failed, "")),
            _ => Err(Error::other("out of order")),
        }
    }
}

#[tokio::test]
async fn its_reports_are_named_and_timed_and_its_errors_arrive() {
    let project = Project::new("== rate\n2");
    let builder = Verifier::builder(Unconfined).check(Box::new(Careless) as Box<dyn Check>);
    let baseline = builder.clone().start(&project.scratch).await.unwrap().baseline().to_vec();
    assert!(!baseline[0].duration.is_zero());
    let verifier = builder.resume(baseline).unwrap();

    let fixed = project.assess(&verifier, |it| it.write("== rate\n3")).await;
    assert_eq!((fixed.verdict, fixed.evidence.fixed), (Verdict::Verified, vec!["careless".into()]));
    assert_eq!(project.assess(&verifier, |it| it.remove("rate")).await.verdict, Verdict::Failed);

    project.write("== rate\n4");
    assert_eq!(verifier.assess(&project.scratch).await.unwrap_err().to_string(), "out of order");
}
