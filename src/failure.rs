//! Errors as the user sees them: one message and an exit status.

use std::process::ExitCode;

use jig_llm::ErrorKind;
use serde::Serialize;

use crate::terminal::Terminal;

/// The answer is no: a run failed, or a provider did.
pub(crate) const NO: u8 = 1;
/// Bad usage, configuration or environment.
const USAGE: u8 = 2;

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    pub(crate) message: String,
    /// The provider's HTTP status.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    /// The class of a model's error.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<ErrorKind>,
    #[serde(skip)]
    exit: u8,
}

impl Failure {
    pub(crate) fn usage(message: impl ToString) -> Self {
        Self { message: message.to_string(), status: None, kind: None, exit: USAGE }
    }

    pub(crate) fn no(message: impl ToString) -> Self {
        Self { message: message.to_string(), status: None, kind: None, exit: NO }
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        self.exit.into()
    }

    pub(crate) fn report(&self, terminal: &Terminal) -> ExitCode {
        if terminal.is_json() {
            terminal.print_json(&serde_json::json!({"error": self}));
        }
        terminal.error(&self.message);
        self.exit_code()
    }
}

impl From<&jig_llm::Error> for Failure {
    fn from(error: &jig_llm::Error) -> Self {
        let exit = if error.kind() == ErrorKind::Config { USAGE } else { NO };
        Self { message: error.to_string(), status: error.status(), kind: Some(error.kind()), exit }
    }
}

impl From<jig_orchestrate::Error> for Failure {
    fn from(error: jig_orchestrate::Error) -> Self {
        Self::from(&error)
    }
}

impl From<&jig_orchestrate::Error> for Failure {
    fn from(error: &jig_orchestrate::Error) -> Self {
        match error {
            jig_orchestrate::Error::Model(error) => error.into(),
            jig_orchestrate::Error::Stopped(stop) => Self::no(stop),
            jig_orchestrate::Error::Unsuitable(why) => Self::no(format!(
                "{why}. Name a failing check with --check, allow it longer with --check-timeout, or name a model that can use tools with --model"
            )),
            other => Self::usage(other),
        }
    }
}
