//! Runs many agents at once, and one for a long time, against a server that keeps failing.
//!
//! ```sh
//! cargo bench --bench soak
//! ```
//!
//! Each agent is a whole run of `direct`: a scratch tree, confined commands that leave processes
//! behind, a check and a trace. It fails if a patch is wrong, or if a process, a descriptor or a
//! scratch tree is left. The model is scripted. Linux only.
#![expect(clippy::print_stdout, reason = "the figures are the output")]

mod process;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, fs};

use futures::future::try_join_all;
use jig_agent::{Budget, Limits, Trace};
use jig_llm::HttpModel;
use jig_llm::layers::{Backoff, Stack};
use jig_orchestrate::{Direct, Run, Status};
use jig_sandbox::{Confined, Scratch};
use jig_verify::CommandCheck;
use tokio::time::sleep;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Agents at once, and the steps of each. Every case has a process, and so a heap, of its own.
const CASES: [(u32, u32); 6] = [(1, 22), (10, 22), (50, 22), (1, 500), (1, 1_000), (1, 2_000)];

fn main() -> Result {
    let numbers: Vec<u32> = env::args().filter_map(|word| word.parse().ok()).collect();
    if let [agents, steps] = numbers[..] {
        return tokio::runtime::Runtime::new()?.block_on(measure(agents, steps));
    }
    println!(
        "| Agents | Steps each | Requests | Faults | Peak MiB | Processes, descriptors, trees left |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (agents, steps) in CASES {
        let arguments = [agents, steps].map(|number| number.to_string());
        if !Command::new(env::current_exe()?).args(arguments).status()?.success() {
            return Err(format!("{agents} agents of {steps} steps failed").into());
        }
    }
    Ok(())
}

async fn measure(agents: u32, steps: u32) -> Result {
    let top = tempfile::tempdir()?;
    let (url, counts) = server::start().await?;
    let place = Arc::new(Place::new(top.path(), url)?);
    // The first run opens what lasts, such as the runtime's pipe for signals.
    place.finish(0, 6).await?;
    sleep(Duration::from_millis(500)).await;
    let descriptors = process::descriptors()?;
    let before = [&counts.requests, &counts.faults].map(|count| count.load(Relaxed));

    let runs = (1..=agents).map(|number| {
        let place = Arc::clone(&place);
        tokio::spawn(async move {
            match number % 10 {
                9 => place.cut_short(number, Cut::Interrupt).await,
                0 => place.cut_short(number, Cut::Drop).await,
                _ => place.finish(number, steps).await,
            }
        })
    });
    try_join_all(runs).await?.into_iter().collect::<Result>()?;

    let left = || -> Result<_> {
        let trees = fs::read_dir(&place.scratch)?.count();
        Ok([process::descendants()?, process::descriptors()?.saturating_sub(descriptors), trees])
    };
    // Sockets close, and killed processes are reaped, a moment after their run has ended.
    for _ in 0..100 {
        if left()? != [0; 3] {
            sleep(Duration::from_millis(100)).await;
        }
    }
    let (left, peak) = (left()?, process::peak_mebibytes()?);
    let requests = counts.requests.load(Relaxed) - before[0];
    let faults = counts.faults.load(Relaxed) - before[1];
    println!("| {agents} | {steps} | {requests} | {faults} | {peak:.0} | {left:?} |");
    if left == [0; 3] { Ok(()) } else { Err("something was left".into()) }
}

enum Cut {
    Interrupt,
    Drop,
}

/// The project that every run starts from, and where runs keep their files.
struct Place {
    url: String,
    project: PathBuf,
    scratch: PathBuf,
    traces: PathBuf,
}

impl Place {
    fn new(top: &Path, url: String) -> Result<Self> {
        let [project, scratch, traces] = ["project", "scratch", "traces"].map(|it| top.join(it));
        [&project, &scratch, &traces].into_iter().try_for_each(fs::create_dir)?;
        fs::write(project.join("fees.ini"), "rate=old\n")?;
        fs::write(project.join("laps.py"), "LAPS = 0\n")?;
        Ok(Self { url, project, scratch, traces })
    }

    fn set_up(&self, number: u32, steps: u32) -> Result<(Run, Direct, Arc<Scratch>)> {
        let model = HttpModel::builder(format!("custom/{number}-{steps}"))
            .base_url(&self.url)
            .idle_timeout(Duration::from_secs(1));
        let backoff = Backoff::default().first_wait(Duration::from_micros(100)).max_retries(20);
        let model = Stack::new().model(model.build()?).backoff(backoff).build()?;
        let scratch = Arc::new(Scratch::create_in(&self.project, &self.scratch)?);
        let run = Run::new("Set the rate", Arc::clone(&scratch), Confined::new()?)
            .check(CommandCheck::parse(&format!("grep -x rate={number} fees.ini"))?)
            .trace(Trace::create(self.traces.join(number.to_string()))?);
        Ok((run, Direct::new(model), scratch))
    }

    /// The patch must hold this run's own rate, and each of its edits exactly once.
    async fn finish(&self, number: u32, steps: u32) -> Result {
        let (run, direct, _) = self.set_up(number, steps)?;
        let budget = Budget::new(Limits::default().steps(2 * steps));
        let outcome = run.budget(budget).execute(&direct).await?;
        let laps = format!("+LAPS = {}\n", steps / 4);
        if outcome.status != Status::Verified || !outcome.patch.to_string().contains(&laps) {
            return Err(format!("{}: {}\n{}", outcome.status, outcome.reason, outcome.patch).into());
        }
        Ok(())
    }

    /// Ends a run in the middle of a command.
    async fn cut_short(&self, number: u32, cut: Cut) -> Result {
        let (run, direct, scratch) = self.set_up(number, 0)?;
        let budget = Budget::new(Limits::default());
        let mut running = Box::pin(run.budget(budget.clone()).execute(&direct));
        while !scratch.root().path().join("hanging").exists() {
            if let Ok(ended) = tokio::time::timeout(Duration::from_millis(50), &mut running).await {
                return Err(format!("the command did not hang: {}", ended?.reason).into());
            }
        }
        if let Cut::Interrupt = cut {
            budget.interrupt();
            if running.await?.status != Status::Stopped {
                return Err("an interrupted run was not stopped".into());
            }
        }
        Ok(())
    }
}
