//! Reading a plan from whatever a model wrote. A step's number only marks where it starts, so two
//! steps with one number are two steps.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Plan, claims, leaks};

static NUMBERED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let number = r"(?:[Ss](?:tep|TEP) ?([0-9]{1,3})[a-z]?[*_]*(?:[.:)]| [-–—]|$)|\(?([0-9]{1,3})[a-z]?[.:)])";
    Regex::new(&format!(r"^(?:[-*] )?[#*_ ]*{number}[*_]*(?: +|$|([A-Za-z`]))")).ok()
});

/// A plan, and the number that its first step was given.
pub(super) fn parse(text: &str) -> (Plan, usize) {
    let text = from_json(text).unwrap_or_else(|| text.to_owned());
    let stretches = leaks::split(&text);
    let lines = || stretches.iter().flat_map(|it| it.text.lines().map(|line| (line, it.is_leaked)));
    let has_numbers = lines().any(|(line, _)| numbered(line.trim()).is_some());
    let mut reader = Reader { has_numbers, ..Reader::default() };
    // A fence that is never closed must not swallow the steps after it.
    let mut fences = lines().filter(|(line, _)| is_fence(line)).count();
    for (line, is_leaked) in lines() {
        if is_fence(line) {
            fences = fences.saturating_sub(1);
            reader.fence(line, fences > 0);
        } else {
            reader.line(line, is_leaked);
        }
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    has_numbers: bool,
    /// Each step's words, and what was leaked inside it.
    steps: Vec<(String, String)>,
    claims: Vec<String>,
    first_number: Option<usize>,
    step_indent: usize,
    place: Place,
    /// Inside a fence: whether it is a step's code, rather than a wrapping of the plan.
    fence: Option<bool>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Prose,
    Step,
    /// Under a heading such as "Already handled:".
    Claims,
}

impl Reader {
    fn fence(&mut self, line: &str, can_close: bool) {
        let is_code = self.fence.unwrap_or(self.place == Place::Step && can_close);
        self.fence = self.fence.is_none().then_some(is_code);
        if is_code {
            self.extend_step(line);
        }
    }

    fn line(&mut self, line: &str, is_leaked: bool) {
        let (text, indent) = (line.trim(), line.len() - line.trim_start().len());
        if self.fence == Some(true) {
            return self.extend_step(line);
        }
        let is_nested = self.place == Place::Step && indent > self.step_indent + 1;
        let bullet = ["- ", "* ", "• "].iter().find_map(|mark| text.strip_prefix(mark));
        let item = numbered(text).or(bullet.filter(|_| !self.has_numbers).map(|it| (1, it)));
        match item {
            _ if text.is_empty() => {}
            Some((_, claim)) if claims::opens(claim) && !claims::is_heading(claim) => {
                self.claims.push(claim.to_owned());
                self.place = Place::Prose;
            }
            // A number under a heading of claims may be a step after all, so it stays one.
            Some((number, step))
                if !is_nested && (self.place != Place::Claims || self.has_numbers) =>
            {
                self.first_number.get_or_insert(number);
                self.steps.push((step.to_owned(), String::new()));
                (self.place, self.step_indent) = (Place::Step, indent);
            }
            _ if is_leaked && !claims::is_in(text) => {
                if let Some((_, leaked)) = self.steps.last_mut() {
                    leaked.push_str(text);
                }
            }
            _ if claims::is_heading(text) => self.place = Place::Claims,
            _ if self.place == Place::Claims
                || claims::opens(text)
                || !is_nested && claims::is_in(text) =>
            {
                self.claims.push(bullet.unwrap_or(text).to_owned());
            }
            _ if self.place == Place::Step => self.extend_step(line),
            _ => {}
        }
    }

    fn extend_step(&mut self, line: &str) {
        if let Some((step, _)) = self.steps.last_mut() {
            step.push('\n');
            step.push_str(line.trim_end());
        }
    }

    fn finish(self) -> (Plan, usize) {
        let mut plan = Plan::default();
        for (step, leaked) in &self.steps {
            // A step that is nothing but a call still says what to do.
            plan.add_step(if step.trim().is_empty() { leaked } else { step });
        }
        self.claims.iter().for_each(|claim| plan.add_claim(claim));
        (plan, self.first_number.unwrap_or(1))
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_start().strip_prefix("```").is_some_and(|rest| !rest.contains("```"))
}

fn numbered(line: &str) -> Option<(usize, &str)> {
    let found = NUMBERED.as_ref()?.captures(line)?;
    let number = found.get(1).or(found.get(2))?.as_str().parse().ok()?;
    let start = found.get(3).map_or(found.get(0)?.end(), |it| it.start());
    Some((number, line.get(start..)?))
}

/// A plan that came as a JSON list, or an object with one, as numbered lines.
fn from_json(text: &str) -> Option<String> {
    fn words(value: &Value) -> String {
        let join = |parts: Vec<String>| {
            parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": ")
        };
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => join(items.iter().map(words).collect()),
            Value::Object(fields) => join(fields.values().map(words).collect()),
            _ => String::new(),
        }
    }
    let bare = text.trim().trim_matches('`').trim_start_matches("json");
    let value: Value = serde_json::from_str(bare).ok()?;
    let steps = [&value, &value["steps"], &value["plan"]].into_iter().find_map(Value::as_array)?;
    let steps =
        steps.iter().map(words).map(|it| format!("1. {}\n", numbered(&it).map_or(&*it, |it| it.1)));
    let claims = value["already_handled"].as_array().into_iter().flatten();
    Some(steps.chain(claims.map(|it| format!("Already handled: {}\n", words(it)))).collect())
}
