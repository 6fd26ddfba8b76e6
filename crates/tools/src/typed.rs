use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Call, Effect, Error, Output, Tool, arguments, names, schema};

/// Serde quotes a wrong value whole, which may be a file's content.
const MOST_PROBLEM_BYTES: usize = 400;

/// Makes a tool from an async function of one struct.
///
/// The struct gives the schema, with its fields' doc comments as descriptions. Arguments that do
/// not fit it go back to the model, naming the field, and `run` is not called. A tool with no
/// arguments takes `()`.
pub fn tool<A, F, Running, O>(
    name: impl Into<String>,
    description: impl Into<String>,
    run: F,
) -> FnTool
where
    A: DeserializeOwned + JsonSchema,
    F: Fn(A) -> Running + Send + Sync + 'static,
    Running: Future<Output = Result<O, Error>> + Send + 'static,
    O: Into<Output>,
{
    tool_with(name, description, move |arguments, _| run(arguments))
}

/// Like [`tool()`], for a function that works on shared state. Each call gets a clone of `state`.
///
/// ```
/// use std::sync::{Arc, Mutex};
///
/// let tickets = Arc::new(Mutex::new(0));
/// let next = jig_tools::tool_on(tickets, "next", "Draws a ticket.", |tickets, ()| async move {
///     let mut drawn = tickets.lock().unwrap();
///     *drawn += 1;
///     Ok(drawn.to_string())
/// });
/// ```
pub fn tool_on<S, A, F, Running, O>(
    state: S,
    name: impl Into<String>,
    description: impl Into<String>,
    run: F,
) -> FnTool
where
    S: Clone + Send + Sync + 'static,
    A: DeserializeOwned + JsonSchema,
    F: Fn(S, A) -> Running + Send + Sync + 'static,
    Running: Future<Output = Result<O, Error>> + Send + 'static,
    O: Into<Output>,
{
    tool(name, description, move |arguments| run(state.clone(), arguments))
}

/// Like [`tool()`], for a function that reports progress or watches for cancellation.
///
/// ```
/// use jig_tools::{Call, Effect, tool_with};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Sum {
///     up_to: u32,
/// }
///
/// let sum = tool_with("sum", "Adds 1 to n.", |it: Sum, call: Call| async move {
///     call.progress("adding");
///     let terms = (1..=it.up_to).take_while(|_| !call.is_cancelled());
///     Ok(terms.map(u64::from).sum::<u64>().to_string())
/// })
/// .with_effect(Effect::Read);
/// ```
pub fn tool_with<A, F, Running, O>(
    name: impl Into<String>,
    description: impl Into<String>,
    run: F,
) -> FnTool
where
    A: DeserializeOwned + JsonSchema,
    F: Fn(A, Call) -> Running + Send + Sync + 'static,
    Running: Future<Output = Result<O, Error>> + Send + 'static,
    O: Into<Output>,
{
    let mut parameters = schema::of::<A>();
    // Serde reads `()` and a unit struct from null, but a call's arguments are always an object.
    let is_unit = parameters["type"] == "null";
    if is_unit {
        parameters["type"] = "object".into();
    }
    let start = move |tool: &FnTool, arguments: Value, call| {
        let (arguments, ignored) = match arguments {
            Value::Object(fields) if is_unit => {
                (tool.parse(Value::Null)?.0, fields.into_iter().map(|(name, _)| name).collect())
            }
            arguments => tool.parse(arguments)?,
        };
        let running = run(arguments, call);
        Ok((async move { running.await.map(Into::into) }.boxed(), ignored))
    };
    FnTool::new(name.into(), description.into(), parameters, Box::new(start))
}

/// A [`Tool`] made by [`tool()`], [`tool_on`] or [`tool_with`].
pub struct FnTool {
    name: String,
    description: String,
    parameters: Value,
    effect: Effect,
    timeout: Option<Duration>,
    start: Box<Start>,
}

type Start = dyn Fn(&FnTool, Value, Call) -> Result<Started, Error> + Send + Sync;
/// The running function, and the arguments that it has no use for.
type Started = (BoxFuture<'static, Result<Output, Error>>, Vec<String>);

impl FnTool {
    fn new(name: String, description: String, parameters: Value, start: Box<Start>) -> Self {
        Self { name, description, parameters, effect: Effect::Write, timeout: None, start }
    }

    /// A tool whose function checks the arguments itself.
    #[cfg(feature = "mcp")]
    pub(crate) fn untyped(
        name: String,
        description: String,
        parameters: Value,
        run: impl Fn(Value, Call) -> BoxFuture<'static, Result<Output, Error>> + Send + Sync + 'static,
    ) -> Self {
        let start = move |_: &Self, arguments, call| Ok((run(arguments, call), Vec::new()));
        Self::new(name, description, parameters, Box::new(start))
    }

    /// Says what the tool does. Otherwise it is taken to write.
    #[must_use]
    pub fn with_effect(mut self, effect: Effect) -> Self {
        self.effect = effect;
        self
    }

    /// Gives the tool a time limit in place of the registry's.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    fn parse<A: DeserializeOwned>(&self, mut arguments: Value) -> Result<(A, Vec<String>), Error> {
        let (parsed, ignored) = loop {
            let mut ignored = Vec::new();
            let mut note = |path: serde_ignored::Path<'_>| ignored.push(path.to_string());
            let watched = serde_ignored::Deserializer::new(&arguments, &mut note);
            let parsed = serde_path_to_error::deserialize(watched);
            let at_fault = parsed.as_ref().err().map(|error| error.path().to_string());
            if !at_fault
                .is_some_and(|name| arguments::unquote(&mut arguments, &name, &self.parameters))
            {
                break (parsed, ignored);
            }
        };
        // Running without an option that was only misspelt could do what the model ruled out.
        let misspelt = ignored.iter().find_map(|name| {
            let known = arguments::properties(&self.parameters)?.keys().map(String::as_str);
            let absent = known.filter(|known| arguments.get(known).is_none());
            let meant = names::nearest(name, absent).filter(|_| arguments.get(name).is_some())?;
            Some(format!("unknown field `{name}`; did you mean `{meant}`"))
        });
        let problem = match (misspelt, parsed) {
            (None, Ok(parsed)) => return Ok((parsed, ignored)),
            (Some(problem), _) => problem,
            (None, Err(error)) => names::shortened(&error.to_string(), MOST_PROBLEM_BYTES),
        };
        Err(arguments::rejected(&self.name, &problem, &self.parameters))
    }
}

#[async_trait]
impl Tool for FnTool {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn parameters(&self) -> Value {
        self.parameters.clone()
    }

    fn effect(&self) -> Effect {
        self.effect
    }

    fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    async fn call(&self, arguments: Value, call: Call) -> Result<Output, Error> {
        let (running, ignored) = (self.start)(self, arguments, call)?;
        let noted = |text: &str| {
            let (text, ignored) = (text.trim_end_matches('\n'), ignored.join(", "));
            format!("{text}\n[ignored unknown arguments: {}]", names::echo(&ignored))
        };
        match running.await {
            outcome if ignored.is_empty() => outcome,
            Ok(output) if output.is_final() => Ok(output),
            Ok(output) => Ok(noted(output.text()).into()),
            Err(error) => Err(error.reworded(noted)),
        }
    }
}

impl std::fmt::Debug for FnTool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FnTool").field("name", &self.name).finish_non_exhaustive()
    }
}
