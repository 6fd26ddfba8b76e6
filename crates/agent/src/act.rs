//! Runs the tool calls of one reply.

use std::borrow::Cow;

use jig_llm::{Finish, Message, Part, Reply, ToolCall, ToolResult};
use jig_tools::{Approval, Effect, ErrorKind, Output, Update};

use crate::patience::Did;
use crate::turn::Turn;
use crate::{Agent, Answer, Delta, Error, EventKind, HookContext, Stop, ToolOutcome};

const CUT_SHORT: &str = "not run: your reply hit the output limit. Send a shorter call";
const NOT_FINISHED: &str =
    "Not finished: a call in this same reply failed. Mend that, or finish again.";
const ABANDONED: &str = "cancelled: the turn was abandoned";

type Ended = Result<Output, jig_tools::Error>;

impl Agent {
    /// Gives every call a result, from `recorded` as far as that goes. Returns the answer if a tool
    /// ends the turn.
    pub(crate) async fn act(
        &mut self,
        reply: Reply,
        recorded: Vec<ToolOutcome>,
        turn: &mut Turn,
    ) -> Result<Option<Answer>, Error> {
        let calls: Vec<ToolCall> = reply.message.tool_calls().cloned().collect();
        self.request.messages.extend([reply.message, stand_ins(&calls)]);

        let mut outcomes = Vec::new();
        for (call, outcome) in calls.iter().zip(recorded) {
            self.redo(call, &outcome).await?;
            outcome.spent.into_iter().for_each(|spent| self.setup.budget.catch_up_totals(spent));
            self.advise(call, &outcome, turn).await;
            self.deliver(call, outcome, &mut outcomes);
        }
        let cut_short = calls.last().filter(|_| reply.finish == Finish::Length);
        while let Some(rest @ [_, ..]) = calls.get(outcomes.len()..) {
            self.go_live()?;
            // Calls that only read run together; any other runs alone, so that its change is its own.
            let reads = rest.iter().take_while(|call| self.only_reads(call)).count();
            let batch = rest.get(..reads.max(1)).unwrap_or(rest);
            let world = self.setup.world.as_ref().filter(|_| reads == 0);
            let watching = world.map(|world| world.watch());
            let delegations = turn.budget.delegations();
            let ended = self.call(batch, cut_short, turn).await;
            let mut change = watching.and_then(|changed| changed());
            // An agent that has answered as a tool is not replayed, so its spending is noted here.
            let spent = (turn.budget.delegations() != delegations).then(|| turn.budget.totals());

            for (call, ended) in batch.iter().zip(ended) {
                let mut outcome = ToolOutcome::new(call, ended);
                (outcome.change, outcome.spent) = (change.take(), spent);
                outcome.advice = self.advise(call, &outcome, turn).await;
                if is_undone(outcomes.iter().chain([&outcome])) && !is_undone(outcomes.iter()) {
                    outcome.advice.push(NOT_FINISHED.into());
                }
                self.emit(EventKind::ToolFinished(outcome.clone()));
                self.deliver(call, outcome, &mut outcomes);
            }
        }

        let last_word = outcomes.iter().rfind(|it| it.is_final);
        let last_word = last_word.filter(|_| !is_undone(outcomes.iter()));
        let text = last_word.map(|it| it.result.text.clone());
        Ok(text.map(|text| Answer { text, from_tool: true, is_cut_short: false }))
    }

    async fn call(
        &self,
        calls: &[ToolCall],
        cut_short: Option<&ToolCall>,
        turn: &Turn,
    ) -> Vec<Ended> {
        let (mut settled, mut allowed) = (Vec::new(), Vec::new());
        for call in calls {
            self.emit(EventKind::ToolStarted { call: call.clone() });
            let is_cut_short = cut_short.is_some_and(|it| std::ptr::eq(it, call));
            let ended = turn.within(self.intercept(call, is_cut_short)).await;
            let ended = ended.unwrap_or_else(|stop| Some(Err(cancelled(stop))));
            allowed.extend(ended.is_none().then_some(call));
            settled.push(ended);
        }

        let requests: Vec<_> =
            allowed.iter().map(|it| (it.name.clone(), it.arguments.clone())).collect();
        let listener = |position: usize, update: Update<'_>| {
            if let (Update::Progress(text), Some(call)) = (update, allowed.get(position)) {
                self.delta(&Delta::Progress { call_id: call.id.clone(), text: text.to_owned() });
            }
        };
        let stop = async { _ = turn.stopped().await };
        let ran = self.setup.tools.call_all(requests, stop, listener).await;
        let stop = turn.within(async {}).await.err();
        let mut ran = ran.into_iter().map(|ended| match (ended, stop) {
            (Err(error), Some(stop)) if error.kind() == ErrorKind::Cancelled => {
                Err(cancelled(stop))
            }
            (ended, _) => ended,
        });
        let missing = || Err(cancelled(Stop::Cancelled));
        settled.into_iter().map(|it| it.or_else(|| ran.next()).unwrap_or_else(missing)).collect()
    }

    /// The result of a call that must not reach the registry.
    async fn intercept(&self, call: &ToolCall, is_cut_short: bool) -> Option<Ended> {
        if is_cut_short {
            return Some(Err(jig_tools::Error::malformed(CUT_SHORT).because("cut_short")));
        }
        let (context, meant) = (HookContext::amid_calls(self), self.as_meant(call));
        for hook in &self.setup.hooks {
            if let Err(why) = hook.before_tool(&context, &meant).await {
                return Some(Err(jig_tools::Error::refused(why).because("hook")));
            }
        }
        if self.submission.get(&call.name).is_some() {
            return Some(self.submission.call(&call.name, call.arguments.clone()).await);
        }
        Some(self.compactor.recall(call)?.map(Output::from).map_err(jig_tools::Error::malformed))
    }

    /// Brings the world to where a recorded call left it.
    async fn redo(&self, call: &ToolCall, outcome: &ToolOutcome) -> Result<(), Error> {
        let Some(world) = &self.setup.world else { return Ok(()) };
        let name = self.setup.tools.get(&call.name).map(|tool| tool.name());
        if name.is_some_and(|name| world.is_repeated(name, outcome)) {
            // It was approved the first time, and the model gets the result that it got then.
            let (tools, watching) = (self.setup.tools.clone().approver(approved), world.watch());
            let _ = tools.call(&call.name, call.arguments.clone()).await;
            match watching() {
                None => {}
                change if change == outcome.change => return Ok(()),
                _ => return Err(Error::Diverged(format!("{} now has another effect", call.name))),
            }
        }
        outcome.change.iter().try_for_each(|change| world.redo(change)).map_err(Error::Diverged)
    }

    async fn advise(&self, call: &ToolCall, outcome: &ToolOutcome, turn: &mut Turn) -> Vec<String> {
        let did = match outcome.failure {
            Some(ErrorKind::Cancelled) => return Vec::new(),
            Some(ErrorKind::Refused | ErrorKind::Malformed) => Did::Nothing,
            Some(_) => Did::Fail,
            None if !outcome.is_final && self.only_reads(call) => Did::Read(self.can_act()),
            None => Did::Work,
        };
        let mut advice = Vec::new();
        let (context, meant) = (HookContext::amid_calls(self), self.as_meant(call));
        for hook in &self.setup.hooks {
            advice.extend(hook.after_tool(&context, &meant, outcome).await);
        }
        advice.extend(turn.watch.count(&self.setup.patience, call, did));
        advice
    }

    /// The registry runs `Refund` as `refund`, so a hook that goes by the name must see the latter.
    fn as_meant<'a>(&self, call: &'a ToolCall) -> Cow<'a, ToolCall> {
        let tool = self.submission.get(&call.name).or_else(|| self.setup.tools.get(&call.name));
        let mut meant = Cow::Borrowed(call);
        if let Some(tool) = tool.filter(|tool| tool.name() != call.name) {
            meant.to_mut().name = tool.name().to_owned();
        }
        meant
    }

    /// Puts the next result in place of its stand-in.
    fn deliver(&mut self, call: &ToolCall, outcome: ToolOutcome, delivered: &mut Vec<ToolOutcome>) {
        let results = self.request.messages.last_mut();
        if let Some(slot) = results.and_then(|message| message.parts.get_mut(delivered.len())) {
            *slot = Part::ToolResult(as_delivered(call, &outcome));
        }
        delivered.push(outcome);
    }

    /// A call of an unknown tool is refused, so it changes nothing either.
    fn only_reads(&self, call: &ToolCall) -> bool {
        self.setup.tools.get(&call.name).is_none_or(|tool| tool.effect().is_read_only())
    }

    fn can_act(&self) -> bool {
        let acts = |effect: Effect| !effect.is_read_only() && effect != Effect::Check;
        self.setup.tools.iter().any(|tool| acts(tool.effect()))
    }
}

/// Results that keep the conversation whole if the turn is abandoned.
pub(crate) fn stand_ins(calls: &[ToolCall]) -> Message {
    Message::results(calls.iter().map(|it| it.result(Err(ABANDONED.into()))))
}

/// A call's result as the model reads it.
pub(crate) fn as_delivered(call: &ToolCall, outcome: &ToolOutcome) -> ToolResult {
    let mut result = outcome.result.clone();
    if outcome.is_final && is_echo(call, &result.text) {
        if outcome.advice.iter().any(|advice| advice == NOT_FINISHED) {
            result.text = outcome.advice.join("\n\n");
            return result;
        }
        result.text = "ok".into();
    }
    result.text.extend(outcome.advice.iter().flat_map(|advice| ["\n\n", advice]));
    result
}

/// A model that finishes in the same breath as a failed call has not seen the failure yet.
fn is_undone<'a>(mut outcomes: impl Iterator<Item = &'a ToolOutcome> + Clone) -> bool {
    outcomes.clone().any(|it| it.is_final) && outcomes.any(|it| it.failure.is_some())
}

/// Whether `text` only repeats what the model wrote, which would be paid for in every later request.
fn is_echo(call: &ToolCall, text: &str) -> bool {
    let mut values = call.arguments.as_object().into_iter().flat_map(|fields| fields.values());
    values.any(|value| value == text)
        || serde_json::from_str(text).is_ok_and(|json: serde_json::Value| json == call.arguments)
}

fn approved(_: &Approval) -> bool {
    true
}

fn cancelled(stop: Stop) -> jig_tools::Error {
    jig_tools::Error::of(ErrorKind::Cancelled, format!("cancelled: {stop}"))
}
