//! A check whose tests are a function of the tree, for rules that take many runs to show.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jig_files::Root;
use jig_sandbox::{Sandbox, Scratch, Unconfined};
use jig_verify::{Check, Error, Files, Outcome, Report, Scope, Test, TestOutcome, Verifier};

use crate::project::Project;

/// What a suite's tests can go by.
pub(crate) struct Run<'a> {
    root: &'a Root,
    /// How many runs there were before this one.
    pub(crate) count: usize,
    pub(crate) is_whole: bool,
}

impl Run<'_> {
    pub(crate) fn text(&self, path: &str) -> String {
        self.root.read(path).unwrap_or_default()
    }

    pub(crate) fn has(&self, path: &str, part: &str) -> bool {
        self.text(path).contains(part)
    }
}

/// Each test's id, and whether it passes.
pub(crate) type Tests = fn(&Run<'_>) -> Vec<(&'static str, bool)>;

#[derive(Debug)]
pub(crate) struct Suite {
    name: &'static str,
    tests: Tests,
    /// The tests that each run asked for.
    scopes: Mutex<Vec<String>>,
}

impl Suite {
    pub(crate) fn new(name: &'static str, tests: Tests) -> Arc<Self> {
        Arc::new(Self { name, tests, scopes: Mutex::default() })
    }

    pub(crate) fn checks(self: &Arc<Self>) -> Vec<Arc<dyn Check>> {
        vec![self.clone()]
    }

    pub(crate) async fn verifier(self: &Arc<Self>, project: &Project) -> Verifier {
        Verifier::builder(Unconfined).checks(self.checks()).start(&project.scratch).await.unwrap()
    }

    pub(crate) fn scopes(&self) -> Vec<String> {
        self.scopes.lock().unwrap().clone()
    }
}

#[async_trait]
impl Check for Suite {
    fn name(&self) -> &str {
        self.name
    }

    async fn run(
        &self,
        _: &dyn Sandbox,
        scratch: &Scratch,
        scope: &Scope,
    ) -> Result<Report, Error> {
        let (mut scopes, is_whole) = (self.scopes.lock().unwrap(), scope.only.is_empty());
        let mut report = Report::new(self.name, Outcome::Passed, "");
        for (id, passes) in
            (self.tests)(&Run { root: scratch.root(), count: scopes.len(), is_whole })
        {
            if is_whole || scope.only.iter().any(|it| it == id) {
                report.tests.push(Test::new(
                    id,
                    if passes { TestOutcome::Passed } else { TestOutcome::Failed },
                ));
                report.outcome = if passes { report.outcome } else { Outcome::Failed };
            }
        }
        scopes.push(if is_whole { "all".into() } else { scope.only.join(" ") });
        Ok(report)
    }
}
