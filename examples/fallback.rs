//! Asks the next provider when one fails, and accounts for every attempt.
//!
//! It runs on scripted models. Give `PROVIDER/MODEL` arguments, in order, to use real ones.
#![expect(clippy::print_stdout, reason = "the output is the demonstration")]

use jig_llm::layers::{Ledger, Outcome, Stack};
use jig_llm::{Error, ErrorKind, HttpModel, Message, Model, Request, Scripted};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let ledger = Ledger::default();
    let mut stack = Stack::new().ledger(ledger.clone());
    for name in std::env::args().skip(1) {
        stack = stack.model(HttpModel::builder(name).api_key_from_env().build()?);
    }
    if std::env::args().len() == 1 {
        // A busy server is worth another try. An empty account is not.
        let first = Scripted::new()
            .fail(Error::new(ErrorKind::Transient, "overloaded").with_status(503))
            .fail(Error::new(ErrorKind::Quota, "out of credit").with_status(402));
        stack = stack.model(first).model(Scripted::new().say("Paris (scripted)."));
    }

    let request = Request::new([Message::user("What is the capital of France?")]);
    let reply = stack.build()?.complete(&request).await?;

    for attempt in ledger.attempts() {
        if let Outcome::Failed(error) = attempt.outcome {
            println!("{} failed after {:.0?}: {error}", attempt.model, attempt.elapsed);
        }
    }
    println!("{}", reply.message.text());
    Ok(())
}
