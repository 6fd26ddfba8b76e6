//! Asking someone before a call runs.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use crate::{Effect, Role};

/// A call that waits for someone's consent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approval {
    /// The tool's real name.
    pub tool: String,
    /// The arguments as the tool will get them. A model wrote them: escape them for display.
    pub arguments: Value,
    /// What the tool does.
    pub effect: Effect,
    /// Who is calling.
    pub role: Role,
}

impl Approval {
    /// The implementer's call of a tool that writes, for testing an [`Approver`].
    pub fn new(tool: impl Into<String>, arguments: Value) -> Self {
        Self { tool: tool.into(), arguments, effect: Effect::Write, role: Role::Implementer }
    }
}

/// Decides the calls that a [`Policy`](crate::Policy) marks [`Ask`](crate::Permission::Ask). Any
/// `Fn(&Approval) -> bool` is one.
///
/// The calls of a turn are asked about one at a time, and the wait does not count against a
/// tool's time limit. It runs in the caller's task, so a prompt should await and not block.
#[async_trait]
pub trait Approver: Send + Sync {
    /// Whether this one call may run.
    async fn approve(&self, request: &Approval) -> bool;
}

#[async_trait]
impl<F: Fn(&Approval) -> bool + Send + Sync> Approver for F {
    async fn approve(&self, request: &Approval) -> bool {
        self(request)
    }
}

#[async_trait]
impl<T: Approver + ?Sized> Approver for Arc<T> {
    async fn approve(&self, request: &Approval) -> bool {
        (**self).approve(request).await
    }
}

#[async_trait]
impl Approver for Box<dyn Approver> {
    async fn approve(&self, request: &Approval) -> bool {
        (**self).approve(request).await
    }
}
