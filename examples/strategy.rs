//! Composes a strategy of one's own with Jig's, and has the checks judge the result.
//!
//! It runs on a scripted model. Give `PROVIDER/MODEL` as the argument to use a real one.
#![expect(clippy::print_stdout, reason = "the output is the demonstration")]

use std::sync::Arc;

use jig_llm::{HttpModel, Model, Scripted};
use jig_orchestrate::async_trait;
use jig_orchestrate::{Attempts, Conclusion, Direct, Error, Event, Job, Run, Status, Strategy};
use jig_sandbox::{Confined, Scratch};
use jig_tools::Role;
use jig_verify::CommandCheck;
use serde_json::json;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/checkout");

/// Has a model that can only read name the cause, before any other strategy changes the code.
struct Diagnose<S> {
    model: Arc<dyn Model>,
    then: S,
}

#[async_trait]
impl<S: Strategy> Strategy for Diagnose<S> {
    fn name(&self) -> &str {
        "diagnose"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        job.stage("diagnosing");
        let mut doctor = job.agent("doctor", Arc::clone(&self.model), job.tools(Role::Explorer));
        let code = job.relevant_code(job.goal(), 1000);
        let question = format!("{code}\n\n{}\nName the cause in one sentence.", job.goal());
        let cause = doctor.run(question).await?.text;
        self.then.work(&job.with_note(format!("A likely cause: {cause}"))?).await
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model: Arc<dyn Model> = match std::env::args().nth(1) {
        Some(name) => Arc::new(HttpModel::builder(name).api_key_from_env().build()?),
        None => Arc::new(script()),
    };
    let attempts = Attempts::new(Direct::new(Arc::clone(&model)), 2).stop_at_first(true);
    let strategy = Diagnose { model, then: attempts };

    let scratch = Scratch::create(SAMPLE)?;
    let outcome = Run::new("Make a coupon's discount right", scratch, Confined::new()?)
        .check(CommandCheck::parse("cargo test")?)
        .events(|event: &Event| {
            if let Event::Stage { doing, .. } = event {
                println!("> {doing}");
            }
        })
        .execute(&strategy)
        .await?;

    println!("{}: {}\n{}", outcome.status, outcome.reason, outcome.patch);
    assert_eq!(outcome.status, Status::Verified);
    Ok(())
}

fn script() -> Scripted {
    let (old, new) = ("amount.max(subtotal)", "amount.min(subtotal)");
    Scripted::new()
        .say("`discount` takes the larger of the amount and the subtotal (scripted).")
        .call("edit_file", json!({"path": "src/lib.rs", "old_string": old, "new_string": new}))
        .call("finish", json!({"summary": "Capped the discount (scripted)."}))
}
