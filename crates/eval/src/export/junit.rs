//! JUnit XML, with one test case for each run.

use std::fmt::{self, Write};

use super::Escaped;
use crate::{Comparison, Report, Verdict};

impl Report {
    /// The runs as JUnit XML. A blocked run is an error, and any other that is not scored is skipped.
    /// Failures say if they are new since `baseline`.
    pub fn junit(&self, baseline: Option<&Report>) -> String {
        let comparison = baseline.map(|it| Comparison::new(it, self));
        fmt::from_fn(|f| write(f, self, comparison.as_ref())).to_string()
    }
}

fn write(f: &mut impl Write, report: &Report, comparison: Option<&Comparison>) -> fmt::Result {
    let (summary, suite) = (report.summary(), Escaped(&report.labels.suite));
    let counts = format!(
        r#"name="{suite}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3}""#,
        summary.total,
        summary.failed,
        summary.blocked,
        summary.no_oracle + summary.already_passing,
        summary.metrics.seconds
    );
    writeln!(
        f,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n<testsuite {counts}>"
    )?;
    let is_repeated = report.tasks.iter().any(|run| run.rep > 1);
    for run in &report.tasks {
        let rep = if is_repeated { format!(" #{}", run.rep) } else { String::new() };
        let (name, seconds) = (Escaped(&run.name), run.metrics.seconds);
        write!(f, r#"<testcase classname="{suite}" name="{name}{rep}" time="{seconds:.3}">"#)?;
        let moved = comparison.iter().flat_map(|it| &it.moved).find(|it| it.name == run.name);
        let message = match moved.filter(|it| !it.improved) {
            Some(it) => format!("{} (the baseline solved {})", run.reason, it.a),
            None => run.reason.clone(),
        };
        let element = match run.verdict {
            Verdict::Solved => None,
            Verdict::Failed => Some("failure"),
            Verdict::Blocked => Some("error"),
            Verdict::NoOracle | Verdict::AlreadyPassing => Some("skipped"),
        };
        if let Some(element) = element {
            let failing = run.failing.join("\n");
            write!(
                f,
                r#"<{element} message="{}">{}</{element}>"#,
                Escaped(&message),
                Escaped(&failing)
            )?;
        }
        writeln!(f, "</testcase>")?;
    }
    if let Some(comparison) = comparison {
        writeln!(f, "<system-out>{}</system-out>", Escaped(&comparison.to_string()))?;
    }
    writeln!(f, "</testsuite>\n</testsuites>")
}
