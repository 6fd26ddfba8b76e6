//! A comparison in words.

use std::fmt::{self, Display};

use super::{Comparison, Delta, Finding, Tally, some_of};
use crate::LabelChange;

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A number with about three figures that matter.
pub(crate) fn amount(value: f64) -> String {
    let places = [100.0, 10.0, 1.0, 0.1].iter().take_while(|it| value.abs() < **it).count();
    if value == 0.0 { "0".into() } else { format!("{value:.places$}") }
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, amount(value))
}

impl Delta {
    /// The name, both values, the difference, and how sure that is.
    pub(crate) fn cells(&self) -> [String; 5] {
        let certainty = match self.interval {
            _ if self.delta == 0.0 => String::new(),
            Some([low, high]) if low <= 0.0 && high >= 0.0 => "within noise".into(),
            Some([low, high]) => format!("{} to {}", signed(low), signed(high)),
            None => "too few tasks to tell".into(),
        };
        let name = if self.name == "cost" { "cost ($)" } else { &self.name };
        [name.into(), amount(self.a), amount(self.b), signed(self.delta), certainty]
    }
}

impl Comparison {
    /// The finding, and the figures behind it.
    pub(crate) fn headline(&self) -> [String; 2] {
        let finding = match self.finding {
            Finding::Better => "B is better",
            Finding::Worse => "B is worse",
            Finding::WithinNoise => "The difference is within noise",
            Finding::Incomparable => "There is nothing to compare",
        };
        let Some(Delta { a, b, delta, interval: Some([low, high]), .. }) = self.solved else {
            return [finding.into(), "no task is scored in both".into()];
        };
        let [delta, low, high] = [delta, low, high].map(|it| it * 100.0);
        let p =
            if self.p_value < 0.001 { "< 0.001".into() } else { format!("= {:.3}", self.p_value) };
        let (a, b, tasks) = (percent(a), percent(b), self.tasks);
        let tasks = if tasks == 1 { "1 task".into() } else { format!("{tasks} tasks") };
        let figures = format!(
            "solved {a} → {b} on {tasks}, {delta:+.1} points (95% interval {low:+.1} to {high:+.1}), p {p}"
        );
        [finding.into(), figures]
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.solved, self.scored)
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |text: &str| text.replace('\n', "\\n");
        let [finding, figures] = self.headline();
        writeln!(f, "{finding}: {figures}")?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {}", line(warning)))?;
        writeln!(
            f,
            "\n{}",
            if self.labels.is_empty() { "The labels are the same." } else { "Labels" }
        )?;
        for [name, a, b] in self.labels.iter().map(LabelChange::cells) {
            writeln!(f, "  {}: {} → {}", line(name), line(a), line(b))?;
        }
        writeln!(
            f,
            "\n{}",
            if self.moved.is_empty() { "No task moved." } else { "Tasks that moved" }
        )?;
        for task in &self.moved {
            let (sign, now) =
                if task.improved { ('+', "passes more often") } else { ('-', "fails more often") };
            writeln!(f, "  {sign} {}: {} → {}", line(&task.name), task.a, task.b)?;
            match task.flipped.is_empty() {
                true => writeln!(f, "      {}", line(&task.reason))?,
                false => writeln!(f, "      {now}: {}", line(&some_of(&task.flipped)))?,
            }
        }
        if self.metrics.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n{:26}{:>10}{:>10}{:>10}  95% interval", "For one run", "A", "B", "change")?;
        for [name, a, b, delta, certainty] in self.metrics.iter().map(Delta::cells) {
            writeln!(
                f,
                "{}",
                format!("  {name:24}{a:>10}{b:>10}{delta:>10}  {certainty}").trim_end()
            )?;
        }
        Ok(())
    }
}
