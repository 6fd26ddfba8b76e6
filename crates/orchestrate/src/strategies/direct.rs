use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jig_llm::Model;
use jig_verify::{Outcome, Report};

use crate::{Conclusion, Error, Job, Strategy, is_question};

const INSTRUCTIONS: &str = include_str!("../prompts/direct.md");
const NO_CHANGE: &str =
    "You have changed no file. Describing a change does not make it: call edit_file.";
const NO_NEW_CHANGE: &str =
    "You have changed nothing since the checks last failed. Call edit_file to fix the cause.";
/// Finding the suspect lines takes another, slower run of the check.
const QUICK_CHECK: Duration = Duration::from_secs(15);
const SUSPECTS_SHOWN: usize = 8;

/// One model works with the tools, and a failing check goes back to it with the assertion.
#[derive(Clone)]
#[must_use]
pub struct Direct {
    model: Arc<dyn Model>,
    context_tokens: usize,
    repairs: u32,
    max_output_tokens: Option<u32>,
}

impl Direct {
    /// The strategy with `model` at work.
    pub fn new(model: impl Model + 'static) -> Self {
        Self { model: Arc::new(model), context_tokens: 3_000, repairs: 4, max_output_tokens: None }
    }

    /// Sets the most tokens of the project's code in the first prompt. The default is 3,000, which
    /// leaves a model with an 8,000-token context room to work.
    pub fn context_tokens(self, context_tokens: usize) -> Self {
        Self { context_tokens, ..self }
    }

    /// Sets how many times unfinished work goes back to the model. The default is 4.
    pub fn repairs(self, repairs: u32) -> Self {
        Self { repairs, ..self }
    }

    /// Caps the length of each reply.
    pub fn max_output_tokens(self, max_output_tokens: Option<u32>) -> Self {
        Self { max_output_tokens, ..self }
    }

    /// However small the window, the code leaves most of it to work in.
    fn code_tokens(&self) -> usize {
        let window = self.model.capabilities().context_tokens;
        let most = window.map_or(usize::MAX, |window| window as usize * 2 / 5);
        self.context_tokens.min(most)
    }

    /// The code comes first and the task last, where a weak model heeds it most.
    async fn first_prompt(&self, job: &Job) -> Result<String, Error> {
        let baseline = job.verifier().baseline();
        let failed = baseline.iter().filter(|report| report.outcome == Outcome::Failed);
        let mut query =
            failed.map(Report::describe).fold(job.goal().to_owned(), |all, one| all + "\n" + &one);
        if job.verifier().first_failure().is_some_and(|report| report.duration < QUICK_CHECK) {
            // An assertion often shares no word with the code that fails it.
            let suspects = job.verifier().suspects(job.scratch()).await?;
            query.extend(
                suspects.iter().take(SUSPECTS_SHOWN).map(|it| format!("\n{}", it.location)),
            );
        }
        let code = job.relevant_code(&query, self.code_tokens());

        let mut sections = vec![code.trim_end().to_owned()];
        if !baseline.is_empty() {
            let results: Vec<String> = baseline.iter().map(Report::describe).collect();
            sections.push(format!("# Checks, before any change\n{}", results.join("\n\n")));
        }
        sections.push(format!("# Task\n{}", job.goal()));
        Ok(sections.join("\n\n").trim_start().to_owned())
    }
}

#[async_trait]
impl Strategy for Direct {
    fn name(&self) -> &str {
        "direct"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        job.stage("finding the relevant code");
        let mut agent = job
            .agent("direct", Arc::clone(&self.model), job.workbench().tools())
            .instructions(INSTRUCTIONS.trim_end())
            .max_output_tokens(self.max_output_tokens);
        let mut answer = agent.run(self.first_prompt(job).await?).await?;

        let original = job.scratch().original();
        let (mut last_seen, mut was_idle) = (original.clone(), false);
        for _ in 0..self.repairs {
            let now = job.scratch().snapshot()?;
            let is_idle = now == last_seen;
            // A model that idles twice, or rambles until it is cut off, will not be talked round.
            let is_hopeless = is_idle && (was_idle || answer.is_cut_short);
            let feedback = if is_hopeless || now == original && is_question(job.goal()) {
                None
            } else if now == original {
                Some(NO_CHANGE.to_owned())
            } else if is_idle {
                Some(NO_NEW_CHANGE.to_owned())
            } else {
                job.assess().await?.feedback.map(|failure| format!("Not done yet. {failure}"))
            };
            let Some(feedback) = feedback else { break };
            (last_seen, was_idle) = (now, is_idle);
            answer = agent.run(feedback).await?;
        }

        let mut conclusion = Conclusion::new(answer.text);
        conclusion.is_answer = is_question(job.goal()) && !conclusion.summary.trim().is_empty();
        if answer.is_cut_short {
            conclusion.warnings.push("the last reply was cut short by the output limit".into());
        }
        let used_tools =
            agent.messages().iter().any(|message| message.tool_calls().next().is_some());
        let is_unchanged = job.scratch().snapshot()? == original;
        if !used_tools && is_unchanged && !is_question(job.goal()) {
            let model = self.model.name();
            conclusion.warnings.push(format!(
                "{model} never called a tool: if its server ignores tools, try text tools (--text-tools)"
            ));
        }
        Ok(conclusion)
    }
}

impl std::fmt::Debug for Direct {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Direct").field("model", &self.model.name()).finish_non_exhaustive()
    }
}
