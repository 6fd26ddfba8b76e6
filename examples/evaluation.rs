//! Measures a strategy against an agent that does nothing, and asks whether the gap is noise.
//!
//! It runs on a scripted model. Give `PROVIDER/MODEL` as the argument to use a real one.
#![expect(clippy::print_stdout, reason = "the comparison is the output")]

use std::fs;
use std::path::Path;
use std::sync::Arc;

use jig_eval::{Comparison, Isolation, Nothing, Report, Runner, Solver, Suite, Task, WithStrategy};
use jig_llm::{HttpModel, Model, Scripted};
use jig_orchestrate::Direct;
use serde_json::json;

type Failure = Box<dyn std::error::Error>;

const RATES: [u32; 6] = [3, 4, 5, 6, 7, 8];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Failure> {
    let model: Arc<dyn Model> = match std::env::args().nth(1) {
        Some(name) => Arc::new(HttpModel::builder(name).api_key_from_env().build()?),
        None => Arc::new(script()),
    };
    let project = tempfile::tempdir()?;
    fs::write(project.path().join("fees.ini"), "rate=2\n")?;

    let control = measure(Nothing, project.path()).await?;
    // Each run can be given tools, gates or instructions. The label tells such reports from others.
    let direct = WithStrategy::new(Direct::new(model))
        .equip(|run| run.standing("Change as little as you can."))
        .label("instructions", "minimal");
    let direct = measure(direct, project.path()).await?;

    println!("{}", Comparison::new(&control, &direct));
    assert!(direct.summary().solved > control.summary().solved);
    Ok(())
}

async fn measure(solver: impl Solver + 'static, project: &Path) -> Result<Report, Failure> {
    let tasks = RATES.map(|rate| {
        Task::new(format!("rate-{rate}"), format!("Set the rate to {rate}"))
            .with_check(format!("grep -x rate={rate} fees.ini"))
    });
    let folder = tempfile::tempdir()?;
    let runner = Runner::new(Suite::new("rates", tasks), solver, Isolation::confined()?);
    Ok(runner.root(project).run(folder.path().join("report.json")).await?.load_report()?)
}

fn script() -> Scripted {
    RATES.iter().fold(Scripted::new(), |script, rate| {
        let edit = json!({"path": "fees.ini", "old_string": "2", "new_string": rate.to_string()});
        script.call("edit_file", edit).call("finish", json!({"summary": "Done (scripted)."}))
    })
}
