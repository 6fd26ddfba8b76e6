//! What a trace comes to, for lists and headings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use jig_llm::Usage;
use jig_orchestrate::internal::{Decision, HomeExt};
use jig_orchestrate::{Recording, Status, Transcript};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Kind, Stored};
use crate::ui::app::App;
use crate::ui::lock;
use crate::ui::refusal::Refusal;

const LISTED_TITLE_CHARACTERS: usize = 200;

#[derive(Default)]
pub(super) struct Summary {
    pub(super) root: PathBuf,
    pub(super) title: String,
    /// What the page's state has only for a chat.
    pub(super) of_chat: Value,
    status: Option<Status>,
    strategy: Option<String>,
    usage: Usage,
    seconds: Option<f64>,
}

/// Reads each trace again only when its length or its time has changed.
#[derive(Default)]
pub(in crate::ui) struct Summaries(Mutex<HashMap<PathBuf, (Stamp, Arc<Summary>)>>);

type Stamp = (u64, Option<SystemTime>);

#[derive(Serialize)]
pub(in crate::ui) struct Row {
    id: String,
    kind: Kind,
    title: String,
    pub(in crate::ui) root: String,
    started: u64,
    status: String,
    strategy: Option<String>,
    usage: Usage,
    seconds: Option<f64>,
    decision: Option<Decision>,
}

impl Summaries {
    fn read(&self, stored: &Stored) -> Result<Arc<Summary>, Refusal> {
        let trace = stored.folder.trace();
        let stamp = trace.metadata().map_or((0, None), |it| (it.len(), it.modified().ok()));
        if let Some((_, known)) = lock(&self.0).get(&trace).filter(|(old, _)| *old == stamp) {
            return Ok(Arc::clone(known));
        }
        let summary = Arc::new(match stored.kind {
            Kind::Run => Summary::of_run(&Recording::load(&trace)?),
            Kind::Chat => Summary::of_chat(&Transcript::load(&trace)?),
        });
        lock(&self.0).insert(trace, (stamp, Arc::clone(&summary)));
        Ok(summary)
    }
}

impl Summary {
    /// From its trace, or from what this server knows of one that has no trace yet.
    pub(super) fn of(app: &App, stored: &Stored) -> Result<Arc<Self>, Refusal> {
        match (app.summaries.read(stored), app.sessions.get(stored.folder.id())) {
            (Ok(summary), _) if !summary.root.as_os_str().is_empty() => Ok(summary),
            (_, Some(own)) => Ok(Arc::new(Self {
                root: own.root.clone(),
                title: own.title.clone(),
                ..Self::default()
            })),
            (Ok(_), None) => Err(Refusal::missing("that chat never began")),
            (Err(refusal), None) => Err(refusal),
        }
    }

    fn of_run(recording: &Recording) -> Self {
        Self {
            root: recording.root().to_owned(),
            title: recording.goal().to_owned(),
            of_chat: Value::Null,
            status: recording.status(),
            strategy: Some(recording.strategy().to_owned()),
            usage: recording.usage(),
            seconds: Some(recording.duration().as_secs_f64()),
        }
    }

    fn of_chat(transcript: &Transcript) -> Self {
        let patch = Some(transcript.patch()).filter(|patch| !patch.is_empty());
        Self {
            root: transcript.root().to_owned(),
            title: transcript.title().to_owned(),
            of_chat: json!({
                "patch": patch.map(|patch| format!("{patch:#}")),
                "assessment": transcript.assessment(),
                "can_undo": transcript.can_undo(),
                "model": transcript.model(),
            }),
            usage: transcript.usage(),
            ..Self::default()
        }
    }
}

/// The latest runs and chats, newest first. One whose trace cannot be read is left out.
pub(in crate::ui) fn list(
    app: &App,
    root: Option<&Path>,
    limit: usize,
) -> Result<Vec<Row>, Refusal> {
    let mut all = Vec::new();
    for (kind, store) in [(Kind::Run, app.home().runs()?), (Kind::Chat, app.home().chats()?)] {
        all.extend(store.all().into_iter().map(|folder| Stored { kind, folder }));
    }
    all.sort_by_key(|stored| std::cmp::Reverse(stored.folder.started()));
    let read = all.iter().filter_map(|stored| Some((stored, Summary::of(app, stored).ok()?)));
    let wanted = read.filter(|(_, summary)| root.is_none_or(|root| summary.root == root));
    Ok(wanted.take(limit).map(|(stored, summary)| row(app, stored, &summary)).collect())
}

fn row(app: &App, stored: &Stored, summary: &Summary) -> Row {
    let (folder, own) = (&stored.folder, app.sessions.get(stored.folder.id()));
    let is_running = own.as_ref().is_some_and(|own| own.live.is_running());
    let status = match (summary.status, stored.kind) {
        // One that is being resumed still ends as it did.
        (Some(status), _) if !is_running => status.to_string(),
        _ if is_running || stored.is_foreign(&app.sessions) => "running".into(),
        (_, Kind::Chat) => "idle".into(),
        _ if own.is_some_and(|own| own.live.has_failed()) => Status::Failed.to_string(),
        (_, Kind::Run) => "unfinished".into(),
    };
    Row {
        id: folder.id().to_owned(),
        kind: stored.kind,
        title: summary.title.chars().take(LISTED_TITLE_CHARACTERS).collect(),
        root: summary.root.to_string_lossy().into_owned(),
        started: folder.started().as_secs(),
        status,
        strategy: summary.strategy.clone(),
        usage: summary.usage,
        seconds: summary.seconds,
        // Opening the run gives the error.
        decision: folder.decision().unwrap_or_default(),
    }
}
