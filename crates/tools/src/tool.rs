use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

use crate::{Call, Error};

/// Something that a model can ask to have done. [`tool`](crate::tool()) writes one for you.
#[async_trait]
pub trait Tool: Send + Sync {
    /// What the model calls it by: up to 64 letters, digits, `_` and `-`.
    fn name(&self) -> &str;

    /// What it does and when to use it, for the model.
    fn description(&self) -> &str;

    /// The JSON Schema of its arguments.
    fn parameters(&self) -> Value;

    /// The most that a call does. A tool that does not say is taken to write.
    fn effect(&self) -> Effect {
        Effect::Write
    }

    /// How long a call may take, if not as long as the registry allows.
    fn timeout(&self) -> Option<Duration> {
        None
    }

    /// Does it. `arguments` is an object, but a model wrote it, so it may not fit the schema.
    ///
    /// A registry gives each call a thread of its own, so this may block.
    async fn call(&self, arguments: Value, call: Call) -> Result<Output, Error>;
}

macro_rules! forward {
    ($pointer:ident) => {
        #[async_trait]
        impl<T: Tool + ?Sized> Tool for $pointer<T> {
            fn name(&self) -> &str {
                T::name(self)
            }

            fn description(&self) -> &str {
                T::description(self)
            }

            fn parameters(&self) -> Value {
                T::parameters(self)
            }

            fn effect(&self) -> Effect {
                T::effect(self)
            }

            fn timeout(&self) -> Option<Duration> {
                T::timeout(self)
            }

            async fn call(&self, arguments: Value, call: Call) -> Result<Output, Error> {
                T::call(self, arguments, call).await
            }
        }
    };
}

forward!(Arc);
forward!(Box);

/// What a tool does, which decides the roles that get it and whether its calls may overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// Reads or computes, and changes nothing.
    Read,
    /// Reads from the network, and changes nothing.
    Network,
    /// Runs checks that the user chose.
    Check,
    /// Changes files or other state.
    Write,
    /// Runs commands that the model chose.
    Run,
    /// Is carried out by another program, which might do anything.
    External,
}

impl Effect {
    /// Whether calls can run together without one changing what another sees.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Read | Self::Network)
    }
}

/// What a tool tells the model. A string or a JSON value converts into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    text: String,
    is_final: bool,
}

impl Output {
    /// An output that ends the agent's turn, with `text` as its answer.
    pub fn finish(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_final: true }
    }

    /// What the model reads.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether this ends the agent's turn.
    pub fn is_final(&self) -> bool {
        self.is_final
    }
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, is_final: false }
    }
}

impl From<&str> for Output {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Compact JSON, or a string's bare text.
impl From<Value> for Output {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => text.into(),
            other => other.to_string().into(),
        }
    }
}
