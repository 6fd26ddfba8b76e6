//! The two agents that show whether a suite can measure anything.

use async_trait::async_trait;

use super::{Assignment, Attempt, Blocked, Identity, Solver};

/// Does nothing, and so should score nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nothing;

#[async_trait]
impl Solver for Nothing {
    fn identity(&self) -> Identity {
        Identity::new("nothing")
    }

    async fn work(&self, _: &Assignment) -> Result<Attempt, Blocked> {
        Ok(Attempt::default())
    }
}

/// Applies each task's [solution](crate::Task::solution), and so should solve them all.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrueFix;

#[async_trait]
impl Solver for TrueFix {
    fn identity(&self) -> Identity {
        Identity::new("solution")
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
        let solution = assignment.task.solution.as_ref();
        let solution = solution.ok_or_else(|| Blocked::because("the task has no solution"))?;
        solution.apply(assignment.scratch()).map_err(Blocked::because)?;
        Ok(Attempt::default())
    }
}
