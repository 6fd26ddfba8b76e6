//! Several tries at one job, each from the same tree, of which one is kept.

use jig_agent::Stop;
use jig_llm::Usage;
use jig_sandbox::Snapshot;
use jig_verify::Verdict;

use crate::strategies::{Merit, consult, merit};
use crate::{Conclusion, Error, Job, Strategy};

pub(super) struct Tries<'a> {
    job: &'a Job,
    clean: Snapshot,
    made: Vec<Try>,
}

struct Try {
    label: String,
    result: Result<Conclusion, Error>,
    tree: Snapshot,
    /// `None` if it changed nothing.
    merit: Option<Merit>,
    usage: Usage,
}

impl Try {
    fn is_verified(&self) -> bool {
        matches!(self.merit, Some((Verdict::Verified, ..)))
    }

    fn is_answer(&self) -> bool {
        self.merit.is_none() && self.result.as_ref().is_ok_and(|it| it.is_answer)
    }

    /// Greater is better.
    fn rank(&self) -> impl Ord + use<> {
        let is_suitable = !matches!(self.result, Err(Error::Unsuitable(_)));
        let is_sound = self.merit.is_some_and(|(verdict, ..)| verdict != Verdict::Failed);
        // Work that broke nothing but was cut short may be half done.
        let is_whole = self.is_verified() || is_sound && self.result.is_ok();
        (is_whole, self.is_answer(), self.merit, is_suitable)
    }
}

impl<'a> Tries<'a> {
    pub(super) fn new(job: &'a Job) -> Result<Self, Error> {
        Ok(Self { job, clean: job.snapshot()?, made: Vec::new() })
    }

    /// Whether another could start.
    pub(super) fn may_go_on(&self) -> bool {
        let is_answered = self.made.last().is_some_and(Try::is_answer);
        self.job.budget().steps_left() > 0 && self.job.budget().check().is_ok() && !is_answered
    }

    /// Lets `strategy` try with an equal part of the steps among the `left` tries still to come.
    /// Returns whether its patch is verified.
    pub(super) async fn make(
        &mut self,
        label: String,
        strategy: &dyn Strategy,
        left: u32,
    ) -> Result<bool, Error> {
        self.job.stage(label.as_str());
        self.job.rollback(&self.clean)?;
        let job = consult::share(self.job, u32::MAX, left);
        let result = match strategy.work(&job).await {
            Err(error @ Error::Stopped(Stop::Interrupted | Stop::Time)) => return Err(error),
            result @ (Ok(_) | Err(Error::Stopped(_) | Error::Model(_) | Error::Unsuitable(_))) => {
                result
            }
            Err(error) => return Err(error),
        };
        let tree = job.snapshot()?;
        let merit = if tree == self.clean { None } else { Some(merit(&job.assess().await?)) };
        let made = Try { label, result, tree, merit, usage: job.budget().usage() };
        let is_verified = made.is_verified();
        self.made.push(made);
        Ok(is_verified)
    }

    /// Keeps the best, and among equals the cheapest: by cost if each has one, or else by tokens.
    pub(super) fn keep_cheapest(self) -> Result<Conclusion, Error> {
        let is_priced = self.made.iter().all(|it| it.usage.cost.is_some() && !it.usage.is_partial);
        let price =
            |it: &Try| (it.usage.cost.filter(|_| is_priced).unwrap_or(0.0), it.usage.total());
        let best = self.made.iter().enumerate().min_by(|(_, a), (_, b)| {
            let by_price = price(a).partial_cmp(&price(b)).unwrap_or(std::cmp::Ordering::Equal);
            b.rank().cmp(&a.rank()).then(by_price)
        });
        let best = best.map(|(index, _)| index);
        self.keep(best)
    }

    /// Keeps the best, and among equals the last.
    pub(super) fn keep_latest(self) -> Result<Conclusion, Error> {
        let best = self.made.iter().enumerate().max_by_key(|(_, it)| it.rank()).map(|it| it.0);
        self.keep(best)
    }

    fn keep(mut self, index: Option<usize>) -> Result<Conclusion, Error> {
        let Some(kept) = index.map(|it| self.made.remove(it)) else {
            return Ok(Conclusion::default());
        };
        for Try { label, result, .. } in &self.made {
            if let Err(error @ Error::Model(_)) = result {
                self.job.warn(format!("{label} failed: {error}"));
            }
        }
        self.job.stage(format!("keeping {}", kept.label));
        self.job.rollback(&kept.tree)?;
        // The checks have spoken, however the try ended.
        match (kept.is_verified(), kept.result) {
            (true, Err(error)) => {
                self.job.warn(format!("{} was cut short: {error}", kept.label));
                Ok(Conclusion::default())
            }
            (true, Ok(conclusion)) => Ok(Conclusion { stop: None, ..conclusion }),
            (false, result) => result,
        }
    }
}
