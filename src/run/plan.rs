//! Gets the strategy from the settings, and says what was chosen.

use std::sync::Arc;

use jig_orchestrate::internal::ModelsExt;
use jig_orchestrate::settings::{EMBEDDED, Models, Settings, StrategyName};
use jig_orchestrate::{Error, Strategy, is_question};

use crate::failure::Failure;
use crate::terminal::{DIM, PLAIN, Terminal};

const SMALL_MODEL_CAN: &str = "\
So small a model can mend one wrong or missing line of Python or Rust that a failing test points to.
It cannot follow your goal, add features, change several places or answer questions.";
pub(crate) const HOW_TO_CONNECT: &str = "\
For that, set a key such as OPENROUTER_API_KEY, DEEPSEEK_API_KEY, OPENAI_API_KEY or ANTHROPIC_API_KEY,
or name a local server, as in --model ollama/qwen3-coder.";

pub(super) fn strategy(
    goal: &str,
    settings: &Settings,
    models: &Models,
) -> Result<Arc<dyn Strategy>, Failure> {
    let needs_tools = |what: &str| {
        Failure::usage(format!("{what} needs a model that can use tools.\n{HOW_TO_CONNECT}"))
    };
    if !settings.uses_tools(models) && is_question(goal) {
        return Err(needs_tools("answering a question"));
    }
    settings.strategy(models).map_err(|error| match (error, settings.run.strategy) {
        (Error::NeedsTools, None | Some(StrategyName::Pinpoint)) => needs_tools("this run"),
        (Error::NeedsTools, Some(name)) => needs_tools(&format!("the {name} strategy")),
        (error, _) => error.into(),
    })
}

pub(super) fn announce(settings: &Settings, models: &Models, is_replay: bool, terminal: &Terminal) {
    let used = models.names().join(", ");
    if settings.uses_tools(models) {
        let why = models.picked_by().map(|it| format!(", since {it} is set")).unwrap_or_default();
        let (dollars, tokens) = (settings.limits.cost, settings.limits.tokens);
        let cap = match models.unpriced() {
            _ if is_replay => "Its replies come from the recording".to_owned(),
            None => format!("Spending is capped at ${dollars:.2} (--max-cost)"),
            Some(name) => format!(
                "The price of {name} is not known, so its cap is {tokens} tokens (--max-tokens)"
            ),
        };
        terminal.say(PLAIN, &format!("Using {used}{why}. {cap}."));
    } else if used.starts_with(EMBEDDED) {
        let is_named = settings.model.name.is_some();
        let why = if is_named { "Using" } else { "No provider's key is set, so using" };
        terminal.say(PLAIN, &format!("{why} {used} on this computer, with pinpoint."));
        terminal.say(DIM, &format!("{SMALL_MODEL_CAN}\n{HOW_TO_CONNECT}"));
    } else if !used.is_empty() {
        terminal.say(PLAIN, &format!("Using {used}, with pinpoint."));
    }
}
