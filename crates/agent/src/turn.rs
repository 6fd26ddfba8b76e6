//! The loop: ask the model, run its calls, and go round until it answers.

use jig_llm::{ErrorKind, Finish, Message, Reply};
use tokio::sync::watch;

use crate::journal::Step;
use crate::patience::Watch;
use crate::{
    Agent, Answer, Author, Budget, Delta, Error, EventKind, HookContext, Next, Stop, ToolOutcome,
};

const WRAP_UP: &str = "Your budget is nearly spent. \
    Start nothing new: complete what you are doing, and finish.";

/// What lasts for one turn.
pub(crate) struct Turn {
    pub(crate) watch: Watch,
    pub(crate) budget: Budget,
    cancelled: watch::Receiver<()>,
}

impl Turn {
    /// Waits for an interrupt, a cancellation or the end of the time.
    pub(crate) async fn stopped(&self) -> Stop {
        // Each clone sees a cancellation anew, so it lasts for the rest of the turn.
        let mut cancelled = self.cancelled.clone();
        tokio::select! {
            biased;
            stop = self.budget.stopped() => stop,
            Ok(()) = cancelled.changed() => Stop::Cancelled,
        }
    }

    pub(crate) async fn within<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            stop = self.stopped() => Err(stop),
            done = work => Ok(done),
        }
    }
}

impl Agent {
    /// Adds `message` to the conversation, and works until the model answers or a tool ends the turn.
    ///
    /// Dropping the future leaves the conversation whole, as [cancelling](crate::Handle::cancel) does.
    pub async fn run(&mut self, message: impl Into<String>) -> Result<Answer, Error> {
        self.take_over();
        self.unsent.push((Message::user(message), Author::Caller));
        let ended = self.turn().await;
        if self.past().is_over() {
            self.emit(match ended.clone() {
                Ok(answer) => EventKind::Answered { answer },
                Err(error) => EventKind::Halted { error, spent: self.setup.budget.total() },
            });
        }
        ended
    }

    async fn turn(&mut self) -> Result<Answer, Error> {
        let (budget, cancelled) = (self.setup.budget.clone(), self.setup.handle.watch());
        let mut turn = Turn { watch: Watch::default(), budget, cancelled };
        loop {
            let (reply, recorded) = match self.past().next_step() {
                Some(step) => self.recall(step).await?,
                None => (self.ask(&turn).await?, Vec::new()),
            };
            self.last_usage = reply.usage;
            self.compactor.observe(&self.request, reply.prompt_tokens());

            let answer = if reply.message.tool_calls().next().is_some() {
                self.act(reply, recorded, &mut turn).await?
            } else {
                let (text, is_cut_short) = (reply.message.text(), reply.finish == Finish::Length);
                // Providers refuse a conversation that holds an empty message.
                self.request.messages.extend((!text.is_empty()).then_some(reply.message));
                Some(Answer { text, from_tool: false, is_cut_short })
            };
            let Some(answer) = answer.filter(|_| !self.has_mail()) else { continue };
            match self.objection(&answer, &mut turn).await {
                Some(text) => self.unsent.push((Message::user(text), Author::Hook)),
                None => return Ok(answer),
            }
        }
    }

    /// Takes a new step, compacting the conversation if it is too long.
    async fn ask(&mut self, turn: &Turn) -> Result<Reply, Error> {
        self.go_live()?;
        let mail = self.setup.handle.take_messages().into_iter();
        self.unsent.extend(mail.map(|text| (Message::user(text), Author::User)));
        std::mem::take(&mut self.unsent)
            .into_iter()
            .for_each(|(message, by)| self.say(message, by));
        if turn.watch.is_stuck {
            return Err(Stop::Stuck.into());
        }
        for hook in self.setup.hooks.clone() {
            let next = turn.within(hook.before_step(&HookContext::new(self))).await?;
            match next {
                Next::Continue => {}
                Next::Say(text) => self.say(Message::user(text), Author::Hook),
                Next::Stop(stop) => return Err(stop.into()),
            }
        }

        let step = turn.within(async { turn.budget.begin_step() }).await??;
        if !self.was_told_to_wrap_up && turn.budget.is_nearly_spent(self.last_usage) {
            self.was_told_to_wrap_up = true;
            self.say(Message::user(WRAP_UP), Author::Budget);
        }
        let context = self.setup.model.capabilities().context_tokens;
        let mut compacted = self.compactor.fit(&mut self.request, context);
        loop {
            compacted.into_iter().for_each(|event| self.emit(event));
            match self.send(step, turn).await {
                Err(Error::Model(error)) if error.kind() == ErrorKind::ContextOverflow => {
                    compacted = Some(self.compactor.shrink(&mut self.request).ok_or(error)?);
                }
                ended => return ended,
            }
        }
    }

    async fn send(&self, step: u32, turn: &Turn) -> Result<Reply, Error> {
        let model = &self.setup.model;
        self.emit(EventKind::Asked { step, model: model.name().to_owned() });
        let mut on_delta = |delta: jig_llm::Delta<'_>| {
            Delta::of_reply(delta).iter().for_each(|delta| self.delta(delta));
        };
        let reply = turn.within(model.stream(&self.request, &mut on_delta)).await?;
        turn.budget
            .charge(reply.as_ref().map_or_else(|it| it.usage().unwrap_or_default(), |it| it.usage));
        let reply = reply?;
        self.emit(EventKind::Replied { reply: reply.clone(), spent: turn.budget.total() });
        Ok(reply)
    }

    /// Takes a recorded step again. The model is not asked, and no event is repeated.
    async fn recall(&mut self, step: Step) -> Result<(Reply, Vec<ToolOutcome>), Error> {
        // What the model really saw counts, even if the caller now words it differently.
        self.unsent.clear();
        for (message, by) in step.said {
            self.was_told_to_wrap_up |= by == Author::Budget;
            self.request.messages.push(message);
        }
        for hook in &self.setup.hooks {
            hook.before_step(&HookContext::new(self)).await;
        }
        let context = self.setup.model.capabilities().context_tokens;
        for messages in step.compactions {
            // Done again for what the compactor remembers of it.
            let _repeated = (self.compactor.fit(&mut self.request, context))
                .or_else(|| self.compactor.shrink(&mut self.request));
            self.request.messages = messages;
        }
        let budget = &self.setup.budget;
        if step.was_asked {
            budget.recount_step();
        }
        budget.recharge(match &step.ending {
            Ok(reply) => reply.usage,
            Err(Error::Model(error)) => error.usage().unwrap_or_default(),
            Err(_) => Default::default(),
        });
        budget.catch_up(step.spent);
        Ok((step.ending?, step.outcomes))
    }

    /// Why the turn cannot end with `answer`, if it cannot.
    async fn objection(&self, answer: &Answer, turn: &mut Turn) -> Option<String> {
        if let Some(objection) = turn.watch.on_finish(&self.setup.patience) {
            return Some(objection);
        }
        for hook in &self.setup.hooks {
            if let Some(objection) = hook.on_finish(&HookContext::new(self), answer).await {
                return Some(objection);
            }
        }
        None
    }

    fn say(&mut self, message: Message, by: Author) {
        self.emit(EventKind::Prompted { message: message.clone(), by });
        self.request.messages.push(message);
    }

    /// Whether the user has said something that the model has not read.
    fn has_mail(&mut self) -> bool {
        self.past().has_mail().unwrap_or_else(|| self.setup.handle.has_messages())
    }
}
