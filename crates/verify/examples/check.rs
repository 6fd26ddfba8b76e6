//! Runs one check on a copy of a project and prints what was read: `check FOLDER COMMAND [TEST]...`.
#![allow(clippy::print_stdout, reason = "an example prints its result")]

use jig_sandbox::{Confined, Sandbox, Scratch, Unconfined};
use jig_verify::{Check, CommandCheck, Scope};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let (Some(folder), Some(line)) = (arguments.next(), arguments.next()) else {
        return Err("usage: check FOLDER COMMAND [TEST]...".into());
    };
    let mut scope = Scope::default();
    scope.only = arguments.collect();

    let scratch = Scratch::create(&folder)?;
    let sandbox: Box<dyn Sandbox> = match Confined::new() {
        Ok(confined) => Box::new(confined),
        Err(_) => Box::new(Unconfined),
    };
    println!("sandbox: {}", sandbox.name());
    let report = CommandCheck::parse(&line)?.run(&*sandbox, &scratch, &scope).await?;
    for test in &report.tests {
        println!("{:?} {}", test.outcome, test.id);
    }
    println!("\n{}", report.describe());
    Ok(())
}
