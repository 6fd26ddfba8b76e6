//! The plot of the share solved against cost, as SVG.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::compare::statistics::share_interval;
use crate::compare::{amount, percent};
use crate::{Report, Summary};

const LEFT: f64 = 52.0;
const WIDTH: f64 = 400.0;
const TOP: f64 = 14.0;
const HEIGHT: f64 = 220.0;

/// What stands for cost: money, or failing that tokens, or failing those time.
type Axis = (&'static str, fn(&Summary) -> Option<f64>);

const AXES: [Axis; 3] = [
    ("US dollars", |it| it.scored_cost),
    ("Tokens", |it| Some(it.metrics.usage.total() as f64)),
    ("Seconds", |it| Some(it.metrics.seconds)),
];

/// A large mark with its interval for each report, and a small one for each repetition.
pub(super) fn write(f: &mut impl Write, reports: &[(&str, &Report)]) -> fmt::Result {
    let mut marks = Vec::new();
    for (side, report) in reports {
        let (mut reps, mut whole) = (BTreeMap::<u32, Summary>::new(), Summary::default());
        for run in report.tasks.iter().filter(|run| run.verdict.is_scored()) {
            reps.entry(run.rep).or_default().add(run);
            whole.add(run);
        }
        marks.extend(reps.into_iter().map(|(rep, summary)| (*side, Some(rep), summary)));
        marks.extend((whole.total > 0).then_some((*side, None, whole)));
    }
    let fits = |(_, of): &Axis| {
        let values: Option<Vec<f64>> = marks.iter().map(|mark| of(&mark.2)).collect();
        values.is_some_and(|values| values.iter().any(|it| *it > 0.0))
    };
    let (unit, of) = AXES.into_iter().find(fits).unwrap_or(AXES[2]);
    let cost = |summary: &Summary| of(summary).unwrap_or(0.0) / summary.total as f64;
    let step = round_up(marks.iter().map(|mark| cost(&mark.2)).fold(0.0, f64::max) * 1.1 / 4.0);
    let (x, y) =
        (|cost: f64| LEFT + WIDTH * cost / (4.0 * step), |share: f64| TOP + HEIGHT * (1.0 - share));

    let (right, bottom) = (LEFT + WIDTH, TOP + HEIGHT);
    write!(f, r#"<svg viewBox="0 0 480 282" role="img" aria-label="Share solved against cost">"#)?;
    for tick in (0..=4).map(f64::from) {
        let (across, down, label) = (x(tick * step), y(tick / 4.0), amount(tick * step));
        write!(f, r#"<path class="grid" d="M{LEFT} {down}H{right}M{across:.1} {TOP}V{bottom}"/>"#)?;
        write!(
            f,
            r#"<text x="{}" y="{}" text-anchor="end">{}%</text>"#,
            LEFT - 12.0,
            down + 4.0,
            tick * 25.0
        )?;
        write!(
            f,
            r#"<text x="{across:.1}" y="{}" text-anchor="middle">{label}</text>"#,
            bottom + 21.0
        )?;
    }
    write!(
        f,
        r#"<text x="{}" y="276" text-anchor="middle">{unit} for one run</text>"#,
        LEFT + WIDTH / 2.0
    )?;
    for (side, rep, summary) in &marks {
        let share = summary.score(0.0).unwrap_or(0.0);
        let (across, down) = (x(cost(summary)), y(share));
        let name =
            rep.map_or_else(|| (*side).to_owned(), |rep| format!("{side}, repetition {rep}"));
        write!(
            f,
            r#"<g class="{side}"><title>{name}: {} at {}</title>"#,
            percent(share),
            amount(cost(summary))
        )?;
        match share_interval(summary.solved, summary.total).filter(|_| rep.is_none()) {
            None => write!(f, r#"<circle class="rep" cx="{across:.1}" cy="{down:.1}" r="3.5"/>"#)?,
            Some([low, high]) => write!(
                f,
                r#"<path d="M{across:.1} {:.1}V{:.1}"/><circle cx="{across:.1}" cy="{down:.1}" r="6"/><text x="{:.1}" y="{:.1}">{side}</text>"#,
                y(low),
                y(high),
                across + 10.0,
                down + 4.0
            )?,
        }
        write!(f, "</g>")?;
    }
    writeln!(f, "</svg>")
}

/// The least round number that is no smaller.
fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    let mut steps = [1.0, 2.0, 2.5, 5.0, 10.0].into_iter().map(|it| it * power);
    steps.find(|step| *step >= value && *step > 0.0).unwrap_or(1.0)
}
