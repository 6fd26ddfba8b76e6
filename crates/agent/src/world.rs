use serde_json::Value;

use crate::ToolOutcome;

/// What an agent's tools change, such as a folder of files. A resumed agent does not call its tools
/// again, so what they changed has to be recorded and redone.
pub trait World: Send + Sync {
    /// Runs before a call that may change something. The function that it returns runs after the
    /// call, and describes the change, if there is one.
    fn watch(&self) -> Box<dyn FnOnce() -> Option<Value> + Send>;

    /// Makes a recorded change again, or says why it does not fit.
    fn redo(&self, change: &Value) -> Result<(), String>;

    /// Whether a recorded call of `tool` runs again after all, so that the tool can rebuild what it
    /// keeps in memory. That suits only a tool that touches nothing but this world, and always does
    /// the same.
    fn is_repeated(&self, _tool: &str, _recorded: &ToolOutcome) -> bool {
        false
    }
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<T: World + ?Sized> World for $pointer {
            fn watch(&self) -> Box<dyn FnOnce() -> Option<Value> + Send> {
                T::watch(self)
            }

            fn redo(&self, change: &Value) -> Result<(), String> {
                T::redo(self, change)
            }

            fn is_repeated(&self, tool: &str, recorded: &ToolOutcome) -> bool {
                T::is_repeated(self, tool, recorded)
            }
        }
    };
}

forward!(std::sync::Arc<T>);
forward!(Box<T>);
