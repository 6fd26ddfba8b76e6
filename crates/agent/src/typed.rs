//! A turn that ends in a Rust value.

use async_trait::async_trait;
use jig_llm::ErrorKind;
use jig_llm::recovery::repair_json;
use jig_tools::{Call, FnTool, Output, Registry, Tool, tool};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::agent::spec;
use crate::{Agent, Answer, Error};

const SUBMIT: &str = "submit";
/// The usual name of a tool that ends a turn. Two ways to finish confuse a weak model.
const FINISH: &str = "finish";
const REASKS: u32 = 2;

/// A tool's arguments are an object, so any other value goes inside one.
#[derive(serde::Deserialize, JsonSchema)]
struct Wrapped<T> {
    value: T,
}

/// Ends the turn with its arguments, if they pass the inner tool.
struct Submit(FnTool);

impl Agent {
    /// As [`run`](Self::run), but the turn ends in a `T`.
    ///
    /// The model is offered a `submit` tool with `T`'s schema, in place of any `finish`. JSON in an
    /// answer in words is taken too. If that does not fit, the model is told why, twice at most, and
    /// then the error is a [`BadReply`](ErrorKind::BadReply).
    ///
    /// ```
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct City {
    ///     name: String,
    /// }
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), jig_agent::Error> {
    /// let model = jig_llm::Scripted::new().call("submit", serde_json::json!({"name": "Oslo"}));
    /// let mut agent = jig_agent::Agent::new(model, jig_tools::Registry::new());
    /// let city: City = agent.run_for("Name Norway's capital.").await?;
    /// assert_eq!(city.name, "Oslo");
    /// # Ok(())
    /// # }
    /// ```
    pub async fn run_for<T>(&mut self, message: impl Into<String>) -> Result<T, Error>
    where
        T: DeserializeOwned + JsonSchema,
    {
        let plain = taking::<T>();
        let is_object = plain.parameters().get("type").is_some_and(|it| it == "object");
        let submit = Submit(if is_object { plain } else { taking::<Wrapped<T>>() });
        // It stays on offer afterwards, so that later requests still extend this one.
        let offered = &mut self.request.tools;
        offered.retain(|tool| tool.name != FINISH);
        match offered.iter_mut().find(|tool| tool.name == SUBMIT) {
            Some(earlier) => *earlier = spec(&submit),
            None => offered.push(spec(&submit)),
        }
        self.submission = Registry::new().with(submit);

        let (mut answer, mut reasks) = (self.run(message).await?, REASKS);
        loop {
            let fault = match read(&answer, is_object) {
                Ok(value) => return Ok(value),
                Err(fault) => fault,
            };
            if reasks == 0 {
                let model = self.setup.model.name();
                let message = format!("{model} gave no answer of the form asked for: {fault}");
                return Err(jig_llm::Error::new(ErrorKind::BadReply, message).into());
            }
            reasks -= 1;
            answer = self.run(format!("That will not do: {fault}. Call {SUBMIT}.")).await?;
        }
    }
}

fn read<T: DeserializeOwned>(answer: &Answer, is_object: bool) -> Result<T, String> {
    // Even if it parses: 12 may be the start of 1234.
    if answer.is_cut_short {
        return Err("the output limit cut it short, so it has to be briefer".into());
    }
    let text = answer.text.as_str();
    let brackets = text.find(['{', '[']).zip(text.rfind(['}', ']']));
    let bracketed = brackets.and_then(|(start, end)| text.get(start..=end));
    let json = serde_json::from_str(text).ok();
    let json: Value = json.or_else(|| repair_json(bracketed?)).ok_or("it is not JSON")?;
    if !is_object && let Ok(Wrapped { value }) = serde_json::from_value(json.clone()) {
        return Ok(value);
    }
    serde_json::from_value(json).map_err(|error| error.to_string())
}

/// A tool that takes only a `T`.
fn taking<T: DeserializeOwned + JsonSchema>() -> FnTool {
    let description = "Give your final answer. This ends the task.";
    tool(SUBMIT, description, |_: T| async { Ok("") })
}

#[async_trait]
impl Tool for Submit {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn description(&self) -> &str {
        self.0.description()
    }

    fn parameters(&self) -> Value {
        self.0.parameters()
    }

    async fn call(&self, arguments: Value, call: Call) -> Result<Output, jig_tools::Error> {
        let text = arguments.to_string();
        self.0.call(arguments, call).await.map(|_| Output::finish(text))
    }
}
