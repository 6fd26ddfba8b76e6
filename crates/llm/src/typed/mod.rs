//! Replies as Rust values.
//!
//! ```
//! use jig_llm::typed::Typed;
//! use jig_llm::{Message, Request, Scripted};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct City {
//!     name: String,
//!     population: u32,
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), jig_llm::Error> {
//! let model = Scripted::new()
//!     .say(r#"{"name": "Oslo", "population": "many"}"#) // asked again, with the fault named
//!     .say(r#"{"name": "Oslo", "population": 720000}"#);
//! let request = Request::new([Message::user("Describe Norway's capital.")]);
//! let city = Typed::<City>::new()?.ask(&model, &request).await?.value;
//! assert_eq!((city.name.as_str(), city.population), ("Oslo", 720_000));
//! # Ok(())
//! # }
//! ```

mod read;

use std::marker::PhantomData;

use jsonschema::Validator;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::layers::Call;
use crate::recovery::add_note;
use crate::{
    Error, ErrorKind, Finish, Message, Model, OnDelta, OutputSchema, Reply, Request, ToolChoice,
    Usage,
};

/// Asks for a `T`, and accepts only an answer that fits its schema.
///
/// The schema goes to the provider's schema mode, if it has one and accepts this schema. It is
/// stated in the prompt as well, since some servers enforce it without showing it to the model.
pub struct Typed<T> {
    form: OutputSchema,
    validator: Validator,
    reasks: u32,
    value: PhantomData<fn() -> T>,
}

/// A value, and how it came.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer<T> {
    /// What was asked for.
    pub value: T,
    /// The reply that held it.
    pub reply: Reply,
    /// What that reply and the rejected ones took together.
    pub usage: Usage,
}

impl<T: DeserializeOwned + JsonSchema> Typed<T> {
    /// Takes the schema from `T`, whose doc comments the model reads too.
    pub fn new() -> Result<Self, Error> {
        Self::from_schema(&T::schema_name(), schemars::schema_for!(T).to_value())
    }
}

impl<T: DeserializeOwned> Typed<T> {
    /// Takes a JSON Schema that is known only at run time. `T` is then usually [`Value`].
    /// Fails if the schema is invalid, or refers to another document.
    pub fn from_schema(name: &str, mut schema: Value) -> Result<Self, Error> {
        let validator = jsonschema::validator_for(&schema).map_err(|error| {
            Error::new(
                ErrorKind::Config,
                format!("the schema is not valid: {}", read::describe(&error)),
            )
        })?;
        if let Some(fields) = schema.as_object_mut() {
            fields.shift_remove("$schema");
        }
        // Providers take only these characters, and only so many.
        let name = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(64);
        let form = OutputSchema::new(name.collect::<String>(), schema);
        Ok(Self { form, validator, reasks: 2, value: PhantomData })
    }

    /// Sets how often the model is told what is wrong and asked again. The default is twice.
    #[must_use]
    pub fn max_reasks(self, reasks: u32) -> Self {
        Self { reasks, ..self }
    }

    /// Asks `model`, which may not call tools meanwhile. If no answer fits, the error is a
    /// [`BadReply`](ErrorKind::BadReply) that holds the last one and the usage of all.
    pub async fn ask(
        &self,
        model: &(impl Model + ?Sized),
        request: &Request,
    ) -> Result<Answer<T>, Error> {
        self.answer(model, request, Call::new(None)).await
    }

    /// As [`ask`](Self::ask), handing over the text as it arrives.
    pub async fn stream(
        &self,
        model: &(impl Model + ?Sized),
        request: &Request,
        on_delta: OnDelta<'_>,
    ) -> Result<Answer<T>, Error> {
        self.answer(model, request, Call::new(Some(on_delta))).await
    }

    async fn answer(
        &self,
        model: &(impl Model + ?Sized),
        request: &Request,
        mut call: Call<'_>,
    ) -> Result<Answer<T>, Error> {
        let mut request = self.prepare(request);
        let (mut usage, mut reasks) = (Usage::default(), self.reasks);
        loop {
            let reply = match call.attempt(model, &request).await {
                Ok(reply) => reply,
                // Schema modes take only some schemas, and some models have none.
                Err(error)
                    if error.kind() == ErrorKind::BadRequest && request.output_schema.is_some() =>
                {
                    request.output_schema = None;
                    continue;
                }
                Err(error) if usage == Usage::default() => return Err(error),
                Err(error) => {
                    usage += error.usage().unwrap_or_else(Usage::unknown);
                    return Err(error.with_usage(usage));
                }
            };
            usage += reply.usage;
            let text = reply.message.text();
            let fault = match read::value(&text, reply.finish == Finish::Length, &self.validator) {
                Ok(value) => return Ok(Answer { value, reply, usage }),
                Err(fault) => fault,
            };
            if reasks == 0 {
                let message =
                    format!("{} gave no answer that fits the schema: {fault}", model.name());
                let error = Error::new(ErrorKind::BadReply, message);
                return Err(error.with_usage(usage).with_partial(reply.message));
            }
            reasks -= 1;
            // Only the words go back: a stray tool call would need a result.
            request.messages.extend((!text.trim().is_empty()).then(|| Message::assistant(text)));
            add_note(
                &mut request,
                &format!("That will not do: {fault}\nSend the corrected JSON alone."),
            );
        }
    }

    fn prepare(&self, request: &Request) -> Request {
        let mut request = request.clone();
        let schema = &self.form.schema;
        add_note(
            &mut request,
            &format!("Answer with JSON alone, which must fit this JSON Schema:\n{schema}"),
        );
        request.output_schema = Some(self.form.clone());
        if !request.tools.is_empty() {
            request.tool_choice = ToolChoice::None;
        }
        request
    }
}

impl<T> std::fmt::Debug for Typed<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Typed").field("form", &self.form).finish_non_exhaustive()
    }
}
