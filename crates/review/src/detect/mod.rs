//! Finds faults in a snapshot, and judges earlier ones. Nothing here writes anywhere.

mod conversation;
mod gates;
mod parts;
mod prompt;
mod validate;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jig_agent::Agent;
use jig_context::Index;
use jig_llm::{ErrorKind, Model};
use jig_tools::{Role, Workbench};

pub(crate) use self::conversation::{Intent, answer, classify};
use self::validate::{Report, Validator, Verdicts};
use crate::command::Options;
use crate::finding::rank;
use crate::identity::{is_duplicate, relocate};
use crate::ledger::Ledger;
use crate::marker::CardMarker;
use crate::session::Session;
use crate::text::clip;
use crate::{Dropped, FileDiff, Finding, Omission, Snapshot, Source, State, Unreviewed};

const MOST_PARTS: usize = 20;
const MOST_PART_BYTES: usize = 40_000;
const RECHECKED_AT_ONCE: usize = 10;
/// What the card's marker has room for.
const MOST_REMEMBERED_PIECES: usize = 1_200;
const MOST_LISTED_FILES: usize = 30;

/// How much a model looks at. The gates always see everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The pieces of the diff that it has not seen, and the open findings if the head is new.
    New,
    /// The whole diff, and the open findings.
    All,
    /// The open findings alone.
    Open,
}

#[derive(Debug, Default)]
pub(crate) struct Analysis {
    /// Best first. An id is only the model's claim.
    pub(crate) findings: Vec<Finding>,
    /// The state of earlier findings, by id, where a recheck established one.
    pub(crate) verdicts: BTreeMap<String, State>,
    /// Whether a fault that the gates do not report is known to be absent.
    pub(crate) gates_saw_all: bool,
    pub(crate) summary: String,
    pub(crate) unreviewed: Vec<Unreviewed>,
    pub(crate) dropped: Vec<Dropped>,
    pub(crate) rules: Vec<String>,
    pub(crate) progress: CardMarker,
}

struct Detector<'a> {
    session: &'a Session<'a>,
    snapshot: &'a Snapshot,
    ledger: &'a Ledger,
    validator: Validator<'a>,
    analysis: Analysis,
}

pub(crate) async fn analyse(
    session: &Session<'_>,
    snapshot: &Snapshot,
    ledger: &Ledger,
    depth: Depth,
    options: Options,
) -> Analysis {
    let (rules, safe) = (&session.rules, &session.safe);
    let suggests = options.suggested_changes.unwrap_or(rules.suggestions);
    let validator = Validator { snapshot, rules, safe, suggests, change: snapshot.code_digest() };
    let mut detector =
        Detector { session, snapshot, ledger, validator, analysis: Analysis::default() };
    let mut files = Vec::new();
    for file in &snapshot.files {
        match rules.ignores(&file.path).then_some(Omission::Ignored).or(file.omission) {
            Some(reason) => detector.omit(&file.path, reason),
            None => files.push(file),
        }
    }
    let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
    detector.analysis.rules = rules.for_paths(&paths).iter().map(|it| it.source.clone()).collect();

    let (gated, saw_all) = gates::findings(snapshot);
    detector.analysis.gates_saw_all = saw_all;
    for finding in gated {
        let title = finding.title.clone();
        detector.admit(title, detector.validator.admit(finding));
    }
    let before = ledger.progress();
    detector.analysis.progress = CardMarker {
        head: session.change.head.clone(),
        rechecked: before.rechecked.clone(),
        reviewed: before.reviewed.clone(),
        gaps: snapshot.gaps.clone(),
        ..CardMarker::default()
    };
    if let Some(model) = &session.reviewer.model {
        detector.analysis.progress.model = true;
        detector.search(model, &files, depth).await;
        detector.recheck(model, depth).await;
    }
    detector.finish()
}

/// An agent that has never seen this change, and can only read.
fn agent(
    session: &Session<'_>,
    model: impl Model + 'static,
    snapshot: Option<&Snapshot>,
    instructions: &str,
) -> Agent {
    let tools = snapshot.map(|it| Workbench::on(it.root.clone()).tools_for(Role::Explorer));
    Agent::new(model, tools.unwrap_or_default())
        .instructions(format!("{instructions}\n\n{}", prompt::UNTRUSTED))
        .budget(session.budget.clone())
        .max_output_tokens(session.reviewer.max_output_tokens)
}

impl Detector<'_> {
    fn omit(&mut self, path: &str, reason: Omission) {
        let file = Unreviewed { path: path.to_owned(), reason };
        if !self.analysis.unreviewed.contains(&file) {
            self.analysis.unreviewed.push(file);
        }
    }

    fn admit(&mut self, title: String, finding: Result<Finding, &'static str>) {
        match finding {
            Ok(finding) => self.analysis.findings.push(finding),
            Err(reason) => self.reject(&title, reason),
        }
    }

    fn reject(&mut self, title: &str, reason: &'static str) {
        let title = clip(&self.session.safe.plain(title), 200);
        self.analysis.dropped.push(Dropped { title, reason: reason.to_owned() });
    }

    /// Records a failure, and says whether another conversation could still succeed.
    fn fail(&mut self, error: &jig_agent::Error) -> bool {
        let why = format!("The model did not finish: {error}");
        self.analysis.progress.failure.get_or_insert(clip(&self.session.safe.plain(&why), 500));
        match error {
            jig_agent::Error::Model(error) => {
                matches!(error.kind(), ErrorKind::BadReply | ErrorKind::ContextOverflow)
            }
            _ => self.session.budget.check().is_ok(),
        }
    }

    async fn search(&mut self, model: &Arc<dyn Model>, files: &[&FileDiff], depth: Depth) {
        let known: BTreeSet<_> =
            std::mem::take(&mut self.analysis.progress.reviewed).into_iter().collect();
        // About a quarter of the model's context, at four bytes to a token.
        let room = model.capabilities().context_tokens.and_then(|it| usize::try_from(it).ok());
        let room = room.unwrap_or(MOST_PART_BYTES).min(MOST_PART_BYTES);
        let pieces = files.iter().flat_map(|file| parts::pieces(file));
        let (seen, new): (Vec<_>, Vec<_>) =
            pieces.partition(|it| depth != Depth::All && known.contains(&it.digest));
        let mut reviewed: Vec<_> = seen.into_iter().map(|piece| piece.digest).collect();

        let (mut index, mut can_go_on, mut summaries) = (None, depth != Depth::Open, Vec::new());
        for (number, part) in parts::pack(new, room).into_iter().enumerate() {
            if can_go_on && number < MOST_PARTS {
                let index = index.get_or_insert_with(|| Index::build(&self.snapshot.root));
                let gated = self.analysis.findings.iter().filter(|it| it.source == Source::Gate);
                let prompt = prompt::review(
                    self.session,
                    self.snapshot,
                    self.ledger,
                    gated,
                    index,
                    &part,
                    room,
                );
                let mut agent =
                    agent(self.session, Arc::clone(model), Some(self.snapshot), prompt::REVIEW);
                match agent.run_for::<Report>(prompt).await {
                    Ok(report) => {
                        summaries.push(clip(self.session.safe.plain(&report.summary).trim(), 600));
                        self.take(report);
                        reviewed.extend(part.into_iter().map(|piece| piece.digest));
                        continue;
                    }
                    Err(error) => can_go_on = self.fail(&error),
                }
            }
            part.iter().for_each(|piece| self.omit(&piece.file.path, Omission::NotReached));
        }
        reviewed.sort();
        reviewed.dedup();
        reviewed.truncate(MOST_REMEMBERED_PIECES);
        self.analysis.progress.reviewed = reviewed;
        self.analysis.summary = clip(summaries.join("\n\n").trim(), 2_000);
    }

    fn take(&mut self, report: Report) {
        for (number, proposal) in report.findings.into_iter().enumerate() {
            let title = proposal["title"].as_str().unwrap_or("(no title)").to_owned();
            let mut notes = Vec::new();
            let finding = match number {
                0..100 => self.validator.finding(proposal, &mut notes),
                _ => Err("one report holds at most 100 findings"),
            };
            notes.into_iter().for_each(|note| self.reject(&title, note));
            self.admit(title, finding);
        }
    }

    /// Asks afresh about each open finding of a model's. Silence leaves it as it is.
    async fn recheck(&mut self, model: &Arc<dyn Model>, depth: Depth) {
        let head = &self.session.change.head;
        let is_due = depth != Depth::New || self.analysis.progress.rechecked != *head;
        let due = self.ledger.entries.iter().filter_map(|entry| {
            let (was, marker) = (&entry.finding, entry.marker.as_ref()?);
            let is_wanted = match was.state {
                State::Open => is_due && marker.raised != *head,
                state => !state.is_closed(),
            };
            (is_wanted && was.source == Source::Model).then(|| validate::Case {
                was,
                now: relocate(was, self.snapshot),
                is_untouched: marker.raised == *head,
            })
        });
        let (due, mut is_complete) = (due.collect::<Vec<_>>(), true);
        for cases in due.chunks(RECHECKED_AT_ONCE) {
            let mut agent =
                agent(self.session, Arc::clone(model), Some(self.snapshot), prompt::RECHECK);
            let verdicts = match agent
                .run_for::<Verdicts>(prompt::recheck(self.session, self.snapshot, cases))
                .await
            {
                Ok(answer) => answer.verdicts,
                Err(error) => {
                    is_complete = false;
                    if self.fail(&error) { continue } else { break }
                }
            };
            for case in cases {
                match self.validator.verdict(case, &verdicts) {
                    Ok(state) => drop(self.analysis.verdicts.insert(case.was.id.clone(), state)),
                    Err(reason) => self.reject(&case.was.title, reason),
                }
            }
        }
        if is_complete {
            self.analysis.progress.rechecked.clone_from(head);
        }
    }

    fn finish(mut self) -> Analysis {
        let mut found = std::mem::take(&mut self.analysis.findings);
        // Of two that say the same, a gate's is kept, since it can be rechecked without a model.
        found.sort_by(|a, b| {
            (a.source == Source::Model).cmp(&(b.source == Source::Model)).then(rank(a, b))
        });
        for finding in found {
            match self.analysis.findings.iter_mut().find(|kept| is_duplicate(kept, &finding)) {
                Some(kept) => {
                    if kept.id.is_empty() {
                        kept.id = finding.id;
                    }
                    self.reject(&finding.title, "it repeats another finding");
                }
                None => self.analysis.findings.push(finding),
            }
        }
        let mut analysis = self.analysis;
        analysis.findings.sort_by(rank);
        analysis.unreviewed.sort_by_key(|file| !file.reason.is_gap());
        analysis.progress.unreviewed_count = analysis.unreviewed.len();
        let listed = analysis.unreviewed.iter().take(MOST_LISTED_FILES);
        let listed = listed
            .map(|it| Unreviewed { path: clip(&self.session.safe.plain(&it.path), 150), ..*it });
        analysis.progress.unreviewed = listed.collect();
        analysis
    }
}
