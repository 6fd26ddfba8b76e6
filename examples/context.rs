//! Assembles a prompt within a token budget: rules, the code that a task needs, and a long log.
//!
//! It reads the sample project. Give a folder and a task as the arguments to read your own.
#![expect(clippy::print_stdout, reason = "the prompt is the output")]

use jig_context::{Assembler, Fit, Index, Item, Layer, Root};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/checkout");
const BUDGET: usize = 700;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let root = Root::new(arguments.next().as_deref().unwrap_or(SAMPLE))?;
    let task = arguments.next().unwrap_or_else(|| "A coupon's discount is too large".into());

    let code = Index::build(&root).pack(&task, BUDGET / 2);
    let log = "compiling...\n".repeat(2000) + "1 test failed";
    // Stable items come first, so that a provider's cache hits when only the rest has changed.
    let prompt = Assembler::new(BUDGET).assemble([
        Item::text("Task", &task).layer(Layer::Volatile).required(),
        Item::text("Log", &log).layer(Layer::Volatile).fit(Fit::Windowable),
        Item::text("The project", &code.text).priority(1),
        Item::text("Rules", "Change as little as you can.").layer(Layer::Stable),
    ])?;

    println!(
        "{}\n{} of {BUDGET} tokens: {:?}",
        prompt.text, prompt.tokens, prompt.accounting.total
    );
    assert!(prompt.tokens <= BUDGET && prompt.text.contains("1 test failed"));
    Ok(())
}
