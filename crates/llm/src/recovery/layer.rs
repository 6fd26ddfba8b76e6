use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::filter::Filter;
use super::mend::is_empty;
use super::{leaks, mend, reask, text_tools};
use crate::layers::{Call, layer};
use crate::{Api, Capabilities, Error, ErrorKind, Finish, Model, Part, Reply, Request};

/// [Mends](mend) each reply, and asks again with a changed request when one is of no use.
///
/// A stream's reader gets tagged reasoning as reasoning, and never sees the markup of a call.
///
/// | Fault | The next request |
/// | --- | --- |
/// | [`ReasoningOverflow`](ErrorKind::ReasoningOverflow) | Has less effort, and asks for that in words. The cap is never raised |
/// | [`EmptyReply`](ErrorKind::EmptyReply) | Ends by saying so |
/// | [`CapTooHigh`](ErrorKind::CapTooHigh) | Has the cap that the provider named |
/// | [`ToolsUnsupported`](ErrorKind::ToolsUnsupported) | Uses [text tools](Self::text_tools), as do all later ones |
#[derive(Debug)]
pub struct Recovery<M> {
    model: M,
    reasks: u32,
    keeps_empty: bool,
    uses_text_tools: AtomicBool,
}

impl<M: Model> Recovery<M> {
    /// Asks again up to twice. Uses text tools if `model` says that it takes none.
    pub fn new(model: M) -> Self {
        let uses_text_tools = (!model.capabilities().tools).into();
        Self { model, reasks: 2, keeps_empty: false, uses_text_tools }
    }

    /// Sets how often one call may be asked again.
    #[must_use]
    pub fn max_reasks(self, reasks: u32) -> Self {
        Self { reasks, ..self }
    }

    /// Sets whether an empty answer is returned as it is, with a warning. One whose cap was taken
    /// by reasoning is still asked for again, and one that a filter withheld is still an error.
    #[must_use]
    pub fn keep_empty(self, keeps_empty: bool) -> Self {
        Self { keeps_empty, ..self }
    }

    /// Sets whether to describe the tools in the prompt and write calls and results as text even
    /// though the model says that it takes tools, as for a server that ignores [`Request::tools`].
    /// Callers still see ordinary tool calls.
    #[must_use]
    pub fn text_tools(self, text_tools: bool) -> Self {
        Self { uses_text_tools: (text_tools || !self.model.capabilities().tools).into(), ..self }
    }

    fn describe(&self) -> (&str, Capabilities) {
        (self.model.name(), Capabilities { tools: true, ..self.model.capabilities() })
    }

    async fn answer(&self, original: &Request, mut call: Call<'_>) -> Result<Reply, Error> {
        let (name, mut request) = (self.model.name(), Cow::Borrowed(original));
        let (mut reasks, mut warnings, mut cause) = (self.reasks, Vec::new(), None::<Error>);
        loop {
            let is_text = self.uses_text_tools.load(Relaxed);
            let error = match self.attempt(&request, is_text, &mut call).await {
                Ok(mut reply) => match self.fault(&request, &mut reply, reasks > 0) {
                    Some(error) => error,
                    None => {
                        reply.warnings.append(&mut warnings);
                        return Ok(settle(reply, request.messages != original.messages));
                    }
                },
                Err(error)
                    if error.kind() == ErrorKind::ToolsUnsupported
                        && !is_text
                        && text_tools::encode(&request) != *request =>
                {
                    self.uses_text_tools.store(true, Relaxed);
                    warnings.push(format!("{name} takes no tools, so they are written as text"));
                    continue;
                }
                // What is wrong is the change, of which the caller knows nothing.
                Err(error) if error.kind() == ErrorKind::BadRequest => {
                    return Err(cause.unwrap_or(error));
                }
                Err(error) => error,
            };
            let change = if reasks > 0 { reask::change(&request, &error) } else { None };
            let Some((changed, how)) = change else { return Err(error) };
            warnings.push(format!("{name}: {how}"));
            (request, reasks, cause) = (Cow::Owned(changed), reasks - 1, Some(error));
        }
    }

    /// Why `reply` cannot be returned, if it cannot.
    fn fault(&self, request: &Request, reply: &mut Reply, may_reask: bool) -> Option<Error> {
        let name = self.model.name();
        let error = reask::fault(name, request, reply)?;
        if !is_empty(&reply.message) {
            // Words with no call are still better than nothing.
            return may_reask.then_some(error);
        }
        match reask::mere_emptiness(name, reply, &error).filter(|_| self.keeps_empty) {
            Some(warning) => {
                reply.warnings.push(warning);
                None
            }
            None => Some(error),
        }
    }

    async fn attempt(
        &self,
        request: &Request,
        is_text: bool,
        call: &mut Call<'_>,
    ) -> Result<Reply, Error> {
        let encoded = is_text.then(|| text_tools::encode(request));
        let sent = encoded.as_ref().unwrap_or(request);
        let Some(mut reader) = call.begin() else {
            let mut reply = self.model.complete(sent).await?;
            mend(request, &mut reply);
            return Ok(reply);
        };
        let mut filter = Filter::new(leaks::are_possible(request));
        let mut reply = self.model.stream(sent, &mut |it| filter.push(it, &mut reader)).await?;
        mend(request, &mut reply);
        filter.finish(&reply.message.text(), &mut reader);
        Ok(reply)
    }
}

layer!(Recovery);

fn settle(mut reply: Reply, had_note: bool) -> Reply {
    if reply.finish == Finish::ToolCalls && reply.message.tool_calls().next().is_none() {
        reply.finish = Finish::Stop;
    }
    // Anthropic ties reasoning to the messages before it, and the caller's do not hold the note.
    for part in reply.message.parts.iter_mut().filter(|_| had_note) {
        if let Part::Reasoning(reasoning) = part {
            reasoning.opaque.take_if(|opaque| opaque.api == Some(Api::Messages));
        }
    }
    reply
}
