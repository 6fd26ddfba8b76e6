//! Measures a review against labelled findings.
//!
//! ```
//! use jig_review::score::{Label, Score};
//!
//! let label = Label::new("fees.py", 10..=12);
//! let score = Score::new(&[Label::new("fees.py", 13..=13), Label::new("mail.py", 1..=1)], &[label], 2);
//! assert_eq!((score.precision(), score.recall()), (Some(0.5), Some(1.0)));
//! ```

mod cases;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use self::cases::{Case, load};
use crate::{Category, Finding};

/// The place of a fault: one that is known to be there, or one that a review reported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Label {
    /// The file.
    pub path: String,
    /// Its first line.
    pub line: usize,
    /// Its last, if it has several.
    pub end_line: Option<usize>,
    /// If both sides give a category, they must agree.
    pub category: Option<Category>,
}

impl Label {
    /// A label of any category.
    pub fn new(path: impl Into<String>, lines: RangeInclusive<usize>) -> Self {
        let (line, end) = lines.into_inner();
        Self { path: path.into(), line, end_line: Some(end), category: None }
    }

    fn fits(&self, other: &Self, slack: usize) -> bool {
        let reach = |it: &Self| it.end_line.unwrap_or(it.line).saturating_add(slack);
        self.path == other.path
            && self.line <= reach(other)
            && other.line <= reach(self)
            && self.category.zip(other.category).is_none_or(|(a, b)| a == b)
    }
}

impl From<&Finding> for Label {
    fn from(finding: &Finding) -> Self {
        Self { category: Some(finding.category), ..Self::new(&finding.path, finding.lines()) }
    }
}

/// Counts of one case, or the sum of many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Findings that were paired with a label.
    pub matched: usize,
    /// All findings.
    pub found: usize,
    /// All labels.
    pub labelled: usize,
}

impl Score {
    /// Pairs as many findings with labels as it can, each at most once. A pair lies in one file,
    /// at most `slack` lines apart.
    pub fn new(found: &[Label], labels: &[Label], slack: usize) -> Self {
        let fits: Vec<Vec<usize>> = found
            .iter()
            .map(|it| {
                (0..)
                    .zip(labels)
                    .filter(|(_, label)| it.fits(label, slack))
                    .map(|it| it.0)
                    .collect()
            })
            .collect();
        let mut owners = vec![None; labels.len()];
        let paired = (0..found.len())
            .filter(|finding| pair(*finding, &fits, &mut owners, &mut vec![false; labels.len()]));
        Self { matched: paired.count(), found: found.len(), labelled: labels.len() }
    }

    /// The share of findings that are right. `None` with no findings.
    pub fn precision(&self) -> Option<f64> {
        share(self.matched, self.found)
    }

    /// The share of labels that were found. `None` with no labels.
    pub fn recall(&self) -> Option<f64> {
        share(self.matched, self.labelled)
    }

    /// The harmonic mean of the two. `None` with neither findings nor labels.
    pub fn f1(&self) -> Option<f64> {
        share(2 * self.matched, self.found + self.labelled)
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |a, b| Self {
            matched: a.matched + b.matched,
            found: a.found + b.found,
            labelled: a.labelled + b.labelled,
        })
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Finds `finding` a label, moving other findings to other labels if need be.
fn pair(
    finding: usize,
    fits: &[Vec<usize>],
    owners: &mut [Option<usize>],
    seen: &mut [bool],
) -> bool {
    for &label in fits.get(finding).into_iter().flatten() {
        if seen.get_mut(label).is_none_or(|seen| std::mem::replace(seen, true)) {
            continue;
        }
        let owner = owners.get(label).copied().flatten();
        if owner.is_none_or(|owner| pair(owner, fits, owners, seen))
            && let Some(slot) = owners.get_mut(label)
        {
            *slot = Some(finding);
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_label_is_used_once_and_order_does_not_matter() {
        let at = |first, last| Label::new("a", first..=last);
        let labels = [at(1, 1), at(9, 9)];
        assert_eq!(Score::new(&[at(1, 9), at(1, 1)], &labels, 0).matched, 2);
        assert_eq!(Score::new(&[at(1, 1), at(1, 1)], &labels, 0).matched, 1);
        assert_eq!(Score::new(&[at(4, 6)], &labels, 2).matched, 0);
        assert_eq!(Score::new(&[], &labels, 2).precision(), None);
    }
}
